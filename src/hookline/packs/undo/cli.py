"""`hookline undo`: list the saves, show how the files differ from one, and bring them back."""

import os
import sys
from contextlib import suppress
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import Any

import click

from hookline import (
    Checkpoints,
    HooklineError,
    Restore,
    Save,
    complain,
    is_inside,
    json_option,
    pack_options,
    project_dir,
    say,
    say_json,
    say_table,
    work_dir,
)
from hookline.packs.undo.line_diff import hunks
from hookline.packs.undo.saving import limits_from

_SAVES_SHOWN = 20
_LONGEST_LABEL = 70


def commands() -> list[click.Command]:
    return [undo]


@click.command()
@click.argument("save_id", metavar="[ID]", required=False)
@click.argument("paths", metavar="[PATH]...", nargs=-1)
@click.option("--diff", "show_diff", is_flag=True, help="Show what a restore would change, and change nothing.")
@click.option("-y", "--yes", is_flag=True, help="Restore without asking.")
@click.option("--file", metavar="PATH", help="List only the saves that have a copy of this file, or of one in it.")
@click.option("--all", "list_all", is_flag=True, help=f"List every save, and not only the last {_SAVES_SHOWN}.")
@json_option
def undo(
    save_id: str | None,
    paths: tuple[str, ...],
    show_diff: bool,
    yes: bool,
    file: str | None,
    list_all: bool,
    as_json: bool,
) -> None:
    """Bring back files that an agent has deleted or overwritten.

    With no ID, list the saves, newest first. With an ID, restore that save, or only these files and folders of it.
    """
    folder, store, is_on = _open_store()
    if not save_id:
        if show_diff or yes:
            raise HooklineError("give the ID of a save. `hookline undo` lists them.")
        _list(store, work_dir(folder, os.getcwd()), file, list_all, as_json)
        if not is_on:
            complain("the undo pack is not on here, so nothing new is saved. Run `hookline init --pack undo`.")
        return
    if file or list_all or as_json:
        raise HooklineError("--file, --all and --json are for the list. Leave out the ID.")
    save = store.find(save_id)
    here = work_dir(folder, os.getcwd())
    names = [_name_of(path, save.root, here) for path in paths]
    restore = Restore(store, save, names)
    _check_names(names, restore)
    say(f"Saved at {_when(save)} in {save.root}, before {_label(save)}")
    if show_diff:
        _show_diff(restore)
    elif restore.differences:
        _restore(restore, yes)
    if not restore.differences and not restore.lost and not restore.doubts:
        say("The files are as they were then. There is nothing to restore.")
    for doubt in restore.doubts:
        complain(doubt)
    for name, reason in restore.lost.items():
        complain(f"{name} is not brought back: {reason}.")
    if not show_diff and (restore.lost or (restore.doubts and not restore.differences)):
        sys.exit(1)


def _open_store() -> tuple[str, Checkpoints, bool]:
    """The saves must be within reach when .hookline/ is what has been deleted, or its config is broken."""
    try:
        folder = project_dir()
    except HooklineError:
        for parent in map(str, [Path.cwd(), *Path.cwd().parents]):
            if any(Checkpoints(parent).saves()):
                return parent, Checkpoints(parent), True
        raise
    with suppress(HooklineError):
        options = pack_options(folder, "undo")
        store = Checkpoints(folder, limits_from(options or {}))
        return folder, store, options is not None or any(store.saves())
    return folder, Checkpoints(folder), True


def _name_of(path: str, *roots: str) -> str:
    """The name that a path on the command line has in a save."""
    folder, name = os.path.split(os.path.abspath(path))
    for root in sorted(roots, key=len, reverse=True):  # a worktree may lie inside the project
        for spelling in os.path.join(folder, name), os.path.join(os.path.realpath(folder), name):
            if is_inside(spelling, root):
                return os.path.relpath(spelling, root).replace(os.sep, "/")
    raise HooklineError(f"{path} is outside the project.")


def _check_names(names: list[str], restore: Restore) -> None:
    """A save of the whole tree also stands for each committed file that is still in its place."""
    found = [*restore.save.files, *restore.lost, *(difference.name for difference in restore.differences)]
    for name in names:
        is_found = name == "." or any(f"{each}/".startswith(f"{name}/") for each in found)
        is_in_place = restore.save.bases and os.path.lexists(os.path.join(restore.save.root, name))
        if not (is_found or is_in_place or restore.doubts):
            raise HooklineError(f"that save does not have {name}. `hookline undo --file PATH` lists those that do.")


def _list(store: Checkpoints, here: str, file: str | None, list_all: bool, as_json: bool) -> None:
    saves = store.saves()
    if file:
        name = _name_of(file, here)
        saves = (save for save in saves if save.within([name]).saved_files)
    if as_json:
        say_json([_as_json(save) for save in saves])
        return
    shown = list(saves if list_all else islice(saves, _SAVES_SHOWN))
    if not shown:
        say("There are no saves.")
        return
    rows = [["ID", "SAVED", "FILES", "BEFORE"]]
    for save in shown:
        elsewhere = "" if save.root == here else f" (in {save.root})"
        rows.append([save.id, _when(save), str(len(save.saved_files)), _label(save) + elsewhere])
    say_table(rows)
    if any(saves):
        say("There are older saves, which --all lists.")
    say("`hookline undo ID --diff` shows what has changed since, and `hookline undo ID [PATH]...` brings it back.")


def _as_json(save: Save) -> dict[str, Any]:
    return {
        "id": save.id,
        "time": datetime.fromtimestamp(save.time).astimezone().isoformat(timespec="seconds"),
        "before": save.before,
        "folder": save.root,
        "commit": (save.bases[""].commit or None) if save.bases else None,
        "files": sorted(save.saved_files),
        "left_out": save.left_out,
    }


def _when(save: Save) -> str:
    return f"{datetime.fromtimestamp(save.time):%Y-%m-%d %H:%M:%S}"


def _label(save: Save) -> str:
    text = " ".join(save.before.split())
    if len(text) > _LONGEST_LABEL:
        return text[: _LONGEST_LABEL - 1] + "…"
    return text


def _restore(restore: Restore, yes: bool) -> None:
    rows = []
    for difference in restore.differences:
        source = " (from the commit)" if difference.is_from_commit else ""
        rows.append(["changed" if difference.now else "missing", difference.name + source])
    say_table(rows, indent="  ")
    if not yes:
        if not sys.stdin.isatty():
            raise HooklineError("nothing was restored, as there is no terminal to ask in. Add --yes.")
        click.confirm("Bring these back?", abort=True)
    replaced = restore.apply()
    for old_name, new_name in restore.moved.items():
        say(f"{old_name} was in the way, and is now {new_name}.")
    count = sum(difference.name not in restore.lost for difference in restore.differences)
    say(f"Restored {count} {'file' if count == 1 else 'files'}.")
    if replaced.saved_files:
        say(f"`hookline undo {replaced.id}` brings back what was replaced.")


def _show_diff(restore: Restore) -> None:
    for difference in restore.differences:
        name = difference.name
        try:
            now, then = restore.present_content(difference), difference.content()
        except (OSError, HooklineError) as error:
            restore.lost[name] = str(error)
            continue
        if difference.now and difference.now.mode != difference.mode:
            say(f"{name}: the mode is {difference.now.mode:o}, and was {difference.mode:o}")
        if b"\0" in now or b"\0" in then or not (now or then):
            say(f"{name}: {f'{len(now)} bytes' if difference.now else 'missing'} now, and {len(then)} bytes then")
            continue
        _show_lines(name, now, then)


def _show_lines(name: str, now: bytes, then: bytes) -> None:
    try:
        lines = hunks(now, then)
    except (OSError, HooklineError) as error:
        say(f"{name}: {len(now)} bytes now, and {len(then)} bytes then. Git could not compare the lines: {error}.")
        return
    if lines:
        say(f"--- {name} (now)", fg="red")
        say(f"+++ {name} (saved)", fg="green")
    for line in lines:
        say(line, fg={"+": "green", "-": "red"}.get(line[:1]))
