"""Describe a project's hooks, for `hookline list` and `hookline report`."""

from typing import Any, NamedTuple

from hookline.base import system
from hookline.base.problems import Problem
from hookline.doctor.loading import run_with_project, trusted_layers_only
from hookline.engine.deadlines import Deadlines
from hookline.engine.hook import Hook
from hookline.model.event_types import EVENTS
from hookline.policy.package_layers import untracked_packages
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
    source: str
    policy: str
    """The name of the shared policy that it is from, if any."""
    locked: bool
    disabled_by: str
    """The config that has switched it off, if one has."""
    replaced_by: str
    """The hook of a shared policy that runs in its place, if one does."""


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
    policies = {layer.source.folder: layer.policy.name for layer in project.layers if layer.policy}
    in_order = [hook for event in EVENTS for hook in loaded if hook.event == event]
    hooks = [_listed(hook, project.folder, policies.get(hook.source.folder, "")) for hook in in_order]
    return HookList(hooks, project.problems(), [notice.text for notice in all_notices(project)], project.trust_status)


def all_notices(project: Project) -> list[Problem]:
    """The project's notices, and those that would take a hook call too long to find."""
    return [*project.notices, *untracked_packages(project.folder, project.layers)]


def _listed(hook: Hook, folder: str, policy: str) -> ListedHook:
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
        source=hook.source.name,
        policy=policy,
        locked=hook.locked,
        disabled_by=system.with_slashes(system.relative_path(hook.disabled_by, folder)),
        replaced_by=hook.replaced_by,
    )
