"""The command lines of running programs. They can be seen only on Linux."""

import os
from collections.abc import Iterator
from contextlib import suppress


def command_lines_with(text: str) -> Iterator[tuple[str, list[str]]]:
    """The current folder and the arguments of each process that has the text in its command line."""
    wanted = os.fsencode(text)
    names = os.listdir("/proc") if os.path.isdir("/proc/self") else []
    for pid in filter(str.isdigit, names):
        with suppress(OSError), open(f"/proc/{pid}/cmdline", "rb", buffering=0) as file:  # it may have just ended
            line = file.read()
            if wanted in line:
                yield os.readlink(f"/proc/{pid}/cwd"), os.fsdecode(line).rstrip("\0").split("\0")
