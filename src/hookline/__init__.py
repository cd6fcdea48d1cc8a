"""Write a hook for an AI coding agent once. These names, `hookline.shell` and `hookline.testing` are the public API."""

from __future__ import annotations

# Each name is imported when it is first used, since some of Hookline's own processes need none of them.
_HOMES = {
    "cli.common": ("printable", "project_dir"),
    "base.version": ("__version__",),
    "base.errors": ("HooklineError",),
    "model.event": ("Event",),
    "base.git": ("work_dir",),
    "base.globs": ("Globs",),
    "hooks.handlers": ("hook",),
    "hooks.packs": ("Pack", "pack_options"),
    "base.placeholders": ("shell_line",),
    "base.process": ("Finished", "run"),
    "hosts": ("Agent", "agent", "agents"),
    "install.foreign": ("Entry",),
    "install.setup": ("Setup",),
    "base.store": ("Store", "project_state"),
    "hooks.state": ("session_state",),
    "base.system": ("is_inside", "locked", "relative_path", "write_atomically"),
    "model.verdict": ("Verdict", "allow", "ask", "context", "deny", "export", "rewrite", "warn"),
}
# What a handler needs. The other names are for packs, and some are slow to import.
__all__ = ["Event", "Verdict", "allow", "ask", "context", "deny", "export", "hook", "rewrite", "warn"]
__all__ += ["project_state", "session_state"]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hookline.base.errors import HooklineError as HooklineError
    from hookline.base.git import work_dir as work_dir
    from hookline.base.globs import Globs as Globs
    from hookline.base.placeholders import shell_line as shell_line
    from hookline.base.process import Finished as Finished
    from hookline.base.process import run as run
    from hookline.base.store import Store as Store
    from hookline.base.store import project_state
    from hookline.base.system import is_inside as is_inside
    from hookline.base.system import locked as locked
    from hookline.base.system import relative_path as relative_path
    from hookline.base.system import write_atomically as write_atomically
    from hookline.base.version import __version__ as __version__
    from hookline.cli.common import printable as printable
    from hookline.cli.common import project_dir as project_dir
    from hookline.hooks.handlers import hook
    from hookline.hooks.packs import Pack as Pack
    from hookline.hooks.packs import pack_options as pack_options
    from hookline.hooks.state import session_state
    from hookline.hosts import Agent as Agent
    from hookline.hosts import agent as agent
    from hookline.hosts import agents as agents
    from hookline.install.foreign import Entry as Entry
    from hookline.install.setup import Setup as Setup
    from hookline.model.event import Event
    from hookline.model.verdict import Verdict, allow, ask, context, deny, export, rewrite, warn
else:

    def __getattr__(name: str) -> object:
        for home, names in _HOMES.items():
            if name in names:
                return getattr(__import__(f"hookline.{home}", fromlist=names), name)
        raise AttributeError(f"module 'hookline' has no attribute {name!r}")
