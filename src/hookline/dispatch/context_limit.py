"""Shorten text that is over an agent's size cap. The agent would cut it too, but tell nobody what is gone."""

import os
import time
from collections.abc import Callable, Sequence

from hookline.base import paths, system

ROOM_FOR_NOTE = 700
SHORTEST_EXCERPT = 500
MOST_TITLES = 5
TITLE_BYTES = 60
SEPARATOR = "\n\n"


def shorten(sections: Sequence[str], cap: int, size: Callable[[str], int], folder: str) -> str:
    """The sections that fit, and for the rest a note of what they are and of the file in `folder` that has them."""
    file = os.path.join(paths.make(folder), f"context-{time.time_ns():x}-{os.getpid()}.md")
    room = cap - size(file) - ROOM_FOR_NOTE
    kept, left_out = [], []
    for section in sections:
        needed = size(section) + len(SEPARATOR)
        if needed <= room:
            kept.append(section)
            room -= needed
        else:
            left_out.append(section)
    system.write_atomically(file, SEPARATOR.join(left_out).encode(errors="replace"))
    if left_out and room > SHORTEST_EXCERPT:
        kept.append(_excerpt(left_out[0], room, size) + "\n[...]")
    return SEPARATOR.join([*kept, _note(left_out, file)])


def _note(left_out: list[str], file: str) -> str:
    titles = ", ".join(f'"{_title(section)}"' for section in left_out[:MOST_TITLES])
    if len(left_out) > MOST_TITLES:
        titles += f" and {len(left_out) - MOST_TITLES} more"
    return f"[Hookline: {sum(map(len, left_out)):,} characters did not fit here: {titles}. Read them in {file}]"


def _title(section: str) -> str:
    """The start of the first line. It is short however an agent measures it: in bytes, or with < and > escaped."""
    first_line = section.strip().partition("\n")[0]
    start = first_line.encode(errors="replace")[:TITLE_BYTES].decode(errors="ignore")
    return start.replace("<", "").replace(">", "")


def _excerpt(text: str, room: int, size: Callable[[str], int]) -> str:
    """The start of the text. It ends with a whole line, unless that would lose more than half of what fits."""
    text = text[:room]
    while size(text) > room:
        excess = size(text) - room
        text = text[: -(excess // 4 + 1)]  # no agent counts a character as more than 4
    whole_lines = text.rpartition("\n")[0]
    if len(whole_lines) > len(text) // 2:
        return whole_lines
    return text
