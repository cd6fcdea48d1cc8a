"""Walks a syntax tree in the order in which it would run. Every branch that may run is followed."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from hookline.base.quick_typing import Any
from hookline.shell.bash.expand import expand_parts, expand_text, expand_words
from hookline.shell.bash.flow import catch_jumps, join_paths, maybe, one_of, rejoin, repeat, subshell
from hookline.shell.bash.placeholders import UNKNOWN_TEXT, flatten_feeders, is_unresolved
from hookline.shell.bash.scope import CWD, FUNCTION_SUFFIX, Changes, Possible, SeveralValues, either
from hookline.shell.bash.simple import apply_redirections, run_simple, store_output
from hookline.shell.bash.state import Context, State, Status
from hookline.shell.bash.syntax import (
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

_MAX_REPETITIONS = 1024
# Commands that ask a question. `cd x && make` is meant to succeed, but `[ -d x ] && cd x` may well not.
_TEST_COMMANDS = ("[", "[[", "test", "((", "grep")


def walk(state: State, node: Node, context: Context) -> Status:
    """Follow a node. If it needs a variable with several possible values, it is followed once for each."""
    scope = state.scope
    scope.spend(1)
    command_count, output_count = len(state.commands), len(context.stdout or ())
    checkpoint = scope.checkpoint()
    try:
        status = _WALKERS[type(node)](state, node, context)
    except SeveralValues as variable:
        scope.undo(checkpoint)
        state.discard_since(command_count, context, output_count)
        _walk_for_each_value(state, variable, node, context)
        return None
    scope.keep(checkpoint)
    return status


def walk_nested(state: State, node: Node, context: Context) -> Status:
    """Walk a script, a substitution or the body of a function or a loop, which counts as a level of nesting."""
    state.depth += 1
    try:
        check_depth(state.depth)
        return walk(state, node, context)
    finally:
        state.depth -= 1


def _walk_for_each_value(state: State, variable: SeveralValues, node: Node, context: Context) -> None:
    outputs: dict[str, None] = {}  # An ordered set.

    def walk_with(value: Possible) -> None:
        state.scope.set(variable.name, value)
        if context.stdout is None:
            walk(state, node, context)
            return
        printed: list[str] = []
        walk(state, node, context.replace(stdout=printed))
        outputs["".join(printed)] = None

    repetitions, start = state.repetitions, len(state.commands)
    values = variable.values
    if repetitions > _MAX_REPETITIONS:
        values = [None]
    state.repetitions *= len(values)
    try:
        one_of(state, [partial(walk_with, value) for value in values])
    finally:
        state.repetitions = repetitions
    if context.stdout is not None:
        context.stdout += filter(None, outputs)
    if len(values) > 1 and len(set(state.commands[start:])) == 1:  # The value made no difference.
        del state.commands[start + 1 :]


def _group(state: State, node: Group, context: Context) -> Status:
    status: Status = True
    for child in node.body:
        if state.path_ended:
            break
        status = walk(state, child, context)
    return status


def _subshell(state: State, node: Subshell, context: Context) -> Status:
    subshell(state, lambda: walk_nested(state, node.body, context))
    return None


def _redirected(state: State, node: Redirected, context: Context) -> Status:
    inner, output_file = apply_redirections(state, node.redirections, context)
    start = len(state.commands)
    walk(state, node.body, inner)
    if len(state.commands) == start:
        state.record((), inner)  # The files are opened even if no command runs.
    store_output(state, output_file, inner)
    return None


def _pipeline(state: State, node: Pipeline, context: Context) -> Status:
    if node.timed:
        state.record(("time",), context)
        context = context.through(("time",))
    if len(node.stages) == 1:
        status = walk(state, node.stages[0], context)
        if node.negated and status is not None:
            return not status
        return status

    stdin, feeders = context.stdin, context.feeders
    for stage in node.stages[:-1]:
        start, branches = len(state.commands), state.uncertain_branches
        printed: list[str] = []
        subshell(state, partial(walk, state, stage, context.replace(stdin=stdin, feeders=feeders, stdout=printed)))
        if printed and state.uncertain_branches != branches:  # Only some of this is printed, so it is not exact.
            printed.append(f"\n{UNKNOWN_TEXT}\n")
        stdin, feeders = "".join(printed), flatten_feeders(state.commands[start:])
    subshell(state, partial(walk, state, node.stages[-1], context.replace(stdin=stdin, feeders=feeders)))
    return None


def _chain(state: State, node: Chain, context: Context) -> Status:
    """Follow `a && b || c`. A path that skips a link waits, and joins again at the next link that it would run."""
    scope = state.scope
    status = walk(state, node.first, context)
    checkpoint = scope.checkpoint()
    waiting: dict[bool, list[Changes]] = {True: [], False: []}  # By whether the path's last command succeeded.
    meant_to_succeed = True  # So far there are only `&&` links, and none of them follows a test.
    for needs_success, link in node.links:
        if not needs_success or _last_command_is_a_test(state):
            meant_to_succeed = False
        if not state.path_ended and status != needs_success:
            _skip_link(state, checkpoint, waiting[not needs_success], surely=status is not None)
        if waiting[needs_success]:
            rejoin(state, checkpoint, waiting[needs_success])
            waiting[needs_success] = []
        if not state.path_ended:
            status = walk(state, link, context)

    succeeded, failed = waiting[True], waiting[False]
    if succeeded or failed:
        if meant_to_succeed and not state.path_ended:
            failed = _in_current_folder(state, checkpoint, failed)
        status = None
        if state.path_ended and not (succeeded and failed):
            status = bool(succeeded)
        rejoin(state, checkpoint, succeeded + failed)
    if not meant_to_succeed:
        state.uncertain_branches += 1
    scope.keep(checkpoint)
    return status


def _last_command_is_a_test(state: State) -> bool:
    if not state.commands:
        return False
    argv = state.commands[-1].argv
    return bool(argv) and argv[0] in _TEST_COMMANDS


def _skip_link(state: State, checkpoint: int, waiting: list[Changes], surely: bool) -> None:
    """Set the current path aside as one that skips a link. Unless that is sure, it also goes on into the link."""
    changes = state.scope.changes(checkpoint)
    if not waiting or waiting[-1] != changes:
        waiting.append(changes)
    state.path_ended = surely


def _in_current_folder(state: State, checkpoint: int, outcomes: list[Changes]) -> list[Changes]:
    """Move other paths to the current folder. After `mkdir a && cd a`, the `cd` is taken to have happened."""
    changes = state.scope.changes(checkpoint)
    if CWD not in changes:
        return outcomes
    folders = {name: changes[name] for name in (CWD, "PWD", "OLDPWD") if name in changes}
    return [outcome | folders for outcome in outcomes]


def _if(state: State, node: If, context: Context) -> Status:
    scope = state.scope
    checkpoint = scope.checkpoint()
    outcomes = []
    always = Group([])
    for condition, body in [*node.clauses, (always, node.otherwise)]:
        status = walk(state, condition, context)
        if state.path_ended:
            break
        if status is False:
            continue
        before_body = scope.checkpoint()
        walk_nested(state, body, context)
        if not state.path_ended:
            outcomes.append(scope.changes(checkpoint))
        state.path_ended = False
        scope.undo(before_body)
        if status is True:
            break
        state.uncertain_branches += 1
    scope.undo(checkpoint)
    join_paths(state, outcomes)
    return None


def _loop(state: State, node: Loop, context: Context) -> Status:
    def one_round() -> None:
        status = walk(state, node.condition, context)
        stops = status == node.until
        if state.path_ended or stops:
            return
        checkpoint = state.scope.checkpoint()
        catch_jumps(state, "continue", lambda: walk_nested(state, node.body, context))
        outcomes = []
        if not state.path_ended:
            outcomes.append(state.scope.changes(checkpoint))
        state.scope.undo(checkpoint)
        join_paths(state, [*outcomes, {}])  # The last path is the one on which the body does not run.

    catch_jumps(state, "break", lambda: repeat(state, one_round, context))
    return None


def _for(state: State, node: For, context: Context) -> Status:
    items = expand_words(state, node.words, context)
    repetitions = state.repetitions
    too_many = repetitions > 1 and repetitions * len(items) > _MAX_REPETITIONS
    if node.select or too_many:  # The body is read once, and only a command that uses the variable is repeated.
        any_item = either([(item,) for item in items]) or None
        one_round = partial(_for_round, state, node, any_item, context)
        catch_jumps(state, "break", lambda: repeat(state, one_round, context))
        return None
    state.repetitions *= len(items) or 1
    try:
        catch_jumps(state, "break", lambda: _for_each_item(state, node, items, context))
    finally:
        state.repetitions = repetitions
    return None


def _for_each_item(state: State, node: For, items: list[str], context: Context) -> None:
    for item in items:
        if state.path_ended:
            break
        one_round = partial(_for_round, state, node, (item,), context)
        if is_unresolved(item):
            state.scope.set(node.name, (item,))  # Set it first, so that `repeat` sees no change in it.
            repeat(state, one_round, context)
        elif state.is_sure(item):
            one_round()
        else:
            maybe(state, one_round)


def _for_round(state: State, node: For, value: Possible, context: Context) -> None:
    state.scope.set(node.name, value)
    catch_jumps(state, "continue", lambda: walk_nested(state, node.body, context))


def _case(state: State, node: Case, context: Context) -> Status:
    subject = expand_text(state, node.subject, context)
    if any(terminator != ";;" for _, _, terminator in node.arms):  # Any number of arms may run.
        for patterns, body, _ in node.arms:
            _arm_matches(state, subject, patterns, context)  # Its patterns may hold commands.
            maybe(state, partial(walk_nested, state, body, context))
        return None
    bodies = _possible_arms(state, node, subject, context)
    if len(bodies) == 1:
        return walk_nested(state, bodies[0], context)
    one_of(state, [partial(walk_nested, state, body, context) for body in bodies])
    return None


def _possible_arms(state: State, node: Case, subject: str, context: Context) -> list[Node]:
    """The bodies of the arms that may run. If it may be that none does, an empty body is among them."""
    bodies: list[Node] = []
    for patterns, body, _ in node.arms:
        matches = _arm_matches(state, subject, patterns, context)
        if matches is True:
            return [*bodies, body]
        if matches is None:
            bodies.append(body)
    return [*bodies, Group([])]


def _arm_matches(state: State, subject: str, patterns: list[Word], context: Context) -> Status:
    from hookline.shell.bash.conditions import case_matches

    answers = set()
    for pattern in patterns:
        if isinstance(pattern, str):
            pattern = [Quoted(pattern)]
        pieces = [piece or "" for piece in expand_parts(state, pattern, context)]
        answers.add(case_matches(state, subject, pieces))
    if True in answers:
        return True
    if None in answers:
        return None
    return False


def _function(state: State, node: Function, context: Context) -> Status:
    state.scope.set(node.name + FUNCTION_SUFFIX, node)
    return True


def _test(state: State, node: Test, context: Context) -> Status:
    from hookline.shell.bash.conditions import decide_test

    argv = [expand_text(state, word, context) for word in node.words]
    state.record(argv, context)
    return decide_test(state, argv)


_WALKERS: dict[type, Callable[[State, Any, Context], Status]] = {
    Simple: run_simple,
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
