"""Which projects' hooks the user has read, and lets their user-level install run. Trust is by content."""

import hashlib
import os
from collections.abc import Iterator
from itertools import islice

from hookline.base import paths
from hookline.base.file_changes import FileChanges
from hookline.base.problems import describe
from hookline.base.quick_typing import Literal
from hookline.base.store import Store
from hookline.engine.hook import Hook, broken_hooks
from hookline.engine.sources import PROJECT_FOLDER, enclosing_folders
from hookline.hooks.script_files import SCORPIOX_FOLDER
from hookline.model.event import Event
from hookline.model.event_types import EventName
from hookline.model.verdict import Verdict, ask, warn, warn_user_and_model
from hookline.policy.packages import find_packages

FOLDERS = (PROJECT_FOLDER, SCORPIOX_FOLDER)
# These never run and often change.
IGNORED_ENDINGS = ("/__pycache__", "/.DS_Store", ".log", ".swp", "~", ".hookline/installed.json")
MOST_FILES = 2000

Digests = dict[str, str]  # of each file, by its path in the project, with forward slashes
Status = Literal["no hooks", "unknown", "trusted", "changed"]

_NOT_TRUSTED = "Hookline: your user-level install runs none of this project's hooks until you run `hookline trust`."
_CHANGED = (
    "This project's hooks have changed, and do not run until the user has run `hookline trust` again, "
    "in the folder where the agent was started."
)
# What is said in place of the hooks of a project that is not trusted.
_VERDICTS: dict[Status, dict[EventName, Verdict]] = {
    "unknown": {"session-start": warn(_NOT_TRUSTED)},
    "changed": {
        "session-start": warn_user_and_model(f"Hookline: {_CHANGED}"),
        "pre-prompt": warn_user_and_model(f"Hookline: {_CHANGED}"),
        "pre-tool": ask(_CHANGED),
    },
}


def store() -> Store:
    """The digests of each trusted project, by its folder."""
    return Store(os.path.join(paths.root(), "trusted.json"))


def status(project_dir: str, changes: FileChanges) -> Status:
    changes.note(store().path)
    projects = store().read()
    trusted = projects.get(project_dir)
    if trusted is None:  # no file of a project that the user has not trusted is even read
        if any(root in projects for root in enclosing_folders(project_dir)):
            return "changed"  # new hooks in a subfolder must not hide the trusted ones around them
        if any(changes.listdir(os.path.join(project_dir, folder)) for folder in FOLDERS):
            return "unknown"
        return "no hooks"
    if are_same_hooks(trusted, digests(project_dir, changes)):
        return "trusted"
    return "changed"


def are_same_hooks(trusted: Digests, current: Digests) -> bool:
    """The launcher that this installation writes is Hookline's own code, so an upgrade of it needs no new trust."""
    if trusted == current:
        return True
    own = {name: digest for name, digest in current.items() if is_own_launcher(name, digest)}
    return trusted | own == current


def is_own_launcher(name: str, digest: str) -> bool:
    from hookline.hosts.registration import LAUNCHER, launcher_text  # most calls do not come here

    return name.endswith(LAUNCHER) and digest == hashlib.sha256(launcher_text(user=False).encode()).hexdigest()


def status_and_hooks(project_dir: str, changes: FileChanges) -> tuple[Status, list[Hook]]:
    """The project's status, and the hooks that tell the user about it. Never raises."""
    try:
        found = status(project_dir, changes)
    except Exception as error:
        return "changed", broken_hooks("trust", "rule", store().path, describe(error))
    verdicts = _VERDICTS.get(found, {})

    def run(event: Event) -> Verdict:
        return verdicts[event.name]

    return found, [Hook("trust", event, "rule", run, project_dir) for event in verdicts]


def digests(project_dir: str, changes: FileChanges) -> Digests:
    # The hooks of the projects around this one, and of its packages, run with its own. So they are trusted with it.
    around = [os.path.relpath(root, project_dir) for root in enclosing_folders(project_dir)]
    folders = [*FOLDERS, *(f"{root}/{folder}" for root in around for folder in FOLDERS)]
    for package in find_packages(project_dir, changes):
        folders.append(f"{os.path.relpath(package, project_dir).replace(os.sep, '/')}/{PROJECT_FOLDER}")
    all_names = (name for folder in folders for name in _files_under(project_dir, folder, changes))
    names = list(islice(all_names, MOST_FILES + 1))
    if len(names) > MOST_FILES:  # the files past the limit could change unseen, so this never equals an earlier result
        return {"": os.urandom(8).hex()}
    return {name: _digest(os.path.join(project_dir, name)) for name in names}


def _files_under(project_dir: str, folder: str, changes: FileChanges) -> Iterator[str]:
    for entry in changes.listdir(os.path.join(project_dir, folder)):
        name = f"{folder}/{entry}"
        path = os.path.join(project_dir, name)
        if os.path.isdir(path) and entry != "__pycache__":
            yield from _files_under(project_dir, name, changes)
        elif not name.endswith(IGNORED_ENDINGS):
            changes.note(path)
            yield name


def _digest(path: str) -> str:
    if not os.path.isfile(path):
        return "not a file"
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
