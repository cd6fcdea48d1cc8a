"""Text that the hooks and the `hookline deploy` command share."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence

from hookline import hookline_command
from hookline.packs.deploy.record import Site
from hookline.packs.deploy.sync import SyncResult

MAX_LISTED_FILES = 30
SYNC_COMMAND = f"{hookline_command()} deploy sync"
STATUS_COMMAND = f"{hookline_command()} deploy status"
HOW_TO_RESOLVE = (
    f"Edit the local file so that it has everything that should stay, then run `{SYNC_COMMAND} --keep local FILE`. "
    "To take the platform's version instead, use `--keep platform`."
)


def sync_summary(site: Site, result: SyncResult) -> Iterator[str]:
    if result.updated:
        yield "These files were updated from the platform. Read them again before you edit them:"
        yield file_list(site, result.updated)
    if result.backup_folder:
        yield f"The previous versions are saved in {result.backup_folder}"
    if result.unresolved:
        yield "In conflict, and not changed. Pushes are stopped until these files are resolved:"
        yield file_list(site, [f"{path}: {reason}" for path, reason in result.unresolved.items()])
        yield HOW_TO_RESOLVE


def file_list(site: Site, paths: Sequence[str]) -> str:
    """The site's files, one on each line, with paths that start at the project's root."""
    folder = os.path.relpath(site.folder, site.project_dir)
    return indented_list([os.path.join(folder, path) for path in paths], MAX_LISTED_FILES)


def indented_list(items: Sequence[str], limit: int) -> str:
    lines = list(items[:limit])
    if len(items) > limit:
        lines.append(f"and {len(items) - limit} more")
    return "\n".join(f"  {line}" for line in lines)
