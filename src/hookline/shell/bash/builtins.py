"""The builtins that change what later commands mean: their folder, their variables, or whether they run.

Each function here is called after its command was recorded, with the `index` of that command in `state.commands`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable

from hookline.shell.bash.expand import ArrayWord, forget_arithmetic, small_number, split_fields
from hookline.shell.bash.flow import jump
from hookline.shell.bash.grammar import DECLARING_BUILTINS
from hookline.shell.bash.launch import launch
from hookline.shell.bash.output import print_output, printf
from hookline.shell.bash.parser import Parser
from hookline.shell.bash.placeholders import MARK, UNKNOWN_TEXT
from hookline.shell.bash.scope import (
    ALIASES_ENABLED,
    ARGUMENTS,
    CWD,
    EXPORTED_PREFIX,
    FOLDER_STACK,
    FUNCTION_SUFFIX,
    ON,
    KeyedItem,
    Possible,
    either,
    scalar,
)
from hookline.shell.bash.state import Context, State, Status
from hookline.shell.bash.syntax import MAX_DEPTH, Function
from hookline.shell.options import Arguments, is_option, split_arguments, without_dashes

_RECENT_TRAPS = 50  # How many earlier traps are searched for a repeat.
_READ_VALUE_OPTIONS = ("-a", "-d", "-n", "-N", "-p", "-t", "-u")


def assign(state: State, name: str, items: tuple[str, ...], *, append: bool, array: bool) -> None:
    """`name=value` or `name=(items)`, or with `append`, `name+=…`."""
    if append:
        old = state.scope.items(name)
        if old is None:
            old = (state.placeholders.add("$" + name),)
        items = _appended(old, items, array)
        state.scope.spend(len(items) / 100 + len("".join(items[:1])) / 5000)
    state.scope.set(name, items)


def _appended(old: tuple[str, ...], new: tuple[str, ...], array: bool) -> tuple[str, ...]:
    """`+=(items)` adds items to an array, and `+=text` adds text to its first item."""
    if array:
        return old + new
    return ("".join(old[:1] + new), *old[1:])


def _cd(state: State, argv: list[str], context: Context, index: int) -> Status:
    """`cd`, `pushd` and `popd`. They are taken to succeed."""
    scope = state.scope
    stack = scope.items(FOLDER_STACK)
    here = scope.text(CWD) or UNKNOWN_TEXT
    target = next(iter(split_arguments("cd", argv).operands), None)
    if argv[0] == "popd":
        target = _pop_folder(state, stack, here)
    elif argv[0] == "pushd":
        scope.spend(len(stack or ()) / 100)
        scope.set(FOLDER_STACK, (*(stack or ()), here))
    elif target is None:
        target = scope.text("HOME")
    if target == "-":
        target = scope.text("OLDPWD")
    if target is None:
        state.change_folder(None)
    else:
        state.change_folder(state.path(target or "."))
    return None


def _pop_folder(state: State, stack: tuple[str, ...] | None, here: str) -> str | None:
    """Take the last folder off the stack. With an empty stack, `popd` fails and the shell stays where it is."""
    state.scope.set(FOLDER_STACK, stack and stack[:-1])
    if stack is None:
        return None
    if not stack:
        return here
    return stack[-1]


def _declare(state: State, argv: list[str], context: Context, index: int) -> Status:
    """`declare`, `export`, `local` and the like."""
    options = "".join(word for word in argv[1:] if is_option(word))
    exports = argv[0] == "export" or "x" in options
    is_local = bool(state.locals) and argv[0] not in ("export", "readonly") and "g" not in options
    for word in argv[1:]:
        name = word.partition("=")[0].removesuffix("+")
        if not name.isidentifier():
            if MARK in name:
                state.doubts_all_values = True
        elif "f" in options:
            state.scope.set(EXPORTED_PREFIX + name + FUNCTION_SUFFIX, ON if exports else None)
        else:
            if is_local:
                _make_local(state, name, has_value="=" in word)
            _declare_variable(state, name, word, options)
            if exports:
                state.scope.export(name)
    return None


def _make_local(state: State, name: str, has_value: bool) -> None:
    for key in (name, EXPORTED_PREFIX + name):  # Whether it is exported is local too.
        state.locals[-1].setdefault(key, state.scope.values.get(key))
    if not has_value:
        state.scope.set(name, None)


def _declare_variable(state: State, name: str, word: str, options: str) -> None:
    left, equals, value = word.partition("=")
    append = left.endswith("+")
    attributes = set(options) & set("Ailnu")  # These change what an assignment means, now and later.
    if attributes:
        items = None
        if attributes == {"A"} and isinstance(word, ArrayWord) and not append:
            items = _keyed_items(word.items)
        state.scope.set(name, items or None)
        state.doubts_all_values = True
    elif isinstance(word, ArrayWord):
        assign(state, name, word.items, append=append, array=True)
    elif equals:
        assign(state, name, (value,), append=append, array=False)


def _keyed_items(words: Iterable[str]) -> tuple[str, ...] | None:
    """The items of `([key]=value …)`, if every key is known."""
    by_key: dict[str, KeyedItem] = {}
    for word in words:
        key, equals, value = word[1:].partition("]=")
        if not word.startswith("[") or not equals or MARK in key:
            return None
        by_key[key] = KeyedItem(value)
        by_key[key].key = key
    return tuple(by_key.values())


def _unset(state: State, argv: list[str], context: Context, index: int) -> Status:
    for word in argv[1:]:
        name, bracket, _ = word.partition("[")
        if not name.isidentifier():
            continue
        state.scope.set(name + FUNCTION_SUFFIX, None)
        if "-f" in argv:
            continue
        if bracket:  # Arrays with gaps are not modelled, so the array becomes unknown.
            state.scope.set(name, None)
        else:
            state.scope.set(name, ())
        state.scope.set(EXPORTED_PREFIX + name, None)
    return None


def _set(state: State, argv: list[str], context: Context, index: int) -> Status:
    """The words after the options become `$1`, `$2` and so on."""
    position = 1
    while position < len(argv) and argv[position].startswith(("-", "+")) and argv[position] != "--":
        if argv[position].endswith("o"):  # As in `-euo pipefail`, the next word is its value.
            position += 1
        position += 1
    if position < len(argv):
        state.scope.set(ARGUMENTS, tuple(without_dashes(argv[position:])))
    return None


def _shift(state: State, argv: list[str], context: Context, index: int) -> Status:
    items, count = state.scope.items(ARGUMENTS), _count(argv)
    if items is None or count is None:
        state.scope.set(ARGUMENTS, None)
    elif count <= len(items):
        state.scope.set(ARGUMENTS, items[count:])
    return None


def _count(argv: list[str]) -> int | None:
    """The number in `shift 2` or `break 2`."""
    if len(argv) == 1:
        return 1
    return small_number(argv[1], max_digits=8)


def _read(state: State, argv: list[str], context: Context, index: int) -> Status:
    """The variables become unknown. But one variable that is read from known input may hold any line of it."""
    given = split_arguments("read", argv, _READ_VALUE_OPTIONS)
    names = _forget_read_variables(state, given)
    if len(names) > 1 or not names[0].isidentifier() or any(flag not in ("-r", "-a") for flag, _ in given.flags):
        return None
    text = context.stdin
    if not text or MARK in text:
        return None
    state.scope.spend(len(text) / 500)
    lines = [state.guess(line.strip()) for line in text.split("\n") if line.strip()]
    values: list[Possible] = [(line,) for line in lines]
    if given.has("-a"):
        values = [split_fields(state, line) for line in lines]
    state.scope.set(names[0], either(values) or None)
    state.doubts_all_values = True  # At the end of the input, the variable is empty instead.
    return None


def _read_unknown(state: State, argv: list[str], context: Context, index: int) -> Status:
    """`mapfile` and `getopts`, whose results are never worked out."""
    _forget_read_variables(state, split_arguments("read", argv))
    return None


def _forget_read_variables(state: State, given: Arguments) -> list[str]:
    """Make the variables that input is read into unknown, and return their names."""
    names = [*given.operands, *given.values("-a")] or ["REPLY", "MAPFILE"]
    for name in [*names, "OPTARG"]:
        if name.isidentifier():
            state.scope.set(name, None)
    return names


def _printf(state: State, argv: list[str], context: Context, index: int) -> Status:
    if argv[1:2] != ["-v"]:
        print_output(state, "printf", argv, context)
    elif len(argv) > 2 and argv[2].isidentifier():
        state.scope.set(argv[2], scalar(printf(state, argv[3:], context)))
    return None


def _let(state: State, argv: list[str], context: Context, index: int) -> Status:
    forget_arithmetic(state, " ".join(argv[1:]))
    return None


def _eval(state: State, argv: list[str], context: Context, index: int) -> Status:
    from hookline.shell.bash.scripts import run_text

    run_text(state, " ".join(without_dashes(argv[1:])), ("eval",), context, index)
    return None


def _source(state: State, argv: list[str], context: Context, index: int) -> Status:
    from hookline.shell.bash.scripts import source_file

    if len(argv) > 1:
        source_file(state, argv[1:], context, index)
    return None


def _trap(state: State, argv: list[str], context: Context, index: int) -> Status:
    words = without_dashes(argv[1:])
    if len(words) < 2 or words[0].startswith("-"):  # It lists or removes traps.
        return None
    if words[0] not in [text for text, _ in state.traps[-_RECENT_TRAPS:]]:
        state.traps.append((words[0], context))
    return None


def _shopt(state: State, argv: list[str], context: Context, index: int) -> Status:
    if "expand_aliases" in argv:
        state.scope.set(ALIASES_ENABLED, ON)
    return None


def _alias(state: State, argv: list[str], context: Context, index: int) -> Status:
    """An alias is a function that may be defined. An agent's shell may have them, and a script only after `shopt`."""
    if context.via and not state.scope.values.get(ALIASES_ENABLED):
        return None
    for word in argv[1:]:
        name, equals, text = word.partition("=")
        if not equals:
            continue
        if text.split()[:1] == [name]:  # `alias ls='ls -l'` does not call itself.
            text = "command " + text
        body = Parser(text + ' "$@"', state.depth, state.errors).script()
        state.scope.set(name + FUNCTION_SUFFIX, [Function(name, body), None])
    return None


def _exit(state: State, argv: list[str], context: Context, index: int) -> Status:
    # With too many arguments, or if a redirection fails, the shell goes on.
    # After a syntax error, it is not known which block the `exit` belongs to.
    state.path_ended = len(argv) <= 2 and not context.redirects and not state.errors
    return None


def _return(state: State, argv: list[str], context: Context, index: int) -> Status:
    jump(state, "return", 1)
    return None


def _break(state: State, argv: list[str], context: Context, index: int) -> Status:
    levels = _count(argv)
    if levels:
        jump(state, argv[0], levels)
    return None


def _test(state: State, argv: list[str], context: Context, index: int) -> Status:
    from hookline.shell.bash.conditions import decide_test

    return decide_test(state, argv)


def _true_or_false(state: State, argv: list[str], context: Context, index: int) -> Status:
    return argv[0] != "false"


def _command(state: State, argv: list[str], context: Context, index: int) -> Status:
    """`command` and `builtin` run a builtin in the current shell. For a program they are wrappers like any other."""
    rest = argv[1:]
    if not rest or rest[0] not in BUILTINS or len(context.via) > MAX_DEPTH:
        state.commands.pop()  # `launch` records it again.
        launch(state, argv, context)
        return None
    inner = context.through((argv[0],))
    return BUILTINS[rest[0]](state, rest, inner, state.record(rest, inner))


BUILTINS: dict[str, Callable[[State, list[str], Context, int], Status]] = {
    **dict.fromkeys(("cd", "pushd", "popd"), _cd),
    **dict.fromkeys(DECLARING_BUILTINS, _declare),
    "unset": _unset,
    "set": _set,
    "shift": _shift,
    "read": _read,
    **dict.fromkeys(("mapfile", "readarray", "getopts"), _read_unknown),
    "printf": _printf,
    "let": _let,
    "eval": _eval,
    **dict.fromkeys(("source", "."), _source),
    "trap": _trap,
    "shopt": _shopt,
    "alias": _alias,
    "exit": _exit,
    "return": _return,
    **dict.fromkeys(("break", "continue"), _break),
    **dict.fromkeys(("test", "["), _test),
    **dict.fromkeys(("true", "false", ":"), _true_or_false),
    **dict.fromkeys(("command", "builtin"), _command),
}
