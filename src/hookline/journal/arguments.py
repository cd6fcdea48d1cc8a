"""What the journal keeps of a tool's arguments: enough to see what the call did, and no prompt or file content."""

import re
from collections.abc import Iterator, Mapping
from itertools import islice

from hookline.base import redact
from hookline.model.event import Event

MOST_ARGUMENTS = 20
MOST_URLS = 10

# In characters.
NAME_LIMIT = 100
VALUE_LIMIT = 200
STATEMENT_LIMIT = 1000
URL_LIMIT = 1000

_DEEPEST = 4

# An argument whose name ends in one of these words holds a prompt, a message or the content of a file.
_CONTENT_WORDS = frozenset(
    """answer answers base64 blob body bytes chars children code comment content contents data description diff
    document edits function html input instruction instructions lines markdown message messages new note notes old
    patch payload plan prompt question questions replace replacement script source stdin str string summary text
    thought todos value values""".split()  # noqa: SIM905
)
# These say what the call does, so they are kept even if they are long or have several lines.
_STATEMENT_WORDS = ("query", "sql", "statement", "url", "uri")


def summary(tool_input: Mapping[str, object]) -> dict[str, str]:
    """The arguments as masked text. The names of nested ones are joined with dots."""
    return dict(islice(_flatten(tool_input, ()), MOST_ARGUMENTS))


def urls(event: Event) -> list[str]:
    """The URLs that a web tool reaches. Some agents put them inside a prompt, which is not kept."""
    return [redact.secrets(url, URL_LIMIT) for url in event.named_urls[:MOST_URLS]]


def _flatten(value: object, names: tuple[str, ...], last_word: str = "") -> Iterator[tuple[str, str]]:
    """`last_word` ends the name of the nearest argument. The items of a list have the word of the list."""
    if last_word in _CONTENT_WORDS or len(names) > _DEEPEST:
        yield _full_name(names), _size(value)
    elif isinstance(value, Mapping):
        for name, item in value.items():
            if redact.is_secret_name(str(name)):
                yield _full_name((*names, str(name))), redact.MASK
            else:
                yield from _flatten(item, (*names, str(name)), _last_word(str(name)))
    elif isinstance(value, list) and all(isinstance(item, str) for item in value):
        yield from _flatten(" ".join(value), names, last_word)  # as one text, so that `--token X` is recognised
    elif isinstance(value, list):
        for position, item in enumerate(value):
            yield from _flatten(item, (*names, str(position)), last_word)
    else:
        yield _full_name(names), _text(str(value), last_word)


def _text(value: str, last_word: str) -> str:
    if last_word in _STATEMENT_WORDS:
        return redact.secrets(value, STATEMENT_LIMIT)
    if len(value) > VALUE_LIMIT or "\n" in value:
        return _size(value)
    return redact.secrets(redact.heredocs(value), VALUE_LIMIT)


def _size(value: object) -> str:
    return f"({len(str(value))} characters)"


def _full_name(names: tuple[str, ...]) -> str:
    return redact.secrets(".".join(names), NAME_LIMIT)


def _last_word(name: str) -> str:
    """The word that ends a name such as new_text or newText."""
    words = re.findall(r"[A-Z]?[a-z\d]+|[A-Z\d]+", name[-NAME_LIMIT:])
    if not words:
        return ""
    return str(words[-1]).lower()
