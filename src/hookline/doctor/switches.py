"""Check the settings and variables that keep an agent from running Hookline's hooks, though they are registered."""

import json
import os
from collections.abc import Iterator
from typing import Any

from hookline.base import paths
from hookline.base.errors import HooklineError
from hookline.doctor.findings import Finding, shown
from hookline.hosts import settings_file
from hookline.hosts.base import Host, dig
from hookline.hosts.registration import mentions_us
from hookline.hosts.settings.switches import ENVIRONMENT, Switch


def check(host: Host, install: str, start: str, root: str, reported: list[Finding]) -> Iterator[Finding]:
    """The agent is started in `start`, and paths are shown from `root`.

    A file that cannot be read is not named again if `reported` has a fault in it.
    """
    switches = [switch for switch in host.settings.switches() if install in switch.installs]
    contents: dict[str, Any] = {ENVIRONMENT: {"env": dict(os.environ)}}
    files = {file for switch in switches for name in switch.files for file in _files(name, start)}
    for file in sorted(files - {ENVIRONMENT}):
        try:
            contents[file] = _load(file)
        except (OSError, ValueError, HooklineError) as error:
            if not any(finding.where == shown(file, root) and finding.level == "fault" for finding in reported):
                yield _unreadable(host, shown(file, root), error)
    for switch in switches:
        for finding in _check_switch(switch, host, start, contents):
            yield finding._replace(where=shown(finding.where, root))


def check_moved_install(host: Host) -> Iterator[Finding]:
    """A user-level install in the usual folder does nothing while a variable sends the agent to another."""
    settings = host.settings
    usual_file = os.path.join(paths.home(), settings.user_file)
    if _has_entries(usual_file) and not _has_entries(settings.user_path()):
        text = (
            f"Hookline is registered here, but {settings.mover_of(settings.user_file)} makes {host.title} read "
            f"{settings.user_path()} instead. Run `hookline init --user --host {host.name}` with that variable set."
        )
        yield Finding("fault", shown(usual_file, paths.home()), text)


def _has_entries(path: str) -> bool:
    if not os.path.isfile(path):
        return False
    with open(path, encoding="utf-8", errors="replace") as file:
        return mentions_us(file.read())


def _files(name: str, start: str) -> list[str]:
    if name == ENVIRONMENT:
        return [name]
    path = os.path.join(start, name)
    if name.endswith(".d"):
        return settings_file.in_folder(path, ".json")
    return [path]


def _load(file: str) -> Any:
    try:
        content = settings_file.load(file)
    except (FileNotFoundError, NotADirectoryError):
        return {}
    if not isinstance(content, dict):
        raise HooklineError("expected an object, {...}")
    return content


def _unreadable(host: Host, where: str, error: Exception) -> Finding:
    cause = error.strerror if isinstance(error, OSError) else error
    text = f"it cannot be read ({cause}), so it is not known whether {host.title} will run hooks. Fix the file."
    return Finding("fault", where, text)


def _check_switch(switch: Switch, host: Host, start: str, contents: dict[str, Any]) -> Iterator[Finding]:
    """Go from the strongest file to the weakest, and name each that has to change before hooks run."""
    for name in reversed(switch.files):
        for file in reversed(_files(name, start)):
            key, value = _look_up(switch, contents.get(file))
            if value is None:
                continue
            turns_off = switch.turns_off(value)
            if turns_off is None:
                text = (
                    f"{_setting(key, value)}, which is not a valid value. "
                    f"{host.title} may then ignore the file or run no hooks. Correct it."
                )
                yield Finding("fault", file, text)
            elif turns_off:
                yield _switched_off(switch, host, file, _setting(key, value))
            elif name not in switch.cannot_undo:
                return


def _look_up(switch: Switch, content: object) -> tuple[str, object]:
    for key in switch.key, *switch.also:
        value = dig(content, *key.split("."))
        if value is None:
            value = dig(content, key)  # in VS Code's settings, the dots are a part of the name
        if value is not None:
            return key, value
    return switch.key, None


def _setting(key: str, value: object) -> str:
    if key.startswith("env."):
        return f"the variable {key.removeprefix('env.')} is {value}"
    return f'"{key}" is {json.dumps(value, default=str)}'


def _switched_off(switch: Switch, host: Host, where: str, setting: str) -> Finding:
    effect = f"{setting}, so {host.title} does not run Hookline's hooks"
    advice = switch.advice
    if where == ENVIRONMENT:
        advice = "Unset it."
    elif not os.access(where, os.W_OK):
        advice = "Ask your administrator to remove it."
    if switch.only_when:
        return Finding("warning", where, f"{effect} {switch.only_when}. {advice}")
    return Finding("fault", where, f"{effect}. {advice}")
