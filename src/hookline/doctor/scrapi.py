"""Check that a SCRAPI project has the guards of the cxas pack."""

import os
from itertools import islice
from typing import NamedTuple

from hookline.base import system
from hookline.hooks.pack_detection import CONFIG, ScrapiMarker
from hookline.policy.project import Project

_MAX_FOLDERS = 5000
_SKIPPED_FOLDERS = ("node_modules", "site-packages")


class Gap(NamedTuple):
    text: str
    is_fault: bool


def find_gap(project: Project) -> Gap | None:
    """A fault if the pack was never turned on. Somebody chose to switch its hooks off, so that is only a warning."""
    if project.broken_hooks:  # the config or the pack may be among them
        return None
    hooks = [hook for hook in project.hooks if hook.kind == "pack" and "cxas." in hook.name]
    off = dict.fromkeys(hook.name for hook in hooks if not hook.enabled)
    if hooks and not off:
        return None
    marker = os.fspath(ScrapiMarker(project.folder)) or _deeper_config(project.folder)
    if not marker:
        return None
    start = f"{system.relative_path(marker, project.folder)} shows that this is a SCRAPI project, but"
    if not hooks:
        return Gap(f"{start} its pushes are not checked. Run `hookline init --pack cxas`.", is_fault=True)
    text = (
        f"{start} these guards are off: {', '.join(off)}. To turn them on, remove them from `disabled` in the "
        "config, and remove `.disabled` from the names of SCRAPI's hook scripts."
    )
    return Gap(text, is_fault=False)


def _deeper_config(root: str) -> str | None:
    """A config that a hook call does not find, because it is too far down or the root has too many folders."""
    for folder, subfolders, names in islice(os.walk(root), _MAX_FOLDERS):
        if CONFIG in names:
            return os.path.join(folder, CONFIG)
        subfolders[:] = [name for name in subfolders if not name.startswith(".") and name not in _SKIPPED_FOLDERS]
    return None
