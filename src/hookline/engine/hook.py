"""A hook as the engine sees it, whichever way it was written."""

from collections.abc import Callable
from typing import NamedTuple

from hookline.base.errors import HooklineError
from hookline.engine.matcher import ANYTHING, Matcher
from hookline.model.event import EVENTS, Event
from hookline.model.verdict import Verdict

OPTIONS = ("timeout", "on_failure", "background")
DEFAULT_TIMEOUT = 30.0


class Hook(NamedTuple):
    name: str
    event: str
    kind: str  # "rule", "pack", "handler" or "script"
    run: Callable[[Event], Verdict]
    file: str  # what to edit when it fails
    matcher: Matcher = ANYTHING
    timeout: float = DEFAULT_TIMEOUT
    on_failure: str = "deny"
    background: bool = False
    together: bool = False
    pure: bool = False  # it only looks at the event, so it can be replayed
    user: bool = False  # it is from the user-level install
    enabled: bool = True
    problem: str = ""  # why it could not be loaded
    matches: tuple[str, ...] = ()
    ignores: tuple[str, ...] = ()


def broken(name: str, kind: str, file: str, problem: str, events: tuple[str, ...] = tuple(EVENTS)) -> list[Hook]:
    """Stand-ins that fail, so that what could not be loaded is never taken for an empty set of hooks."""

    def fail(event: Event) -> Verdict:
        raise HooklineError(problem)

    return [Hook(name, event, kind, fail, file, problem=problem) for event in events]
