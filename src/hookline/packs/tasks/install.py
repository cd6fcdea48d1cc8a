"""The pack's part of `hookline init`: replace Trellis's hook scripts, or create a new workspace."""

from __future__ import annotations

import hashlib
import json
import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from hookline import Entry, Setup
from hookline.packs.tasks import files
from hookline.packs.tasks.workspace import HOOKLINE_FOLDER, TRELLIS_FOLDER, find_workspace

_HASHES_FILE = f"{TRELLIS_FOLDER}/.template-hashes.json"
# From a part of the name of a Trellis script to the hook of this pack that replaces the script.
_REPLACEMENT_HOOKS = {
    "session-start": "tasks.overview",
    "workflow-state": "tasks.hint",
    "subagent-context": "tasks.subagent",
    "shell-session": "tasks.bridge",
    "spec-context": "tasks.specs",
}
_HOOK_SCRIPT_PATH = r"\.[\w-]+/(?:[\w-]+/)?hooks/[\w.-]+\.py"  # such as .claude/hooks/session-start.py
# From a file in templates/ to its path in a new workspace.
_TEMPLATES = {"workflow.md": "workflow.md", "config.yaml": "config.yaml", "index.md": "spec/guides/index.md"}


@dataclass(frozen=True)
class _Registration:
    """An entry in an agent's settings that runs one of Trellis's hook scripts."""

    entry: Entry
    script: str  # relative to the project


def install(setup: Setup) -> None:
    workspace = find_workspace(str(setup.root), str(setup.root))
    if workspace is None:
        _create_workspace(setup)
    elif workspace.name == TRELLIS_FOLDER:
        _replace_trellis_hooks(setup)


def _create_workspace(setup: Setup) -> None:
    templates = Path(__file__).with_name("templates")
    for template, path in _TEMPLATES.items():
        setup.create(f"{HOOKLINE_FOLDER}/{path}", (templates / template).read_text("utf-8"))
    setup.create(f"{HOOKLINE_FOLDER}/.gitignore", ".runtime/\n.developer\n")
    setup.say(
        f"The workflow is in {HOOKLINE_FOLDER}/workflow.md. Create the first task with `hookline task create TITLE`."
    )


def _replace_trellis_hooks(setup: Setup) -> None:
    hashes = _read_hashes(setup.root)
    for hook_name, registrations in _find_registrations(setup, hashes).items():
        edited = _edited_scripts(setup.root, registrations, hashes)
        if edited:
            _keep_scripts(setup, hook_name, edited)
        else:
            _unregister_scripts(setup, hook_name, registrations)
    _report_opencode_plugins(setup, hashes)


def _read_hashes(root: Path) -> dict[str, str]:
    """The SHA-256 hash that Trellis recorded for each file when it wrote the file."""
    try:
        recorded = json.loads(files.read(str(root / _HASHES_FILE)).text)
    except (files.FileError, ValueError):
        return {}
    if isinstance(recorded, dict) and "hashes" in recorded:
        recorded = recorded["hashes"]
    if not isinstance(recorded, dict):
        return {}
    return {path.replace("\\", "/"): str(digest) for path, digest in recorded.items()}


def _find_registrations(setup: Setup, hashes: dict[str, str]) -> dict[str, list[_Registration]]:
    """The entries that run Trellis's scripts, grouped by the hook that replaces them."""
    registrations = defaultdict(list)
    for entry in setup.entries():
        match = re.search(_HOOK_SCRIPT_PATH, entry.command.replace("\\", "/"))
        if not match:
            continue
        script = match[0]
        hook_name = _replacement_hook(setup.root, script, hashes)
        if hook_name:
            registrations[hook_name].append(_Registration(entry, script))
    return registrations


def _replacement_hook(root: Path, script: str, hashes: dict[str, str]) -> str | None:
    """The hook that replaces a Trellis script. It is None for a project's own script, even one with a similar name."""
    file_name = Path(script).name
    for name_part, hook_name in _REPLACEMENT_HOOKS.items():
        if name_part in file_name and (script in hashes or _mentions_trellis(root / script)):
            return hook_name
    return None


def _mentions_trellis(script: Path) -> bool:
    try:
        return "trellis" in files.read(str(script)).text.lower()
    except files.FileError:
        return False


def _edited_scripts(root: Path, registrations: list[_Registration], hashes: dict[str, str]) -> dict[str, str]:
    """The scripts that may contain the user's own changes, each with the reason, written to follow its name."""
    edited = {}
    for registration in registrations:
        script = registration.script
        if not (root / script).exists():
            continue
        if not hashes.get(script):
            edited[script] = f"is not in {_HASHES_FILE} and may have been edited"
        elif not _has_hash(root / script, hashes[script]):
            edited[script] = "has been edited"
    return edited


def _has_hash(script: Path, expected: str) -> bool:
    """A change of line endings, which git makes on Windows, does not count as an edit."""
    content = script.read_bytes()
    variants = (content, content.replace(b"\r\n", b"\n"))
    return any(hashlib.sha256(variant).hexdigest() == expected for variant in variants)


def _keep_scripts(setup: Setup, hook_name: str, edited: dict[str, str]) -> None:
    """A hook is on or off for all agents at once. So if one agent keeps its script, the others keep theirs too."""
    setup.disable(hook_name)
    for script, reason in edited.items():
        setup.say(
            f"{script} {reason}, so it stays registered, and {hook_name} is off for every agent. To use {hook_name} "
            f"instead, remove the script's entry, and then run `hookline init` and `hookline enable {hook_name}`."
        )


def _unregister_scripts(setup: Setup, hook_name: str, registrations: list[_Registration]) -> None:
    messages = []
    for registration in registrations:
        setup.unregister(registration.entry)
        message = (
            f"Unregistered {registration.script} from {registration.entry.file}, because {hook_name} replaces it. "
            "`hookline uninstall` registers it again."
        )
        if message not in messages:  # one file may register a script for several events
            messages.append(message)
    for message in messages:
        setup.say(message)


def _report_opencode_plugins(setup: Setup, hashes: dict[str, str]) -> None:
    """OpenCode loads every file in its plugin folder, so there is no entry to unregister."""
    for plugin in sorted(setup.root.glob(".opencode/plugin*/*.js")):
        path = plugin.relative_to(setup.root).as_posix()
        hook_name = _replacement_hook(setup.root, path, hashes)
        if hook_name:
            setup.say(
                f"OpenCode loads Trellis's {path}, which does the same as {hook_name}. "
                "Remove that file, or the model gets the context twice."
            )
