"""Python, Node and their kin: `-m`, and the literal subprocess calls in a program given on the line."""

from __future__ import annotations

import ast
import re
import warnings
from collections.abc import Iterator
from functools import partial

from .escapes import unescape
from .flow import subshell
from .holes import HOLE, MARK, UNSEEN
from .launch import launch_through
from .model import Inside
from .options import Arguments, is_option, take_option
from .scripts import MAX_FILE_SIZE, shell_text, with_files
from .state import Context, State

# For each: the options whose value is the program, and the others that take a value.
_PYTHON = ("-c", "-m -W -X")
_NODE = ("-e -p -pe --eval --print", "-r --require --import --input-type --loader")
_OPTIONS = {"python": _PYTHON, "pypy": _PYTHON, "node": _NODE, "nodejs": _NODE, "php": ("-r", "-d"), "fish": ("-c", "")}
_PYTHON_CALLS = {
    "subprocess": ("run", "call", "check_call", "check_output", "Popen", "getoutput", "getstatusoutput"),
    "os": ("system", "popen"),
}
_JS_STRING = r"""(?:"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|`(?:[^`\\]|\\.)*+`)"""
_JS_RUNNER = r"(?:exec|execFile|spawn)(?:Sync)?"
# `{execSync: run}`, `{execSync as run}`, and `run = cp.execSync` or `run = util.promisify(exec)`.
_JS_ALIAS = (
    rf"\b{_JS_RUNNER}(?:\s*:|\s+as\s)\s*(\w+)"
    rf"|\b(\w++)\s*=\s*[\w.:'\"()]{{0,80}}?\b{_JS_RUNNER}\)?[ \t]*(?:[;,\n]|$)"
)
# Strings and comments are matched too, so that a call quoted in one is passed over.
_JS_CALL = (
    rf"(?s)//[^\n]*|{_JS_STRING}|(?<!/\.)(?<!/[gi]\.)\b(NAMES)\(\s*({_JS_STRING})"
    rf"(\s*\+)?(?:\s*,\s*\[((?:{_JS_STRING}|[^]'\"`])*+)])?"
)
_MAX_ALIASES = 20
Call = tuple[str | list[str], str | None]
"""A shell line or an argv, and the folder to run it in."""


def run_interpreter(state: State, name: str, argv: list[str], context: Context, place: int) -> None:
    inline, others = (options.split() for options in _OPTIONS.get(name, ("-e -E", "-I -M -r")))
    python = _OPTIONS.get(name) is _PYTHON
    flags: list[tuple[str, str | None]] = []
    at = 1
    while at < len(argv) and is_option(argv[at]) and not (flags and flags[-1][0] in (*inline, "-m")):
        at = take_option(argv, at, inline + others, flags)
    own = Arguments((), tuple(flags))
    if python and (modules := own.values("-m")):
        words = argv[: at - 1] if argv[at - 1] == modules[0] else [*argv[: at - 1], argv[at - 1][: -len(modules[0])]]
        launch_through(state, tuple(words), [modules[0], *argv[at:]], context)
        return
    context.print_unknown()
    if texts := own.values(*inline):
        text = texts[0]
    elif own.has("--version", "-V", "--help", "-h") or (not python and own.has("-v")):
        return
    elif at >= len(argv) or argv[at] in ("-", "/dev/stdin"):
        text = UNSEEN if context.stdin is None else context.stdin
    else:
        text = state.written.get(state.path(argv[at]) or argv[at], "")
        state.commands[place] = state.commands[place]._replace(script=state.holes.spell(argv[at]))
        if python and re.search(r"(?:^|/)bin/[\w-]+$", argv[at]):  # An installed program, started by its interpreter.
            state.record(argv[at:], context.but(via=(*context.via, tuple(map(state.holes.spell, argv[:at])))))
    text = with_files(state, text)
    if text and text != UNSEEN:
        state.commands[place] = state.commands[place]._replace(source=state.holes.spell(text))
    if MARK in text and re.search(f"(?m)^{HOLE}$", text):
        state.mark_unread(place)
    calls = None
    if python and ("subprocess" in text or "system" in text or "popen" in text):
        calls = _python_calls(state, text)
    elif _OPTIONS.get(name) is _NODE and "child_process" in text:
        calls = _node_calls(text)
    if calls and len(text) > MAX_FILE_SIZE:
        state.mark_unread(place)
    elif calls:
        state.scope.spend(len(text) / 100)
        for call in calls:
            subshell(state, partial(_run, state, name, call, context.but(stdin=None, stdout=None), place))


def _run(state: State, name: str, call: Call, context: Context, place: int) -> None:
    command, folder = call
    if folder is not None:
        state.enter(state.path(folder))
    if isinstance(command, str):
        shell_text(state, command, (name,), context, place)
    elif command:
        launch_through(state, Inside((name,)), command, context)


def _python_calls(state: State, text: str) -> Iterator[Call]:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(re.sub(HOLE, "_UNKNOWN_", text))
    except (SyntaxError, ValueError, MemoryError, RecursionError):
        return  # Python would not run it either.
    nodes = list(ast.walk(tree))
    imports: dict[str, str] = {}
    constants: dict[str, ast.expr] = {}
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            imports |= {alias.asname or alias.name: prefix + alias.name for alias in node.names}
        elif isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
            constants[node.targets[0].id] = node.value
    for call in sorted((n for n in nodes if isinstance(n, ast.Call)), key=lambda n: (n.lineno, n.col_offset)):
        module, _, function = _dotted(call.func, imports).rpartition(".")
        keywords = {keyword.arg: keyword.value for keyword in call.keywords}
        first = call.args[0] if call.args else keywords.get("args")
        if function in _PYTHON_CALLS.get(module, ()) and first:
            first = constants.get(first.id, first) if isinstance(first, ast.Name) else first
            yield _python_command(first), _python_text(keywords["cwd"]) if "cwd" in keywords else None


def _dotted(node: ast.expr, imports: dict[str, str]) -> str:
    if isinstance(node, ast.Attribute):
        return f"{_dotted(node.value, imports)}.{node.attr}"
    if isinstance(node, ast.Call) and _dotted(node.func, imports) == "__import__" and node.args:
        return _python_text(node.args[0])
    return imports.get(node.id, node.id) if isinstance(node, ast.Name) else ""


def _python_command(node: ast.expr) -> str | list[str]:
    if isinstance(node, ast.List | ast.Tuple):
        return [_python_text(item) for item in node.elts]
    if isinstance(node, ast.BinOp) and isinstance(node.left, ast.List):
        rest = _python_command(node.right)
        return [*_python_command(node.left), *(rest if isinstance(rest, list) else [UNSEEN])]
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.func.attr == "split":
        return _python_text(node.args[0] if node.args else node.func.value)
    return _python_text(node)


def _python_text(node: ast.expr) -> str:
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return node.value.replace(MARK, "").replace("_UNKNOWN_", UNSEEN)
    if isinstance(node, ast.JoinedStr):
        return "".join(map(_python_text, node.values))
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
        return _python_text(node.left) + _python_text(node.right)
    return "python" if _dotted(node, {}) == "sys.executable" else UNSEEN


def _node_calls(text: str) -> Iterator[Call]:
    aliases = dict.fromkeys(renamed or assigned for renamed, assigned in re.findall(_JS_ALIAS, text))
    names = "|".join([_JS_RUNNER, *list(aliases)[:_MAX_ALIASES]])
    for found in re.finditer(_JS_CALL.replace("NAMES", names), text):
        if found[1]:
            first = _node_text(found[2]) + (UNSEEN if found[3] else "")
            words = [_node_text(word) for word in re.findall(rf"{_JS_STRING}|[^,\s]+", found[4] or "")]
            yield [first, *words] if words else first, None


def _node_text(source: str) -> str:
    if source[0] not in "'\"`":
        return UNSEEN
    text = re.sub(r"\$\{[^{}]*}", UNSEEN, source[1:-1]) if source[0] == "`" else source[1:-1]
    return unescape(text)
