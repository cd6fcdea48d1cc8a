"""Recognise the tool calls that change the platform without a push. Only mentioning `update_agent` does not count.

Every shell and MCP call runs this code while the pack is on, so slow imports are inside the functions that need them.
"""

from __future__ import annotations

import os
import re
from typing import TYPE_CHECKING

from hookline import Event
from hookline.shell import Command, Inside, arguments

if TYPE_CHECKING:
    import ast

PROGRAMS = ("cxas", "cxas_scrapi", "cxas_scrapi.cli", "cxas_scrapi.cli.main")
DELETE_SUBCOMMANDS = (("delete",), ("tools", "delete"), ("callbacks", "delete"), ("variables", "delete"))
API_HOST = "ces.googleapis.com"
MAX_SCRIPT_CHARACTERS = 1 << 20
# The names of the Python methods and MCP tools that write.
WRITE_METHOD = (
    r"(?:create|update|delete)_(?:agent|callback|toolset|tool|variable|guardrail|example)"
    r"|(?:update|import|delete)_app|(?:revert|restore)_(?:app_)?version"
)
CURL_WRITE_METHOD = r"(?:-[a-zA-Z]*X|--request=)?(?:PATCH|POST|PUT|DELETE)"


def involves_platform(event: Event) -> bool:
    if event.tool_kind == "mcp":
        return bool(re.search(f"__({WRITE_METHOD})$", event.tool_name))
    return any(command.program in PROGRAMS or is_direct_write(command) for command, _ in all_commands(event))


def all_commands(event: Event) -> list[tuple[Command, Command]]:
    """Each command that the line runs or may run, with the entry of `event.commands` that shows when."""
    found = [(each, command) for command in event.commands for each in (command, *command.guesses)]
    return [(each, place) for each, place in found if not _is_passed_on(each, event)]


def _is_passed_on(command: Command, event: Event) -> bool:
    """Whether a script called `cxas` only hands its arguments to this command. The checks then run that script."""
    if not command.via or command.program not in PROGRAMS:
        return False
    scripts = scripts_around(command)
    wrappers = [each for each in event.commands if each.program == "cxas" and each.argv[0] in scripts]
    return any(command.argv[1 - len(each.argv) :] == each.argv[1:] for each in wrappers)


def scripts_around(command: Command) -> list[str]:
    """The script files that the command is in, outermost first, each as the command that runs it names it."""
    return [step[1] for step in command.via if isinstance(step, Inside) and step[0] == "script"]


def is_direct_write(command: Command) -> bool:
    if command.program in PROGRAMS:
        args = arguments(command, ["--oauth-token"])
        deletes = any(args.operands[: len(words)] == words for words in DELETE_SUBCOMMANDS)
        return deletes and not args.has("-h", "--help")
    if command.program == "curl":
        calls_api = API_HOST in " ".join(command.argv)
        return calls_api and any(re.fullmatch(CURL_WRITE_METHOD, word) for word in command.argv)
    source = _python_source(command)
    if "_" not in source or not re.search(WRITE_METHOD, source):  # the first test saves compiling the expression
        return False
    return _calls_write_method(source)


def _python_source(command: Command) -> str:
    """The Python code that the command runs, inline or from a file. Empty if there is none."""
    if command.program.startswith(("python", "pypy")) and command.source:
        return command.source
    script = _script_name(command)
    if not script:
        return ""
    path = os.path.join(command.cwd or "/", script)
    if not os.path.isfile(path):
        return ""
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            return file.read(MAX_SCRIPT_CHARACTERS)
    except OSError:
        return ""


def _script_name(command: Command) -> str:
    if command.via and command.via[-1][-1] == "-m":  # `python -m package.module`
        return command.argv[0].replace(".", "/") + ".py"
    if command.script:
        return command.script
    if command.program.endswith(".py"):
        return command.argv[0]
    return ""


def _calls_write_method(source: str) -> bool:
    import ast
    import warnings

    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(source)
    except (SyntaxError, ValueError, RecursionError):
        return False
    for node in _reachable_nodes(module):
        if isinstance(node, ast.Call) and re.fullmatch(WRITE_METHOD, getattr(node.func, "attr", "")):
            return True
    return False


def _reachable_nodes(module: ast.Module) -> list[ast.AST]:
    """The top-level code, plus each function and class that is decorated or that reachable code refers to."""
    import ast

    unreached: dict[str, ast.AST] = {}
    for statement in module.body:
        if (
            isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef)
            and not statement.decorator_list
        ):
            unreached[statement.name] = statement
    pending: list[ast.AST] = [statement for statement in module.body if statement not in unreached.values()]
    reached = []
    while pending:
        for node in ast.walk(pending.pop()):
            reached.append(node)
            if isinstance(node, ast.Name) and node.id in unreached:
                pending.append(unreached.pop(node.id))
    return reached
