"""The URLs that a call would reach, and their hosts."""

import re
from urllib.parse import unquote

from hookline.model.event import Event
from hookline.model.tools import UNKNOWN_KINDS
from hookline.model.unknown_tools import names
from hookline.shell.model import Unknown, shows_expansion
from hookline.shell.urls import requested_urls

_URL = r"""(?i)https?://[^\s"'<>`]+"""
_URL_KEYS = ("url", "urls", "uri", "uris", "href")


def all_urls(event: Event) -> tuple[str, ...]:
    requested = [url for command in event.commands for url in requested_urls(command)]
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


def host_of(url: str) -> str:
    """In lower case, without the user or the port. It is `Unknown` if it depends on something that is not known."""
    without_scheme = re.sub(r"(?i)^[a-z][a-z\d+.-]*://+|^(?:https?|file):/*", "", url)
    authority = re.split("[/?#]", without_scheme)[0]
    if url.lower().startswith("file:"):
        return ""
    host = authority.rpartition("@")[2]
    if "\\" in authority or "{" in host.replace("${", ""):  # clients differ on the first, and curl expands the second
        return Unknown("…")
    host = unquote(re.sub(r":[^:\]}]*$", "", host)).lower()
    if isinstance(url, Unknown) and (shows_expansion(host) or not shows_expansion(url)):
        return Unknown(host)
    if re.fullmatch(r"\[.*:.*]", host):  # IPv6
        return host.strip("[]")
    return host.removesuffix(".")
