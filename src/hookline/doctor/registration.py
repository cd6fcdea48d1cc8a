"""Check what `hookline init` wrote: the launcher, and the entries in each agent's settings."""

from collections.abc import Iterator

from hookline import hosts
from hookline.base import jsonc
from hookline.base.errors import HooklineError
from hookline.doctor import foreign_hooks
from hookline.doctor.findings import Finding, Repair, could_not_check, edit_file
from hookline.hosts.base import Host
from hookline.hosts.registration import is_ours, launcher_text, mentions_us
from hookline.install import entries, foreign, overriding
from hookline.install.foreign import Place
from hookline.install.setup import Setup

_FIRST_RELEASE_MARK = "/run is missing. Run: hookline init"  # each command that 0.1.0 registered has it
_MATCH_ALL = ("", "*", ".*")


def check_launcher(setup: Setup) -> Iterator[Finding]:
    launcher = setup.plan.read(setup.launcher)
    if launcher == launcher_text(setup.user):
        return
    where = setup.shown(setup.launcher)
    repair = _reinstall(setup, []) if setup.registered() else None
    advice = f"Run `{_init_command(setup)}`."
    if launcher:
        yield Finding("warning", where, f"this file was edited, or is from another release. {advice}", repair)
    else:
        yield Finding("fault", where, f"this file is missing or empty. {advice}", repair)


def check_settings(setup: Setup, host: Host) -> tuple[bool, list[Finding]]:
    """Whether Hookline is registered in the agent's settings files, and what is wrong in them."""
    registered = False
    all_readable = True
    findings: list[Finding] = []
    for file in setup.settings_files([host]):
        try:
            text = setup.plan.read(file.name) or ""
            registered = registered or mentions_us(text)
            if registered:
                findings += _check_entries(setup, host, file.name, text)
                findings += _check_overriding_files(setup, host, file.name)
            findings += _check_file(setup, host, file.name, text)
        except HooklineError as error:
            all_readable = False
            message = f"{error.reason}. {host.title} will ignore the file until you fix that."
            findings.append(Finding("fault", setup.shown(error.file or file.name), message))
        except OSError as error:
            all_readable = False
            findings.append(could_not_check(setup.shown(file.name), error))
    if all_readable:
        findings += foreign_hooks.check(setup, host)
    return registered, findings


def _check_entries(setup: Setup, host: Host, name: str, text: str) -> Iterator[Finding]:
    """Hookline's entries are right if `init` would leave the file as it is."""
    if entries.add(text, host, {}, setup.user) == text:
        return
    advice = f"Run `{_init_command(setup)} --host {host.name}`. {host.settings.steps_after_change}".strip()
    where, repair = setup.shown(name), _reinstall(setup, [host])
    if name == host.settings.local_file and not mentions_us(text):
        message = f"if it is started in a subfolder, {host.title} will run no hooks. {advice}"
        yield Finding("warning", where, message, repair)
    elif _is_as_first_release_wrote_it(text, host):
        message = f"these entries are from Hookline 0.1.0. They still work, but lack later fixes. {advice}"
        yield Finding("warning", where, message, repair)
    else:
        message = f"some of Hookline's entries are missing, changed or duplicated. {advice}"
        yield Finding("fault", where, message, repair)


def _check_overriding_files(setup: Setup, host: Host, settings_file: str) -> Iterator[Finding]:
    for name in overriding.files(host, settings_file):
        text = setup.plan.read(name)
        if text and overriding.add(text, name, host, setup.user) != text:
            message = (
                f"the events in this file take the place of Hookline's entries in {setup.shown(settings_file)}, so its "
                f"hooks do not run there. Run `{_init_command(setup)} --host {host.name}`."
            )
            yield Finding("fault", setup.shown(name), message, _reinstall(setup, [host]))


def _is_as_first_release_wrote_it(text: str, host: Host) -> bool:
    """Whether each event has one entry, which differs from today's only in its command."""
    if host.settings.plugin:
        return text.count(_FIRST_RELEASE_MARK) == len(host.events)
    for native in host.events:
        handlers = [place.handler.node.value for place in _our_places(text, native)]
        if not handlers and native in hosts.EVENTS_SINCE_FIRST_RELEASE:
            continue
        if len(handlers) != 1:
            return False
        command = next(value for value in handlers[0].values() if isinstance(value, str) and mentions_us(value))
        if _FIRST_RELEASE_MARK not in command or handlers[0] != host.settings.handler(native, command):
            return False
    return True


def _our_places(text: str, native: str) -> list[Place]:
    hooks = jsonc.parse(text).root.get("hooks")
    event = hooks.node.get(native) if hooks else None
    if not event:
        return []
    return [place for place in foreign.places_in(event.node) if is_ours(place.handler.node.value)]


def _check_file(setup: Setup, host: Host, name: str, text: str) -> Iterator[Finding]:
    if jsonc.is_blank(text) or host.settings.plugin:
        return
    for problem in entries.problems(text, host):
        if problem.code == "hooks-disabled":  # another file may undo it, so switches.py judges that
            continue
        repair = None
        if problem.code == "settings-syntax":
            repair = edit_file(setup.root / name, jsonc.tidied)
        yield Finding("fault", setup.shown(name), problem.text, repair)
    for native in host.events:
        for place in _our_places(text, native):
            if place.matcher not in _MATCH_ALL:
                message = (
                    f'Hookline\'s entry under {native} has the matcher "{place.matcher}", so no hook sees any other '
                    "call. Remove the matcher, or move the entry into a group of its own."
                )
                yield Finding("fault", setup.shown(name), message)


def _init_command(setup: Setup) -> str:
    if setup.user:
        return "hookline init --user"
    return "hookline init"


def _reinstall(setup: Setup, hosts: list[Host]) -> Repair:
    """A repair that writes the launcher again, and the entries for these agents."""

    def repair() -> None:
        fresh = Setup(setup.root, setup.user)
        fresh.register(hosts)
        fresh.apply()

    return repair
