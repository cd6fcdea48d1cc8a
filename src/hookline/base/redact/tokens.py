"""Find the tokens and private keys that are nearly certain to be real. Examples and placeholders are left alone.

The text may be JSON, so what is found never begins inside an escape such as `\\n`.
"""

import re
from collections.abc import Collection, Iterator

from hookline.base.redact.rules import PRIVATE_KEY_HEADER, TOKENS

# A token begins a word. It may also follow an escape such as \n, %20 or a terminal's colour code.
_STARTS_A_WORD = r"(?<![A-Za-z\d])|(?<=\\[nrt])|(?<=%[\dA-F]{2})|(?<=[\[\d]m)|(?<=\[K)"
_AWS_SECRET = (
    r"""(?:secret_access_key|SECRET_ACCESS_KEY|SecretAccessKey)[\\"' ]*+[=:][\\"' ]*+([A-Za-z\d+/]{40})(?![\w+/])"""
)
_BASE64 = r"\\(?:u[\da-f]{4}|[bfnrt])|([A-Za-z\d+/]{8,}={0,2})"
_FULL_KEY_LINE = 60  # characters; only the last line of a key is shorter
_LONGEST_GAP = 300  # between two lines of a key there may be quotes, a line number or a file's name

_PLACEHOLDER_WORDS = ("example", "sample", "placeholder", "redacted", "dummy", "fake", "your", "test", "xxxxx")
# The last one is in the example tokens of GitHub's documentation.
_PLACEHOLDER_RUNS = ("123456", "abcdef", "000000", "16c7e42f292c")
_FEWEST_DIFFERENT_CHARACTERS = 7


def find(text: str, prefixes: Collection[str]) -> dict[str, str]:
    """`prefixes` are those that the text may have."""
    found: dict[str, str] = {}
    for kind, own_prefixes, rest in TOKENS:
        for prefix in own_prefixes.split():
            if rest and prefix in prefixes:
                found |= dict.fromkeys(_tokens(text, prefix, rest), kind)
    if "ccess" in text or "CCESS" in text:
        found |= {key: "AWS secret key" for key in re.findall(_AWS_SECRET, text) if not _is_placeholder(key)}
    if "PRIVATE KEY" in text:
        for header in re.finditer(PRIVATE_KEY_HEADER, text):
            found |= dict.fromkeys(_key_lines(text, header.end()), "private key")
    return found


def _tokens(text: str, prefix: str, rest: str) -> Iterator[str]:
    # A pattern that begins with plain text is searched much faster, so the start of the word is tested afterwards.
    for token in re.finditer(rf"{re.escape(prefix)}({rest})(?![A-Za-z\d])", text, re.ASCII):
        if re.compile(_STARTS_A_WORD).match(text, token.start()) and not _is_placeholder(token[1]):
            yield token[0]


def _is_placeholder(text: str) -> bool:
    if len(set(text)) < _FEWEST_DIFFERENT_CHARACTERS or any(run in text.lower() for run in _PLACEHOLDER_RUNS):
        return True
    if re.fullmatch(r"(?:[A-Z]?[a-z]{2,15}+[_-]?|\d{1,4}+[_-]?)++", text) and not re.fullmatch(r"[a-f\d]+", text):
        return True  # a name that is made of words
    return any(word in text or word.upper() in text for word in _PLACEHOLDER_WORDS)


def _key_lines(text: str, start: int) -> list[str]:
    """The lines of the key whose header ends at `start`. Code that only mentions the header has none."""
    end = text.find("-----", start)
    if end < 0:
        end = len(text)
    lines: list[str] = []
    last_line = ""
    for run in re.compile(_BASE64).finditer(text, start, end):
        if run.start() - start > _LONGEST_GAP:
            return lines
        word = run[1] or ""
        if len(word) >= _FULL_KEY_LINE and not word.islower():
            lines.append(word)
            start, last_line = run.end(), ""
        elif word and len(word) % 4 == 0 and word not in text[max(0, start - _LONGEST_GAP) : start]:
            last_line = last_line or word  # a word that came before the previous line too is part of a file's name
    if lines and last_line and text.startswith("-----END", end):
        lines.append(last_line)
    return lines
