"""Guards against the mistakes that cannot be undone. It is on by default, so a false block is a bug."""

from __future__ import annotations

from hookline import Pack
from hookline.packs.safety import deletes, downloads, git, itself, secrets


def hooks(project_dir: str, options: None) -> None:
    for module in itself, git, deletes, secrets, downloads:
        module.declare()


pack = Pack(hooks)
