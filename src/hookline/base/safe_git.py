"""Start git to ask about a repository, which may not be trusted yet.

Git then takes no lock, uses no network, and runs neither the hooks nor the file system monitor that the repository's
config names. Filters are not switched off here, since that takes their names.
"""

import os

from hookline.base import process

_OPTIONS = ("--no-optional-locks", "-c", "core.fsmonitor=", "-c", f"core.hooksPath={os.devnull}")
# A partial clone would fetch the objects that it lacks.
_VARIABLES = {"GIT_ALLOW_PROTOCOL": "none", "GIT_NO_LAZY_FETCH": "1", "LC_ALL": "C"}


def run(folder: str, *words: str, timeout: float) -> process.Finished:
    """Raises HooklineError if git cannot be started, takes too long, or prints too much."""
    return process.run(argv(*words), cwd=folder, env=environment(), timeout=timeout)


def argv(*words: str, program: str = "git") -> list[str]:
    """With `environment`, this is for a caller that needs git's output as bytes."""
    return [program, *_OPTIONS, *words]


def environment() -> dict[str, str]:
    """The agent's GIT_DIR, GIT_INDEX_FILE and the like would point git at something other than its folder."""
    variables = dict(os.environ)
    for name in os.environ:
        if name.startswith("GIT_") and not name.startswith("GIT_CONFIG_"):
            del variables[name]
    return variables | _VARIABLES
