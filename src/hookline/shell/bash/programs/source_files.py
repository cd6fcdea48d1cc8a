"""Follows the commands that a Python or JavaScript program starts.

In a file, a command that only may run is a guess. In a program that the line itself holds, every command counts.
"""

from __future__ import annotations

import posixpath
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from hookline.shell.bash.flow import follow_call, launch_through, subshell
from hookline.shell.bash.guesses import guess, guess_from_text
from hookline.shell.bash.placeholders import MARK
from hookline.shell.bash.programs.subprocesses import Findings, Program, Subprocess, TooMuchWork
from hookline.shell.bash.scope import CWD
from hookline.shell.bash.scripts import MAX_FILE_SIZE, load_file, run_in_new_shell, with_step_limit
from hookline.shell.bash.state import Context, State
from hookline.shell.model import Inside

_MAX_IMPORTS = 30
_INSTALLED = ("/node_modules/", "/site-packages/", "/dist-packages/")
# A program with none of these words starts no command.
_SIGNS = {
    "python": ("subprocess", "system(", "import system", "popen", "os.exec"),
    "node": ("child_process", "execa", "$`"),
}
_IMPORT = {
    "python": r"(?m)^[ \t]*(?:from +\.?([\w.]*) +)?import +\(?\s*([\w., ]+)",
    "node": r"""(?:from|require\()\s*["'](\.\.?/[^"'\n]+)""",
}
_NODE_SUFFIXES = ("", ".js", ".mjs", ".cjs", ".ts", "/index.js")
_CALL = r"(?:subprocess\.\w+|system|popen|(?:exec|execFile|spawn)(?:Sync)?)\((\s*[\[\"'`][^)]{0,300})"


def follow_text(state: State, language: str, argv: list[str], text: str, context: Context, index: int) -> str | None:
    """Follow a program that the line holds. Return the line that it prints, if that is known."""
    program = _program(state, language, argv, text, path="")
    if program is None:
        return None
    findings = _read(state, language, program, context, index)
    for subprocess in findings.subprocesses:
        _run(state, subprocess, (language,), context, index)
    return findings.output


def follow_file(state: State, language: str, argv: list[str], context: Context, index: int) -> None:
    """`argv` is the interpreter, the file and its arguments."""
    path = state.path(argv[1])
    program = _program(state, language, argv, load_file(state, path) or "", path or "")
    if program is None:
        return
    state.texts.append(program.text)
    is_installed = any(folder in program.path for folder in _INSTALLED)

    def follow() -> None:
        for subprocess in _read(state, language, program, context, index).subprocesses:
            run = partial(_run, state, subprocess, ("script", argv[1]), context, index)
            if subprocess.is_sure and not is_installed and _names_its_program(subprocess):
                run()
            else:
                guess(state, index, run)

    with_step_limit(state, index, lambda: follow_call(state, path, argv[1:], follow))


def _names_its_program(subprocess: Subprocess) -> bool:
    words = subprocess.command
    if isinstance(words, str):
        words = tuple(words.split())
    return bool(words) and MARK not in posixpath.basename(words[0])


def _program(state: State, language: str, argv: list[str], text: str, path: str) -> Program | None:
    """None if the program surely starts no command and reads no settings."""
    cwd = state.scope.text(CWD)
    folder = posixpath.dirname(path) or cwd
    modules = {}
    if folder and len(text) <= MAX_FILE_SIZE:
        modules = _modules(state, language, text, folder)
    reads_settings = not path and language == "python" and "json.load" in text and ".json" in text
    if not (modules or reads_settings or _may_start_commands(language, text)):
        return None
    from hookline.shell.bash.programs.settings_files import load_settings  # Most programs have returned by now.

    interpreter, *arguments = argv
    return Program(text, path, posixpath.basename(interpreter), arguments, cwd, modules, partial(load_settings, state))


def _may_start_commands(language: str, text: str) -> bool:
    return any(sign in text for sign in _SIGNS[language])


def _modules(state: State, language: str, text: str, folder: str) -> dict[str, tuple[str, str]]:
    """The files that the program itself imports from its own folder, if they may start commands."""
    modules = {}
    for name, files in list(_imports(language, text).items())[:_MAX_IMPORTS]:
        for file in files:
            path = posixpath.normpath(posixpath.join(folder, file))
            source = load_file(state, path) or ""
            if len(source) <= MAX_FILE_SIZE and _may_start_commands(language, source):
                state.texts.append(source)
                modules[name] = path, source
                break
    return modules


def _imports(language: str, text: str) -> dict[str, list[str]]:
    """Each name that may be that of a local module, and the files that it may be in."""
    if "import" not in text and "require" not in text:
        return {}
    found = re.findall(_IMPORT[language], text)
    if language == "node":
        return {name: [name + suffix for suffix in _NODE_SUFFIXES] for name in found}
    names = []
    for package, listed in found:
        names.append(package)
        names += [f"{package}.{item.split()[0]}".lstrip(".") for item in listed.split(",") if item.strip()]
    local = [name for name in names if name and name.partition(".")[0] not in sys.stdlib_module_names]
    return {name: [name.replace(".", "/") + ".py"] for name in local}


def _read(state: State, language: str, program: Program, context: Context, index: int) -> Findings:
    """Past a limit, the words after each call are only guessed from."""
    if len(program.text) <= MAX_FILE_SIZE:
        state.scope.spend(len(program.text) / 100)
        with suppress(TooMuchWork, RecursionError):
            return _reader(language)(program)
    state.mark_unread(index)
    for arguments in dict.fromkeys(re.findall(_CALL, program.text)):
        guess_from_text(state, arguments.replace("\n", " "), context, index)
    return Findings([])


def _reader(language: str) -> Callable[[Program], Findings]:
    """Each is slow to import, and a line rarely needs both."""
    if language == "python":
        from hookline.shell.bash.programs.python.statements import read_python

        return read_python
    from hookline.shell.bash.programs.node import read_node

    return read_node


def _run(state: State, subprocess: Subprocess, step: tuple[str, ...], context: Context, index: int) -> None:
    command, inner = subprocess.command, context.replace(stdin=None, stdout=None)

    def run() -> None:
        if subprocess.folder is not None:
            state.change_folder(state.path(subprocess.folder))
        if isinstance(command, str):
            run_in_new_shell(state, command, step, inner, index)
        elif command:
            launch_through(state, Inside(step), list(command), inner)

    subshell(state, run)
