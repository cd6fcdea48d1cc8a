"""Hookline's entries in a file of hooks that overrides the agent's settings file, event by event.

Such a file has the events at its top level. Hookline adds an entry only to those that are there already, since a new
event would hide the user's own hooks for it in the settings file.
"""

import os
from collections.abc import Iterator

from hookline.base import jsonc
from hookline.base.errors import HooklineError
from hookline.base.jsonc import Node
from hookline.hosts.base import Host
from hookline.hosts.registration import handler, is_ours
from hookline.install import foreign
from hookline.install.foreign import Place


def files(host: Host, settings_file: str) -> list[str]:
    folder = os.path.dirname(settings_file)
    return [f"{folder}/{name}" for name in host.settings.overridden_by]


def add(text: str, name: str, host: Host, user: bool) -> str:
    try:
        return _add(text, host, user)
    except HooklineError as error:
        raise HooklineError(f"{name}: {error}", file=name) from error


def _add(text: str, host: Host, user: bool) -> str:
    for native in host.events:
        event = _events(text).get(native)
        if not event:
            continue
        if not isinstance(event.node.value, list):
            raise HooklineError(f'{jsonc.position(text, event.node.start)}: expected a list, [...], for "{native}"')
        wanted = handler(host, native, user)
        place = next(_our_places(event.node), None)
        if place is None:
            text = jsonc.append(text, event.node, None, {"hooks": [wanted]})
        elif place.handler.node.value != wanted:
            text = jsonc.replace(text, place.handler.node, wanted)
    return text


def remove(text: str) -> str:
    for event in _events(text).items:
        for place in _our_places(event.node):  # each edit moves what follows it, so the text is parsed again
            if len(event.node.items) == 1 and not place.siblings:
                return remove(text[: event.node.start] + "[]" + text[event.node.end :])
            return remove(place.removed_from(text))
    return text


def _events(text: str) -> Node:
    root = jsonc.parse("{}" if jsonc.is_blank(text) else text).root
    if not isinstance(root.value, dict):
        raise HooklineError(f"{jsonc.position(text, root.start)}: expected an object, {{...}}")
    return root


def _our_places(event_list: Node) -> Iterator[Place]:
    return (place for place in foreign.places_in(event_list) if is_ours(place.handler.node.value))
