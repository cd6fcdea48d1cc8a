"""Rules: hooks that are only data, from `[[rule]]` in the config."""

from collections.abc import Callable
from functools import partial

from hookline.base.lazy import lazy
from hookline.config.match_keys import build_matcher
from hookline.config.values import Rule
from hookline.engine.hook import Hook
from hookline.model.event import HookEvent
from hookline.model.verdict import SILENCE, Verdict

# Only a rule that has `run` or `redact` pays for importing these.
_run_check: Callable[..., Verdict] = lazy("hookline.hooks.rule_checks", "run_check")
_redact: Callable[..., Verdict] = lazy("hookline.hooks.redaction", "redact")


def load(rule: Rule, config_file: str) -> Hook:
    hook = Hook(
        rule.name,
        rule.event,
        "rule",
        partial(_verdict, rule),
        config_file,
        build_matcher(rule.match_keys),
        pure=rule.run is None and not rule.background,
        matches=rule.matches,
        ignores=rule.ignores,
        redacts=rule.redact,
    )
    return rule.apply_options(hook)


def _verdict(rule: Rule, event: HookEvent) -> Verdict:
    found = SILENCE
    if rule.redact:
        found = _redact(rule.redact, event)
        if found is SILENCE:  # the rule's other keys are about what was hidden
            return SILENCE
    if rule.run is not None:
        checked = _run_check(rule.run, event)
        if rule.verdict.halt and not checked.decision:  # beside `run`, `halt` is for when the check fails
            return found
        found = found.merge(checked)
    return rule.verdict.merge(found)
