"""Rules: hooks that are only data, from `[[rule]]` in the config."""

from collections.abc import Callable
from functools import partial

from hookline.base.lazy import lazy
from hookline.config.match_keys import as_list, build_matcher
from hookline.config.values import Rule
from hookline.engine.hook import Hook
from hookline.model.event import HookEvent
from hookline.model.verdict import SILENCE, Verdict

# Only a rule that has `budget`, `run`, `redact` or `rewrite` pays for importing these.
_is_within_budget: Callable[..., bool] = lazy("hookline.hooks.budgets", "is_within_budget")
_run_check: Callable[..., Verdict] = lazy("hookline.hooks.rule_checks", "run_check")
_redact: Callable[..., Verdict] = lazy("hookline.hooks.redaction", "redact")
_rewrite_line: Callable[..., Verdict] = lazy("hookline.hooks.rewriting", "rewrite_line")


def load(rule: Rule, config_file: str) -> Hook:
    hook = Hook(
        rule.name,
        rule.event,
        "rule",
        partial(verdict_of, rule),
        config_file,
        build_matcher(rule.match_keys),
        on_failure="warn" if rule.is_advisory else "deny",
        pure=rule.run is None and not rule.budget and not rule.background,
        matches=rule.matches,
        ignores=rule.ignores,
        redacts=rule.redact,
    )
    return rule.apply_options(hook)


def verdict_of(rule: Rule, event: HookEvent) -> Verdict:
    if rule.budget and _is_within_budget(rule, event):
        return SILENCE
    found = SILENCE
    if rule.redact:
        found = _redact(rule.redact, event)
        if found is SILENCE:  # the rule's other keys are about what was hidden
            return SILENCE
    if rule.rewrite:
        found = _rewrite_line(as_list(rule.match_keys["command"]), rule.rewrite, event)
        if not (any(found) or rule.verdict.decision or rule.run):  # the line is already as the rule wants it
            return SILENCE
    if rule.run is not None:
        checked = _run_check(rule.run, event, rule.per_package)
        if not checked.decision and (rule.verdict.halt or rule.is_advisory):  # these are for when the check fails
            return found
        if rule.is_advisory:
            return _with_report(rule.verdict, checked.reason).merge(found)
        found = found.merge(checked)
    return rule.verdict.merge(found)


def _with_report(advice: Verdict, report: str) -> Verdict:
    return advice._replace(
        warnings=tuple(f"{text}\n{report}" for text in advice.warnings),
        context=tuple(f"{text}\n{report}" for text in advice.context),
    )
