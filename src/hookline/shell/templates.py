"""The line that `sed`, `awk` or `jq` prints for each one it reads, when that is fixed text around the input.

This is how commands are made for a shell, as in `ls | sed 's/^/rm /' | sh`.
"""

from __future__ import annotations

import re

from .holes import UNSEEN
from .options import split

_SED = r"s(?P<d>[/|#@,:])(?P<old>\^|\^?\.\*\$?)(?P=d)(?P<new>(?:(?!(?P=d))[^\\\n])*)(?P=d)g?"
_AWK_PIECE = r'"[^"\\\n]*"|\$\w+|,'
_AWK = rf"[^{{}}]*\{{\s*print\s*((?:(?:{_AWK_PIECE})\s*+)++);?\s*}}\s*"
_JQ_VALUE = r"\\\([^()]*\)"
_JQ = rf'(?:[^"]*\|)?\s*"((?:[^"\\\n]|{_JQ_VALUE})*+)"\s*'


def template(program: str, words: list[str]) -> str | None:
    found = split(program, [program, *words])
    scripts = found.values("-e", "--expression") or found.operands[:1]
    if program == "jq" and not found.has("-r", "--raw-output"):
        return None
    if len(scripts) != 1 or found.has("-f", "--file", "-i", "--in-place", "-n", "--quiet"):
        return None
    line = {"sed": _sed, "awk": _awk, "jq": _jq}[program](scripts[0])
    # There may be any number of lines, and the input may add to each, so this must not pass for all that is printed.
    return line and f"{line}\n{UNSEEN}\n"


def _sed(script: str) -> str | None:
    found = re.fullmatch(_SED, script)
    return found and found["new"].replace("&", UNSEEN) + (UNSEEN if found["old"] == "^" else "")


def _awk(script: str) -> str | None:
    found = re.fullmatch(_AWK, script)
    pieces = re.findall(_AWK_PIECE, found[1]) if found else ()
    return "".join(" " if piece == "," else UNSEEN if piece[0] == "$" else piece[1:-1] for piece in pieces) or None


def _jq(script: str) -> str | None:
    found = re.fullmatch(_JQ, script)
    return found and re.sub(_JQ_VALUE, UNSEEN, found[1])
