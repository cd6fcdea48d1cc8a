"""Add Hookline's entries to the text of an agent's settings file, and remove them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from hookline.base import jsonc
from hookline.base.errors import HooklineError
from hookline.base.jsonc import Item, Node
from hookline.base.problems import Problem
from hookline.hosts.base import Host
from hookline.hosts.registration import command, is_ours, mentions_us
from hookline.install import foreign

# What `remove` cannot tell from the text, so that it gives back the very bytes that were there:
#   "blank": the text of a file that had no JSON in it, or None if there was no file
#   "empty": containers that were there, and empty, with what stood between their brackets
#   "added": top-level keys that the agent requires and the file lacked
#   "taken": other people's entries that were unregistered
Memo = dict[str, Any]


def add(old: str | None, host: Host, memo: Memo, user: bool = False) -> str:
    """The text with one entry for each of the agent's events. `memo` is brought up to date."""
    settings = host.settings
    if settings.plugin:
        if old and not mentions_us(old):
            raise HooklineError("it is not Hookline's plugin. Give it another name")
        return settings.plugin({native: command(host, native, user) for native in host.events})
    text = old or ""
    if _is_blank(text):
        memo["blank"] = old
        text += "{}\n"
    _check_shape(text, host)
    for key, value in settings.required.items():
        if key not in _at(text).value:
            memo["added"] = sorted({*memo.get("added", ()), key})
            text = _append(text, (), key, value, memo)
    if "hooks" not in _at(text).value:
        text = _append(text, (), "hooks", {native: [_entry(host, native, user)] for native in host.events}, memo)
    for native in host.events:
        while len(ours := list(_ours(text, native))) > 1:
            text = _drop(text, native, *ours[-1])
        wanted = settings.handler(native, command(host, native, user))
        if ours and ours[0][1].node.value != wanted:
            text = jsonc.replace(text, ours[0][1].node, wanted)  # in its place, as Codex's approval goes by position
        elif not ours and native in _at(text, "hooks").value:
            text = _append(text, ("hooks", native), None, _entry(host, native, user), memo)
        elif not ours:
            text = _append(text, ("hooks",), native, [_entry(host, native, user)], memo)
    return text


def remove(text: str, host: Host, memo: Memo) -> str | None:
    """The text without Hookline's entries, or None if the file should go."""
    if host.settings.plugin:
        return None if mentions_us(text) else text
    for receipt in reversed(memo.get("taken", ())):
        text = foreign.put_back(text, receipt)
    before = text
    hooks = None if _is_blank(text) or not isinstance(root := _at(text).value, dict) else root.get("hooks")
    for native in hooks if isinstance(hooks, dict) else ():
        if ours := list(_ours(text, native)):
            while ours:
                text = _drop(text, native, *ours[-1])
                ours = list(_ours(text, native))
            text = _prune(text, ("hooks", native), memo)
    if text == before:
        return text
    text = _prune(text, ("hooks",), memo)
    for key in memo.get("added", ()):
        if (item := _at(text).get(key)) and not _others_need(text, memo):
            text = jsonc.remove(text, _at(text), item)
    text = _prune(text, (), memo)
    blank = memo.get("blank")
    return blank if "blank" in memo and text == f"{blank or ''}{{}}\n" else text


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


def faults(text: str, host: Host) -> Iterator[str]:
    return (problem.text for problem in problems(text, host))


def _entry(host: Host, native: str, user: bool) -> dict[str, Any]:
    handler = host.settings.handler(native, command(host, native, user))
    return {"hooks": [handler]} if host.settings.grouped else handler


def _is_blank(text: str) -> bool:
    return not text.removeprefix("\ufeff").strip()


def _at(text: str, *path: str) -> Node:
    node = jsonc.parse(text).root
    for key in path:
        item = node.get(key)
        assert item
        node = item.node
    return node


def _check_shape(text: str, host: Host) -> None:
    def expect(node: Node, kind: type, what: str) -> None:
        if not isinstance(node.value, kind):
            raise HooklineError(f"{jsonc.position(text, node.start)}: expected {what}")

    expect(root := _at(text), dict, "an object, {...}")
    if hooks := root.get("hooks"):
        expect(hooks.node, dict, 'an object, {...}, for "hooks"')
        for item in hooks.node.items:
            if item.key in host.events:
                expect(item.node, list, f'a list, [...], for "{item.key}"')


def _append(text: str, path: tuple[str, ...], key: str | None, value: Any, memo: Memo) -> str:
    container = _at(text, *path)
    if not container.items:
        memo.setdefault("empty", {})["/".join(path)] = text[container.start + 1 : container.end - 1]
    return jsonc.append(text, container, key, value)


def _ours(text: str, native: str) -> Iterator[tuple[Item, Item]]:
    if event := _at(text, "hooks").get(native):
        yield from ((entry, each) for entry, each in foreign.handlers_in(event.node) if is_ours(each.node.value))


def _drop(text: str, native: str, entry: Item, handler: Item) -> str:
    group = entry.node.get("hooks")
    if group and len(group.node.items) > 1:  # the user has put a handler of their own beside ours
        return jsonc.remove(text, group.node, handler)
    return jsonc.remove(text, _at(text, "hooks", native), entry)


def _prune(text: str, path: tuple[str, ...], memo: Memo) -> str:
    """If the container is now empty, make it what it was before, which may be nothing."""
    node = _at(text, *path)
    inside, before = text[node.start + 1 : node.end - 1], memo.get("empty", {}).get("/".join(path))
    if node.items or inside.split() != (before or "").split():
        return text
    if before is not None or not path:
        return text[: node.start + 1] + (before or "") + text[node.end - 1 :]
    parent = _at(text, *path[:-1])
    return jsonc.remove(text, parent, next(item for item in parent.items if item.node.start == node.start))


def _others_need(text: str, memo: Memo) -> bool:
    """A required key stays for the hooks that were added later to a file that Hookline made."""
    return "blank" in memo and bool(_at(text).value.get("hooks"))
