"""Copy an app's callbacks to evals/callback_tests/, where SCRAPI's test runner expects each one next to its test."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from hookline import project_state, write_atomically

COPIES = "evals/callback_tests/agents"
TESTS = "evals/callback_tests/tests"
# Each kind of callback, and the key that lists them in an agent's JSON file.
KINDS = {
    "before_agent": "beforeAgentCallbacks",
    "after_agent": "afterAgentCallbacks",
    "before_model": "beforeModelCallbacks",
    "after_model": "afterModelCallbacks",
    "before_tool": "beforeToolCallbacks",
    "after_tool": "afterToolCallbacks",
}


def copy_for_tests(app: Path, project: Path) -> list[str]:
    """Bring the copies up to date, and return notes for the model."""
    notes = []
    # The code is handled as Latin-1 text, which maps each byte to one character, so that it can be stored as JSON.
    callbacks = {name: code.decode("latin-1") for name, code in _read_callbacks(app)}
    with project_state(project, "cxas-callbacks").edit() as last_written:
        for name in sorted(last_written.keys() | callbacks.keys()):
            copy = _CallbackCopy(project, name)
            code = callbacks.get(name)
            if copy.read() not in (None, code, last_written.get(name)):
                notes.append(copy.move_to_backup())
            is_new = name not in last_written
            had_test = copy.test_link.is_symlink()
            copy.unlink_test()
            if code is None:  # the callback was deleted, or its number changed
                copy.remove()
                del last_written[name]
                continue
            copy.write(code)
            last_written[name] = code
            if not copy.link_test() and (is_new or had_test):
                notes.append(f"A callback has no test. Its test belongs in {TESTS}/{name}/test.py.")
    return notes


class _CallbackCopy:
    """The copy of one callback's code, and the link to its test next to it."""

    def __init__(self, project: Path, name: str) -> None:
        self.project = project
        self.name = name
        self.folder = project / COPIES / name
        self.file = self.folder / "python_code.py"
        self.test_link = self.folder / "test.py"

    def read(self) -> str | None:
        if not self.file.is_file():
            return None
        return self.file.read_bytes().decode("latin-1")

    def write(self, code: str) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        if self.read() != code:
            write_atomically(self.file, code.encode("latin-1"), 0o666)

    def remove(self) -> None:
        self.file.unlink(missing_ok=True)
        with suppress(OSError):  # the folder stays if it has other files
            self.folder.rmdir()

    def move_to_backup(self) -> str:
        """For a copy that Hookline did not write, which may have somebody's edit in it. Returns a note about it."""
        backup = self.file.with_name(f"python_code.py.{os.urandom(3).hex()}.orig")
        self.file.rename(backup)
        return f"{self.file.relative_to(self.project)} differed from the app's callback, and is kept as {backup.name}."

    def unlink_test(self) -> None:
        if self.test_link.is_symlink():
            self.test_link.unlink()

    def link_test(self) -> bool:
        """Returns False if the callback has no test."""
        if self.test_link.exists():
            return True
        # Adding a second callback of a kind renames the first from KIND to KIND_0, so its test may have either name.
        for name in self.name, self.name.removesuffix("_0"), f"{self.name}_0":
            test = self.project / TESTS / name / "test.py"
            if test.is_file():
                self.test_link.symlink_to(os.path.relpath(test, self.folder))
                return True
        return False


def _read_callbacks(app: Path) -> Iterator[tuple[str, bytes]]:
    """Each callback's name, which is its path under COPIES, and its code."""
    for agent_folder in sorted(app.glob("agents/*")):
        with suppress(OSError, ValueError, AttributeError):  # reporting a broken agent is the lint's job
            yield from _read_agent_callbacks(app, agent_folder)


def _read_agent_callbacks(app: Path, agent_folder: Path) -> Iterator[tuple[str, bytes]]:
    agent = json.loads((agent_folder / f"{agent_folder.name}.json").read_bytes())
    for kind, key in KINDS.items():
        callbacks = agent.get(key) or []
        for number, callback in enumerate(callbacks):
            name = f"{agent_folder.name}/{kind}_callbacks/{kind}"
            if len(callbacks) > 1:
                name += f"_{number}"
            file = (app / callback.get("pythonCode", "")).resolve()
            if file.is_file() and file.is_relative_to(app):
                yield name, file.read_bytes()
