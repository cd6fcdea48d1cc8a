"""What a `find` deletes or changes. Its expression is tried on the files that are there now."""

from __future__ import annotations

import posixpath
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import takewhile

from hookline.base.fit import Fit
from hookline.base.folders import Entry, Reader, TooManyEntries, is_subfolder
from hookline.shell.find_predicates import FileTest, Start, prepare

_MOST_PATHS_OF_A_PART = 1000  # of a tree that is too large. Each hook with `path` would go through all of them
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

        Raises `TooManyEntries` after the nearest paths. The caller then has the whole folder stand for the rest.
        """
        found = []
        try:
            for each in self._walk(start, top, actions):
                found.append(each)
        except TooManyEntries:
            yield from found[:_MOST_PATHS_OF_A_PART]
            raise
        yield from found

    def _walk(self, start: str, top: str, actions: Sequence[Term]) -> Iterator[tuple[str, Fit]]:
        reader = Reader()
        first = Start(top, start)
        trials = _Trials(self.terms, actions, first)
        min_depth, max_depth = self.depth_limit("-mindepth", 0), self.depth_limit("-maxdepth", 1000)
        waiting: deque[tuple[str, int]] = deque()  # folders, each with the depth of what is in it
        entries: Sequence[Entry] = [first]
        depth = 0
        while True:
            results = [_NOT_TRIED] * len(entries)
            if depth >= min_depth:
                results = trials.run_on(entries)
            for entry, trial in zip(entries, results, strict=True):
                if trial.reaches_action:
                    yield entry.path, trial.reaches_action
                if depth < max_depth and not trial.is_pruned and is_subfolder(entry):
                    waiting.append((entry.path, depth + 1))
            if not waiting:
                return
            folder, depth = waiting.popleft()
            entries = reader.entries(folder)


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
    """Runs an expression on one file. Each step is given `reached`, which says whether `find` would get that far.

    `answers` says which tests hold for the file. A test that is not among them, such as `-mtime`, may hold.
    """

    def __init__(self, terms: list[Term], actions: Sequence[Term], answers: Mapping[Term, bool]) -> None:
        self._left = terms[::-1]
        self._actions = actions
        self._answers = answers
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
            return self._test(term)
        return Fit.YES

    def _test(self, term: Term) -> Fit:
        if term not in self._answers:
            return Fit.MAYBE
        if self._answers[term]:
            return Fit.YES
        return Fit.NO


_NOT_TRIED = _Trial([], [], {})


class _Trials:
    """Most files give the same answers to the tests, so the expression is run only once for each set of answers."""

    def __init__(self, terms: list[Term], actions: Sequence[Term], start: Start) -> None:
        self._terms = terms
        self._actions = actions
        self._tests: dict[Term, FileTest] = {}
        for term in terms:
            test = prepare(term[0], term[-1], start)
            if test:
                self._tests[term] = test
        self._with_answers = lru_cache(1000)(self._run)

    def run_on(self, entries: Sequence[Entry]) -> list[_Trial]:
        if not self._tests:
            return [self._with_answers()] * len(entries)
        answers_by_test = [map(test, entries) for test in self._tests.values()]
        return list(map(self._with_answers, *answers_by_test))

    def _run(self, *answers: bool) -> _Trial:
        trial = _Trial(self._terms, self._actions, dict(zip(self._tests, answers, strict=True)))
        trial.run()
        return trial


def _opposite(fit: Fit) -> Fit:
    return Fit(Fit.YES - fit)
