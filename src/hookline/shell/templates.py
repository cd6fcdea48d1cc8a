"""The line that `sed` or `awk` prints for each one it reads, when that is fixed text around the input.

This is how commands are made for a shell, as in `ls | sed 's/^/rm /' | sh`.
"""

from __future__ import annotations

import re

from .holes import UNSEEN
from .options import split

_SED = r"s(?P<d>[/|#@,:])(?P<old>\^|\^?\.\*\$?)(?P=d)(?P<new>(?:(?!(?P=d))[^\\\n])*)(?P=d)g?"
_AWK_PIECE = r'"[^"\\\n]*"|\$\w+|,'
_AWK = rf"[^{{}}]*\{{\s*print\s*((?:(?:{_AWK_PIECE})\s*+)++);?\s*}}\s*"


def template(program: str, words: list[str]) -> str | None:
    found = split(program, [program, *words])
    scripts = found.values("-e", "--expression") or found.operands[:1]
    if len(scripts) != 1 or found.has("-f", "--file", "-i", "--in-place", "-n", "--quiet"):
        return None
    line = _sed(scripts[0]) if program == "sed" else _awk(scripts[0])
    # There may be any number of lines, and the input may add to each, so this must not pass for all that is printed.
    return line and f"{line}\n{UNSEEN}\n"


def _sed(script: str) -> str | None:
    found = re.fullmatch(_SED, script)
    return found and found["new"].replace("&", UNSEEN) + (UNSEEN if found["old"] == "^" else "")


def _awk(script: str) -> str | None:
    found = re.fullmatch(_AWK, script)
    pieces = re.findall(_AWK_PIECE, found[1]) if found else ()
    return "".join(" " if piece == "," else UNSEEN if piece[0] == "$" else piece[1:-1] for piece in pieces) or None
