"""Finds the calls of `subprocess.run`, `os.system` and the like in a Python program."""

from __future__ import annotations

import ast
import re
import warnings
from collections.abc import Iterator

from hookline.shell.bash.placeholders import MARK, PLACEHOLDER, UNKNOWN_TEXT

_FUNCTIONS = {
    "subprocess": ("run", "call", "check_call", "check_output", "Popen", "getoutput", "getstatusoutput"),
    "os": ("system", "popen"),
}
_UNKNOWN_NAME = "_UNKNOWN_"  # Stands in for a placeholder, which Python could not parse.


def python_calls(text: str) -> Iterator[tuple[str | list[str], str | None]]:
    """For each call, in the order of the text: its shell line or argv, and its `cwd` if it has one."""
    try:
        with warnings.catch_warnings(action="ignore"):
            nodes = list(ast.walk(ast.parse(re.sub(PLACEHOLDER, _UNKNOWN_NAME, text))))
    except (SyntaxError, ValueError, MemoryError, RecursionError):
        return  # Python would not run it either.
    imports, variables = _imports(nodes), _variables(nodes)
    calls = [node for node in nodes if isinstance(node, ast.Call)]
    for call in sorted(calls, key=lambda call: (call.lineno, call.col_offset)):
        module, _, function = _dotted_name(call.func, imports).rpartition(".")
        keywords = {keyword.arg: keyword.value for keyword in call.keywords}
        command = next(iter(call.args), keywords.get("args"))
        if command is None or function not in _FUNCTIONS.get(module, ()):
            continue
        if isinstance(command, ast.Name):
            command = variables.get(command.id, command)
        folder = None
        if "cwd" in keywords:
            folder = _text(keywords["cwd"])
        yield _command(command), folder


def _imports(nodes: list[ast.AST]) -> dict[str, str]:
    """The full name of each name that is imported."""
    names = {}
    for node in nodes:
        if isinstance(node, ast.Import):
            names.update({alias.asname or alias.name: alias.name for alias in node.names})
        elif isinstance(node, ast.ImportFrom):
            names.update({alias.asname or alias.name: f"{node.module}.{alias.name}" for alias in node.names})
    return names


def _variables(nodes: list[ast.AST]) -> dict[str, ast.expr]:
    """An expression that is assigned to each variable."""
    values = {}
    for node in nodes:
        if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
            values[node.targets[0].id] = node.value
    return values


def _dotted_name(node: ast.expr, imports: dict[str, str]) -> str:
    if isinstance(node, ast.Name):
        return imports.get(node.id, node.id)
    if isinstance(node, ast.Attribute):
        return f"{_dotted_name(node.value, imports)}.{node.attr}"
    if isinstance(node, ast.Call) and _dotted_name(node.func, imports) == "__import__" and node.args:
        return _text(node.args[0])
    return ""


def _command(node: ast.expr) -> str | list[str]:
    """The shell line or the argv that an expression gives."""
    if isinstance(node, ast.List | ast.Tuple):
        return [_text(item) for item in node.elts]
    if isinstance(node, ast.BinOp) and isinstance(node.left, ast.List):  # `["git", "push"] + more`
        rest = _command(node.right)
        if isinstance(rest, str):
            rest = [UNKNOWN_TEXT]
        return [*_command(node.left), *rest]
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.func.attr == "split":
        if node.args:  # `shlex.split(line)`
            return _text(node.args[0])
        return _text(node.func.value)  # `line.split()`
    return _text(node)


def _text(node: ast.expr) -> str:
    """The string that an expression gives, with a placeholder for each part that is not a literal."""
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return node.value.replace(MARK, "").replace(_UNKNOWN_NAME, UNKNOWN_TEXT)
    if isinstance(node, ast.JoinedStr):
        return "".join(map(_text, node.values))
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
        return _text(node.left) + _text(node.right)
    if _dotted_name(node, {}) == "sys.executable":
        return "python"
    return UNKNOWN_TEXT
