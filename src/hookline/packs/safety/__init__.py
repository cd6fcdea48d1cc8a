"""Guards against mistakes that cannot be undone. This pack is on by default, so a false block is a bug.

Every hook call loads this file, so it only declares the hooks. Most are in rules/, and rules/self.toml describes the
format. The code of a hook is imported when the hook matches.
"""

import os

from hookline import Pack, declare_rules
from hookline.packs.safety import secret_hooks
from hookline.packs.safety.secret_hooks import SECRET_FILES as SECRET_FILES

RULES_FOLDER = os.path.join(os.path.dirname(__file__), "rules")
DOWNLOADERS = ("curl", "wget", "fetch", "http", "xh")  # as in rules/downloads.toml


def hooks(project_dir: str, options: None) -> None:
    declare_rules(RULES_FOLDER)
    secret_hooks.declare()


pack = Pack(hooks, groups=dict.fromkeys(("force-push", "hard-reset", "clean", "discard", "drop-stash"), "git"))
