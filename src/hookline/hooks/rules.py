"""Rules: hooks that are only data, from `[[rule]]` in the config."""

from functools import partial

from hookline.base.lazy import lazy
from hookline.config.match_keys import build_matcher
from hookline.config.values import Rule
from hookline.engine.hook import Hook
from hookline.model.event import HookEvent
from hookline.model.verdict import Verdict

_run_check = lazy("hookline.hooks.rule_checks", "run_check")  # only a rule with `run` pays for importing subprocess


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
    )
    return rule.apply_options(hook)


def _verdict(rule: Rule, event: HookEvent) -> Verdict:
    if rule.run is None:
        return rule.verdict
    return rule.verdict.merge(_run_check(rule.run, event))
