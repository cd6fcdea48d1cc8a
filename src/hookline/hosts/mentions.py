"""The files that a prompt pulls in with `@path`. The agent shows them to the model, and sends no tool event."""

import os
import re
from collections.abc import Iterator

from hookline.base import system

# It looks ahead, so that each @ is tried: both those of `@a,@b`, and only the first of `@node_modules/@types/x` exists.
# A pattern that starts with plain text is searched much faster, so it looks behind only after the @.
_MENTION = r"""@(?<![\w\\]@)(?="([^"\n]+)"|((?:\\.|\S){1,1000}))"""

_ESCAPE = r"\\( )" if system.IS_WINDOWS else r"\\(.)"  # on Windows, any other backslash is a separator


def files(text: str, cwd: str) -> dict[str, bool]:
    """The files that exist, in the form of `Event.named_files`."""
    found: dict[str, bool] = {}
    for quoted, bare in dict.fromkeys(re.findall(_MENTION, text)):
        for name in _possible_names(quoted or re.sub(_ESCAPE, r"\1", bare)):
            path = system.absolute_path(os.path.expanduser(name), cwd)
            if os.path.isfile(path):
                found[path] = False
                break
    return found


def _possible_names(mention: str) -> Iterator[str]:
    """The whole text, and then shorter ones without the punctuation or line numbers that may follow a name."""
    mention = mention.replace("\0", "")
    yield mention
    for end in reversed(list(re.finditer(r"[^\w./ -]|[.-](?!\w)", mention))):
        yield mention[: end.start()]
