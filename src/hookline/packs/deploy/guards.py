"""The drift check before a push and the sync after it. `[[deploy]]` tables and the cxas pack both use these."""

from __future__ import annotations

from hookline import Verdict, ask, context, deny, warn
from hookline.packs.deploy.compare import Comparison, compare
from hookline.packs.deploy.messages import HOW_TO_RESOLVE, STATUS_COMMAND, SYNC_COMMAND, file_list, sync_summary
from hookline.packs.deploy.record import Record, Site, open_record
from hookline.packs.deploy.sync import Pushed, sync_site

_SEE_STATUS = f"`{STATUS_COMMAND}` shows the differences."


def check_drift(site: Site) -> Verdict | None:
    """Deny a push that would overwrite somebody's change, and ask about one that might."""
    with open_record(site) as record:
        platform = site.export()
        local = site.read_local()
        comparison = compare(site, record, local, platform)
        if comparison.drifted:
            return _deny_drift(site, record, comparison.drifted)
        pushed_paths = [*comparison.edited, *comparison.doubtful, *comparison.undone]
        record.pushing = {path: local.get(path) for path in pushed_paths}
    return _ask_if_unsure(site, comparison)


def _deny_drift(site: Site, record: Record, drifted: list[str]) -> Verdict:
    conflicts = [path for path in drifted if path in record.conflicts]
    if conflicts:
        return deny(
            f"A conflict with the platform is not resolved yet:\n{file_list(site, conflicts)}\n{HOW_TO_RESOLVE}"
        )
    return deny(
        "The platform has changed since Hookline last saw it, and this push would overwrite the changes in:\n"
        f"{file_list(site, drifted)}\n"
        f"Run `{SYNC_COMMAND}`, which merges those changes and keeps your edits. Then push again."
    )


def _ask_if_unsure(site: Site, comparison: Comparison) -> Verdict | None:
    if comparison.undone:
        return ask(
            "This push would undo changes that were synced from the platform earlier. They are now missing from these "
            "local files, which can happen after `git stash` or on another branch:\n"
            f"{file_list(site, comparison.undone)}\n{_SEE_STATUS}"
        )
    if comparison.doubtful:
        return ask(
            "This push may overwrite somebody's work. These files differ from the platform, and there is no record of "
            "which side changed:\n"
            f"{file_list(site, comparison.doubtful)}\n{_SEE_STATUS}"
        )
    return None


def ensure_record(site: Site) -> None:
    """Record the platform's state before a direct write changes it. The merge afterwards needs that as its base."""
    with open_record(site) as record:
        if not record.has_base:
            compare(site, record, site.read_local(), site.export())


def sync_and_report(site: Site, pushed: Pushed, reminder: str = "") -> list[Verdict]:
    """Sync, tell the model what changed, and warn the user about conflicts. `reminder` follows a changed platform."""
    result = sync_site(site, pushed)
    lines = [*sync_summary(site, result), *site.after_sync()]
    if reminder and (result.platform_changed or pushed is Pushed.YES):
        lines.append(reminder)
    verdicts = [context("\n".join(lines))]
    if result.unresolved:
        files = ", ".join(result.unresolved)
        verdicts.append(warn(f"Hookline: pushes of {site.name} are stopped until these files are resolved: {files}"))
    return verdicts
