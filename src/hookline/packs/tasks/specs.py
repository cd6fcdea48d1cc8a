"""Read the specs whose front matter has `paths:`, the globs of the files that they apply to."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from hookline import Globs
from hookline.packs.tasks import files, settings
from hookline.packs.tasks.workspace import Workspace

_MAX_SPECS = 100_000
_MAX_FRONT_MATTER_BYTES = 16_384
_FRONT_MATTER = r"(?s)\A\s*---[ \t]*\n(?P<yaml>.*?\n)(?:---|\.\.\.)[ \t]*(?:\n|\Z)"
_PATHS_KEY = r"(?m)^[ \t]*paths[ \t]*:.*\n(?:(?![\w\"']).*\n)*"  # with the lines up to the next key
_ONE_LINE_LIST = r"\Apaths:[ \t]*\[(?P<globs>.*)\](?:[ \t]+#.*|[ \t]*)(?=\n)"
_UNQUOTED_GLOB = r"(?m)^(?P<prefix>[ \t]*-[ \t]+|paths:[ \t]+)(?P<glob>[*!{].*?)(?:[ \t]+#.*|[ \t]*)$"


class SpecPaths(NamedTuple):
    """The `paths:` of one spec. If they cannot be read, `globs` is None and `error` says why."""

    globs: Globs | None = None
    substrings: tuple[str, ...] = ()  # a path that matches contains one of these, when it is in lower case
    error: str = ""


def with_paths(workspace: Workspace) -> Iterator[tuple[str, SpecPaths]]:
    """Each spec that has `paths:`, or whose `paths:` cannot be read, with the spec's own path in the project."""
    spec_folder = workspace.path("spec", "")  # ends with a separator
    for name in files.list_recursively(spec_folder, _MAX_SPECS):
        if not name.endswith(".md"):
            continue
        spec_paths = _read_spec_paths(spec_folder + name)
        if spec_paths:
            yield f"{workspace.name}/spec/{name}", spec_paths


def error_message(spec: str, spec_paths: SpecPaths) -> str:
    return f"{files.one_line(spec)} is not applied to any file, because {spec_paths.error}. Fix the spec."


def read_body(workspace: Workspace, spec: str, limit: int) -> files.TextFile:
    """A spec's text without its front matter. Raises FileError."""
    file = workspace.read_file(spec, limit)
    return file._replace(text=re.sub(_FRONT_MATTER, "", file.text).strip())


@files.cache_until_changed
def _read_spec_paths(path: str) -> SpecPaths | None:
    """Returns None for a spec that has no `paths:`."""
    try:
        text = files.read(path, _MAX_FRONT_MATTER_BYTES).text
    except files.FileError as error:
        return SpecPaths(error=f"it {error}")
    front_matter = re.match(_FRONT_MATTER, text)
    if not front_matter:
        if re.match(r"---\s+paths:", text):
            return SpecPaths(error="its front matter has no closing ---")
        return None
    paths_key = re.search(_PATHS_KEY, front_matter["yaml"])
    if not paths_key:
        return None
    try:
        # Trellis accepts other keys that are not valid YAML, such as a description with a colon in it.
        patterns = _parse_patterns(paths_key[0], first_line=2 + front_matter["yaml"].count("\n", 0, paths_key.start()))
    except files.FileError as error:
        return SpecPaths(error=f"its front matter {error}")
    if not patterns:
        return SpecPaths(error="its `paths:` is not a list of globs")
    globs = Globs(patterns)
    return SpecPaths(globs, tuple(globs.clues()))


def _parse_patterns(front_matter: str, first_line: int) -> list[str]:
    """The globs under `paths:`, which is a list or a string. A string may hold several globs, separated by commas."""
    fields = settings.parse_yaml(_quote_globs(front_matter), first_line)
    if not isinstance(fields, dict):
        return []
    patterns = []
    for item in settings.as_strings(fields.get("paths")):
        for expanded in _expand_braces(item):
            patterns += [pattern.strip() for pattern in expanded.split(",")]
    readings = []
    for pattern in patterns:
        readings += [pattern, pattern.replace("[", "\\[")]  # Trellis takes brackets literally, as in `app/[id]/**`
    return [pattern for pattern in dict.fromkeys(readings) if pattern]


def _quote_globs(front_matter: str) -> str:
    """People write `- **/*.ts` without quotes, but in YAML a leading `*`, `!` or `{` has a special meaning."""
    one_line_list = re.match(_ONE_LINE_LIST, front_matter)
    if one_line_list:
        return "paths: " + json.dumps(re.sub("[\"']", "", one_line_list["globs"]))
    return re.sub(_UNQUOTED_GLOB, lambda match: match["prefix"] + json.dumps(match["glob"]), front_matter)


def _expand_braces(pattern: str) -> list[str]:
    """Turn `*.{ts,tsx}` into `*.ts` and `*.tsx`."""
    braces = re.search(r"\{([^{}]*,[^{}]*)\}", pattern)
    if not braces:
        return [pattern]
    before = pattern[: braces.start()]
    after = pattern[braces.end() :]
    patterns = []
    for choice in braces[1].split(","):
        patterns += _expand_braces(before + choice + after)
    return patterns
