"""The calls in a Python program: of its own functions, of the library, and those that start a command."""

from __future__ import annotations

import ast
import posixpath
from typing import Any

from hookline.shell.bash.placeholders import UNKNOWN_TEXT
from hookline.shell.bash.programs.python import library
from hookline.shell.bash.programs.python.arguments import Parser
from hookline.shell.bash.programs.python.expressions import Expressions
from hookline.shell.bash.programs.python.values import (
    UNKNOWN,
    File,
    Frame,
    Function,
    Name,
    Values,
    Variables,
    combine,
    either,
    is_list,
    items,
    text,
    truth,
)
from hookline.shell.bash.programs.subprocesses import Program, Subprocess

DETAILED_STEPS = 20_000  # After this many, each function is read only once more, without its arguments.
_MAX_CALL_DEPTH = 8
# The functions that start a command, and which of their arguments is its shell line or its argv.
_STARTS_COMMAND: dict[str, int | slice] = {
    **{f"subprocess.{name}": 0 for name in ("run", "call", "check_call", "check_output", "Popen")},
    **dict.fromkeys(("subprocess.getoutput", "subprocess.getstatusoutput", "os.system", "os.popen"), 0),
    **dict.fromkeys(("os.execv", "os.execvp", "os.execve", "os.execvpe"), 1),
    **dict.fromkeys(("os.execl", "os.execlp"), slice(1, None)),
    "asyncio.create_subprocess_shell": 0,
    "asyncio.create_subprocess_exec": slice(None),
}
_EXITS = ("sys.exit", "exit", "quit", "os._exit")
_CHANGING_METHODS = (*library.LIST_METHODS, "remove", "pop", "clear", "update", "setdefault")


class PathEnds(Exception):
    """The statements after this point do not run."""


class Exits(PathEnds):
    """The whole program ends. `is_error` says that it is only its way to report a failure."""

    def __init__(self, is_error: bool) -> None:
        self.is_error = is_error


class Calls(Expressions):
    def __init__(self, program: Program) -> None:
        super().__init__(program.interpreter, program.argv)
        self.program = program
        self.found: list[Subprocess] = []
        self.printed: list[str] = []
        self.folder: str | None = None  # After `os.chdir`.
        self.may_have_exited = False
        self.subcommands: list[Function] = []  # The functions that `argparse` may choose, until they are called.
        self.stack: list[Frame] = []  # Of the running functions.

    def run_body(self, statements: list[ast.stmt], frame: Frame) -> None:
        raise NotImplementedError

    @property
    def is_sure(self) -> bool:
        return not (self.doubts or self.may_have_exited or any(frame.may_have_returned for frame in self.stack))

    def call(self, node: ast.Call, frame: Frame) -> Values:
        owners: Values = []
        method = ""
        if isinstance(node.func, ast.Attribute):
            method = node.func.attr
            owners = self.evaluate(node.func.value, frame)
            callees = self.attribute(owners, method)
        else:
            callees = self.evaluate_callee(node.func, frame)
        arguments = self.evaluate_all(node.args, frame)
        evaluate = self.evaluate
        if method == "set_defaults" and isinstance(owners[0], Parser):
            evaluate = self.evaluate_callee  # The arguments choose which of these functions is called.
        keywords = {keyword.arg or "": evaluate(keyword.value, frame) for keyword in node.keywords}
        if method in _CHANGING_METHODS:
            _change_in_place(node, frame, arguments)
        if callees == UNKNOWN:
            return (
                either(value for owner in owners for value in self._method(owner, method, arguments, keywords))
                or UNKNOWN
            )
        if len(callees) == 1:
            return self._call(callees[0], arguments, keywords)
        return either(
            self.maybe(lambda: [value for each in callees for value in self._call(each, arguments, keywords)])
        )

    def _call(self, callee: Any, arguments: Values, keywords: Variables) -> Values:
        if isinstance(callee, Function):
            if self.steps < DETAILED_STEPS and len(self.stack) < _MAX_CALL_DEPTH:
                return self.call_function(callee, arguments, keywords)
            self.callbacks.append(callee)
        if isinstance(callee, Frame):  # A class. It stands for its instances too.
            for constructor in callee.variables.get("__init__", ()):
                self._call(constructor, arguments, keywords)
            return [callee]
        if isinstance(callee, Name):
            return self._call_library(callee.dotted, arguments, keywords)
        return UNKNOWN

    def call_function(self, function: Function, arguments: Values, keywords: Variables) -> Values:
        if function in self.subcommands:
            self.subcommands.remove(function)
        frame = Frame(function.frame)
        frame.variables = self._parameters(function, arguments, keywords)
        body = function.node.body
        self.stack.append(frame)
        try:
            self.run_body(body if isinstance(body, list) else [ast.Return(body)], frame)
        except Exits as exit_:
            if not frame.returned and not exit_.is_error:  # A subclass may replace a method that only raises.
                raise
        except PathEnds:
            pass
        else:
            frame.returned = [*frame.returned, UNKNOWN_TEXT]  # It may be a generator, so None is not sure.
        finally:
            self.stack.pop()
        return either(frame.returned) or UNKNOWN

    def _parameters(self, function: Function, arguments: Values, keywords: Variables) -> Variables:
        declared = function.node.args
        positional = [parameter.arg for parameter in (*declared.posonlyargs, *declared.args)]
        names = [*positional, *(parameter.arg for parameter in declared.kwonlyargs)]
        variables = dict.fromkeys(names, UNKNOWN)
        if "" not in keywords:  # With `**more`, any default may have been replaced.
            defaults = [*declared.defaults, *declared.kw_defaults]
            for name, default in zip(reversed(names), reversed(defaults), strict=False):
                if default and UNKNOWN_TEXT not in items(arguments[0])[-1:]:
                    variables[name] = self.evaluate(default, function.frame)
                elif default:  # The last argument may stand for several.
                    variables[name] = either(self.evaluate(default, function.frame) + UNKNOWN)
        if function.owner and positional[:1] in (["self"], ["cls"]):
            variables[positional.pop(0)] = [function.owner]
        for position, name in enumerate(positional):
            variables[name] = either(each[position] for each in arguments if position < len(each)) or variables[name]
        if declared.vararg:
            variables[declared.vararg.arg] = either(each[len(positional) :] for each in arguments)
        if declared.kwarg:
            variables[declared.kwarg.arg] = UNKNOWN
        return variables | {name: values for name, values in keywords.items() if name in names}

    def _call_library(self, name: str, arguments: Values, keywords: Variables) -> Values:
        first = either(each[0] for each in arguments if each)
        if name in _STARTS_COMMAND:
            commands = combine(lambda each: each[_STARTS_COMMAND[name]], arguments)
            self._note_command(keywords.get("args", commands), keywords.get("cwd", [None]))
        elif name in _EXITS:
            raise Exits(is_error=bool(first) and truth(first) is not False)
        elif name == "os.chdir":
            self.folder = self._path_from_here(_only(first) if self.is_sure else UNKNOWN_TEXT)
        elif name == "print":
            self.printed.append(text(_only(first)) if self.is_sure and len(arguments[0]) == 1 else UNKNOWN_TEXT)
        elif name in ("os.getcwd", "pathlib.Path.cwd"):
            return [self._path_from_here(".")]
        elif name in ("json.load", "json.loads"):
            return combine(self._load_json, first or UNKNOWN)
        elif name == "__import__":
            return combine(Name, first or UNKNOWN)
        elif name == "argparse.ArgumentParser" and "parents" not in keywords:
            return [Parser()]
        elif name in library.FUNCTIONS:
            return combine(lambda each: library.FUNCTIONS[name](*each), arguments)
        return UNKNOWN

    def _note_command(self, commands: Values, folders: Values) -> None:
        words = either(tuple(map(text, each)) if is_list(each) else text(each) for each in commands)
        # A program is often looked for in several places, as in `shutil.which("git") or "git"`.
        by_name = {each: each for each in words if isinstance(each, str) or not each}
        by_name |= {(each[0].rpartition("/")[2], *each[1:]): each for each in words if is_list(each) and each}
        folder = _only(folders)
        if folder is not None or self.folder is not None:
            folder = self._path_from_here(folder or ".")
        for command in by_name.values():
            self.found.append(Subprocess(command, folder, self.is_sure and len(by_name) == 1))

    def _path_from_here(self, path: Any) -> str:
        here = self.folder or self.program.cwd or UNKNOWN_TEXT
        if text(path).startswith(UNKNOWN_TEXT):
            return text(path)
        return posixpath.join(here, text(path)).removesuffix("/.")

    def _load_json(self, file: File) -> Any:
        return self.program.load_settings(self._path_from_here(file.path)) or UNKNOWN_TEXT

    def _method(self, owner: Any, method: str, arguments: Values, keywords: Variables) -> Values:
        named = {name: _only(values) for name, values in keywords.items()}
        if isinstance(owner, Parser):
            return [self._parser_method(owner, method, list(items(_only(arguments))), named)]
        if method == "format":
            return combine(lambda each: library.format_text(owner, list(each), named), arguments)
        if method in library.METHODS and owner != UNKNOWN_TEXT:
            return combine(lambda each: library.METHODS[method](owner, *each), arguments)
        return UNKNOWN

    def _parser_method(self, parser: Parser, method: str, arguments: list[Any], keywords: dict[str, Any]) -> Any:
        if method == "set_defaults":
            self.subcommands += _functions_in(keywords)
        if method != "parse_args":
            return parser.declare(method, arguments, keywords)
        words = self.program.argv[1:]
        if arguments and arguments[0] is not None:
            words = list(map(text, items(arguments[0])))
        if "--help" in words:
            self.subcommands = []
            raise Exits(is_error=False)
        options = parser.parse(words)
        if options is None:
            return UNKNOWN_TEXT
        self.subcommands = _functions_in(options)
        return options


def _functions_in(table: dict[str, Any]) -> list[Function]:
    return [value for value in table.values() if isinstance(value, Function)]


def _only(values: Values) -> Any:
    if len(values) == 1:
        return values[0]
    return UNKNOWN_TEXT


def _change_in_place(node: ast.Call, frame: Frame, arguments: Values) -> None:
    """Follow `command.append(…)` and the like."""
    assert isinstance(node.func, ast.Attribute)
    if not isinstance(node.func.value, ast.Name):
        return
    name, method = node.func.value.id, node.func.attr
    old = frame.find(name) or UNKNOWN
    if not any(is_list(value) or isinstance(value, dict) for value in old):
        return
    new = either(old + UNKNOWN)
    if method in library.LIST_METHODS:
        new = combine(lambda value, each: library.LIST_METHODS[method](items(value), *each), old, arguments)
    owner = frame.owner_of(name)
    if owner is not frame:  # Only the variables of the running function are kept apart for each branch.
        new = either(old + new)
    owner.variables[name] = new
