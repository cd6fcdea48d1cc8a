"""The pack's part in `hookline init`: take over from Trellis's hook scripts, or lay out a new workflow."""

from __future__ import annotations

import hashlib
import json
import re
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from hookline import Entry, HooklineError, Setup
from hookline.packs.tasks import files, workspace
from hookline.packs.tasks.workspace import OURS, TRELLIS

HASHES = f"{TRELLIS}/.template-hashes.json"
# Words in the name of one of Trellis's scripts, and the hook of ours that does its job.
COUNTERPARTS = {
    "session-start": "overview",
    "workflow-state": "hint",
    "subagent-context": "subagent",
    "shell-session": "bridge",
    "spec-context": "specs",
}
_SCRIPT = r"\.[\w-]+/(?:[\w-]+/)?hooks/[\w.-]+\.py"
_TEMPLATES = {"workflow.md": "workflow.md", "config.yaml": "config.yaml", "index.md": "spec/guides/index.md"}


def install(setup: Setup) -> None:
    space = workspace.find(str(setup.root), str(setup.root))
    if space is None:
        for template, name in _TEMPLATES.items():
            setup.create(f"{OURS}/{name}", Path(__file__).with_name("templates").joinpath(template).read_text("utf-8"))
        setup.create(f"{OURS}/.gitignore", ".runtime/\n.developer\n")
        setup.say(f"The workflow is in {OURS}/workflow.md. Make the first task with `hookline task create TITLE`.")
    elif space.name == TRELLIS:
        _take_over(setup)


def _take_over(setup: Setup) -> None:
    hashes = _hashes(setup.root)
    scripts: dict[str, list[tuple[Entry, str]]] = defaultdict(list)
    for entry in setup.entries():
        if (found := re.search(_SCRIPT, entry.command.replace("\\", "/"))) and (
            job := _job(setup.root, found[0], hashes)
        ):
            scripts[job].append((entry, found[0]))
    for job, registered in scripts.items():
        # Our hook is on or off for every agent, so with one script kept, the other agents need theirs too.
        if doubts := {
            script: why for _, script in registered if (why := _doubt(setup.root / script, hashes.get(script)))
        }:
            setup.disable(f"tasks.{job}")
            for script, why in doubts.items():
                setup.say(
                    f"{script} {why}, so it stays registered and tasks.{job} is off, on every agent. To switch, "
                    f"remove its entry, and run `hookline init` and `hookline enable tasks.{job}`."
                )
            continue
        for entry, _ in registered:
            setup.unregister(entry)
        for file, script in dict.fromkeys((entry.file, script) for entry, script in registered):
            setup.say(
                f"Unregistered {script} from {file}: tasks.{job} does its job. `hookline uninstall` puts it back."
            )
    for plugin in sorted(setup.root.glob(".opencode/plugin*/*.js")):
        if job := _job(setup.root, name := str(plugin.relative_to(setup.root)), hashes):
            setup.say(f"OpenCode loads Trellis's {name} beside tasks.{job}. Remove it, or the context comes twice.")


def _hashes(root: Path) -> dict[str, str]:
    """What Trellis noted of each file as it wrote it."""
    with suppress(HooklineError, ValueError, AttributeError):
        noted = json.loads(files.read(f"{root}/{HASHES}").text)
        return {name.replace("\\", "/"): str(digest) for name, digest in noted.get("hashes", noted).items()}
    return {}


def _job(root: Path, script: str, hashes: dict[str, str]) -> str | None:
    """None for a script of the team's own that only has a similar name."""
    job = next((job for words, job in COUNTERPARTS.items() if words in script.rpartition("/")[2]), None)
    with suppress(HooklineError):
        if job and script not in hashes and "trellis" in files.read(f"{root}/{script}").text.lower():
            return job
    return job if script in hashes else None


def _doubt(script: Path, noted: str | None) -> str:
    if not script.exists():
        return ""
    if not noted:
        return f"is not in {HASHES} and may have been edited"
    raw = script.read_bytes()
    same = noted in (hashlib.sha256(each).hexdigest() for each in (raw, raw.replace(b"\r\n", b"\n")))
    return "" if same else "has been edited"
