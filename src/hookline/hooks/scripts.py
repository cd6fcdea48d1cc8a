"""Run a script hook: what it is given, and what its exit status means."""

from __future__ import annotations

import json
import os
import re
from typing import Any

from hookline.base import process
from hookline.base.errors import HooklineError
from hookline.base.process import Finished
from hookline.hooks import script_replies
from hookline.hooks.interpreters import interpreter, is_shell
from hookline.model.event import STOP_EVENTS, TOOL_EVENTS, Event
from hookline.model.verdict import SILENCE, Verdict, deny, warn

# Scripts are spoken to in Claude Code's terms, so that the many written for it run on every agent.
EVENT_NAMES = {
    "session-start": "SessionStart",
    "pre-prompt": "UserPromptSubmit",
    "pre-tool": "PreToolUse",
    "post-tool": "PostToolUse",
    "on-error": "PostToolUseFailure",
    "post-response": "Stop",
    "subagent-start": "SubagentStart",
    "subagent-stop": "SubagentStop",
    "pre-compact": "PreCompact",
    "notification": "Notification",
    "session-end": "SessionEnd",
}
SOURCE_KEYS = {
    "session-start": "source",
    "pre-compact": "trigger",
    "notification": "notification_type",
    "session-end": "reason",
}


def run(file: str, event: Event, scorpiox: bool) -> Verdict:
    words = interpreter(file)
    done, exported = start([*words, file], event, scorpiox, is_shell(words))
    stderr = done.stderr.strip()
    if done.code == 0:
        return script_replies.read(done.stdout, event).merge(warn(stderr)).merge(exported)
    if done.code == 2 and not _is_accident(stderr, file):
        return deny(stderr or done.stdout.strip())
    raise failure(done)


def start(
    argv: list[str], event: Event, scorpiox: bool = False, shell_script: bool = False
) -> tuple[Finished, Verdict]:
    """Run a program on the event, and return also a verdict that holds what it exported."""
    env = environment(event, scorpiox)
    stdin = json.dumps(payload(event), ensure_ascii=False, separators=(",", ":")).encode(errors="replace") + b"\n"

    def execute(argv: list[str]) -> Finished:
        return process.run(argv, cwd=event.work_dir, env=env, stdin=stdin, timeout=event.timeout)

    if event.name != "session-start":
        return execute(argv), SILENCE
    from hookline.hooks import exports

    return exports.capture(execute, argv, shell_script, env)


def payload(event: Event) -> dict[str, Any]:
    told: dict[str, Any] = {
        "hook_event_name": EVENT_NAMES[event.name],
        "session_id": event.session_id,
        "transcript_path": event.transcript_path,
        "cwd": event.cwd,
    }
    optional = ("agent_id", "agent_type", "prompt", "message", "error")
    told |= {key: value for key in optional if (value := getattr(event, key))}
    if "permission_mode" in event.raw:
        told["permission_mode"] = event.raw["permission_mode"]
    if event.name in SOURCE_KEYS:
        told[SOURCE_KEYS[event.name]] = event.source
    if event.name in STOP_EVENTS:
        told |= {"stop_hook_active": event.repeated, "last_assistant_message": event.response}
    if event.name in TOOL_EVENTS:
        told |= {"tool_name": event.tool_name, "tool_input": event.tool_input, "tool_use_id": event.tool_use_id}
    if event.name in ("post-tool", "on-error"):
        told["tool_response"] = event.tool_response
    return told | {
        "event": event.name,
        "host": event.host,
        "project_dir": event.project_dir,
        "tool_kind": event.tool_kind,
        "commands": [{"argv": command.argv, "cwd": command.cwd} for command in event.commands if command.argv],
        "paths": event.paths,
        "exit_code": event.exit_code,
        "response_tokens": event.response_tokens,
        "duration_ms": event.duration_ms,
        "raw": event.raw,
    }


def environment(event: Event, scorpiox: bool = False) -> dict[str, str]:
    values = {
        "EVENT": event.name,
        "HOST": event.host,
        "SESSION_ID": event.session_id,
        "PROJECT_DIR": event.project_dir,
        "TOOL_NAME": event.tool_name,
        "EXIT_CODE": event.exit_code,
        "RESPONSE_TOKENS": event.response_tokens,
        "DURATION_MS": event.duration_ms,
    }
    texts = {name: "" if value is None else str(value) for name, value in values.items()}
    env = {"PYTHONUTF8": "1", **os.environ, "CLAUDE_PROJECT_DIR": event.project_dir, "PWD": event.work_dir}
    env |= {f"HOOKLINE_{name}": text for name, text in texts.items()}
    if scorpiox:
        texts |= {"CWD": event.cwd, "HOOKS_DIR": f"{event.project_dir}/.scorpiox/hooks"}
        if event.tool_kind == "shell":
            texts["TOOL_NAME"] = "scorpiox-bash"
        env |= {f"SX_{name}": text for name, text in texts.items()}
    return env


def failure(done: Finished) -> HooklineError:
    ending = f"exited with {done.code}" if done.code > 0 else f"was killed by signal {-done.code}"
    said = (done.stderr.strip() or done.stdout.strip())[-2000:]
    return HooklineError(f"it {ending}: {said}" if said else f"it {ending}")


def _is_accident(stderr: str, file: str) -> bool:
    """Shells, Python and argparse all exit with 2 on their own errors. As a denial, that would block every prompt."""
    last = stderr.rpartition("\n")[2]
    return bool(
        (last.startswith(f"{file}:") and re.match(r": ?(line )?\d+: ", last[len(file) :]))
        or ": can't open file " in last
        or (stderr.startswith("usage: ") and ": error: " in last)
    )
