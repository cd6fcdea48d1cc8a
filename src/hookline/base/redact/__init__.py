"""Take the secrets and the file contents out of a text, so that it can be stored, and find secrets for guards.

Many one-shot calls import this package. So a part of it is imported only when a quick test shows that a text needs it.
"""

from __future__ import annotations

import os
import re
from functools import lru_cache

from hookline.base.redact import rules
from hookline.base.redact.rules import MASK

__all__ = [
    "MASK",
    "find_secrets",
    "heredocs",
    "is_secret_name",
    "marked_secrets",
    "open_private_key",
    "secrets",
    "whole",
]

_SEARCHED_PAST_LIMIT = 2000  # characters; a secret that the limit cuts in half would not be recognised
_SHORTEST_VARIABLE = 6  # a shorter value, such as "true", would be found by chance

# In lower case, and without separators.
_SECRET_NAME_PARTS = ("secret", "passw", "passphrase", "credential", "apikey", "privatekey", "connectionstring")
_SECRET_NAME_ENDINGS = ("token", "authorization", "cookie", "accesskey", "accountkey", "webhook", "webhookurl")
_SECRET_LAST_WORDS = ("key", "pass", "pwd", "pw", "pat", "dsn", "auth", "pin", "otp", "jwt", "salt")
_HARMLESS_ENDINGS = ("file", "path", "dir", "name", "id")
_HARMLESS_NAMES = ("PWD", "key", "Key")

# Each command that `commands` looks for has one of these.
_COMMAND_CLUES = (
    *("secret", "login", "signin", "pass", "credential", "token", "vault", "-stdin", "sudo -s", "put-parameter"),
    *("env ", "env:", "config:", "variable", "vars ", "settings ", "key ", "keys ", "keyring", "auth"),
    *("cred", "secure", "encrypt", "unlock", "base64", "user", "basic", "ftp"),
)
_ONLY_LETTERS_AND_DIGITS = bytes(byte if bytes([byte]).isalnum() else ord(" ") for byte in range(128)) + b" " * 128

_SHORTEST_TOKEN = b"x" * 20
_BLOCK_SIZE = 1 << 16
_BLOCK_OVERLAP = 100  # more than the shortest token or any prefix, so that each is whole in one of the blocks
_X_FOR_TOKEN_CHARACTERS = bytes(
    ord(" ") if kept == ord(" ") and byte not in b"_.-" else ord("x")
    for byte, kept in enumerate(_ONLY_LETTERS_AND_DIGITS)
)
_PREFIXES = [prefix for _, prefixes, form in rules.TOKENS if form for prefix in prefixes.split()]
_PREFIXES_WITHOUT_PUNCTUATION = list(filter(str.isalnum, _PREFIXES))
_NOT_LAST_KEY_LINE = r"[A-Za-z\d+/]{40}|^\s*$|(?:Proc-Type|DEK-Info|Version|Comment): "
_KEY_CLUES = ("PRIVATE KEY", "secret_access_key", "SECRET_ACCESS_KEY", "SecretAccessKey")


def secrets(text: str, limit: int) -> str:
    """The text with its secrets masked. A text of more than `limit` characters is cut there, and ends in "…"."""
    masked = whole(text[: limit + _SEARCHED_PAST_LIMIT])
    if len(text) > limit:
        return masked[:limit] + "…"
    return masked[:limit]


def whole(text: str) -> str:
    """The text with its secrets masked, however long it is."""
    text = marked_secrets(text)
    if _may_have_random_text(text):
        from hookline.base.redact import random_text

        text = random_text.mask(text)
    return text


def find_secrets(text: str, *, guess: bool = False) -> dict[str, str]:
    """The well-known tokens and the lines of private keys in a text, each with what it is, such as "GitHub token".

    These are nearly certain. With `guess`, the text is read as settings, and a value that may be a secret is included
    too, as a "password" or as "random text".
    """
    found = {}
    if guess:
        from hookline.base.redact import settings

        found = settings.find(text, is_secret_name)
    prefixes = _token_prefixes_in(text)
    if prefixes or any(clue in text for clue in _KEY_CLUES):
        from hookline.base.redact import tokens

        found |= tokens.find(text, prefixes)
    return found


def marked_secrets(text: str) -> str:
    """Mask only what a name, an option, a prefix or a command marks as a secret. Ids and hashes stay."""
    text = _mask_own_variables(text)
    if _may_handle_secrets(text):
        from hookline.base.redact import commands

        text = commands.mask(text)
    return rules.mask(text)


def heredocs(line: str) -> str:
    """Mask a shell line's heredoc bodies, here-strings and text echoed into files, unless a shell runs them."""
    may_echo_into_file = ("echo" in line or "printf" in line) and (">" in line or "tee" in line)
    if not may_echo_into_file and "<<" not in line:
        return line
    from hookline.base.redact import file_text

    return file_text.mask(line)


def open_private_key(text: str) -> str:
    """The header of a private key that begins in the text and may go on after it. Empty if there is none."""
    if "PRIVATE KEY" not in text:
        return ""
    _, begin, rest = text.rpartition("-----BEGIN ")
    header = re.match(rules.PRIVATE_KEY_HEADER, begin + rest)
    if not header or "-----END" in rest:
        return ""
    # Only the last line is short. So a key that is cut off before its END line does not hide all that follows it.
    whole_lines = rest.split("\n")[1:-1]
    if all(re.search(_NOT_LAST_KEY_LINE, line) for line in whole_lines):
        return header[0] + "\n"
    return ""


@lru_cache(1000)
def is_secret_name(name: str) -> bool:
    """Whether a variable or a tool's argument with this name holds a secret."""
    words = name.lower().replace("-", "_").split("_")
    joined = "".join(words)
    if name in _HARMLESS_NAMES or joined.endswith(_HARMLESS_ENDINGS):
        return False
    if words[-1] in _SECRET_LAST_WORDS or "token" in words or joined.endswith(_SECRET_NAME_ENDINGS):
        return True
    return any(part in joined for part in _SECRET_NAME_PARTS)


def _mask_own_variables(text: str) -> str:
    """A hook inherits the agent's variables, and can put their values into a message with nothing to mark them."""
    values = [os.environ[name].strip() for name in os.environ if is_secret_name(name)]
    for value in sorted(values, key=len, reverse=True):  # one may be a part of another
        if len(value) >= _SHORTEST_VARIABLE and value in text and not _is_existing_path(value):
            text = text.replace(value, MASK)
    return text


def _is_existing_path(value: str) -> bool:
    return os.path.isabs(value) and os.path.exists(value)


def _may_handle_secrets(text: str) -> bool:
    lower = text.lower().replace("/user", "")  # as in /Users/ and /home/user/
    return " " in text and any(clue in lower for clue in _COMMAND_CLUES)


def _token_prefixes_in(text: str) -> set[str]:
    """The prefixes of all the tokens that are in the text, and perhaps more."""
    found: set[str] = set()
    for block_start in range(0, len(text), _BLOCK_SIZE):  # copies of a block stay in the processor's cache
        block = text[block_start : block_start + _BLOCK_SIZE + _BLOCK_OVERLAP]
        if " " in block or "_" in block or "-" in block or "." in block:
            searched, prefixes = _long_words(block), _PREFIXES
        else:  # such as an image in base64, which is nearly all long words
            searched, prefixes = block, _PREFIXES_WITHOUT_PUNCTUATION
        if searched:
            found.update(prefix for prefix in prefixes if prefix in searched)
    return found


def _long_words(text: str) -> str:
    """The words that are long enough to be tokens. They are a small part of most texts, and so quick to search."""
    words = []
    marks = text.encode("latin-1", "replace").translate(_X_FOR_TOKEN_CHARACTERS) + b" "
    start = marks.find(_SHORTEST_TOKEN)
    while start >= 0:
        end = marks.find(b" ", start)
        words.append(text[start:end])
        start = marks.find(_SHORTEST_TOKEN, end)
    return " ".join(words)


def _is_plain_word(run: bytes) -> bool:
    return run.isalpha() and (run[1:].islower() or run.isupper())


def _may_have_random_text(text: str) -> bool:
    """Whether a run of letters and digits is more than a short or ordinary word."""
    for run in text.encode(errors="replace").translate(_ONLY_LETTERS_AND_DIGITS).split():
        if len(run) >= 16:
            return True
        if len(run) >= 8 and not _is_plain_word(run):
            return True
    return False
