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
from hookline.shell.wrappers import first_possible_command, is_known

_MAX_STARTS = 50  # Past this many, a word is tried as a program only if it is a known one or stands after `--`.
_LINE_OPTIONS = ("-c", "-C", "-x", "--command", "--cmd", "--run", "--exec")  # Their value is often a shell line.
_STRING = r"""'[^']*'|"(?:[^"\\]|\\.)*["]"""
_ARGUMENTS = Inside(("arguments",))  # The entry in `via` of a command that is spelled by another's arguments.
# A quoted argument is a message, a prompt or a search if one of these comes before it, or if it has one of `_PROSE`.
_TEXT_WORDS = frozenset(
    """m t d p k q b g message msg title body description desc prompt text query note notes reason comment summary
    subject content name grep pattern filter search find create add new update edit close commit describe ask chat log
    remember""".split()  # noqa: SIM905
)
_TEXT_CMDLETS = ("write-", "read-", "get-", "set-", "add-", "show-", "select-", "where-", "send-", "test-")
_PROSE = frozenset(
    "an the is are was were be to of on for with from that this it not and or when why how what after".split()  # noqa: SIM905
)
_PRINTERS = ("echo", "print", "write-host", "write-output")


def guess(state: State, index: int, action: Action) -> None:
    """Follow an action, and keep the commands that it finds as guesses."""
    start, error_count = len(state.commands), len(state.errors)
    known = dict(state.written_files), state.doubts_all_values, state.uncertain_branches
    subshell(state, action)
    state.written_files, state.doubts_all_values, state.uncertain_branches = known
    guesses = list(state.commands[index].guesses)
    for command in state.commands[start:]:
        guesses += [each._replace(guessed=True, guesses=()) for each in (command, *command.guesses)]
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
    inner = context.replace(stdout=None)
    if starts or lines:
        guess(state, index, partial(_follow, state, argv, starts, lines, inner))
    if argv[0].startswith(_TEXT_CMDLETS):
        return
    for line in _quoted_lines(argv[first:]):
        if line not in lines:
            guess(state, index, partial(_follow_line, state, line, _ARGUMENTS, inner))


def _follow(state: State, argv: list[str], starts: list[int], lines: list[str], context: Context) -> None:
    tried: set[str] = set()
    for count, start in enumerate(starts):
        program = program_name(argv[start])
        if count < _MAX_STARTS or argv[start - 1] == "--" or (is_known(program) and program not in tried):
            subshell(state, partial(launch_through, state, _ARGUMENTS, argv[start:], context))
        if count >= _MAX_STARTS:
            tried.add(program)
    if len(starts) > _MAX_STARTS:  # A rule is asked about if the other words hold all of its pattern.
        state.mark_unread(state.record(["sh", *argv[starts[_MAX_STARTS] :]], Context().through(_ARGUMENTS)))
    for line in lines:
        _follow_line(state, line, (argv[0],), context)


def _follow_line(state: State, line: str, step: tuple[str, ...], context: Context) -> None:
    from hookline.shell.bash.scripts import run_in_new_shell

    run_in_new_shell(state, line, step, context, state.record((), context))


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
    for word in words:
        if word.lstrip('{" ').startswith("command") and " " in word:
            values += _listed_commands(word)
    return [value for value in values if " " in value]


def _listed_commands(word: str) -> list[str]:
    """The lines in `commands=["a", "b"]`, `commands=a` or `{"commands": ["a"]}`, as `aws ssm` takes them."""
    found = re.search(r'(?s)commands?"?\s*[=:]\s*\[?\s*(.*)', word)
    if not found:
        return []
    if not found[1].startswith(("'", '"')):
        return found[1].removesuffix("]").split(",")
    return [text[1:-1].replace('\\"', '"') for text in re.findall(_STRING, found[1])]


def _quoted_lines(words: list[str]) -> list[str]:
    """The arguments that have the look of a shell line, as in `some-tool 'git push'`."""
    lines = []
    for before, word in pairwise(["", *words]):
        if word in _TEXT_WORDS and not before.startswith("-"):  # A subcommand, as in `bd create TITLE`.
            break
        if " " not in word or not (word[0].islower() or word.startswith(("./", "/"))):
            continue
        is_text_option = before.startswith("-") and before.lstrip("-").lower() in _TEXT_WORDS
        if not is_text_option and not _reads_as_prose(word):
            lines.append(word)
    return lines


def _reads_as_prose(text: str) -> bool:
    """Only the first command counts, up to any quote, because a later one may hold a message of its own."""
    start = re.split(r"""[;&|'"\n]""", text, maxsplit=1)[0]
    return not _PROSE.isdisjoint(start.split()[1:])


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
