"""The shell command that is registered with an agent.

Codex approves an entry by its hash and skips one that has changed, silently. So this text must stay as it is
from one release to the next, and everything that might change belongs in the launcher.
"""

import json
import os

from hookline.hosts import windows_commands
from hookline.hosts.base import Host, Json
from hookline.model.event_types import EVENTS, ON_DEMAND_EVENTS, EventName

LAUNCHER = ".hookline/run"
USER_LAUNCHER = ".config/hookline/run"  # in the home folder
MANAGED_LAUNCHER = "/etc/hookline/run"
_NO_LAUNCHER = "~/.local/state/hookline/run"  # runtime/no_launcher.sh, which each run of `hookline` saves there

# A shell exits with 2 on a launcher that it cannot parse, which would block a prompt.
_NEVER_BLOCK = "trap '[ $? != 2 ] || exit 1' EXIT"

# Upwards from $4, where the agent was started, and never out of the repository.
_FIND_LAUNCHER = (
    "hl=$4",
    f'until [ -r "$hl/{LAUNCHER}" -o -e "$hl/.git" -o "$hl" -ef / -o ! -d "$hl" ]',
    "do hl=$hl/..",
    "done",
)


def handler(host: Host, native: str, user: bool = False) -> Json:
    """The entry for an event, which serves every system. For a plugin, it is what bridge.js needs."""
    settings, posix = host.settings, command(host, native, user)
    if settings.plugin:
        return {"sh": posix, "windows": " ".join(windows_commands.arguments(host, native, user))}
    if not settings.windows_shells:
        return settings.handler(native, posix)
    if settings.windows_key:
        return settings.handler(native, posix) | {settings.windows_key: windows_commands.alone(host, native, user)}
    return settings.handler(native, windows_commands.with_posix(posix, host, native, user))


def command(host: Host, native: str, user: bool = False) -> str:
    """The text for sh. It sources the launcher, since another shell would cost half as much again as the whole call.

    Claude Code prints the command even when it succeeds. So it is short, and has no word that reads as an error.
    """
    event = host.event_for(native)
    assert event
    event_type = EVENTS[event]
    start = host.settings.start
    if user and host.settings.user_start:
        start = host.settings.user_start
    arguments = f"{host.name} {event} {native} {start}"
    exit_silently = "exit 0"
    if host.silence:
        arguments += f" '{host.silence}'"
        exit_silently = f"{{ printf '{host.silence}'; exit 0; }}"

    steps = [f'[ "$HOOKLINE" != 0 ] || {exit_silently}']
    if not event_type.fails_closed:
        steps.append(_NEVER_BLOCK)
    steps.append(f"set -- {arguments}")
    if user:
        steps.append(f"[ -r ~/{USER_LAUNCHER} ] && . ~/{USER_LAUNCHER}")
        steps.append(f"[ -e ~/{os.path.dirname(USER_LAUNCHER)} ] || {exit_silently}")
    else:
        steps += _FIND_LAUNCHER
        steps.append(f'cd -P "$hl" && [ -r {LAUNCHER} ] && . ./{LAUNCHER}')
        steps += [f"hl={_NO_LAUNCHER}", '[ -O "$hl" ] && . "$hl"']
    # The launchers never return, so nothing has answered.
    if event_type.decisions or event_type.output_is_context:
        setup_command = "hookline init --user" if user else "hookline init"
        steps.append(f"echo 'To start Hookline, run: {setup_command}' >&2")
    steps.append("exit 2")
    return "; ".join(steps)


def managed_handler(host: Host, native: str) -> Json:
    """System settings are for one machine, so this entry is only for sh."""
    if host.settings.plugin:
        return {"sh": managed_command(host, native)}
    return host.settings.handler(native, managed_command(host, native))


def managed_command(host: Host, native: str) -> str:
    """The command in an agent's system settings. It does not look at HOOKLINE, and never runs a user's file."""
    event = host.event_for(native)
    assert event
    steps = [] if EVENTS[event].fails_closed else [_NEVER_BLOCK]
    steps.append(f"set -- {host.name} {event} {native} {host.settings.user_start or host.settings.start}")
    steps.append(f"[ -r {MANAGED_LAUNCHER} ] && . {MANAGED_LAUNCHER}")
    steps.append("echo 'To start Hookline, an administrator has to run: hookline init --managed' >&2")
    steps.append("exit 2")
    return "; ".join(steps)


def launcher_text(user: bool) -> str:
    if user:
        return _launcher("user", FIND_PROJECT="find_project_for_user.sh", FIND_ENGINE="find_engine.sh")
    return _launcher(
        "project",
        FIND_PROJECT="find_project.sh",
        FIND_ENGINE="find_engine.sh",
        # Only here, because the other launchers run in projects that are not trusted.
        FIND_OWN_ENGINE="find_own_engine.sh",
        INSTALL_ENGINE="install_engine.sh",
    )


def managed_launcher_text() -> str:
    return _launcher("managed", FIND_PROJECT="find_project_for_user.sh", FIND_ENGINE="find_managed_engine.sh")


def _launcher(entry: str, **parts: str) -> str:
    """run.sh, with the file of each part in the place of the line `# @PART@`. A part may have such lines too."""
    from importlib.resources import files  # slow to import, and a hook call does not need it

    def read(name: str) -> str:
        return files("hookline.runtime").joinpath(name).read_text("utf-8")

    text = read("run.sh").replace("hookline_entry=project", f"hookline_entry={entry}")
    for part, name in {"ANSWER_WITH": "answer_with.sh", **parts}.items():
        _shellcheck_line, _, body = read(name).partition("\n")
        text = text.replace(f"# @{part}@\n", body)
    return "".join(line for line in text.splitlines(keepends=True) if not line.startswith("# @"))


def mentions_us(text: str) -> bool:
    return f". ./{LAUNCHER}" in text or f". ~/{USER_LAUNCHER}" in text or f". {MANAGED_LAUNCHER}" in text


def has_managed_entries(host: Host) -> bool:
    try:
        with open(host.settings.managed.path() or os.devnull, encoding="utf-8", errors="replace") as file:
            return mentions_us(file.read())
    except OSError:
        return False


def is_ours(entry: object) -> bool:
    """Entries are known by their command, because a marker key would make Codex drop the file."""
    if not isinstance(entry, dict):
        return False
    return any(isinstance(value, str) and mentions_us(value) for value in entry.values())


def on_demand_entries(text: str, host: Host) -> set[EventName]:
    """The events that are registered only on demand, and that the text of a settings file has entries for."""
    return {event for event in ON_DEMAND_EVENTS if f"set -- {host.name} {event} " in text}


def has_own_entry(host: Host, native: str, project_dir: str, install: str) -> bool:
    """Whether Hookline is registered for this event in the agent's own settings, and not only in another's."""
    if install == "managed":
        return has_managed_entries(host)
    if install == "user":
        path = host.settings.user_path()
    else:
        path = os.path.join(project_dir, host.settings.file)
    try:
        with open(path, encoding="utf-8") as file:
            settings = json.load(file)  # strict JSON, because the agent may ignore a file that is not
        return any(is_ours(entry) for entry in settings["hooks"][native])
    except (OSError, ValueError, LookupError, TypeError):
        return False
