"""Follows the scripts of a package.json."""

from __future__ import annotations

import json
import posixpath
from fnmatch import fnmatchcase
from functools import partial

from hookline.shell.bash.expand import with_arguments
from hookline.shell.bash.flow import follow_call, launch_through, subshell
from hookline.shell.bash.placeholders import MARK
from hookline.shell.bash.scope import CWD
from hookline.shell.bash.scripts import inline_files, load_file, run_in_new_shell, with_step_limit
from hookline.shell.bash.state import Context, State
from hookline.shell.model import program_name
from hookline.shell.options import Arguments, split_arguments

# The scripts that npm runs without `run`.
_NPM_SHORTHANDS = {"test": "test", "t": "test", "start": "start", "stop": "stop", "restart": "restart"}
# pnpm, yarn and bun run any script without `run`, unless its name is one of their own commands.
_OWN_COMMANDS = ("install", "i", "add", "remove", "update", "publish", "why", "list", "ls", "info", "init", "link")


def run_package_script(state: State, argv: list[str], context: Context, index: int) -> None:
    """Follow `npm run NAME`, or the same with pnpm, yarn or bun."""
    program = program_name(argv[0])
    given = split_arguments(program, argv)
    context.print_unknown()
    name, script_arguments = _script_and_operands(program, given)
    if not name or given.has("--help"):
        return
    if given.has("-w", "--workspace", "--workspaces", "-F", "--filter", "-r"):
        state.mark_unread(index)
        return
    for folder in given.values("-C", "--prefix", "--dir", "--cwd"):
        state.change_folder(state.path(folder))

    scripts = _nearest_scripts(state)
    if scripts is None:
        state.mark_unread(index)
        return
    if program != "npm":  # npm keeps the flags before `--` for itself. The others pass on all that follows the name.
        position = argv.index(name, 1)
        if name not in scripts:  # They also fall back on a program of that name.
            launch_through(state, tuple(argv[:position]), argv[position:], context)
        script_arguments = [word for word in argv[position + 1 :] if word != "--"]
    if name in scripts:
        for key, words in ((f"pre{name}", []), (name, script_arguments), (f"post{name}", [])):
            _run_script(state, (program, "run", key), scripts.get(key), words, context, index)


def _script_and_operands(program: str, given: Arguments) -> tuple[str, list[str]]:
    """The name of the script that is asked for, which is empty if there is none, and the operands after it."""
    name, *rest = given.operands or ("",)
    if name in ("run", "run-script") and rest:
        return rest[0], rest[1:]
    if program == "npm":
        return _NPM_SHORTHANDS.get(name, ""), rest
    if name in _OWN_COMMANDS:
        return "", []
    return name, rest


def _run_script(
    state: State, step: tuple[str, str, str], text: object, words: list[str], context: Context, index: int
) -> None:
    """Follow one script, if it is there. `step` is its entry in `via`, which ends with its name."""
    if not isinstance(text, str):
        return
    name = step[-1]
    state.texts.append(text)
    line = with_arguments(text.replace(MARK, ""), words)
    run = partial(run_in_new_shell, state, line, step, context, index)
    with_step_limit(state, index, partial(follow_call, state, (state.scope.text(CWD), name), [name], run))


def run_matching_scripts(state: State, argv: list[str], context: Context, index: int) -> None:
    """Follow `run-s` or the like. Each operand is a script's name or a glob on names, with any arguments after it."""
    scripts = _nearest_scripts(state)
    if scripts is None:
        state.mark_unread(index)
        return
    if "--" in argv:
        argv = argv[: argv.index("--")]
    given = split_arguments(program_name(argv[0]), argv)
    if given.has("-h", "--help"):
        return
    for task in given.operands:
        glob, *rest = task.split() or [""]
        for name in scripts:
            if _name_matches(name, glob):
                subshell(state, partial(run_package_script, state, ["npm", "run", name, *rest], context, index))


def _name_matches(name: str, glob: str) -> bool:
    """`**` can match a colon, but `*` cannot."""
    return fnmatchcase(name, glob) and ("**" in glob or name.count(":") == glob.count(":"))


def _nearest_scripts(state: State) -> dict[str, object] | None:
    """Go up to the nearest package.json, as npm does, and give its scripts. None if they cannot be read."""
    folder = state.scope.text(CWD)
    while folder:
        text = load_file(state, posixpath.join(folder, "package.json"))
        if text is not None:
            state.change_folder(folder)
            try:
                return dict(json.loads(inline_files(state, text).lstrip("\ufeff")).get("scripts", {}))
            except (ValueError, TypeError, AttributeError):
                return None
        if folder == "/":
            return {}
        folder = posixpath.dirname(folder)
    return None
