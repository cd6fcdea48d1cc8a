"""Changes to files, all worked out before the first is made."""

from pathlib import Path
from typing import NamedTuple

from hookline.base.errors import HooklineError


class Change(NamedTuple):
    """A text of None stands for no file."""

    name: str  # relative to the plan's root, or absolute
    old: str | None
    new: str | None


class Plan:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._on_disk: dict[str, str | None] = {}
        self._planned: dict[str, str | None] = {}

    def read(self, name: str) -> str | None:
        """The file's text as the plan so far would leave it, or None if there would be no such file."""
        if name not in self._on_disk:
            self._on_disk[name] = read_text(self.root, name)
        return self._planned.get(name, self._on_disk[name])

    def write(self, name: str, text: str | None) -> None:
        self.read(name)
        self._planned[name] = text

    def changes(self) -> list[Change]:
        every = [Change(name, self._on_disk[name], text) for name, text in self._planned.items()]
        return [change for change in every if change.new != change.old]


def read_text(root: Path, name: str) -> str | None:
    """The text with its line ends and its BOM as they are."""
    try:
        return (root / name).read_bytes().decode()
    except FileNotFoundError:
        return None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        reason = f"line {line} is not UTF-8. Save the file as UTF-8"
        raise HooklineError(f"{name}: {reason}", file=name, reason=reason) from None
