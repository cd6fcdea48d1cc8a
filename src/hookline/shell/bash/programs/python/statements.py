"""Follows the statements of a Python program. A branch that literals and the arguments do not decide may run."""

from __future__ import annotations

import ast
import re
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from hookline.shell.bash.placeholders import PLACEHOLDER, UNKNOWN_TEXT
from hookline.shell.bash.programs.python.calls import DETAILED_STEPS, Calls, Exits, PathEnds
from hookline.shell.bash.programs.python.expressions import UNKNOWN_NAME, assigned_names
from hookline.shell.bash.programs.python.values import (
    UNKNOWN,
    Frame,
    Function,
    Name,
    Values,
    combine,
    either,
    is_list,
    items,
    merged,
    truth,
)
from hookline.shell.bash.programs.subprocesses import Findings, Program

_MAX_LOOP_ITEMS = 32
_CALLS_BY_NAME = r"\b(?:globals|locals|vars|eval|exec|Fire)\(|sys\.modules"  # Then any function may be called.


def read_python(program: Program) -> Findings:
    reader = Reader(program)
    with suppress(PathEnds):
        reader.run_module(program.text, "__main__", program.path)
    reader.run_callbacks()
    output = None
    if len(reader.printed) == 1:
        output = reader.printed[0]
    return Findings(list(dict.fromkeys(reader.found)), output)


class _LeavesLoop(PathEnds):
    """`break` or `continue`."""


class Reader(Calls):
    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self._modules: dict[str, Frame] = {}

    def run_module(self, text: str, name: str, path: str) -> Frame:
        frame = self._modules[name] = Frame()
        frame.variables = {"__name__": [name], "__file__": [path or UNKNOWN_TEXT]}
        try:
            with warnings.catch_warnings(action="ignore"):
                module = ast.parse(re.sub(PLACEHOLDER, UNKNOWN_NAME, text).removeprefix("\ufeff"))
        except (SyntaxError, ValueError, MemoryError, RecursionError):
            return frame  # Python would not run it either.
        for names in re.findall(r"\b(?:global|nonlocal) +([\w, ]+)", text):
            self.changed_elsewhere.update(names.replace(",", " ").split())
        try:
            self.run_body(module.body, frame)
        finally:
            if re.search(_CALLS_BY_NAME, text):
                self.callbacks += [
                    each for values in frame.variables.values() for each in values if isinstance(each, Function)
                ]
        return frame

    def run_callbacks(self) -> None:
        """Read each function that other code may call, such as a method or one with a decorator."""
        self.doubts += 1
        seen = set()
        while self.callbacks or self.subcommands:
            function = (self.callbacks or self.subcommands).pop()
            if function.node not in seen:
                seen.add(function.node)
                with suppress(PathEnds):
                    self.call_function(function, [(UNKNOWN_TEXT,)], {"": UNKNOWN})

    def run_body(self, statements: list[ast.stmt], frame: Frame) -> None:
        for statement in statements:
            self.spend(1)
            _STATEMENTS.get(type(statement), Reader._other_statement)(self, statement, frame)

    def _other_statement(self, node: ast.stmt, frame: Frame) -> None:
        self._other(node, frame)

    def _one_of(self, bodies: list[list[ast.stmt]], frame: Frame) -> None:
        """Follow each body from the same start. One of them runs."""
        start = frame.variables
        self.spend(len(start) / 50)
        outcomes = []
        ends = []
        for body in bodies:
            frame.variables = dict(start)
            try:
                self.maybe(partial(self.run_body, body, frame))
            except PathEnds as end:
                ends.append(end)
                if not isinstance(end, _LeavesLoop):
                    continue
            outcomes.append(frame.variables)
        frame.variables = merged(outcomes or [start])
        for each in ends:
            self._note_early_end(each, frame)
        if len(ends) == len(bodies):
            raise next((each for each in ends if isinstance(each, _LeavesLoop)), ends[0])

    def _note_early_end(self, end: PathEnds, frame: Frame) -> None:
        """What follows a check for errors still counts as sure, since that is what the program is there for."""
        if not isinstance(end, Exits):
            frame.may_have_returned = True
        elif not end.is_error:
            self.may_have_exited = True

    def _if(self, node: ast.If, frame: Frame) -> None:
        outcome = truth(self.evaluate(node.test, frame))
        if outcome is None:
            self._one_of([node.body, node.orelse], frame)
        else:
            self.run_body(node.body if outcome else node.orelse, frame)

    def _match(self, node: ast.Match, frame: Frame) -> None:
        self.evaluate(node.subject, frame)
        self._one_of([*(case.body for case in node.cases), []], frame)

    def _for(self, node: ast.For | ast.AsyncFor, frame: Frame) -> None:
        lists = self.evaluate(node.iter, frame)
        values = [item for each in lists for item in items(each)]
        if (
            len(lists) > 1
            or not 0 < len(values) <= _MAX_LOOP_ITEMS
            or UNKNOWN_TEXT in values
            or self.steps > DETAILED_STEPS
        ):
            self._assign_to(node.target, either(values) or UNKNOWN, frame)
            self._repeat(node, frame)
            return
        for value in values:
            self._assign_to(node.target, [value], frame)
            with suppress(_LeavesLoop):
                self.run_body(node.body, frame)
        self._one_of([node.orelse, []], frame)

    def _while(self, node: ast.While, frame: Frame) -> None:
        self.evaluate(node.test, frame)
        self._repeat(node, frame)

    def _repeat(self, node: ast.For | ast.AsyncFor | ast.While, frame: Frame) -> None:
        """A variable that one round assigns may have any value in the next."""
        for name in assigned_names(ast.Module(node.body, [])) & frame.variables.keys():
            frame.variables[name] = either(frame.variables[name] + UNKNOWN)
        self._one_of([node.body, []], frame)
        self._one_of([node.orelse, []], frame)

    def _try(self, node: ast.Try | ast.TryStar, frame: Frame) -> None:
        before = dict(frame.variables)
        end = None
        try:
            self.run_body([*node.body, *node.orelse], frame)
        except PathEnds as error:
            end = error
        outcomes = [frame.variables]
        for handler in node.handlers:
            frame.variables = merged([before, outcomes[0]])
            with suppress(PathEnds):
                self.maybe(partial(self.run_body, handler.body, frame))
                outcomes.append(frame.variables)
        frame.variables = merged(outcomes)
        self.run_body(node.finalbody, frame)
        if end and len(outcomes) == 1:
            raise end
        if end:  # A handler may go on from here.
            frame.may_have_returned = True

    def _with(self, node: ast.With | ast.AsyncWith, frame: Frame) -> None:
        for item in node.items:
            values = self.evaluate(item.context_expr, frame)
            if item.optional_vars:
                self._assign_to(item.optional_vars, values, frame)
        self.run_body(node.body, frame)

    def _return(self, node: ast.Return, frame: Frame) -> None:
        frame.returned = frame.returned + self.evaluate(node.value or ast.Constant(None), frame)
        raise PathEnds

    def _raise(self, node: ast.Raise, frame: Frame) -> None:
        self._other(node, frame)
        raise Exits(is_error=True)

    def _leave_loop(self, node: ast.Break | ast.Continue, frame: Frame) -> None:
        raise _LeavesLoop

    def _assign(self, node: ast.Assign, frame: Frame) -> None:
        values = self.evaluate(node.value, frame)
        for target in node.targets:
            self._assign_to(target, values, frame)

    def _annotated_assign(self, node: ast.AnnAssign, frame: Frame) -> None:
        if node.value:
            self._assign_to(node.target, self.evaluate(node.value, frame), frame)

    def _augmented_assign(self, node: ast.AugAssign, frame: Frame) -> None:
        values = self.operate(node.op, self.evaluate(node.target, frame), self.evaluate(node.value, frame))
        self._assign_to(node.target, values, frame)

    def _assign_to(self, target: ast.expr, values: Values, frame: Frame) -> None:
        if isinstance(target, ast.Name):
            frame.variables[target.id] = values
        elif isinstance(target, ast.Tuple | ast.List):
            fits = all(is_list(value) and len(value) == len(target.elts) for value in values)
            for position, each in enumerate(target.elts):
                self._assign_to(each, combine(tuple.__getitem__, values, [position]) if fits else UNKNOWN, frame)
        elif isinstance(target, ast.Starred):
            self._assign_to(target.value, UNKNOWN, frame)
        elif isinstance(target, ast.Attribute | ast.Subscript):
            self._change_part(target, values, frame)

    def _change_part(self, target: ast.Attribute | ast.Subscript, values: Values, frame: Frame) -> None:
        """Other code may have the same object and change it at any time, so the part never decides a branch."""
        for owner in self.evaluate(target.value, frame):
            if isinstance(owner, Frame) and isinstance(target, ast.Attribute):
                owner.variables[target.attr] = either(owner.variables.get(target.attr, UNKNOWN) + values)
            elif isinstance(owner, dict):
                keys = [target.attr] if isinstance(target, ast.Attribute) else self.evaluate(target.slice, frame)
                if truth(keys) is None:
                    keys = list(owner)
                owner.update(dict.fromkeys(keys, UNKNOWN_TEXT))

    def _define(self, node: ast.FunctionDef | ast.AsyncFunctionDef, frame: Frame) -> None:
        function = Function(node, frame)
        frame.variables[node.name] = [function]
        if node.decorator_list:
            self.callbacks.append(function)

    def _define_class(self, node: ast.ClassDef, frame: Frame) -> None:
        members = Frame(frame)
        self.run_body(node.body, members)
        for name, values in members.variables.items():
            if not isinstance(values[0], Function):  # An instance or a subclass may have its own value.
                members.variables[name] = either(values + UNKNOWN)
                continue
            values[0].owner, values[0].frame = members, frame
            self.callbacks.append(values[0])
        for base in self.evaluate_all(node.bases, frame)[0]:
            if isinstance(base, Frame):
                members.variables = base.variables | members.variables
        frame.variables[node.name] = [members]

    def _import(self, node: ast.Import, frame: Frame) -> None:
        for alias in node.names:
            if alias.asname or "." not in alias.name:
                frame.variables[alias.asname or alias.name] = self._module(alias.name)

    def _import_from(self, node: ast.ImportFrom, frame: Frame) -> None:
        module = self._module(node.module or "")
        for alias in node.names:
            submodule = f"{node.module or ''}.{alias.name}".lstrip(".")
            if alias.name == "*" and isinstance(module[0], Frame):
                frame.variables = module[0].variables | frame.variables
            elif submodule in self.program.modules:
                frame.variables[alias.asname or alias.name] = self._module(submodule)
            else:
                frame.variables[alias.asname or alias.name] = self.attribute(module, alias.name)

    def _module(self, name: str) -> Values:
        if name not in self.program.modules:
            return [Name(name)]
        if name not in self._modules:
            path, text = self.program.modules[name]
            self.run_module(text, name, path)
        return [self._modules[name]]


_STATEMENTS: dict[type[ast.AST], Callable[[Reader, Any, Frame], None]] = {
    ast.If: Reader._if,
    ast.Match: Reader._match,
    **dict.fromkeys((ast.For, ast.AsyncFor), Reader._for),
    ast.While: Reader._while,
    **dict.fromkeys((ast.Try, ast.TryStar), Reader._try),
    **dict.fromkeys((ast.With, ast.AsyncWith), Reader._with),
    ast.Return: Reader._return,
    ast.Raise: Reader._raise,
    **dict.fromkeys((ast.Break, ast.Continue), Reader._leave_loop),
    ast.Assign: Reader._assign,
    ast.AnnAssign: Reader._annotated_assign,
    ast.AugAssign: Reader._augmented_assign,
    **dict.fromkeys((ast.FunctionDef, ast.AsyncFunctionDef), Reader._define),
    ast.ClassDef: Reader._define_class,
    ast.Import: Reader._import,
    ast.ImportFrom: Reader._import_from,
}
