"""Shorten text to fit an agent's limit on context, and say what was left out."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

SEPARATOR = "\n\n"  # between two sections or files


def size(text: str) -> int:
    """A size that is safe for every agent: Codex counts bytes, and Gemini CLI escapes `<` and `>` to four characters.

    `Agent.size` is exact for one agent. This upper bound is used so that a bundle has one size, which
    `hookline task validate` can report and compare with each agent's limit.
    """
    return len(text.encode(errors="replace")) + 3 * (text.count("<") + text.count(">"))


def size_with_separator(text: str) -> int:
    return size(text) + len(SEPARATOR)


def select_whole_texts(texts: Mapping[str, str], limit: int) -> dict[str, str]:
    """Go through the texts in order, and keep each one that still fits within the limit."""
    selected = {}
    remaining = limit
    for name, text in texts.items():
        needed = size_with_separator(text)
        if needed <= remaining:
            selected[name] = text
            remaining -= needed
    return selected


class Section(NamedTuple):
    """A title and lines. When it is shortened, the last lines are replaced with a note."""

    title: str
    lines: Sequence[str]
    how_to_see_all: str  # for the note, such as "run `git status`"
    already_omitted: int = 0  # the number of lines that the caller left out of `lines`

    def render(self, limit: int | None = None) -> str:
        """The title and the note are always included, even if they exceed the limit."""
        whole = self._render_first(len(self.lines))
        if limit is None or size(whole) <= limit:
            return whole
        remaining = limit - size(self._render_first(0))
        count = 0
        for line in self.lines:
            remaining -= size(line) + len("\n")
            if remaining < 0:
                break
            count += 1
        return self._render_first(count)

    def _render_first(self, count: int) -> str:
        lines = [self.title, *self.lines[:count]]
        omitted = len(self.lines) - count + self.already_omitted
        if omitted == 1:
            lines.append(f"[1 more line left out: {self.how_to_see_all}]")
        elif omitted > 1:
            lines.append(f"[{omitted:,} more lines left out: {self.how_to_see_all}]")
        return "\n".join(lines)


def render_sections(first: Section, others: Sequence[Section], limit: int | None) -> str:
    """Join sections within a limit. `first` has priority, but each of the others keeps at least its title and note."""
    if limit is None:
        return SEPARATOR.join(section.render() for section in (first, *others))
    full_sizes = [size(section.render()) for section in others]
    minimum_sizes = [min(size(section.render(0)), full) for section, full in zip(others, full_sizes, strict=True)]
    reserved = sum(minimum_sizes) + len(SEPARATOR) * len(others)
    first_text = first.render(limit - reserved)
    spare = limit - reserved - size(first_text)

    # The others share the spare space evenly. Small ones go first, so that large ones get what they do not use.
    texts = [""] * len(others)
    sections_left = len(others)
    for index in sorted(range(len(others)), key=lambda index: full_sizes[index]):
        share = max(0, spare) // sections_left
        texts[index] = others[index].render(minimum_sizes[index] + share)
        spare -= size(texts[index]) - minimum_sizes[index]
        sections_left -= 1
    return SEPARATOR.join([first_text, *texts])


def render_with_extras(first: Section, others: Sequence[Section], extras: Sequence[Section], limit: int | None) -> str:
    """Like `render_sections`. Beyond their titles and notes, the extras get only the space that is left, in order."""
    if limit is None:
        return render_sections(first, [*others, *extras], limit)
    reserved = [size_with_separator(section.render(0)) for section in extras]
    text = render_sections(first, others, limit - sum(reserved))
    for index, section in enumerate(extras):
        text += SEPARATOR + section.render(limit - size_with_separator(text) - sum(reserved[index + 1 :]))
    return text
