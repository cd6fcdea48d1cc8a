"""Notice what has changed in a Trellis project since `hookline init` unregistered its scripts."""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Iterator

from hookline.packs.tasks import files, reporting, trellis_hooks, trellis_version
from hookline.packs.tasks.trellis_hooks import HINT, OVERVIEW, SPECS, SUBAGENT, Script
from hookline.packs.tasks.workspace import TRELLIS_FOLDER, Workspace

_INSTALL_RECORD = ".hookline/installed.json"
# The files in .trellis/scripts/ that decide what the script for each job sends.
_HELPERS = {
    OVERVIEW: (
        "get_context.py",
        "common/session_context.py",
        "common/git_context.py",
        "common/packages_context.py",
        "common/active_task.py",
        "common/workflow_selection.py",
    ),
    HINT: ("common/active_task.py", "common/workflow_selection.py"),
    SUBAGENT: ("common/active_task.py",),
    SPECS: ("common/spec_match.py", "common/spec_inject.py"),
}


def edited_file(root: str, script: Script) -> str | None:
    """The script, or a file that it relies on, if that is no longer as Trellis wrote it."""
    hashes = trellis_hooks.recorded_hashes(root)
    helpers = [f"{TRELLIS_FOLDER}/scripts/{name}" for name in _HELPERS.get(script.hook_name, ())]
    for name in script.path, *helpers:
        path = os.path.join(root, name)
        if hashes.get(name) and os.path.isfile(path) and hashes[name] not in _hashes_of(path):
            return name
    return None


@files.cache_until_changed
def _hashes_of(path: str) -> list[str]:
    """A change of line endings, which git makes on Windows, does not count as an edit."""
    with open(path, "rb") as file:
        content = file.read()
    return [hashlib.sha256(variant).hexdigest() for variant in (content, content.replace(b"\r\n", b"\n"))]


def lost_scripts(root: str, workspace: Workspace, host: str) -> Iterator[str]:
    """A problem for each script that `init` unregistered from an agent, and that the pack cannot stand in for."""
    running = [*trellis_hooks.registered(root, host), *trellis_hooks.imported(root)]
    for script in _unregistered(root, host):
        if script in running:
            continue
        edited = edited_file(root, script)
        if not trellis_version.is_served(workspace):
            yield (
                f"{script.path} is not registered, so its context is missing: "
                f"{trellis_version.why_not_served(workspace)}. Run {reporting.command('init')} to register it again."
            )
        elif edited:
            yield (
                f"{edited} has been edited, but that has no effect here, because {script.hook_name} has replaced "
                f"{script.path}. Run {reporting.command('init')} to use the script again, or undo the edit."
            )


def returned_scripts(root: str, workspace: Workspace, host: str) -> list[Script]:
    """The scripts that `init` unregistered from an agent, and would unregister again, as after `trellis update`."""
    if not trellis_version.is_served(workspace):
        return []
    hashes = trellis_hooks.recorded_hashes(root)
    registered = trellis_hooks.registered(root, host)
    returned = [script for script in _unregistered(root, host) if script in registered]
    return [script for script in returned if script.path in hashes and not edited_file(root, script)]


def _unregistered(root: str, host: str) -> list[Script]:
    taken = _read_taken(os.path.join(root, _INSTALL_RECORD))
    paths = []
    for name in trellis_hooks.SETTINGS_FILES.get(host, ()):
        paths += taken.get(name, [])
    return trellis_hooks.identify(root, [path for path in paths if os.path.isfile(os.path.join(root, path))])


@files.cache_until_changed
def _read_taken(path: str) -> dict[str, list[str]]:
    """For each settings file, the scripts of the entries that Hookline took out. `doctor` reports a damaged record."""
    taken = {}
    try:
        for name, notes in json.loads(files.read_or_empty(path))["files"].items():
            texts = [receipt["text"] for receipt in notes.get("taken", ())]
            taken[name] = trellis_hooks.script_paths("\n".join(texts))
    except (ValueError, LookupError, TypeError, AttributeError):
        return {}
    return taken
