"""Save at a prompt, and before a call that visibly changes files. A failure is only ever a warning."""

import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import hookline
from hookline import (
    Event,
    HooklineError,
    SaveLimits,
    Verdict,
    relative_path,
    save_at_prompt,
    save_at_start,
    warn,
    warn_once,
    with_slashes,
    work_dir,
)

# These name a file or a folder as written, and leave all content as it is.
_KEEP_CONTENT = ("mkdir", "touch", "rmdir")


def limits_from(options: Mapping[str, Any]) -> SaveLimits:
    for key, value in options.items():
        if key not in SaveLimits._fields:
            raise HooklineError(f"[packs.undo] {key}: unknown key. Choose from: {', '.join(SaveLimits._fields)}.")
        if type(value) not in (int, float) or not 0 < value < float("inf"):
            raise HooklineError(f"[packs.undo] {key}: expected a number above 0.")
    return SaveLimits(**options)


def at_prompt(event: Event, options: Mapping[str, Any]) -> Verdict | None:
    return _try_saving(save_at_prompt, event, options)


def at_start(event: Event, options: Mapping[str, Any]) -> Verdict | None:
    return _try_saving(save_at_start, event, options)


def _try_saving(save: Callable[[Event, SaveLimits], None], event: Event, options: Mapping[str, Any]) -> Verdict | None:
    try:
        save(event, limits_from(options))
    except (OSError, HooklineError) as error:
        return _not_saved(error)
    return None


def before_writes(event: Event, options: Mapping[str, Any]) -> list[Verdict | None]:
    kept, changed = set[str](), set(event.named_files)
    for command, files in zip(event.commands, event.touched, strict=True):
        if command.program in _KEEP_CONTENT and not command.redirects:
            kept.update(files.writes)
        else:
            changed.update(files.writes)

    by_root: dict[str, list[str]] = {}
    for path in map(str, event.matched_paths):
        if os.path.lexists(path) and (path in changed or path not in kept):
            by_root.setdefault(_root_of(path, event.project_dir), []).append(path)
    return [save(event, options, root, paths) for root, paths in by_root.items()]


def save(event: Event, options: Mapping[str, Any], root: str, paths: Iterable[str] | None = None) -> Verdict | None:
    """Without `paths`, it saves all that is not committed."""
    named = (with_slashes(relative_path(path, root)) for path in event.writes)
    before = event.command or " ".join([event.tool_name, *named])
    store = hookline.Checkpoints(event.project_dir, limits_from(options))  # a prompt does not pay for this import
    try:
        problem = store.save(root, before, paths).problem
    except (OSError, HooklineError) as error:
        return _not_saved(error)
    if not problem:
        return None
    return warn_once(event, f"Hookline: {problem}")


def _root_of(path: str, project_dir: str) -> str:
    return work_dir(project_dir, os.path.join(os.path.realpath(os.path.dirname(path)), os.path.basename(path)))


def _not_saved(error: Exception) -> Verdict:
    return warn(f"Hookline: nothing could be saved for `hookline undo`: {str(error).rstrip('.')}.")
