"""`hookline update`."""

import difflib
from pathlib import Path

import click

from hookline.base import safe_git
from hookline.base.errors import HooklineError
from hookline.cli.output import complain, say
from hookline.cli.project import install_root, project_dir
from hookline.doctor.loading import has_user_install
from hookline.engine.sources import PROJECT_FOLDER, SHARED_FOLDER
from hookline.install import transaction
from hookline.install.policy_update import FileChange, PolicyChange, Update
from hookline.policy.shared_copy import LOCK_FILE, Pinned, describe_edits

_SHARED = f"{PROJECT_FOLDER}/{SHARED_FOLDER}"
_DIFF_COLOURS = {"+": "green", "-": "red"}


@click.command()
@click.option("--check", is_flag=True, help="Change nothing, and exit with 1 if something would change. For CI.")
@click.option("--force", is_flag=True, help="Replace the copy even if it has been edited by hand.")
def update(check: bool, force: bool) -> None:
    """Copy the shared policies in `extends` into .hookline/shared/, and show what changes."""
    project_dir()  # raises if there is no project
    root = install_root(user=False)  # never the main checkout, from a worktree
    with transaction.exclusive(root, dry_run=check):
        try:
            planned = Update(str(root))
            if not check:
                _apply(planned, force)
        except (HooklineError, OSError) as error:
            raise HooklineError(f"{error}\nNothing was changed.") from None
    if not (planned.changes or planned.edits):
        _say_up_to_date(planned)
        return
    for change in planned.changes:
        _show(change)
    if check and planned.edits:
        raise HooklineError(f"{describe_edits(planned.edits)} by hand. `hookline update --force` restores the copy.")
    if check:
        raise HooklineError(f"{_SHARED}/ is out of date. Run `hookline update`, and commit the changes.")
    _show_next_steps(root)


def _apply(planned: Update, force: bool) -> None:
    would_be_lost = {file: what for file, what in planned.edits.items() if what != "removed"}
    if would_be_lost and not force:
        raise HooklineError(
            f"{describe_edits(would_be_lost)} by hand, and an update would lose that. "
            "Move what you want to keep, and run `hookline update --force`."
        )
    planned.apply()


def _say_up_to_date(planned: Update) -> None:
    for name, pinned in planned.new.items():
        say(f"{name} is up to date at {_version(pinned)}.")
    if not planned.new:
        say('There is no shared policy. Name one in config.toml: extends = [{ git = "URL", ref = "v1" }]')


def _version(pinned: Pinned) -> str:
    return f"{pinned.ref} ({pinned.commit[:12]})"


def _show(change: PolicyChange) -> None:
    if not change.new:
        say(f"{change.name}: removed", bold=True)
        return
    before = _version(change.old) if change.old else "new"
    say(f"{change.name}: {before} -> {_version(change.new)}, from {change.new.git}", bold=True)
    for file in change.files:
        _show_file(f"{_SHARED}/{change.name}/{file.name}", file)
    for name in change.lost_executable:
        say(f"made executable {_SHARED}/{change.name}/{name}", bold=True)


def _show_file(name: str, file: FileChange) -> None:
    what = "changed"
    if file.old is None:
        what = "added"
    elif file.new is None:
        what = "removed"
    say(f"{what} {name}", bold=True)
    old, new = file.old or b"", file.new or b""
    if b"\0" in old + new:
        say(f"    ({len(new):,} bytes, not text)")
        return
    _, _, *lines = [*difflib.unified_diff(_lines(old), _lines(new), lineterm="")] or ["", ""]
    for line in lines:
        say(f"    {line}", fg=_DIFF_COLOURS.get(line[0]))


def _lines(content: bytes) -> list[str]:
    return [line.decode("utf-8-sig", "replace") for line in content.splitlines()]


def _show_next_steps(root: Path) -> None:
    steps = "Run `hookline test`"
    if has_user_install():
        steps = "Run `hookline trust` and `hookline test`"
    say(f"\n{steps}, and commit {PROJECT_FOLDER}/.")
    if (root / _SHARED).exists() and _is_ignored(root, f"{_SHARED}/{LOCK_FILE}"):
        complain(f"git ignores {_SHARED}/, so teammates would not get it. Add `!/{_SHARED}/` to .gitignore.")


def _is_ignored(root: Path, name: str) -> bool:
    return safe_git.run(str(root), "check-ignore", "--quiet", name, timeout=20).code == 0
