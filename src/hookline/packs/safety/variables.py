"""Work out a word such as `"$DIR/"*`, whose variable the line does not set. The shell takes it from its environment."""

from __future__ import annotations

import os
import re
from collections import namedtuple

from hookline import Event
from hookline.shell import Command, Unknown, arguments

EXPANSION = r"\$(?P<name>[A-Za-z_]\w*|[1-9])|\$\{(?P<braced>[A-Za-z_]\w*|[1-9])(?P<operator>:?\?[^}]*|:?-|%/)?\}"
SET_BY_THE_SHELL = {"RANDOM", "SRANDOM", "PPID", "UID", "EUID", "HOST", "HOSTNAME", "HOSTTYPE", "OSTYPE", "SECONDS"}
SET_BY_THE_SHELL |= {"OLDPWD", "PWD", "LINENO", "REPLY", "OPTARG", "BASHPID", "BASH_SOURCE", "BASH_REMATCH", "_"}


class Expanded(namedtuple("Expanded", "text unset", defaults=[()])):  # each `rm` loads this, and `typing` is slow
    text: str
    unset: tuple[str, ...]
    """The variables in it that are set nowhere, and so add nothing to the text."""


def expand(word: str, command: Command, event: Event) -> Expanded | None:
    """None if the value cannot be known, or if the shell would stop before it ran the command."""
    if not isinstance(word, Unknown):
        return Expanded(word)
    if not set(re.sub(EXPANSION, "", word)).isdisjoint("$`…{~") or not re.search(EXPANSION, word):
        return None
    values, unset = {}, []
    for found in re.finditer(EXPANSION, word):
        name = _source_of(_name(found), command, event)
        if name is None or name in SET_BY_THE_SHELL:
            return None
        value = "" if command.elsewhere else os.environ.get(name, "")
        values[_name(found)] = value
        if not value:
            if "?" in (found["operator"] or "") or _is_checked_before(_name(found), command, event):
                return None
            unset.append(name)
    return Expanded(re.sub(EXPANSION, lambda found: values[_name(found)], word), tuple(unset))


def may_be_loaded(command: Command, event: Event) -> bool:
    """Whether the command may have variables that cannot be seen, as after `source .env` or on another machine."""
    if command.elsewhere:
        return True
    earlier, _ = event.around(command)
    for each in earlier:
        if each.program in ("source", ".", "eval"):
            return True
        if each.program == "export" and any(word.startswith(("$", "`")) for word in each.argv):
            return True
    return False


def all_text(event: Event) -> str:
    """The line, and the scripts that it runs."""
    if event.reading is None:
        return event.command
    return "\n".join(event.reading.texts)


def _name(expansion: re.Match[str]) -> str:
    return expansion["name"] or expansion["braced"]


def _source_of(name: str, command: Command, event: Event) -> str | None:
    """The variable of the environment that gives this one its value. None if the line gives it a value."""
    text = all_text(event)
    if name.isdecimal() and (command.via or "set " in text):  # only the line itself is known to have no arguments
        return None
    assignments = _assignments(name, text)
    if not assignments:
        return name
    if len(assignments) > 1:
        return None
    if any(key == name and not isinstance(value, Unknown) for key, value in command.env):
        return name  # in `DIR=x rm -r $DIR/*`, the word is expanded before the assignment
    copied = re.search(rf'\b{name}="?\$\{{?([A-Za-z_]\w*)\}}?"?(?=[\s;&]|$)', text)
    if copied and not _assignments(copied[1], text) and not _is_checked_before(copied[1], command, event):
        return copied[1]
    return None


def _assignments(name: str, text: str) -> list[str]:
    by_builtin = rf"\b(?:for|select|read|mapfile|readarray|getopts|printf -v)\b[^;&|\n$]*\s{name}\b"
    return re.findall(rf"(?<![\w-]){name}(?:\[[^]]*\])?[+:]?=|{by_builtin}", text)


def _is_checked_before(name: str, command: Command, event: Event) -> bool:
    """Whether `set -u`, `${NAME:?}` or a test such as `[ -n "$NAME" ]` comes first."""
    earlier, _ = event.around(command)
    for each in earlier:
        words = " ".join(each.argv)
        if each.program == "set" and (arguments(each).has("-u") or "nounset" in each.argv):
            return True
        if each.program in ("[", "[[", "test") and re.search(rf" -[nzde] \$\{{?{name}(:?-)?\}}?( |$)", words):
            return True
    return bool(re.search(rf"\$\{{{name}:?\?", " ".join(word for each in earlier for word in each.argv)))
