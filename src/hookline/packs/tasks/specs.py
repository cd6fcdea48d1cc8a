"""Specs whose front matter says which files they are for."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from hookline import Globs, HooklineError
from hookline.packs.tasks import files, settings
from hookline.packs.tasks.workspace import Workspace

_MOST_SPECS, _HEAD = 100_000, 16_384
_FRONT_MATTER = r"(?s)\A\s*---[ \t]*\n(.*?\n)(?:---|\.\.\.)[ \t]*(?:\n|\Z)"
# People leave `- **/*.ts` unquoted, which to YAML is an alias.
_UNQUOTED = r"(?m)^([ \t]*-[ \t]+|paths:[ \t]+)([*!{].*?)(?:[ \t]+#.*|[ \t]*)$"


class Scope(NamedTuple):
    globs: Globs | None = None
    clues: tuple[str, ...] = ()
    fault: str = ""


def scoped(space: Workspace) -> Iterator[tuple[str, Scope]]:
    """Each spec that has `paths:`, or that was meant to, with its path in the project."""
    top = f"{space.folder}/spec"
    for name in files.below(top, _MOST_SPECS):
        if name.endswith(".md") and (scope := _scope(f"{top}/{name}")):
            yield f"{space.name}/spec/{name}", scope


def problem(path: str, scope: Scope) -> str:
    return f"{files.shown(path)} is given for no file, as {scope.fault}. Correct it."


def body(space: Workspace, path: str, limit: int) -> files.Text:
    real = os.path.realpath(f"{space.root}/{path}")
    if not space.holds(real):
        raise HooklineError("leads out of the project")
    found = files.read(real, limit)
    return found._replace(text=re.sub(_FRONT_MATTER, "", found.text).strip())


@files.while_unchanged
def _scope(path: str) -> Scope | None:
    try:
        head = files.read(path, _HEAD).text
    except HooklineError as error:
        return Scope(fault=f"it {error}")
    if not (front := re.match(_FRONT_MATTER, head)):
        return Scope(fault="its front matter has no closing ---") if re.match(r"---\s+paths:", head) else None
    if not re.search(r"(?m)^\s*paths\s*:", front[1]):
        return None
    try:
        fields = settings.parse_yaml(re.sub(_UNQUOTED, lambda line: line[1] + json.dumps(line[2]), front[1]), 2)
    except HooklineError as error:
        return Scope(fault=f"its front matter {error}")
    listed = settings.strings(fields.get("paths") if isinstance(fields, dict) else None)
    patterns = [each.strip() for text in listed for variant in _alternatives(text) for each in variant.split(",")]
    if not any(patterns):
        return Scope(fault="its `paths:` is not a list of globs")
    globs = Globs(filter(None, patterns))
    return Scope(globs, tuple(globs.clues()))


def _alternatives(pattern: str) -> list[str]:
    """`*.{ts,tsx}` is two globs."""
    if not (braces := re.search(r"\{([^{}]*,[^{}]*)\}", pattern)):
        return [pattern]
    before, after = pattern[: braces.start()], pattern[braces.end() :]
    return [each for choice in braces[1].split(",") for each in _alternatives(before + choice + after)]
