"""Other people's entries in an agent's settings: list them, take one out, and put it back."""

from collections.abc import Iterator
from typing import NamedTuple

from hookline.base import jsonc
from hookline.base.jsonc import Item, Node
from hookline.hooks.pack_setup import Entry
from hookline.hosts.registration import is_ours
from hookline.install.record import Receipt


class Place(NamedTuple):
    """Where a handler stands in an event's list. Where handlers are not grouped, `group` is the handler itself."""

    event_list: Node
    group: Item
    handler: Item

    @property
    def siblings(self) -> Node | None:
        """The group's list of handlers, if this one is not alone in it."""
        handlers = self.group.node.get("hooks")
        if handlers and len(handlers.node.items) > 1:
            return handlers.node
        return None

    @property
    def matcher(self) -> str:
        return _matcher(self.group)

    def removed_from(self, text: str) -> str:
        """The text without the handler, and without its group if that would be left empty."""
        if self.siblings:
            return jsonc.remove(text, self.siblings, self.handler)
        return jsonc.remove(text, self.event_list, self.group)


def places_in(event_list: Node) -> Iterator[Place]:
    if not isinstance(event_list.value, list):
        return
    for group in event_list.items:
        handlers = group.node.get("hooks")
        if handlers is None:
            yield Place(event_list, group, group)
        else:
            yield from (Place(event_list, group, handler) for handler in handlers.node.items)


def listed(text: str, file: str, host: str) -> list[Entry]:
    return [entry for entry, _ in _entries(text, file, host)]


def take_out(text: str, entry: Entry, last: bool = False) -> tuple[str, Receipt]:
    """The text without that entry, and what `put_back` needs. Of equal entries it takes the first, or the `last`."""
    places = _places_of(entry, text)
    place = places[-1] if last else places[0]
    item = place.handler if place.siblings else place.group
    start = len(text[: item.start].rstrip())
    receipt = Receipt(
        event=entry.event, group=place.event_list.items.index(place.group), text=text[start : item.node.end]
    )
    if place.siblings:
        receipt["index"] = place.siblings.items.index(item)
        receipt["matcher"] = entry.matcher
    return place.removed_from(text), receipt


def with_value(entry: Entry, key: str, value: object, text: str) -> str:
    """The text with another value for one of the entry's keys."""
    for place in _places_of(entry, text):
        item = place.handler.node.get(key)
        if item:
            return jsonc.replace(text, item.node, value)
    return text


def put_back(text: str, receipt: Receipt) -> str:
    root = jsonc.parse(text).root
    hooks = root.get("hooks")
    if not hooks:
        return put_back(jsonc.append(text, root, "hooks", {}), receipt)
    event = hooks.node.get(receipt["event"])
    if not event:
        return put_back(jsonc.append(text, hooks.node, receipt["event"], []), receipt)
    value = jsonc.parse(receipt["text"]).root.value
    for place in places_in(event.node):
        if value == place.group.node.value:
            return text
        if value == place.handler.node.value and place.matcher == receipt.get("matcher"):
            return text
    if "index" not in receipt:
        return jsonc.insert(text, event.node, receipt["group"], receipt["text"])
    handlers = _old_group(event.node, receipt)
    if handlers:
        return jsonc.insert(text, handlers.node, receipt["index"], receipt["text"])
    return jsonc.append(text, event.node, None, {"matcher": receipt["matcher"], "hooks": [value]})


def _old_group(event_list: Node, receipt: Receipt) -> Item | None:
    """The handlers of the group that the entry was taken from, if that still stands where it did."""
    if receipt["group"] >= len(event_list.items):
        return None
    group = event_list.items[receipt["group"]]
    if _matcher(group) != receipt["matcher"]:
        return None
    return group.node.get("hooks")


def _places_of(wanted: Entry, text: str) -> list[Place]:
    return [place for entry, place in _entries(text, wanted.file, wanted.host) if entry == wanted]


def _entries(text: str, file: str, host: str) -> Iterator[tuple[Entry, Place]]:
    if jsonc.is_blank(text):
        return
    hooks = jsonc.parse(text).root.get("hooks")
    if not hooks:
        return
    for event in hooks.node.items:
        for place in places_in(event.node):
            handler = place.handler.node.value
            if isinstance(handler, dict) and not is_ours(handler):
                yield Entry(file, host, str(event.key), place.matcher, handler), place


def _matcher(group: Item) -> str:
    matcher = group.node.get("matcher")
    if not matcher:
        return ""
    return str(matcher.node.value or "")
