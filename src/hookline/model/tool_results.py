"""The text in a tool's result. A result keeps its shape when the text changes, or the agent would ignore the change."""

import json
from collections.abc import Callable
from typing import Any

# The keys under which a result that is an object has its text, or another object that has it. The first is used.
_TEXT_KEYS = ("stdout", "llmContent", "content", "file", "result", "output", "text", "filenames")
# Other keys that repeat or add to that text, and so are emptied when it is replaced.
_EXTRA_TEXT_KEYS = ("stderr", "returnDisplay")
# Keys whose values are not text for the model: they say what kind of thing the object is, or hold an image.
_STRUCTURE_KEYS = ("type", "mode", "mimeType", "media_type", "base64")


def text_of(result: Any) -> str:
    """All the text that the model would read. A result of an unknown shape is given as JSON."""
    if result is None:
        return ""
    if isinstance(result, str):
        return result
    if isinstance(result, list):
        return "\n".join(text_of(part) for part in result if not _is_media(part))
    key = _text_key(result)
    if key is None:
        return json.dumps(result, ensure_ascii=False)
    texts = [text_of(result[key]), str(result.get("stderr") or "")]
    return "\n".join(text for text in texts if text)


def shown(result: Any) -> str:
    """The text for an agent that takes a new result as the reason for a block, which must not be empty."""
    return text_of(result).strip() or "(no output)"


def with_text(result: Any, text: str) -> Any:
    """The result with other text. If its shape is not known, this is just the text."""
    if isinstance(result, list):
        return [{"type": "text", "text": text}]
    key = _text_key(result)
    if key is None:
        return text
    changed = {name: value for name, value in result.items() if name != "structuredContent"}
    changed.update({name: "" for name in _EXTRA_TEXT_KEYS if name in result})
    if key == "filenames":
        return changed | {key: text.splitlines()}
    return changed | {key: with_text(result[key], text)}


def with_each_text(result: Any, change: Callable[[str], str]) -> Any:
    """The result after `change` has been applied to every text in it, however deep."""
    if isinstance(result, str):
        return change(result)
    if isinstance(result, list):
        return [with_each_text(part, change) for part in result]
    if not isinstance(result, dict) or _is_media(result):
        return result
    changed = {key: with_each_text(value, change) for key, value in result.items() if key not in _STRUCTURE_KEYS}
    return result | changed


def _text_key(result: Any) -> str | None:
    if not isinstance(result, dict):
        return None
    return next((key for key in _TEXT_KEYS if isinstance(result.get(key), str | list | dict)), None)


def _is_media(part: Any) -> bool:
    return isinstance(part, dict) and part.get("type") in ("image", "audio")
