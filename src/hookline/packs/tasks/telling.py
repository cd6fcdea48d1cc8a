"""Say what is wrong to both the model and the user."""

from __future__ import annotations

from collections.abc import Sequence

from hookline import Verdict, context, warn
from hookline.packs.tasks import files

_MOST = 8


def to_user(problems: Sequence[str]) -> Verdict:
    lines = [f"Hookline tasks: {files.shown(text)}" for text in problems[:_MOST]]
    more = [f"And {len(problems) - _MOST} more: run `hookline task validate` and `hookline test`."]
    return warn("\n".join(lines + more * (len(problems) > _MOST)))


def to_both(problems: Sequence[str]) -> Verdict:
    said = to_user(problems)
    return said.merge(context("".join(said.warnings)))
