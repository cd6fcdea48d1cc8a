"""What a `find` deletes or changes. Its expression is tried on the files that are there now."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from fnmatch import fnmatchcase
from itertools import takewhile

from hookline.base.fit import Fit
from hookline.base.folders import Reader, listing
from hookline.shell.model import Unknown

_LEADING_LETTERS = "HLPEXdsxO0123456789"  # of the options that GNU and BSD take before the folders
_EXEC_ACTIONS = ("-exec", "-execdir", "-ok", "-okdir")
# These pick no files out. The numbers say how many values follow.
_ALWAYS_TRUE = {"-mindepth": 1, "-maxdepth": 1, "-regextype": 1, "-printf": 1, "-fprint": 1, "-fprintf": 2, "-fls": 1}
_ALWAYS_TRUE |= dict.fromkeys(("-depth", "-d", "-xdev", "-mount", "-follow", "-noleaf", "-daystart", "-true"), 0)
_ALWAYS_TRUE |= dict.fromkeys(("-print", "-print0", "-ls", "-ignore_readdir_race", "-warn", "-nowarn"), 0)
_OTHERS_WITHOUT_VALUE = {"-delete", "-prune", "-empty", "-false", "-quit", "-nouser", "-nogroup"}
_OTHERS_WITHOUT_VALUE |= {"-readable", "-writable", "-executable"}
_OPERATORS = {"(": "(", ")": ")", "!": "!", "-not": "!", "-o": "-o", "-or": "-o", ",": ",", "-a": "-a", "-and": "-a"}

Term = tuple[str, ...]
"""A test, an action or an operator, with its values."""


class Find:
    def __init__(self, argv: Sequence[str]) -> None:
        words = list(argv[1:])
        starts = _take_leading_options(words)
        while words and not words[0].startswith("-") and words[0] not in _OPERATORS:
            starts.append(words.pop(0))
        self.starts = tuple(starts or ["."])
        self.terms = list(_terms(iter(words)))

    def replace_printing(self, action: Term) -> None:
        """Run the action on each file whose name would be printed."""
        terms = [action if term in (("-print",), ("-print0",)) else term for term in self.terms]
        if action in terms:
            self.terms = terms
        elif not any(map(command_of, terms)):  # With no action, it prints each file that the expression holds for.
            self.terms = [("(",), *terms, (")",), action]

    def depth_limit(self, name: str, default: int) -> int:
        for term in self.terms:
            if term[0] == name and term[1].isdecimal() and len(term[1]) < 9:
                return int(term[1])
        return default

    def deletes_everything(self) -> bool:
        """Whether it deletes all files or all folders, with no test that picks some out."""
        kinds: list[str] = []
        for term in self.terms:
            if deletes(term):
                leaves_subfolders = kinds == ["f"] and self.depth_limit("-maxdepth", 0) == 1
                return kinds in ([], ["f"], ["d"]) and not leaves_subfolders
            if term[0] == "-type":
                kinds.append(term[1])
            elif term not in (("-name", "*"), ("-a",)) and term[0] not in (*_ALWAYS_TRUE, *_EXEC_ACTIONS):
                return False
        return False

    def reached(self, start: str, top: str, actions: Sequence[Term]) -> Iterator[tuple[str, Fit]]:
        """Each path under `top` that one of the actions is run on, and how sure that is. `start` is `top` as written.

        Raises `TooManyEntries`.
        """
        reader = Reader()
        min_depth, max_depth = self.depth_limit("-mindepth", 0), self.depth_limit("-maxdepth", 1000)
        entries = [(top, start, os.path.isdir(top), 0)]
        for path, shown, is_folder, depth in entries:  # The list grows as it is walked.
            trial = _Trial(self.terms, actions, path, shown, is_folder)
            if depth >= min_depth:
                trial.run()
            if trial.reaches_action:
                yield path, trial.reaches_action
            if is_folder and depth < max_depth and not trial.is_pruned:
                names, subfolders = reader.listing(path)
                folders = set(subfolders)
                for name in names:
                    entries.append((os.path.join(path, name), posixpath.join(shown, name), name in folders, depth + 1))


def deletes(term: Term) -> bool:
    words = command_of(term)
    return term == ("-delete",) or ("{}" in words and posixpath.basename(words[0]) == "rm")


def command_of(term: Term) -> Term:
    """The command of an action such as `-exec`. It is empty for any other term."""
    if term[0] in _EXEC_ACTIONS:
        return term[1:]
    return ()


def _take_leading_options(words: list[str]) -> list[str]:
    """Remove the options before the folders. Return the folders that BSD's `-f` names among them."""
    starts = []
    while words and words[0].startswith("-"):
        if words[0] in ("-f", "-D") and len(words) > 1:
            option, value = words.pop(0), words.pop(0)
            if option == "-f":
                starts.append(value)
        elif words[0] == "--" or set(words[0][1:]).issubset(_LEADING_LETTERS):
            words.pop(0)
        else:
            break
    return starts


def _terms(words: Iterator[str]) -> Iterator[Term]:
    for word in words:
        if word in _OPERATORS:
            yield (_OPERATORS[word],)
        elif word in _EXEC_ACTIONS:
            yield (word, *takewhile(lambda each: each not in (";", "+"), words))
        elif word in _OTHERS_WITHOUT_VALUE or not word.startswith("-"):
            yield (word,)
        else:
            yield (word, *(next(words, "") for _ in range(_ALWAYS_TRUE.get(word, 1))))


class _Trial:
    """Runs an expression on one file. Each step is given `reached`, which says whether `find` would get that far."""

    def __init__(self, terms: list[Term], actions: Sequence[Term], path: str, shown: str, is_folder: bool) -> None:
        self._left = terms[::-1]
        self._actions = actions
        self._path, self._shown, self._is_folder = path, shown, is_folder
        self.reaches_action = Fit.NO
        self.is_pruned = False

    def run(self) -> None:
        while self._left:
            self._any_of(Fit.YES)
            del self._left[-1:]  # a comma, or a bracket that was never opened

    def _any_of(self, reached: Fit) -> Fit:
        result = self._all_of(reached)
        while self._left and self._left[-1] == ("-o",):
            self._left.pop()
            result = max(result, self._all_of(min(reached, _opposite(result))))
        return result

    def _all_of(self, reached: Fit) -> Fit:
        result = Fit.YES
        while self._left and self._left[-1][0] not in ("-o", ")", ","):
            result = min(result, self._one(min(reached, result)))
        return result

    def _one(self, reached: Fit) -> Fit:
        term = self._left.pop()
        if term == ("!",) and self._left:
            return _opposite(self._one(reached))
        if term == ("(",):
            result = self._any_of(reached)
            del self._left[-1:]
            return result
        if not reached:
            return Fit.NO
        if term in self._actions:
            self.reaches_action = max(self.reaches_action, reached)
        elif term == ("-prune",):
            self.is_pruned = reached is Fit.YES
        elif term[0] not in _ALWAYS_TRUE and term != ("-a",):
            return self._test(term[0], term[-1])
        return Fit.YES

    def _test(self, name: str, value: str) -> Fit:
        """A test that is not worked out here, such as `-mtime`, may hold."""
        if name in ("-regex", "-iregex"):
            return self._fit_regex(value, ignores_case=name == "-iregex")
        if name not in _TESTS or isinstance(value, Unknown):
            return Fit.MAYBE
        if _TESTS[name](self, value):
            return Fit.YES
        return Fit.NO

    def _fit_regex(self, regex: str, ignores_case: bool) -> Fit:
        """Only what the dialects share is worked out, and nothing that could take long to try."""
        if (
            isinstance(regex, Unknown)
            or re.search(r"\[:|\{|\)[*+]|\\[<>]", regex)
            or len(re.findall("[*+]", regex)) > 3
        ):
            return Fit.MAYBE
        try:
            found = re.fullmatch(re.sub(r"\\([()|])", r"\1", regex), self._shown, re.IGNORECASE if ignores_case else 0)
        except re.error:
            return Fit.MAYBE
        if found:
            return Fit.YES
        return Fit.NO

    def _has_name(self, glob: str) -> bool:
        return fnmatchcase(posixpath.basename(self._shown), glob)

    def _has_name_in_any_case(self, glob: str) -> bool:
        return fnmatchcase(posixpath.basename(self._shown).lower(), glob.lower())

    def _has_path(self, glob: str) -> bool:
        return fnmatchcase(self._shown, glob)

    def _has_type(self, letters: str) -> bool:
        if self._is_folder:
            return "d" in letters
        if "f" not in letters and "l" not in letters:
            return False
        return ("l" if os.path.islink(self._path) else "f") in letters

    def _is_empty(self, _: str) -> bool:
        if self._is_folder:
            return listing(self._path) == ([], [])
        try:
            return os.lstat(self._path).st_size == 0
        except (OSError, ValueError):
            return False


_TESTS: dict[str, Callable[[_Trial, str], bool]] = {
    "-name": _Trial._has_name,
    "-iname": _Trial._has_name_in_any_case,
    "-path": _Trial._has_path,
    "-wholename": _Trial._has_path,
    "-type": _Trial._has_type,
    "-empty": _Trial._is_empty,
}


def _opposite(fit: Fit) -> Fit:
    return Fit(Fit.YES - fit)
