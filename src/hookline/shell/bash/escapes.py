"""Backslash escapes, as in `$'…'`, `echo -e` and `printf`."""

import re

_ESCAPE = re.compile(r"(?s)\\(x[0-9a-fA-F]{1,2}|u[0-9a-fA-F]{1,4}|U[0-9a-fA-F]{1,8}|0?[0-7]{1,3}|.)")
_LETTERS = dict(zip("abeEfnrtv\\'\"?", "\a\b\x1b\x1b\f\n\r\t\v\\'\"?", strict=True))


def unescape(text: str) -> str:
    return _ESCAPE.sub(_character, text)


def _character(escape: re.Match[str]) -> str:
    code = escape[1]
    if code[0] in "01234567":
        return chr(int(code, 8) & 0xFF)
    if len(code) == 1:
        return _LETTERS.get(code, escape[0])
    number = int(code[1:], 16)
    if 0xD800 <= number < 0xE000 or number > 0x10FFFF:  # Not a character.
        return "\ufffd"
    return chr(number)
