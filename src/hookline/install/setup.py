"""What `init` and `uninstall` do to a project, or to the home folder."""

import os
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from hookline.base import git, paths, safe_git, system
from hookline.base.errors import HooklineError
from hookline.config.check import parse
from hookline.config.files import FILE_NAME
from hookline.config.values import Config
from hookline.engine.sources import LOCAL, PROJECT, Source
from hookline.hooks import packs
from hookline.hooks.pack_setup import Entry
from hookline.hosts.base import Host
from hookline.hosts.registration import LAUNCHER, USER_LAUNCHER, launcher_text, mentions_us
from hookline.install import appending, entries, foreign, on_demand, origin, overriding, receipts, toml, transaction
from hookline.install.agents import every_host, in_use, owners_of_entries
from hookline.install.plan import Change, Plan
from hookline.install.record import FileNotes, InstallRecord, Receipt
from hookline.model.event_types import ON_DEMAND_EVENTS, EventName

__all__ = ["Setup", "every_host", "in_use"]

DEFAULT_PACKS = ("safety", "undo")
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
LOCAL_CONFIG_TEXT = "# Your own hooks for this project. This file is kept out of git.\nversion = 1\n"


class SettingsFile(NamedTuple):
    host: Host
    name: str
    is_local: bool = False  # it belongs to this clone, and is not committed


class Setup:
    """Plans an install into a project, or with `user` into the home folder. Nothing is written before `apply`.

    hooks/pack_setup.py describes the part of this class that a pack may use.
    """

    def __init__(self, root: Path, user: bool = False) -> None:
        self.root = root
        self.user = user
        self.plan = Plan(root)
        self.faults: list[str] = []  # what would make an agent ignore its hooks
        self.remarks: list[str] = []
        self.unreadable: set[str] = set()  # what is wrong with other tools' files of hooks
        self.updated: list[Host] = []  # the agents whose entries were there already, and have changed
        self.launcher = USER_LAUNCHER if user else LAUNCHER
        folder = os.path.dirname(self.launcher)
        self._config_name = f"{folder}/{FILE_NAME}"
        self._record = InstallRecord(self.plan, f"{folder}/installed.json")
        self._chosen: Sequence[Host] = ()
        self._on_demand: set[EventName] = set()
        self._is_uninstalling = False
        self._is_packs_turn = False
        self._new_receipts: list[Receipt] = []

    # Planning

    def install(self, chosen: Sequence[Host], wanted_packs: Sequence[str]) -> None:
        self._add_packs(wanted_packs)
        self.register(chosen)
        if not self.user:
            self._note_origin()
            self._is_packs_turn = True
            for name in self.config().packs:
                packs.find(name).install(self)
            self._is_packs_turn = False
        self._record.save()

    def register(self, chosen: Sequence[Host]) -> None:
        """Register with these agents, and bring the entries that are already in any other's settings up to date."""
        self._chosen = chosen
        self._on_demand |= on_demand.used_in((self.root / self.launcher).parent)
        self.plan.write(self.launcher, launcher_text(self.user))
        if not self.user:
            self.plan.write(ATTRIBUTES, self.plan.read(ATTRIBUTES) or ATTRIBUTES_TEXT)
        wanted = self.settings_files(chosen)
        others = [file for file in self._all_settings_files() if file not in wanted and self._has_our_entries(file)]
        self._edit_each([*wanted, *others], self._add_entries)
        self._record.save()

    def register_event(self, event: EventName) -> None:
        """Add the entries for an event that is registered only on demand."""
        if event in ON_DEMAND_EVENTS and event not in self._on_demand:
            self._on_demand.add(event)
            self.register(self._chosen)

    def uninstall(self) -> None:
        self._is_uninstalling = True
        files = [file for file in self._all_settings_files() if self._is_ours_to_edit(file)]
        self._edit_each(files, self._remove_entries)
        for name, notes in (self._record.committed | self._record.local).items():
            if "appended" in notes:
                appending.take_back(self.plan, name, notes)
        if not self.user and self.plan.read(ATTRIBUTES) == ATTRIBUTES_TEXT:
            self.plan.write(ATTRIBUTES, None)
        self.plan.write(self.launcher, None)
        self._record.delete()

    def append_config(self, text: str, source: Source = PROJECT) -> None:
        name, record = self._config_name_of(source), self._record.committed
        if source is LOCAL:
            record = self._record.local
            self._keep_out_of_git(name)
            if self.plan.read(name) is None:
                appending.append(self.plan, name, LOCAL_CONFIG_TEXT, record.setdefault(name, {}))
        appending.append(self.plan, name, text, record.setdefault(name, {}))
        self.config(source)  # raises if that has made the config invalid
        self._record.save()

    def unregister(self, entry: Entry) -> None:
        file = self._file_of(entry)
        text, receipt = foreign.take_out(self.plan.read(file.name) or "", entry)
        receipt["by_pack"] = self._is_packs_turn
        self._drop_older_receipts(file, [entry])
        self._new_receipts.append(receipt)
        self.plan.write(file.name, text)
        self._notes(file).setdefault("taken", []).append(receipt)
        self._record.save()

    def restore(self, entry: Entry) -> None:
        """The receipt is kept, because the record is written before the settings and the command may be killed."""
        file = self._file_of(entry)
        for receipt, taken in self._taken_by_packs(file):
            if taken == entry:
                self.plan.write(file.name, foreign.put_back(self.plan.read(file.name) or "{}\n", receipt))

    def disable(self, hook_name: str) -> None:
        self._edit_config(lambda text: toml.with_disabled(text, hook_name, True))

    def create(self, name: str, text: str) -> None:
        if not (self.root / name).exists():
            self.plan.write(name, text)

    def say(self, text: str) -> None:
        if text not in self.remarks:
            self.remarks.append(text)

    # Looking

    def config(self, source: Source = PROJECT) -> Config:
        """The config of this install, or with LOCAL the one beside it that is not committed."""
        name = self._config_name_of(source)
        tables = parse((self.plan.read(name) or "").encode(), self.shown(name))
        return Config(tables, str(self.root / name), self.shown(name))

    def is_local(self, entry: Entry) -> bool:
        return self._file_of(entry).is_local

    def registered(self) -> list[Host]:
        return [host for host in every_host() if any(map(self._has_our_entries, self.settings_files([host])))]

    def entries(self, of: Sequence[Host] = ()) -> list[Entry]:
        """Other people's hooks, by default in the settings of the agents that Hookline is being registered with."""
        found = []
        for file in self.settings_files(of or self._chosen):
            if not file.host.settings.plugin:
                found += self._entries_in(file)
        for file in self._neighbouring_files(of or self._chosen):
            try:
                found += self._entries_in(file)
            except (HooklineError, OSError) as error:  # another tool's broken file must not stop Hookline's setup
                self.unreadable.add(str(error))
        return found

    def unregistered(self) -> list[Entry]:
        found = []
        for file in self._all_settings_files():
            for _, entry in reversed(self._taken_by_packs(file)):
                is_back = receipts.is_replaced(entry, self._entries_in(file))
                if not is_back and not receipts.missing_script(entry, self.root):
                    found.append(entry)
        return found

    def is_disabled(self, hook_name: str) -> bool:
        return hook_name in self.config().disabled

    def settings_files(self, chosen: Sequence[Host]) -> list[SettingsFile]:
        """The files where these agents look for Hookline's entries."""
        files = []
        for host in owners_of_entries(chosen):
            if self.user:
                files.append(SettingsFile(host, system.relative_path(host.settings.user_path(), paths.home())))
                continue
            files.append(SettingsFile(host, host.settings.file))
            if host.settings.local_file:
                files.append(SettingsFile(host, host.settings.local_file, is_local=True))
        return files

    def shown(self, name: str) -> str:
        """What messages call a file."""
        if self.user and not os.path.isabs(name):
            return f"~/{name}"
        return name

    def changes(self) -> list[Change]:
        """The planned changes, without those to Hookline's own state folder."""
        return [change for change in self.plan.changes() if not system.is_inside(change.name, paths.root())]

    # Applying

    def apply(self) -> None:
        """The order keeps every hook in at least one file at all times.

        An agent's settings lose a hook only after the config has its copy, and the record what is needed to put it
        back. When uninstalling, they get it back first, and the record goes last.
        """
        settings = {file.name for file in self._all_settings_files()}
        changes = self.plan.changes()
        to_settings = [change for change in changes if change.name in settings]
        to_record = [change for change in changes if change.name in self._record.files]
        others = [change for change in changes if change not in to_settings and change not in to_record]
        if self._is_uninstalling:
            ordered = [*to_settings, *others, *to_record]
        else:
            ordered = [*others, *to_record, *to_settings]
        transaction.apply(self.root, ordered, self._record.empty_folders)

    # The steps of the above

    def _config_name_of(self, source: Source) -> str:
        return f"{os.path.dirname(self.launcher)}/{source.config_name}"

    def _all_settings_files(self) -> list[SettingsFile]:
        """Also where a user's settings are when no variable moves them, and where they were at an earlier `init`."""
        found = [*self.settings_files(every_host()), *self._neighbouring_files(every_host())]
        files = {file.name: file for file in found}
        if self.user:
            for host in every_host():
                moved = [name for name, notes in self._record.committed.items() if notes.get("host") == host.name]
                for name in host.settings.user_file, *moved:
                    files.setdefault(name, SettingsFile(host, name))
        return list(files.values())

    def _neighbouring_files(self, chosen: Sequence[Host]) -> list[SettingsFile]:
        """Other tools' files, where an agent reads every file in the folder that has Hookline's."""
        files = []
        for host in owners_of_entries(chosen):
            if os.path.dirname(host.settings.file) not in host.settings.also_reads:
                continue
            own = self.settings_files([host])[0].name
            for path in sorted((self.root / own).parent.glob("*.json")):
                name = f"{os.path.dirname(own)}/{path.name}"
                if name != own:
                    files.append(SettingsFile(host, name))
        return files

    def _is_ours_to_edit(self, file: SettingsFile) -> bool:
        return bool(self._receipts(file)) or file not in self._neighbouring_files([file.host])

    def _file_of(self, entry: Entry) -> SettingsFile:
        return next(file for file in self._all_settings_files() if file.name == entry.file)

    def _entries_in(self, file: SettingsFile) -> list[Entry]:
        text = self.plan.read(file.name) or ""
        try:
            return foreign.listed(text, file.name, file.host.name)
        except HooklineError as error:
            raise HooklineError(f"{file.name}: {error}", file=file.name) from error

    def _receipts(self, file: SettingsFile) -> list[Receipt]:
        record = self._record.local if file.is_local else self._record.committed
        return record.get(file.name, {}).get("taken", [])

    def _drop_older_receipts(self, file: SettingsFile, registered: list[Entry]) -> None:
        """A tool that has registered its script again, perhaps in a newer form, must not get the old entry as well."""
        for receipt, entry in self._taken_by_packs(file):
            if receipt not in self._new_receipts and receipts.is_replaced(entry, registered):
                self._receipts(file).remove(receipt)

    def _drop_receipts_without_script(self, file: SettingsFile) -> None:
        """An entry whose script is gone fails on every call, and some agents then block the prompt."""
        for receipt, entry in self._taken_by_packs(file):
            script = receipts.missing_script(entry, self.root)
            if script:
                self._receipts(file).remove(receipt)
                self.say(f"{script} no longer exists, so its entry is not put back into {file.name}.")

    def _taken_by_packs(self, file: SettingsFile) -> list[tuple[Receipt, Entry]]:
        taken = [receipt for receipt in self._receipts(file) if receipt.get("by_pack", True)]
        return [(receipt, receipts.entry_of(receipt, file.name, file.host.name)) for receipt in taken]

    def _has_our_entries(self, file: SettingsFile) -> bool:
        try:
            return mentions_us(self.plan.read(file.name) or "")
        except (HooklineError, OSError):  # Hookline has not written to a file that it cannot read
            return False

    def _notes(self, file: SettingsFile) -> FileNotes:
        record = self._record.local if file.is_local else self._record.committed
        return record.setdefault(file.name, {})

    def _edit_each(self, files: list[SettingsFile], edit: Callable[[SettingsFile], None]) -> None:
        """All the files that cannot be edited are reported at once."""
        errors = []
        for file in files:
            try:
                edit(file)
            except HooklineError as error:
                if error.file:
                    errors.append(f"{error}.")
                else:
                    errors.append(f"{file.name}: {error}.")
        if errors:
            raise HooklineError("\n".join([*errors, "Nothing was changed."]))

    def _add_entries(self, file: SettingsFile) -> None:
        old, notes = self.plan.read(file.name), self._notes(file)
        events = self._on_demand | on_demand.used_by_packs((self.root / self.launcher).parent, file.host, self.config())
        new = entries.add(old, file.host, notes, self.user, events)
        self.plan.write(file.name, new)
        for name in overriding.files(file.host, file.name):
            text = self.plan.read(name)
            if text:
                self.plan.write(name, overriding.add(text, name, file.host, self.user))
        self.faults += [f"{file.name}: {problem.text}" for problem in entries.problems(new, file.host)]
        if new != old and mentions_us(old or "") and file.host not in self.updated:
            self.updated.append(file.host)
        if self.user and file.name != file.host.settings.user_file:
            notes["host"] = file.host.name
        self._record.note_empty_folders(file.name)
        if file.is_local:
            self._keep_out_of_git(file.name)

    def _remove_entries(self, file: SettingsFile) -> None:
        text, notes = self.plan.read(file.name) or "{}\n", self._notes(file)
        if notes.get("taken"):
            self._drop_older_receipts(file, self._entries_in(file))
            self._drop_receipts_without_script(file)
        if mentions_us(text) or notes.get("taken"):
            self.plan.write(file.name, entries.remove(text, file.host, notes))
        for name in overriding.files(file.host, file.name):
            text = self.plan.read(name) or ""
            if mentions_us(text):
                self.plan.write(name, overriding.remove(text))

    def _add_packs(self, wanted: Sequence[str]) -> None:
        names: list[str] = []
        if self._record.is_new:
            names += DEFAULT_PACKS
        if self.plan.read(self._config_name) is None:
            notes = self._record.committed.setdefault(self._config_name, {})
            appending.append(self.plan, self._config_name, CONFIG_TEXT, notes)
            names += DEFAULT_PACKS
        already_on = self.config().packs
        for name in wanted:
            packs.find(name)  # raises if there is no such pack
        if not self.user:
            found = packs.ask_each(lambda pack: pack.detect(str(self.root)), self.faults.append)
            names += [name for name, is_wanted in found.items() if is_wanted]
        for name in dict.fromkeys([*names, *wanted]):
            if name not in already_on:
                self.append_config(f"\n[packs.{name}]\n")
                self.say(f"The {name} pack is on.")

    def _note_origin(self) -> None:
        """So that a fresh clone can install the same Hookline."""
        requirement = origin.git_requirement()
        if requirement and self.config().install is None:
            self._edit_config(lambda text: toml.with_key(text, "install", requirement))
            self.say(f"A machine that has no Hookline will install {requirement}. See `install` in the config.")

    def _edit_config(self, edit: Callable[[str], str]) -> None:
        old = self.plan.read(self._config_name) or ""
        new = edit(old)
        self.plan.write(self._config_name, new)
        notes = self._record.committed.get(self._config_name, {})
        if appending.is_untouched(old, notes):  # then `uninstall` may still remove the whole file
            notes["appended"] = [new]

    def _keep_out_of_git(self, name: str) -> None:
        """In info/exclude, which like the file itself belongs to this clone alone."""
        repository = git.top(str(self.root))
        if not repository:
            return
        check = ["-c", "core.excludesFile=", "check-ignore", "--no-index", "-q", name]
        if shutil.which("git") and safe_git.run(str(self.root), *check, timeout=20).code == 0:
            return
        exclude = os.path.relpath(os.path.join(git.common_dir(repository), "info", "exclude"), self.root)
        line = f"**/{name}"
        if line not in (self.plan.read(exclude) or "").splitlines():
            appending.append(self.plan, exclude, f"{line}\n", self._record.local.setdefault(exclude, {}))
