"""Build events and run a project's hooks on them, with no agent: for pytest, and for `hookline fire`.

from hookline.base import system
from hookline.testing import event, fire

def test_force_push_is_denied():
    assert fire(event(shell="git push -f")).decision == "deny"
"""

import os
from collections.abc import Mapping
from typing import Any, cast

from hookline import hosts
from hookline.base import system
from hookline.base.errors import HooklineError, suggest
from hookline.base.store import Store
from hookline.config.match_keys import check_event_name
from hookline.engine.chain import Engine
from hookline.engine.deadlines import Deadlines
from hookline.hosts import mentions, tool_calls
from hookline.hosts.base import Incoming
from hookline.model import derived
from hookline.model.event import Event, HookEvent
from hookline.model.event_types import TOOL_EVENTS, EventName
from hookline.model.tools import kind_of
from hookline.model.verdict import Verdict
from hookline.policy.discovery import find_project, is_set_up
from hookline.policy.project import Project

__all__ = ["event", "fire"]

SHELL_LANGUAGES = ("posix", "powershell", "cmd")
PathLike = str | os.PathLike[str]
_CALL_FIELDS = ("tool_name", "host_tool_name", "tool_input", "cwd", "command", "shell_language", "named_files")
_EXIT_CODES = {"post-tool": 0, "on-error": 1}


def event(
    name: str = "pre-tool",
    *,
    shell: str | None = None,
    file: PathLike | None = None,
    read: PathLike | None = None,
    tool: str | None = None,
    input: Mapping[str, Any] | None = None,
    content: str = "",
    output: str | None = None,
    project_dir: PathLike | None = None,
    **fields: Any,
) -> HookEvent:
    """An event for running `shell`, writing `content` to `file`, reading `read`, or calling `tool` with `input`.

    `output` is the result. Any other field of `Event` can be given too, such as `prompt`, `host` or
    `shell_language`. The project is by default the one that the current folder is in.
    """
    _check_names(name, fields)
    root = os.path.realpath(project_dir or find_project(".") or ".")
    cwd = _joined(root, fields.pop("cwd", root))
    values: dict[str, Any] = {"host": "claude", "session_id": f"test-{os.urandom(4).hex()}"}
    if shell is not None:
        is_powershell = fields.get("shell_language") == "powershell"
        tool_name = "PowerShell" if is_powershell and fields.get("host", "claude") == "claude" else "Bash"
        values.update(tool_name=tool_name, tool_input={"command": shell}, exit_code=_EXIT_CODES.get(name))
    elif file is not None:
        values.update(tool_name="Write", tool_input={"file_path": _joined(cwd, file), "content": content})
    elif read is not None:
        values.update(tool_name="Read", tool_input={"file_path": _joined(cwd, read)})
    elif tool is not None:
        values.update(_tool_call(tool, input or {}, fields.get("host", "claude"), root, cwd))
        cwd = values.pop("cwd")
    elif name == "session-start":
        values.update(source="startup")
    elif name == "pre-prompt":
        values.update(named_files=mentions.files(fields.get("prompt", ""), cwd))
    if output is not None:
        values.update(tool_response=output if shell is None else tool_calls.shell_response(output))
    if "tool_name" in values and name not in TOOL_EVENTS:
        raise HooklineError(f"{name} is not about a tool. A command or a file goes with {', '.join(TOOL_EVENTS)}.")
    return derived.complete(HookEvent(cast(EventName, name), project_dir=root, cwd=cwd, **(values | fields)))


def _joined(folder: str, path: PathLike) -> str:
    return os.path.join(folder, system.native_path(os.fspath(path)))


def _tool_call(tool: str, arguments: Mapping[str, Any], host_name: str, root: str, cwd: str) -> dict[str, Any]:
    """The call as an agent would send it. A tool that has no name of Hookline's is looked up among the agent's."""
    host = hosts.load(host_name if kind_of(tool) == "other" else "claude")
    payload = {"tool_name": tool, "tool_input": dict(arguments), "cwd": cwd}
    incoming = Incoming("", payload, host.name, root, "", Store(os.devnull))
    calls = tool_calls.decode(incoming, host.tools, "pre-tool").events
    if len(calls) != 1:
        raise HooklineError(f"Hookline judges this {tool} call as {len(calls)} calls. Try each file with its own call.")
    return {key: value for key, value in vars(calls[0]).items() if key in _CALL_FIELDS}


def fire(event: Event) -> Verdict:
    """What all the hooks of the event's project say to it, combined. Background hooks are left out."""
    if not is_set_up(event.project_dir):
        raise HooklineError(f"{event.project_dir} has no .hookline/. Pass project_dir= to event().")
    deadlines = Deadlines()
    return Project(event.project_dir, deadlines).judge(event, Engine(deadlines)).verdict


def _check_names(name: str, fields: dict[str, Any]) -> None:
    known = sorted(HookEvent.field_names)
    mistakes = list(check_event_name(name))
    mistakes += [f'an event has no "{key}". {suggest(key, known)}' for key in fields if key not in known]
    language = fields.get("shell_language", "posix")
    if language not in SHELL_LANGUAGES:
        mistakes.append(f'"{language}" is no shell language. {suggest(language, SHELL_LANGUAGES)}')
    if mistakes:
        raise HooklineError(" ".join(mistakes))
