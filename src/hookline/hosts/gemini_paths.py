"""The files that Gemini CLI's tools really use, where a path does not name them as it stands."""

import os
from urllib.parse import unquote

from hookline.base import system
from hookline.base.globs import Globs
from hookline.model import file_search
from hookline.model.event import Event


def resolve(call: Event, path: str) -> list[str]:
    """One path, or each that an edit may have meant."""
    path = _without_at_sign(path.replace("\0", ""), call.cwd)
    direct = system.absolute_path(unquote(path).replace("\0", ""), call.cwd)
    is_edit = call.tool_name == "Edit" and call.tool_input.get("old_string") != ""
    if not is_edit or os.path.isabs(path) or os.path.exists(direct):
        return [direct]
    # It looks for a file whose path ends like this. Which of several it finds depends on what it is told to ignore.
    ending = path.replace("\\", "/")
    name = os.path.basename(ending)
    files = file_search.files_under(call.cwd)
    named = [file for file in files if os.path.basename(file) == name]
    return [file for file in named if system.with_slashes(file).endswith(ending)] or [direct]


def _without_at_sign(path: str, cwd: str) -> str:
    first_part = path.partition("/")[0]
    if not path.startswith("@") or os.path.exists(os.path.join(cwd, path)):
        return path
    if first_part != "@" and os.path.exists(os.path.join(cwd, first_part)):
        return path
    return path.removeprefix("@").lstrip("/\\") or path


def expand(call: Event) -> list[Event]:
    """`read_many_files` takes globs, in any letter case."""
    given = call.tool_input.get("paths")
    if not isinstance(given, list):
        return [call]
    patterns = [each.replace("\\", "/") for pattern in given for each in file_search.alternatives(str(pattern))]
    excluded = [str(pattern).lower() for pattern in call.tool_input.get("exclude") or ()]
    if call.tool_input.get("useDefaultExcludes") is not False:
        excluded.append(".env")
    full = [system.absolute_path(pattern, call.cwd) for pattern in patterns]
    inside = [os.path.relpath(path, call.cwd) for path in full if system.is_inside(path, call.cwd)]
    anchored = ["/" + system.with_slashes(path).lower() for path in inside]
    globs = Globs([*anchored, *(f"!{pattern}" for pattern in excluded)])
    matches = [file for file in file_search.files_under(call.cwd) if globs.match(file.lower(), call.cwd.lower())]
    plain = [system.absolute_path(pattern, call.cwd) for pattern in patterns if "*" not in pattern]
    return [call.replace(named_files=dict.fromkeys(plain + matches, False))]
