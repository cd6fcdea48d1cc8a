"""Values that a line takes from a JSON file of settings, as in `$(jq -r .location gecx-config.json)`."""

from __future__ import annotations

import json
import posixpath
import re
from typing import Any

from hookline.shell.bash.scripts import load_file
from hookline.shell.bash.state import Context, State
from hookline.shell.options import split_arguments
from hookline.shell.paths import files

# Other JSON files may hold secrets, which must not end up in an argv that is logged or shown.
SETTINGS_FILES = ("gecx-config.json",)
_JQ_FLAGS = ("-r", "--raw-output", "-e", "--exit-status", "-j", "--join-output", "-c", "-M")
_JQ_KEY = r"""\.(?:(\w+)|"(\w+)"|\["(\w+)"])(?:\s*//\s*(?:"([^"\\]*)"|empty))?"""
_JQ_TERM = r'\s*("(?:[^"\\]|\\\([^()]*\))*"|\([^()]*\)|[^+]+?)\s*(?:\+|$)'


def load_settings(state: State, path: str | None) -> dict[str, Any] | None:
    """The content of a settings file. None for any other file, and for one that the line has changed."""
    if path is None or posixpath.basename(path) not in SETTINGS_FILES:
        return None
    if any(path in files(command).writes for command in state.commands):
        return None
    try:
        settings = json.loads((load_file(state, path) or "").removeprefix("\ufeff"))
    except (ValueError, RecursionError):
        return None
    if not isinstance(settings, dict):
        return None
    return settings


def jq_output(state: State, words: list[str], context: Context) -> str | None:
    """What `jq -r` prints for a settings file, if its filter only takes keys and joins them with text."""
    given = split_arguments("jq", ["jq", *words])
    is_raw = given.has("-r", "--raw-output", "-j", "--join-output")
    if not is_raw or len(given.operands) not in (1, 2) or any(flag not in _JQ_FLAGS for flag, _ in given.flags):
        return None
    settings = load_settings(state, _jq_input(state, given.operands, context))
    if settings is None:
        return None
    try:
        return state.guess(_evaluate(given.operands[0], settings)) + "\n"
    except ValueError:
        return None


def _jq_input(state: State, operands: tuple[str, ...], context: Context) -> str | None:
    if len(operands) == 2:
        return state.path(operands[1])
    placeholder = state.placeholders.only((context.stdin or "").strip("\n"))
    if placeholder is None:
        return None
    return placeholder.file


def _evaluate(expression: str, settings: dict[str, Any]) -> str:
    """Raises ValueError for anything but keys, strings and `+`."""
    key = re.fullmatch(_JQ_KEY, expression.strip())
    if key:
        value = settings.get(key[1] or key[2] or key[3])
        if value is None:
            value = key[4]
        if not isinstance(value, str) or "\0" in value:
            raise ValueError
        return value
    if re.sub(_JQ_TERM, "", expression):
        raise ValueError
    return "".join(_term(term, settings) for term in re.findall(_JQ_TERM, expression))


def _term(term: str, settings: dict[str, Any]) -> str:
    if re.fullmatch(r'"(?:[^"\\]|\\\([^()]*\))*"', term):
        return re.sub(r"\\\(([^()]*)\)", lambda found: _evaluate(found[1], settings), term[1:-1])
    key = term.removeprefix("(").removesuffix(")")
    if not re.fullmatch(_JQ_KEY, key.strip()):
        raise ValueError
    return _evaluate(key, settings)
