"""Which tool calls write to the platform directly. A mere mention of `update_agent` does not."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from typing import TYPE_CHECKING

from hookline import Event

if TYPE_CHECKING:
    from hookline.shell import Command

PROGRAMS = ("cxas", "cxas_scrapi", "cxas_scrapi.cli", "cxas_scrapi.cli.main")
_WRITER = r"(?:create|update|delete)_(?:agent|callback|toolset|tool|variable|guardrail)|(?:update|import)_app"
LARGEST_SCRIPT = 1 << 20


def involves_platform(event: Event) -> bool:
    if event.tool_kind == "mcp":
        return bool(re.search(f"__({_WRITER})$", event.tool_name))
    return any(command.program in PROGRAMS or writes(command) for command in event.commands)


def writes(command: Command) -> bool:
    if command.program in PROGRAMS:
        from hookline.shell import arguments

        given = arguments(command)
        deletes = given.operands[:2] in (("tools", "delete"), ("callbacks", "delete"), ("variables", "delete"))
        return deletes and not given.has("-h", "--help")
    if command.program == "curl":
        method = r"(?:-[a-zA-Z]*X|--request=)?(?:PATCH|POST|PUT|DELETE)"
        return "ces.googleapis.com" in " ".join(command.argv) and any(re.fullmatch(method, w) for w in command.argv)
    source = _python_source(command)
    return "_" in source and bool(re.search(_WRITER, source)) and _calls_a_writer(source)


def _python_source(command: Command) -> str:
    if command.program.startswith(("python", "pypy")) and command.source:
        return command.source
    if command.via and command.via[-1][-1] == "-m":
        file = command.argv[0].replace(".", "/") + ".py"
    else:
        file = command.script or (command.argv[0] if command.program.endswith(".py") else "")
    if file and os.path.isfile(path := os.path.join(command.cwd or "/", file)):
        with suppress(OSError), open(path, encoding="utf-8-sig", errors="replace") as opened:
            return opened.read(LARGEST_SCRIPT)
    return ""


def _calls_a_writer(source: str) -> bool:
    """At the top level, or in a function or class that something which runs refers to."""
    import ast
    import warnings

    try:
        with warnings.catch_warnings(action="ignore"):
            body = ast.parse(source).body
    except (SyntaxError, ValueError, RecursionError):
        return False
    kinds = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
    unused = {each.name: each for each in body if isinstance(each, kinds) and not each.decorator_list}
    waiting: list[ast.AST] = [each for each in body if each not in unused.values()]
    while waiting:
        for node in ast.walk(waiting.pop()):
            if isinstance(node, ast.Name) and node.id in unused:
                waiting.append(unused.pop(node.id))
            elif isinstance(node, ast.Call) and re.fullmatch(_WRITER, getattr(node.func, "attr", "")):
                return True
    return False
