"""Reads a `find` command, and checks the files that it may hand to another program."""

import os
import re
from fnmatch import fnmatchcase

from hookline.packs.readonly import options, programs
from hookline.packs.readonly.places import Places, walk
from hookline.packs.readonly.refusal import NotApproved
from hookline.packs.readonly.syntax import refuse_wildcards

_SPLIT_BY_XARGS = re.compile(r"""[\s'"\\]""")


class Find:
    def __init__(self, words: list[str]) -> None:
        start = next((position for position, word in enumerate(words) if word.startswith(tuple("-(!"))), len(words))
        self.folders = words[:start] or ["."]
        self.tests: list[tuple[str, str]] = []  # each with its value
        self.command: list[str] = []  # after `-exec`, without the `{}`
        refuse_wildcards(words[start:])
        known = options.table(programs.FIND_TESTS)
        rest = iter(words[start:])
        for word in rest:
            if word == "-exec":
                self.command = _command(list(rest))
                break
            if word not in known:
                raise NotApproved(f"`find {word}` is not on the list")
            value = next(rest, "") if known[word] else ""
            if re.match(r"-\D", value):
                raise NotApproved(f"`{word}` has no plain value")
            self.tests.append((word, value))

    def check_prints_only_names(self, with_nulls: bool) -> None:
        actions = [test for test, _ in self.tests if test in ("-print", "-print0", "-printf", "-ls")]
        expected = [["-print0"]] if with_nulls else [[], ["-print"]]
        if self.command or actions not in expected or (actions and self.tests[-1][0] != actions[0]):
            raise NotApproved("it is not certain what `find` gives to `xargs`")

    def check_found_files(self, places: Places, cwd: str) -> None:
        """The other program follows links, and `xargs` splits a name at its spaces."""
        wanted = self._wanted_name()
        for word in self.folders:
            for folder in places.paths(word, cwd):
                found = [folder]
                if os.path.isdir(folder):
                    found += (entry.path for entry in walk(folder) if fnmatchcase(entry.name.lower(), wanted))
                for path in found:
                    if not self.command and _SPLIT_BY_XARGS.search(path.removeprefix(os.path.join(cwd, ""))):
                        raise NotApproved(f"`xargs` may split the name {path}")
                    places.check_contents(path)
            if not self.command and _SPLIT_BY_XARGS.search(word):
                raise NotApproved(f"`xargs` may split the name {word}")

    def _wanted_name(self) -> str:
        """A pattern that the name of every file that is found fits, in lower case."""
        if any(test in ("-o", "-or", "(") for test, _ in self.tests):
            return "*"
        previous = ""
        for test, value in self.tests:
            if test in ("-name", "-iname") and previous not in ("!", "-not") and re.fullmatch(r"[\w.*-]+", value):
                return value.lower()
            previous = test
        return "*"


def _command(words: list[str]) -> list[str]:
    command, end = words[:-2], words[-2:]
    if not command or end not in (["{}", "+"], ["{}", ";"]) or any("{}" in word or word == ";" for word in command):
        raise NotApproved("only `-exec PROGRAM … {} +` at the end of `find` is on the list")
    return command
