"""The shell command that is registered with an agent.

Codex approves an entry by its hash and skips one that has changed, silently. So this text must stay as it is
from one release to the next, and everything that might change belongs in the launcher.
"""

from __future__ import annotations

from hookline.hosts.base import Host

LAUNCHER = ".hookline/run"


def command(host: Host, native: str) -> str:
    """It sources the launcher, since starting another shell would cost half as much again as the whole call."""
    assert host.settings
    event = host.events[native]
    steps = [
        f"set -- {host.name} {event} {native}" + (f" '{host.silence}'" if host.silence else ""),
        f"cd -P {host.settings.start}",
        # Upwards from where the agent was started, and never out of the repository.
        "until [ -d .hookline ] || [ -e .git ] || [ . -ef .. ]; do cd .. || break; done",
        # A worktree that has no hooks of its own gets those of the main checkout.
        "[ -d .hookline ] || [ ! -f .git ] || "
        '{ read -r hookline_git hookline_git <.git; cd -P "${hookline_git%/.git/worktrees/*}"; }',
        f"[ -f {LAUNCHER} ] && . ./{LAUNCHER}",
        # With no hooks there is nothing to do. With hooks and no launcher, fail closed.
        "[ -f .hookline/config.toml ] || " + (f"{{ echo '{host.silence}'; exit 0; }}" if host.silence else "exit 0"),
        f"echo 'Hookline: {LAUNCHER} is missing. Run: hookline init' >&2",
        f"exit {2 if event == 'pre-tool' else 1}",
    ]
    return "; ".join(steps)


def is_ours(handler: object) -> bool:
    """Entries are known by their command, because a marker key would make Codex drop the file."""
    return isinstance(handler, dict) and f". ./{LAUNCHER}" in str(handler.get("command"))
