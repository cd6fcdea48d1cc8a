"""A simple command: its words, assignments and redirections, and then the function, builtin or program it names."""

from __future__ import annotations

from .builtins import BUILTINS, assign
from .expand import fields, string
from .flow import landing
from .holes import MARK, UNSEEN, upstream
from .launch import launch
from .model import Inside, Redirect
from .scope import ARGUMENTS, Changes
from .scripts import once
from .state import Context, State, Status
from .syntax import Assignment, Function, Redirection, Simple


def simple(state: State, node: Simple, context: Context) -> Status:
    scope, start = state.scope, len(state.commands)
    argv = fields(state, node.words, context)
    if len(state.commands) > start:
        context = context.but(feeders=upstream([*context.feeders, *state.commands[start:]]))
    file, hidden = None, None
    if node.assignments:
        hidden = {item.name: scope.values.get(item.name) for item in node.assignments} if argv else None
        given = [(item.name, _assign(state, item, context)) for item in node.assignments]
        context = context.but(env=(*context.env, *given))
    if node.redirections:
        context, file = redirect(state, node.redirections, context)
    status = _run(state, argv, context)
    if hidden:  # Assignments before a command last only as long as it does.
        _restore(state, hidden)
    if node.redirections:
        store_output(state, file, context)
        return None  # A redirection can fail.
    return status


def _run(state: State, argv: list[str], context: Context) -> Status:
    if not argv:
        state.record(argv, context)
        if context.stdout is not None and context.redirects and context.redirects[-1].op == "<":
            context.stdout.append(context.stdin or UNSEEN)  # `$(<file)`
        return None
    function = state.scope.get(argv[0] + "()")
    if isinstance(function, Function):
        once(state, function, argv, lambda: _call(state, function, argv, context))
        return None
    if builtin := BUILTINS.get(argv[0]):
        return builtin(state, argv, context, state.record(argv, context))
    launch(state, argv, context)
    return None


def _call(state: State, function: Function, argv: list[str], context: Context) -> None:
    inner = context.but(via=(*context.via, Inside(("function", function.name))))
    hidden: Changes = {ARGUMENTS: state.scope.values.get(ARGUMENTS)}
    state.scope.set(ARGUMENTS, tuple(argv[1:]))
    state.locals.append(hidden)
    start = len(state.commands)
    try:
        landing(state, "return", lambda: state.walk(state, function.body, inner))
    finally:
        state.locals.pop()
    _restore(state, hidden)
    if len(state.commands) == start and context.redirects:
        state.record((), context)


def _restore(state: State, hidden: Changes) -> None:
    for name, value in hidden.items():
        state.scope.set(name, value)


def _assign(state: State, node: Assignment, context: Context) -> str:
    if node.items is None:
        items = (string(state, node.value, context),)
        if node.index is None:
            assign(state, node.name, items, append=node.append, array=False)
            return (state.scope.text(node.name) or "") if node.append else items[0]
        index, old = string(state, node.index, context), state.scope.items(node.name) or ()
        place = int(index) if index.isdecimal() and len(index) < 10 and not node.append else len(old) + 1
        state.scope.spend(len(old) / 100)
        state.scope.set(node.name, (*old[:place], *items, *old[place + 1 :]) if place <= len(old) else None)
        return items[0]
    array = tuple(fields(state, node.items, context))
    assign(state, node.name, array, append=node.append, array=True)
    return f"({' '.join(array)})"


def redirect(state: State, nodes: list[Redirection], context: Context) -> tuple[Context, tuple[str, bool] | None]:
    """The context inside these redirections, and the file that takes the output, with whether it is added to."""
    inner, file = context.but(), None
    for node in nodes:
        op, start = node.op, len(state.commands)
        stdin: str | None = None
        if op.startswith("<<"):
            target = string(state, node.target, context)
            stdin = target + "\n" if op == "<<<" else string(state, node.body, context)
        else:
            words = fields(state, (node.target,), context)
            target = words[0] if len(words) == 1 else " ".join(words)
            if op == "<":
                path = state.path(target)
                stdin = state.written.get(path or target) or (state.holes.new("…", file=path) if path else UNSEEN)
        inner.redirects += (Redirect(op, state.holes.spell(target)),)
        if stdin is not None and node.descriptor in ("", "0"):
            inner.stdin, inner.feeders = stdin, upstream([*inner.feeders, *state.commands[start:]])
            if MARK in stdin:
                inner.feeders = upstream([*inner.feeders, *state.holes.feeders(stdin)])
        elif op[0] != "<" and node.descriptor in ("", "1") and target != "/dev/stdout":
            path = state.file(target) if inner.redirects[-1].writes and target != "/dev/null" else None
            file = (path, op.endswith(">>")) if path else None
            inner.stdout, inner.silenced = [] if file else None, target == "/dev/null"
    state.scope.spend(len(nodes) * len(inner.redirects) / 100)
    return inner, file


def store_output(state: State, file: tuple[str, bool] | None, context: Context) -> None:
    """Remember what was written to a file, in case the line goes on to run it."""
    if file:
        state.write(file[0], "".join(context.stdout or ()), append=file[1])
