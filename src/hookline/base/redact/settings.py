"""Guess which values are secrets in lines such as `NAME=value` and `"name": "value"`."""

import re
from collections.abc import Callable

from hookline.base.redact import random_text

_SETTING = r"""(?<![\w./-])([\w.-]++)(?:["']?[ \t]*+=|["']:|:(?= ))[ \t]*+(?=["']?+(.{0,500}))"""
_PASSWORD_IN_URL = r"://[^\s/:@]*+:([^\s@]++)@"
_PASSWORD_IN_XML = r"<password>([^<$]++)<"
_HOST = r"(?<=://)[\w.-]++(?![^\s/]*@)"
# Nothing, a switch, a small number, a path, another variable, or the start of a nested object.
_NO_SECRET = r"(?i)|true|false|yes|no|on|off|none|null|\d{1,5}[smhd]?|[~.]*/[a-z.][\w./@ -]*|\$\{?\w+\}?|[\[{]"
# GPG_KEY is a fingerprint in many container images, and the Starship prompt sets the other.
_PUBLIC_NAME = r"(?i).*(?:public|publishable).*|GPG_KEYS?|STARSHIP_SESSION_KEY"


def find(text: str, is_secret_name: Callable[[str], bool]) -> dict[str, str]:
    found = {}
    for line in text.splitlines():
        without_hosts = re.sub(_HOST, "", line)  # a cloud's host names are often random
        if random_text.mask(without_hosts) != without_hosts:
            found[line] = "random text"
        for name, rest in re.findall(_SETTING, line):
            value = rest.rstrip("\"', \t")
            words = re.sub(r"(?<=[a-z])(?=[A-Z])|\.", "_", name)
            if is_secret_name(words) and not re.fullmatch(_NO_SECRET, value) and not re.fullmatch(_PUBLIC_NAME, name):
                found[value] = "password"
        found |= dict.fromkeys(re.findall(_PASSWORD_IN_URL, line) + re.findall(_PASSWORD_IN_XML, line), "password")
    return found
