"""Find out whether the shell that an agent runs its hooks in prints something as it starts.

The agent then cannot read Hookline's JSON. A denial also has an exit status, but an ask or a rewrite would be lost,
and the original call would run.
"""

import os

from hookline.base import process, system
from hookline.base.errors import HooklineError
from hookline.hosts.base import Host

_TIMEOUT = 10  # seconds


def noise(host: Host) -> str:
    """What that shell prints before it runs a command."""
    shell = host.hook_shell
    if shell == "login":
        shell = system.login_shell()
    # sh reads no start-up file for a command, and bash reads only the one that BASH_ENV names.
    if not shell or (os.path.basename(shell) in ("sh", "dash", "bash") and not os.environ.get("BASH_ENV")):
        return ""
    try:
        return process.run([shell, "-c", ":"], cwd=os.getcwd(), timeout=_TIMEOUT).stdout.strip()
    except HooklineError:  # the agent cannot have started Hookline with this shell
        return ""
