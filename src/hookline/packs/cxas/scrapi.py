"""During `hookline init`, replace the three hook scripts that SCRAPI's `cxas init` registers."""

from __future__ import annotations

import hashlib
import re
from pathlib import Path
from typing import NamedTuple

from hookline import Setup

FOLDER = ".agents/skills/cxas-agent-foundry/scripts/hooks"


class Script(NamedTuple):
    name: str
    sha256: str  # of the script as SCRAPI 1.0 to 1.10 ship it
    replaced_by: tuple[str, ...]


SCRIPTS = (
    Script(
        "pre-agent-push.sh",
        "5070b51a1943edab5afde057272289bd48eb3cc0e1875ba5045f6402048fbbf0",
        ("cxas.target", "cxas.drift"),
    ),
    Script(
        "pre-agent-push-lint.sh",
        "8829e4cc46e87598f2fd2bdf11de84bb2c79dc5ade834b180d8efcefaa307475",
        ("cxas.lint",),
    ),
    Script(
        "post-agent-update.sh",
        "decd14442bbf37452ca2d2d4f6793a2826f0ae42b81e88a4a5d437d656dcc611",
        ("cxas.sync",),
    ),
)


def replace_scripts(setup: Setup) -> None:
    for script in SCRIPTS:
        _replace(script, setup)


def _replace(script: Script, setup: Setup) -> None:
    entries = [entry for entry in setup.entries() if _runs_only(script, entry.command)]
    if not entries:
        return
    file = setup.root / FOLDER / script.name
    our_hooks = " and ".join(script.replaced_by)
    if file.exists() and _sha256(file) != script.sha256:
        setup.say(f"SCRAPI's {script.name} has been edited, so it stays registered and runs as well as {our_hooks}.")
        return
    for entry in entries:
        setup.unregister(entry)
    was_disabled = not file.exists() and file.with_name(f"{script.name}.disabled").exists()
    if was_disabled:
        for hook_name in script.replaced_by:
            setup.disable(hook_name)
        setup.say(f"SCRAPI's {script.name} was disabled, so Hookline disables {our_hooks} and unregisters the script.")
    else:
        setup.say(
            f"SCRAPI's {script.name} is unregistered and replaced by {our_hooks}. `hookline uninstall` puts it back."
        )


def _runs_only(script: Script, command: str) -> bool:
    """Whether an agent's hook command runs this script and does nothing else."""
    shell = r"(?:(?:ba)?sh +)?"
    quote = "[\"']?"
    project_root = rf"(?:\$\{{?\w+\}}?{quote}/|\./)?"  # `$VARIABLE/` or `./`
    path = re.escape(f"{FOLDER}/{script.name}")
    return bool(re.fullmatch(shell + quote + project_root + path + quote, command.strip()))


def _sha256(file: Path) -> str:
    """git on Windows may have changed the line ends, which does not count as an edit."""
    return hashlib.sha256(file.read_bytes().replace(b"\r\n", b"\n")).hexdigest()
