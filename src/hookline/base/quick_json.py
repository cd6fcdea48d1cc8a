"""Parse much JSON quickly. Importing this takes as long as `json` needs for a megabyte, so a usual call does not."""

import json
from typing import Any

import msgspec


def parse(data: bytes) -> Any:
    """What `json.loads` gives for UTF-8, with bytes that are not valid replaced."""
    try:
        return msgspec.json.decode(data)
    except (msgspec.DecodeError, UnicodeError):  # it is stricter than `json`, for example about half of an emoji
        return json.loads(data.decode("utf-8-sig", "replace"))
