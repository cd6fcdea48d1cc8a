"""The tasks pack: give each agent and sub-agent its task, the task's status and the specs that apply.

It reads and writes the same files as Trellis. The modules fall into these groups:

- The hooks: `overview`, `hint`, `subagents`, `spec_injection` and `shell_session`.
- The commands: `cli` and `cli_helpers` for `hookline task`, `install` for `init`, and `checks` for `test` and `doctor`.
- The text for the model: `bundle`, `briefs`, `git_status`, `spec_indexes`, `host_markers`, `truncation` and
  `reporting`.
- The file formats: `workflow`, `settings`, `tasks`, `manifest`, `specs`, `developer` and `sessions` each read one, from
  the folder that `workspace` finds. `lifecycle` writes them.
- Sharing a project with Trellis's own hooks: `trellis_version`, `trellis_hooks` and `trellis_changes`.
"""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any

from hookline import Event, Pack, Verdict, hook, lazy
from hookline.packs.tasks.options import Options, roles_by_agent_type

_HOSTS_THAT_HOLD_EDITS = ["codex", "opencode"]  # where Trellis 0.7 shows a spec before the edit, and not after it


def _lazy(module: str, function: str) -> Callable[..., Any]:
    """Import a module of this pack on first use, so that a one-shot call imports only what its event needs."""
    return lazy(f"{__name__}.{module}", function)


def _is_switched_off() -> bool:
    """Trellis sets these for the agents that it starts itself, which get their context in another way."""
    return os.environ.get("TRELLIS_HOOKS") == "0" or os.environ.get("TRELLIS_DISABLE_HOOKS") == "1"


def _add_hook(name: str, event_name: str, handler: Callable[[Event], Verdict | None], **match_keys: Any) -> None:
    def run_unless_off(event: Event) -> Verdict | None:
        if _is_switched_off():
            return None
        return handler(event)

    # These hooks only add context, so a failure in one must not block the agent.
    hook(event_name, name=name, on_failure="warn", **match_keys)(run_unless_off)


def hooks(project_dir: str, options: Options) -> None:
    roles = roles_by_agent_type(options)
    send_bundle = _lazy("subagents", "send_bundle")
    _add_hook("overview", "session-start", _lazy("overview", "send_overview"))
    _add_hook("hint", "pre-prompt", _lazy("hint", "send_hint"))
    _add_hook("subagent", "subagent-start", lambda event: send_bundle(event, roles))
    _add_hook("specs", "post-tool", _lazy("spec_injection", "send_specs"))
    _add_hook(
        "specs", "pre-tool", _lazy("spec_injection", "hold_first_edit"), tool="write", host=_HOSTS_THAT_HOLD_EDITS
    )
    _add_hook("specs", "session-start", _lazy("spec_injection", "forget_sent_specs"))
    _add_hook("specs", "subagent-start", _lazy("spec_injection", "record_subagent_start"))
    _add_hook("specs", "pre-prompt", _lazy("spec_injection", "record_subagent_end"))
    _add_hook("bridge", "session-start", _lazy("shell_session", "export_session_key"))
    _add_hook("bridge", "pre-tool", _lazy("shell_session", "add_session_key_to_command"), tool="shell")


pack = Pack(
    hooks=hooks,
    options=Options,
    detect=_lazy("workspace", "is_trellis_project"),
    install=_lazy("install", "install"),
    checks=_lazy("checks", "check_project"),
    commands=_lazy("cli", "commands"),
)
