"""Fill in the `{name}` of a configured shell line, so that no value is ever read as shell text."""

from __future__ import annotations

import re
from collections.abc import Sequence

from hookline.base.errors import HooklineError

_PIECE = re.compile(r"\$?\{\w+\}|\$\(|.", re.DOTALL)


def shell_line(line: str, **values: str | Sequence[str]) -> list[str]:
    """The argv that runs `line`, with the values as its arguments. A list stands for a word for each of its items."""
    arguments: list[str] = []
    words = {}
    for name, value in values.items():
        first = len(arguments) + 1
        arguments += [value] if isinstance(value, str) else value
        words[f"{{{name}}}"] = " ".join(f'"${{{number}}}"' for number in range(first, len(arguments) + 1))
    text, inside = "", [""]  # the quotes, brackets and comment that are open
    pieces = _PIECE.finditer(line)
    for found in pieces:
        piece, quote = found[0], inside[-1] if inside[-1] in ("'", '"') else ""
        if inside[-1] == "#":
            if piece == "\n":
                inside.pop()
        elif piece in words:
            alone = line[found.start() - 1 : found.end() + 1] == f"{quote}{piece}{quote}"
            if quote and not alone and not isinstance(values[piece[1:-1]], str):
                raise HooklineError(
                    f"{piece} stands for several words, so it cannot be a part of a quoted string. "
                    f"""Put it outside the quotes, as in `echo "Changed:" {piece}` or `sh -c 'lint "$@"' sh {piece}`."""
                )
            piece = f"{quote}{words[piece]}{quote}"
        elif piece == quote or (piece == ")" and inside[-1].endswith("(")):
            inside.pop()
        elif piece == "\\" and quote != "'":
            piece += next(pieces, [""])[0]
        elif _opens(piece, quote, text[-1:]):
            inside.append(piece)
        text += piece
    return ["/bin/sh", "-c", text, "sh", *arguments]


def _opens(piece: str, quote: str, before: str) -> bool:
    if quote:
        return piece == "$(" and quote == '"'
    return piece in ("'", '"', "(", "$(") or (piece == "#" and not before.strip())
