"""The plugin for an agent that has no command hooks: bridge.js, which starts Hookline, and the agent's own part."""

import json
from collections.abc import Mapping
from pathlib import Path


def text(part: str, commands: Mapping[str, object], **constants: str) -> str:
    """The whole file. In the sources, @COMMANDS@ and the name of each of the `constants` stand for their values."""
    folder = Path(__file__).parent
    source = "\n".join((folder / name).read_text("utf-8") for name in ("bridge.js", part))
    for name, value in {**constants, "COMMANDS": commands}.items():
        source = source.replace(f"@{name}@", json.dumps(value, indent=2))
    return source
