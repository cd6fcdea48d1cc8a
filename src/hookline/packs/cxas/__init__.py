"""Deploy guards for `cxas`, the command line of Google's CX Agent Studio. They need no configuration.

This file only declares the hooks. Their code is imported when a call involves cxas, so other calls do not pay for it.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, TypedDict

from hookline import Event, Pack, hook, lazy
from hookline.packs.cxas.direct_writes import PROGRAMS, involves_platform
from hookline.packs.deploy import TIMEOUT

CONFIG = "gecx-config.json"
SKILL = ".agents/skills/cxas-agent-foundry"
SCRIPT_FOLDER = f"{SKILL}/scripts/hooks"
# The hook scripts that SCRAPI's `cxas init` registers, and the hooks that replace each.
SCRIPTS = {
    "pre-agent-push.sh": ("cxas.target", "cxas.drift"),
    "pre-agent-push-lint.sh": ("cxas.lint",),
    "post-agent-update.sh": ("cxas.sync",),
}


class Options(TypedDict, total=False):
    program: str  # how to run cxas; by default it is run the way the agent's shell line runs it
    lint: str  # a shell line, with {project} and {dir}
    pull: str  # a shell line, with {app} and {dir}


def hooks(project_dir: str, options: Options) -> None:
    def handler(module: str, function: str) -> Callable[[Event], Any]:
        return partial(lazy(f"{__name__}.{module}", function), options=options)

    cxas = "|".join(PROGRAMS)
    pushes = [f"{cxas} push", f"{cxas} deployments promote --app-dir"]
    before_push = partial(hook, "pre-tool", timeout=TIMEOUT, together=True)
    before_push(name="target", command=[*pushes, f"{cxas} ci-test"])(handler("target", "check"))
    before_push(name="lint", command=pushes)(handler("lint", "check"))
    before_push(name="drift", command=pushes)(handler("drift", "check"))
    hook("pre-tool", name="pull", command=f"{cxas} pull", timeout=TIMEOUT)(handler("pull", "check"))

    @hook("pre-tool", tool=["shell", "mcp"], timeout=TIMEOUT)
    @hook("post-tool", tool=["shell", "mcp"], timeout=TIMEOUT)
    def sync(event: Event) -> Any:
        if not involves_platform(event):
            return None
        return handler("sync", "keep_in_sync")(event)


def detect(project_dir: str) -> bool:
    """Whether the project has SCRAPI's skill, or a gecx-config.json in its root or in a folder directly in it."""
    if os.path.exists(os.path.join(project_dir, SKILL)):
        return True
    return any(os.path.exists(os.path.join(project_dir, child, CONFIG)) for child in ["", *os.listdir(project_dir)])


def is_renamed_to_disabled(project_dir: str | os.PathLike[str], script: str) -> bool:
    """SCRAPI's users switch a script off by adding `.disabled` to its name."""
    file = os.path.join(project_dir, SCRIPT_FOLDER, script)
    return os.path.exists(f"{file}.disabled") and not os.path.exists(file)


def switched_off(project_dir: str) -> Iterator[str]:
    for script, replacements in SCRIPTS.items():
        if is_renamed_to_disabled(project_dir, script):
            yield from replacements


pack = Pack(
    hooks,
    Options,
    detect,
    install=lazy(f"{__name__}.scrapi", "replace_scripts"),
    checks=lazy(f"{__name__}.scrapi", "scripts_to_replace"),
    switched_off=switched_off,
    watches=(SCRIPT_FOLDER,),
)
