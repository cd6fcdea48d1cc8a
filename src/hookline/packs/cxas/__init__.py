"""Deploy guards for `cxas`, the command line of Google's CX Agent Studio. They need no configuration."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, TypedDict

from hookline import Event, Pack, Verdict, hook
from hookline.packs.cxas import writes
from hookline.packs.deploy import TIMEOUT, later

if TYPE_CHECKING:
    from hookline import Setup

CONFIG = "gecx-config.json"
PROGRAM = "|".join(writes.PROGRAMS)


class Options(TypedDict, total=False):
    program: str  # in place of the way that the agent's own line runs cxas
    lint: str  # a shell line, with {project} and {dir}
    pull: str  # a shell line, with {app} and {dir}


def hooks(project_dir: str, options: Options) -> None:
    checks = f"{__name__}.checks"
    pushes = [f"{PROGRAM} push", f"{PROGRAM} deployments promote --app-dir"]
    for name in "target", "lint", "drift":
        commands = [*pushes, f"{PROGRAM} ci-test"] if name == "target" else pushes
        hook("pre-tool", name=name, command=commands, timeout=TIMEOUT, together=True)(later(checks, name, options))
    hook("pre-tool", name="pull", command=f"{PROGRAM} pull", timeout=TIMEOUT)(later(checks, "pull", options))

    @hook("pre-tool", tool=["shell", "mcp"], timeout=TIMEOUT)
    @hook("post-tool", tool=["shell", "mcp"], timeout=TIMEOUT)
    def sync(event: Event) -> Verdict | list[Verdict] | None:
        return later(f"{__name__}.following", "follow", options)(event) if writes.involves_platform(event) else None


def detect(project_dir: str) -> bool:
    return any(os.path.exists(os.path.join(project_dir, child, CONFIG)) for child in ["", *os.listdir(project_dir)])


def install(setup: Setup) -> None:
    from hookline.packs.cxas.scrapi import replace_scripts

    replace_scripts(setup)


pack = Pack(hooks, Options, detect, install)
