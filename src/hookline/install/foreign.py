"""Other people's entries in an agent's settings: list them, take one out, and put it back."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from hookline.base import jsonc
from hookline.base.jsonc import Item, Node
from hookline.hooks.pack_setup import Entry
from hookline.hosts.registration import is_ours


def listed(text: str, file: str, host: str) -> list[Entry]:
    return [entry for entry, _, _, _ in _located(text, file, host)]


def take_out(text: str, wanted: Entry, last: bool = False) -> tuple[str, dict[str, Any]]:
    """The text without that entry, and what `put_back` needs."""
    _, entries, group, handler = [each for each in _located(text, *wanted[:2]) if each[0] == wanted][-last]
    receipt: dict[str, Any] = {"event": wanted.event, "group": entries.items.index(group)}
    container, item = entries, group
    if (handlers := group.node.get("hooks")) and len(handlers.node.items) > 1:
        container, item = handlers.node, handler
        receipt |= {"index": container.items.index(item), "matcher": wanted.matcher}
    receipt["text"] = text[len(text[: item.start].rstrip()) : item.node.end]
    return jsonc.remove(text, container, item), receipt


def with_value(wanted: Entry, key: str, value: object, text: str) -> str:
    """The text with another value for one of the entry's keys."""
    for entry, _, _, handler in _located(text, *wanted[:2]):
        if entry == wanted and (item := handler.node.get(key)):
            return jsonc.replace(text, item.node, value)
    return text


def put_back(text: str, receipt: dict[str, Any]) -> str:
    root = jsonc.parse(text).root
    hooks = root.get("hooks")
    if not hooks or not (event := hooks.node.get(receipt["event"])):
        parent = hooks.node if hooks else root
        return put_back(
            jsonc.append(text, parent, receipt["event"] if hooks else "hooks", [] if hooks else {}), receipt
        )
    value = jsonc.parse(receipt["text"]).root.value
    for group, handler in handlers_in(event.node):
        if value == group.node.value or (value == handler.node.value and _matcher(group) == receipt.get("matcher")):
            return text
    if "index" not in receipt:
        return jsonc.insert(text, event.node, receipt["group"], receipt["text"])
    for group in event.node.items[receipt["group"] :][:1]:
        if (handlers := group.node.get("hooks")) and _matcher(group) == receipt["matcher"]:
            return jsonc.insert(text, handlers.node, receipt["index"], receipt["text"])
    return jsonc.append(text, event.node, None, {"matcher": receipt["matcher"], "hooks": [value]})


def _located(text: str, file: str, host: str) -> Iterator[tuple[Entry, Node, Item, Item]]:
    hooks = jsonc.parse(text).root.get("hooks") if text.lstrip("\ufeff").strip() else None
    for event in hooks.node.items if hooks else ():
        for group, handler in handlers_in(event.node):
            if isinstance(value := handler.node.value, dict) and not is_ours(value):
                yield Entry(file, host, str(event.key), _matcher(group), value), event.node, group, handler


def handlers_in(entries: Node) -> Iterator[tuple[Item, Item]]:
    """Each handler in an event's list, after the item that is it or holds it."""
    for group in entries.items if isinstance(entries.value, list) else ():
        handlers = group.node.get("hooks")
        yield from ((group, each) for each in (handlers.node.items if handlers else [group]))


def _matcher(group: Item) -> str:
    matcher = group.node.get("matcher")
    return str(matcher.node.value or "") if matcher else ""
