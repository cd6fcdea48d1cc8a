"""`safety.secrets.environment`: printing variables, if one of them holds a secret.

Most lines with `echo`, `set` or `env` print none, so the code that follows a pipeline is imported only when needed.
"""

from __future__ import annotations

import os
import re

from hookline import Event, Verdict, ask, deny, find_secrets, lazy
from hookline.shell import Command, Unknown, arguments

# The variables of another machine or container cannot be seen, so these stand for them.
TYPICAL_SECRETS = ("API_KEY", "SECRET_KEY", "DB_PASSWORD", "ACCESS_TOKEN", "AWS_SECRET_ACCESS_KEY", "DATABASE_URL")
TYPICAL_VALUE = "postgres://user:password@host"
SHORTEST_SECRET = 8  # a shorter value is a switch or a number, as in MAX_TOKEN=4096
VALUE_EXPANSION = r"\$(\w+)|\$\{(\w+)(?::?[-=?][^}]*)?\}"
SAFE_WAY = 'List only the names with `env | cut -d= -f1`, or test one with `[ -n "$NAME" ] && echo set`.'

_is_shown = lazy("hookline.packs.safety.shown", "is_shown")
_lines_left = lazy("hookline.packs.safety.shown", "lines_left")


def check(event: Event) -> Verdict | None:
    for command in event.matched_commands:
        secret_lines = [line for line in _printed_lines(command) if _holds_secret(line)]
        if not secret_lines or not _is_shown(command, event, as_settings=True):
            continue
        if command.program not in ("echo", "printf") and not _names_given(command):
            secret_lines = _lines_left(secret_lines, command, event)
        if secret_lines and command.elsewhere:
            return ask(f"This prints the variables of another machine or container, which may be secrets. {SAFE_WAY}")
        if secret_lines:
            name = secret_lines[0].partition("=")[0]
            return deny(f"This would print {name}, a secret, which must not enter this conversation. {SAFE_WAY}")
    return None


def _printed_lines(command: Command) -> list[str]:
    """`NAME=value` for each variable that the command prints. The model knows those that the line sets itself."""
    names = _names_given(command)
    if not names and not _prints_all(command):
        return []
    if not command.elsewhere:
        own = dict(command.env)
        return [f"{name}={os.environ[name]}" for name in names or os.environ if name in os.environ and name not in own]
    if names:
        return [f"{name}=unknown-value" for name in names]
    if any("run" in wrapper for wrapper in command.via):  # a new container has only what the line gives it
        return []
    return [f"{name}={TYPICAL_VALUE}" for name in TYPICAL_SECRETS]


def _names_given(command: Command) -> list[str]:
    if command.program in ("echo", "printf"):
        words = [word for word in command.argv if isinstance(word, Unknown)]
        return [plain or braced for word in words for plain, braced in re.findall(VALUE_EXPANSION, word)]
    if command.program == "printenv" or (command.program in ("declare", "typeset") and "-p" in command.argv):
        return list(arguments(command).operands)
    return []


def _prints_all(command: Command) -> bool:
    program, words = command.program, command.argv[1:]
    if program in ("env", "printenv"):
        return all(word in ("-0", "--null") or ("=" in word and not isinstance(word, Unknown)) for word in words)
    if program in ("export", "declare", "typeset"):
        return all(word in ("-p", "-x", "-px", "-xp") for word in words)
    return program == "set" and not words


def _holds_secret(line: str) -> bool:
    """Random text alone does not count, since many variables hold the id of a session."""
    if len(line.partition("=")[2]) < SHORTEST_SECRET:
        return False
    return any(kind != "random text" for kind in find_secrets(line, guess=True).values())
