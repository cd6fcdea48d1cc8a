"""Finds the calls of `execSync`, `spawn` and the like in a JavaScript program."""

from __future__ import annotations

import re
from collections.abc import Iterator

from hookline.shell.bash.escapes import unescape
from hookline.shell.bash.placeholders import UNKNOWN_TEXT

_STRING = r"""(?:"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|`(?:[^`\\]|\\.)*+`)"""
_FUNCTION = r"(?:exec|execFile|spawn)(?:Sync)?"
# `{execSync: run}`, `{execSync as run}`, and `run = cp.execSync` or `run = util.promisify(exec)`.
_ALIAS = (
    rf"\b{_FUNCTION}(?:\s*:|\s+as\s)\s*(\w+)"
    rf"|\b(\w++)\s*=\s*[\w.:'\"()]{{0,80}}?\b{_FUNCTION}\)?[ \t]*(?:[;,\n]|$)"
)
# Strings and comments are matched too, so that a call quoted in one is skipped. So is `/regex/.exec(…)`.
_CALL = (
    rf"(?s)//[^\n]*|{_STRING}|(?<!/\.)(?<!/[gi]\.)\b(?P<function>NAMES)\(\s*(?P<first>{_STRING})"
    rf"(?P<plus>\s*\+)?(?:\s*,\s*\[(?P<array>(?:{_STRING}|[^]'\"`])*+)])?"
)
_MAX_ALIASES = 20


def node_calls(text: str) -> Iterator[tuple[str | list[str], str | None]]:
    """For each call: its shell line or argv, and None, because its `cwd` option is not read."""
    aliases = list(dict.fromkeys(renamed or assigned for renamed, assigned in re.findall(_ALIAS, text)))
    names = "|".join([_FUNCTION, *aliases[:_MAX_ALIASES]])
    for call in re.finditer(_CALL.replace("NAMES", names), text):
        if not call["function"]:
            continue
        first = _text(call["first"])
        if call["plus"]:
            first += UNKNOWN_TEXT
        words = [_text(item) for item in re.findall(rf"{_STRING}|[^,\s]+", call["array"] or "")]
        if words:
            yield [first, *words], None
        else:
            yield first, None


def _text(source: str) -> str:
    """The string that an expression gives, with a placeholder for each part that is not a literal."""
    if source[0] not in "'\"`":
        return UNKNOWN_TEXT
    text = source[1:-1]
    if source[0] == "`":
        text = re.sub(r"\$\{[^{}]*}", UNKNOWN_TEXT, text)
    return unescape(text)
