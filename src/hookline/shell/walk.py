"""Walks a syntax tree in the order in which it would run. Every branch that may run is followed."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from .expand import fields, pieces, string
from .flow import join, landing, maybe, one_of, repeat, subshell
from .holes import MARK, UNSEEN, upstream
from .model import Glob
from .scope import CWD, Changes, Fork, Possible, either
from .simple import redirect, simple, store_output
from .state import Context, State, Status
from .syntax import (
    Case,
    Chain,
    For,
    Function,
    Group,
    If,
    Loop,
    Node,
    Pipeline,
    Quoted,
    Redirected,
    Simple,
    Subshell,
    Test,
    Word,
    check_depth,
)

_MAX_WIDTH = 1024


def walk(state: State, node: Node, context: Context) -> Status:
    scope, stdout = state.scope, context.stdout
    scope.spend(1)
    start, printed, mark = len(state.commands), len(stdout or ()), scope.begin()
    try:
        status = _WALKERS[type(node)](state, node, context)
    except Fork as fork:
        scope.undo(mark)
        del state.commands[start:]
        if stdout:
            del stdout[printed:]
        _for_each_value(state, fork, node, context)
        return None
    scope.keep(mark)
    return status


def nested(state: State, node: Node, context: Context) -> Status:
    """Walk a script, a substitution or the body of a function, which counts as a level of nesting."""
    state.depth += 1
    try:
        check_depth(state.depth)
        return walk(state, node, context)
    finally:
        state.depth -= 1


def _for_each_value(state: State, fork: Fork, node: Node, context: Context) -> None:
    def attempt(value: Possible) -> None:
        state.scope.set(fork.name, value)
        printed: list[str] = []
        walk(state, node, context if context.stdout is None else context.but(stdout=printed))
        outputs["".join(printed)] = None

    outputs: dict[str, None] = {}
    width, start = state.width, len(state.commands)
    values = fork.values if width * len(fork.values) <= _MAX_WIDTH else [None]
    state.width *= len(values)
    try:
        one_of(state, [partial(attempt, value) for value in values])
    finally:
        state.width = width
    if context.stdout is not None:
        context.stdout += filter(None, outputs)
    if len(values) > 1 and len(set(state.commands[start:])) == 1:
        del state.commands[start + 1 :]


def _group(state: State, node: Group, context: Context) -> Status:
    status: Status = True
    for child in node.body:
        if state.ended:
            break
        status = walk(state, child, context)
    return status


def _subshell(state: State, node: Subshell, context: Context) -> Status:
    subshell(state, lambda: nested(state, node.body, context))
    return None


def _redirected(state: State, node: Redirected, context: Context) -> Status:
    inner, file = redirect(state, node.redirections, context)
    start = len(state.commands)
    walk(state, node.body, inner)
    if len(state.commands) == start:
        state.record((), inner)  # The files are opened even so.
    store_output(state, file, inner)
    return None


def _pipeline(state: State, node: Pipeline, context: Context) -> Status:
    if node.timed:
        state.record(("time",), context)
        context = context.but(via=(*context.via, ("time",)))
    if len(node.stages) == 1:
        status = walk(state, node.stages[0], context)
        return None if status is None else status != node.negated
    stdin, feeders = context.stdin, context.feeders
    for stage in node.stages[:-1]:
        start, branches = len(state.commands), state.branches
        printed: list[str] = []
        subshell(state, partial(walk, state, stage, context.but(stdin=stdin, feeders=feeders, stdout=printed)))
        if printed and state.branches != branches:  # Only some of it is printed, so it must not pass for exact.
            printed.append(f"\n{UNSEEN}\n")
        stdin, feeders = "".join(printed), upstream(state.commands[start:])
    subshell(state, partial(walk, state, node.stages[-1], context.but(stdin=stdin, feeders=feeders)))
    return None


def _chain(state: State, node: Chain, context: Context) -> Status:
    scope = state.scope
    status = walk(state, node.first, context)
    mark = scope.begin()
    skipping: dict[bool, list[Changes]] = {True: [], False: []}  # Paths that pass links by, under their status.
    routine = True  # Each link is a step that is meant to succeed, and none is a question.
    for after_success, link in node.links:
        routine = routine and after_success and not _just_tested(state)
        passing = skipping[not after_success]
        if not state.ended and status != after_success:
            changes = scope.changes(mark)
            if not passing or passing[-1] != changes:
                passing.append(changes)
            state.ended = status is not None
        if skipping[after_success]:
            _rejoin(state, mark, skipping[after_success])
            skipping[after_success] = []
        if not state.ended:
            status = walk(state, link, context)
    if skipping[True] or skipping[False]:
        # As after a plain `cd`, later commands are taken to run where routine steps were meant to leave them.
        if routine and not state.ended and CWD in (changes := scope.changes(mark)):
            folders = {name: changes[name] for name in (CWD, "PWD", "OLDPWD") if name in changes}
            skipping[False] = [outcome | folders for outcome in skipping[False]]
        status = bool(skipping[True]) if state.ended and not (skipping[True] and skipping[False]) else None
        _rejoin(state, mark, skipping[True] + skipping[False])
    state.branches += not routine
    scope.keep(mark)
    return status


def _just_tested(state: State) -> bool:
    return bool(state.commands) and state.commands[-1].argv[:1] in (("[",), ("[[",), ("test",), ("((",), ("grep",))


def _rejoin(state: State, mark: int, outcomes: list[Changes]) -> None:
    if not state.ended:
        outcomes = [*outcomes, state.scope.changes(mark)]
    state.scope.undo(mark)
    state.scope.begin()
    join(state, outcomes)


def _if(state: State, node: If, context: Context) -> Status:
    scope, outcomes = state.scope, []
    mark = scope.begin()
    for condition, body in [*node.clauses, (Group([]), node.otherwise)]:
        status = walk(state, condition, context)
        if state.ended:
            break
        if status is not False:
            branch = scope.begin()
            nested(state, body, context)
            if not state.ended:
                outcomes.append(scope.changes(mark))
            state.ended = False
            scope.undo(branch)
        if status:
            break
        state.branches += status is None
    scope.undo(mark)
    join(state, outcomes)
    return None


def _loop(state: State, node: Loop, context: Context) -> Status:
    def one_round() -> None:
        status = walk(state, node.condition, context)
        if not state.ended and status != node.until:
            inside = state.scope.begin()
            landing(state, "continue", lambda: nested(state, node.body, context))
            ran = [] if state.ended else [state.scope.changes(inside)]
            state.scope.undo(inside)
            join(state, [*ran, {}])

    landing(state, "break", lambda: repeat(state, one_round, context))
    return None


def _for(state: State, node: For, context: Context) -> Status:
    def one_round(value: Possible) -> None:
        state.scope.set(node.name, value)
        landing(state, "continue", lambda: nested(state, node.body, context))

    def rounds() -> None:
        for item in items:
            if state.ended:
                break
            if MARK in item or isinstance(item, Glob):
                state.scope.set(node.name, (item,))  # First, so that `repeat` sees no change in it.
                repeat(state, partial(one_round, (item,)), context)
            elif state.is_sure(item):
                one_round((item,))
            else:
                maybe(state, partial(one_round, (item,)))

    items, width = fields(state, node.words, context), state.width
    if node.select or (width > 1 and width * len(items) > _MAX_WIDTH):
        value = either([(item,) for item in items]) or None
        landing(state, "break", lambda: repeat(state, partial(one_round, value), context))
        return None
    state.width *= len(items) or 1
    try:
        landing(state, "break", rounds)
    finally:
        state.width = width
    return None


def _case(state: State, node: Case, context: Context) -> Status:
    subject = string(state, node.subject, context)
    if any(terminator != ";;" for _, _, terminator in node.arms):  # Any number of arms may run.
        for patterns, body, _ in node.arms:
            _any_matches(state, subject, patterns, context)
            maybe(state, partial(nested, state, body, context))
        return None
    bodies = []
    for patterns, body, _ in node.arms:
        matches = _any_matches(state, subject, patterns, context)
        if matches is not False:
            bodies.append(body)
        if matches:
            break
    else:
        bodies.append(Group([]))
    if len(bodies) == 1:
        return nested(state, bodies[0], context)
    one_of(state, [partial(nested, state, body, context) for body in bodies])
    return None


def _any_matches(state: State, subject: str, patterns: list[Word], context: Context) -> Status:
    from .conditions import matches

    answers = []
    for pattern in patterns:
        expanded = [Quoted(pattern)] if isinstance(pattern, str) else pieces(state, pattern, context)
        answers.append(matches(state, subject, [piece or "" for piece in expanded]))
    return True if True in answers else None if None in answers else False


def _function(state: State, node: Function, context: Context) -> Status:
    state.scope.set(node.name + "()", node)
    return True


def _test(state: State, node: Test, context: Context) -> Status:
    from .conditions import decide

    argv = [string(state, word, context) for word in node.words]
    state.record(argv, context)
    return decide(state, argv)


_WALKERS: dict[type, Callable[[State, Any, Context], Status]] = {
    Simple: simple,
    Test: _test,
    Pipeline: _pipeline,
    Chain: _chain,
    Group: _group,
    Subshell: _subshell,
    Redirected: _redirected,
    If: _if,
    Loop: _loop,
    For: _for,
    Case: _case,
    Function: _function,
}
