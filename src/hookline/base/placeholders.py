"""Fill in the `{name}` placeholders of a configured shell line, so that no value is ever read as shell text.

The values become the shell's arguments, and the line refers to them: `lint {paths}` runs as `lint "${1}" "${2}"`.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from hookline.base import system
from hookline.base.errors import HooklineError

# `${name}` is the shell's own variable. It is one token, so that its braces are not taken for a placeholder.
_TOKEN = re.compile(r"\$?\{\w+\}|\$\(|.", re.DOTALL)
_QUOTES = ("'", '"')
_BRACKETS = ("(", "$(")
_COMMENT = "#"


def shell_line(line: str, **values: str | Sequence[str]) -> list[str]:
    """The argv that runs `line`, with the values as its arguments. A list stands for one word for each of its items."""
    arguments: list[str] = []
    references: dict[str, str] = {}  # for each placeholder, the shell text that stands for its arguments
    list_placeholders = set()
    for name, value in values.items():
        placeholder = "{" + name + "}"
        first = len(arguments) + 1
        if isinstance(value, str):
            arguments.append(value)
        else:
            arguments.extend(value)
            list_placeholders.add(placeholder)
        references[placeholder] = " ".join(f'"${{{number}}}"' for number in range(first, len(arguments) + 1))
    return system.shell_argv(_substitute(line, references, list_placeholders), "sh", *arguments)


def _substitute(line: str, references: dict[str, str], list_placeholders: set[str]) -> str:
    text = ""
    nesting = [""]  # the quotes, brackets and comment that are open, innermost last
    matches = _TOKEN.finditer(line)
    for match in matches:
        token = match[0]
        innermost = nesting[-1]
        quote = innermost if innermost in _QUOTES else ""
        if innermost == _COMMENT:
            if token == "\n":
                nesting.pop()
        elif token in references:
            if quote and token in list_placeholders:
                _require_alone_in_quotes(match, quote)
            token = quote + references[token] + quote  # close the open quote, and open it again afterwards
        elif token == quote or (token == ")" and innermost in _BRACKETS):
            nesting.pop()
        elif token == "\\" and quote != "'":
            escaped = next(matches, None)
            if escaped:
                token += escaped[0]
        elif _opens(token, quote, text[-1:]):
            nesting.append(token)
        text += token
    return text


def _require_alone_in_quotes(match: re.Match[str], quote: str) -> None:
    placeholder = match[0]
    with_neighbours = match.string[match.start() - 1 : match.end() + 1]
    if with_neighbours != quote + placeholder + quote:
        raise HooklineError(
            f"{placeholder} stands for several words, so it cannot be a part of a quoted string. Put it outside the "
            f"""quotes, as in `echo "Changed:" {placeholder}` or `sh -c 'lint "$@"' sh {placeholder}`."""
        )


def _opens(token: str, quote: str, previous_character: str) -> bool:
    """Whether the token starts a quoted string, a bracket or a comment."""
    if quote == "'":
        return False
    if quote == '"':
        return token == "$("
    if token == _COMMENT:
        return not previous_character.strip()  # only at the start of a word
    return token in _QUOTES or token in _BRACKETS
