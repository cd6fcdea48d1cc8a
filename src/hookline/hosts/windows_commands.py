"""What an entry runs on Windows, and how one committed line serves sh, PowerShell and cmd alike.

Windows has no launcher to source, since a machine may forbid PowerShell scripts. The line runs `hookline launch`,
which is runtime/launch.py. It has no double quote, because each agent escapes those in its own way. Variables are in
braces, or Gemini CLI would replace `$env` in its settings by the value of ENV.
"""

import re

from hookline.hosts.base import Host
from hookline.model.event_types import EVENTS

# `hookline init` puts a copy of the program there, for an agent whose PATH does not lead to it.
_SAVED_PROGRAM_FOLDER = r"\.local\state\hookline\bin"
_ADVICE = "To start Hookline, install it and run: hookline init. To work without it, set HOOKLINE=0"


def arguments(host: Host, native: str, user: bool) -> list[str]:
    """The arguments of `hookline`. The last may name the variable that holds the folder where the agent was started."""
    start = host.settings.start
    if user and host.settings.user_start:
        start = host.settings.user_start
    return ["launch", host.name, native, "user" if user else "project", *re.findall(r"\$\{?(\w+)", start)]


def with_posix(posix: str, host: Host, native: str, user: bool) -> str:
    """One line for every system. It costs sh only a `set`, which the text for sh then overrides.

    To sh, `' <#'` is a word and `#>` starts a comment. To PowerShell, `\\''` is a word and `<# ... #>` is a comment.
    There `set` keeps the payload in $piped, if the agent pipes it into the line, as Cursor does.
    """
    line = rf"set piped -Description \'' <#'; {posix} #> ; {_powershell(host, native, user, may_be_piped=True)}"
    return _cmd_prefix(host, native, user) + line


def alone(host: Host, native: str, user: bool) -> str:
    """The line for an agent that has a key for Windows."""
    return _cmd_prefix(host, native, user) + _powershell(host, native, user, may_be_piped=False)


def _powershell(host: Host, native: str, user: bool, may_be_piped: bool) -> str:
    call = " ".join(["hookline", *arguments(host, native, user)])
    if may_be_piped:
        call = f"if ($piped) {{ $OutputEncoding = [Text.Encoding]::UTF8; $piped | {call} }} else {{ {call} }}"
    exit_silently = f"'{host.silence}'; exit 0" if host.silence else "exit 0"
    steps = [
        f"if (${{env:HOOKLINE}} -eq '0') {{ {exit_silently} }}",
        f"${{env:PATH}} += ';' + ${{env:USERPROFILE}} + '{_SAVED_PROGRAM_FOLDER}'",
        f"try {{ {call} }} catch {{}}",
        "switch ($LASTEXITCODE) { 0 { exit 0 } 3 { exit 2 } }",  # 3 is a denial
        f"cmd /d /c 'echo {_ADVICE} >&2'",
        f"exit {_status_without_answer(host, native)}",
    ]
    return "; ".join(steps)


def _cmd_prefix(host: Host, native: str, user: bool) -> str:
    """To cmd, a single quote is an ordinary character, and `rem` hides the rest. To the others, it is a `set`."""
    if "cmd" not in host.settings.windows_shells:
        return ""
    steps = [
        "(if .%HOOKLINE%==.0 exit 0)",
        "(set NoDefaultCurrentDirectoryInExePath=1)",  # or cmd would look in the project first
        f"(hookline.exe {' '.join(arguments(host, native, user))} && exit 0)",
        "(if errorlevel 3 if not errorlevel 4 exit 2)",
        f"(echo {_ADVICE} >&2)",
        f"exit {_status_without_answer(host, native)}",
    ]
    return f"set hl ' >nul 2>nul & {' & '.join(steps)} & rem '; "


def _status_without_answer(host: Host, native: str) -> int:
    """2 denies a tool call. 1 lets any other event go on, with a warning."""
    event = host.event_for(native)
    assert event
    return 2 if EVENTS[event].fails_closed else 1
