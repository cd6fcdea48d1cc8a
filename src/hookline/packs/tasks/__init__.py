"""Task context: the right task, state and specs reach each agent and sub-agent. It works on Trellis's files."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cache
from importlib import import_module
from typing import Any, TypedDict

from hookline import Event, HooklineError, Pack, Verdict, hook
from hookline.packs.tasks import workspace


class Options(TypedDict, total=False):
    agents: dict[str, str]  # a sub-agent's type, or a glob, and its manifest


def manifests(options: Options) -> dict[str, str]:
    agents = {kind: name.removesuffix(".jsonl") for kind, name in options.get("agents", {}).items()}
    for kind, name in agents.items():
        if not re.fullmatch(r"[\w.-]*", name):
            where = f'.hookline/config.toml: [packs.tasks]: agents.{kind} is "{name}".'
            raise HooklineError(f'{where} Name a manifest in the task\'s folder, such as "check".')
    return agents


@cache
def _part(module: str) -> Any:
    """A cold call pays for importing only the part that its event needs."""
    return import_module(f"{__name__}.{module}")


def hooks(project_dir: str, options: Options) -> None:
    def declare(name: str, event: str, place: str, *arguments: object, **keys: Any) -> None:
        module, _, function = place.partition(".")

        @hook(event, name=name, on_failure="warn", **keys)  # none of these is a guard
        def call(event: Event) -> Verdict | None:
            said: Verdict | None = getattr(_part(module), function)(event, *arguments)
            return said

    declare("overview", "session-start", "overview.give")
    declare("hint", "pre-prompt", "hint.give")
    declare("subagent", "subagent-start", "subagents.push", manifests(options))
    declare("specs", "post-tool", "by_path.give")
    declare("specs", "session-start", "by_path.forget")
    declare("specs", "subagent-start", "by_path.note_spawn")
    declare("specs", "pre-prompt", "by_path.note_return")
    declare("bridge", "session-start", "bridge.at_start")
    declare("bridge", "pre-tool", "bridge.before_shell", tool="shell")


def detect(project_dir: str) -> bool:
    found = workspace.find(project_dir, project_dir)
    return found is not None and found.name == workspace.TRELLIS


def problems(project_dir: str, options: Options) -> Iterable[str]:
    return list(_part("checks").of_project(project_dir))


pack = Pack(
    hooks,
    Options,
    detect,
    lambda setup: _part("install").install(setup),
    problems,
    lambda: [_part("cli").task],
)
