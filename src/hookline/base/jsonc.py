"""Edit JSON that may have comments and trailing commas, changing no byte but those of the edit."""

from __future__ import annotations

import json
import re
from typing import Any, NamedTuple

from hookline.base.errors import HooklineError

_COMMENT = re.compile(r"//[^\r\n]*|/\*.*?\*/", re.DOTALL)
_GAP = re.compile(rf"(?:[ \t\r\n]+|{_COMMENT.pattern})*+", re.DOTALL)
_REST_OF_LINE = re.compile(r"(?:[ \t]*(?://[^\r\n]*|/\*[^\r\n]*?\*/))*+(?:[ \t]+(?=[\r\n]))?")
_SCALAR = re.compile(r'"(?:[^"\\\n]|\\.)*+"|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?|true|false|null')
_DEEPEST = 200


class Node(NamedTuple):
    start: int
    end: int
    value: Any
    items: tuple[Item, ...] = ()

    def get(self, key: str) -> Item | None:
        """Of keys that are repeated, the last counts."""
        return next((item for item in reversed(self.items) if item.key == key), None)


class Item(NamedTuple):
    """A member of an object or an element of an array."""

    key: str | None
    start: int
    node: Node
    comma: int | None  # where the comma after it is


class Document(NamedTuple):
    root: Node
    oddities: dict[str, int]  # what strict JSON does not allow, and where each first occurs


def parse(text: str) -> Document:
    parser = _Parser(text)
    root = parser.value(parser.skip(int(text.startswith("\ufeff"))), 0)
    if (end := parser.skip(root.end)) < len(text):
        raise parser.error(end, "the end of the file")
    return Document(root, parser.oddities)


def is_blank(text: str) -> bool:
    return not text.removeprefix("\ufeff").strip()


def tidied(text: str) -> str:
    """Without a BOM or trailing commas."""
    text = text.removeprefix("\ufeff")
    while (at := parse(text).oddities.get("trailing comma")) is not None:
        text = text[:at] + text[at + 1 :]
    return text


def position(text: str, at: int) -> str:
    line_start = text.rfind("\n", 0, at) + 1
    return f"line {text.count(chr(10), 0, at) + 1}, column {at - line_start + 1}"


class _Parser:
    def __init__(self, text: str) -> None:
        self.text = text
        self.oddities = {"BOM": 0} if text.startswith("\ufeff") else {}

    def error(self, at: int, expected: str) -> HooklineError:
        found = repr(self.text[at : at + 12].partition("\n")[0].strip()) if at < len(self.text) else "nothing more"
        return HooklineError(f"{position(self.text, at)}: expected {expected}, and found {found}")

    def skip(self, at: int) -> int:
        gap = _GAP.match(self.text, at)
        assert gap
        if "/" in gap[0]:
            self.oddities.setdefault("comment", at + gap[0].index("/"))
        return gap.end()

    def value(self, at: int, depth: int) -> Node:
        if self.text.startswith(("{", "["), at) and depth < _DEEPEST:
            return self.container(at, depth)
        if scalar := _SCALAR.match(self.text, at):
            try:
                return Node(at, scalar.end(), json.loads(scalar[0]))
            except json.JSONDecodeError as error:
                raise self.error(at + error.pos, "a valid character or escape") from None
        raise self.error(at, "a value")

    def container(self, start: int, depth: int) -> Node:
        is_object = self.text[start] == "{"
        closer = "}" if is_object else "]"
        items: list[Item] = []
        at = self.skip(start + 1)
        while not self.text.startswith(closer, at):
            if items and items[-1].comma is None:
                raise self.error(at, f'"," or "{closer}"')
            item, at = self.item(at, is_object, depth)
            items.append(item)
        if items and items[-1].comma is not None:
            self.oddities.setdefault("trailing comma", items[-1].comma)
        if is_object:
            return Node(start, at + 1, {item.key: item.node.value for item in items}, tuple(items))
        return Node(start, at + 1, [item.node.value for item in items], tuple(items))

    def item(self, start: int, has_key: bool, depth: int) -> tuple[Item, int]:
        """One item with the comma after it, and where the next thing starts."""
        key, at = None, start
        if has_key:
            if not self.text.startswith('"', at):
                raise self.error(at, "a key in double quotes")
            key_node = self.value(at, depth)
            key, at = key_node.value, self.skip(key_node.end)
            if not self.text.startswith(":", at):
                raise self.error(at, '":"')
            at = self.skip(at + 1)
        node = self.value(at, depth + 1)
        at = self.skip(node.end)
        if self.text.startswith(",", at):
            return Item(key, start, node, at), self.skip(at + 1)
        return Item(key, start, node, None), at


def append(text: str, container: Node, key: str | None, value: Any) -> str:
    """Add a last item, laid out like its neighbours."""
    label = ""
    if key is not None:
        label = f"{json.dumps(key)}: "
    if not container.items:
        return _append_first(text, container, label, value)
    last = container.items[-1]
    if last.comma is None:
        end, comma_before, comma_after = last.node.end, ",", ""
    else:  # the file uses trailing commas, so the new item gets one too
        end, comma_before, comma_after = last.comma + 1, "", ","
    is_on_one_line = "\n" not in text[container.start : container.items[0].start]
    if is_on_one_line:
        return f"{text[:end]}{comma_before} {label}{json.dumps(value)}{comma_after}{text[end:]}"
    comment = _REST_OF_LINE.match(text, end)  # a comment stays with the item that it is about
    assert comment
    new_item = _on_own_lines(text, label, value, _indent_at(text, last.start))
    return text[:end] + comma_before + comment[0] + new_item + comma_after + text[comment.end() :]


def _append_first(text: str, container: Node, label: str, value: Any) -> str:
    indent = _indent_at(text, container.start)
    inside = text[container.start + 1 : container.end - 1]
    at = container.start + 1 + len(inside.rstrip())
    new_item = _on_own_lines(text, label, value, indent + _indent_step(text))
    if "\n" not in text[at : container.end]:  # the closing bracket needs a line of its own
        new_item += _newline(text) + indent
    return text[:at] + new_item + text[at:]


def insert(text: str, container: Node, index: int, raw: str) -> str:
    """Put back an item that `remove` took, given with the white space before it."""
    if index < len(container.items):
        at = len(text[: container.items[index].start].rstrip())
        return f"{text[:at]}{raw},{text[at:]}"
    if container.items:
        at = container.items[-1].node.end
        return f"{text[:at]},{raw}{text[at:]}"
    at = container.start + 1
    return f"{text[:at]}{raw}{text[at:]}"


def replace(text: str, node: Node, value: Any) -> str:
    new = _on_own_lines(text, "", value, _indent_at(text, node.start)).lstrip()
    return text[: node.start] + new + text[node.end :]


def remove(text: str, container: Node, item: Item) -> str:
    """The exact reverse of `append`."""
    index = container.items.index(item)
    previous = container.items[index - 1] if index else None
    start = _start_of_removal(text, item, previous.node.end if previous else container.start)
    if item.comma is not None:
        return text[:start] + text[item.node.end : item.comma] + text[item.comma + 1 :]
    text = text[:start] + text[item.node.end :]
    if previous is None or previous.comma is None:
        return text
    return text[: previous.comma] + text[previous.comma + 1 :]


def _start_of_removal(text: str, item: Item, previous_end: int) -> int:
    """The white space before an item goes with it, from the last line break on."""
    start = len(text[: item.start].rstrip())
    line_break = re.search(r"\r?\n[ \t]*\Z", text[start : item.start])
    if line_break:
        start += line_break.start()
    gap = text[previous_end:start].rstrip()
    follows_line_comment = any(
        found[0].startswith("//") and found.end() == len(gap) for found in _COMMENT.finditer(gap)
    )
    if follows_line_comment and not re.match(r",?[ \t]*\r?\n", text[item.node.end :]):
        return item.start  # or what follows the item would become part of that comment
    return start


def _on_own_lines(text: str, label: str, value: Any, indent: str) -> str:
    return f"\n{label}{json.dumps(value, indent=_indent_step(text))}".replace("\n", _newline(text) + indent)


def _newline(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def _indent_step(text: str) -> str:
    found = re.search(r'(?m)^([ \t]+)"', text)
    return found[1] if found else "  "


def _indent_at(text: str, at: int) -> str:
    line = text[text.rfind("\n", 0, at) + 1 : at]
    return line[: len(line) - len(line.lstrip(" \t"))]
