"""State that handlers and packs keep between calls."""

from __future__ import annotations

import os

from hookline.base import paths, store
from hookline.base.errors import HooklineError
from hookline.base.store import Store
from hookline.model.event import Event

_SUBFOLDER = "named"
# Hookline's own files and folders lie beside the handlers'. State that would clash with one is kept in a subfolder.
_OWN_FILES = {
    *("approvals", "installed", "otlp", "unfinished-changes", "unreported"),
    *("session", "session-start", "user", "user-start", "managed", "managed-start", "feedback", "reply-keys"),
}
_OWN_FOLDERS = {"duplicates", "engine", "journal", "off", "sessions", "own-engine", _SUBFOLDER}
_OWN_FOLDERS |= {"project-workers", "user-workers", "managed-workers"}


def project_state(project_dir: str | os.PathLike[str], name: str) -> Store:
    """State called `name` that lasts as long as the project does, on this machine."""
    return store.project_state(project_dir, _file_name(name))


def session_state(event: Event, name: str) -> Store:
    """State called `name` for the event's session."""
    return Store(os.path.join(paths.session(event.project_dir, event.session_id), f"{_file_name(name)}.json"))


def _file_name(name: str) -> str:
    parts = [part for part in name.split("/") if part not in ("", ".")]
    if not parts or ".." in parts:
        raise HooklineError(f'"{name}" is not a name for state. Use a word, or words with / between them.')
    own_names = _OWN_FILES if len(parts) == 1 else _OWN_FOLDERS
    if parts[0].lower() in own_names:
        parts.insert(0, _SUBFOLDER)
    return os.path.join(*parts)
