"""What the readers of PowerShell and cmd share: how a word, a path and a command are written in a POSIX line."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from itertools import count

from hookline.base import system
from hookline.base.quick_typing import TypeAlias
from hookline.shell.model import OR_SCRIPT, WRITTEN_AS, TooDeep

_MAX_DEPTH = 50
_MAX_CODE_LENGTH = 4_000_000  # A value may be repeated in the translation, so nesting can multiply its size.
_POSIX_KEYWORDS = "if then elif else fi for select while until do done case esac function coproc repeat time"
_FIRST_SLOT = 0xF0000  # Unicode leaves these characters for private use.
_SLOT = "\U000f0000-\U0010ffff"
_WINDOWS_FOLDERS = (
    "APPDATA LOCALAPPDATA TEMP TMP SYSTEMROOT WINDIR SYSTEMDRIVE HOMEDRIVE HOMEPATH PROGRAMFILES PROGRAMDATA PUBLIC"
)


class Expansion(str):
    """A part of a word that is already POSIX text, such as `"$name"`. Any other part is literal text."""

    __slots__ = ()


Word: TypeAlias = tuple[str, ...]
UNKNOWN: Word = (Expansion('"${…}"'),)


class Cursor:
    """A position in a text. Each method scans from there, and leaves the position after what it scanned."""

    blanks = ""
    """A pattern for what may stand between two words of a line."""

    def __init__(self, text: str, depth: int, errors: list[str]) -> None:
        self.text = text
        self.pos = 0
        self.depth = depth
        self.errors = errors

    def descend(self) -> None:
        """Count a level of nesting. The caller takes it off `depth` again."""
        self.depth += 1
        if self.depth > _MAX_DEPTH:
            raise TooDeep(f"the shell line nests more than {_MAX_DEPTH} levels deep; split it into simpler commands")

    def check_size(self, code_length: int) -> None:
        if code_length > _MAX_CODE_LENGTH:
            raise TooDeep("the shell line is too much work to read; split it into simpler commands")

    def match(self, pattern: str) -> re.Match[str] | None:
        """If the pattern matches right here, skip what it matches."""
        found = re.compile(pattern, re.IGNORECASE).match(self.text, self.pos)
        if found:
            self.pos = found.end()
        return found

    def take(self, pattern: str) -> re.Match[str] | None:
        """Like `match`, after any blanks."""
        self.peek()
        return self.match(pattern)

    def peek(self) -> str:
        """Skip blanks, and return the next character ("" at the end)."""
        self.match(self.blanks)
        return self.text[self.pos : self.pos + 1]

    def skip_lines(self) -> str:
        while self.take(r"\n"):
            pass
        return self.peek()


class Slots:
    """Lets a text with expansions in it be parsed as plain text: one unused character stands for each expansion."""

    def __init__(self, text: str) -> None:
        used = set(text)
        self._unused = (character for character in map(chr, count(_FIRST_SLOT)) if character not in used)
        self._characters: dict[Expansion, str] = {}
        self._expansions: dict[str, Expansion] = {}

    def add(self, expansion: Expansion) -> str:
        if expansion not in self._characters:
            self._characters[expansion] = next(self._unused)
            self._expansions[self._characters[expansion]] = expansion
        return self._characters[expansion]

    def text(self, word: Word) -> str:
        return "".join(self.add(part) if isinstance(part, Expansion) else part for part in word)

    def word(self, text: str) -> Word:
        parts = filter(None, re.split(f"([{_SLOT}])", text))
        return tuple(self._expansions.get(part, part) for part in parts) or ("",)

    def fill(self, code: str) -> str:
        """Put the expansions back into a translation, where `quoted` has put each character in single quotes."""
        return code.translate({ord(character): f"'{text}'" for character, text in self._expansions.items()})


def output_of(code: str) -> Word:
    if code.startswith("("):  # `$((` would start arithmetic.
        code = " " + code
    return (Expansion(f'"$({code})"'),)


def command(program: str, arguments: Iterable[str]) -> str:
    return " ".join([program, *arguments])


def as_one(code: str) -> str:
    return f"{{ {code}; }}"


def may_fail(code: str) -> str:
    """A translation such as `:` always succeeds, which would hide the command after `||`. An empty note does not."""
    return as_one(f"{code}; '{WRITTEN_AS}'")


def run_program(program: Word, words: list[Word]) -> str:
    name = quoted(program)
    if name in _POSIX_KEYWORDS.split():
        name = f"'{name}'"
    return command(name, map(native, words))


def written_as(name: str, words: list[Word]) -> str:
    """A note that follows a translated command, so that a rule can also name the command as the line has it."""
    return command(f"'{WRITTEN_AS}'", [quoted((name,)), *(native(without_commands(word)) for word in words)])


def or_script(name: Word, words: list[Word]) -> str:
    """A note that follows a program which may be a local script, named with or without its suffix."""
    return command(f"'{OR_SCRIPT}'", [native(without_commands(word)) for word in (name, *words)])


def without_commands(word: Word) -> Word:
    """For a second use of a word, in which its commands do not run again."""
    return tuple(UNKNOWN[0] if _runs_commands(part) else part for part in word)


def only_commands(words: list[Word]) -> list[Word]:
    """For words whose values are not shown, as when only their length is used."""
    return [(part,) for word in words for part in word if _runs_commands(part)]


def _runs_commands(part: str) -> bool:
    return isinstance(part, Expansion) and "$(" in part and not re.fullmatch(r'"\$\(dirname "\$\w+"\)"', part)


def unread(source: str) -> str:
    """A command that runs unknown text. A guard asks about it if the source holds the words that it looks for."""
    return f"echo {quoted((source,))} | eval {quoted(UNKNOWN)}"


def literal(word: Word) -> str | None:
    """The word's text, unless it has an expansion."""
    if any(isinstance(part, Expansion) for part in word):
        return None
    return "".join(word)


def quoted(word: Word) -> str:
    return "".join(map(_quoted_part, word)) or "''"


def _quoted_part(part: str) -> str:
    if isinstance(part, Expansion) or re.fullmatch(r"[-\w./:@%+,]*", part):
        return part
    return "'" + part.replace("'", "'\\''") + "'"


def with_slashes(word: Word) -> Word:
    """A Windows path with forward slashes. Other systems have no drives, so there the root of any drive is `/`.

    On Windows a single backslash at the start is kept. It is the root of the current drive, and `/` is Git Bash's.
    """
    parts = [part if isinstance(part, Expansion) else part.replace("\\", "/") for part in word]
    if parts and not isinstance(parts[0], Expansion):
        first = re.sub(r"(?i)^(Microsoft\.PowerShell\.Core/)?FileSystem::", "", parts[0])
        first = re.sub(r"^//[?.]/(?=[A-Za-z]:)", "", re.sub(r"(?i)^//[?.]/UNC/", "//", first))
        if not system.IS_WINDOWS:
            first = re.sub(r"^[A-Za-z]:(?=/)", "", first)
        elif re.match(r"\\(?![\\/])", word[0]):
            first = "\\" + first[1:]
        if first == "~" or first.startswith("~/"):
            return (Expansion('"$HOME"'), first[1:], *parts[1:])
        parts[0] = first
    return tuple(parts)


def program_word(word: Word) -> Word:
    """The program as Windows finds it, where case and `.exe` do not count."""
    *start, last = with_slashes(word) or ("",)
    if isinstance(last, Expansion):
        return (*start, last)
    folder, slash, name = last.rpartition("/")
    if name.lower().endswith(".exe") or not (start or slash or name.lower().endswith(".ps1")):
        name = re.sub(r"\.(exe|cmd|bat|com)$", "", name.lower())
    return (*start, folder + slash + name)


def path(word: Word) -> str:
    """A path for a cmdlet, which expands wildcards even if they are in quotes."""
    if system.IS_WINDOWS and word and re.match(r"/(?![\\/])", system.native_path(word[0])):
        word = ("\\" + word[0][1:], *word[1:])
    return _with_wildcards(word)


def _with_wildcards(word: Word) -> str:
    parts: list[str] = []
    for part in with_slashes(word):
        if isinstance(part, Expansion):
            parts.append(part)
        else:
            parts += [Expansion(piece) if piece in ("*", "?") else piece for piece in re.split(r"([*?])", part)]
    return quoted(tuple(parts))


def native(word: Word) -> str:
    """An argument for a program, or a variable's value. It is taken for a path if it has the look of one."""
    text = "".join(part for part in word if not isinstance(part, Expansion))
    if re.fullmatch(rf"[-\w.~:@*?+=\\/{_SLOT}]*", text):
        return _with_wildcards(word)
    if re.match(r"[A-Za-z]:\\|[.~]+\\|\\\\[\w.-]{2,}\\", text):
        return quoted(with_slashes(word))
    return quoted(word)


def environment_name(name: str) -> str:
    """The POSIX name of an environment variable. Windows ignores its case."""
    name = name.upper()
    if name == "USERPROFILE":
        return "HOME"
    return re.sub(r"(?a)\W|^(?=\d)", "_", name) or "_"


def environment_variable(name: str) -> Expansion:
    """Windows's own folders are where Hookline's environment has them, unless the line sets the variable."""
    if system.IS_WINDOWS and name in _WINDOWS_FOLDERS.split():
        folder = os.environ.get(name, "").replace("\\", "/")
        if re.fullmatch(r"[-\w .:/~()]+", folder):
            return Expansion(f'"${{{name}:-{folder}}}"')
    return Expansion(f'"${name}"')
