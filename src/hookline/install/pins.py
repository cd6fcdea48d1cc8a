"""Add a setting to an agent's system file, and take it out again. A value that an administrator has set is kept."""

import tomllib
from typing import Any

from hookline.base import jsonc
from hookline.base.errors import HooklineError
from hookline.base.jsonc import Node
from hookline.hosts.base import dig
from hookline.install import toml

_BOM = "\ufeff"


def add(text: str, is_toml: bool, key: str, value: Any) -> tuple[str, str | None]:
    """The new text, and the outermost key that it has gained. That is None if nothing had to change."""
    parts = key.split(".")
    content = _parse(text, is_toml)
    depth = 0
    while depth < len(parts) and dig(content, *parts[: depth + 1]) is not None:
        depth += 1
    present = dig(content, *parts[:depth])
    if depth == len(parts):
        if not isinstance(value, list):
            return text, None
        return _extend(text, parts, present, value)
    if not isinstance(present, dict):
        raise HooklineError(f'expected a table for "{".".join(parts[:depth])}"')
    for part in reversed(parts[depth + 1 :]):
        value = {part: value}
    if is_toml:
        text = _edit_toml(text, parts[: depth + 1], value)
    else:
        text = jsonc.append(text, _node_at(text, parts[:depth]), parts[depth], value)
    return text, ".".join(parts[: depth + 1])


def remove(text: str, is_toml: bool, key: str, value: Any, added: str) -> str:
    """Undo `add`, which returned `added`. What has been put beside the setting since then stays."""
    parts = key.split(".")
    present = dig(_parse(text, is_toml), *parts)
    if isinstance(value, list) and isinstance(present, list) and present != value:
        for wanted in value:
            node = _node_at(text, parts)
            for item in [item for item in node.items if item.node.value == wanted][:1]:
                text = jsonc.remove(text, node, item)
        return text
    while present in (value, {}) and len(parts) >= len(added.split(".")):
        if is_toml:
            text = _edit_toml(text, parts, None)
        else:
            parent = _node_at(text, parts[:-1])
            text = jsonc.remove(text, parent, next(item for item in parent.items if item.key == parts[-1]))
        parts.pop()
        present = dig(_parse(text, is_toml), *parts)
    return text


def _extend(text: str, parts: list[str], present: object, items: list[Any]) -> tuple[str, str | None]:
    if not isinstance(present, list):
        raise HooklineError(f'expected a list for "{".".join(parts)}"')
    missing = [item for item in items if item not in present]
    for item in missing:
        text = jsonc.append(text, _node_at(text, parts), None, item)
    return text, ".".join(parts) if missing else None


def _parse(text: str, is_toml: bool) -> Any:
    if not is_toml:
        return jsonc.parse(text).root.value
    try:
        return tomllib.loads(text.removeprefix(_BOM))
    except tomllib.TOMLDecodeError as error:
        raise HooklineError(str(error)) from None


def _node_at(text: str, parts: list[str]) -> Node:
    node = jsonc.parse(text).root
    for part in parts:
        item = node.get(part)
        assert item
        node = item.node
    return node


def _edit_toml(text: str, parts: list[str], value: Any) -> str:
    """Set a key, or with None remove it."""
    document = toml.parse(text)
    table = document
    for part in parts[:-1]:
        table = table[part]
    if value is None:
        del table[parts[-1]]
    else:
        table[parts[-1]] = value
    return toml.saved_like(text, document)
