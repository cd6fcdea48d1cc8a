"""Count the stops that are denied in a row. Some agents would go on for ever for a hook that is never satisfied."""

from collections.abc import Iterable

from hookline.dispatch.session import Session
from hookline.engine.hook import DEFAULT_MAX_DENIALS, Hook
from hookline.model.event import Event

# An imported hook has Claude Code's limit, which counts only the denials since the agent last used a tool.
MAX_IDLE_DENIALS = 8


def count_denial(event: Event, denying: Iterable[Hook], session: Session) -> str:
    """Count a denied stop. If it has to go through instead, this returns the reason."""
    denials, idle_denials = session.denials(event), session.idle_denials(event)
    if all(_has_reached_limit(hook, denials, idle_denials) for hook in denying) and denials:
        return f"Hookline let the agent stop after {denials} denials in a row."
    try:
        session.set_denials(event, denials + 1, idle_denials + 1)
    except OSError:  # with no way to count, the agent's own flag has to end the loop
        if event.repeated:
            return "Hookline let the agent stop, as it cannot save its count of denials."
    return ""


def _has_reached_limit(hook: Hook, denials: int, idle_denials: int) -> bool:
    if hook.max_denials is not None:
        return denials >= hook.max_denials
    if hook.imported_as:
        return idle_denials >= MAX_IDLE_DENIALS
    return denials >= DEFAULT_MAX_DENIALS
