"""Where an agent reads an administrator's hooks, which apply to every user of the machine."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from hookline.base.system import administration


class Pin(NamedTuple):
    """A setting that the entries need, or that keeps a user's settings from switching them off."""

    file: str  # JSON or TOML, in the agent's system folder
    key: str  # with dots between the names of nested tables
    value: Any  # a list is added to the one that is there; {folder} in its items is the system folder


class Managed(NamedTuple):
    folders: Mapping[str, str]  # the agent's system folder, by `administration.system_name()`
    file: str  # in that folder. It has the form of the user's settings file
    pins: Sequence[Pin] = ()

    def folder(self) -> str | None:
        return self.folders.get(administration.system_name())

    def path(self) -> str | None:
        folder = self.folder()
        return folder and os.path.join(folder, self.file)

    def all_files(self) -> list[str]:
        folder = self.folder()
        if not folder:
            return []
        return [os.path.join(folder, name) for name in (self.file, *(pin.file for pin in self.pins))]


NOT_MANAGED = Managed({}, "")
