"""Check the hooks in an agent's settings that are not Hookline's."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from hookline.base import paths
from hookline.base.errors import HooklineError
from hookline.config.entries import Imported
from hookline.doctor import foreign_commands
from hookline.doctor.findings import Finding, edit_file
from hookline.engine.sources import LOCAL, PROJECT, USER
from hookline.hooks.pack_setup import Entry
from hookline.hosts.base import Host
from hookline.install import foreign, import_tables
from hookline.install.setup import Setup

# Where an agent counts in milliseconds, a small timeout was probably meant as seconds.
_SURELY_SECONDS = 120
_PERHAPS_SECONDS = 600
_USUAL_MILLISECONDS = (100, 200, 250, 500)


def check(setup: Setup, host: Host) -> Iterator[Finding]:
    earlier: list[Entry] = []
    entries = [entry for entry in setup.entries([host]) if entry.command]
    if not entries:  # as for most agents, and reading a large config again for each of them takes seconds
        return
    imported = _imported(setup)
    for entry in entries:
        where = f"{setup.shown(entry.file)}, {entry.event}"
        file = setup.root / entry.file
        original = next((each for each in earlier if _runs_the_same(each, entry)), None)
        earlier.append(entry)
        if original:
            yield from _check_duplicate(entry, original, where, file)
        yield from _check_imported_too(entry, imported, where, setup.user)
        yield from _check_timeout(entry, host, where, file)
        if not original and not setup.user:  # the user's hooks run in many projects, so their paths cannot be checked
            yield from foreign_commands.check(entry.command, host, str(setup.root), where)


def _imported(setup: Setup) -> list[Imported]:
    """The imported hooks that are on, with their full names. In a project, the user's run too."""
    places = [(Setup(Path(paths.home()), user=True), USER)]
    if not setup.user:
        places += [(setup, PROJECT), (setup, LOCAL)]
    tables = []
    for install, source in places:
        with suppress(HooklineError):  # another check reports a broken config
            config = install.config(source)
            enabled = [table for table in config.imported if table.name not in config.disabled]
            tables += [table._replace(name=source.prefix + table.name) for table in enabled]
    return tables


def _check_imported_too(entry: Entry, imported: list[Imported], where: str, user: bool) -> Iterator[Finding]:
    """A tool that installs its own hooks registers them again whenever it is set up or updated."""
    if import_tables.obstacle(entry, {}, is_plugin=False):
        return
    own = Imported("", **import_tables.as_table(entry, user))
    for table in imported:
        if (table.on, table.command, table.matcher, table.only_if) == (own.on, own.command, own.matcher, own.only_if):
            text = f"`{entry.command}` also runs as {table.name}, so it runs twice. Remove this entry."
            yield Finding("warning", where, text)
            return


def _runs_the_same(one: Entry, other: Entry) -> bool:
    same_condition = one.handler.get("if") == other.handler.get("if")
    return one.event == other.event and one.command == other.command and same_condition


def _check_duplicate(entry: Entry, original: Entry, where: str, file: Path) -> Iterator[Finding]:
    one_matches_all = entry.matcher in ("", "*") or original.matcher in ("", "*")
    if entry.matcher != original.matcher and not one_matches_all:
        return
    repair = None
    if entry == original:
        repair = edit_file(file, partial(_remove_duplicate, entry))
    yield Finding("warning", where, f"`{entry.command}` is registered twice, and may run twice. Remove one.", repair)


def _remove_duplicate(entry: Entry, text: str) -> str:
    if foreign.listed(text, entry.file, entry.host).count(entry) < 2:  # an earlier repair has changed the file
        return text
    new_text, _ = foreign.take_out(text, entry, last=True)
    return new_text


def _check_timeout(entry: Entry, host: Host, where: str, file: Path) -> Iterator[Finding]:
    timeout = entry.handler.get("timeout")
    if not isinstance(timeout, int | float):
        return
    unit = host.settings.timeout_unit
    start = f"the timeout of `{entry.command}` is {timeout} {unit}"
    if unit == "seconds" and timeout >= 1000:
        yield Finding("warning", where, f"{start}, not milliseconds. Change it to {timeout / 1000:g}.")
    elif unit == "milliseconds" and 0 < timeout <= _PERHAPS_SECONDS and timeout not in _USUAL_MILLISECONDS:
        text = f"{start}, not seconds. Change it to {timeout * 1000:g}."
        if timeout <= _SURELY_SECONDS:
            repair = edit_file(file, partial(foreign.with_value, entry, "timeout", round(timeout * 1000)))
            yield Finding("fault", where, text, repair)
        else:
            yield Finding("warning", where, text)
