"""What Hookline itself tells the user when a session starts."""

import os
from collections.abc import Iterable

from hookline.base.store import Store, project_state
from hookline.model.event import Event
from hookline.model.verdict import Verdict
from hookline.policy.project import Project


def at_session_start(event: Event, project: Project) -> Verdict:
    texts = [notice.text for notice in project.notices]
    if _has_hooks_folder(project.folder) and not _has_hooks_folder(event.work_dir):
        texts.append(f"this worktree has no .hookline/, so the hooks of {project.folder} apply.")
    store = _unreported(project)
    if store.read():
        with store.edit() as unreported:
            texts += unreported.pop("notices", ())
    return Verdict(warnings=tuple(f"Hookline: {text.removeprefix('Hookline: ')}" for text in texts))


def keep_for_next_session(warnings: Iterable[str], project: Project) -> None:
    with _unreported(project).edit() as unreported:
        unreported["notices"] = [f"as the last session ended: {text}" for text in warnings]


def _unreported(project: Project) -> Store:
    return project_state(project.folder, "unreported")


def _has_hooks_folder(folder: str) -> bool:
    return os.path.isdir(os.path.join(folder, ".hookline"))
