"""A simple command: its words, assignments and redirections, and then the function, builtin or program it names."""

from __future__ import annotations

from functools import partial

from hookline.base.quick_typing import TypeAlias
from hookline.shell.bash.builtins import BUILTINS, assign
from hookline.shell.bash.expand import expand_text, expand_words, small_number
from hookline.shell.bash.flow import catch_jumps, follow_call
from hookline.shell.bash.launch import launch
from hookline.shell.bash.placeholders import MARK, UNKNOWN_TEXT, flatten_feeders
from hookline.shell.bash.scope import ARGUMENTS, FUNCTION_SUFFIX, Changes
from hookline.shell.bash.state import Context, State, Status
from hookline.shell.bash.syntax import Assignment, Function, Redirection, Simple
from hookline.shell.model import Inside, Redirect

OutputFile: TypeAlias = tuple[str, bool]
"""The key of the file that takes a command's output, and whether the output is appended to it."""


def run_simple(state: State, node: Simple, context: Context) -> Status:
    start = len(state.commands)
    argv = expand_words(state, node.words, context)
    if len(state.commands) > start:  # Its words hold substitutions.
        context = context.replace(feeders=flatten_feeders([*context.feeders, *state.commands[start:]]))

    old_values = None
    if node.assignments:
        if argv:  # Assignments before a command last only as long as it does.
            old_values = {each.name: state.scope.values.get(each.name) for each in node.assignments}
        assigned = [(each.name, _assign(state, each, context)) for each in node.assignments]
        context = context.replace(env=(*context.env, *assigned))
    output_file = None
    if node.redirections:
        context, output_file = apply_redirections(state, node.redirections, context)

    status = _run(state, argv, context)

    if old_values:
        _restore(state, old_values)
    if node.redirections:
        store_output(state, output_file, context)
        return None  # A redirection can fail.
    return status


def _run(state: State, argv: list[str], context: Context) -> Status:
    if not argv:
        state.record(argv, context)
        if context.stdout is not None and context.redirects and context.redirects[-1].op == "<":
            context.stdout.append(context.stdin or UNKNOWN_TEXT)  # `$(<file)` gives the file's content.
        return None
    if argv[0].startswith("=") and argv[0][1:2].isalpha():  # To zsh, `=git` is the path of git.
        launch(state, [argv[0][1:], *argv[1:]], context)
        return None
    function = state.scope.get(argv[0] + FUNCTION_SUFFIX)
    if isinstance(function, Function):
        follow_call(state, function, argv, partial(_call_function, state, function, argv, context))
        return None
    if argv[0] in BUILTINS:
        return BUILTINS[argv[0]](state, argv, context, state.record(argv, context))
    launch(state, argv, context)
    return None


def _call_function(state: State, function: Function, argv: list[str], context: Context) -> None:
    inner = context.through(Inside(("function", function.name)))
    old_values: Changes = {ARGUMENTS: state.scope.values.get(ARGUMENTS)}  # `local` adds to these.
    state.scope.set(ARGUMENTS, tuple(argv[1:]))
    state.locals.append(old_values)
    start = len(state.commands)
    try:
        catch_jumps(state, "return", lambda: state.walk(state, function.body, inner))
    finally:
        state.locals.pop()
    _restore(state, old_values)
    if len(state.commands) == start and context.redirects:
        state.record((), context)  # The files are opened even if no command runs.


def _restore(state: State, old_values: Changes) -> None:
    for name, value in old_values.items():
        state.scope.set(name, value)


def _assign(state: State, node: Assignment, context: Context) -> str:
    """Carry out an assignment, and return the value that a command after it gets in its environment."""
    if node.items is not None:
        items = tuple(expand_words(state, node.items, context))
        assign(state, node.name, items, append=node.append, array=True)
        return f"({' '.join(items)})"
    value = expand_text(state, node.value, context)
    if node.index is not None:
        _assign_element(state, node, expand_text(state, node.index, context), value)
        return value
    assign(state, node.name, (value,), append=node.append, array=False)
    if node.append:
        return state.scope.text(node.name) or ""
    return value


def _assign_element(state: State, node: Assignment, subscript: str, value: str) -> None:
    """`name[subscript]=value`. The array becomes unknown unless this replaces an element or adds the next one."""
    items = state.scope.items(node.name) or ()
    state.scope.spend(len(items) / 100)
    position = small_number(subscript)
    if position is None or position > len(items) or node.append:
        state.scope.set(node.name, None)
    else:
        state.scope.set(node.name, (*items[:position], value, *items[position + 1 :]))


def apply_redirections(state: State, nodes: list[Redirection], context: Context) -> tuple[Context, OutputFile | None]:
    """The context inside these redirections, and the file that takes the output."""
    inner = context.replace()
    output_file = None
    for node in nodes:
        start = len(state.commands)
        target, text = _expand_redirection(state, node, context)
        redirect = Redirect(node.op, state.placeholders.render(target))
        inner.redirects += (redirect,)
        if text is not None and node.descriptor in ("", "0"):
            inner.stdin = text
            inner.feeders = flatten_feeders([*inner.feeders, *state.commands[start:]])
            if MARK in text:
                inner.feeders = flatten_feeders([*inner.feeders, *state.placeholders.feeders(text)])
        elif node.op[0] != "<" and node.descriptor in ("", "1") and target != "/dev/stdout":
            output_file = _redirect_output(state, redirect, target, inner)
    state.scope.spend(len(nodes) * len(inner.redirects) / 100)
    return inner, output_file


def _expand_redirection(state: State, node: Redirection, context: Context) -> tuple[str, str | None]:
    """The target of a redirection, and the text that it gives as input, if any."""
    if node.op.startswith("<<"):
        target = expand_text(state, node.target, context)
        if node.op == "<<<":
            return target, target + "\n"
        return target, expand_text(state, node.body, context)
    words = expand_words(state, (node.target,), context)
    target = words[0] if len(words) == 1 else " ".join(words)  # Joining would turn a `Glob` into a plain word.
    if node.op == "<":
        return target, _file_content(state, target)
    return target, None


def _file_content(state: State, word: str) -> str:
    """What the line wrote to a file, or else a placeholder for its content."""
    path = state.path(word)
    written = state.written_files.get(path or word)
    if written:
        return written
    if path:
        return state.placeholders.add_file(path)
    return UNKNOWN_TEXT


def _redirect_output(state: State, redirect: Redirect, target: str, inner: Context) -> OutputFile | None:
    """Send the standard output of `inner` to the target. It is collected if that is a file that can be named."""
    inner.silenced = target == "/dev/null"
    inner.stdout = None
    if inner.silenced or not redirect.writes:
        return None
    key = state.file_key(target)
    if not key:
        return None
    inner.stdout = []
    return key, redirect.op.endswith(">>")


def store_output(state: State, output_file: OutputFile | None, context: Context) -> None:
    """Remember what was written to a file, in case the line goes on to run it."""
    if output_file:
        key, append = output_file
        state.write(key, "".join(context.stdout or ()), append)
