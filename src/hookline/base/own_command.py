"""The command that runs this installation of Hookline, for text that tells a model to run it."""

import os
import shlex
import sys
from functools import cache

from hookline.base import system


@cache
def hookline_command() -> str:
    """The shell words to write in place of `hookline`. They hold a path of this machine, so never commit them.

    The name alone will not do, even if it is on the PATH here: Codex runs commands in a login shell, which sets
    a PATH of its own.
    """
    script = os.path.join(os.path.dirname(sys.executable), "hookline")
    if system.is_executable(script):
        return shlex.quote(script)
    # Without -P, a folder called `hookline` in the current folder would be run instead.
    return shlex.join([sys.executable, "-P", "-m", "hookline"])
