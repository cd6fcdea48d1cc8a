"""During `hookline init`, replace the three hook scripts that SCRAPI's `cxas init` registers."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterator
from pathlib import Path

from hookline import Setup
from hookline.packs.cxas import SCRIPT_FOLDER, SCRIPTS, Options, is_renamed_to_disabled

SETTINGS_FILES = (".claude/settings.json", ".gemini/settings.json")  # where `cxas init` registers the scripts
# Of each script as SCRAPI 1.0 to 1.10 ship it.
SHA256 = {
    "pre-agent-push.sh": "5070b51a1943edab5afde057272289bd48eb3cc0e1875ba5045f6402048fbbf0",
    "pre-agent-push-lint.sh": "8829e4cc46e87598f2fd2bdf11de84bb2c79dc5ade834b180d8efcefaa307475",
    "post-agent-update.sh": "decd14442bbf37452ca2d2d4f6793a2826f0ae42b81e88a4a5d437d656dcc611",
}


def replace_scripts(setup: Setup) -> None:
    if setup.is_disabled("cxas"):
        return
    for script, replacements in SCRIPTS.items():
        _replace(script, " and ".join(replacements), setup)


def _replace(script: str, our_hooks: str, setup: Setup) -> None:
    entries = [entry for entry in setup.entries() if _runs_only(script, entry.command)]
    if not entries:
        return
    if _is_edited(setup.root, script):
        setup.say(f"SCRAPI's {script} has been edited, so it stays registered and runs as well as {our_hooks}.")
        return
    for entry in entries:
        setup.unregister(entry)
    if is_renamed_to_disabled(setup.root, script):
        setup.say(f"SCRAPI's {script} was disabled, so it is unregistered. Rename it back to turn on {our_hooks}.")
    else:
        setup.say(f"SCRAPI's {script} is unregistered and replaced by {our_hooks}. `hookline uninstall` puts it back.")


def scripts_to_replace(project_dir: str, options: Options) -> Iterator[str]:
    """A problem for each agent that runs SCRAPI's scripts as well as Hookline, as after a later `cxas init`."""
    root = Path(project_dir)
    for name in SETTINGS_FILES:
        if not (root / name).is_file():
            continue
        text = (root / name).read_text(encoding="utf-8", errors="replace")
        commands = [quoted.replace('\\"', '"') for quoted in re.findall(r'"((?:[^"\\\n]|\\.)*)"', text)]
        registered = [script for script in SCRIPTS if any(_runs_only(script, command) for command in commands)]
        replaceable = [script for script in registered if not _is_edited(root, script)]
        if replaceable and ".hookline/run" in text:
            yield f"{name} still runs SCRAPI's {', '.join(replaceable)}. Run `hookline init` to use only this pack."


def _is_edited(root: Path, script: str) -> bool:
    file = root / SCRIPT_FOLDER / script
    return file.exists() and _sha256(file) != SHA256[script]


def _runs_only(script: str, command: str) -> bool:
    """Whether an agent's hook command runs this script and does nothing else."""
    shell = r"(?:(?:ba)?sh +)?"
    quote = "[\"']?"
    project_root = rf"(?:\$\{{?\w+\}}?{quote}/|\./)?"  # `$VARIABLE/` or `./`
    path = re.escape(f"{SCRIPT_FOLDER}/{script}")
    return bool(re.fullmatch(shell + quote + project_root + path + quote, command.strip()))


def _sha256(file: Path) -> str:
    """git on Windows may have changed the line ends, which does not count as an edit."""
    return hashlib.sha256(file.read_bytes().replace(b"\r\n", b"\n")).hexdigest()
