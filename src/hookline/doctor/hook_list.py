"""Describe a project's hooks, for `hookline list` and `hookline report`."""

from typing import Any, NamedTuple

from hookline.base import system
from hookline.doctor.loading import run_with_project, trusted_layers_only
from hookline.engine.deadlines import Deadlines
from hookline.engine.hook import Hook
from hookline.model.event_types import EVENTS
from hookline.policy.project import Project


class ListedHook(NamedTuple):
    """The fields are the keys in `hookline list --json`."""

    name: str
    event: str
    kind: str
    file: str
    enabled: bool
    match: dict[str, Any]
    timeout: int | float
    on_failure: str
    background: bool
    mode: str


class HookList(NamedTuple):
    hooks: list[ListedHook]
    """By event, and then in the order in which they run."""
    problems: list[str]
    notices: list[str]
    trust_status: str


def load_hook_list(folder: str) -> HookList:
    return run_with_project(folder, _hook_list, HookList, trusted_layers_only())


def _hook_list(project: Project, deadlines: Deadlines) -> HookList:
    loaded = [hook for hook in project.hooks if not hook.problem]
    hooks = [_listed(hook, project.folder) for event in EVENTS for hook in loaded if hook.event == event]
    return HookList(hooks, project.problems(), [notice.text for notice in project.notices], project.trust_status)


def _listed(hook: Hook, folder: str) -> ListedHook:
    return ListedHook(
        name=hook.name,
        event=hook.event,
        kind=hook.kind,
        file=system.relative_path(hook.file, folder),
        enabled=hook.enabled,
        match=dict(hook.matcher.keys),
        timeout=hook.timeout,
        on_failure=hook.on_failure,
        background=bool(hook.background),
        mode=hook.mode,
    )
