"""What Hookline itself tells the user when a session starts."""

import os
from collections.abc import Iterable
from contextlib import suppress

from hookline import hosts
from hookline.base.store import Store, project_state
from hookline.hosts.base import Host
from hookline.hosts.registration import on_demand_entries
from hookline.model.event import Event
from hookline.model.event_types import ON_DEMAND_EVENTS, EventName
from hookline.model.verdict import Verdict
from hookline.policy.project import Project


def at_session_start(event: Event, project: Project) -> Verdict:
    texts = [notice.text for notice in project.notices]
    if _has_hooks_folder(project.folder) and not _has_hooks_folder(event.work_dir):
        texts.append(f"this worktree has no .hookline/, so the hooks of {project.folder} apply.")
    init = "hookline init --user" if project.entry == "user" else "hookline init"
    for name in ON_DEMAND_EVENTS:
        if project.index[name].hooks and _lacks_entry(name, hosts.load(event.host), project):
            texts.append(f"the {name} hooks do not run yet. Run `{init}`, and restart the agent.")
    store = _unreported(project)
    if store.read():
        with store.edit() as unreported:
            texts += unreported.pop("notices", ())
    return Verdict(warnings=tuple(f"Hookline: {text.removeprefix('Hookline: ')}" for text in texts))


def keep_for_next_session(warnings: Iterable[str], project: Project) -> None:
    with _unreported(project).edit() as unreported:
        unreported["notices"] = [f"as the last session ended: {text}" for text in warnings]


def _lacks_entry(name: EventName, host: Host, project: Project) -> bool:
    for file in os.path.join(project.folder, host.settings.file), host.settings.user_path():
        with suppress(OSError), open(file, encoding="utf-8", errors="replace") as settings:
            if name in on_demand_entries(settings.read(), host):
                return False
    return name not in host.lacks


def _unreported(project: Project) -> Store:
    return project_state(project.folder, "unreported")


def _has_hooks_folder(folder: str) -> bool:
    return os.path.isdir(os.path.join(folder, ".hookline"))
