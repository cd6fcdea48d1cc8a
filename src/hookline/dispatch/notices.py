"""What Hookline itself tells the user when a session starts."""

import os
from collections.abc import Iterable
from contextlib import suppress

from hookline import hosts
from hookline.base import paths
from hookline.base.lazy import lazy
from hookline.base.own_program import with_runnable_commands
from hookline.base.store import Store, project_state
from hookline.engine.hook import Hook
from hookline.engine.sources import init_command
from hookline.hosts.base import Host
from hookline.hosts.registration import has_managed_entries, on_demand_entries
from hookline.model.event import Event
from hookline.model.event_types import ON_DEMAND_EVENTS, EventName
from hookline.model.verdict import Verdict
from hookline.policy.project import Project

_untracked_packages = lazy("hookline.policy.package_layers", "untracked_packages")  # only a session's start needs it
_LONGEST_SEARCH_SECONDS = 2.0  # in a larger work tree, only `hookline list`, `test` and `doctor` report them


def at_session_start(event: Event, project: Project) -> Verdict:
    texts = [notice.text for notice in project.notices]
    texts += [notice.text for notice in _untracked_packages(project.folder, project.layers, _LONGEST_SEARCH_SECONDS)]
    if _has_hooks_folder(project.folder) and not _has_hooks_folder(event.work_dir):
        texts.append(f"this worktree has no .hookline/, so the hooks of {project.folder} apply.")
    init = init_command(project.entry or "project")
    for name in ON_DEMAND_EVENTS:
        is_used = any(_is_for_host(hook, event.host) for hook in project.index[name].hooks)
        if is_used and _lacks_entry(name, hosts.load(event.host), project):
            texts.append(f"the {name} hooks do not run yet. Run `{init}`, and restart the agent.")
    if os.path.exists(paths.managed_launcher()) and not has_managed_entries(hosts.load(event.host)):
        texts.append(
            f"this machine's managed hooks do not run in {hosts.load(event.host).title}. Tell your administrator."
        )
    store = _unreported(project)
    if store.read():
        with store.edit() as unreported:
            texts += unreported.pop("notices", ())
    warnings = [f"Hookline: {text.removeprefix('Hookline: ')}" for text in texts]
    return Verdict(warnings=tuple(map(with_runnable_commands, warnings)))


def keep_for_next_session(warnings: Iterable[str], project: Project) -> None:
    with _unreported(project).edit() as unreported:
        unreported["notices"] = [f"as the last session ended: {text}" for text in warnings]


def _is_for_host(hook: Hook, host: str) -> bool:
    only_for = hook.matcher.values("host")
    return not only_for or host in only_for


def _lacks_entry(name: EventName, host: Host, project: Project) -> bool:
    files = [os.path.join(project.folder, host.settings.file), host.settings.user_path()]
    if project.entry == "managed":
        files = host.settings.managed.all_files()
    for file in files:
        with suppress(OSError), open(file, encoding="utf-8", errors="replace") as settings:
            if name in on_demand_entries(settings.read(), host):
                return False
    return name not in host.lacks


def _unreported(project: Project) -> Store:
    return project_state(project.folder, "unreported")


def _has_hooks_folder(folder: str) -> bool:
    return os.path.isdir(os.path.join(folder, ".hookline"))
