"""Follows a git alias, from `git -c alias.NAME=…`, an earlier `git config` in the line, or git's config files."""

from __future__ import annotations

import os
import shlex
from functools import partial

from hookline.base import git_config
from hookline.shell.bash.expand import with_arguments
from hookline.shell.bash.flow import follow_call, launch_through
from hookline.shell.bash.placeholders import MARK, UNKNOWN_TEXT
from hookline.shell.bash.scripts import run_in_new_shell
from hookline.shell.bash.state import Context, State
from hookline.shell.model import Inside, Unknown
from hookline.shell.options import arguments, before_subcommand, split_arguments, workdir


def run_alias(state: State, argv: list[str], context: Context, index: int) -> None:
    context.print_unknown()
    own = before_subcommand("git", argv)
    name, *rest = argv[len(own) :]
    if MARK in name:
        return
    state.scope.spend(1000)  # Git is started to read its config.
    folder = workdir(state.commands[index])
    given = [*_set_by_line(state, context), *split_arguments("git", own).values("-c")]
    values = git_config.settings(_if_folder(folder), given).get(f"alias.{name.lower()}")
    if not values:
        return
    text, step = values[-1], Inside(("git", name))
    if text.startswith("!"):
        state.change_folder(folder)
        run = partial(run_in_new_shell, state, with_arguments(text[1:], rest), step, context, index)
    else:
        run = partial(launch_through, state, step, [*own, *_words(text), *rest], context)
    state.texts.append(text)
    follow_call(state, step, [name], run)


def _if_folder(path: str | None) -> str | None:
    """The user's own aliases also hold in a folder that the line has yet to make."""
    if path and os.path.isdir(path):
        return path
    return None


def _set_by_line(state: State, context: Context) -> list[str]:
    """The settings from earlier `git config` commands and from `GIT_CONFIG_KEY_n`, each as `NAME=VALUE`."""
    found = []
    for command in state.commands:
        if command.program == "git" and "config" in command.argv:
            operands = arguments(command).operands
            if len(operands) > 2:
                found.append(f"{operands[-2]}={UNKNOWN_TEXT if isinstance(operands[-1], Unknown) else operands[-1]}")
    env = state.environment(context)
    for variable, name in env.items():
        if variable.startswith("GIT_CONFIG_KEY_"):
            found.append(f"{name}={env.get(variable.replace('KEY', 'VALUE'), UNKNOWN_TEXT)}")
    return found


def _words(text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError:  # Git refuses an alias with an unclosed quote.
        return []
