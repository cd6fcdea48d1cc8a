"""What reading a shell line gives back."""

from typing import NamedTuple

MAX_DEPTH = 100


class TooDeep(ValueError):
    """The line nests too deeply, or would take too much work to read."""


class Unknown(str):
    """A word whose value the line does not fix: what is known is expanded, the rest is as written."""

    __slots__ = ()

    def __repr__(self) -> str:
        return f"Unknown({str(self)!r})"


class Glob(str):
    """A word with an unquoted wildcard, which the shell would match against the file system."""

    __slots__ = ()


class Inside(tuple[str, ...]):
    """An entry of `Command.via` that names a script, a function or the like, and is no prefix to run again."""

    __slots__ = ()


class Redirect(NamedTuple):
    """A redirection. `op` is without its descriptor; the target of a heredoc is its delimiter."""

    op: str
    target: str

    @property
    def writes(self) -> bool:
        if self.op == ">&":  # `>&2` duplicates a descriptor, but `>&log` is a spelling of `&>log`.
            return self.target != "-" and not self.target.removesuffix("-").isdigit()
        return self.op in (">", ">>", ">|", "&>", "&>>", "<>")


class Command(NamedTuple):
    """One command that a line would execute."""

    argv: tuple[str, ...]
    """Empty for a bare redirection or assignment."""
    cwd: str | None
    redirects: tuple[Redirect, ...] = ()
    env: tuple[tuple[str, str], ...] = ()
    """The variables that the line assigns for it or has exported."""
    via: tuple[tuple[str, ...], ...] = ()
    """What it is run through, outermost first: a wrapper's own words, or an `Inside`."""
    fed_by: tuple["Command", ...] = ()
    """The commands whose output reaches it, directly or not. The list is flat: their own `fed_by` is empty."""
    runs_unknown_text: bool = False
    """It is a shell or an interpreter, and some of the program that it will run could not be read."""
    source: str = ""
    """For an interpreter such as Python, the program text that the line gives it."""
    script: str = ""
    """Or else the file that it runs."""
    silenced: bool = False
    """Its standard output goes to /dev/null."""

    @property
    def program(self) -> str:
        """The name of what is run, without its folder or `@version`."""
        return program_name(self.argv[0]) if self.argv else ""

    @property
    def launcher(self) -> tuple[str, ...]:
        """The words that start the same program in the same way again, such as `uv run cxas`."""
        words = self.argv[:1]
        for step in reversed(self.via):
            if isinstance(step, Inside):
                break
            words = step + words
        return words

    @property
    def bare(self) -> bool:
        """Whether it is fully known, with no wrapper, path, assignment or write redirection."""
        if not self.argv or "/" in self.argv[0] or self.via or self.env or self.runs_unknown_text or not self.cwd:
            return False
        words = (*self.argv, *(redirect.target for redirect in self.redirects))
        return not (any(isinstance(word, Unknown) for word in words) or any(r.writes for r in self.redirects))


class Reading(NamedTuple):
    """The commands of a line, in the order in which they would run."""

    commands: tuple[Command, ...]
    error: str | None = None
    """Why some of the text did not parse. The commands that were found anyway are kept."""
    texts: tuple[str, ...] = ()
    """The line, and each script that was followed."""

    def mentions(self, program: str) -> bool:
        """Whether the line, or a script that was followed, holds this name as a word."""
        return any(holds_word(text, program) for text in self.texts)


def program_name(word: str) -> str:
    if "/" not in word and "@" not in word:
        return word
    name = word.rpartition("/")[2]
    if isinstance(word, Unknown) and ("/" not in word or any(mark in name for mark in "$`)}…")):
        return word
    # A leading @ is an npm scope, not a version.
    return name.partition("@")[0] or name


def holds_word(text: str, word: str) -> bool:
    start = text.find(word) if word else -1
    while start >= 0:
        end = start + len(word)
        before, after = text[start - 1 : start], text[end : end + 1]
        # A dash joins two names into one, except in `${TOOL:-name}`.
        joined = before.isalnum() or before == "_" or (before == "-" and text[start - 2 : start - 1].isalnum())
        if not (joined or after.isalnum() or after in ("_", "-")):
            return True
        start = text.find(word, end)
    return False
