"""A rule's `rewrite`: replace the words that `command` matched, and leave the rest of the line as it is written.

The shell reader does not say where in the line a word stands. So each place where the program's name appears is
tried, by reading the line with another name there. The new line is read too, to check that it runs what was meant.
"""

import re
import shlex
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from fnmatch import fnmatchcase
from itertools import dropwhile, takewhile

from hookline.base.pattern_syntax import is_option, split_pattern
from hookline.model.event import HookEvent
from hookline.model.verdict import Verdict, ask, deny, rewrite
from hookline.shell import Command, Fit, Pattern, arguments

MOST_PLACES = 50  # where a program's name appears in one line
_MARKER = "hookline-marker"
_ASSIGNMENT = r"[A-Za-z_]\w*="
_BEFORE_WORD = r"""(?<![^\s;&|(){`'"\\])"""
_AFTER_WORD = r"""(?![^\s;&|()<>`'"}])"""
_WINDOWS_SUFFIX = r"(?:\.(?:exe|cmd|bat))?"
# PowerShell takes `@a` for a variable and `a,b` for a list, and it splits `-a.b` and `-a:b`.
_PLAIN_IN_POWERSHELL = r"--[-\w.:/=+]*|-[-\w=]*|[\w./][-\w.:/=+@]*"
_PLAIN_IN_CMD = r"[-\w.:/=+@,\\]+"

Words = dict[int, list[str]]  # the words that take the place of some of a command's, by their position in argv
Edit = tuple[int, int, str]  # the start and the end of a piece of the line, and its new text


class _CannotRewriteError(Exception):
    """The message says why."""


def rewrite_line(patterns: list[str], replacement: str, event: HookEvent) -> Verdict:
    try:
        changes = list(_changes(patterns, shlex.split(replacement), event))
        if not changes:
            return Verdict()
        return rewrite(command=_new_line(event, changes))
    except _CannotRewriteError as error:
        reason = f"A rule replaces `{patterns[0]}` with `{replacement}`, but cannot do so here, because {error}."
        if "ask" in event.event_type.decisions:
            return ask(f"{reason} Use `{replacement}` there instead.")
        return deny(f"{reason} Use `{replacement}` there instead.")


class _Change:
    def __init__(self, command: Command, words: Words) -> None:
        self.command = command
        self.words = words

    def new_argv(self) -> tuple[str, ...]:
        argv = [new for position, old in enumerate(self.command.argv) for new in self.words.get(position, [old])]
        return tuple(dropwhile(lambda word: re.match(_ASSIGNMENT, word), argv))


def _changes(patterns: list[str], replacement: list[str], event: HookEvent) -> Iterator[_Change]:
    matched_ids = set(map(id, event.matched_commands))
    written_as = {id(guess): command for command in event.commands for guess in command.guesses}
    for matched in event.matched_commands:
        pattern = next((text for text in patterns if Pattern(text).fits(matched) is Fit.YES), None)
        if pattern is None or matched.guessed:
            raise _CannotRewriteError("a part of the line cannot be known until it runs")
        command = written_as.get(id(matched), matched)  # `npm i` matches as `npm install`
        if command is not matched and id(command) in matched_ids:
            continue
        wanted = replacement
        if replacement[0] == command.program:  # `.venv/bin/pytest` stays that copy of the program
            wanted = [command.argv[0], *replacement[1:]]
        words = _new_words(pattern, wanted, command, len(command.argv) - len(matched.argv))
        if not _is_done(command, words, wanted):
            yield _Change(command, words)


def _is_done(command: Command, words: Words, replacement: list[str]) -> bool:
    """A rule that turns `pytest` into `uv run pytest` matches its own result."""
    if any(command.argv[position] not in replacement for position in words):
        return False
    assignments = [f"{name}={value}" for name, value in command.env]
    present = {*assignments, *(word for wrapper in command.via for word in wrapper), *command.argv}
    return present.issuperset(replacement)


def _new_words(pattern: str, replacement: list[str], command: Command, extra_operands: int) -> Words:
    """The new program, operands and flags each go where the old ones were, so that options keep their meaning."""
    _, *rest = split_pattern(pattern)
    operands = [choices for choices in rest if not is_option(choices[0])]
    flags = [choices for choices in rest if is_option(choices[0])]
    operand_positions = _operand_positions(command, operands, extra_operands)
    words: Words = {position: [] for position in operand_positions}
    new_program, new_operands, new_flags = _split_replacement(replacement, command.program)
    words[0] = new_program
    last = max([0, *operand_positions])
    words[last] += new_operands
    if flags:
        without_flags = _without_flags(command, [flag for choices in flags for flag in choices])
        words |= without_flags
        last = max(without_flags)
    words[last] += new_flags
    return words


def _split_replacement(replacement: list[str], program: str) -> tuple[list[str], list[str], list[str]]:
    """The words up to the program, the operands after it, and the words from the first option on."""
    end = 1 + len(list(takewhile(lambda word: re.match(_ASSIGNMENT, word), replacement)))
    if program in replacement:  # as in `uv pip install`
        end = replacement.index(program) + 1
    operands = list(takewhile(lambda word: not is_option(word), replacement[end:]))
    return replacement[:end], operands, replacement[end + len(operands) :]


def _operand_positions(command: Command, wanted: list[tuple[str, ...]], extra: int) -> list[int]:
    operands = arguments(command).operands
    if len(wanted) + extra < 0:
        raise _CannotRewriteError(f"it is spelt `{command.program}`")
    matched = operands[: len(wanted) + extra]
    if command.program in ("make", "gmake"):  # its targets match in any order
        matched = tuple(word for word in operands if any(_matches(choices, word) for choices in wanted))
    # An operand may have the same text as an option's value, so it is found by identity.
    positions = [0]
    for operand in matched:
        later = range(positions[-1] + 1, len(command.argv))
        positions.append(next(position for position in later if command.argv[position] is operand))
    return positions[1:]


def _matches(globs: Iterable[str], word: str) -> bool:
    return any(fnmatchcase(word, glob) for glob in globs)


def _without_flags(command: Command, flags: list[str]) -> Words:
    """What is left of each word that holds one of the flags."""
    names = [flag.partition("=")[0] for flag in flags]
    with_value = [flag.partition("=")[0] for flag in flags if "=" in flag]
    letters = {letter for name in names if not name.startswith("--") for letter in name[1:]}
    given = arguments(command, with_value)
    words: Words = {}
    for position, word in enumerate(takewhile(lambda word: word != "--", command.argv)):
        if not is_option(word) or any(word is value for _, value in given.flags):
            continue
        name, equals, _ = word.partition("=")
        is_cluster = all(given.has(f"-{letter}") for letter in word[1:])
        if _matches(names, name) and equals and name not in with_value:
            raise _CannotRewriteError(f"the value in `{word}` would be lost")
        if _matches(names, name):
            words[position] = []
            if word in with_value:
                words[position + 1] = []
        elif is_cluster and not letters.isdisjoint(word[1:]):
            kept = "".join(letter for letter in word[1:] if letter not in letters)
            words[position] = [f"-{kept}"] if kept else []
    if not words:
        raise _CannotRewriteError("the option is shortened, or is joined to its value")
    return words


def _new_line(event: HookEvent, changes: list[_Change]) -> str:
    by_identity = {_identity(change.command): change for change in changes}
    not_found = Counter(_identity(change.command) for change in changes)
    edits: set[Edit] = set()
    for program in {change.command.argv[0] for change in changes}:
        for place, started in _places(event, program):
            if started and all(identity in by_identity for identity in started):
                not_found -= Counter(started)
                edits.update(_edits(event, place, by_identity[started[0]]))
    line = event.command
    for start, end, text in sorted(edits, reverse=True):
        line = line[:start] + text + line[end:]
    missing = Counter(change.new_argv() for change in changes)
    missing -= Counter(command.argv for command in event.replace(command=line).commands)
    if not_found or missing:
        raise _CannotRewriteError("those words come from a script or a variable, and are not in the line itself")
    return line


def _identity(command: Command) -> Hashable:
    """What tells a command from others with the same program."""
    return command.argv[1:], command.cwd, command.env, command.elsewhere


def _places(event: HookEvent, program: str) -> Iterator[tuple[re.Match[str], list[Hashable]]]:
    """Each place where the name appears in the line, with the commands that it starts."""
    line = event.command
    places = list(_find_word(line, program, 0))
    if event.shell_language != "posix":  # `NPM` and `npm.cmd` are read as `npm`
        name = re.escape(program) + _WINDOWS_SUFFIX
        places = list(re.finditer(rf"""(?i){_BEFORE_WORD}(['"]?){name}\1{_AFTER_WORD}""", line))
    if len(places) > MOST_PLACES:
        raise _CannotRewriteError(f"the line names `{program}` more than {MOST_PLACES} times")
    for place in places:
        marked = event.replace(command=line[: place.start()] + _MARKER + line[place.end() :])
        yield place, [_identity(command) for command in marked.commands if command.argv[:1] == (_MARKER,)]


def _find_word(line: str, word: str, start: int) -> Iterator[re.Match[str]]:
    """Quotes that are around just this word belong to it."""
    return re.compile(rf"""{_BEFORE_WORD}(['"]?){re.escape(word)}\1{_AFTER_WORD}""").finditer(line, start)


def _edits(event: HookEvent, program: re.Match[str], change: _Change) -> Iterator[Edit]:
    line, argv = event.command, change.command.argv
    for position, words in change.words.items():
        place = program
        if position:
            places = list(_find_word(line, argv[position], program.end()))
            same_before = argv[1:position].count(argv[position])
            if same_before >= len(places):
                continue  # the check of the new line finds that it was not replaced
            place = places[same_before]
        if words and event.shell_language != "posix":
            yield place.start(), place.end(), _for_windows(words, place[0], not position, event.shell_language)
        elif words:
            yield place.start(), place.end(), " ".join(map(_quoted, words))
        else:
            yield len(line[: place.start()].rstrip(" \t")), place.end(), ""


def _for_windows(words: list[str], old_text: str, is_program: bool, language: str) -> str:
    if is_program and re.match(_ASSIGNMENT, words[0]):
        raise _CannotRewriteError("this shell cannot set a variable for one command")
    texts = [_quoted_for_windows(word, language) for word in words]
    if is_program and re.fullmatch(rf"(?i){re.escape(words[0])}{_WINDOWS_SUFFIX}", old_text):
        texts[0] = old_text  # `npm.cmd` may run where `npm`, which is `npm.ps1`, may not
    return " ".join(texts)


def _quoted_for_windows(word: str, language: str) -> str:
    if re.fullmatch(_PLAIN_IN_CMD if language == "cmd" else _PLAIN_IN_POWERSHELL, word):
        return word
    if '"' in word or (language == "cmd" and "%" in word):  # how these reach a program depends on the shell's version
        raise _CannotRewriteError(f"`{word}` cannot be quoted safely in this shell")
    if language == "cmd":
        return f'"{word}"'
    return "'" + word.replace("'", "''") + "'"


def _quoted(word: str) -> str:
    assignment = re.match(_ASSIGNMENT, word)
    if assignment:
        return assignment[0] + shlex.quote(word[assignment.end() :])
    return shlex.quote(word)
