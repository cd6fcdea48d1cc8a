"""Build a bundle: the task documents and specs that a sub-agent receives, with a list of what could not be included."""

from __future__ import annotations

import os
from typing import NamedTuple

from hookline.packs.tasks import briefs, files, manifest, reporting, settings
from hookline.packs.tasks.manifest import ContextFile
from hookline.packs.tasks.tasks import Task
from hookline.packs.tasks.truncation import SEPARATOR, Section, select_whole_texts, size, size_with_separator

# Trellis's sub-agents do not read the files themselves when they see this, so only a complete bundle has it.
MARKER = "<!-- trellis-hook-injected -->"
_QUOTED_MARKER = "<!-- quoted: trellis-hook-injected -->"

REQUIREMENTS_DOCUMENT = "prd.md"
OPTIONAL_DOCUMENTS = ("design.md", "implement.md", "info.md")  # info.md is the design in Trellis 0.5
RESEARCH_ROLE = "research"
_RESEARCH_FOLDER = "research"


class Bundle(NamedTuple):
    task: Task
    role: str
    brief: str
    texts: dict[str, str]  # from each file's path to its text, which starts with a heading
    problems: list[str]
    host: str = ""  # the agent that it is for, if that is known

    def render(self, limit: int | None = None) -> str:
        """The text for the sub-agent. Problems come before the files, so they survive if the agent cuts the end."""
        parts = [self._heading(), *self._brief_parts()]
        if self.problems:
            parts.append(self._problem_section().render())
        else:
            parts.append(MARKER)
        whole = SEPARATOR.join([*parts, *self.texts.values()])
        if limit is None or size(whole) <= limit:
            return whole
        return self._render_shortened(limit)

    def _render_shortened(self, limit: int) -> str:
        """Include the files that fit, and name the others. Each of the two lists may use a quarter of the limit."""
        advice = f"Not all of the context fits here. Before you start, run {self._print_command()} to read all of it."
        parts = [f"{self._heading()}\n{advice}", *self._brief_parts()]
        if self.problems:
            parts.append(self._problem_section().render(limit // 4))
        list_limit = min(size(self._omitted_section(list(self.texts)).render()), limit // 4)
        used = sum(size_with_separator(part) for part in parts)
        included = select_whole_texts(self.texts, limit - used - list_limit)
        omitted = [path for path in self.texts if path not in included]
        if omitted:
            parts.append(self._omitted_section(omitted).render(list_limit))
        return SEPARATOR.join([*parts, *included.values()])

    def _brief_parts(self) -> list[str]:
        return [self.brief] if self.brief else []

    def _heading(self) -> str:
        title = self.task.field("title")[:200] or self.task.name
        return f"Task context for {self.role}: {title} ({self.task.status}), in {self.task.folder}"

    def _print_command(self) -> str:
        return reporting.command(f"task context {self.task.argument} --for {self.role}", self.host)

    def _problem_section(self) -> Section:
        lines = [f"- {problem}" for problem in self.problems]
        return Section("This context is incomplete:", lines, self._print_command())

    def _omitted_section(self, paths: list[str]) -> Section:
        return Section("Left out here:", [f"- {path}" for path in paths], self._print_command())


def build(task: Task, role: str, brief: str | None = None) -> Bundle:
    """The task's own documents are added first, so that large specs cannot use up their share of the size limit."""
    builder = _Builder(task)
    listed_files = _files_for_role(task, role, builder.problems)
    builder.add_document(REQUIREMENTS_DOCUMENT)
    for name in OPTIONAL_DOCUMENTS:
        if os.path.lexists(task.file(name)):
            builder.add_document(name)
    for listed_file in listed_files:
        builder.add_listed_file(listed_file)
    if brief is None:
        brief = briefs.for_role(task.workspace, role)
    return Bundle(task, role, brief, builder.texts, [files.one_line(problem) for problem in builder.problems])


def _files_for_role(task: Task, role: str, problems: list[str]) -> list[ContextFile]:
    if role != RESEARCH_ROLE:
        return manifest.list_files(task, role, problems)
    # Research is done before anyone knows which specs apply, so its manifest is optional.
    context_files = _research_notes(task, problems)
    if os.path.exists(manifest.file_for(task, role)):
        context_files += manifest.list_files(task, role, problems)
    return context_files


def _research_notes(task: Task, problems: list[str]) -> list[ContextFile]:
    folder = f"{task.path}/{_RESEARCH_FOLDER}"
    names = files.list_recursively(task.file(_RESEARCH_FOLDER), manifest.MAX_FILES + 1)
    if len(names) > manifest.MAX_FILES:
        problems.append(f"{folder} has more than {manifest.MAX_FILES} files. Read the rest from that folder.")
    return [ContextFile(f"{folder}/{name}") for name in names[: manifest.MAX_FILES]]


class _Builder:
    """Collects the files of a bundle, each one once, within the size limits of config.yaml."""

    def __init__(self, task: Task) -> None:
        self._task = task
        self._settings = settings.load(task.workspace)
        self._bytes_left = self._settings.max_total_bytes
        self._real_paths: set[str] = set()
        self.texts: dict[str, str] = {}
        self.problems = [*task.problems, *self._settings.problems]

    def add_document(self, name: str) -> None:
        """Add one of the task's own documents. If it exceeds the total limit, it is cut and never left out."""
        document = ContextFile(f"{self._task.path}/{name}")
        limit = self._settings.max_artifact_bytes
        limit_name = "max_artifact_bytes"
        if self._bytes_left < limit:
            limit = self._bytes_left
            limit_name = "max_total_bytes"
        content = self._read(document, limit, how_to_fix="Write it as a text file.")
        if content is None:
            return
        self._include(document, content, limit, limit_name)
        if name == REQUIREMENTS_DOCUMENT and not content.text.strip():
            self.problems.append(f"{document.label} is empty. Write the requirements in it.")

    def add_listed_file(self, file: ContextFile) -> None:
        """Add a file from a manifest, or a research note. If it exceeds the total limit, it is left out."""
        limit = self._settings.max_file_bytes
        content = self._read(file, limit, how_to_fix="Correct the row, or remove it.")
        if content is None:
            return
        if min(content.size, limit) > self._bytes_left:
            self.problems.append(
                f"{file.label}{_reason_suffix(file)} is left out, to stay within max_total_bytes. Read it directly."
            )
            return
        self._include(file, content, limit, "max_file_bytes")

    def _read(self, file: ContextFile, limit: int, how_to_fix: str) -> files.TextFile | None:
        """Returns None for a file that was handled before, and for one that cannot be used."""
        workspace = self._task.workspace
        real_path = workspace.resolve(file.path)
        if real_path in self._real_paths:
            return None
        self._real_paths.add(real_path)
        if not workspace.contains(real_path):
            self.problems.append(f"{file.label} {manifest.OUTSIDE_PROJECT}")
            return None
        try:
            return files.read(real_path, limit)
        except files.FileError as error:
            self.problems.append(f"{file.label} {error}. {how_to_fix}")
            return None

    def _include(self, file: ContextFile, content: files.TextFile, limit: int, limit_name: str) -> None:
        self._bytes_left -= min(content.size, limit)
        # A spec about hooks may contain the marker, which would make an incomplete bundle look complete.
        text = content.text.strip("\n").replace(MARKER, _QUOTED_MARKER)
        if content.truncated:
            text += "\n[cut here]"
            self.problems.append(
                f"{file.label} has {content.size:,} bytes, and is cut at {limit:,} by {limit_name}. "
                "Read the rest from the file."
            )
        if content.undecodable_line:
            self.problems.append(f"{file.label} {files.encoding_problem(content)}")
        self.texts[file.path] = f"=== {file.path} ==={_reason_suffix(file)}\n{text}"


def _reason_suffix(file: ContextFile) -> str:
    if not file.reason:
        return ""
    reason = " ".join(file.reason.split())
    return f" ({reason})"
