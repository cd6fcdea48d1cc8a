"""Every captured payload decodes, to the events that it should."""

import json
from fnmatch import fnmatch
from pathlib import Path

import pytest

from hookline import hosts
from hookline.base.store import Store
from hookline.hooks import script_input
from hookline.hosts.base import Incoming
from hookline.model import derived

PAYLOADS = Path(__file__).with_name("payloads")
BEFORE, AFTER, FAILED, SPAWN = "pre-tool", "post-tool", "post-tool on-error", "pre-tool subagent-start"

# The first glob that fits a payload's name gives its events. A payload that none fits gives no event.
EXPECTED = {
    "claude/SubagentStop-?": "",
    "codex/UserPromptSubmit-in-subagent": "",
    "codex/Post*exit3*": AFTER,  # the exit code is in a transcript, which is not here
    "copilot/UserPromptSubmit-subagent": "",
    "copilot/Stop-subagent*": "",
    "gemini/AfterTool-complete_task": "",
    "gemini/BeforeTool-complete_task": "subagent-stop",
    "gemini/PreCompress-auto": "",
    "gemini/PreCompress-manual": "pre-compact session-start",
    "cursor/preCompact": "pre-compact session-start",
    "cursor/beforeMCPExecution": BEFORE,
    "cursor/subagentStart": "",
    "qwen/UserPromptSubmit-*": "",
    "qwen/PreToolUse-agent": BEFORE,
    "opencode/chat.message": "pre-prompt",
    "opencode/tool.execute.before-task": SPAWN,
    "opencode/tool.execute.before*": BEFORE,
    "opencode/tool.execute.after*exit3": FAILED,
    "opencode/tool.execute.after*": AFTER,
    "opencode/event.*tool-error": FAILED,
    "opencode/event.session.created": "session-start",
    "opencode/event.session.idle": "post-response",
    "opencode/event.permission.asked": "notification",
    "*/PreToolUse-*spawn_agent*": SPAWN,
    "*/PreToolUse-Agent": SPAWN,
    "*/BeforeTool-invoke_agent": SPAWN,
    "*/[Pp]reToolUse*": BEFORE,
    "*/BeforeTool*": BEFORE,
    "*/[Pp]ostToolUseFailure*": FAILED,
    "*/Post*exit3": FAILED,
    "*/AfterTool*exit3": FAILED,
    "*/AfterTool*missing": FAILED,
    "*/[Pp]ostToolUse*": AFTER,
    "*/AfterTool*": AFTER,
    "*/[Ss]essionStart*": "session-start",
    "*/[Ss]essionEnd*": "session-end",
    "*/UserPromptSubmit*": "pre-prompt",
    "*/BeforeAgent*": "pre-prompt",
    "*/beforeSubmitPrompt": "pre-prompt",
    "*/StopFailure*": "",
    "*/[Ss]top*": "post-response",
    "*/AfterAgent*": "post-response",
    "*/SubagentStart*": "subagent-start",
    "*/[Ss]ubagentStop*": "subagent-stop",
    "*/PermissionRequest*": "permission-request",
    "*/PreCompact*": "pre-compact",
    "*/Notification*": "notification",
}


@pytest.fixture
def decode(bare, monkeypatch):
    monkeypatch.setattr("hookline.hosts.transcript.PATIENCE", 0)

    def decode(name):
        host, payload = hosts.load(name.split("/")[0]), json.loads((PAYLOADS / f"{name}.json").read_text())
        native = payload.get("hook_event_name") or payload.get("type") or name.split("/")[1].split("-")[0]
        if native not in host.events:
            return []
        incoming = Incoming(native, payload, host.name, "/project", "s", Store(f"{bare.home}/memory.json"))
        decoded = host.decode(incoming)
        events = map(derived.complete, decoded.events)
        return [event for event in events if decoded.happened(event) and not event.only_for_imported]

    return decode


@pytest.mark.parametrize("name", sorted(f"{file.parent.name}/{file.stem}" for file in PAYLOADS.glob("*/*.json")))
def test_each_payload_gives_its_events(decode, name):
    events = decode(name)
    assert " ".join(event.name for event in events) == next((v for k, v in EXPECTED.items() if fnmatch(name, k)), "")
    for event in events:
        assert json.loads(json.dumps(script_input.payload(event)))["cwd"].startswith("/project")


WRITE = {"tool_name": "Write", "writes": ("/project/a.txt",), "content": "one\n"}
EDIT = {"tool_name": "Edit", "writes": ("/project/a.txt",), "content": "two"}
READ = {"tool_kind": "read", "reads": ("/project/a.txt",)}
EXIT_3 = {"tool_kind": "shell", "exit_code": 3, "command": "echo out; echo err >&2; exit 3"}


@pytest.mark.parametrize(
    ("name", "values"),
    {
        "claude/PreToolUse-Write": WRITE,
        "codex/PreToolUse-apply_patch": WRITE,
        "gemini/BeforeTool-write_file": WRITE,
        "cursor/preToolUse-Write-reported": WRITE,
        "copilot/PreToolUse-Write": WRITE,
        "qwen/PreToolUse-write_file": WRITE,
        "opencode/tool.execute.before-write": WRITE,
        "qwen/PreToolUse-edit": EDIT,
        "opencode/tool.execute.before-edit": EDIT,
        "qwen/PostToolUseFailure-run_shell_command-exit3": EXIT_3,
        "opencode/tool.execute.after-bash-exit3": EXIT_3,
        "claude/PreToolUse-Edit": EDIT,
        "codex/PreToolUse-apply_patch-2": EDIT,
        "gemini/BeforeTool-replace": EDIT,
        "copilot/PreToolUse-Edit": EDIT,
        "copilot/PreToolUse-Edit-patch": {"writes": ("/project/p.txt",), "content": "hi\n"},
        "claude/PreToolUse-Read": READ,
        "gemini/BeforeTool-read_file": READ,
        "cursor/preToolUse-Read-reported": READ,
        "copilot/PreToolUse-Read": READ,
        "claude/PostToolUseFailure-Bash-exit3": EXIT_3,
        "gemini/AfterTool-run_shell_command-exit3": EXIT_3,
        "copilot/PostToolUse-Bash-exit3": EXIT_3,
        "codex/PostToolUse-Bash-exit3": {"exit_code": None},
        "gemini/AfterTool-run_shell_command": {"exit_code": 0, "error": ""},
        "cursor/postToolUse-Shell": {"exit_code": 0, "command": "echo hello"},
        "cursor/preToolUse-Shell-reported": {"cwd": "/project", "command": "echo hello"},
        "cursor/stop-reported": {"response_tokens": 22, "duration_ms": None},
        "claude/PostToolUse-mcp": {"tool_kind": "mcp"},
        "claude/Stop-active": {"response": "second answer", "repeated": True, "response_tokens": None},
        "gemini/BeforeAgent": {"prompt": "MAINPROMPT go"},
        "gemini/BeforeTool-invoke_agent": {"agent_type": "generalist", "prompt": "SUBPROMPT go"},
        "codex/PreToolUse-collaborationspawn_agent-codemode": {"prompt": "work @@child@@"},
        "copilot/SessionStart": {"source": "startup"},
    }.items(),
)
def test_values_are_the_same_on_every_agent(decode, name, values):
    event = decode(name)[-1]
    assert {key: getattr(event, key) for key in values} == values
