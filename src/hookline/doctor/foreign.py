"""Check other people's hooks in an agent's settings."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from hookline import shell
from hookline.doctor.findings import Finding, rewriting
from hookline.hooks.interpreters import BY_EXTENSION
from hookline.hosts.base import Host
from hookline.install import foreign
from hookline.install.foreign import Entry
from hookline.install.setup import Setup

_BUILT_INS = {
    "cd",
    "exit",
    "export",
    "set",
    "source",
    ".",
    ":",
    "read",
    "exec",
    "eval",
    "command",
    "[[",
    "unset",
    "trap",
}
_RUNNERS = {
    "sh",
    "bash",
    "zsh",
    "dash",
    "python",
    "python3",
    "node",
    "bun",
    "deno",
    "ruby",
    "perl",
    "source",
    ".",
    "uv",
}


def check(setup: Setup, host: Host) -> Iterator[Finding]:
    seen: list[Entry] = []
    for entry in setup.entries([host]):
        where, file = f"{setup.shown(entry.file)}, {entry.event}", setup.root / entry.file
        if not entry.command:
            continue
        twin = next((each for each in seen if (each.event, each.command) == (entry.event, entry.command)), None)
        if twin and (twin.matcher == entry.matcher or {twin.matcher, entry.matcher} & {"", "*"}):
            repair = rewriting(file, partial(_without_twin, entry)) if twin == entry else None
            yield Finding(
                "warning", where, f"`{entry.command}` is registered twice, and may run twice. Remove one.", repair
            )
        seen.append(entry)
        yield from _timeout(entry, host, where, file)
        if not (setup.user or twin):
            yield from (Finding(level, where, text) for level, text in _paths(entry, str(setup.root), host))


def _without_twin(entry: Entry, text: str) -> str:
    return foreign.take_out(text, entry, last=True)[0] if foreign.listed(text, *entry[:2]).count(entry) > 1 else text


def _timeout(entry: Entry, host: Host, where: str, file: Path) -> Iterator[Finding]:
    timeout, unit = entry.handler.get("timeout"), host.settings.timeout_unit
    if not isinstance(timeout, int | float):
        return
    if unit == "milliseconds" and 0 < timeout <= 600 and timeout not in (100, 200, 250, 500):
        text = f"the timeout of `{entry.command}` is {timeout} milliseconds, not seconds. Make it {timeout * 1000:g}."
        yield Finding(
            "fault", where, text, rewriting(file, partial(foreign.with_value, entry, "timeout", round(timeout * 1000)))
        )
    elif unit == "seconds" and timeout >= 1000:
        text = f"the timeout of `{entry.command}` is {timeout} seconds, not milliseconds. Make it {timeout / 1000:g}."
        yield Finding("warning", where, text)


def _paths(entry: Entry, root: str, host: Host) -> Iterator[tuple[str, str]]:
    """The command is read, never run. A line that tests for its script first is taken to know that it may be missing."""
    line = re.sub(r"\$\(git rev-parse --show-toplevel[^)]*\)", "${GIT_PROJECT_DIR}", entry.command)
    variables = dict.fromkeys(re.findall(r"\$\{?([A-Z]+_PROJECT_DIR)\b", line), "/the-project")
    given = "".join(f"{name}={value}; " for name, value in variables.items())
    try:
        commands = shell.read(given + line, root, home=str(Path.home())).commands
    except shell.TooDeep:
        return
    careful = any(each.program in ("[", "[[", "test", "command", "which") for each in commands if not each.via)
    for each in commands:
        if not each.argv or any(isinstance(step, shell.Inside) for step in each.via):
            continue
        scripts = [word for word in each.argv[1:] if word.endswith((*BY_EXTENSION, ".ts"))][:1]
        for word in [each.argv[0], *scripts * (each.program in _RUNNERS)]:
            if isinstance(word, shell.Unknown) or each.cwd is None or word in _BUILT_INS:
                continue
            if word is each.argv[0] and "/" not in word:
                if not (careful or shutil.which(word)):
                    yield "fault", f"`{word}` is not on the PATH, so that hook does nothing. Install it."
                continue
            path = os.path.normpath(os.path.join(each.cwd, word)).replace("/the-project", root, 1)
            if not (careful or os.path.exists(path)):
                yield "fault", f"{word.replace('/the-project/', '')} does not exist. Restore it, or remove the entry."
            elif word is each.argv[0] and os.path.exists(path) and not os.access(path, os.X_OK):
                yield "fault", f"{os.path.relpath(path, root)} has no run bit. Run `chmod +x` on it."
            if not word.startswith("/") and each.cwd == root and host.settings.anchor:
                yield (
                    "warning",
                    f"{word} is a relative path, lost in a subfolder. Begin with {host.settings.anchor}/.",
                )
