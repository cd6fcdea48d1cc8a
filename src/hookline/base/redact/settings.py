"""Guess which values are secrets in lines such as `NAME=value` and `"name": "value"`."""

import re
from collections.abc import Callable

from hookline.base.redact import random_text

_SETTING = r"""([\w.-]++)["']?[ \t]*+(?:=|:(?!//))[ \t]*+(?=["']?+([^\n]*))"""
_PASSWORD_IN_URL = r"://[^\s/:@]*+:([^\s@]++)@"
# Nothing, a switch, a path, another variable, or the start of a nested object.
_NO_SECRET = r"(?i)|true|false|yes|no|on|off|none|null|[01]|[~.]*/[a-z.][\w./@ -]*|\$\{?\w+\}?|[\[{]"


def find(text: str, is_secret_name: Callable[[str], bool]) -> dict[str, str]:
    found = {}
    for line in text.splitlines():
        if random_text.mask(line) != line:
            found[line] = "random text"
        for name, rest in re.findall(rf"(?<![\w.-]){_SETTING}", line):
            value = rest.rstrip("\"', \t")
            words = re.sub(r"(?<=[a-z])(?=[A-Z])|\.", "_", name)
            if is_secret_name(words) and not re.fullmatch(_NO_SECRET, value):
                found[value] = "password"
        found |= dict.fromkeys(re.findall(_PASSWORD_IN_URL, line), "password")
    return found
