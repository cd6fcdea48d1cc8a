"""Find out whether the shell that an agent runs its hooks in prints something as it starts.

The agent then cannot read Hookline's JSON. A denial also has an exit status, but an ask or a rewrite would be lost,
and the original call would run.
"""

import os

from hookline.base import paths, process, system
from hookline.base.errors import HooklineError
from hookline.hosts.base import Host

_TIMEOUT = 10  # seconds
# The files that each shell reads even when it only runs a command. Relative ones are in the home folder.
_START_UP_FILES = {
    "zsh": ("/etc/zshenv", "/etc/zsh/zshenv", ".zshenv"),
    "fish": ("/etc/fish/config.fish", ".config/fish/conf.d", ".config/fish/config.fish"),
    "csh": ("/etc/csh.cshrc", ".cshrc"),
    "tcsh": ("/etc/csh.cshrc", ".tcshrc", ".cshrc"),
}


def noise(host: Host) -> str:
    """What that shell prints before it runs a command."""
    shell = _shell(host)
    # sh reads no start-up file for a command, and bash reads only the one that BASH_ENV names.
    if not shell or (os.path.basename(shell) in ("sh", "dash", "bash") and not os.environ.get("BASH_ENV")):
        return ""
    try:
        return process.run([shell, "-c", ":"], cwd=os.getcwd(), timeout=_TIMEOUT).stdout.strip()
    except HooklineError:  # the agent cannot have started Hookline with this shell
        return ""


def start_up_files(host: Host) -> list[str]:
    """The files that the noise may come from."""
    shell = os.path.basename(_shell(host))
    if shell == "bash":
        return [os.environ.get("BASH_ENV", "")]
    folder = paths.home()
    if shell == "zsh":
        folder = os.environ.get("ZDOTDIR") or folder
    files = [os.path.join(folder, name) for name in _START_UP_FILES.get(shell, ())]
    return list(filter(os.path.exists, files))


def _shell(host: Host) -> str:
    if host.hook_shell == "login":
        return system.login_shell()
    if host.hook_shell.startswith("$"):
        return os.environ.get(host.hook_shell.removeprefix("$"), "")
    return host.hook_shell
