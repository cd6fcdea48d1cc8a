"""What reading a shell line gives back, and helpers for its words."""

import posixpath
import re
from functools import lru_cache

from hookline.base import system
from hookline.base.pattern_syntax import plain_name
from hookline.base.quick_typing import NamedTuple

_EXPANSION_STARTS = "$`{…"
# A translation from PowerShell or cmd has notes that look like commands with these names. See `bash.notes`.
WRITTEN_AS = "#written-as"
OR_SCRIPT = "#or-script"


class TooDeep(ValueError):
    """The line nests too deeply, or would take too much work to read."""


class Unknown(str):
    """A word whose value cannot be known from the line. Its known parts are expanded, and the rest is as written."""

    __slots__ = ()

    def __repr__(self) -> str:
        return f"Unknown({str(self)!r})"


class Glob(str):
    """A word with an unquoted wildcard, which the shell would match against the file system."""

    __slots__ = ()


class WindowsGlob(Glob):
    """A wildcard of PowerShell or cmd on Windows, where `*` also matches a name that starts with a dot."""

    __slots__ = ()


class Inside(tuple[str, ...]):
    """An entry of `Command.via` that says where the command was found, such as a script or a function.

    Other entries are the words of a wrapper, such as `uv run`.
    """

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
    """For an interpreter such as Python, the program text that the line gives it. For `patch`, the patch."""
    script: str = ""
    """For an interpreter that is given no program text, the file that it runs."""
    silenced: bool = False
    """Its standard output goes to /dev/null."""
    elsewhere: bool = False
    """It runs on another machine or in a container, so its relative paths are not files of the project."""
    guesses: tuple["Command", ...] = ()
    """What it may run, as `some-tool git push` may run `git push`. Also its usual spelling, which is not `guessed`."""
    guessed: bool = False
    """It is one of another command's `guesses`, so it may not run at all."""

    @property
    def program(self) -> str:
        """The name of what is run, without its folder, `@version` or `.exe`."""
        if not self.argv:
            return ""
        return program_name(self.argv[0])

    @property
    def bare(self) -> bool:
        """Whether it is fully known, with no wrapper, path, assignment or write redirection."""
        if not self.argv or not self.cwd or self.runs_unknown_text:
            return False
        if "/" in self.argv[0] or self.via or self.env:
            return False
        if any(redirect.writes or isinstance(redirect.target, Unknown) for redirect in self.redirects):
            return False
        return not any(isinstance(word, Unknown) for word in self.argv)


class Reading(NamedTuple):
    """The commands of a line, in the order in which they would run."""

    commands: tuple[Command, ...]
    error: str | None = None
    """Why some of the text did not parse. The commands that were found anyway are kept."""
    texts: tuple[str, ...] = ()
    """The line, and each script that was followed."""

    @property
    def guesses(self) -> list[Command]:
        """The commands that the line may also run. They are not among `commands`."""
        return [guess for command in self.commands for guess in command.guesses]

    def mentions(self, program: str) -> bool:
        """Whether the line, or a script that was followed, holds this name as a word, or a variable named after it."""
        return any(holds_word(text, program) or _holds_variable(text, program.upper()) for text in self.texts)


def _holds_variable(text: str, name: str) -> bool:
    """As in `$KUBECTL` or `${KUBECTL_BIN}`."""
    return name in text and bool(re.search(rf"\$\{{?{re.escape(name)}(_BIN|_CMD|_EXE|_PATH)?\b", text))


@lru_cache(maxsize=64, typed=True)  # a call asks this about twenty times
def program_name(word: str) -> str:
    """A command's first word, without its folder, `@version` or `.exe`. It stays `Unknown` if the name is not known."""
    name = word.rpartition("/")[2]
    if isinstance(word, Unknown) and ("/" not in word or shows_expansion(name)):
        return word
    # A leading @ is an npm scope, not a version.
    return plain_name(name.partition("@")[0] or name)


def could_match(glob: str, word: Unknown) -> bool:
    """Whether some value of the word may match the glob. Only the known text at its start can rule that out."""
    known, wanted = _text_before(word, _EXPANSION_STARTS), _text_before(glob, "*?[")
    if known == word:  # Nothing shows which part is unknown.
        return True
    return wanted.startswith(known) or (wanted != glob and known.startswith(wanted))


def _text_before(text: str, characters: str) -> str:
    for character in characters:
        text = text.partition(character)[0]
    return text


def shows_expansion(text: str) -> bool:
    """Whether this piece of an `Unknown` word holds some of what is unknown, such as `$name`."""
    return not set(text).isdisjoint("$`)}…")


def same_kind(word: str, text: str) -> str:
    """Mark text that was made from `word` as `Unknown` or `Glob`, if the word is."""
    return type(word)(text)


def absolute_path(word: str, cwd: str | None) -> str | None:
    """The normalised path that a word names, or None if that depends on a folder that is not known."""
    if system.IS_WINDOWS:
        from hookline.base.system.windows_paths import path_in_shell  # other systems do not load it

        return path_in_shell(word, cwd)
    if not word.startswith("/"):
        if not cwd or not word:
            return None
        word = f"{cwd}/{word}"
    return "/" + posixpath.normpath(word).lstrip("/")  # POSIX lets a path keep two leading slashes.


def join_path(folder: str, word: str) -> str:
    """Like `os.path.join`, but it also knows the ways in which a word names a path on Windows, such as /c/work."""
    if not system.IS_WINDOWS:
        return posixpath.join(folder, word)
    path = absolute_path(word or ".", folder) or word
    if word.endswith(("/", "\\")):  # `link/` is not the link, but where it leads
        return path.rstrip("/\\") + "/"
    return path


def path_as_value(word: str, cwd: str | None) -> str | None:
    """The same path as the shell holds it in a variable such as `$PWD`: with forward slashes, also on Windows."""
    path = absolute_path(word, cwd)
    if path and system.IS_WINDOWS:
        return system.with_slashes(path)
    return path


def holds_word(text: str, word: str) -> bool:
    """Whether the text holds this word, and not only as a part of a longer name."""
    if not word:
        return False
    start = text.find(word)
    while start >= 0:
        end = start + len(word)
        before, after = text[start - 1 : start], text[end : end + 1]
        # A dash joins two names into one, except in `${TOOL:-name}`.
        joined = before.isalnum() or before == "_" or (before == "-" and text[start - 2 : start - 1].isalnum())
        if not (joined or after.isalnum() or after in ("_", "-")):
            return True
        start = text.find(word, end)
    return False
