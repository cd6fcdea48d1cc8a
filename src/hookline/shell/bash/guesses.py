"""Guesses what a program that Hookline does not know may run, such as the `git push` in `some-tool git push`.

A guess goes into the `guesses` of the command at `index`. It changes nothing else that the reader knows.
"""

from __future__ import annotations

import re
from functools import partial
from itertools import pairwise

from hookline.shell.bash.flow import Action, launch_through, subshell
from hookline.shell.bash.placeholders import MARK
from hookline.shell.bash.state import Context, State
from hookline.shell.model import Inside, program_name
from hookline.shell.wrappers import first_possible_command

_MAX_STARTS = 50  # How many of a command's words are tried as a program, besides the one after `--`.
_LINE_OPTIONS = ("-c", "-C", "-x", "--command", "--cmd", "--run", "--exec")  # Their value is often a shell line.
_ARGUMENTS = Inside(("arguments",))  # The entry in `via` of a command that is spelled by another's arguments.
_PRINTERS = ("echo", "print", "write-host", "write-output")


def guess(state: State, index: int, action: Action) -> None:
    """Follow an action, and keep the commands that it finds as guesses."""
    start, error_count = len(state.commands), len(state.errors)
    known = dict(state.written_files), state.doubts_all_values, state.uncertain_branches
    subshell(state, action)
    state.written_files, state.doubts_all_values, state.uncertain_branches = known
    guesses = list(state.commands[index].guesses)
    for command in state.commands[start:]:
        guesses += (command._replace(guessed=True, guesses=()), *command.guesses)
    del state.commands[start:], state.errors[error_count:]
    state.commands[index] = state.commands[index]._replace(guesses=tuple(guesses))


def guess_from_arguments(state: State, argv: list[str], context: Context, index: int) -> None:
    """Any word that looks like a program's name may start a command, which goes on to the last word."""
    places = [step for step in context.via if isinstance(step, Inside)]
    if places[-1:] == [_ARGUMENTS]:  # These words have been tried as arguments of a command around this one.
        return
    first = first_possible_command(program_name(argv[0]), argv)
    starts = [position for position in range(first, len(argv)) if _may_be_program(argv, position)]
    lines = _possible_lines(argv[first - 1 :])
    if starts or lines:
        guess(state, index, partial(_follow, state, argv, starts, lines, context.replace(stdout=None)))


def _follow(state: State, argv: list[str], starts: list[int], lines: list[str], context: Context) -> None:
    for count, start in enumerate(starts):
        if count < _MAX_STARTS or argv[start - 1] == "--":
            subshell(state, partial(launch_through, state, _ARGUMENTS, argv[start:], context))
    for line in lines:
        from hookline.shell.bash.scripts import run_in_new_shell

        run_in_new_shell(state, line, (argv[0],), context, state.record((), context))


def _may_be_program(argv: list[str], position: int) -> bool:
    """Most paths are data, as in `lint infra/terraform`, so only those that look like programs count."""
    word = argv[position]
    if " " in word or "=" in word or word == "source":
        return False
    if "/" not in word:
        return word[:1].isalnum() and ("." not in word or program_name(word) != word or word.startswith("python"))
    if argv[position - 1] == "--" or word.rpartition("/")[0].endswith("bin"):
        return True
    return word.startswith("./") and word.endswith(".sh")


def _possible_lines(words: list[str]) -> list[str]:
    values = [word for option, word in pairwise(words) if option in (*_LINE_OPTIONS, "--")]
    values += [word.partition("=")[2] for word in words if word.partition("=")[0] in _LINE_OPTIONS]
    return [value for value in values if " " in value]


def guess_from_text(state: State, text: str, context: Context, index: int) -> None:
    """Guess from a program in another language. Each run of words between its punctuation may hold a command."""
    inner = context.replace(stdin=None, stdout=None)

    def follow() -> None:
        for piece in re.split(r"[;|&(){}\[\]`\n]", text):
            words = re.sub(r"""['",]""", " ", piece).split()
            names = [word.lower() for word in words if not word.startswith(("-", MARK))]
            if names and names[0] not in _PRINTERS:
                _follow_words(state, words, inner)

    if text:
        guess(state, index, follow)


def _follow_words(state: State, words: list[str], context: Context) -> None:
    home = state.scope.text("HOME") or "~"
    argv = ["", *(re.sub(r"^(~|\$HOME)(?=/|$)", lambda _: home, word) for word in words)]
    starts = []
    for position in range(1, len(argv)):
        if _may_be_program(argv, position):
            starts.append(position)
            if argv[position] == "git":
                break
    _follow(state, argv, starts, [], context)
