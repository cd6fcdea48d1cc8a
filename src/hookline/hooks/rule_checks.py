"""Run the shell line in a rule's `run`. If it fails, that is a denial."""

import os
import re
import time
from collections.abc import Sequence

from hookline.base import process, system
from hookline.base.errors import HooklineError
from hookline.base.placeholders import shell_line
from hookline.base.process import Finished
from hookline.hooks import script_input
from hookline.model.event import HookEvent
from hookline.model.verdict import SILENCE, Verdict, deny


def run_check(line: str, event: HookEvent, per_package: str | list[str] | bool = False) -> Verdict:
    paths = event.matched_paths or event.paths
    if not per_package:
        return _run_in(event.work_dir, line, paths, event, event.timeout)
    from hookline.hooks.package_roots import by_package  # few rules need it

    manifests = [per_package] if isinstance(per_package, str) else per_package
    give_up = time.monotonic() + event.timeout
    verdict = SILENCE
    failures = []
    for folder, in_package in by_package(paths, event.work_dir, manifests).items():
        place = "the project's folder" if folder == event.work_dir else system.relative_path(folder, event.work_dir)
        try:
            seconds_left = round(give_up - time.monotonic(), 1)
            if seconds_left <= 0:
                raise HooklineError("no time was left for it")
            checked = _run_in(folder, line, in_package, event, seconds_left)
        except HooklineError as error:
            failures.append(HooklineError(f"in {place}, {error}", code=error.code))
            continue
        if checked.decision:
            verdict = verdict.merge(deny(f"In {place}, {checked.reason}"))
    if not failures:
        return verdict
    report = "\n".join(map(str, failures))
    if not verdict.decision:
        raise HooklineError(report, code=failures[0].code)
    return verdict.merge(deny(f"It could not be checked {report}"))  # that must not hide what the others have found


def _run_in(folder: str, line: str, paths: Sequence[str], event: HookEvent, timeout: float) -> Verdict:
    if event.event_type.subject != "tool call":
        paths = tuple(filter(os.path.exists, paths))  # a file that the tool has deleted cannot be checked
    if "{paths}" in line and not paths:
        return SILENCE
    finished = process.run(
        shell_line(f"exec 2>&1; {line}", paths=list(map(system.with_slashes, paths))),
        cwd=folder,
        env=script_input.environment(event) | {"PWD": folder},
        timeout=timeout,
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
