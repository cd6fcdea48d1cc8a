"""The URLs that a call would reach."""

import re

from hookline.base.lazy import lazy
from hookline.model.event import Event
from hookline.model.tools import UNKNOWN_KINDS
from hookline.model.unknown_tools import names

_URL = r"""(?i)https?://[^\s"'<>`]+"""
_URL_KEYS = ("url", "urls", "uri", "uris", "href")

_requested_urls = lazy("hookline.shell.urls", "requested_urls")  # only a shell line needs the shell reader


def all_urls(event: Event) -> tuple[str, ...]:
    requested = [url for command in event.commands for url in _requested_urls(command)]
    return tuple(dict.fromkeys([*event.named_urls, *requested]))


def named_urls(event: Event) -> tuple[str, ...]:
    """The URLs in a tool's arguments. One that is only mentioned in a longer text is not reached."""
    if event.tool_name != "WebFetch" and event.tool_kind not in UNKNOWN_KINDS:
        return ()
    texts = [
        (key, text.strip())
        for table in names.tables(event.tool_input)
        for key, value in table.items()
        for text in names.texts(value)
    ]
    found = [text for key, text in texts if text and (_is_url_key(key) or re.fullmatch(_URL, text))]
    if event.tool_name == "WebFetch" and not event.tool_input.get("url"):  # then its prompt says what to fetch
        found += [url.rstrip(".,;:!?)") for _, text in texts for url in re.findall(_URL, text)]
    return tuple(dict.fromkeys(found))


def _is_url_key(key: str) -> bool:
    words = names.words(key)
    return bool(words) and words[-1] in _URL_KEYS
