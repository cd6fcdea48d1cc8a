"""Write a hook for an AI coding agent once. These names, `hookline.shell` and `hookline.testing` are the public API."""

from __future__ import annotations

__version__ = "0.1.0"

# Each name is imported when it is first used, since some of Hookline's own processes need none of them.
_HOMES = {
    "cli.common": ("printable", "project_dir"),
    "errors": ("HooklineError",),
    "event": ("Event",),
    "git": ("work_dir",),
    "hooks.globs": ("Globs",),
    "hooks.handlers": ("hook",),
    "hooks.packs": ("Pack", "pack_options"),
    "hooks.placeholders": ("shell_line",),
    "hooks.process": ("run",),
    "hosts": ("Agent", "agent", "agents"),
    "install.foreign": ("Entry",),
    "install.setup": ("Setup",),
    "state": ("Store", "project_state", "session_state"),
    "system": ("locked", "write_atomically"),
    "verdict": ("Verdict", "allow", "ask", "context", "deny", "export", "rewrite", "warn"),
}
# What a handler needs. The other names are for packs, and some are slow to import.
__all__ = ["Event", "Verdict", "allow", "ask", "context", "deny", "export", "hook", "rewrite", "warn"]
__all__ += ["project_state", "session_state"]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hookline.cli.common import printable as printable
    from hookline.cli.common import project_dir as project_dir
    from hookline.errors import HooklineError as HooklineError
    from hookline.event import Event
    from hookline.git import work_dir as work_dir
    from hookline.hooks.globs import Globs as Globs
    from hookline.hooks.handlers import hook
    from hookline.hooks.packs import Pack as Pack
    from hookline.hooks.packs import pack_options as pack_options
    from hookline.hooks.placeholders import shell_line as shell_line
    from hookline.hooks.process import run as run
    from hookline.hosts import Agent as Agent
    from hookline.hosts import agent as agent
    from hookline.hosts import agents as agents
    from hookline.install.foreign import Entry as Entry
    from hookline.install.setup import Setup as Setup
    from hookline.state import Store as Store
    from hookline.state import project_state, session_state
    from hookline.system import locked as locked
    from hookline.system import write_atomically as write_atomically
    from hookline.verdict import Verdict, allow, ask, context, deny, export, rewrite, warn
else:

    def __getattr__(name: str) -> object:
        for home, names in _HOMES.items():
            if name in names:
                return getattr(__import__(f"hookline.{home}", fromlist=names), name)
        raise AttributeError(f"module 'hookline' has no attribute {name!r}")
