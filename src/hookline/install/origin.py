"""Where this installation of Hookline came from, for the config's `install` key."""

import json
from importlib import metadata
from urllib.parse import urlsplit

from hookline.base.version import __version__

_NOT_READ_BY_THE_LAUNCHER = "\"'\\"


def git_requirement() -> str | None:
    """What makes pip install the same commit again. None unless it came from a git URL that is safe to commit."""
    try:
        origin = json.loads(metadata.distribution("hookline").read_text("direct_url.json") or "{}")
        url, vcs = origin["url"], origin["vcs_info"]
        if vcs["vcs"] != "git" or _may_hold_credentials(url):
            return None
        revision = vcs["commit_id"]
    except (metadata.PackageNotFoundError, ValueError, LookupError):
        return None
    if vcs.get("requested_revision") in (__version__, f"v{__version__}"):  # any other name may be a branch, and move
        revision = vcs["requested_revision"]
    requirement = f"git+{url}@{revision}"
    if origin.get("subdirectory"):
        requirement += f"#subdirectory={origin['subdirectory']}"
    if any(character in requirement for character in _NOT_READ_BY_THE_LAUNCHER):
        return None
    return requirement


def _may_hold_credentials(url: str) -> bool:
    """Over HTTP, a token is often given as the user's name. Over SSH that name is only an account, such as git."""
    parts = urlsplit(url)
    return bool(parts.password or parts.query or (parts.username and parts.scheme != "ssh"))
