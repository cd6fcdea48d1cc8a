"""State that a handler keeps for the length of a session."""

from hookline.base import paths
from hookline.base.store import Store
from hookline.model.event import Event


def session_state(event: Event, name: str) -> Store:
    """State called `name` for the event's session."""
    return Store(f"{paths.session(event.project_dir, event.session_id)}/{name}.json")
