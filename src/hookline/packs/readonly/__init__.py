"""Approves shell lines that only read, so that the person is not asked about them.

A wrong approval is a silent pass. So each module here lists what is harmless, and raises `NotApproved` for the rest:

    syntax        the little of the shell's language that is accepted
    programs      each program's harmless options; `options` reads a command by that table
    scripts       the harmless scripts of sed, awk and jq
    python_code   the harmless code of `python3 -c`
    find          the grammar of `find`, and the files that it hands to another program
    searches      the files that `grep -r` and `rg` read
    places        the files that may be read; `outside` has those that are not in the project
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


class Options(TypedDict, total=False):
    outside: bool  # whether other repositories, temporary folders and package caches may be read
    folders: list[str]  # what else may be read
    github: bool  # whether `gh` may read pull requests, issues and runs
    copilot: bool  # whether to approve in Copilot CLI, where an allow overrides `--deny-tool`


def hooks(project_dir: str, options: Options) -> None:
    approve = partial(lazy(f"{__name__}.judge", "approve"), options or {})
    # If this hook fails, the person is asked as usual. Nothing needs to be denied.
    declare = partial(hook, name="approve", tool="shell", on_failure="warn", pure=True)
    # docs/readonly.md says why the other agents are left out.
    before_the_call = ["claude"]
    if options and options.get("copilot"):
        before_the_call.append("copilot")
    declare("pre-tool", host=before_the_call)(approve)
    declare("permission-request", host="codex")(approve)


def checks(project_dir: str, options: Options) -> Iterator[str]:
    for folder in options.get("folders", ()):
        if not os.path.isdir(os.path.join(project_dir, os.path.expanduser(folder))):
            yield f'"{folder}" in `folders` is not a folder. Give its path, without wildcards.'


pack = Pack(hooks, Options, checks=checks, commands=lazy(f"{__name__}.cli", "commands"))
