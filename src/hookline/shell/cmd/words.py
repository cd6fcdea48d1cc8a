"""The variables and words of cmd.

cmd expands variables before it parses a line. So does this reader: each becomes one character of `Slots`.
"""

from __future__ import annotations

import re

from hookline.shell.translation import UNKNOWN, Expansion, Slots, Word, environment_name, environment_variable

_ARGUMENT = r"%(?P<modifiers>~[a-z]*)?(?P<number>\d)|(?P<all>%\*)"
_LOOP_VARIABLE = r"%%?(?P<loop_modifiers>~[fdpnxsatz]*)?(?P<letter>(?-i:[{}]))(?!\w+%(?!%))"
_NAME = r"""[a-z_][\w().-]*"""
_VARIABLE = rf"%(?P<name>{_NAME})(?P<edit>:[^%\n]*)?%"
_DELAYED_VARIABLE = rf"!(?P<delayed_name>{_NAME})(?P<delayed_edit>:[^!\n]*)?!"
_WHOLE_VALUE = ("", "~", "~f", "~s", "~fs", "~dpnx")


def loop_variable(letter: str) -> str:
    """Unlike other names, these differ by case."""
    return f"loop_{letter}"


def expand_variables(text: str, slots: Slots) -> str:
    patterns = [_VARIABLE, _ARGUMENT, "%%", _DELAYED_VARIABLE]
    letters = "".join(re.findall(r"(?i)%([a-z])\s+in\s*\(", text))
    if letters:
        if "tokens=" in text.lower():  # Each further token goes into the next letter.
            letters += "".join(filter(str.isalpha, (chr(ord(each) + step) for each in letters for step in (1, 2, 3))))
        declaration = r"(?P<declared>%%?[a-z](?=\s+in\s*\())"
        patterns = [declaration, _LOOP_VARIABLE.format(letters), *patterns]
    is_delayed = bool(re.search(r"(?i)enabledelayedexpansion|/v\b", text))
    return re.sub("(?i)" + "|".join(patterns), lambda found: _expand(found, slots, is_delayed), text)


def _expand(found: re.Match[str], slots: Slots, is_delayed: bool) -> str:
    parts = {name: text for name, text in found.groupdict().items() if text}
    if found[0] == "%%":
        return "%"
    if "declared" in parts or ("delayed_name" in parts and not is_delayed):
        return found[0]
    if "all" in parts:
        return slots.add(Expansion('"$@"'))
    if "number" in parts:
        return _modified(parts["number"], parts.get("modifiers", ""), slots)
    if "letter" in parts:
        return _modified(loop_variable(parts["letter"]), parts.get("loop_modifiers", ""), slots)
    if "edit" in parts or "delayed_edit" in parts:
        return slots.text(UNKNOWN)
    name = parts.get("name") or parts["delayed_name"]
    if name.upper() == "CD":
        name = "PWD"
    return slots.add(environment_variable(environment_name(name)))


def _modified(name: str, modifiers: str, slots: Slots) -> str:
    """As in `%~dp0`, which is the script's folder."""
    modifiers = modifiers.lower()
    if modifiers in _WHOLE_VALUE:
        return slots.add(Expansion(f'"${name}"'))
    if modifiers == "~dp":
        return slots.add(Expansion(f'"$(dirname "${name}")"')) + "\\"
    return slots.text(UNKNOWN)


def split_words(text: str, slots: Slots, for_program: bool = True) -> list[Word]:
    """A program takes `\\"` for a quote in its text. cmd's own commands do not, and also split at `,` and `;`."""
    pattern = r'(?:"[^"]*"?|[^\s",;])+'
    if for_program:
        pattern = r'(?:\\\\|\\"|"(?:\\\\|\\"|""|[^"])*"?|[^\s"])+'
    return [_word(source, slots, for_program) for source in re.findall(pattern, text)]


def _word(source: str, slots: Slots, for_program: bool) -> Word:
    word = slots.word(source)
    is_variable = len(word) == 1 and isinstance(word[0], Expansion) and re.fullmatch(r'"\$[A-Z_]\w*"', word[0])
    if is_variable and word[0] not in ('"$HOME"', '"$PWD"'):  # With no quotes around it, it may hold several words.
        return (Expansion(word[0].strip('"')),)
    if not for_program:
        return slots.word(source.replace('"', ""))
    return slots.word(re.sub(r'(?<!\\)(\\*+)"', _unescaped_quote, re.sub(r'(?<=[^"\\])""(?=.)', r'\\"', source)))


def _unescaped_quote(found: re.Match[str]) -> str:
    pairs, escapes_quote = divmod(len(found[1]), 2)
    return "\\" * pairs + '"' * escapes_quote
