"""The checks around a push, and the sync after it, for any site."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from itertools import takewhile
from pathlib import Path

from hookline import Event, Verdict, ask, context, deny, warn
from hookline.packs.deploy import trees
from hookline.packs.deploy.compare import compare
from hookline.packs.deploy.record import Site, opened
from hookline.packs.deploy.sync import Outcome, sync
from hookline.shell import Command, arguments, files, workdir

SYNC = "hookline deploy sync"
SETTLE = (
    f"Merge by hand what should stay, then run `{SYNC} --keep local FILE`; "
    "or take the platform's side with `--keep platform`."
)
_GIT_CHANGES = (
    "checkout",
    "switch",
    "stash",
    "pull",
    "merge",
    "rebase",
    "reset",
    "apply",
    "cherry-pick",
    "revert",
    "am",
)
# The words that start a formatter, and the flags of which it needs one to write, if any.
_FORMATTERS = {
    ("ruff", "format"): (),
    ("ruff", "check"): ("--fix", "--fix-only"),
    ("black",): (),
    ("isort",): (),
    ("prettier",): ("--write", "-w"),
    ("eslint",): ("--fix",),
}


def drift(site: Site) -> Verdict | None:
    """Whether pushing the folder as it stands would overwrite somebody's change."""
    with opened(site) as record:
        platform, local = site.export(), trees.read(site.folder, site.scope)
        standing = compare(site, record, local, platform)
        if conflicts := [path for path in standing.drifted if path in record.conflicts]:
            return deny(f"A conflict with the platform is not settled yet:\n{listed(site, conflicts)}\n{SETTLE}")
        if standing.drifted:
            return deny(
                f"The platform has changed since it was last seen, and this push would overwrite that:\n"
                f"{listed(site, standing.drifted)}\nRun `{SYNC}`, which merges it in and keeps your edits. Then push."
            )
        record.pushing = {path: local.get(path) for path in (*standing.edited, *standing.doubtful, *standing.undone)}
    status = "`hookline deploy status` shows the differences."
    if standing.undone:
        text = "This push would undo changes that were synced from the platform and have since vanished here"
        return ask(f"{text}, as after a stash or on another branch:\n{listed(site, standing.undone)}\n{status}")
    if standing.doubtful:
        text = "These differ from the platform, and there is no record of which side changed"
        return ask(f"{text}, so this push may overwrite somebody's work:\n{listed(site, standing.doubtful)}\n{status}")
    return None


def changed_first(
    event: Event, push: Command, site: Site, changes: Callable[[Command], bool] = lambda _: False
) -> Verdict | None:
    """The checks see the folder as it is now, so they say nothing of a line that changes it and then pushes."""
    for command in event.around(push)[0]:
        if (
            changes(command)
            or _changes_the_checkout(command, site)
            or any(_is_in(path, site) for path in (*files(command).writes, *_swept(command)))
        ):
            shown = " ".join(command.argv[:3]) or "a redirection"
            return deny(f"This line changes {site.name} (`{shown}`) before it pushes. Push in a command of its own.")
    return None


def _changes_the_checkout(command: Command, site: Site) -> bool:
    given = arguments(command)
    words = (command.program, *given.operands)
    if words[:3] == ("gh", "pr", "checkout"):
        return _shares_a_repository(command.cwd, site)
    if command.program == "git" and given.operands:
        action = given.operands[0]
        harmless = (
            (action == "stash" and words[2:3] in (("list",), ("show",), ("drop",), ("clear",)))
            or (action in ("checkout", "switch") and given.has("-b", "-c") and len(given.operands) < 3)
            or (action == "reset" and not given.has("--hard", "--merge", "--keep"))
        )
        folder = None if given.has("--work-tree") else command.cwd and workdir(command)
        return action in _GIT_CHANGES and not harmless and _shares_a_repository(folder, site)
    return command.program == "patch" or words[:3] == ("hookline", "deploy", "sync")


def _shares_a_repository(folder: str | None, site: Site) -> bool:
    """A folder that is not known may."""
    if folder is None:
        return True
    start = Path(folder).resolve()
    return _is_in(str(next((each for each in (start, *start.parents) if (each / ".git").exists()), start)), site)


def _swept(command: Command) -> list[str]:
    """The paths under which a formatter or a cleaner may change any file."""
    given, folder = arguments(command), command.cwd
    words = (command.program, *given.operands)
    paths: Sequence[str] | None = None
    if command.program == "find" and "-delete" in command.argv:
        paths = list(takewhile(lambda word: not word.startswith(("-", "(", "!")), command.argv[1:]))
    elif words[:2] == ("git", "clean") and not given.has("-n", "--dry-run"):
        paths, folder = words[2:], folder and workdir(command)
    elif not given.has("--check", "--check-only", "--diff", "--help", "--version"):
        for start, flags in _FORMATTERS.items():
            if words[: len(start)] == start and (not flags or given.has(*flags)):
                paths = words[len(start) :]
    return [] if paths is None or folder is None else [os.path.join(folder, path) for path in paths or ["."]]


def _is_in(path: str, site: Site) -> bool:
    path = os.path.realpath(path)
    inside = path.startswith(f"{site.folder}/") and site.scope(path.removeprefix(f"{site.folder}/"))
    return inside or f"{site.folder}/".startswith(f"{path}/")


def take_record(site: Site) -> None:
    """Before the platform is written to directly, or there would be nothing to merge the result against."""
    with opened(site) as record:
        if record.base is None:
            compare(site, record, trees.read(site.folder, site.scope), site.export())


def follow(site: Site, pushed: bool | None, reminder: str = "") -> list[Verdict]:
    """Sync, and tell the model what came of it."""
    outcome = sync(site, pushed)
    lines = [*summary(site, outcome), *site.after_sync(), reminder]
    held = f"Hookline: pushes of {site.name} are held until these are settled: {', '.join(outcome.unsettled)}"
    return [context("\n".join(filter(None, lines))), warn(held if outcome.unsettled else "")]


def summary(site: Site, outcome: Outcome) -> Iterable[str]:
    if outcome.updated:
        yield f"Synced from the platform; read these again before editing them:\n{listed(site, outcome.updated)}"
    if outcome.backups:
        yield f"What was replaced is kept in {outcome.backups}"
    if outcome.unsettled:
        yield "In conflict, and left as they were. Pushes are held until they are settled:"
        yield listed(site, [f"{path}: {why}" for path, why in outcome.unsettled.items()])
        yield SETTLE


def listed(site: Site, paths: Sequence[str], most: int = 30) -> str:
    shown = [f"  {os.path.relpath(site.folder, site.project_dir)}/{path}" for path in paths[:most]]
    return "\n".join(shown + [f"  and {len(paths) - most} more"] * (len(paths) > most))
