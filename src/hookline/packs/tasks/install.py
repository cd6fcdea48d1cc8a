"""The pack's part of `hookline init`: replace Trellis's hook scripts, or create a new workspace."""

from __future__ import annotations

from pathlib import Path

from hookline import Entry, Setup, agent
from hookline.packs.tasks import trellis_changes, trellis_hooks, trellis_version
from hookline.packs.tasks.trellis_hooks import HASHES_FILE, Script
from hookline.packs.tasks.workspace import HOOKLINE_FOLDER, TRELLIS_FOLDER, Workspace, find_workspace

# From a file in templates/ to its path in a new workspace.
_TEMPLATES = {"workflow.md": "workflow.md", "config.yaml": "config.yaml", "index.md": "spec/guides/index.md"}


def install(setup: Setup) -> None:
    workspace = find_workspace(str(setup.root), str(setup.root))
    if workspace is None:
        _create_workspace(setup)
    elif workspace.name == TRELLIS_FOLDER:
        _share_with_trellis(setup, workspace)


def _create_workspace(setup: Setup) -> None:
    templates = Path(__file__).with_name("templates")
    for template, path in _TEMPLATES.items():
        setup.create(f"{HOOKLINE_FOLDER}/{path}", (templates / template).read_text("utf-8"))
    setup.create(f"{HOOKLINE_FOLDER}/.gitignore", ".runtime/\n.developer\n")
    setup.say(
        f"The workflow is in {HOOKLINE_FOLDER}/workflow.md. Create the first task with `hookline task create TITLE`."
    )


def _share_with_trellis(setup: Setup, workspace: Workspace) -> None:
    root = str(setup.root)
    is_served = trellis_version.is_served(workspace)
    if is_served:
        for entry, script in _with_scripts(root, setup.entries()):
            _replace_or_keep(setup, entry, script)
        _report_plugins(setup)
    else:
        setup.say(
            f"Trellis's own hooks stay in place, because {trellis_version.why_not_served(workspace)}. "
            "The pack sends nothing here. Run `hookline init` again after you upgrade."
        )
    for entry, script in _with_scripts(root, setup.unregistered()):
        edited = trellis_changes.edited_file(root, script)
        if script in trellis_hooks.imported(root) or (is_served and not edited):
            continue
        setup.restore(entry)
        setup.say(f"Registered {script.path} in {entry.file} again. It runs in place of {script.hook_name}.")


def _with_scripts(root: str, entries: list[Entry]) -> list[tuple[Entry, Script]]:
    """The entries that run one of Trellis's scripts, each with that script."""
    found = []
    for entry in entries:
        scripts = trellis_hooks.identify(root, trellis_hooks.script_paths(entry.command))
        if scripts:
            found.append((entry, scripts[0]))
    return found


def _replace_or_keep(setup: Setup, entry: Entry, script: Script) -> None:
    if setup.is_disabled(script.hook_name) or setup.is_disabled("tasks"):
        setup.say(f"{script.path} stays registered, because {script.hook_name} is disabled.")
        return
    reason = _reason_to_keep(setup.root, entry, script)
    if reason:
        setup.say(
            f"{reason}, so it stays registered in {entry.file}, and {script.hook_name} sends nothing to that agent. "
            f"To use {script.hook_name} instead, remove the script's entry."
        )
        return
    setup.unregister(entry)
    setup.say(
        f"Unregistered {script.path} from {entry.file}, because {script.hook_name} replaces it. "
        "`hookline uninstall` registers it again."
    )


def _reason_to_keep(root: Path, entry: Entry, script: Script) -> str | None:
    """Why the entry may do something that the pack does not."""
    if not (root / script.path).exists():
        return None
    if not trellis_hooks.recorded_hashes(str(root)).get(script.path):
        return f"{script.path} is not in {HASHES_FILE} and may have been edited"
    edited = trellis_changes.edited_file(str(root), script)
    if edited == script.path:
        return f"{script.path} has been edited"
    if edited:
        return f"{script.path} relies on {edited}, which has been edited"
    if not trellis_hooks.runs_only(entry.command, script.path):
        return f"The entry for {script.path} does more than run that script"
    return None


def _report_plugins(setup: Setup) -> None:
    for host in trellis_hooks.PLUGIN_FOLDERS:
        for plugin in trellis_hooks.plugins(str(setup.root), host):
            setup.say(
                f"{agent(host).title} loads Trellis's {plugin.path}, so {plugin.hook_name} sends nothing there. "
                f"To use {plugin.hook_name} instead, remove that file."
            )
