"""The wildcards of zsh, rewritten as wildcards and braces that name the same files, or a few more."""

from __future__ import annotations

import re

from hookline.shell.bash.syntax import Part

# One qualifier: an age or a size, an order, a range of matches, a modifier, or a single letter or sign.
_QUALIFIER = r"[amcL][MwhmsdkKgGpP]?[-+]?\d+|[oO][nLlamcdN]|Y\d+|\[[-\d,]+]|:[a-zA-Z]|[-./@=*%^,FNDMTUGnprwxRWXAIE]"
_QUALIFIERS = re.compile(rf"\((?:#q)?(?:{_QUALIFIER})++\)(?![^\s;&|<>)}}])")
# Those that leave every match in, or every folder.
_KEEPS_ALL = re.compile(r"\((?:#q)?(?:[-NDMTn/]|[oO].)+\)")
_ALTERNATIVES = re.compile(r"\(([-\w.*?/]*(?:\|[-\w.*?/]*)+)\)")


def qualifiers_at(text: str, position: int) -> str:
    """The qualifiers that end a word here, such as `(N.)`, with their brackets. Empty if there are none."""
    found = _QUALIFIERS.match(text, position)
    if not found:
        return ""
    return found[0]


def apply_qualifiers(qualifiers: str, parts: list[Part]) -> None:
    """Change the word that the qualifiers follow. Which files they pick is not worked out."""
    last = parts[-1]
    if type(last) is not str:
        return
    folder, slash, name = last.rpartition("/")
    if not name.startswith("*") or (len(parts) > 1 and not slash):
        return
    if name == "*" and not _KEEPS_ALL.fullmatch(qualifiers):
        name = "[!.]*"  # It matches the same names, but is not taken to mean the whole folder.
    if "D" in qualifiers:  # Hidden files match too.
        name = "{,.}" + name
    parts[-1] = folder + slash + name


def alternatives_at(text: str, position: int) -> str:
    """The `(a|b)` that starts here, as `{a,b}`, which has the same length. Empty if there is none."""
    found = _ALTERNATIVES.match(text, position)
    if not found:
        return ""
    return "{" + found[1].replace("|", ",") + "}"
