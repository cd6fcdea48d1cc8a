"""Take over from the three hook scripts that `cxas init` registers."""

from __future__ import annotations

import hashlib
import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hookline import Setup

FOLDER = ".agents/skills/cxas-agent-foundry/scripts/hooks"
# The SHA-256 of each script as SCRAPI 1.0 to 1.10 ship it, and the hooks that take its place.
SCRIPTS = {
    "pre-agent-push.sh": ("5070b51a1943edab5afde057272289bd48eb3cc0e1875ba5045f6402048fbbf0", ("target", "drift")),
    "pre-agent-push-lint.sh": ("8829e4cc46e87598f2fd2bdf11de84bb2c79dc5ade834b180d8efcefaa307475", ("lint",)),
    "post-agent-update.sh": ("decd14442bbf37452ca2d2d4f6793a2826f0ae42b81e88a4a5d437d656dcc611", ("sync",)),
}


def replace_scripts(setup: Setup) -> None:
    for script, (digest, names) in SCRIPTS.items():
        alone = rf"""(?:(?:ba)?sh +)?["']?(?:\$\{{?\w+\}}?["']?/|\./)?{re.escape(f"{FOLDER}/{script}")}["']?"""
        if not (entries := [entry for entry in setup.entries() if re.fullmatch(alone, entry.command.strip())]):
            continue
        file, ours = setup.root / FOLDER / script, " and ".join(f"cxas.{name}" for name in names)
        if file.exists() and hashlib.sha256(file.read_bytes().replace(b"\r\n", b"\n")).hexdigest() != digest:
            setup.say(f"SCRAPI's {script} has been edited, so it stays registered, beside {ours}.")
            continue
        for entry in entries:
            setup.unregister(entry)
        if not file.exists() and file.with_name(f"{script}.disabled").exists():
            for name in names:
                setup.disable(f"cxas.{name}")
            setup.say(f"SCRAPI's {script} was disabled, so {ours} will be too. It is unregistered.")
        else:
            setup.say(f"SCRAPI's {script} is unregistered, in favour of {ours}. `hookline uninstall` puts it back.")
