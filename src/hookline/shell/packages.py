"""Follows the scripts of a package.json."""

from __future__ import annotations

import json
import os
from fnmatch import fnmatchcase
from functools import partial

from .flow import subshell
from .launch import launch_through, quote
from .options import split
from .scope import CWD
from .scripts import load, once, shell_text, with_files, within_bounds
from .state import Context, State

_NPM_SHORTHANDS = {"test": "test", "t": "test", "start": "start", "stop": "stop", "restart": "restart"}
_OWN_COMMANDS = ("install", "i", "add", "remove", "update", "publish", "why", "list", "ls", "info", "init", "link")


def run_package_script(state: State, program: str, argv: list[str], context: Context, place: int) -> None:
    found = split(program, argv)
    context.print_unknown()
    name, *rest = found.operands or ("",)
    if name in ("run", "run-script") and rest:
        name, *rest = rest
    elif program == "npm":
        name = _NPM_SHORTHANDS.get(name, "")
    elif name in _OWN_COMMANDS:
        return
    if not name or found.has("--help"):
        return
    if found.has("-w", "--workspace", "--workspaces", "-F", "--filter", "-r"):
        state.mark_unread(place)
        return
    for folder in found.values("-C", "--prefix", "--dir", "--cwd"):
        state.enter(state.path(folder))
    at = argv.index(name, 1) if name in argv[1:] else len(argv)
    if program != "npm":  # npm keeps the flags before `--` for itself.
        rest = [word for word in argv[at + 1 :] if word != "--"]
    scripts = _scripts(state)
    if scripts is None:
        state.mark_unread(place)
    elif name in scripts:
        for key in (f"pre{name}", name, f"post{name}"):
            if isinstance(text := scripts.get(key), str):
                state.texts.append(text)
                line = " ".join([text.replace("\0", ""), *map(quote, rest if key == name else ())])
                run = partial(shell_text, state, line, (program, "run", key), context, place)
                within_bounds(state, place, partial(once, state, (state.scope.text(CWD), key), [key], run))
    elif program != "npm" and at < len(argv):  # The others fall back on a program of that name.
        launch_through(state, tuple(argv[:at]), argv[at:], context)


def run_package_scripts(state: State, program: str, argv: list[str], context: Context, place: int) -> None:
    """`run-s` and its kin. Each operand is a script's name or a glob on names, with any arguments after it."""
    scripts = _scripts(state)
    if scripts is None:
        state.mark_unread(place)
        return
    found = split(program, argv[: argv.index("--")] if "--" in argv else argv)
    for task in () if found.has("-h", "--help") else found.operands:
        glob, *rest = task.split() or [""]
        for name in scripts:
            # One `*` does not cross a colon.
            if fnmatchcase(name, glob) and ("**" in glob or name.count(":") == glob.count(":")):
                words = ["npm", "run", name, *rest]
                subshell(state, partial(run_package_script, state, "npm", words, context, place))


def _scripts(state: State) -> dict[str, object] | None:
    """Go up to the nearest package.json, as npm does, and give its scripts. None if they cannot be read."""
    folder = state.scope.text(CWD)
    while folder:
        text = load(state, os.path.join(folder, "package.json"))
        if text is not None:
            state.enter(folder)
            try:
                return dict(json.loads(with_files(state, text).lstrip("\ufeff")).get("scripts", {}))
            except (ValueError, TypeError, AttributeError):
                return None
        if folder == "/":
            return {}
        folder = os.path.dirname(folder)
    return None
