"""Fit text into an agent's size cap. Past the cap, agents cut it themselves and tell nobody what is gone."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Sequence

from hookline.base import paths, system


def fit(sections: Sequence[str], cap: int, size: Callable[[str], int], folder: str) -> str:
    """The sections that fit, and for the rest a note of what they are and of the file in `folder` that has them."""
    whole = "\n\n".join(sections)
    if size(whole) <= cap:
        return whole
    file = f"{paths.make(folder)}/context-{time.time_ns():x}-{os.getpid()}.md"
    room = cap - size(file) - 700  # for the note
    kept, left = [], []
    for section in sections:
        if size(section) + 2 <= room:
            kept.append(section)
            room -= size(section) + 2
        else:
            left.append(section)
    system.write_atomically(file, "\n\n".join(left).encode(errors="replace"))
    titles = [section.strip().partition("\n")[0].encode(errors="replace")[:60] for section in left[:5]]
    named = ", ".join(f'"{title.decode(errors="ignore").replace("<", "").replace(">", "")}"' for title in titles)
    more = f" and {len(left) - 5} more" if len(left) > 5 else ""
    if room > 500 and left:
        kept.append(_head(left[0], room, size) + "\n[...]")
    note = f"[Hookline: {sum(map(len, left)):,} characters did not fit here: {named}{more}. Read them in {file}]"
    return "\n\n".join([*kept, note])


def _head(text: str, room: int, size: Callable[[str], int]) -> str:
    """As many whole lines as fit, or else a part of the first."""
    text = text[:room]
    while (excess := size(text) - room) > 0:
        text = text[: -(excess // 4 + 1)]
    lines = text.rpartition("\n")[0]
    return lines if len(lines) > len(text) // 2 else text
