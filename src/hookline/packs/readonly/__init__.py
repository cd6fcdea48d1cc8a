"""Approves shell lines that only read, so that the person is not asked about them.

A wrong approval is a silent pass. So each module here lists what is harmless, and raises `NotApproved` for the rest:

    syntax        the little of the shell's language that is accepted
    programs      each program's harmless options; `options` reads a command by that table
    scripts       the harmless scripts of sed, awk and jq
    places        the files that may be read
    repository    whether git's settings let it run other programs
    surroundings  whether a program's name means that program
    judge         puts them together

Every hook call loads this file, so it only declares the hooks.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import partial
from typing import TypedDict

from hookline import Pack, hook, lazy

# These take an allow before the call. VS Code does too, but does not say which folder its terminal is in.
ALLOW_BEFORE_THE_CALL = ["claude", "copilot"]
# Elsewhere a permission request is left alone, because it can come from the user's own rule to ask.
ALLOW_AT_THE_REQUEST = ["codex"]


class Options(TypedDict, total=False):
    folders: list[str]  # what may be read besides the project
    github: bool  # whether `gh` may read pull requests, issues and runs


def hooks(project_dir: str, options: Options) -> None:
    approve = partial(lazy(f"{__name__}.judge", "approve"), options or {})
    # If this hook fails, the person is asked as usual. Nothing needs to be denied.
    declare = partial(hook, name="approve", tool="shell", on_failure="warn", pure=True)
    declare("pre-tool", host=ALLOW_BEFORE_THE_CALL)(approve)
    declare("permission-request", host=ALLOW_AT_THE_REQUEST)(approve)


def checks(project_dir: str, options: Options) -> Iterator[str]:
    for folder in options.get("folders", ()):
        if not os.path.isdir(os.path.join(project_dir, os.path.expanduser(folder))):
            yield f'"{folder}" in `folders` is not a folder. Give its path, without wildcards.'


pack = Pack(hooks, Options, checks=checks, commands=lazy(f"{__name__}.cli", "commands"))
