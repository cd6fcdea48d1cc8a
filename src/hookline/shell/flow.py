"""Follows several paths through a script, and joins what each of them leaves behind."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TypeAlias

from .model import Inside
from .parser import Parser
from .scope import Changes, either
from .state import Context, State, Status

Action: TypeAlias = Callable[[], object]


def one_of(state: State, actions: Iterable[Action]) -> None:
    """Follow each action from the same start. Exactly one of them will happen."""
    scope, outcomes = state.scope, []
    state.branches += 1
    for action in actions:
        mark = scope.begin()
        action()
        if not state.ended:
            outcomes.append(scope.changes(mark))
        state.ended = False
        scope.undo(mark)
    join(state, outcomes)


def maybe(state: State, action: Action) -> None:
    one_of(state, (action, lambda: None))


def join(state: State, outcomes: list[Changes]) -> None:
    state.ended = not outcomes
    if any(outcomes):
        state.scope.merge(outcomes)


def subshell(state: State, action: Action) -> None:
    """Follow an action whose variables, folder and `exit` stay its own."""
    mark = state.scope.begin()
    outer = state.landings, state.traps, state.locals
    state.landings, state.traps, state.locals = [], [], []
    try:
        action()
        if state.traps:
            run_traps(state)
    finally:
        state.landings, state.traps, state.locals = outer
        state.ended = False
        state.scope.undo(mark)


def run_traps(state: State) -> None:
    # A trap may set another, so the list grows as it is walked. The limit on steps ends an endless one.
    for text, context in state.traps:
        state.ended = False
        evaluate(state, text, context.but(via=(*context.via, Inside(("trap",)))))


def evaluate(state: State, text: str, context: Context) -> Status:
    """Follow text as commands of the current shell."""
    state.scope.spend(1 + len(text) / 200)
    return state.walk(state, Parser(text, state.depth, state.errors).script(), context)


def landing(state: State, kind: str, action: Action) -> None:
    """Follow an action that `return`, `break` or `continue` (the `kind`) may leave early."""
    scope = state.scope
    mark = scope.begin()
    jumps: list[Changes] = []
    state.landings.append((kind, mark, jumps))
    try:
        action()
    finally:
        state.landings.pop()
    if not jumps:
        scope.keep(mark)
        return
    if not state.ended:
        jumps.append(scope.changes(mark))
    scope.undo(mark)
    join(state, jumps)


def jump(state: State, kind: str, levels: int) -> None:
    """Leave for the nearest landing of this kind, or the `levels`th. With none, bash complains and goes on."""
    found = []
    for place in reversed(state.landings):
        if place[0] == kind:
            found.append(place)
        if place[0] == "return":
            break
    if found:
        _, mark, jumps = found[:levels][-1]
        jumps.append(state.scope.changes(mark))
        state.ended = True


def repeat(state: State, action: Action, context: Context) -> None:
    """Follow an action that may happen any number of times.

    A variable that one round changes may have its old value, its new one or any other in the next. So the round is
    read again on those terms, and in place of the last reading, until it changes no further variable.
    """
    scope, start, printed = state.scope, len(state.commands), len(context.stdout or ())
    loose: set[str] = set()
    while True:
        mark = scope.begin()
        maybe(state, action)
        changes = scope.changes(mark)
        scope.undo(mark)
        changed = [name for name in changes if name not in loose and changes[name] != scope.values.get(name)]
        scope.merge([changes])
        if not changed:
            return
        for name in changed:
            scope.set(name, either([changes[name], None]))
        loose.update(changed)
        del state.commands[start:]
        if context.stdout:
            del context.stdout[printed:]
