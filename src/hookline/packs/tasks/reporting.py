"""Report problems with a project's task files, and name the commands that fix them."""

from __future__ import annotations

from collections.abc import Sequence

import hookline
from hookline import Verdict, context, warn
from hookline.packs.tasks import files

_MAX_PROBLEMS = 8


def program(host: str = "") -> str:
    """What to write for `hookline`, which may not be on the PATH of the agent's shell."""
    return hookline.hookline_command(host)  # this imports its module, which most one-shot calls do not need


def command(arguments: str, host: str = "") -> str:
    """A `hookline` command for a message, in backticks."""
    return f"`{program(host)} {arguments}`"


def warn_user(problems: Sequence[str]) -> Verdict:
    return warn(_format(problems))


def warn_user_and_model(problems: Sequence[str]) -> Verdict:
    text = _format(problems)
    return warn(text).merge(context(text))


def _format(problems: Sequence[str]) -> str:
    lines = [f"Hookline tasks: {files.one_line(problem)}" for problem in problems[:_MAX_PROBLEMS]]
    omitted = len(problems) - len(lines)
    if omitted:
        lines.append(f"And {omitted} more. Run {command('task validate')} and {command('test')} to see them all.")
    return "\n".join(lines)
