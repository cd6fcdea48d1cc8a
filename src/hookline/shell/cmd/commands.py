"""The POSIX command that does what a file command of cmd does, as far as a guard is concerned."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial

from hookline.shell.translation import Expansion, Word, command, literal, path, quoted, with_slashes, written_as

_SHORT_SWITCHES = r"(/-?[a-z?](:[^/]*)?|/[ao]-?[a-z]{1,2})+"  # They may be joined, as in `/s/q`.
_LONG_SWITCH = r"/[-+\w?]+(:.*)?"
_ROBOCOPY_LISTS = ("xd", "xf")  # The names after these are left out of the copy.


class Call:
    """The words of a command, as switches and operands."""

    def __init__(self, words: list[Word], switch_pattern: str) -> None:
        self.switches: dict[str, str] = {}
        self.operands: list[Word] = []
        for word in words:
            text = literal(word) or ""
            if re.fullmatch(switch_pattern, text, re.IGNORECASE):
                for name, value in re.findall(r"/([^/:]+):?((?<=:).*)?", text):
                    self.switches[name.lower()] = value
            elif self.switches.keys().isdisjoint(_ROBOCOPY_LISTS):
                self.operands.append(word)

    def has(self, *switches: str) -> bool:
        return any(switch in self.switches for switch in switches)

    def paths(self) -> list[str]:
        return [path(_all_files_as_star(word)) for word in self.operands]


def _all_files_as_star(word: Word) -> Word:
    """On Windows, `*.*` also matches a name without a dot."""
    return tuple(part if isinstance(part, Expansion) else part.replace("*.*", "*") for part in word)


def _on_paths(program: str, call: Call) -> str:
    return command(program, call.paths())


def _delete(call: Call) -> str:
    """With `/s`, a pattern is looked for in every folder below, and a folder is emptied."""
    if not call.has("s"):
        return command("rm", call.paths())
    folders, files = [], []
    for word in call.operands:
        *start, last = with_slashes(_all_files_as_star(word))
        folder, slash, name = last.rpartition("/")
        if not isinstance(last, Expansion) and "*" in name and name != "*":
            files.append(path((*start, f"{folder}{slash}**/{name}")))
        else:
            folders.append(path((*start, last)))
    steps = [command("rm -r", folders)] if folders else []
    if files or not folders:
        steps.append(command("rm", files))
    return "; ".join(steps)


def _remove_folder(call: Call) -> str:
    if call.has("s"):
        return command("rm -r -f" if call.has("q") else "rm -r", call.paths())
    return command("rmdir", call.paths())


def _copy(program: str, call: Call) -> str:
    paths = [each for each in call.paths() if each != "+"]  # `copy a + b c` joins files.
    if call.has("l"):  # xcopy only lists the files.
        return ":"
    if len(paths) == 1:
        paths.append(".")
    if call.has("s", "e"):
        program += " -r"
    return command(program, paths)


def _robocopy(call: Call) -> str:
    if call.has("l") or len(call.operands) < 2:
        return ":"
    source, target, *names = call.paths()
    steps = [command("cp", [*(f"{source}/{name}" for name in names), f"{target}/"])]
    if not names:
        steps = [f"cp -r {source}/. {target}"]
    if call.has("mir", "purge") and not names:
        steps = [f"rsync -r --delete {source}/ {target}"]
    if call.has("mov", "move"):
        steps.append(command("rm -r", [f"{source}/{name}" for name in names] or [source]))
    return "; ".join(steps)


def _rename(call: Call) -> str:
    """The new name is in the folder of the old one."""
    if len(call.operands) != 2:
        return ":"
    old, new = call.paths()
    return f'mv {old} "$(dirname {old})"/{new}'


def _search(call: Call) -> str:
    flags = [f"-{letter}" for letter in "inv" if call.has(letter)]
    if call.has("s"):
        flags.append("-r")
    if call.has("m"):
        flags.append("-l")
    if call.switches.get("c"):
        return command("grep", [*flags, "-e", quoted((call.switches["c"],)), *call.paths()])
    if call.has("c"):  # `find /c` counts.
        flags.append("-c")
    return command("grep", [*flags, "-e", *map(quoted, call.operands[:1]), *call.paths()[1:]])


def _change_folder(program: str, call: Call) -> str:
    """The folder needs no quotes, even if it has spaces."""
    if not call.operands:
        return "pwd"
    return command(program, ["' '".join(call.paths())])


def _link(call: Call) -> str:
    return command("ln -s", reversed(call.paths()))


COMMANDS: dict[str, Callable[[Call], str]] = {
    **dict.fromkeys(("del", "erase"), _delete),
    **dict.fromkeys(("rd", "rmdir"), _remove_folder),
    **dict.fromkeys(("md", "mkdir"), partial(_on_paths, "mkdir -p")),
    **dict.fromkeys(("cd", "chdir"), partial(_change_folder, "cd")),
    **dict.fromkeys(("ren", "rename"), _rename),
    **dict.fromkeys(("type", "more"), partial(_on_paths, "cat")),
    **dict.fromkeys(("copy", "xcopy"), partial(_copy, "cp")),
    **dict.fromkeys(("find", "findstr"), _search),
    "move": partial(_copy, "mv"),
    "pushd": partial(_change_folder, "pushd"),
    "dir": partial(_on_paths, "ls"),
    "mklink": _link,
    "robocopy": _robocopy,
}
PROGRAMS = ("xcopy", "robocopy", "findstr")
"""These are programs, so PowerShell can run them too."""


def translate_command(name: str, words: list[Word]) -> str:
    call = Call(words, f"{_SHORT_SWITCHES}|{_LONG_SWITCH}" if name in PROGRAMS else _SHORT_SWITCHES)
    code = ":" if call.has("?") else COMMANDS[name](call)
    return f"{code}; {written_as(name, words)}"
