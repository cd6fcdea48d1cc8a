"""The index.md files under spec/, of which a session is told the paths."""

from __future__ import annotations

from hookline.packs.tasks import files, settings
from hookline.packs.tasks.tasks import Task
from hookline.packs.tasks.workspace import Workspace


def in_scope(space: Workspace, task: Task | None) -> tuple[list[str], list[str]]:
    """A line for each index within `spec_scope`, and what is wrong with that setting."""
    config, top = settings.load(space), f"{space.folder}/spec"
    groups = sorted(files.listing(top).folders, key=lambda name: name != "guides")
    scope, problems = set(config.spec_scope), []
    if scope == {"active_task"}:
        scope = {(task and task.field("package")) or config.default_package or "all"}
    if unknown := scope - {"all", *groups, *config.packages}:
        names = files.shown(", ".join(sorted(unknown)))
        problems.append(f"{space.name}/config.yaml: spec_scope comes to {names}, which is no package. Correct it.")
        scope = {"all"}
    found = ["index.md"] if "index.md" in files.listing(top).files else []
    hidden = []
    for group in groups:
        inside = files.listing(f"{top}/{group}")
        is_package = group in config.packages if config.packages else "index.md" not in inside.files
        if is_package and group != "guides" and not scope & {"all", group}:
            hidden.append(group)
            continue
        found += [f"{group}/index.md"] if "index.md" in inside.files else []
        layers = (f"{group}/{layer}" for layer in inside.folders)
        found += [f"{layer}/index.md" for layer in layers if "index.md" in files.listing(f"{top}/{layer}").files]
    lines = [f"- {space.name}/spec/{name}" for name in found]
    return lines + [f"Outside spec_scope, in {space.name}/spec/: {', '.join(hidden)}"] * bool(hidden), problems
