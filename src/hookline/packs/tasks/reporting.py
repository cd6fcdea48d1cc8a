"""Report problems with a project's task files from inside a hook."""

from __future__ import annotations

from collections.abc import Sequence

from hookline import Verdict, context, warn
from hookline.packs.tasks import files

_MAX_PROBLEMS = 8


def warn_user(problems: Sequence[str]) -> Verdict:
    return warn(_format(problems))


def warn_user_and_model(problems: Sequence[str]) -> Verdict:
    text = _format(problems)
    return warn(text).merge(context(text))


def _format(problems: Sequence[str]) -> str:
    lines = [f"Hookline tasks: {files.one_line(problem)}" for problem in problems[:_MAX_PROBLEMS]]
    omitted = len(problems) - len(lines)
    if omitted:
        lines.append(f"And {omitted} more. Run `hookline task validate` and `hookline test` to see them all.")
    return "\n".join(lines)
