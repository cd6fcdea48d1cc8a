"""Follows the possible paths through a script, and joins what each of them leaves behind."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from hookline.base.quick_typing import TypeAlias
from hookline.shell.bash.parser import Parser
from hookline.shell.bash.placeholders import UNKNOWN_TEXT
from hookline.shell.bash.scope import Changes, either
from hookline.shell.bash.state import Context, JumpTarget, State, Status
from hookline.shell.bash.syntax import check_depth
from hookline.shell.model import Inside

Action: TypeAlias = Callable[[], object]
"""A function that follows some part of the line."""
_MAX_RECURSION = 4


def one_of(state: State, actions: Iterable[Action]) -> None:
    """Follow each action from the same start. Exactly one of them will happen."""
    scope = state.scope
    state.uncertain_branches += 1
    outcomes = []
    for action in actions:
        checkpoint = scope.checkpoint()
        action()
        if not state.path_ended:
            outcomes.append(scope.changes(checkpoint))
        state.path_ended = False
        scope.undo(checkpoint)
    join_paths(state, outcomes)


def maybe(state: State, action: Action) -> None:
    """Follow an action that may or may not happen."""
    one_of(state, (action, lambda: None))


def join_paths(state: State, outcomes: list[Changes]) -> None:
    """Go on from where several paths meet. `outcomes` has the changes of each path that gets this far."""
    state.path_ended = not outcomes
    if any(outcomes):
        state.scope.merge(outcomes)


def rejoin(state: State, checkpoint: int, outcomes: list[Changes]) -> None:
    """Join the current path with others that left it. The checkpoint, which they share, stays open."""
    if not state.path_ended:
        outcomes = [*outcomes, state.scope.changes(checkpoint)]
    state.scope.undo(checkpoint)
    state.scope.checkpoint()
    join_paths(state, outcomes)


def subshell(state: State, action: Action) -> None:
    """Follow an action whose variables, folder and `exit` do not affect what comes after it."""
    checkpoint = state.scope.checkpoint()
    outer = state.jump_targets, state.traps, state.locals
    state.jump_targets, state.traps, state.locals = [], [], []
    try:
        action()
        if state.traps:
            run_traps(state)
    finally:
        state.jump_targets, state.traps, state.locals = outer
        state.path_ended = False
        state.scope.undo(checkpoint)


def run_traps(state: State) -> None:
    # A trap may set another, so the list grows as it is walked. The limit on steps ends an endless one.
    for text, context in state.traps:
        state.path_ended = False
        evaluate(state, text, context.through(Inside(("trap",))))


def evaluate(state: State, text: str, context: Context) -> Status:
    """Follow text as commands of the current shell."""
    state.scope.spend(1 + len(text) / 200)
    return state.walk(state, Parser(text, state.depth, state.errors).script(), context)


def launch_through(state: State, step: tuple[str, ...], argv: list[str], context: Context) -> None:
    """Follow a command that another one starts. `step` is added to its `via`."""
    state.depth += 1
    try:
        check_depth(state.depth)
        state.scope.spend(1)
        rendered = type(step)(state.render(step))  # An `Inside` stays one.
        state.launch(state, argv, context.through(rendered))
    finally:
        state.depth -= 1


def follow_call(state: State, callee: object, argv: Sequence[str], action: Action) -> None:
    """Follow a call of a function or a script, unless the same call is already running or it recurses too deeply."""
    call = (callee, tuple(argv[1:]))
    if call in state.calls:
        return
    running = [arguments for each, arguments in state.calls if each == callee]
    # A call that has fewer arguments each time is working through a list, and comes to an end.
    if len(running) >= _MAX_RECURSION and len(argv[1:]) >= len(running[-1]):
        state.record([UNKNOWN_TEXT, *argv[1:]], Context())  # It may do anything with these arguments.
        state.errors.append(f"`{state.placeholders.render(argv[0])}` calls itself too often to be followed")
        return
    state.calls.append(call)
    try:
        action()
    finally:
        state.calls.pop()


def catch_jumps(state: State, keyword: str, action: Action) -> None:
    """Follow an action that the `keyword` (`return`, `break` or `continue`) may leave early."""
    scope = state.scope
    target = JumpTarget(keyword, scope.checkpoint())
    state.jump_targets.append(target)
    try:
        action()
    finally:
        state.jump_targets.pop()
    if not target.outcomes:
        scope.keep(target.checkpoint)
        return
    if not state.path_ended:
        target.outcomes.append(scope.changes(target.checkpoint))
    scope.undo(target.checkpoint)
    join_paths(state, target.outcomes)


def jump(state: State, keyword: str, levels: int) -> None:
    """Leave as many enclosing constructs as `levels` says. If there is none to leave, bash complains and goes on."""
    targets = []
    for target in reversed(state.jump_targets):
        if target.keyword == keyword:
            targets.append(target)
        if target.keyword == "return":  # `break` does not reach a loop outside its function.
            break
    if targets:
        outermost = targets[:levels][-1]
        outermost.outcomes.append(state.scope.changes(outermost.checkpoint))
        state.path_ended = True


def repeat(state: State, action: Action, context: Context) -> None:
    """Follow an action that may happen any number of times.

    A variable that one round changes may have its old value, its new one or any other in the next round. So the
    round is read again with those values, replacing the last reading, until it changes no further variable.
    """
    scope = state.scope
    command_count, output_count = len(state.commands), len(context.stdout or ())
    varying: set[str] = set()
    while True:
        checkpoint = scope.checkpoint()
        maybe(state, action)
        changes = scope.changes(checkpoint)
        scope.undo(checkpoint)
        newly_varying = [name for name in changes if name not in varying and changes[name] != scope.values.get(name)]
        scope.merge([changes])
        if not newly_varying:
            return
        for name in newly_varying:
            scope.set(name, either([changes[name], None]))
        varying.update(newly_varying)
        state.discard_since(command_count, context, output_count)
