"""The line that `sed`, `awk` or `jq` prints for each one it reads, when that is fixed text around the input.

This is how commands are made for a shell, as in `ls | sed 's/^/rm /' | sh`.
"""

from __future__ import annotations

import re

from hookline.shell.bash.placeholders import UNKNOWN_TEXT
from hookline.shell.options import split_arguments

_SED = r"s(?P<d>[/|#@,:])(?P<old>\^|\^?\.\*\$?)(?P=d)(?P<new>(?:(?!(?P=d))[^\\\n])*)(?P=d)g?"
_AWK_PIECE = r'"[^"\\\n]*"|\$\w+|,'
_AWK = rf"[^{{}}]*\{{\s*print\s*((?:(?:{_AWK_PIECE})\s*+)++);?\s*}}\s*"
_JQ_VALUE = r"\\\([^()]*\)"
_JQ = rf'(?:[^"]*\|)?\s*"((?:[^"\\\n]|{_JQ_VALUE})*+)"\s*'


def line_template(program: str, words: list[str]) -> str | None:
    """What the program prints for one line of input, with a placeholder for that input."""
    given = split_arguments(program, [program, *words])
    if program == "jq" and not given.has("-r", "--raw-output"):
        return None
    scripts = given.values("-e", "--expression") or given.operands[:1]
    if len(scripts) != 1 or given.has("-f", "--file", "-i", "--in-place", "-n", "--quiet"):
        return None
    line = _TEMPLATE_READERS[program](scripts[0])
    # There may be any number of lines, and the input may add to each, so unknown text follows.
    return line and f"{line}\n{UNKNOWN_TEXT}\n"


def _sed(script: str) -> str | None:
    """`s/^/text/` or `s/.*/text &/`."""
    found = re.fullmatch(_SED, script)
    if not found:
        return None
    line = found["new"].replace("&", UNKNOWN_TEXT)
    if found["old"] == "^":
        line += UNKNOWN_TEXT
    return line


def _awk(script: str) -> str | None:
    """`{print "text", $1}`."""
    found = re.fullmatch(_AWK, script)
    if not found:
        return None
    line = ""
    for piece in re.findall(_AWK_PIECE, found[1]):
        if piece == ",":
            line += " "
        elif piece.startswith("$"):
            line += UNKNOWN_TEXT
        else:
            line += piece.strip('"')
    return line or None


def _jq(script: str) -> str | None:
    found = re.fullmatch(_JQ, script)
    return found and re.sub(_JQ_VALUE, UNKNOWN_TEXT, found[1])


_TEMPLATE_READERS = {"sed": _sed, "awk": _awk, "jq": _jq}
