"""What `init` and `uninstall` do to a project."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from typing import Any

from hookline import config, git, hosts
from hookline.config.check import parse
from hookline.errors import HooklineError
from hookline.hooks import packs
from hookline.hosts.base import Host
from hookline.install import entries
from hookline.install.command import LAUNCHER
from hookline.install.plan import Plan
from hookline.state import project_state

RECORD = ".hookline/installed.json"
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


def registrable() -> list[Host]:
    return [host for host in map(hosts.load, hosts.NAMES) if host.settings]


def in_use(root: Path) -> list[Host]:
    """The agents that the project or the user has a folder for, or that are on the PATH."""

    def used(host: Host) -> bool:
        assert host.settings
        folder = os.path.dirname(host.settings.file)
        return (
            (root / folder).exists()
            or (Path.home() / folder).exists()
            or any(map(shutil.which, host.settings.programs))
        )

    return list(filter(used, registrable()))


class Setup:
    """Plans the changes. What `uninstall` will need to know goes in the project, or else stays on this machine."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.plan = Plan(root)
        self.faults: list[str] = []
        self._store = project_state(root, "installed")
        self._local = self._store.read()
        self._shared = self._read_record()

    def install(self, chosen: Sequence[Host], wanted_packs: Sequence[str]) -> None:
        self._add_packs(wanted_packs, first=self.plan.read(RECORD) is None)
        self.plan.write(LAUNCHER, files("hookline.runtime").joinpath("run.sh").read_text("utf-8"))
        self.plan.write(ATTRIBUTES, self.plan.read(ATTRIBUTES) or ATTRIBUTES_TEXT)
        with _all_errors() as errors:
            for host, name, record in self._settings_files(chosen):
                with _about(name, errors):
                    text = entries.add(self.plan.read(name), host, record.setdefault(name, {}))
                    self.plan.write(name, text)
                    self.faults += [f"{name}: {fault}" for fault in entries.faults(text, host)]
                folder = self.root / os.path.dirname(name)
                if folder.is_dir() and not any(folder.iterdir()):
                    self._local["folders"] = sorted({*self._local.get("folders", ()), folder.name})
                if record is self._local:
                    self._keep_out_of_git(name)
        self.plan.write(RECORD, json.dumps({"version": RECORD_VERSION, "files": self._shared}, indent=2) + "\n")

    def uninstall(self) -> None:
        with _all_errors() as errors:
            for host, name, record in self._settings_files(registrable()):
                with _about(name, errors):
                    if LAUNCHER in (text := self.plan.read(name) or ""):
                        self.plan.write(name, entries.remove(text, host, record.get(name, {})))
        for record in self._shared, self._local:
            for name, memo in record.items():
                if "appended" in memo:
                    self._take_back(name, memo)
        if self.plan.read(ATTRIBUTES) == ATTRIBUTES_TEXT:
            self.plan.write(ATTRIBUTES, None)
        self.plan.write(LAUNCHER, None)
        self.plan.write(RECORD, None)

    def apply(self) -> None:
        with self._store.edit() as stored:
            self.plan.apply(keep=self._local.get("folders", []))
            stored.clear()
            stored.update(self._local if self.plan.read(RECORD) else {})

    def _read_record(self) -> dict[str, Any]:
        try:
            record = json.loads((self.plan.read(RECORD) or '{"version": 1, "files": {}}').removeprefix("\ufeff"))
            if record["version"] > RECORD_VERSION:
                raise HooklineError(f"{RECORD} is from a newer Hookline. Upgrade Hookline.")
            return dict(record["files"])
        except (ValueError, LookupError, TypeError):
            raise HooklineError(f"{RECORD} is damaged. Restore it from git, or delete it.") from None

    def _settings_files(self, chosen: Sequence[Host]) -> Iterator[tuple[Host, str, dict[str, Any]]]:
        for host in chosen:
            assert host.settings
            yield host, host.settings.file, self._shared
            if host.settings.local_file:
                yield host, host.settings.local_file, self._local

    def _add_packs(self, wanted: Sequence[str], first: bool) -> None:
        if self.plan.read(config.FILE) is None:
            self._append(config.FILE, CONFIG_TEXT, self._shared)
        have = parse((self.plan.read(config.FILE) or "").encode()).get("packs", {})
        for name in wanted:
            packs.find(name)
        detected = [name for name in packs.names() if packs.find(name).detect(str(self.root))]
        for name in dict.fromkeys([*(["safety"] if first else []), *detected, *wanted]):
            if name not in have:
                self._append(config.FILE, f"\n[packs.{name}]\n", self._shared)
        parse((self.plan.read(config.FILE) or "").encode())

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
            memo.update(created=True, appended="")
        memo["appended"] = memo.get("appended", "") + text
        self.plan.write(name, (old or "") + text)

    def _take_back(self, name: str, memo: dict[str, Any]) -> None:
        text = self.plan.read(name) or ""
        if memo.get("created"):
            if text == memo["appended"]:
                self.plan.write(name, None)
        elif text.endswith(memo["appended"]):
            self.plan.write(name, text.removesuffix(memo["appended"]))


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
