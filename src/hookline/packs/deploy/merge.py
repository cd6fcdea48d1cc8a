"""The three-way merge of one file, and tests for whether a file contains a given change."""

from __future__ import annotations

import json
import re
import subprocess
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from hookline.packs.deploy.record import Change
from hookline.packs.deploy.trees import BOM, Content, canonical, is_binary, is_json, same, unix_text

_MISSING = object()  # the value of a key that a JSON object does not have; None is JSON's null


class Conflict(Exception):
    """Both sides have changed the same thing."""


def merge(path: str, base: Content, local: Content, platform: Content) -> Content:
    """The local file with the platform's change applied to it. Raises Conflict if that is not possible."""
    if same(path, platform, base) or same(path, platform, local):
        return local
    if same(path, local, base):
        if not platform:
            return platform
        return _in_local_style(platform, local)
    if base is None or local is None or platform is None:
        raise Conflict
    if is_json(path):
        return _in_local_style(_merge_json(base, local, platform), local)
    return _in_local_style(_merge_lines(base, local, platform), local)


def is_undone(path: str, change: Change, content: Content) -> bool:
    """Whether a file has lost a change. Editing the changed lines further does not count as losing it."""
    try:
        with_change = merge(path, change.old, content, change.new)
    except Conflict:
        return _is_undone_by_lines(path, change, content)
    return not same(path, with_change, content)


def _is_undone_by_lines(path: str, change: Change, content: Content) -> bool:
    """For a file that was edited where the change is: look at which of the old and new lines it has."""
    if change.old is None or content is None:
        return False
    old, new, current = _lines(path, change.old), _lines(path, change.new), _lines(path, content)
    only_inserts = new > old
    if only_inserts:  # no old line can come back, so the change is lost when none of its lines is left
        remaining = (new - old) & (current - old)
        return not remaining
    removed = old.keys() - new.keys()
    added = new.keys() - old.keys()
    return not removed.isdisjoint(current) and added.isdisjoint(current)


def contains_change(path: str, change: Change, content: Content) -> bool:
    """Whether a file has every line that a change added, and none of the lines that it removed."""
    old, new, current = _lines(path, change.old), _lines(path, change.new), _lines(path, content)
    added = new - old
    if not added:
        return False
    removed = old.keys() - new.keys()
    return added <= current - old and removed.isdisjoint(current)


def _lines(path: str, content: Content) -> Counter[bytes]:
    """Count the lines that are not blank."""
    lines = [line for line in canonical(path, content or b"").splitlines() if line.strip()]
    if is_json(path):  # a line gains or loses its comma when an item is added after it
        lines = [line.removesuffix(b",") for line in lines]
    return Counter(lines)


def _in_local_style(data: bytes, local: Content) -> bytes:
    """Give the text the line ends and the BOM of the local file."""
    if local is None or is_binary(data) or unix_text(local) == local:
        return data
    text = unix_text(data)
    if b"\r\n" in local:
        text = text.replace(b"\n", b"\r\n")
    if local.startswith(BOM):
        text = BOM + text
    return text


def _merge_lines(base: bytes, local: bytes, platform: bytes) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "local").write_bytes(unix_text(local))
        Path(folder, "base").write_bytes(unix_text(base))
        Path(folder, "platform").write_bytes(unix_text(platform))
        argv = ["git", "merge-file", "-p", "local", "base", "platform"]
        try:
            return subprocess.run(argv, cwd=folder, capture_output=True, check=True).stdout
        except (subprocess.CalledProcessError, FileNotFoundError):  # if git is missing, a conflict loses nothing
            raise Conflict from None


def _merge_json(base: bytes, local: bytes, platform: bytes) -> bytes:
    """A platform formats JSON in its own way, so JSON is merged by value and not by line."""
    try:
        values = [json.loads(data) for data in (base, local, platform)]
    except ValueError:
        raise Conflict from None
    text = json.dumps(_merge_values(*values), indent=_indentation(local), ensure_ascii=False)
    return text.encode() + b"\n"


def _indentation(json_text: bytes) -> str:
    first_indented_line = re.search(rb'\n([ \t]+)"', json_text)
    if first_indented_line:
        return first_indented_line[1].decode()
    return "  "


def _merge_values(base: Any, local: Any, platform: Any) -> Any:
    if _same_value(platform, base) or _same_value(platform, local):
        return local
    if _same_value(local, base):
        return platform
    if all(isinstance(value, dict) for value in (base, local, platform)):
        return _merge_objects(base, local, platform)
    if all(isinstance(value, list) for value in (base, local, platform)):
        merged = _merge_lines(_one_item_per_line(base), _one_item_per_line(local), _one_item_per_line(platform))
        return [json.loads(line) for line in merged.splitlines()]
    raise Conflict


def _same_value(one: Any, other: Any) -> bool:
    """Values are compared as JSON text, because in Python `1 == True`."""
    if one is _MISSING or other is _MISSING:
        return one is other
    return json.dumps(one, sort_keys=True) == json.dumps(other, sort_keys=True)


def _merge_objects(base: dict[str, Any], local: dict[str, Any], platform: dict[str, Any]) -> dict[str, Any]:
    merged = {}
    for key in local | platform:
        value = _merge_values(base.get(key, _MISSING), local.get(key, _MISSING), platform.get(key, _MISSING))
        if value is not _MISSING:
            merged[key] = value
    return merged


def _one_item_per_line(items: list[Any]) -> bytes:
    return "".join(json.dumps(item, sort_keys=True) + "\n" for item in items).encode()
