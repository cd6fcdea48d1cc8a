"""The host that a URL leads to."""

import re
from urllib.parse import unquote

from hookline.shell.model import Unknown, shows_expansion


def host_of(url: str) -> str:
    """In lower case, without the user or the port. It is `Unknown` if it depends on something that is not known."""
    if url.lower().startswith("file:"):
        return ""
    without_scheme = re.sub(r"(?i)^[a-z][a-z\d+.-]*://+|^https?:/*", "", url)
    authority = re.split("[/?#]", without_scheme)[0]
    host = authority.rpartition("@")[2]
    if "\\" in authority or "{" in host.replace("${", ""):  # clients differ on the first, and curl expands the second
        return Unknown("…")
    host = unquote(re.sub(r":[^:\]}]*$", "", host)).lower()
    if isinstance(url, Unknown) and (shows_expansion(host) or not shows_expansion(url)):
        return Unknown(host)
    if re.fullmatch(r"\[.*:.*]", host):  # IPv6
        return host.strip("[]")
    return host.removesuffix(".")
