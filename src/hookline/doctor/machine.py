"""Check what Hookline needs of the machine: files that it can read, a folder for its state, and one installation."""

import os
import stat
import sys
import tempfile
from collections.abc import Iterator

from hookline.base import paths
from hookline.base.errors import HooklineError
from hookline.doctor.findings import Finding, shown
from hookline.runtime import engines

_OTHERS_CAN_LIST = stat.S_IROTH | stat.S_IXOTH
_GROUP_CAN_LIST = stat.S_IRGRP | stat.S_IXGRP


def check_state_folder(project_dir: str) -> Iterator[Finding]:
    try:
        tempfile.TemporaryFile(dir=paths.make(paths.project(project_dir))).close()
    except (OSError, HooklineError) as error:
        text = (
            f"Hookline cannot write here ({error}). Approvals, the journal and context that waits for a later event "
            "will be lost. Make the folder writable."
        )
        yield Finding("fault", shown(paths.root(), project_dir), text)
        return
    if paths.is_spare():
        text = (
            f"it cannot be written, so Hookline keeps its state in {paths.root()}, which may not outlast a restart, "
            "and calls are slower. Make it writable."
        )
        yield Finding("warning", shown(paths.root_in_home(), project_dir), text)


def check_installation(project_dir: str) -> Iterator[Finding]:
    python = engines.python_of(project_dir)
    if python and os.path.realpath(os.path.dirname(python)) != os.path.realpath(os.path.dirname(sys.executable)):
        text = (
            f"its calls are answered by the Hookline that is installed for {python}, but this command is from the one "
            f"for {sys.executable}. Their versions and packs may differ. Run `hookline init` to switch to this one."
        )
        yield Finding("warning", "this project", text)


def check_readers(hooks_folder: str, project_dir: str) -> Iterator[Finding]:
    """Whoever can use the checkout has to be able to read its hooks, or all their tool calls are denied."""
    checkout = os.stat(os.path.dirname(hooks_folder))
    for path in _walk(hooks_folder):
        status = os.stat(path)
        if _is_closed_to_owner(status, checkout):
            text = "it belongs to another user, and the owner of the checkout cannot read it. Fix that with `chown -R`."
            yield Finding("fault", shown(path, project_dir), text)
            return
        if _is_closed_to_others(status, checkout):
            text = (
                "other users can read the checkout but not this, so Hookline cannot run its hooks for them. "
                f"Run `chmod -R go+rX {shown(hooks_folder, project_dir)}`."
            )
            yield Finding("warning", shown(path, project_dir), text)
            return


def _walk(hooks_folder: str) -> Iterator[str]:
    """The folder, its config, launcher and handlers, and its scripts. Links that lead nowhere are left out."""
    names = [name for name in os.listdir(hooks_folder) if name in ("config.toml", "run") or name.endswith(".py")]
    found = [hooks_folder, *(os.path.join(hooks_folder, name) for name in sorted(names))]
    for folder, subfolders, files in os.walk(os.path.join(hooks_folder, "hooks")):
        subfolders[:] = [name for name in subfolders if name != "__pycache__"]
        found += [folder, *(os.path.join(folder, name) for name in files if not name.startswith("."))]
    return filter(os.path.exists, found)


def _is_closed_to_owner(status: os.stat_result, checkout: os.stat_result) -> bool:
    owner_is_root = checkout.st_uid == 0
    return status.st_uid != checkout.st_uid and not owner_is_root and not _group_can_read(status, checkout)


def _is_closed_to_others(status: os.stat_result, checkout: os.stat_result) -> bool:
    if _allows(checkout, _OTHERS_CAN_LIST):
        return not _allows(status, _OTHERS_CAN_LIST)
    return _allows(checkout, _GROUP_CAN_LIST) and not _group_can_read(status, checkout)


def _group_can_read(status: os.stat_result, checkout: os.stat_result) -> bool:
    """Whether the members of the checkout's group can."""
    in_same_group = status.st_gid == checkout.st_gid
    return _allows(status, _OTHERS_CAN_LIST) or (in_same_group and _allows(status, _GROUP_CAN_LIST))


def _allows(status: os.stat_result, bits: int) -> bool:
    if not stat.S_ISDIR(status.st_mode):  # a file has only to be read
        bits &= stat.S_IRGRP | stat.S_IROTH
    return status.st_mode & bits == bits
