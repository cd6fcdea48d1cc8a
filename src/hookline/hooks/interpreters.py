"""How to start a script, whether or not it has kept its run bit."""

from __future__ import annotations

import os
import re
import sys

from hookline.base.errors import HooklineError

SHELLS = ("sh", "bash", "dash", "zsh", "ksh", "ash")
# The first that is on the PATH, or else the last. bash comes before sh, under which `[[ … ]] && exit 2` would pass.
BY_EXTENSION = {
    ".sh": ("bash", "/bin/sh"),
    ".bash": ("bash",),
    ".zsh": ("zsh",),
    ".py": ("python3", sys.executable),
    ".js": ("node",),
    ".mjs": ("node",),
    ".cjs": ("node",),
    ".rb": ("ruby",),
    ".pl": ("perl",),
    ".ps1": ("pwsh",),
}
_BOM = b"\xef\xbb\xbf"


def interpreter(file: str) -> list[str]:
    """The words that go before `file` to run it: none for a compiled program."""
    with open(file, "rb") as opened:
        text = opened.read(1 << 20)
    if text.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise HooklineError("it is saved as UTF-16. Save it as UTF-8")
    first = os.fsdecode(text.removeprefix(_BOM).lstrip(b"\r\n").partition(b"\n")[0])
    extension = os.path.splitext(file)[1].lower()
    if extension == ".py" and b"hookline" in text and re.search(rb"(?m)^@(hookline\.)?hook\(", text):
        raise HooklineError("it has @hook handlers, which do nothing in a script. Move it to .hookline/")
    if first.startswith("#!") and first[2:].strip():
        words = first[2:].split()
    elif os.access(file, os.X_OK) and b"\0" in text[:1024]:
        return []
    elif extension in BY_EXTENSION or os.access(file, os.X_OK):
        *preferred, last = BY_EXTENSION.get(extension, BY_EXTENSION[".sh"])
        words = [next(filter(_on_path, preferred), last)]
    else:
        raise HooklineError("nothing says how to run it. Give it a #! line, or start its name with _ if it is no hook")
    # A shell takes these for part of a command, and goes on to do something other than what was written.
    if is_shell(words) and b"\r\n" in text:
        raise HooklineError("it has Windows (CRLF) line ends, which a shell cannot read. Save it with LF line ends")
    if is_shell(words) and text.startswith(_BOM):
        raise HooklineError("it starts with a byte order mark (BOM), which a shell cannot read. Save it without one")
    return words


def is_shell(words: list[str]) -> bool:
    return any(os.path.basename(word) in SHELLS for word in words[:3])


def _on_path(program: str) -> bool:
    return any(os.access(f"{folder}/{program}", os.X_OK) for folder in os.get_exec_path())
