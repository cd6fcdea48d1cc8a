"""What `init` and `uninstall` do to a project."""

from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from hookline import hosts
from hookline.base import git
from hookline.base.errors import HooklineError
from hookline.base.store import project_state
from hookline.config.check import parse
from hookline.config.values import Config
from hookline.hooks import packs
from hookline.hooks.pack_setup import Entry
from hookline.hosts.base import Host
from hookline.hosts.registration import LAUNCHER, USER_LAUNCHER, launcher_text, mentions_us
from hookline.install import entries, foreign, toml
from hookline.install.plan import Plan

RECORD_VERSION = 1
ATTRIBUTES = ".hookline/.gitattributes"
ATTRIBUTES_TEXT = "# A shell cannot read CRLF line ends.\n/run text eol=lf\n*.sh text eol=lf\n"
CONFIG_TEXT = """\
# Hookline's rules, packs and options. `hookline list` shows the hooks, and `hookline test` checks them.
version = 1

# [[rule]]
# name = "no-publish"
# command = "npm publish"
# deny = "Releases are published by CI."
"""


def every_host() -> list[Host]:
    return list(map(hosts.load, hosts.NAMES))


def in_use(root: Path) -> list[Host]:
    """The agents that the project or the user has a folder for, or that are on the PATH."""

    def used(host: Host) -> bool:
        marks = host.settings.marks or [os.path.dirname(host.settings.file)]
        marked = any((top / mark).exists() for top in (root, Path.home()) for mark in marks)
        return marked or any(map(shutil.which, host.settings.programs))

    return list(filter(used, every_host()))


class Setup:
    """Plans an install into a project, or with `user` into the home folder. Nothing is written before `apply`.

    A pack's `install` may use `root`, `entries`, `unregister`, `disable`, `create` and `say`.
    """

    def __init__(self, root: Path, user: bool = False) -> None:
        self.root, self.user = root, user
        self.plan = Plan(root)
        self.faults: list[str] = []
        self.remarks: list[str] = []
        self.launcher = USER_LAUNCHER if user else LAUNCHER
        self._config, self._record = (self.launcher.removesuffix("run") + n for n in ("config.toml", "installed.json"))
        self._chosen: Sequence[Host] = ()
        # What `uninstall` will need to know of each file is committed if the file is, and else stays on this machine.
        self._store = project_state(root, "installed")
        self._local = self._store.read()
        self._shared = self._read_record()

    def install(self, chosen: Sequence[Host], wanted_packs: Sequence[str]) -> None:
        self._add_packs(wanted_packs, first=self.plan.read(self._record) is None)
        self.register(chosen)
        for name in () if self.user else self.config().packs:
            packs.find(name).install(self)
        self._write_record()

    def register(self, chosen: Sequence[Host]) -> None:
        self._chosen = chosen
        self.plan.write(self.launcher, launcher_text(self.user))
        if not self.user:
            self.plan.write(ATTRIBUTES, self.plan.read(ATTRIBUTES) or ATTRIBUTES_TEXT)
        with _all_errors() as errors:
            for host, name, record in self.settings_files(chosen):
                with _about(name, errors):
                    text = entries.add(self.plan.read(name), host, record.setdefault(name, {}), self.user)
                    self.plan.write(name, text)
                    self.faults += [f"{name}: {fault}" for fault in entries.faults(text, host)]
                for folder in Path(name).parents[:-1]:
                    if (self.root / folder).is_dir() and not any((self.root / folder).iterdir()):
                        self._local["folders"] = sorted({*self._local.get("folders", ()), str(folder)})
                if record is self._local:
                    self._keep_out_of_git(name)
        self._write_record()

    def uninstall(self) -> None:
        with _all_errors() as errors:
            for host, name, record in self.settings_files(every_host()):
                with _about(name, errors):
                    text, memo = self.plan.read(name) or "{}\n", record.get(name, {})
                    if mentions_us(text) or memo.get("taken"):
                        self.plan.write(name, entries.remove(text, host, memo))
        for record in self._shared, self._local:
            for name, memo in record.items():
                if "appended" in memo:
                    self._take_back(name, memo)
        if not self.user and self.plan.read(ATTRIBUTES) == ATTRIBUTES_TEXT:
            self.plan.write(ATTRIBUTES, None)
        self.plan.write(self.launcher, None)
        self.plan.write(self._record, None)

    def apply(self) -> None:
        with self._store.edit() as stored:
            self.plan.apply(keep=self._local.get("folders", []))
            stored.clear()
            stored.update(self._local if self.plan.read(self._record) else {})

    def registered(self) -> list[Host]:
        files = self.settings_files(every_host())
        return list({host.name: host for host, name, _ in files if mentions_us(self.plan.read(name) or "")}.values())

    def config(self) -> Config:
        tables = parse((self.plan.read(self._config) or "").encode())
        return Config(tables, str(self.root / self._config), self.shown(self._config))

    def append_config(self, text: str) -> None:
        self._append(self._config, text, self._shared)
        self.config()
        self._write_record()

    def entries(self, of: Sequence[Host] = ()) -> list[Entry]:
        """Other people's hooks, by default in the settings of the agents that Hookline is being registered with."""
        files = [(host, name) for host, name, _ in self.settings_files(of or self._chosen) if not host.settings.plugin]
        return [each for host, name in files for each in foreign.listed(self.plan.read(name) or "", name, host.name)]

    def shown(self, name: str) -> str:
        return f"~/{name}" if self.user else name

    def unregister(self, entry: Entry) -> None:
        """Take one of those out. `uninstall` puts it back."""
        record = next(record for _, name, record in self.settings_files(self._chosen) if name == entry.file)
        text, receipt = foreign.take_out(self.plan.read(entry.file) or "", entry)
        self.plan.write(entry.file, text)
        record[entry.file].setdefault("taken", []).append(receipt)
        self._write_record()

    def disable(self, hook_name: str) -> None:
        """Add a hook to `disabled` in the config."""
        old, memo = self.plan.read(self._config) or "", self._shared.get(self._config, {})
        self.plan.write(self._config, new := toml.with_disabled(old, hook_name, True))
        if memo.get("created") and "".join(memo["appended"]) == old:
            memo["appended"] = [new]

    def create(self, name: str, text: str) -> None:
        """Give the user a file to keep, unless they have it."""
        if not (self.root / name).exists():
            self.plan.write(name, text)

    def say(self, text: str) -> None:
        self.remarks.append(text)

    def _read_record(self) -> dict[str, Any]:
        try:
            record = json.loads((self.plan.read(self._record) or '{"version": 1, "files": {}}').removeprefix("\ufeff"))
            if record["version"] > RECORD_VERSION:
                raise HooklineError(f"{self._record} is from a newer Hookline. Upgrade Hookline.")
            return {name: dict(memo) for name, memo in dict(record["files"]).items()}
        except (ValueError, LookupError, TypeError):
            raise HooklineError(f"{self._record} is damaged. Restore it from git, or delete it.") from None

    def _write_record(self) -> None:
        self.plan.write(self._record, json.dumps({"version": RECORD_VERSION, "files": self._shared}, indent=2) + "\n")

    def settings_files(self, chosen: Sequence[Host]) -> Iterator[tuple[Host, str, dict[str, Any]]]:
        for host in chosen:
            yield host, host.settings.user_file if self.user else host.settings.file, self._shared
            if host.settings.local_file and not self.user:
                yield host, host.settings.local_file, self._local

    def _add_packs(self, wanted: Sequence[str], first: bool) -> None:
        if self.plan.read(self._config) is None:
            self._append(self._config, CONFIG_TEXT, self._shared)
        have = self.config().packs
        for name in wanted:
            packs.find(name)
        detected = [] if self.user else [name for name in packs.names() if packs.find(name).detect(str(self.root))]
        for name in dict.fromkeys([*(["safety"] if first else []), *detected, *wanted]):
            if name not in have:
                self.append_config(f"\n[packs.{name}]\n")
                self.say(f"The {name} pack is on.")

    def _keep_out_of_git(self, name: str) -> None:
        """In info/exclude, which like the file itself belongs to this clone alone."""
        if not (top := git.top(str(self.root))):
            return
        check = ["git", "-c", "core.excludesFile=", "check-ignore", "--no-index", "-q", name]
        if shutil.which("git") and subprocess.run(check, cwd=self.root, capture_output=True).returncode == 0:
            return
        exclude = os.path.relpath(f"{git.common_dir(top)}/info/exclude", self.root)
        if (line := f"**/{name}") not in (self.plan.read(exclude) or "").splitlines():
            self._append(exclude, f"{line}\n", self._local)

    def _append(self, name: str, text: str, record: dict[str, Any]) -> None:
        old = self.plan.read(name)
        if old and not old.endswith("\n"):
            text = "\n" + text
        if old and "\r\n" in old:
            text = text.replace("\n", "\r\n")
        memo = record.setdefault(name, {})
        if old is None:
            memo.update(created=True, appended=[])
        memo.setdefault("appended", []).append(text)
        self.plan.write(name, (old or "") + text)

    def _take_back(self, name: str, memo: dict[str, Any]) -> None:
        text = self.plan.read(name) or ""
        if memo.get("created") and text == "".join(memo["appended"]):
            self.plan.write(name, None)
            return
        for block in reversed(memo["appended"][bool(memo.get("created")) :]):
            # Not a table that the user has added keys to, which would be left under the table before it.
            before, found, after = text.rpartition(block)
            if found and (name != self._config or re.sub("#.*", "", after).lstrip()[:1] in ("", "[")):
                text = before + after
                self.plan.write(name, text)


@contextmanager
def _all_errors() -> Iterator[list[str]]:
    errors: list[str] = []
    yield errors
    if errors:
        raise HooklineError("\n".join([*errors, "Nothing was changed."]))


@contextmanager
def _about(name: str, errors: list[str]) -> Iterator[None]:
    try:
        yield
    except HooklineError as error:
        errors.append(f"{name}: {str(error).removeprefix(f'{name}: ')}.")
