"""Edit config.toml, keeping its comments, its line ends and its byte order mark."""

import re
from typing import Any

import tomlkit

_BOM = "\ufeff"


def with_disabled(text: str, name: str, disabled: bool) -> str:
    """The text with `name` in the list `disabled`, or without it."""
    document = parse(text)
    names = document.setdefault("disabled", tomlkit.array())
    if disabled and name not in names:
        names.append(name)
    while not disabled and name in names:
        names.remove(name)
    if not names:
        del document["disabled"]
    return saved_like(text, document)


def with_key(text: str, key: str, value: str) -> str:
    """The text with one more top-level key. It goes below `version`, where no comment about a table comes between."""
    line = tomlkit.dumps({key: value})
    if "\r\n" in text:
        line = line.replace("\n", "\r\n")
    version = re.search(r"(?m)^\ufeff?version *= *\d+.*\n", text.partition("\n[")[0] + "\n")
    position = len(_BOM) if text.startswith(_BOM) else 0
    if version and version.end() <= len(text) and "version" in parse(text):
        position = version.end()
    return text[:position] + line + text[position:]


def parse(text: str) -> Any:
    return tomlkit.parse(text.removeprefix(_BOM).replace("\r\n", "\n"))


def saved_like(text: str, document: Any) -> str:
    """The document as text, with the line ends and the byte order mark of `text`."""
    new_text = tomlkit.dumps(document)
    if "\r\n" in text:
        new_text = new_text.replace("\n", "\r\n")
    if text.startswith(_BOM):
        new_text = _BOM + new_text
    return new_text


def array_table(key: str, table: dict[str, Any]) -> str:
    """The text of one more `[[key]]`."""
    return "\n" + tomlkit.dumps({key: [table]})
