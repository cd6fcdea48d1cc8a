"""Merge one file three ways."""

from __future__ import annotations

import json
import re
import subprocess
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from hookline.packs.deploy.trees import BOM, canonical, plain, same

_ABSENT = object()


class Conflict(Exception):
    """Both sides have changed the same thing."""


def merge(path: str, base: bytes | None, local: bytes | None, platform: bytes | None) -> bytes | None:
    """The local file with the platform's change in it. None stands for no file."""
    if same(path, platform, base) or same(path, platform, local):
        return local
    if same(path, local, base):
        return platform and _styled(platform, local)
    if base is None or local is None or platform is None:
        raise Conflict
    if not path.lower().endswith(".json"):
        return _styled(_by_line(base, local, platform), local)
    try:
        values = [json.loads(each) for each in (base, local, platform)]
    except ValueError:
        raise Conflict from None
    indent = re.search(rb'\n([ \t]+)"', local)
    text = json.dumps(_by_value(*values), indent=indent[1].decode() if indent else 2, ensure_ascii=False)
    return _styled(text.encode() + b"\n", local)


def is_undone(path: str, old: bytes | None, new: bytes | None, now: bytes | None) -> bool:
    """Whether a file lacks a change that it once had. A later edit of replaced lines is not that."""
    try:
        return not same(path, merge(path, old, now, new), now)
    except Conflict:
        if old is None or now is None:
            return False
        before, after, lines = (_lines(path, each) for each in (old, new, now))
        if after > before:  # an insertion leaves no old line that could come back
            return not (after - before) & (lines - before)
        return bool(({*before} - {*after}) & {*lines}) and not ({*after} - {*before}) & {*lines}


def has_arrived(path: str, old: bytes | None, new: bytes | None, now: bytes | None) -> bool:
    """Whether a file has every line that a change added, and none that it removed."""
    before, after, lines = (_lines(path, each) for each in (old, new, now))
    added = after - before
    return bool(added) and added <= lines - before and not ({*before} - {*after}) & {*lines}


def _lines(path: str, data: bytes | None) -> Counter[bytes]:
    """Those that are not blank. In JSON, a comma only says that another item follows."""
    comma = b"," * path.lower().endswith(".json")
    return Counter(line.removesuffix(comma) for line in canonical(path, data or b"").splitlines() if line.strip())


def _styled(data: bytes, like: bytes | None) -> bytes:
    """With the line ends and the BOM of the local file."""
    if like is None or b"\0" in data or plain(like) == like:
        return data
    return BOM * like.startswith(BOM) + plain(data).replace(b"\n", b"\r\n" if b"\r\n" in like else b"\n")


def _by_line(base: bytes, local: bytes, platform: bytes) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        for name, data in ("local", local), ("base", base), ("platform", platform):
            Path(folder, name).write_bytes(plain(data))
        try:
            argv = ["git", "merge-file", "-p", "local", "base", "platform"]
            return subprocess.run(argv, cwd=folder, capture_output=True, check=True).stdout
        except (subprocess.CalledProcessError, FileNotFoundError):  # without git, nothing is merged and nothing lost
            raise Conflict from None


def _by_value(base: Any, local: Any, platform: Any) -> Any:
    """The platform writes JSON anew, so lines mean nothing. Objects merge key by key, and lists item by item."""
    old, ours, theirs = (each is _ABSENT or json.dumps(each, sort_keys=True) for each in (base, local, platform))
    if theirs in (old, ours):
        return local
    if ours == old:
        return platform
    if all(isinstance(each, dict) for each in (base, local, platform)):
        keys = {**local, **platform}
        merged = {key: _by_value(*(each.get(key, _ABSENT) for each in (base, local, platform))) for key in keys}
        return {key: value for key, value in merged.items() if value is not _ABSENT}
    if all(isinstance(each, list) for each in (base, local, platform)):
        texts = ("".join(json.dumps(item, sort_keys=True) + "\n" for item in each) for each in (base, local, platform))
        return list(map(json.loads, _by_line(*(text.encode() for text in texts)).splitlines()))
    raise Conflict
