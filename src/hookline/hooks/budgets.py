"""A rule's `budget`: how often it may match in a session before it acts."""

from hookline.config.values import Rule
from hookline.hooks.state import session_state
from hookline.model.event import Event

_REMEMBERED_CALLS = 50  # more than an agent makes at once


def is_within_budget(rule: Rule, event: Event) -> bool:
    """Count this match. A call that is judged twice, after a rewrite or for each file of a patch, counts once."""
    key = f"{rule.name} {rule.event} {rule.match_keys}"  # another config may have a rule of the same name
    with session_state(event, "rule-budgets").edit() as budgets:
        used = budgets.setdefault(key, {"count": 0, "calls": []})
        numbers: dict[str, int] = dict(used["calls"])
        number = numbers.get(event.tool_use_id)
        if number is None:
            number = used["count"] = used["count"] + 1
            if event.tool_use_id:
                used["calls"] = [*used["calls"], [event.tool_use_id, number]][-_REMEMBERED_CALLS:]
    return number <= (rule.budget or 0)
