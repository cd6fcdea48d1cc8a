"""Save at a prompt, and before a call that visibly changes files. A failure is only ever a warning."""

import os
from collections.abc import Callable, Iterable, Mapping
from functools import cache, partial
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

    at_risk = [path for path in map(str, event.matched_paths) if path in changed or path not in kept]
    by_root = _by_work_tree(filter(os.path.lexists, at_risk), event.project_dir)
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


def _by_work_tree(paths: Iterable[str], project_dir: str) -> dict[str, list[str]]:
    # A line can name many thousands of files, which are in far fewer folders.
    real_folder = cache(os.path.realpath)
    root_of = cache(partial(work_dir, project_dir))
    by_root: dict[str, list[str]] = {}
    for path in paths:
        parent, name = os.path.split(path)
        folder = real_folder(parent)
        if os.path.isdir(path):  # it may be a worktree itself
            folder = os.path.join(folder, name)
        by_root.setdefault(root_of(folder), []).append(path)
    return by_root


def _not_saved(error: Exception) -> Verdict:
    return warn(f"Hookline: nothing could be saved for `hookline undo`: {str(error).rstrip('.')}.")
