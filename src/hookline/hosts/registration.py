"""The shell command that is registered with an agent.

Codex approves an entry by its hash and skips one that has changed, silently. So this text must stay as it is
from one release to the next, and everything that might change belongs in the launcher.
"""

from __future__ import annotations

from hookline.hosts.base import Host

LAUNCHER = ".hookline/run"
USER_LAUNCHER = ".config/hookline/run"  # in the home folder

# Upwards from where the agent was started, and never out of the repository.
_UPWARDS = "until [ -d .hookline ] || [ -e .git ] || [ . -ef .. ]; do cd .. || break; done"
# A worktree that has no hooks of its own gets those of the main checkout.
_TO_MAIN = (
    "[ -d .hookline ] || [ ! -f .git ] || "
    '{ read -r hookline_git hookline_git <.git; cd -P "${hookline_git%/.git/worktrees/*}"; }'
)


def command(host: Host, native: str, user: bool = False) -> str:
    """It sources the launcher, since starting another shell would cost half as much again as the whole call."""
    event, launcher = host.events[native], f"~/{USER_LAUNCHER}" if user else LAUNCHER
    silently = f"{{ printf '{host.silence}'; exit 0; }}" if host.silence else "exit 0"
    steps = [
        f'[ "$HOOKLINE" != 0 ] || {silently}',
        # A shell exits with 2 on a launcher that it cannot parse, which would block a prompt.
        *([] if event == "pre-tool" else ["trap '[ $? != 2 ] || exit 1' EXIT"]),
        f"set -- {host.name} {event} {native}" + (f" '{host.silence}'" if host.silence else ""),
        f"cd -P {(user and host.settings.user_start) or host.settings.start}",
        *([] if user else [_UPWARDS, _TO_MAIN]),
        f"[ -f {launcher} ] && . {launcher if user else './' + launcher}",
        # With no hooks there is nothing to do. With hooks and no launcher, fail closed.
        f"[ -f {launcher.removesuffix('run')}config.toml ] || {silently}",
        f"echo 'Hookline: {launcher} is missing. Run: hookline init{' --user' * user}' >&2",
        f"exit {2 if event == 'pre-tool' else 1}",
    ]
    return "; ".join(steps)


def launcher_text(user: bool) -> str:
    """The user's launcher finds the project itself, and never runs the project's."""
    from importlib.resources import files

    text = files("hookline.runtime").joinpath("run.sh").read_text("utf-8")
    if not user:
        return text
    finding = f"""entry=user
hookline_project=$PWD
{_UPWARDS.replace("until", "until [ -d .scorpiox/hooks ] ||")}
[ . -ef .. ] || hookline_project=$PWD
{_TO_MAIN}
[ -d .hookline ] || cd "$hookline_project"
"""
    return text.replace("entry=project\n", finding)


def mentions_us(text: str) -> bool:
    return f". ./{LAUNCHER}" in text or f". ~/{USER_LAUNCHER}" in text


def is_ours(handler: object) -> bool:
    """Entries are known by their command, because a marker key would make Codex drop the file."""
    return isinstance(handler, dict) and any(
        mentions_us(str(value)) for value in handler.values() if isinstance(value, str)
    )
