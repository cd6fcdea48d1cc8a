"""Rules: hooks that are nothing but data, from `[[rule]]` in the config or from a pack."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from typing import Any

from hookline.base.errors import HooklineError
from hookline.engine.hook import OPTIONS, Hook
from hookline.engine.matcher import KEYS, Matcher
from hookline.model import verdict
from hookline.model.event import Event
from hookline.model.verdict import SILENCE, Verdict

SAYINGS = {
    "deny": verdict.deny,
    "ask": verdict.ask,
    "allow": verdict.allow,
    "context": verdict.context,
    "warn": verdict.warn,
}


def load(rule: Mapping[str, Any], file: str) -> Hook:
    """The hook for a rule that the config's checks have passed."""
    says = SILENCE
    for key, say in SAYINGS.items():
        if rule.get(key, False) is not False:
            says = says.merge(say("" if rule[key] is True else rule[key]))

    def run(event: Event) -> Verdict:
        return says.merge(_check(rule["run"], event)) if "run" in rule else says

    return Hook(
        rule["name"],
        rule.get("on", "pre-tool"),
        "rule",
        run,
        file,
        Matcher({key: value for key, value in rule.items() if key in KEYS}),
        pure="run" not in rule and not rule.get("background"),
        matches=tuple(rule.get("matches", ())),
        ignores=tuple(rule.get("ignores", ())),
        **{key: value for key, value in rule.items() if key in OPTIONS},
    )


def _check(line: str, event: Event) -> Verdict:
    from hookline.base import process
    from hookline.base.placeholders import shell_line
    from hookline.hooks import scripts

    paths = event.matched_paths or event.paths
    if event.name != "pre-tool":
        paths = tuple(filter(os.path.exists, paths))  # a file that was just deleted cannot be linted
    if "{paths}" in line and not paths:
        return SILENCE
    done = process.run(
        shell_line(f"exec 2>&1; {line}", paths=paths),
        cwd=event.work_dir,
        env=scripts.environment(event),
        timeout=event.timeout,
    )
    if done.code == 0:
        return SILENCE
    report = f"`{line}` exited with {done.code}:\n{(done.stdout + done.stderr).strip()}".removesuffix(":\n")
    no_script = done.code == 2 and re.fullmatch(r"\S+: (0: cannot open|can't open file) .*\n?", done.stdout)
    if done.code in (126, 127) or no_script:  # the check never ran, so this is our failure and no finding
        raise HooklineError(report)
    return verdict.deny(report)
