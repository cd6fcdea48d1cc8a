"""The files whose names a pipeline may print, as in `grep -rl old src | xargs sed -i …`."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator, Sequence
from fnmatch import fnmatchcase

from hookline.base.folders import TooManyEntries, listing
from hookline.base.globs import PossiblePath, Unlisted
from hookline.base.quick_typing import TypeAlias
from hookline.base.system import with_slashes
from hookline.shell import wildcards
from hookline.shell.find import Find
from hookline.shell.model import Command, Glob, Unknown, absolute_path
from hookline.shell.options import ALIASES, Arguments, arguments, workdir

MAX_FILES = 5000  # Past this many, each folder that is left stands for all of its files.
_MAX_BYTES = 1_000_000  # A longer file is taken to match.
_SKIPPED_FOLDERS = (".git", "node_modules", ".venv", "__pycache__")
_TYPES_BY_SUFFIX = ("py", "ts", "js", "go", "java", "json", "css", "sql")  # Values of `rg --type`.
_LIST_FLAGS = ("-l", "--files-with-matches", "--name-only")
# An escape, a class, a group or a character that may be left out: all that need not stand in the text as it is written.
_NOT_LITERAL = r"\\?\{[\d,]*\\?\}|\[[^]]*\]+|\\\w|.\\?[?*]|.(?=\\?\{)|\W"
_Test: TypeAlias = Callable[[str], bool]


def listed_by(pipeline: Sequence[Command]) -> list[str]:
    """Each is a `PossiblePath` or an `Unlisted`. It is empty if the first command is not known to list files."""
    first, *filters = pipeline
    folder = workdir(first)
    if not folder:
        return []
    tests = [test for command in filters for test in _later_tests(command, folder)]
    paths = _listed(first, folder)
    return [path for path in paths if isinstance(path, Unlisted) or all(test(path) for test in tests)]


def _listed(command: Command, folder: str) -> Iterator[str]:
    program, given = ALIASES.get(command.program, command.program), arguments(command)
    if program == "git" and given.operands:
        program, given = f"git {given.operands[0]}", given._replace(operands=given.operands[1:])
    if program == "find":
        return _found(command, folder)
    if program == "ls":
        return _ls(given, folder)
    if program in ("fd", "fdfind"):
        return _fd(given, folder)
    if program == "git ls-files" and not given.has("-o", "--others", "-m", "--modified", "-d", "--deleted"):
        return _with_pathspecs(given.operands, folder, lambda path: True)
    if program == "rg" and given.has("--files"):
        return _walk(_paths(given.operands, folder), _file_filter(given), hidden=False)
    if program in ("grep", "rg", "ag", "git grep") and given.has(*_LIST_FLAGS):
        return _search(program, given, folder)
    return iter(())


def _paths(words: Sequence[str], folder: str) -> list[str]:
    paths = []
    for word in words or ["."]:
        if isinstance(word, Glob):
            paths += wildcards.expand(word, folder)[0]
        elif not isinstance(word, Unknown):
            paths.append(absolute_path(word, folder) or folder)
    return paths


def _walk(starts: list[str], test: _Test, hidden: bool) -> Iterator[str]:
    """The files at any depth that pass the test, nearest first."""
    yield from (PossiblePath(path) for path in starts if os.path.isfile(path) and test(path))
    folders = list(filter(os.path.isdir, starts))
    count = 0
    for folder in folders:  # The list grows as it is walked.
        if count > MAX_FILES:
            yield Unlisted.of(folder, folder, sure=False)
            continue
        names, subfolders = listing(folder)
        count += len(names)
        for name in names:
            path = os.path.join(folder, name)
            if name in _SKIPPED_FOLDERS or (name.startswith(".") and not hidden):
                continue
            if name in subfolders:
                folders.append(path)
            elif test(path):
                yield PossiblePath(path)


def _found(command: Command, folder: str) -> Iterator[str]:
    find = Find(command.argv)
    find.replace_printing(("-ls",))
    actions = [term for term in find.terms if term == ("-ls",) or "{}" in term]
    for start in find.starts:
        for top in _paths([start], folder):
            try:
                yield from (PossiblePath(path) for path, _ in find.reached(start, top, actions))
            except TooManyEntries:
                yield Unlisted.of(top, top, sure=False)


def _ls(given: Arguments, folder: str) -> Iterator[str]:
    for path in _paths(given.operands, folder):
        if os.path.isdir(path) and not given.has("-d"):
            names = [name for name in listing(path)[0] if given.has("-a", "-A") or not name.startswith(".")]
            yield from (PossiblePath(os.path.join(path, name)) for name in names)
        else:
            yield PossiblePath(path)


def _fd(given: Arguments, folder: str) -> Iterator[str]:
    suffixes = tuple("." + suffix.lstrip(".") for suffix in given.values("-e", "--extension")) or ("",)
    may_match = _may_match(given.operands[:1])

    def test(path: str) -> bool:
        return path.endswith(suffixes) and may_match(os.path.basename(path))

    return _walk(_paths(given.operands[1:], folder), test, hidden=given.has("-H", "--hidden", "-u"))


def _with_pathspecs(pathspecs: Sequence[str], folder: str, test: _Test) -> Iterator[str]:
    """To git, a `*` also matches a slash."""
    globs = [os.path.join(folder, word) for word in pathspecs if "*" in word]
    names = [word for word in pathspecs if "*" not in word]
    if names or not globs:
        yield from _walk(_paths(names, folder), test, hidden=True)
    if globs:
        yield from _walk([folder], lambda path: _fits_any(path, globs) and test(path), hidden=True)


def _search(program: str, given: Arguments, folder: str) -> Iterator[str]:
    patterns, places = given.values("-e", "--regexp"), given.operands
    if not patterns:
        patterns, places = list(places[:1]), places[1:]
    is_included, may_match = _file_filter(given), _may_match(patterns)

    def test(path: str) -> bool:
        return is_included(path) and (given.has("-v") or _may_hold(path, may_match))

    if program == "git grep":
        return _with_pathspecs(places, folder, test)
    return _walk(_paths(places, folder), test, hidden=program == "grep" or given.has("--hidden"))


def _file_filter(given: Arguments) -> _Test:
    globs = [os.path.basename(glob) for glob in given.values("--include", "-g", "--glob") if not glob.startswith("!")]
    types = given.values("-t", "--type")
    if not globs and set(types).issubset(_TYPES_BY_SUFFIX):
        globs = [f"*.*{name}*" for name in types]
    if not globs or "{" in "".join(globs):
        globs = ["*"]
    excluded = [f"*/{name}/*" for name in given.values("--exclude-dir")]
    excluded += [f"*/{name}" for name in given.values("--exclude")]
    return lambda path: _fits_any(os.path.basename(path), globs) and not _fits_any(path, excluded)


def _fits_any(text: str, globs: Sequence[str]) -> bool:
    return any(fnmatchcase(with_slashes(text), with_slashes(glob)) for glob in globs)


def _may_hold(path: str, may_match: _Test) -> bool:
    if not os.path.isfile(path):  # Opening a FIFO would block.
        return False
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            text = file.read(_MAX_BYTES)
    except OSError:
        return False
    return len(text) == _MAX_BYTES or may_match(text)


def _may_match(patterns: Sequence[str]) -> _Test:
    """A test that holds for each text that a pattern matches, in any dialect: the text has the pattern's words."""
    if not patterns or any(isinstance(each, Unknown) for each in patterns):
        return lambda text: True
    patterns = [re.sub(r"\(.*\)\\?[?*{]", " ", pattern) for pattern in patterns]  # A group that may be left out.
    choices = [re.split(_NOT_LITERAL, choice.lower()) for pattern in patterns for choice in pattern.split("|")]

    def test(text: str) -> bool:
        text = text.lower()
        return any(all(word in text for word in words) for words in choices)

    return test


def _later_tests(command: Command, folder: str) -> list[_Test]:
    """What a later command of the pipeline asks of a file, as `grep .py` or PowerShell's `-like *.py` does."""
    argv, given = command.argv, arguments(command)
    if "-like" in argv[:-1]:
        glob = argv[argv.index("-like") + 1].lower()
        return [lambda path: fnmatchcase(os.path.basename(path).lower(), glob)]
    if "-eq" in argv[:-1] and "." in argv[argv.index("-eq") + 1]:  # A name or an extension.
        end = argv[argv.index("-eq") + 1].lower()
        return [lambda path: path.lower().endswith(end)]
    patterns = given.values("-e", "--regexp") or given.operands[:1]
    if command.program not in ("grep", "egrep", "rg") or not patterns or given.has("-f", "--file", "-L"):
        return []
    may_match = _may_match(patterns)
    if any(step[:1] == ("xargs",) for step in command.via):  # It searches the files, and not their names.
        return [lambda path: given.has("-v") or _may_hold(path, may_match)]
    if given.has("-v"):
        return [lambda path: given.has("-x", "-w") or patterns[0] not in os.path.relpath(path, folder)]
    if "/" in "".join(patterns):
        return [may_match]
    return [lambda path: may_match(os.path.relpath(path, folder))]
