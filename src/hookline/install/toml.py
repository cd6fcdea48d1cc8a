"""Edit config.toml, keeping its comments, its line ends and its BOM."""

from __future__ import annotations

from typing import Any

import tomlkit


def with_disabled(text: str, name: str, off: bool) -> str:
    bom = "\ufeff" if text.startswith("\ufeff") else ""
    document: Any = tomlkit.parse(text.removeprefix(bom).replace("\r\n", "\n"))
    disabled = document.setdefault("disabled", tomlkit.array())
    if off and name not in disabled:
        disabled.append(name)
    while not off and name in disabled:
        disabled.remove(name)
    if not disabled:
        del document["disabled"]
    new = tomlkit.dumps(document)
    return bom + (new.replace("\n", "\r\n") if "\r\n" in text else new)


def array_table(key: str, table: dict[str, Any]) -> str:
    """The text of one more `[[key]]`."""
    return "\n" + tomlkit.dumps({key: [table]})
