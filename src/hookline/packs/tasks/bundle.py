"""All that a sub-agent is given for a task, and an account of whatever it is not given."""

from __future__ import annotations

import os
from typing import NamedTuple

from hookline import HooklineError
from hookline.packs.tasks import files, manifest, settings
from hookline.packs.tasks.manifest import Wanted
from hookline.packs.tasks.room import Section, fitting, size
from hookline.packs.tasks.tasks import Task

# Trellis's agent files skip their own reading when they see this, so it is sent only with a whole bundle.
MARKER = "<!-- trellis-hook-injected -->"
DOCUMENTS = ("prd.md", "design.md", "implement.md")
RESEARCH = "research"


class Bundle(NamedTuple):
    task: Task
    role: str
    parts: dict[str, str]  # each file, and its text under a heading
    problems: list[str]

    def text(self, room: int | None = None) -> str:
        """What is missing is said first, where no agent's own cut can take it away."""
        task = self.task
        head = (
            f"Task context for {self.role}: {task.field('title')[:200] or task.name} ({task.status}), in {task.folder}"
        )
        pull = f"hookline task context {task.name} --for {self.role}"
        missing = Section("This context is incomplete:", [f"- {text}" for text in self.problems], f"`{pull}`")
        whole = "\n\n".join([head, missing.text() if self.problems else MARKER, *self.parts.values()])
        if room is None or size(whole) <= room:
            return whole
        said = [f"{head}\nNot all of it fits here. Before you start, run `{pull}` for the whole."]
        said += [missing.text(room // 4)] if self.problems else []
        left = Section("Left out here:", [f"- {path}" for path in self.parts], f"`{pull}`")
        for_list = min(size(left.text()), room // 4)
        kept = fitting(self.parts, room - sum(size(text) + 2 for text in said) - for_list)
        left = left._replace(lines=[f"- {path}" for path in self.parts if path not in kept])
        return "\n\n".join([*said, *[left.text(for_list)] * bool(left.lines), *kept.values()])


def gather(task: Task, role: str) -> Bundle:
    """The task's own documents come first, so that no spec can push them out."""
    config = settings.load(task.space)
    problems = [*task.problems, *config.problems]
    present = [name for name in DOCUMENTS if name == "prd.md" or os.path.lexists(f"{task.folder}/{name}")]
    documents = [Wanted(f"{task.path}/{name}") for name in present]
    parts, seen, left = {}, set(), config.max_total_bytes
    for wanted in [*documents, *_listed(task, role, problems)]:
        real = os.path.realpath(os.path.join(task.space.root, wanted.path))
        if real in seen:
            continue
        seen.add(real)
        is_document = wanted in documents
        cap = "max_artifact_bytes" if is_document else "max_file_bytes"
        limit = getattr(config, cap)
        if is_document and left < limit:
            cap, limit = "max_total_bytes", left
        name = f"{wanted.source}: {wanted.path}".removeprefix(": ")
        if not task.space.holds(real):
            problems.append(f"{name} leads out of the project. Copy it into the project, and list the copy.")
            continue
        try:
            found = files.read(real, limit)
        except HooklineError as error:
            problems.append(
                f"{name} {error}. {'Write it as text.' if is_document else 'Correct the row, or remove it.'}"
            )
            continue
        why = f" ({' '.join(wanted.reason.split())})" if wanted.reason else ""
        if min(found.size, limit) > left:
            problems.append(f"{name}{why} is left out, to stay within max_total_bytes. Read the file itself.")
            continue
        left -= min(found.size, limit)
        if found.cut:
            problems.append(f"{name} has {found.size:,} bytes, and is cut at {limit:,} by {cap}. Read the rest there.")
        if found.bad_line:
            problems.append(f"{name} loses characters from line {found.bad_line} on. Save it as UTF-8.")
        if not (text := found.text.strip("\n")).strip() and wanted is documents[0]:
            problems.append(f"{name} is empty. Write the requirements there.")
        text = text.replace(MARKER, MARKER.replace("<!--", "<!-- quoted:"))  # a spec about hooks may hold it
        parts[wanted.path] = f"=== {wanted.path} ==={why}\n{text}" + "\n[cut here]" * found.cut
    return Bundle(task, role, parts, list(map(files.shown, problems)))


def _listed(task: Task, role: str, problems: list[str]) -> list[Wanted]:
    if role != RESEARCH:
        return manifest.wanted(task, role, problems)
    # Research comes before anybody knows which specs matter, so it needs no manifest.
    notes = files.below(f"{task.folder}/{RESEARCH}", manifest.MOST_FILES + 1)
    if len(notes) > manifest.MOST_FILES:
        problems.append(f"{task.path}/{RESEARCH} has over {manifest.MOST_FILES} files. Read the rest there.")
    found = [Wanted(f"{task.path}/{RESEARCH}/{name}") for name in notes[: manifest.MOST_FILES]]
    return found + (manifest.wanted(task, role, problems) if os.path.exists(f"{task.folder}/{role}.jsonl") else [])
