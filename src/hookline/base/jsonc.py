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
        text = self.text
        closer = "}" if text[start] == "{" else "]"
        items: list[Item] = []
        at = self.skip(start + 1)
        while not text.startswith(closer, at):
            if items and items[-1].comma is None:
                raise self.error(at, f'"," or "{closer}"')
            key, item_start = None, at
            if closer == "}":
                if not text.startswith('"', at):
                    raise self.error(at, "a key in double quotes")
                name = self.value(at, depth)
                key, at = name.value, self.skip(name.end)
                if not text.startswith(":", at):
                    raise self.error(at, '":"')
                at = self.skip(at + 1)
            node = self.value(at, depth + 1)
            at = self.skip(node.end)
            items.append(Item(key, item_start, node, at if text.startswith(",", at) else None))
            at = self.skip(at + 1) if text.startswith(",", at) else at
        if items and items[-1].comma is not None:
            self.oddities.setdefault("trailing comma", items[-1].comma)
        value = {item.key: item.node.value for item in items} if closer == "}" else [item.node.value for item in items]
        return Node(start, at + 1, value, tuple(items))


def append(text: str, container: Node, key: str | None, value: Any) -> str:
    """Add a last item, laid out like its neighbours."""
    label = "" if key is None else f"{json.dumps(key)}: "
    if not container.items:
        outer = _indent_at(text, container.start)
        inside = text[container.start + 1 : container.end - 1]
        at = container.start + 1 + len(inside.rstrip())
        closing = "" if "\n" in text[at : container.end] else _newline(text) + outer
        return text[:at] + _on_own_lines(text, label, value, outer + _step(text)) + closing + text[at:]
    last = container.items[-1]
    end = last.node.end if last.comma is None else last.comma + 1
    before, after = (",", "") if last.comma is None else ("", ",")
    if "\n" not in text[container.start : container.items[0].start]:
        return f"{text[:end]}{before} {label}{json.dumps(value)}{after}{text[end:]}"
    remark = _REST_OF_LINE.match(text, end)  # a comment stays with the item that it is about
    assert remark
    new = _on_own_lines(text, label, value, _indent_at(text, last.start))
    return text[:end] + before + remark[0] + new + after + text[remark.end() :]


def insert(text: str, container: Node, index: int, raw: str) -> str:
    """Put back an item that `remove` took, given with the white space before it."""
    if index < len(container.items):
        at = len(text[: container.items[index].start].rstrip())
        return f"{text[:at]}{raw},{text[at:]}"
    at = container.items[-1].node.end if container.items else container.start + 1
    return f"{text[:at]}{',' * bool(container.items)}{raw}{text[at:]}"


def replace(text: str, node: Node, value: Any) -> str:
    new = _on_own_lines(text, "", value, _indent_at(text, node.start)).lstrip()
    return text[: node.start] + new + text[node.end :]


def remove(text: str, container: Node, item: Item) -> str:
    """The exact reverse of `append`."""
    start = len(text[: item.start].rstrip())
    if (line_break := re.search(r"\r?\n[ \t]*\Z", text[start : item.start])) is not None:
        start += line_break.start()
    index = container.items.index(item)
    gap = text[container.items[index - 1].node.end if index else container.start : start].rstrip()
    in_comment = any(each[0][1] == "/" and each.end() == len(gap) for each in _COMMENT.finditer(gap))
    if in_comment and not re.match(r",?[ \t]*\r?\n", text[item.node.end :]):
        start = item.start  # or what follows the item would become part of a comment
    if item.comma is not None:
        return text[:start] + text[item.node.end : item.comma] + text[item.comma + 1 :]
    text = text[:start] + text[item.node.end :]
    comma = container.items[index - 1].comma if index else None
    return text if comma is None else text[:comma] + text[comma + 1 :]


def _on_own_lines(text: str, label: str, value: Any, indent: str) -> str:
    return f"\n{label}{json.dumps(value, indent=_step(text))}".replace("\n", _newline(text) + indent)


def _newline(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def _step(text: str) -> str:
    found = re.search(r'(?m)^([ \t]+)"', text)
    return found[1] if found else "  "


def _indent_at(text: str, at: int) -> str:
    line = text[text.rfind("\n", 0, at) + 1 : at]
    return line[: len(line) - len(line.lstrip(" \t"))]
