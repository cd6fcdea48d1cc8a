"""Follows the text that a shell is given: with `-c`, on its input, or in a file."""

from __future__ import annotations

import os
import re
import stat
from collections.abc import Callable, Sequence
from functools import partial

from hookline.base.shells import SHELLS

from .flow import Action, evaluate, landing, maybe, subshell
from .holes import HOLE, MARK, UNSEEN
from .model import Glob, Inside, TooDeep
from .scope import ARGUMENTS, CWD, FOLDER_STACK, either
from .state import Context, State

MAX_FILE_SIZE = 256 * 1024
_STEPS_PER_FILE = 20_000
_MAX_RECURSION = 4
_MAX_MATCHES = 32
_STDIN = ("-", "/dev/stdin", "/dev/fd/0")
_INHERITED = (CWD, "PWD", "HOME")


def load(state: State, path: str | None, limit: int = MAX_FILE_SIZE) -> str | None:
    """A file's text: None if there is no such file, and `UNSEEN` if it is not a small, regular text file."""
    if path is None:
        return UNSEEN
    if path in state.written:
        return state.written[path]
    return _from_disk(state, path, limit)


def _from_disk(state: State, path: str, limit: int = MAX_FILE_SIZE) -> str | None:
    state.scope.spend(5)
    try:
        # Opening a FIFO blocks, and opening a device can do anything, so look first.
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode) or status.st_size > limit:
            return UNSEEN
        with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as file:
            data = file.read(limit) or b""
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return None
    except OSError:
        return UNSEEN
    return UNSEEN if b"\0" in data else data.decode(errors="replace")


def _without_secrets(path: str, text: str) -> str:
    """The values in a `.env` file must not end up in an argv that is logged or shown."""
    name = os.path.basename(path)
    if not (name.startswith(".env") or name.endswith(".env")):
        return text
    return re.sub(r"(?m)^(\s?(?:export )?\w+=)(?!.*(?:\$\(|`)).*", lambda found: found[1] + UNSEEN, text)


def once(state: State, what: object, argv: Sequence[str], action: Action) -> None:
    """Follow a function or a script, unless it is only calling itself."""
    call = (what, tuple(argv[1:]))
    if call in state.calls:
        return
    if sum(running == what for running, _ in state.calls) >= _MAX_RECURSION:
        state.errors.append(f"`{state.holes.spell(argv[0])}` calls itself too often to be followed")
        return
    state.calls.append(call)
    try:
        action()
    finally:
        state.calls.pop()


def with_files(state: State, text: str) -> str:
    """Fill in each line of a program that is the content of a file, as after `cat setup.sh |`."""

    def content(found: re.Match[str]) -> str:
        path = state.holes.numbered(found[1]).file
        if path is None:
            return found[0]
        loaded = _without_secrets(path, _from_disk(state, path) or "")
        state.texts.append(loaded)
        return loaded

    return re.sub(f"(?m)^{HOLE}$", content, text) if MARK in text else text


def run_text(state: State, text: str, step: tuple[str, ...], context: Context, place: int) -> None:
    """Follow program text in the current shell, for the command at `place`."""
    text = with_files(state, text)
    if MARK in text:
        text, unread = re.subn(f"(?m)^[ \t]*{HOLE}[ \t]*$", "", text)
        if unread:
            state.mark_unread(place)
            state.blind = True
    evaluate(state, text, context.but(via=(*context.via, Inside(map(state.holes.spell, step)))))


def child_shell(state: State, argv: Sequence[str], context: Context, action: Action) -> None:
    """Follow an action in a new shell, which sees only what was exported. `argv` is its `$0` and arguments."""

    def start() -> None:
        scope = state.scope
        scope.spend(len(scope.values) / 20)
        assigned = {name: scope.values.get(name) if context.via else None for name, _ in context.env}
        for name, value in list(scope.values.items()):
            exported = scope.values.get("+" + name)
            if name not in _INHERITED and name[0] != "+" and not isinstance(exported, tuple):
                scope.set(name, either([value, None]) if exported else None)  # A list: on some branches only.
        for name, text in context.env:
            # An outer shell may have assigned it again since it was given.
            scope.set(name, either([(text,), assigned[name]]) if assigned[name] else (text,))
        scope.set(FOLDER_STACK, ())
        scope.set("0", tuple(argv[:1]) or None)
        scope.set("BASH_SOURCE", tuple(argv[:1]) or None)
        scope.set(ARGUMENTS, tuple(argv[1:]))
        action()

    subshell(state, start)


def shell_text(
    state: State, text: str, step: tuple[str, ...], context: Context, place: int, argv: Sequence[str] = ()
) -> None:
    child_shell(state, argv, context, lambda: run_text(state, text, step, context, place))


def run_shell(state: State, argv: list[str], context: Context, place: int) -> None:
    letters, at = "", 1
    while at < len(argv) and argv[at][:1] in ("-", "+"):
        word = argv[at]
        at += 1
        if word in ("--", "-"):
            break
        if word in ("--version", "--help"):
            return
        if word.startswith("--"):
            at += word in ("--rcfile", "--init-file")
        else:
            letters += word if word[0] == "-" else ""
            at += word.count("o") + word.count("O")
    name, operands = os.path.basename(argv[0]), argv[at:]
    if "n" in letters:
        return
    if "c" in letters:
        if operands:
            shell_text(state, operands[0], (name, "-c"), context, place, operands[1:])
    elif operands and "s" not in letters and operands[0] not in _STDIN:
        _run_matches(state, operands, context, place, _run_script)  # First: after unread text, no branch is ruled out.
        _run_script(state, operands, context, place)
    else:
        given = operands if "s" in letters else operands[1:]
        text = UNSEEN if context.stdin is None else context.stdin
        shell_text(state, text, (name,), context.but(stdin=UNSEEN), place, [name, *given])


def _run_matches(
    state: State, argv: list[str], context: Context, place: int, run: Callable[[State, list[str], Context, int], object]
) -> None:
    """If `argv[0]` is a wildcard, follow each file that it matches, as in `for s in *.sh; do sh "$s"; done`."""
    if isinstance(argv[0], Glob) and MARK not in argv[0] and (cwd := state.scope.text(CWD)):
        from .paths import expand_wildcard

        def follow() -> None:
            state.scope.spend(100)
            for path in expand_wildcard(argv[0], cwd)[:_MAX_MATCHES]:
                maybe(state, partial(run, state, [path, *argv[1:]], context, place))

        within_bounds(state, place, follow)


def _run_script(state: State, argv: list[str], context: Context, place: int) -> None:
    child_shell(state, argv, context, lambda: run_file(state, argv, context, place))


def _draft(state: State, word: str) -> str | None:
    """What the line wrote to a file whose path is unknown."""
    return state.written.get(state.file(word) or "")


def run_file(state: State, argv: Sequence[str], context: Context, place: int, sourced: bool = False) -> None:
    """Follow the script `argv[0]` in the current shell."""
    path = argv[0] if argv[0] in state.written else state.path(argv[0])
    text = (context.stdin or UNSEEN) if argv[0] in _STDIN else load(state, path)
    if text is None:
        return
    if path is None and (draft := _draft(state, argv[0])):
        text = f"{UNSEEN}\n{draft}"  # The same spelling may name another file by now, so it still counts as unread.
    script = _without_secrets(argv[0], text)
    state.texts.append(script)

    def follow() -> None:
        # `return` leaves a sourced file. In one that is run, it is an error and the script goes on.
        kind = "return" if sourced else "script"
        landing(state, kind, lambda: run_text(state, script, ("script", argv[0]), context, place))

    within_bounds(state, place, lambda: once(state, path, argv, follow))


def within_bounds(state: State, place: int, action: Action) -> None:
    """Follow a file. One that is too much work is no fault of the line's, so it is marked unread, not refused."""
    scope = state.scope
    reserve, mark = max(0, scope.steps_left - _STEPS_PER_FILE), scope.begin()
    scope.steps_left -= reserve
    try:
        action()
    except TooDeep:
        if not reserve:
            raise
        scope.undo(mark)
        state.mark_unread(place)
        state.blind, state.ended = True, False
    finally:
        scope.steps_left += reserve
    scope.keep(mark)


def run_executable(state: State, argv: list[str], context: Context, place: int) -> bool:
    """Follow a program that is named by its path, if it is a local shell script."""
    _run_matches(state, argv, context, place, run_executable)
    path = state.path(argv[0]) or ""
    if path.startswith(("/usr/", "/bin/", "/sbin/", "/opt/homebrew/")):
        return False
    text = load(state, path) if path else _draft(state, argv[0])
    if text is None or (text == UNSEEN and not path.endswith(".sh")):
        return False
    first = with_files(state, text).lstrip("\n").partition("\n")[0]
    if first.startswith("#!") and not any(os.path.basename(word) in SHELLS for word in first[2:].split()):
        return False
    if "\n'''exec' " in text[:100]:  # How pip starts a Python script whose interpreter has a long path.
        return False
    _run_script(state, argv, context, place)
    return True
