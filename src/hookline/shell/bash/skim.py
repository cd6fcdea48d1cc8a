"""Reads a script that is too long, or too much work, to follow path by path.

Each command is read once, in order, whatever branch, loop or function it is in. A variable that is set in one of
those is unknown after it. So the work grows only with the length of the script.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from hookline.shell.bash.expand import expand_words
from hookline.shell.bash.flow import subshell
from hookline.shell.bash.parser import Parser
from hookline.shell.bash.scope import ARGUMENTS, CWD, Changes, SeveralValues, either
from hookline.shell.bash.state import Context, State
from hookline.shell.bash.syntax import (
    Case,
    Chain,
    For,
    Function,
    Group,
    If,
    Loop,
    Node,
    Redirected,
    Simple,
    Subshell,
    Word,
)

# Comments, and lines that only print fixed text. A long script is often mostly these, so they are not even parsed.
_INERT_LINES = re.compile(
    r"""(?:[ \t]*(?:#.*|(?:echo|printf|true|:)(?:[ \t](?:[^\n;&|<>()$`\\'"#]++|'[^'\n]*'|"[^"\n$`\\]*")*+)?)?\n)++"""
)
_INERT_PROGRAMS = ("echo", "printf", "test", "[", "true", ":")


def skim(state: State, text: str, context: Context) -> None:
    """Read the text in the current shell, up to an `exit` that nothing can avoid."""
    state.doubts_all_values = True
    parser = Parser(text, state.depth, state.errors)
    statements = parser.statements()
    while not state.path_ended:
        inert = _INERT_LINES.match(text, parser.pos)
        if inert and not parser.heredocs and context.stdout is None:
            parser.pos = inert.end()
        node = next(statements, None)
        if node is None:
            return
        _statement(state, node, context)


def _statement(state: State, node: Node, context: Context) -> None:
    state.scope.spend(0.1)
    if isinstance(node, Group):
        for child in node.body:
            _statement(state, child, context)
    elif isinstance(node, Chain):
        _statement(state, node.first, context)
        changes = _branch(state, Group([link for _, link in node.links]), context)
        if CWD in changes and all(needs_success for needs_success, _ in node.links):  # As in `mkdir a && cd a`.
            state.scope.set(CWD, changes[CWD])
    elif isinstance(node, Subshell):
        subshell(state, lambda: _statement(state, node.body, context))
    elif isinstance(node, Function):
        subshell(state, lambda: _function(state, node, context))
    elif isinstance(node, Redirected):
        _statement(state, _only_redirections(node), context)
        _statement(state, node.body, context)
    elif isinstance(node, If | Loop | For | Case):
        for body in _bodies(state, node, context):
            _branch(state, body, context)
    elif not _is_inert(node) or context.stdout is not None:
        state.walk(state, node, context)


def _only_redirections(node: Redirected) -> Simple:
    command = Simple()
    command.redirections = node.redirections
    return command


def _is_inert(node: Node) -> bool:
    """Whether it only prints or tests, with no redirection and no command in its words."""
    if not isinstance(node, Simple) or node.redirections or node.assignments or node.words[0] not in _INERT_PROGRAMS:
        return False
    return all(isinstance(word, str) and word != "-v" for word in node.words)


def _function(state: State, node: Function, context: Context) -> None:
    state.scope.set(ARGUMENTS, None)
    _statement(state, node.body, context)


def _bodies(state: State, node: If | Loop | For | Case, context: Context) -> Iterator[Node]:
    if isinstance(node, If):
        yield from (Group([condition, body]) for condition, body in node.clauses)
        yield node.otherwise
    elif isinstance(node, Loop):
        yield Group([node.condition, node.body])
    elif isinstance(node, For):
        items = _expand(state, node.words, context)
        state.scope.set(node.name, either([(item,) for item in items]) or None)
        yield node.body
        _forget(state, node.name)
    else:
        _expand(state, [node.subject], context)
        yield from (body for _, body, _ in node.arms)


def _expand(state: State, words: list[Word], context: Context) -> list[str]:
    try:
        return expand_words(state, words, context)
    except SeveralValues:  # `walk` reads them once for each value, which finds the commands in them.
        state.walk(state, Group([Case(word, []) for word in words]), context)
        return [state.placeholders.add("…")]


def _branch(state: State, body: Node, context: Context) -> Changes:
    """Read commands that may not run, and return what they would change. They cannot end the script or move it."""
    scope = state.scope
    checkpoint = scope.checkpoint()
    _statement(state, body, context)
    changes = scope.changes(checkpoint)
    scope.undo(checkpoint)
    state.path_ended = False
    for name in changes:
        if name.isidentifier() and changes[name] != scope.values.get(name):
            _forget(state, name)
    return changes


def _forget(state: State, name: str) -> None:
    """The variable is set, but to something unknown."""
    state.scope.set(name, (state.placeholders.add("$" + name),))
