"""What `init --managed` and `uninstall --managed` do: the system folder, and each agent's system settings."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from hookline.base import jsonc, paths, system
from hookline.base.errors import HooklineError
from hookline.base.system import administration
from hookline.config.check import parse
from hookline.config.files import FILE_NAME
from hookline.hooks import packs
from hookline.hosts.base import Host
from hookline.hosts.registration import managed_handler, managed_launcher_text, mentions_us
from hookline.hosts.settings.managed import Pin
from hookline.install import appending, entries, on_demand, pins, transaction
from hookline.install.agents import every_host
from hookline.install.plan import Change, Plan
from hookline.install.record import FileNotes, InstallRecord

CONFIG_TEXT = """\
# Hooks for every user of this machine. They stay on under `hookline off` and HOOKLINE=0.
version = 1

# [[rule]]
# name = "no-publish"
# command = "npm publish"
# deny = "Releases are published by CI."
"""
_EMPTY_OBJECT = "{}\n"


def name_of(path: str) -> str:
    """A system file's name in the plan. The plan's root is the machine's, or a folder that stands for it."""
    return path.lstrip(os.sep)


FOLDER = name_of(paths.MANAGED)
LAUNCHER = name_of(paths.managed_launcher())
CONFIG = f"{FOLDER}/{FILE_NAME}"
ENGINE = f"{FOLDER}/engine"


def manageable_hosts() -> list[Host]:
    return [host for host in every_host() if host.settings.managed.path()]


class ManagedSetup:
    """Plans the install for all users. Nothing is written before `apply`."""

    def __init__(self, root: Path) -> None:
        if not administration.can_manage():
            raise HooklineError(f"there is no managed install on {administration.system_name()} yet.")
        self.root = root
        self.plan = Plan(root)
        self.faults: list[str] = []  # what would make an agent ignore its hooks
        self.remarks: list[str] = []
        self._record = InstallRecord(self.plan, f"{FOLDER}/installed.json")
        self._is_uninstalling = False

    def install(self, chosen: Sequence[Host], wanted_packs: Sequence[str], engine_record: str) -> None:
        """Register with these agents, and bring the entries that are already in any other's settings up to date."""
        for host in chosen:
            if not host.settings.managed.path():
                raise HooklineError(f"{host.title} has no system settings that Hookline can register with.")
        self._add_config(wanted_packs)
        self.plan.write(ENGINE, engine_record)
        self.plan.write(LAUNCHER, managed_launcher_text())
        wanted = [host for host in manageable_hosts() if host in chosen or self.is_registered(host)]
        _for_each(wanted, self.register)
        self._record.save()

    def register(self, host: Host) -> None:
        events = on_demand.used_in(self.root / FOLDER)
        name = self._entries_file(host)
        handler = partial(managed_handler, host)
        self._edit(name, lambda old, notes: entries.add_handlers(old, host, notes, handler, events))
        self.faults += [f"/{name}: {problem.text}" for problem in entries.problems(self.plan.read(name) or "", host)]
        for pin in host.settings.managed.pins:
            self._edit(self._pin_file(host, pin), partial(_add_pin, pin, _value(host, pin)))

    def uninstall(self) -> None:
        self._is_uninstalling = True
        _for_each(manageable_hosts(), self._unregister)
        notes = self._record.committed.get(CONFIG, {})
        if "appended" in notes:
            appending.take_back(self.plan, CONFIG, notes)
        self.plan.write(LAUNCHER, None)
        self.plan.write(ENGINE, None)
        self._record.delete()

    def is_registered(self, host: Host) -> bool:
        return mentions_us(self.plan.read(self._entries_file(host)) or "")

    def changes(self) -> list[Change]:
        """The planned changes, without those to Hookline's own state folder."""
        return [change for change in self.plan.changes() if not system.is_inside(change.name, paths.root())]

    def apply(self) -> None:
        """An agent has entries only while the launcher is there, since without it they deny every call."""
        own = [change for change in self.changes() if change.name.startswith(f"{FOLDER}/")]
        of_agents = [change for change in self.changes() if change not in own]
        ordered = [*of_agents, *own] if self._is_uninstalling else [*own, *of_agents]
        try:
            with administration.files_for_everyone():
                transaction.apply(self.root, ordered)
        except PermissionError as error:
            raise HooklineError(
                f"cannot write {error.filename}: {error.strerror}. Run this command as root, with `sudo -H`."
            ) from None

    def _add_config(self, wanted_packs: Sequence[str]) -> None:
        notes = self._record.committed.setdefault(CONFIG, {})
        if self.plan.read(CONFIG) is None:
            appending.append(self.plan, CONFIG, CONFIG_TEXT, notes)
        already_on = parse((self.plan.read(CONFIG) or "").encode(), str(self.root / CONFIG)).get("packs", {})
        for name in dict.fromkeys(wanted_packs):
            packs.find(name)  # raises if there is no such pack
            if name not in already_on:
                appending.append(self.plan, CONFIG, f"\n[packs.{name}]\n", notes)
                self.remarks.append(f"The {name} pack is on.")

    def _unregister(self, host: Host) -> None:
        for pin in host.settings.managed.pins:
            self._edit(self._pin_file(host, pin), partial(_remove_pin, pin, _value(host, pin)))
        if self.is_registered(host):
            self._edit(self._entries_file(host), lambda old, notes: entries.remove(old or "", host, notes))

    def _edit(self, name: str, edit: Callable[[str | None, FileNotes], str | None]) -> None:
        try:
            self.plan.write(name, edit(self.plan.read(name), self._record.committed.setdefault(name, {})))
        except HooklineError as error:
            raise HooklineError(f"{self.root / name}: {error.reason}.") from None

    def _entries_file(self, host: Host) -> str:
        return name_of(host.settings.managed.path() or "")

    def _pin_file(self, host: Host, pin: Pin) -> str:
        return name_of(f"{host.settings.managed.folder()}/{pin.file}")


def _for_each(hosts: list[Host], edit: Callable[[Host], None]) -> None:
    """All the files that cannot be edited are reported at once."""
    errors = []
    for host in hosts:
        try:
            edit(host)
        except HooklineError as error:
            errors.append(str(error))
    if errors:
        raise HooklineError("\n".join([*errors, "Nothing was changed."]))


def _value(host: Host, pin: Pin) -> Any:
    if isinstance(pin.value, list):
        return [item.format(folder=host.settings.managed.folder()) for item in pin.value]
    return pin.value


def _add_pin(pin: Pin, value: Any, old: str | None, notes: FileNotes) -> str:
    is_toml = pin.file.endswith(".toml")
    text = old or ""
    if old is None:
        notes["created"] = True
    if not is_toml and jsonc.is_blank(text):
        text += _EMPTY_OBJECT
    text, added = pins.add(text, is_toml, pin.key, value)
    if added:
        notes.setdefault("pinned", {})[pin.key] = added
    return text


def _remove_pin(pin: Pin, value: Any, old: str | None, notes: FileNotes) -> str | None:
    added = notes.get("pinned", {}).get(pin.key)
    if old is None or not added:
        return old
    text = pins.remove(old, pin.file.endswith(".toml"), pin.key, value, added)
    if notes.get("created") and "".join(text.split()) in ("", "{}"):
        return None
    return text
