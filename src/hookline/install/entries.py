"""Add Hookline's entries to the text of an agent's settings file, and remove them."""

from collections.abc import Callable, Collection, Iterator
from functools import partial
from typing import Any

from hookline.base import jsonc
from hookline.base.errors import HooklineError
from hookline.base.jsonc import Node
from hookline.base.problems import Problem
from hookline.hosts import registration
from hookline.hosts.base import Host, Json
from hookline.hosts.registration import is_ours, mentions_us, on_demand_entries
from hookline.install import foreign
from hookline.install.foreign import Place
from hookline.install.record import FileNotes
from hookline.model.event_types import EventName

_EMPTY_OBJECT = "{}\n"

HandlerFor = Callable[[str], Json]  # the entry to register for one of the agent's events


def add(
    old: str | None, host: Host, notes: FileNotes, user: bool = False, on_demand: Collection[EventName] = ()
) -> str:
    """The text with one entry for each of the agent's events. What `remove` will need is added to `notes`.

    Of the events that are registered on demand, those in `on_demand` get an entry. One that has an entry keeps it.
    """
    return add_handlers(old, host, notes, partial(registration.handler, host, user=user), on_demand)


def add_handlers(
    old: str | None, host: Host, notes: FileNotes, handler_for: HandlerFor, on_demand: Collection[EventName]
) -> str:
    settings = host.settings
    natives = host.natives_to_register({*on_demand, *on_demand_entries(old or "", host)})
    if settings.plugin:
        if old and not mentions_us(old):
            raise HooklineError("it is not Hookline's plugin. Give it another name")
        plugin = settings.plugin({native: handler_for(native) for native in natives})
        if old and old.replace("\r\n", "\n") == plugin:  # git on Windows checks it out with CRLF
            return old
        return plugin
    text = old or ""
    if jsonc.is_blank(text):
        notes["blank"] = old
        text += _EMPTY_OBJECT
    _check_shape(text, host)
    for key, value in settings.required.items():
        if key not in _node_at(text).value:
            notes["added"] = sorted({*notes.get("added", ()), key})
            text = _append(text, (), key, value, notes)
    if "hooks" not in _node_at(text).value:
        text = _append(text, (), "hooks", {native: [_entry(host, native, handler_for)] for native in natives}, notes)
    for native in natives:
        text = _add_for_event(text, host, native, handler_for, notes)
    return text


def _add_for_event(text: str, host: Host, native: str, handler_for: HandlerFor, notes: FileNotes) -> str:
    text = _remove_ours(text, native, keep=1)
    places = _our_places(text, native)
    if places:
        wanted = handler_for(native)
        handler = places[0].handler.node
        if handler.value == wanted:
            return text
        return jsonc.replace(text, handler, wanted)  # in its place, since Codex's approval goes by position
    if native in _node_at(text, "hooks").value:
        return _append(text, ("hooks", native), None, _entry(host, native, handler_for), notes)
    return _append(text, ("hooks",), native, [_entry(host, native, handler_for)], notes)


def remove(text: str, host: Host, notes: FileNotes) -> str | None:
    """The text without Hookline's entries and with those that it took out, or None if the file should go."""
    if host.settings.plugin:
        return None if mentions_us(text) else text
    for receipt in reversed(notes.get("taken", [])):
        text = foreign.put_back(text, receipt)
    events = [native for native in _events_in(text) if _our_places(text, native)]
    if not events:
        return text
    for native in events:
        text = _prune(_remove_ours(text, native, keep=0), ("hooks", native), notes)
    text = _prune(text, ("hooks",), notes)
    text = _prune(_remove_added_keys(text, notes), (), notes)
    if "blank" in notes and text == (notes["blank"] or "") + _EMPTY_OBJECT:
        return notes["blank"]
    return text


def _remove_added_keys(text: str, notes: FileNotes) -> str:
    if "blank" in notes and _node_at(text).value.get("hooks"):
        return text  # Hookline made the file, and the hooks that were added to it later need these keys too
    for key in notes.get("added", ()):
        item = _node_at(text).get(key)
        if item:
            text = jsonc.remove(text, _node_at(text), item)
    return text


def problems(text: str, host: Host) -> Iterator[Problem]:
    """What in the file would make the agent ignore its hooks. `jsonc.tidied` fixes each "settings-syntax" problem."""
    if host.settings.plugin:
        return
    document = jsonc.parse(text)
    for oddity, at in document.oddities.items():
        if oddity not in host.settings.chokes_on:
            continue
        message = f"{jsonc.position(text, at)}: a {oddity} can make {host.title} ignore the whole file. Remove it."
        if oddity == "comment":
            yield Problem("settings-invalid", message)
        else:
            yield Problem("settings-syntax", message)
    _check_shape(text, host)
    yield from host.settings.faults(document.root.value)


def _check_shape(text: str, host: Host) -> None:
    def expect(node: Node, kind: type, what: str) -> None:
        if not isinstance(node.value, kind):
            raise HooklineError(f"{jsonc.position(text, node.start)}: expected {what}")

    root = _node_at(text)
    expect(root, dict, "an object, {...}")
    hooks = root.get("hooks")
    if not hooks:
        return
    expect(hooks.node, dict, 'an object, {...}, for "hooks"')
    for item in hooks.node.items:
        if host.event_for(str(item.key)):
            expect(item.node, list, f'a list, [...], for "{item.key}"')


def _entry(host: Host, native: str, handler_for: HandlerFor) -> dict[str, Any]:
    handler = handler_for(native)
    if host.settings.grouped:
        return {"hooks": [handler]}
    return handler


def _events_in(text: str) -> list[str]:
    if jsonc.is_blank(text):
        return []
    hooks = _node_at(text).get("hooks")
    if not hooks or not isinstance(hooks.node.value, dict):
        return []
    return list(hooks.node.value)


def _our_places(text: str, native: str) -> list[Place]:
    event = _node_at(text, "hooks").get(native)
    if not event:
        return []
    return [place for place in foreign.places_in(event.node) if is_ours(place.handler.node.value)]


def _remove_ours(text: str, native: str, keep: int) -> str:
    """Remove all but the first `keep` of Hookline's entries for an event. Each edit moves what follows it."""
    places = _our_places(text, native)
    while len(places) > keep:
        text = places[-1].removed_from(text)
        places = _our_places(text, native)
    return text


def _node_at(text: str, *path: str) -> Node:
    node = jsonc.parse(text).root
    for key in path:
        item = node.get(key)
        assert item
        node = item.node
    return node


def _append(text: str, path: tuple[str, ...], key: str | None, value: Any, notes: FileNotes) -> str:
    container = _node_at(text, *path)
    if not container.items:
        notes.setdefault("empty", {})["/".join(path)] = text[container.start + 1 : container.end - 1]
    return jsonc.append(text, container, key, value)


def _prune(text: str, path: tuple[str, ...], notes: FileNotes) -> str:
    """If the container is now empty, make it what it was before, which may be nothing."""
    node = _node_at(text, *path)
    inside = text[node.start + 1 : node.end - 1]
    inside_before = notes.get("empty", {}).get("/".join(path))
    if node.items or inside.split() != (inside_before or "").split():  # it has items, or a new comment
        return text
    if inside_before is not None or not path:
        return text[: node.start + 1] + (inside_before or "") + text[node.end - 1 :]
    parent = _node_at(text, *path[:-1])
    return jsonc.remove(text, parent, next(item for item in parent.items if item.node.start == node.start))
