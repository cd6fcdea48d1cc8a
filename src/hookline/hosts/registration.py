"""The shell command that is registered with an agent.

Codex approves an entry by its hash and skips one that has changed, silently. So this text must stay as it is
from one release to the next, and everything that might change belongs in the launcher.
"""

import json
import os

from hookline.hosts.base import Host
from hookline.model.event_types import EVENTS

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
    event = host.events[native]
    arguments = f"{host.name} {event} {native}"
    exit_silently = "exit 0"
    if host.silence:
        arguments += f" '{host.silence}'"
        exit_silently = f"{{ printf '{host.silence}'; exit 0; }}"

    if user:
        launcher = sourced = f"~/{USER_LAUNCHER}"
        change_folder = [f"cd -P {host.settings.user_start or host.settings.start}"]
        repair = "hookline init --user"
    else:
        launcher, sourced = LAUNCHER, f"./{LAUNCHER}"
        change_folder = [f"cd -P {host.settings.start}", _UPWARDS, _TO_MAIN]
        repair = "hookline init"

    if EVENTS[event].fails_closed:
        traps, failure_status = [], 2
    else:
        # A shell exits with 2 on a launcher that it cannot parse, which would block a prompt.
        traps, failure_status = ["trap '[ $? != 2 ] || exit 1' EXIT"], 1

    steps = [
        f'[ "$HOOKLINE" != 0 ] || {exit_silently}',
        *traps,
        f"set -- {arguments}",
        *change_folder,
        f"[ -f {launcher} ] && . {sourced}",
        # With no hooks there is nothing to do. With hooks and no launcher, fail closed.
        f"[ -f {launcher.removesuffix('run')}config.toml ] || {exit_silently}",
        f"echo 'Hookline: {launcher} is missing. Run: {repair}' >&2",
        f"exit {failure_status}",
    ]
    return "; ".join(steps)


def launcher_text(user: bool) -> str:
    """The user's launcher finds the project itself, and never runs the project's."""
    from importlib.resources import files  # slow to import, and a hook call does not need it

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
    if not isinstance(handler, dict):
        return False
    return any(isinstance(value, str) and mentions_us(value) for value in handler.values())


def has_own_entry(host: Host, native: str, project_dir: str, user: bool) -> bool:
    """Whether Hookline is registered for this event in the agent's own settings, and not only in another's."""
    if user:
        path = os.path.expanduser(os.path.join("~", host.settings.user_file))
    else:
        path = os.path.join(project_dir, host.settings.file)
    try:
        with open(path, encoding="utf-8") as file:
            settings = json.load(file)  # strict JSON, because the agent may ignore a file that is not
        return any(is_ours(handler) for handler in settings["hooks"][native])
    except (OSError, ValueError, LookupError, TypeError):
        return False
