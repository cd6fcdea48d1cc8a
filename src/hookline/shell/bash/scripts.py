"""Follows the text that a shell is given: with `-c`, on its input, or in a file.

`index` is the position in `state.commands` of the command that runs the text. It is marked if some cannot be read.
"""

from __future__ import annotations

import codecs
import os
import posixpath
import re
import stat
from collections.abc import Callable, Sequence
from functools import partial

from hookline.base import system
from hookline.base.shells import SHELLS
from hookline.base.system import with_slashes
from hookline.shell.bash.flow import Action, catch_jumps, evaluate, follow_call, maybe, subshell
from hookline.shell.bash.placeholders import MARK, PLACEHOLDER, UNKNOWN_TEXT
from hookline.shell.bash.scope import (
    ARGUMENTS,
    CWD,
    EXPORTED_PREFIX,
    FOLDER_STACK,
    MAX_STEPS,
    ON,
    Changes,
    Scope,
    either,
)
from hookline.shell.bash.state import Context, State
from hookline.shell.model import Glob, Inside, TooDeep
from hookline.shell.paths import expand_wildcard

MAX_FILE_SIZE = 256 * 1024
"""A longer text is not followed path by path."""
_MAX_BYTES_READ = 8 * 1024 * 1024
_CUT_OFF = "\n# The rest of this file was not read.\n"
_STEPS_PER_FILE = 20_000
_STDIN = ("-", "/dev/stdin", "/dev/fd/0")
_ALWAYS_INHERITED = (CWD, "PWD", "HOME")
_BATCH_SUFFIXES = (".cmd", ".bat")
_WINDOWS_SUFFIXES = (".ps1", ".psm1", *_BATCH_SUFFIXES)
_PACKAGE_FOLDERS = ("venv/bin", "venv/Scripts", "/.bin")
_SYSTEM_FOLDERS = ("/usr/", "/bin/", "/sbin/", "/opt/homebrew/", "C:/Windows/", "C:/Program Files/")


def load_file(state: State, path: str | None) -> str | None:
    """A file's text: None if there is no such file, and `UNKNOWN_TEXT` if it is not a regular text file."""
    if path is None:
        return UNKNOWN_TEXT
    if path in state.written_files:
        return state.written_files[path]
    return _from_disk(state, path)


def _from_disk(state: State, path: str) -> str | None:
    state.scope.spend(5)
    try:
        # Opening a FIFO blocks, and opening a device can do anything, so look first.
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            return UNKNOWN_TEXT
        with open(os.open(path, system.READ_WITHOUT_BLOCKING), "rb") as file:
            data = file.readline(MAX_FILE_SIZE)
            if data.startswith(codecs.BOM_UTF16_LE) and status.st_size < _MAX_BYTES_READ:  # From Windows PowerShell.
                return (data + file.read()).decode("utf-16", errors="replace").replace(MARK, "")
            if b"\0" in data:  # This is how a shell tells a binary file, too.
                return UNKNOWN_TEXT
            data += file.read(min(status.st_size, _MAX_BYTES_READ)) or b""
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return None
    except OSError:
        return UNKNOWN_TEXT
    script, binary, _ = data.partition(b"\0")
    if binary and re.search(rb"(?m)^\s*(exit|exec)\b", script):  # An installer, with its archive after the script.
        data = script[: script.rfind(b"\n")]
    elif len(data) < status.st_size and len(data) >= _MAX_BYTES_READ:
        data += _CUT_OFF.encode()
    if system.IS_WINDOWS:  # Git checks scripts out with CRLF there, and they still run.
        data = data.replace(b"\r\n", b"\n")
    return data.replace(b"\0", b"").decode("utf-8-sig", errors="replace")


def _without_secrets(path: str, text: str) -> str:
    """Make the values in a `.env` file unknown, so that they do not end up in an argv that is logged or shown."""
    name = posixpath.basename(path)
    if not (name.startswith(".env") or name.endswith(".env")):
        return text
    return re.sub(r"(?m)^(\s?(?:export )?\w+=)(?!.*(?:\$\(|`)).*", lambda found: found[1] + UNKNOWN_TEXT, text)


def inline_files(state: State, text: str) -> str:
    """Replace each line that is a placeholder for a file's content, as after `cat setup.sh |`, with that content."""
    if MARK not in text:
        return text

    def content(found: re.Match[str]) -> str:
        path = state.placeholders.numbered(found[1]).file
        if path is None:
            return found[0]
        loaded = _without_secrets(path, _from_disk(state, path) or "")
        state.texts.append(loaded)
        return loaded

    return re.sub(f"(?m)^{PLACEHOLDER}$", content, text)


def run_text(state: State, text: str, step: tuple[str, ...], context: Context, index: int) -> None:
    """Follow program text in the current shell. `step` is added to the `via` of its commands."""
    text = inline_files(state, text)
    if MARK in text:
        text, unknown_lines = re.subn(f"(?m)^[ \t]*{PLACEHOLDER}[ \t]*$", "", text)
        if unknown_lines:
            state.mark_unread(index)
            state.doubts_all_values = True
    inner = context.through(Inside(state.render(step)))
    if len(text) > MAX_FILE_SIZE or (state.scope.skimming and step[0] != "eval"):
        _skim(state, text, inner, index)
    else:
        evaluate(state, text, inner)


def _skim(state: State, text: str, context: Context, index: int) -> None:
    from hookline.shell.bash.skim import skim

    state.mark_unread(index)  # Its commands are listed, but not with every value that they may have.
    skim(state, text, context)
    if _CUT_OFF in text and not state.path_ended:
        size = _MAX_BYTES_READ // 1024**2
        raise TooDeep(f"the shell line runs a script of more than {size} MiB, which is too long to check; split it")


def run_in_new_shell(
    state: State, text: str, step: tuple[str, ...], context: Context, index: int, argv: Sequence[str] = ()
) -> None:
    """Follow program text as `sh -c` would run it. `argv` is the new shell's `$0` and arguments."""
    _in_new_shell(state, argv, context, lambda: run_text(state, text, step, context, index))


def _in_new_shell(state: State, argv: Sequence[str], context: Context, action: Action) -> None:
    def start() -> None:
        _inherit_variables(state.scope, context)
        state.scope.set(FOLDER_STACK, ())
        state.scope.set("0", tuple(argv[:1]) or None)
        state.scope.set("BASH_SOURCE", tuple(argv[:1]) or None)
        state.scope.set(ARGUMENTS, tuple(argv[1:]))
        action()

    subshell(state, start)


def _inherit_variables(scope: Scope, context: Context) -> None:
    """Keep only the variables that a new shell sees: those that are exported, or assigned before its command."""
    scope.spend(len(scope.values) / 20)
    outer_values = dict(scope.values)
    for name, value in outer_values.items():
        exported = scope.values.get(EXPORTED_PREFIX + name)
        if name in _ALWAYS_INHERITED or name.startswith(EXPORTED_PREFIX) or exported == ON:
            continue
        if exported:  # A list of alternatives: it is exported on some branches only.
            scope.set(name, either([value, None]))
        else:
            scope.set(name, None)
    for name, text in context.env:
        if context.via and outer_values.get(name):  # An outer shell may have assigned it again since it was given.
            scope.set(name, either([(text,), outer_values[name]]))
        else:
            scope.set(name, (text,))


def run_shell(state: State, argv: list[str], context: Context, index: int) -> None:
    """Follow `sh`, `bash` or the like."""
    letters, operands = _shell_options(argv)
    name = posixpath.basename(argv[0])
    if "n" in letters:  # It only checks the syntax.
        return
    if "c" in letters:
        if operands:
            run_in_new_shell(state, operands[0], (name, "-c"), context, index, operands[1:])
        return
    if operands and "s" not in letters:
        if operands[0] not in _STDIN:
            # The matches come first, because the wildcard itself is unread text, after which no branch is ruled out.
            _run_wildcard_matches(state, operands, context, index, _run_script)
            _run_script(state, operands, context, index)
            return
        operands = operands[1:]
    inner = context.replace(stdin=UNKNOWN_TEXT)
    run_in_new_shell(state, context.input_text(), (name,), inner, index, [name, *operands])


def _shell_options(argv: list[str]) -> tuple[str, list[str]]:
    """The letters of a shell's short options, and the words after all of its options."""
    letters = ""
    position = 1
    while position < len(argv) and argv[position].startswith(("-", "+")):
        word = argv[position]
        position += 1
        if word in ("--", "-"):
            break
        if word in ("--version", "--help"):
            return "n", []  # As with `-n`, nothing is run.
        if word in ("--rcfile", "--init-file"):
            position += 1
        elif not word.startswith("--"):
            position += word.count("o") + word.count("O")  # Each of these takes a value.
            if word.startswith("-"):
                letters += word
    return letters, argv[position:]


def _run_wildcard_matches(
    state: State, argv: list[str], context: Context, index: int, run: Callable[[State, list[str], Context, int], object]
) -> None:
    """If `argv[0]` is a wildcard, follow each file that it matches, as in `for s in *.sh; do sh "$s"; done`."""
    if not isinstance(argv[0], Glob) or MARK in argv[0]:
        return
    cwd = state.scope.text(CWD)
    if not cwd:
        return

    def follow() -> None:
        state.scope.spend(100)
        for path in map(with_slashes, expand_wildcard(argv[0], cwd)):
            maybe(state, partial(run, state, [path, *argv[1:]], context, index))

    with_step_limit(state, index, follow)


def _run_script(state: State, argv: list[str], context: Context, index: int) -> None:
    _in_new_shell(state, argv, context, lambda: _run_file(state, argv, context, index, sourced=False))


def source_file(state: State, argv: list[str], context: Context, index: int) -> None:
    """Follow `source`. `argv` is the file and its arguments."""
    scope = state.scope
    during: Changes = {"BASH_SOURCE": (argv[0],)}
    if len(argv) > 1:
        during[ARGUMENTS] = tuple(argv[1:])
    before = {name: scope.values.get(name) for name in during}
    text_count = len(state.texts)
    scope.merge([during])
    _run_file(state, argv, context, index, sourced=True)
    scope.merge([before])
    if len(state.texts) == text_count:  # The file was not found, but it may be there by the time it is needed.
        state.doubts_all_values = True


def _written_to_unknown_path(state: State, word: str) -> str | None:
    """What the line wrote to a file such as `"$tmp"`."""
    return state.written_files.get(state.file_key(word) or "")


def _run_file(state: State, argv: Sequence[str], context: Context, index: int, sourced: bool) -> None:
    """Follow the script `argv[0]` in the current shell."""
    word = argv[0]
    path = word if word in state.written_files else state.path(word)  # The path of `<(…)` is its own key.
    text = _script_text(state, word, path, context)
    if text is None:
        return
    script = _without_secrets(word, text)
    if word.lower().endswith(_WINDOWS_SUFFIXES):
        script = translate_script(state, script, word, argv[1:])
    state.texts.append(script)

    def follow() -> None:
        # `return` leaves a sourced file. In one that is run, it is an error and the script goes on.
        keyword = "return" if sourced else ""
        catch_jumps(state, keyword, lambda: run_text(state, script, ("script", word), context, index))

    with_step_limit(state, index, lambda: follow_call(state, path, argv, follow))


def translate_script(state: State, text: str, name: str, arguments: Sequence[str]) -> str:
    """A PowerShell script or a batch file, as its name says, in POSIX."""
    from hookline.shell.cmd import grammar as cmd
    from hookline.shell.powershell import statements as powershell

    text = inline_files(state, text)
    if re.fullmatch(rf"(?:{PLACEHOLDER}|\s)*", text):
        return text
    if len(text) > MAX_FILE_SIZE * 4:
        raise TooDeep(f"the shell line runs {name}, which has more than 1 MiB and is too long to check; split it")
    if name.lower().endswith(_BATCH_SUFFIXES):
        return cmd.to_posix(text, state.errors)
    return powershell.to_posix(state.placeholders.render(text), state.errors, arguments)


def _script_text(state: State, word: str, path: str | None, context: Context) -> str | None:
    if path is None:
        written = _written_to_unknown_path(state, word)
        if written:  # The same word may name another file by now, so the script still counts as unread.
            return f"{UNKNOWN_TEXT}\n{written}"
    if word in _STDIN:
        return context.stdin or UNKNOWN_TEXT
    return load_file(state, path)


def with_step_limit(state: State, index: int, action: Action) -> None:
    """Follow a file with its own limit. If it is too much work, it is skimmed, with what is left for the line."""
    scope = state.scope
    was_skimming = scope.skimming
    if was_skimming and scope.steps_left < MAX_STEPS / 2:  # Keep what is left for skimming.
        action()
        return
    scope.skimming = False
    try:
        if not _fits_step_limit(state, action):
            state.mark_unread(index)
            scope.skimming = True
            action()
    finally:
        scope.skimming = was_skimming


def _fits_step_limit(state: State, action: Action) -> bool:
    """Follow an action, and return whether it came to its end. If not, the commands that it found are still kept."""
    scope = state.scope
    reserve = max(0, scope.steps_left - _STEPS_PER_FILE)
    checkpoint = scope.checkpoint()
    scope.steps_left -= reserve
    try:
        action()
    except TooDeep:
        if not reserve:  # It is an outer limit that was reached.
            raise
        scope.undo(checkpoint)
        state.doubts_all_values = True
        state.path_ended = False
        return False
    finally:
        scope.steps_left += reserve
    scope.keep(checkpoint)
    return True


def run_executable(state: State, argv: list[str], context: Context, index: int) -> bool:
    """Follow a program that is named by its path, if it is a local shell script. Return whether it is one."""
    _run_wildcard_matches(state, argv, context, index, run_executable)
    if not _is_local_shell_script(state, argv[0]):
        return False
    _run_script(state, argv, context, index)
    return True


def interpreter_of(state: State, word: str) -> str | None:
    """Python or Node, if the first line of a local program names it. Programs that were installed do not count."""
    path = state.path(word)
    if not path or path.startswith(_SYSTEM_FOLDERS) or path.rpartition("/")[0].endswith(_PACKAGE_FOLDERS):
        return None
    found = re.match(r"#!.*\b(python|node)", load_file(state, path) or "")
    return found and found[1]


def _is_local_shell_script(state: State, word: str) -> bool:
    path = state.path(word) or ""
    if path.startswith(_SYSTEM_FOLDERS):
        return False
    text = load_file(state, path) if path else _written_to_unknown_path(state, word)
    if text is None or (text == UNKNOWN_TEXT and not path.endswith((".sh", *_WINDOWS_SUFFIXES))):
        return False
    if word.lower().endswith(_WINDOWS_SUFFIXES):
        return True
    first_line = inline_files(state, text).lstrip("\n").partition("\n")[0]
    if first_line.startswith("#!") and set(map(posixpath.basename, first_line[2:].split())).isdisjoint(SHELLS):
        return False
    # pip writes this `sh` line at the top of a Python script whose interpreter has a long path.
    return "\n'''exec' " not in text[:100]
