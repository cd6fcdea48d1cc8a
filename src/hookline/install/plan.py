"""Changes to files, all worked out before the first is made."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path

from hookline.base import system
from hookline.base.errors import HooklineError


class Plan:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.before: dict[str, str | None] = {}
        self.after: dict[str, str | None] = {}

    def read(self, name: str) -> str | None:
        """The file's text as the plan so far would leave it, or None if there would be no such file."""
        if name not in self.before:
            try:
                self.before[name] = (self.root / name).read_bytes().decode()
            except FileNotFoundError:
                self.before[name] = None
            except UnicodeDecodeError as error:
                line = error.object.count(b"\n", 0, error.start) + 1
                raise HooklineError(f"{name}: line {line} is not UTF-8. Save the file as UTF-8") from None
        return self.after.get(name, self.before[name])

    def write(self, name: str, text: str | None) -> None:
        self.read(name)
        self.after[name] = text

    def changes(self) -> list[tuple[str, str | None, str | None]]:
        return [(name, self.before[name], new) for name, new in self.after.items() if new != self.before[name]]

    def apply(self, keep: list[str]) -> None:
        """`keep` are the folders that stay even if they end up empty."""
        for name, _, text in self.changes():
            file = Path(os.path.realpath(self.root / name))
            if text is not None:
                file.parent.mkdir(parents=True, exist_ok=True)
                system.write_atomically(file, text.encode(), 0o666)
                continue
            file.unlink(missing_ok=True)
            with suppress(OSError):
                while (name := os.path.dirname(name)) and name not in keep and ".git" not in name.split("/"):
                    (self.root / name).rmdir()
