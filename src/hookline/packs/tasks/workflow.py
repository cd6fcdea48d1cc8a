"""workflow.md: a block of advice for each task status, and a summary for the start of a session."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import NamedTuple

from hookline import HooklineError
from hookline.packs.tasks import files
from hookline.packs.tasks.workspace import Workspace

_TAG = r"(?i)\s*\[(/?)workflow-state:\s*([\w-]+)\s*\]\s*"
_FENCE = r"\s*(`{3,}(?=[^`]*$)|~{3,})"
_START, _END = r"(?i)##\s+Phase\s+Index\s*", r"(?i)##\s+Phase\s+1:\s+Plan\s*"


class Workflow(NamedTuple):
    blocks: Mapping[str, str] = {}
    summary: str = ""
    problems: tuple[str, ...] = ()
    summary_problems: tuple[str, ...] = ()  # which do not bear on the hint


def load(space: Workspace) -> Workflow:
    return _load(f"{space.folder}/workflow.md")


def no_block(space: Workspace, status: str) -> str:
    name = files.shown(status)
    return f"{space.name}/workflow.md has no [workflow-state:{name}] block. Add one, or correct the task's status."


@files.while_unchanged
def _load(path: str) -> Workflow:
    label = "/".join(path.split("/")[-2:])
    try:
        found = files.read(path)
    except HooklineError as error:
        return Workflow(problems=(f"{label} {error}. Restore it.",))
    blocks, prose, problems = _split(found.text)
    if found.bad_line:
        problems.append(f"{found.bad_line}: some characters are lost, as this is not UTF-8. Save the file as UTF-8.")
    summary = _summary(prose)
    lost = f'{label} has no "## Phase Index" heading, so there is no summary. Put that heading above the summary.'
    return Workflow(blocks, summary or "", tuple(f"{label}:{text}" for text in problems), (lost,) * (summary is None))


def _split(text: str) -> tuple[dict[str, str], list[tuple[str, bool]], list[str]]:
    """The blocks; the other lines, each with whether it is in a code fence; and what is wrong."""
    blocks: dict[str, str] = {}
    prose: list[tuple[str, bool]] = []
    problems: list[str] = []
    body: list[str] = []
    name, opened, fence, fenced_at = "", 0, "", 0
    # The last, made-up tag ends a block that is still open.
    for number, line in enumerate([*text.split("\n"), "[/workflow-state:-]"], 1):
        tag = None if fence else re.fullmatch(_TAG, line)
        if not tag and name:
            body.append(line)
        elif not tag:
            if (mark := re.match(_FENCE, line)) and not fence:
                fence, fenced_at = mark[1], number
            elif mark and mark[1].startswith(fence) and line.strip() == mark[1]:
                fence = ""
            prose.append((line, bool(fence)))
        else:
            if name and (tag[1], tag[2]) != ("/", name):
                problems.append(f"{opened}: this block is not closed. End it with [/workflow-state:{name}].")
            elif not name and tag[1] and tag[2] != "-":
                problems.append(f"{number}: this ends no block. Put [workflow-state:{tag[2]}] on a line of its own.")
            if name and (advice := "\n".join(body).strip()):
                blocks[name] = advice
            name, opened, body = "" if tag[1] else tag[2], number, []
    if fence:
        prose.pop()
        problems.append(f"{fenced_at}: this code fence hides the rest of the file. Close it.")
    return blocks, prose, problems


def _summary(prose: list[tuple[str, bool]]) -> str | None:
    headings = [(n, line) for n, (line, fenced) in enumerate(prose) if not fenced and re.match(r"##\s", line)]
    start = next((n for n, line in headings if re.fullmatch(_START, line)), None)
    if start is None:
        return None
    later = [(n, line) for n, line in headings if n > start]
    end = next((n for n, line in later if re.fullmatch(_END, line)), later[0][0] if later else len(prose))
    text = re.sub(r"(?s)<!--.*?-->", "", "\n".join(line for line, _ in prose[start + 1 : end]))
    return re.sub(r"\n\s*\n", "\n\n", text).strip()
