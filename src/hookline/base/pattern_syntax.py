"""The form of a `command` pattern. It is apart from the shell reader, so that loading a hook need not import that."""

from __future__ import annotations

from hookline.base import system

_WINDOWS_SUFFIXES = (".exe", ".cmd", ".bat")
# They ignore the case of their words, and most have switches that start with a slash.
_WINDOWS_PROGRAMS = frozenset(
    """attrib bcdedit bootrec bootsect cipher copy del dir diskpart diskshadow dism erase findstr format fsutil icacls
    manage-bde move net netsh rd reagentc reg ren robocopy sc schtasks setx takeown taskkill vssadmin wbadmin wevtutil
    wmic wsl xcopy""".split()  # noqa: SIM905
)
_SHELL_OPERATORS = ("&&", ";", "&", ">", ">>", "<", "--")

Choices = tuple[str, ...]  # one word of a pattern, split at each `|`


def is_option(word: str) -> bool:
    return len(word) > 1 and word[0] == "-"


def is_cmdlet(name: str) -> bool:
    """Whether it is written as PowerShell's documentation writes one, such as `Stop-Service`."""
    return "-" in name and name[0].isupper()


def is_windows_pattern(text: str) -> bool:
    """Whether its first program is a cmdlet or one of Windows's own."""
    name = text.split(maxsplit=1)[0].partition("|")[0]
    return is_cmdlet(name) or name.lower().removesuffix(".exe") in _WINDOWS_PROGRAMS


def plain_name(name: str) -> str:
    """One spelling for all the names that start the same program, such as `git`, `git.exe` and, on macOS, `Git`."""
    if "." in name and name.lower().endswith(_WINDOWS_SUFFIXES):
        return name.rpartition("\\")[2].rpartition(".")[0].lower() or name
    if system.IGNORES_CASE or is_cmdlet(name) or name.lower() in _WINDOWS_PROGRAMS:
        return name.lower()
    return name


def split_pattern(text: str) -> list[Choices]:
    """The words of a pattern. Raises ValueError if it is not a valid one."""
    words = [tuple(word.split("|")) for word in text.split()]
    problem = _problem(words)
    if problem:
        raise ValueError(f"bad command pattern {text!r}: {problem}")
    words[0] = tuple(map(plain_name, words[0]))
    return words


def _problem(words: list[Choices]) -> str | None:
    """What is wrong with a pattern, if anything."""
    if not words:
        return "it is empty; name a program, as in `git push`"
    if any("" in word for word in words):
        return "`|` goes between alternatives, with no spaces, as in `--force|-f`"
    if any(is_option(name) or "/" in name for name in words[0]):
        return "it must start with the name of a program, without a folder"
    for word in words:
        if word[0] in _SHELL_OPERATORS or word[0][0] in "'\"":
            return f"`{word[0]}` is shell syntax; a pattern is the bare words of one command"
        if len(word) > 1 and len(set(map(is_option, word))) > 1:
            return f"`{'|'.join(word)}` mixes flags and operands; write a pattern for each"
    return None
