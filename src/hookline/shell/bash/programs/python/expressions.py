"""The values that an expression of a Python program may have."""

from __future__ import annotations

import ast
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from hookline.shell.bash.placeholders import MARK, UNKNOWN_TEXT
from hookline.shell.bash.programs.python import library
from hookline.shell.bash.programs.python.values import (
    UNKNOWN,
    Frame,
    Function,
    Name,
    Values,
    combine,
    either,
    items,
    likely,
    text,
    truth,
)
from hookline.shell.bash.programs.subprocesses import TooMuchWork

T = TypeVar("T")

UNKNOWN_NAME = "_UNKNOWN_"  # Stands in for a placeholder, which Python could not parse.
_MAX_STEPS = 100_000


class Expressions:
    """The part of the reader that evaluates. `statements.Reader` adds calls and statements."""

    def __init__(self, interpreter: str, argv: list[str]) -> None:
        self.constants = {"sys.executable": interpreter, "sys.argv": tuple(argv)}
        self.steps = 0.0
        self.doubts = 0  # How many of the constructs around this point may not run.
        self.changed_elsewhere: set[str] = set()  # The names in `global` and `nonlocal` statements.
        self.callbacks: list[Function] = []  # The functions that other code may call at any time.

    def call(self, node: ast.Call, frame: Frame) -> Values:
        raise NotImplementedError

    def spend(self, steps: float) -> None:
        self.steps += steps
        if self.steps > _MAX_STEPS:
            raise TooMuchWork

    def maybe(self, action: Callable[[], T]) -> T:
        """Follow something that may not run."""
        self.doubts += 1
        try:
            return action()
        finally:
            self.doubts -= 1

    def evaluate(self, node: ast.AST, frame: Frame) -> Values:
        """A function that is used as a value, and not called here, may be called later."""
        values = self.evaluate_callee(node, frame)
        self.callbacks += [value for value in values if isinstance(value, Function)]
        return values

    def evaluate_callee(self, node: ast.AST, frame: Frame) -> Values:
        self.spend(1)
        evaluator = _EVALUATORS.get(type(node), Expressions._other)
        return evaluator(self, node, frame)

    def _other(self, node: ast.AST, frame: Frame) -> Values:
        for child in ast.iter_child_nodes(node):
            self.evaluate(child, frame)
        return UNKNOWN

    def _constant(self, node: ast.Constant, frame: Frame) -> Values:
        if isinstance(node.value, str):
            return [node.value.replace(MARK, "").replace(UNKNOWN_NAME, UNKNOWN_TEXT)]
        if node.value is None or isinstance(node.value, int):
            return [node.value]
        return UNKNOWN

    def _name(self, node: ast.Name, frame: Frame) -> Values:
        values = frame.find(node.id) or [Name(node.id)]
        if node.id in self.changed_elsewhere:
            return either(values + UNKNOWN)
        return values

    def _attribute(self, node: ast.Attribute, frame: Frame) -> Values:
        return self.attribute(self.evaluate(node.value, frame), node.attr)

    def attribute(self, owners: Values, name: str) -> Values:
        return either(value for owner in owners for value in self._attribute_of(owner, name))

    def _attribute_of(self, owner: Any, name: str) -> Values:
        if isinstance(owner, Name):
            dotted = f"{owner.dotted}.{name}"
            return [self.constants.get(dotted, Name(dotted))]
        if isinstance(owner, Frame):
            return owner.variables.get(name, UNKNOWN)
        if isinstance(owner, dict):  # the result of `parse_args`
            return [owner.get(name, UNKNOWN_TEXT)]
        if name in library.PATH_ATTRIBUTES:
            return combine(library.PATH_ATTRIBUTES[name], [owner])
        return UNKNOWN

    def _list(self, node: ast.List | ast.Tuple | ast.Set, frame: Frame) -> Values:
        return self.evaluate_all(node.elts, frame)

    def evaluate_all(self, nodes: list[ast.expr], frame: Frame) -> Values:
        """The lists that these items may make."""
        pieces = []
        for node in nodes:
            if isinstance(node, ast.Starred):
                pieces.append(combine(items, self.evaluate(node.value, frame)))
            else:
                pieces.append([(value,) for value in self.evaluate(node, frame)])
        return combine(lambda *lists: tuple(item for each in lists for item in each), *pieces)

    def _f_string(self, node: ast.JoinedStr, frame: Frame) -> Values:
        parts = [self.evaluate(part, frame) for part in node.values]
        return combine(lambda *values: "".join(map(text, values)), *parts)

    def _inner_value(self, node: ast.FormattedValue | ast.Await, frame: Frame) -> Values:
        return self.evaluate(node.value, frame)

    def _assignment(self, node: ast.NamedExpr, frame: Frame) -> Values:
        frame.variables[node.target.id] = self.evaluate(node.value, frame)
        return frame.variables[node.target.id]

    def _binary(self, node: ast.BinOp, frame: Frame) -> Values:
        return self.operate(node.op, self.evaluate(node.left, frame), self.evaluate(node.right, frame))

    def operate(self, operator: ast.AST, left: Values, right: Values) -> Values:
        if type(operator) not in library.OPERATORS:
            return UNKNOWN
        return combine(library.OPERATORS[type(operator)], left, right)

    def _compare(self, node: ast.Compare, frame: Frame) -> Values:
        if len(node.ops) > 1:
            return self._other(node, frame)
        left, right = self.evaluate(node.left, frame), self.evaluate(node.comparators[0], frame)
        is_literal = isinstance(node.comparators[0], ast.List | ast.Tuple | ast.Set)
        argv = self.constants["sys.argv"]
        if isinstance(node.ops[0], ast.In | ast.NotIn) and (is_literal or right in ([argv], [argv[1:]])):
            right = [library.Fixed(value) for value in right]
        return self.operate(node.ops[0], left, right)

    def _unary(self, node: ast.UnaryOp, frame: Frame) -> Values:
        outcome = truth(self.evaluate(node.operand, frame))
        if outcome is None or not isinstance(node.op, ast.Not):
            return UNKNOWN
        return [not outcome]

    def _and_or(self, node: ast.BoolOp, frame: Frame) -> Values:
        stops_at = isinstance(node.op, ast.Or)
        results: Values = []
        for operand in node.values:
            if results:
                values = self.maybe(partial(self.evaluate, operand, frame))
            else:
                values = self.evaluate(operand, frame)
            outcome = truth(values)
            if outcome is False and not stops_at:  # Whatever came before, the result is false.
                return values
            if outcome is stops_at or operand is node.values[-1]:
                return either(results + values)
            if outcome is None:
                results += values
        return UNKNOWN

    def _if_else(self, node: ast.IfExp, frame: Frame) -> Values:
        outcome = truth(self.evaluate(node.test, frame))
        if outcome is None:
            return either(self.maybe(lambda: self.evaluate(node.body, frame) + self.evaluate(node.orelse, frame)))
        return self.evaluate(node.body if outcome else node.orelse, frame)

    def _subscript(self, node: ast.Subscript, frame: Frame) -> Values:
        return combine(library.subscript, self.evaluate(node.value, frame), self.evaluate(node.slice, frame))

    def _slice(self, node: ast.Slice, frame: Frame) -> Values:
        parts = (node.lower, node.upper, node.step)
        return combine(slice, *(self.evaluate(part or ast.Constant(None), frame) for part in parts))

    def _dict(self, node: ast.Dict, frame: Frame) -> Values:
        keys = [self.evaluate(key or ast.Constant(UNKNOWN_NAME), frame) for key in node.keys]
        values = [combine(likely, self.evaluate(value, frame)) for value in node.values]  # Other code may change it.
        if any(truth(key) is None for key in keys):
            return UNKNOWN
        return combine(lambda *chosen: {key[0]: value for key, value in zip(keys, chosen, strict=True)}, *values)

    def _lambda(self, node: ast.Lambda, frame: Frame) -> Values:
        return [Function(node, frame)]

    def _comprehension(self, node: ast.ListComp | ast.SetComp | ast.GeneratorExp, frame: Frame) -> Values:
        inner = Frame(frame)
        for loop in node.generators:
            lists = self.evaluate(loop.iter, inner)
            inner.variables.update(dict.fromkeys(assigned_names(loop.target), UNKNOWN))
            if isinstance(loop.target, ast.Name):
                inner.variables[loop.target.id] = either(item for each in lists for item in items(each)) or UNKNOWN
        self.maybe(lambda: [self.evaluate(test, inner) for loop in node.generators for test in loop.ifs])
        self.maybe(partial(self.evaluate, node.elt, inner))
        return UNKNOWN


def assigned_names(node: ast.AST) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)}


_EVALUATORS: dict[type[ast.AST], Callable[[Expressions, Any, Frame], Values]] = {
    ast.Constant: Expressions._constant,
    ast.Name: Expressions._name,
    ast.Attribute: Expressions._attribute,
    ast.Call: lambda reader, node, frame: reader.call(node, frame),
    **dict.fromkeys((ast.List, ast.Tuple, ast.Set), Expressions._list),
    ast.JoinedStr: Expressions._f_string,
    **dict.fromkeys((ast.FormattedValue, ast.Await), Expressions._inner_value),
    ast.NamedExpr: Expressions._assignment,
    ast.BinOp: Expressions._binary,
    ast.Compare: Expressions._compare,
    ast.UnaryOp: Expressions._unary,
    ast.BoolOp: Expressions._and_or,
    ast.IfExp: Expressions._if_else,
    ast.Subscript: Expressions._subscript,
    ast.Slice: Expressions._slice,
    ast.Dict: Expressions._dict,
    ast.Lambda: Expressions._lambda,
    **dict.fromkeys((ast.ListComp, ast.SetComp, ast.GeneratorExp), Expressions._comprehension),
}
