"""How to start a script, whether or not it is marked as executable."""

import codecs
import os
import re
import sys

from hookline.base import system
from hookline.base.errors import HooklineError
from hookline.base.settled_read import read_settled
from hookline.base.shells import SHELLS

# The first that is on the PATH, or else the last. bash comes before sh, under which `[[ … ]] && exit 2` would pass.
BY_EXTENSION = {
    ".sh": ("bash", system.DEFAULT_SHELL),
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


def interpreter(file: str) -> list[str]:
    """The words that go before `file` to run it. There are none for a compiled program or a batch file."""
    text = read_settled(file, 1 << 20)
    if text.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise HooklineError("it is saved as UTF-16. Save it as UTF-8")
    extension = os.path.splitext(file)[1].lower()
    if extension == ".py" and b"hookline" in text and re.search(rb"(?m)^@(hookline\.)?hook\(", text):
        raise HooklineError("it has @hook handlers, which do nothing in a script. Move it to .hookline/")
    words = _shebang(text) or _without_shebang(file, extension, text)
    if is_shell(words):
        _check_shell_text(text)
    return words


def is_shell(words: list[str]) -> bool:
    """The shell may be the third word, as in `/usr/bin/env -S bash`."""
    return any(os.path.basename(word) in SHELLS for word in words[:3])


def _shebang(text: bytes) -> list[str]:
    first_line = os.fsdecode(text.removeprefix(codecs.BOM_UTF8).lstrip(b"\r\n").partition(b"\n")[0])
    if not first_line.startswith("#!"):
        return []
    return first_line[2:].split()


def _without_shebang(file: str, extension: str, text: bytes) -> list[str]:
    if extension in (".cmd", ".bat"):
        if not system.IS_WINDOWS:
            raise HooklineError(f"a {extension} script runs only on Windows. A hook in Python runs everywhere")
        return []
    executable = system.is_executable(file)
    if executable and b"\0" in text[:1024]:
        return []
    if extension not in BY_EXTENSION and not executable:
        raise HooklineError(
            "nothing says how to run it. Give it a #! line, or start its name with _ if it is not a hook"
        )
    *preferred, fallback = BY_EXTENSION.get(extension, BY_EXTENSION[".sh"])
    return [next(filter(_is_on_path, preferred), fallback)]


def _is_on_path(program: str) -> bool:
    names = [program + extension for extension in system.PROGRAM_EXTENSIONS]
    return any(system.is_executable(os.path.join(folder, name)) for folder in os.get_exec_path() for name in names)


def _check_shell_text(text: bytes) -> None:
    """A shell takes these bytes as part of a command, and goes on to do something other than what was written."""
    if b"\r\n" in text:
        message = "it has Windows (CRLF) line ends, which a shell cannot read. Save it with LF line ends"
        raise HooklineError(message, code="script-encoding")
    if text.startswith(codecs.BOM_UTF8):
        message = "it starts with a byte order mark (BOM), which a shell cannot read. Save it without one"
        raise HooklineError(message, code="script-encoding")
