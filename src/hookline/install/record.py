"""What `uninstall` needs to know in order to give back the very bytes that were in each file.

The notes on a file are committed if the file is, in installed.json, and otherwise stay in the state folder.
"""

import json
import os
from pathlib import Path
from typing import Any, NotRequired, TypedDict, cast

from hookline.base import store
from hookline.base.errors import HooklineError
from hookline.install.plan import Plan

VERSION = 1


class Receipt(TypedDict):
    """Where another hook's entry stood in a settings file, before it was taken out."""

    event: str
    group: int  # the position in the event's list
    text: str  # with the white space before it
    index: NotRequired[int]  # its position in the group, if it had others beside it there
    matcher: NotRequired[str]  # of that group
    by_pack: NotRequired[bool]  # False if `import` took it. The first release did not record this


class FileNotes(TypedDict, total=False):
    host: str  # the agent whose settings file it is, if the file has been moved from its usual place
    blank: str | None  # the text of a file that had no JSON in it, or None if there was no file
    empty: dict[str, str]  # containers that were there and empty, with what stood between their brackets
    added: list[str]  # top-level keys that the agent requires and the file lacked
    pinned: dict[str, str]  # each setting that `init --managed` added, with the outermost of its keys that was new
    taken: list[Receipt]
    created: bool  # the file was made by the first of `appended`
    appended: list[str]  # blocks of text that were added at the end


class InstallRecord:
    def __init__(self, plan: Plan, name: str) -> None:
        self.plan = plan
        self.name = name
        self.is_new = plan.read(name) is None
        self.committed = self._read_committed()
        self._store = store.project_state(plan.root, "installed")
        local: dict[str, Any] = self._store.read()
        self.empty_folders: list[str] = local.pop("folders", [])  # they were there before, and so are to stay
        self.local: dict[str, FileNotes] = local

    @property
    def files(self) -> tuple[str, str]:
        """The names of its two files in the plan."""
        return self.name, self._store.path

    def save(self) -> None:
        text = json.dumps({"version": VERSION, "files": self.committed}, indent=2) + "\n"
        if "\r\n" in (self.plan.read(self.name) or ""):  # as git on Windows checks it out
            text = text.replace("\n", "\r\n")
        self.plan.write(self.name, text)
        local: dict[str, Any] = dict(self.local)
        if self.empty_folders:
            local["folders"] = self.empty_folders
        if local:
            self.plan.write(self._store.path, store.as_text(local))

    def delete(self) -> None:
        for name in self.files:
            self.plan.write(name, None)

    def note_empty_folders(self, name: str) -> None:
        """Remember the folders above a file that are there already, and empty."""
        for folder in Path(name).parents[:-1]:
            path = self.plan.root / folder
            if path.is_dir() and not os.listdir(path):
                self.empty_folders = sorted({*self.empty_folders, str(folder)})

    def _read_committed(self) -> dict[str, FileNotes]:
        text = self.plan.read(self.name)
        if not text:
            return {}
        try:
            record = json.loads(text.removeprefix("\ufeff"))
            if record["version"] > VERSION:
                raise HooklineError(f"{self.name} is from a newer Hookline. Upgrade Hookline.")
            return {name: cast(FileNotes, dict(notes)) for name, notes in dict(record["files"]).items()}
        except (ValueError, LookupError, TypeError):
            raise HooklineError(f"{self.name} is damaged. Restore it from git, or delete it.") from None
