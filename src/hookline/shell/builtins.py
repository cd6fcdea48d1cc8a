"""The builtins that change what later commands mean: their folder, their variables, or whether they run."""

from __future__ import annotations

from collections.abc import Callable

from .expand import ArrayWord, entries, forget_arithmetic, split_words
from .flow import jump
from .holes import MARK, UNSEEN
from .launch import launch
from .options import is_option, split
from .output import print_output, printf
from .parser import Parser
from .scope import ARGUMENTS, CWD, FOLDER_STACK, either
from .scripts import run_file, run_text
from .state import Context, State, Status
from .syntax import Function


def assign(state: State, name: str, items: tuple[str, ...], *, append: bool, array: bool) -> None:
    if append:
        old = state.scope.items(name)
        old = (state.holes.new("$" + name),) if old is None else old
        items = old + items if array else ("".join(old[:1] + items), *old[1:])
        state.scope.spend(len(items) / 100 + len(items[0] if items else "") / 5000)
    state.scope.set(name, items)


def _cd(state: State, argv: list[str], context: Context, place: int) -> Status:
    scope, operands = state.scope, split("cd", argv).operands
    stack, here = scope.items(FOLDER_STACK), scope.text(CWD) or UNSEEN
    target = operands[0] if operands else scope.text("HOME") if argv[0] == "cd" else None
    if argv[0] == "popd":
        target = stack[-1] if stack else here if stack == () else None
        scope.set(FOLDER_STACK, stack and stack[:-1])
    elif argv[0] == "pushd":
        scope.set(FOLDER_STACK, (*(stack or ())[-100:], here))
    if target == "-":
        target = scope.text("OLDPWD")
    state.enter(None if target is None else state.path(target or "."))
    return None


def _declare(state: State, argv: list[str], context: Context, place: int) -> Status:
    scope, options = state.scope, "".join(word for word in argv[1:] if is_option(word))
    exports = argv[0] == "export" or "x" in options
    for word in argv[1:]:
        name, equals, value = word.partition("=")
        append, name = name.endswith("+"), name.removesuffix("+")
        if not name.isidentifier():
            state.blind |= MARK in name
            continue
        if "f" in options:
            scope.set(f"+{name}()", ("",) if exports else None)
            continue
        if state.locals and argv[0] not in ("export", "readonly") and "g" not in options:
            for key in (name, "+" + name):  # Whether it is exported is local too.
                state.locals[-1].setdefault(key, scope.values.get(key))
            if not equals:
                scope.set(name, None)
        if set(options) & set("Ailnu"):  # These change what an assignment means, now and later.
            keyed = "A" in options and not append and not set(options) & set("ilnu")
            scope.set(name, entries(word.items) or None if keyed and isinstance(word, ArrayWord) else None)
            state.blind = True
        elif isinstance(word, ArrayWord):
            assign(state, name, word.items, append=append, array=True)
        elif equals:
            assign(state, name, (value,), append=append, array=False)
        if exports:
            scope.export(name)
    return None


def _unset(state: State, argv: list[str], context: Context, place: int) -> Status:
    for word in argv[1:]:
        name = word.partition("[")[0]
        if name.isidentifier():
            state.scope.set(name + "()", None)
            if "-f" not in argv:
                state.scope.set(name, () if name == word else None)
                state.scope.set("+" + name, None)
    return None


def _set(state: State, argv: list[str], context: Context, place: int) -> Status:
    at = 1
    while at < len(argv) and argv[at][:1] in ("-", "+") and argv[at] != "--":
        at += 1 + argv[at].endswith("o")
    if at < len(argv):
        state.scope.set(ARGUMENTS, tuple(argv[at + (argv[at] == "--") :]))
    return None


def _shift(state: State, argv: list[str], context: Context, place: int) -> Status:
    items, count = state.scope.items(ARGUMENTS), _count(argv)
    if items is None or count is None:
        state.scope.set(ARGUMENTS, None)
    elif count <= len(items):
        state.scope.set(ARGUMENTS, items[count:])
    return None


def _count(argv: list[str]) -> int | None:
    return 1 if len(argv) == 1 else int(argv[1]) if argv[1].isdecimal() and len(argv[1]) < 9 else None


def _read(state: State, argv: list[str], context: Context, place: int) -> Status:
    """Also `mapfile` and `getopts`. With known input, one variable or array may hold any line of it."""
    found = split("read", argv, ("-a", "-d", "-n", "-N", "-p", "-t", "-u") if argv[0] == "read" else ())
    names = [*found.operands, *found.values("-a")] or ["REPLY", "MAPFILE"]
    for name in [*names, "OPTARG"]:
        if name.isidentifier():
            state.scope.set(name, None)
    text = context.stdin
    simple = argv[0] == "read" and len(names) == 1 and all(name in ("-r", "-a") for name, _ in found.flags)
    if simple and names[0].isidentifier() and text and len(text) < 2000 and MARK not in text:
        lines = [state.guess(line.strip()) for line in text.split("\n") if line.strip()]
        values = [split_words(state, line) if found.has("-a") else (line,) for line in lines]
        state.scope.set(names[0], either([*values]) or None)
        state.blind = True  # It may as well be empty, at the end of the input.
    return None


def _printf(state: State, argv: list[str], context: Context, place: int) -> Status:
    if argv[1:2] != ["-v"]:
        print_output(state, "printf", argv, context)
    elif len(argv) > 2 and argv[2].isidentifier():
        text = printf(state, argv[3:], context)
        state.scope.set(argv[2], None if text is None else (text,))
    return None


def _let(state: State, argv: list[str], context: Context, place: int) -> Status:
    forget_arithmetic(state, " ".join(argv[1:]))
    return None


def _eval(state: State, argv: list[str], context: Context, place: int) -> Status:
    run_text(state, " ".join(argv[1 + (argv[1:2] == ["--"]) :]), ("eval",), context, place)
    return None


def _source(state: State, argv: list[str], context: Context, place: int) -> Status:
    scope, files = state.scope, len(state.texts)
    if len(argv) > 1:
        given = {"BASH_SOURCE": (argv[1],)} | ({ARGUMENTS: tuple(argv[2:])} if argv[2:] else {})
        before = {name: scope.values.get(name) for name in given}
        scope.merge([dict(given)])
        run_file(state, argv[1:], context, place, sourced=True)
        scope.merge([before])
        state.blind |= len(state.texts) == files  # It was not found, but may be there by the time it is needed.
    return None


def _trap(state: State, argv: list[str], context: Context, place: int) -> Status:
    words = argv[1 + (argv[1:2] == ["--"]) :]
    if len(words) > 1 and not words[0].startswith("-") and all(words[0] != text for text, _ in state.traps[-50:]):
        state.traps.append((words[0], context))
    return None


def _alias(state: State, argv: list[str], context: Context, place: int) -> Status:
    """A script has aliases only after `shopt -s expand_aliases`. They are then followed as functions."""
    if argv[0] == "shopt":
        if "expand_aliases" in argv:
            state.scope.set("alias+", ("",))
    elif state.scope.values.get("alias+"):
        for name, equals, text in (word.partition("=") for word in argv[1:]):
            if equals:
                prefix = "command " if text.split()[:1] == [name] else ""
                body = Parser(f'{prefix}{text} "$@"', state.depth, state.errors).script()
                state.scope.set(name + "()", [Function(name, body), None])
    return None


def _exit(state: State, argv: list[str], context: Context, place: int) -> Status:
    state.ended = len(argv) <= 2 and not context.redirects  # If a redirection fails, the shell goes on.
    return None


def _jump(state: State, argv: list[str], context: Context, place: int) -> Status:
    if levels := 1 if argv[0] == "return" else _count(argv):
        jump(state, argv[0], levels)
    return None


def _test(state: State, argv: list[str], context: Context, place: int) -> Status:
    from .conditions import decide

    return decide(state, argv)


def _prefix(state: State, argv: list[str], context: Context, place: int) -> Status:
    """`command` and `builtin` run a builtin in this very shell. For a program they are wrappers like any other."""
    rest = argv[1:]
    if not rest or rest[0] not in BUILTINS or len(context.via) > 100:
        state.commands.pop()
        launch(state, argv, context)
        return None
    inner = context.but(via=(*context.via, (argv[0],)))
    return BUILTINS[rest[0]](state, rest, inner, state.record(rest, inner))


_Builtin = Callable[[State, list[str], Context, int], Status]
_NAMES: dict[_Builtin, str] = {
    _cd: "cd pushd popd",
    _declare: "export local declare typeset readonly",
    _unset: "unset",
    _set: "set",
    _shift: "shift",
    _read: "read mapfile readarray getopts",
    _printf: "printf",
    _let: "let",
    _eval: "eval",
    _source: "source .",
    _trap: "trap",
    _alias: "alias shopt",
    _exit: "exit",
    _jump: "return break continue",
    _test: "test [",
    _prefix: "command builtin",
    lambda state, argv, context, place: argv[0] != "false": "true false :",
}
BUILTINS = {name: builtin for builtin, names in _NAMES.items() for name in names.split()}
