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
from hookline.hooks.pack_setup import Entry
from hookline.hosts.base import Host
from hookline.install import foreign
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
    *("type", "hash", "wait", "shopt", "local", "declare", "readonly", "return", "shift", "umask", "ulimit"),
    *("pushd", "popd", "disown", "builtin", "let", "mapfile", "getopts", "break", "continue", "alias"),
}
_TESTS = ("[", "[[", "test", "command", "which", "type", "hash")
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
        twin = next((each for each in seen if _purpose(each) == _purpose(entry)), None)
        if twin and (twin.matcher == entry.matcher or {twin.matcher, entry.matcher} & {"", "*"}):
            repair = rewriting(file, partial(_without_twin, entry)) if twin == entry else None
            yield Finding(
                "warning", where, f"`{entry.command}` is registered twice, and may run twice. Remove one.", repair
            )
        seen.append(entry)
        yield from _timeout(entry, host, where, file)
        if not (setup.user or twin):
            yield from (Finding(level, where, text) for level, text in _paths(entry, str(setup.root), host))


def _purpose(entry: Entry) -> tuple[object, ...]:
    return entry.event, entry.command, entry.handler.get("if")


def _without_twin(entry: Entry, text: str) -> str:
    return foreign.take_out(text, entry, last=True)[0] if foreign.listed(text, *entry[:2]).count(entry) > 1 else text


def _timeout(entry: Entry, host: Host, where: str, file: Path) -> Iterator[Finding]:
    timeout, unit = entry.handler.get("timeout"), host.settings.timeout_unit
    if not isinstance(timeout, int | float):
        return
    if unit == "milliseconds" and 0 < timeout <= 600 and timeout not in (100, 200, 250, 500):
        text = f"the timeout of `{entry.command}` is {timeout} milliseconds, not seconds. Make it {timeout * 1000:g}."
        repair = rewriting(file, partial(foreign.with_value, entry, "timeout", round(timeout * 1000)))
        yield Finding("fault", where, text, repair) if timeout <= 120 else Finding("warning", where, text)
    elif unit == "seconds" and timeout >= 1000:
        text = f"the timeout of `{entry.command}` is {timeout} seconds, not milliseconds. Make it {timeout / 1000:g}."
        yield Finding("warning", where, text)


def _paths(entry: Entry, root: str, host: Host) -> Iterator[tuple[str, str]]:
    """The command is read, never run. One that tests for its script first knows that it may be missing."""
    for name in host.settings.unset:
        if re.search(rf"\$(?:{name}\b|\{{{name}\}})", entry.command):
            if f"{name}=" not in entry.command:
                yield "fault", f"{host.title} does not set ${name}. Use {host.settings.anchor}."
            return
    line = re.sub(r"\$\(git rev-parse --show-toplevel[^)]*\)", "${GIT_PROJECT_DIR}", entry.command)
    variables = dict.fromkeys(re.findall(r"\$\{?([A-Z]+_PROJECT_DIR)\b", line), "/the-project")
    given = "".join(f"{name}={value}; " for name, value in variables.items())
    try:
        commands = shell.read(given + line, root, home=str(Path.home())).commands
    except shell.TooDeep:
        return
    tests = [each for each in commands if each.program in _TESTS and not each.via]
    tested = [word for each in tests for word in each.argv[1:]]
    for each in commands:
        if not each.argv or any(isinstance(step, shell.Inside) for step in each.via):
            continue
        if any(step[-1:] == ("-m",) for step in each.via):  # a module, which is not looked for on the PATH
            continue
        for word in [each.argv[0], *_script(each)]:
            if isinstance(word, shell.Unknown) or each.cwd is None or word in _BUILT_INS:
                continue
            optional = _is_optional(word, each.program, line)
            if word is each.argv[0] and "/" not in word:
                if not (tests or optional or shutil.which(word)):
                    yield "fault", f"`{word}` is not on the PATH, so that hook does nothing. Install it."
                continue
            path = os.path.normpath(os.path.join(each.cwd, word)).replace("/the-project", root, 1)
            if not (optional or any(_covers(test, word) for test in tested) or os.path.exists(path)):
                yield "fault", f"{word.replace('/the-project/', '')} does not exist. Restore it, or remove the entry."
            elif word is each.argv[0] and os.path.exists(path) and not os.access(path, os.X_OK):
                yield "fault", f"{os.path.relpath(path, root)} has no run bit. Run `chmod +x` on it."
            if not word.startswith("/") and each.cwd == root and host.settings.anchor:
                yield (
                    "warning",
                    f"{word} is a relative path, lost in a subfolder. Use {host.settings.anchor}/.",
                )


def _script(command: shell.Command) -> list[str]:
    """The file that an interpreter is given, unless it is given a module or the program's text."""
    if re.sub(r"(?<=python)[\d.]+$", "", command.program) not in _RUNNERS:
        return []
    is_shell, flagged = command.program.endswith("sh"), False
    for word in command.argv[1:]:
        if flagged:
            return [word] if re.fullmatch(r"[^\s$;&|<>]+\.sh", word) else []
        if not is_shell and word in ("-c", "-m", "-e", "-p", "--eval"):
            break
        flagged = is_shell and bool(re.fullmatch(r"-[a-z]*c", word))
        if word.endswith((*BY_EXTENSION, ".ts")):
            return [word]
    return []


def _is_optional(word: str, program: str, line: str) -> bool:
    """Whether the line says that it can do without this program or file."""
    ending = r"\|\|\s*(?:true\b|:|exit 0)" + r"|[2&]>\s*/dev/null" * (program in ("source", "."))
    return bool(re.search(rf"{re.escape(os.path.basename(word))}(?:>&|&>|[^;&|\n])*?(?:{ending})", line))


def _covers(tested: str, word: str) -> bool:
    """Whether a test of the one path tells if the other is there."""
    tested, word = (os.path.normpath(each.replace("/the-project/", "")) for each in (tested, word))
    return f"{word}/".startswith(f"{tested}/")
