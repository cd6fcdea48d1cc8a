"""Run the shell line in a rule's `run`. If it fails, that is a denial."""

import os
import re

from hookline.base import process
from hookline.base.errors import HooklineError
from hookline.base.placeholders import shell_line
from hookline.base.process import Finished
from hookline.hooks import script_input
from hookline.model.event import HookEvent
from hookline.model.verdict import SILENCE, Verdict, deny


def run_check(line: str, event: HookEvent) -> Verdict:
    paths = event.matched_paths or event.paths
    if event.event_type.subject != "tool call":
        paths = tuple(filter(os.path.exists, paths))  # a file that the tool has deleted cannot be checked
    if "{paths}" in line and not paths:
        return SILENCE
    finished = process.run(
        shell_line(f"exec 2>&1; {line}", paths=paths),
        cwd=event.work_dir,
        env=script_input.environment(event),
        timeout=event.timeout,
    )
    if finished.code == 0:
        return SILENCE
    report = f"`{line}` exited with {finished.code}"
    output = (finished.stdout + finished.stderr).strip()
    if output:
        report += f":\n{output}"
    if finished.code == process.NOT_FOUND_STATUS:
        raise HooklineError(report, code="program-missing")
    if _never_started(finished):  # then the check has found nothing, and it is the hook that has failed
        raise HooklineError(report)
    return deny(report)


def _never_started(finished: Finished) -> bool:
    """A shell exits with 126 if it cannot run a program. dash and Python exit with 2 if a script is missing."""
    if finished.code == 2:
        return bool(re.fullmatch(r"\S+: (0: cannot open|can't open file) .*\n?", finished.stdout))
    return finished.code == 126
