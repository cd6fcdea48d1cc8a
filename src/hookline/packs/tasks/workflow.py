"""Read workflow.md: a block of instructions for each task status, and a summary for the start of a session."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from hookline.packs.tasks import developer, files, reporting, settings, trellis_version
from hookline.packs.tasks.tasks import Task
from hookline.packs.tasks.workspace import Workspace

_BLOCK_TAG = r"(?i)\s*\[(?P<closing>/?)workflow-state:\s*(?P<status>[\w-]+)\s*\]\s*"
_CODE_FENCE = r"\s*(?P<fence>`{3,}(?=[^`]*$)|~{3,})"
_SUMMARY_START = r"(?i)##\s+Phase\s+Index\s*"
_SUMMARY_END = r"(?i)##\s+Phase\s+1:\s+Plan\s*"
_STEPS_END = r"(?i)##\s+Customizing\s+Trellis.*"
_OWN_COMMAND = r"(?<![^\s(`])hookline(?= (?:task|deploy) )"  # as a word, and not as the end of a path
_BUILT_IN_WORKFLOW = "native"  # Trellis's name for its own workflow.md


class Workflow(NamedTuple):
    file_name: str  # relative to the project
    blocks: Mapping[str, str] = {}  # the instructions for each status
    summary: str = ""
    step_lines: Sequence[str] = ()  # the phases in detail, which follow the summary
    problems: tuple[str, ...] = ()
    summary_problems: tuple[str, ...] = ()  # separate, because the hint at each prompt does not use the summary


def load(workspace: Workspace, task: Task | None = None) -> Workflow:
    """The workflow that the task names, or else the developer, or else config.yaml. Otherwise it is workflow.md."""
    path = workspace.path("workflow.md")
    problems = []
    for name, chooser in _chosen_names(workspace, task):
        variant = workspace.path("workflows", f"{name}.md")
        if re.fullmatch(r"[\w-]+", name) and os.path.isfile(variant):
            path = variant
            break
        if name != _BUILT_IN_WORKFLOW:
            missing = files.one_line(f"{workspace.name}/workflows/{name}.md")
            problems.append(f"{chooser} selects the workflow {missing}, which does not exist. Create it.")
    flow = _load_file(path)
    return flow._replace(problems=(*problems, *flow.problems))


def _chosen_names(workspace: Workspace, task: Task | None) -> list[tuple[str, str]]:
    """Each name of a workflow, with the file that gives it."""
    if trellis_version.is_between(workspace, (0,), (0, 7)):
        return []
    choices = []
    if task:
        choices.append((task.field("workflow"), f"{task.path}/task.json"))
    choices.append((developer.field(workspace.in_session_worktrees(), "workflow"), f"{workspace.name}/.developer"))
    choices.append((settings.load(workspace).default_workflow, f"{workspace.name}/config.yaml"))
    return [(name, chooser) for name, chooser in choices if name]


def for_agent(text: str, workspace: Workspace, host: str) -> str:
    """A part of the workflow as one agent should get it, with commands that work in its shell."""
    if "\n[/" in text:
        from hookline.packs.tasks import host_markers  # the hint at each prompt seldom has a marker

        text = host_markers.resolve(text, host, host in settings.load(workspace).inline_hosts)
    if "hookline " in text:
        text = re.sub(_OWN_COMMAND, lambda _: reporting.program(host), text)
    return text


def missing_block_message(flow: Workflow, status: str) -> str:
    tag = f"[workflow-state:{files.one_line(status)}]"
    return f"{flow.file_name} has no {tag} block. Add one, or correct the task's status."


def _name_in_project(path: str) -> str:
    folder, name = os.path.split(path)
    if os.path.basename(folder) == "workflows":
        return f"{files.short_name(folder)}/{name}"
    return files.short_name(path)


@files.cache_until_changed
def _load_file(path: str) -> Workflow:
    file_name = _name_in_project(path)
    try:
        file = files.read(path)
    except files.FileError as error:
        return Workflow(file_name, problems=(f"{file_name} {error}. Restore the file.",))
    parser = _Parser(file_name)
    parser.parse(file.text)
    if file.undecodable_line:
        parser.report(file.undecodable_line, "some characters are lost, because this is not UTF-8. Save it as UTF-8.")
    problems = tuple(parser.problems)
    summary = _find_summary(parser.other_lines, parser.headings)
    if summary is None:
        message = f'{file_name} has no "## Phase Index" heading, so it has no summary. Add the heading above it.'
        return Workflow(file_name, parser.blocks, problems=problems, summary_problems=(message,))
    return Workflow(file_name, parser.blocks, summary, _find_steps(parser.other_lines, parser.headings), problems)


class _Parser:
    """Separates the `[workflow-state:STATUS]` blocks from the other lines. A tag in a code fence is ordinary text."""

    def __init__(self, file_name: str) -> None:
        self.file_name = file_name
        self.blocks: dict[str, str] = {}
        self.other_lines: list[str] = []
        self.headings: list[int] = []  # the indexes in `other_lines` of the `##` headings
        self.problems: list[str] = []
        self._block_status = ""  # empty outside a block
        self._block_start = 0
        self._block_lines: list[str] = []
        self._fence = ""  # the backticks or tildes that opened the current code fence; empty outside one
        self._fence_start = 0

    def parse(self, text: str) -> None:
        tag_pattern = re.compile(_BLOCK_TAG)
        for number, line in enumerate(text.split("\n"), start=1):
            tag = tag_pattern.fullmatch(line)
            if tag and not self._fence:
                self._add_tag(number, tag["status"], is_closing=bool(tag["closing"]))
            elif self._block_status:
                self._block_lines.append(line)
            else:
                self._add_other_line(number, line)
        if self._block_status:
            self._end_block(has_closing_tag=False)
        if self._fence:
            self.report(self._fence_start, "this code fence is not closed, so it hides the rest of the file. Close it.")

    def report(self, line_number: int, problem: str) -> None:
        self.problems.append(f"{self.file_name}:{line_number}: {problem}")

    def _add_tag(self, number: int, status: str, is_closing: bool) -> None:
        if self._block_status:
            self._end_block(has_closing_tag=is_closing and status == self._block_status)
        elif is_closing:
            self.report(number, f"this tag has no opening tag. Put [workflow-state:{status}] on a line of its own.")
        if not is_closing:
            self._block_status = status
            self._block_start = number

    def _end_block(self, has_closing_tag: bool) -> None:
        status = self._block_status
        if not has_closing_tag:
            self.report(self._block_start, f"this block is not closed. End it with [/workflow-state:{status}].")
        instructions = "\n".join(self._block_lines).strip()
        if instructions:
            self.blocks[status] = instructions
        self._block_status = ""
        self._block_lines = []

    def _add_other_line(self, number: int, line: str) -> None:
        match = re.match(_CODE_FENCE, line)
        if match:
            self._open_or_close_fence(number, line, match["fence"])
        elif not self._fence and re.match(r"##\s", line):
            self.headings.append(len(self.other_lines))
        self.other_lines.append(line)

    def _open_or_close_fence(self, number: int, line: str, fence: str) -> None:
        if not self._fence:
            self._fence = fence
            self._fence_start = number
        elif fence.startswith(self._fence) and line.strip() == fence:
            self._fence = ""


def _find_summary(lines: list[str], headings: list[int]) -> str | None:
    """The text under "## Phase Index", without HTML comments. It is None if that heading is missing."""
    for start in headings:
        if re.fullmatch(_SUMMARY_START, lines[start]):
            later_headings = [index for index in headings if index > start]
            end = _summary_end(lines, later_headings)
            return tidy(lines[start + 1 : end])
    return None


def _find_steps(lines: list[str], headings: list[int]) -> list[str]:
    """The lines from the end of the summary up to the notes for those who edit the file."""
    starts = [index for index in headings if re.fullmatch(_SUMMARY_END, lines[index])]
    ends = [index for index in headings if re.fullmatch(_STEPS_END, lines[index])]
    if not starts:
        return []
    return lines[starts[0] : min(ends, default=len(lines))]


def tidy(lines: Sequence[str]) -> str:
    """The text without HTML comments and repeated blank lines."""
    without_comments = re.sub(r"(?s)<!--.*?-->", "", "\n".join(lines))
    return re.sub(r"\n\s*\n", "\n\n", without_comments).strip()


def _summary_end(lines: list[str], later_headings: list[int]) -> int:
    """As in Trellis, the summary ends at "## Phase 1: Plan". Without that heading, it ends at the next one."""
    for index in later_headings:
        if re.fullmatch(_SUMMARY_END, lines[index]):
            return index
    if later_headings:
        return later_headings[0]
    return len(lines)
