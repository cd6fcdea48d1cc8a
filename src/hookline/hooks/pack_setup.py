"""What a pack's `install` function is given during `hookline init`. install/setup.py implements it."""

from pathlib import Path
from typing import Any, NamedTuple, Protocol


class Entry(NamedTuple):
    """One hook in an agent's settings that is not Hookline's."""

    file: str
    host: str
    event: str  # the agent's name for it
    matcher: str
    handler: dict[str, Any]

    @property
    def command(self) -> str:
        return str(self.handler.get("command") or self.handler.get("bash") or "")


class PackSetup(Protocol):
    """Packs import this as `hookline.Setup`. No file is written until every pack has had its turn."""

    root: Path

    def entries(self) -> list[Entry]:
        """The other hooks in the settings of the agents that Hookline is being registered with."""

    def unregister(self, entry: Entry) -> None:
        """Remove one of those. `hookline uninstall` puts it back, unless its script is gone by then."""

    def unregistered(self) -> list[Entry]:
        """The entries that an earlier `init` removed, and that `restore` can put back."""

    def restore(self, entry: Entry) -> None:
        """Put one of those back."""

    def is_disabled(self, hook_name: str) -> bool:
        """Whether a hook is in `disabled` in the config."""

    def disable(self, hook_name: str) -> None:
        """Add a hook to `disabled` in the config."""

    def create(self, name: str, text: str) -> None:
        """Create a file for the user to keep, unless it exists."""

    def say(self, text: str) -> None:
        """Add a line to what `init` prints."""
