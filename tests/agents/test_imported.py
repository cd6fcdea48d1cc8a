"""The same hook under a real agent, first in that agent's own settings and then imported."""

import json
import re
import sys

import pytest

from tests.agents.rig import Agent
from tests.sandbox import Sandbox

pytestmark = pytest.mark.real

# It records its input and its folder, and gives the reply in the file that its argument names. An agent starts an
# event's hooks at once, and may end them all at the first block, so there it waits for the others to record theirs.
HOOK = """
import json, os, sys, time
from pathlib import Path
payload, name = json.load(sys.stdin), sys.argv[1]
here = os.path.dirname(os.path.abspath(__file__))
with open(f"{here}/{name}.log", "a+") as log:
    log.write(json.dumps({"folder": os.getcwd(), **payload}) + "\\n")
    log.seek(0)
    runs = len(log.readlines())
with open(f"{here}/{name}.json") as file:
    reply = json.load(file)
others = [Path(here, f"{other}.log") for other in reply.pop("beside")]
is_imported = "project_dir" in payload
while reply and not is_imported:
    if all(log.exists() and log.read_text().count("\\n") >= runs for log in others):
        break
    time.sleep(0.01)
if runs > reply.pop("times", runs):
    sys.exit()
if "status" in reply:
    print(reply["stderr"], file=sys.stderr)
    sys.exit(reply["status"])
print(reply.get("text") or json.dumps(reply))
"""
HOOKLINES_FIELDS = {"event", "host", "project_dir", "tool_kind", "commands", "paths", "exit_code", "raw"}
HOOKLINES_FIELDS |= {"urls", "response_tokens", "duration_ms"}
VARYING_FIELDS = {"session_id", "prompt_id", "turn_id", "agent_id", "timestamp", "sessionId", "transcriptPath"}
VARYING_FIELDS |= {"transcript_path", "agent_transcript_path", "tool_response", "toolResult", "permission_suggestions"}
TOUCH = ("touch a", "touch b")
STOP = {"continue": False, "stopReason": "SAID-STOP"}
BLOCK = {"decision": "block", "reason": "SAID-NO"}
EXIT_2 = {"status": 2, "stderr": "SAID-NO"}
NEW_INPUT = {"command": "touch c"}


def specific(event, **fields):
    return event, {"hookSpecificOutput": {"hookEventName": event, **fields}}


def permission(**decision):
    return specific("PermissionRequest", decision=decision)


def case(*hooks, steps=TOUCH, **options):
    return hooks, steps, options


def only_if(*rules, event="PreToolUse"):
    return [(event, {}, {"entry": {"if": rule}}) for rule in rules]


LABELS = {"entry": {"name": "first", "comment": "A note", "_comment": "Another"}}
LINES = (
    *("touch a", "touchy", "ls && X=1 timeout 5 touch 'a' > c", "/usr/bin/touch b", "sh -c 'touch a'", "ls $UNSET"),
    *("echo 'touch a' $HOME", "$(echo ls) a", "f() { touch a; }; f", "touch ~/a", "echo b | xargs touch"),
)
FILES = [("Write", {"file_path": name, "content": "x"}) for name in ("x.ts", "src/d/y.TS", "lib/src/z.md")]
CLAUDE = {
    "if for a line": case(
        *only_if("Bash", "Write", "Bash(touch *)", "Bash(touch*)", "Bash(touch a:*)", "Bash(touch ~/a)", "Bash(X=1 *)"),
        *only_if("Bash(touch *)", event="PostToolUse"),
        steps=LINES,
    ),
    "if for a file": case(
        *only_if("Write(*.ts)", "Edit(*.ts)", "Write(src/**)", "Write(/src/**)", "Write(src)", "Write(*/src/*)"),
        steps=(*FILES, "cd lib", ("Write", {"file_path": "src/w.md", "content": "x"})),
    ),
    "labels": case(("PreToolUse", EXIT_2, LABELS)),
    "session text": case(("SessionStart", {"text": "SAID-TEXT"})),
    "session context": case(specific("SessionStart", additionalContext="SAID-CONTEXT")),
    "session exit 2": case(("SessionStart", EXIT_2), ("SessionEnd", EXIT_2), ("SessionStart", STOP)),
    "session key of its own": case(specific("SessionStart", initialUserMessage="MAINPROMPT SAID-FIRST")),
    "prompt context": case(("UserPromptSubmit", {"text": "SAID-TEXT"}), ("UserPromptSubmit", {"suppressOutput": True})),
    "prompt block": case(("UserPromptSubmit", BLOCK), ("UserPromptSubmit", {})),
    "prompt exit 2": case(("UserPromptSubmit", EXIT_2)),
    "prompt halt": case(("UserPromptSubmit", STOP)),
    "tool deny": case(specific("PreToolUse", permissionDecision="deny", permissionDecisionReason="SAID-NO")),
    "tool all run": case(("PreToolUse", EXIT_2), ("PreToolUse", {}), ("PreToolUse", BLOCK)),
    "tool ask": case(specific("PreToolUse", permissionDecision="ask")),
    "tool allow": case(
        specific("PreToolUse", permissionDecision="allow"),
        steps=("echo x > a", "X=1 env touch $(echo b) && ./../project/../../missing"),
        cautious=True,
    ),
    "tool approve": case(("PreToolUse", {"decision": "approve"}), cautious=True),
    "tool new input": case(specific("PreToolUse", updatedInput=NEW_INPUT), ("PreToolUse", {})),
    "tool context": case(
        specific("PreToolUse", additionalContext="SAID-CONTEXT"), ("PreToolUse", {"text": "SAID-NOT"})
    ),
    "tool message": case(("PreToolUse", {"systemMessage": "SAID-NOT"})),
    "tool failure": case(("PreToolUse", {"status": 1, "stderr": "broken"})),
    "tool halt": case(("PreToolUse", STOP)),
    "tool halt and deny": case(("PreToolUse", STOP | BLOCK)),
    "tool folder": case(("PreToolUse", {}), steps=("mkdir sub && cd sub", "touch ../a")),
    "permission allow": case(permission(behavior="allow"), cautious=True),
    "permission new input": case(permission(behavior="allow", updatedInput=NEW_INPUT), cautious=True),
    "permission new rule": case(
        permission(
            behavior="allow", updatedPermissions=[{"type": "setMode", "mode": "acceptEdits", "destination": "session"}]
        ),
        cautious=True,
    ),
    "permission deny": case(permission(behavior="deny", message="SAID-NO"), cautious=True),
    "permission interrupt": case(permission(behavior="deny", message="SAID-NO", interrupt=True), cautious=True),
    "result new": case(
        specific("PostToolUse", updatedToolOutput={"stdout": "SAID-NEW", "stderr": "", "interrupted": False}),
        steps=("printf 'SAID-%s' OLD",),
    ),
    "result block": case(("PostToolUse", BLOCK), specific("PostToolUse", additionalContext="SAID-CONTEXT")),
    "result halt": case(("PostToolUse", STOP)),
    "failure": case(
        specific("PostToolUseFailure", additionalContext="SAID-CONTEXT"),
        ("PostToolUseFailure", EXIT_2),
        ("PostToolUse", {}),
        steps=("exit 3",),
    ),
    "stop seven times": case(("Stop", BLOCK | {"times": 7}), steps=()),
    "stop for ever": case(("Stop", EXIT_2), steps=()),
    "stop with work between": case(("Stop", BLOCK | {"times": 11}), steps=("true", None) * 12),
    "stop context": case((*specific("Stop", additionalContext="SAID-CONTEXT"), {"times": 1}), steps=()),
    "stop halt": case(("Stop", BLOCK), ("Stop", STOP), steps=()),
    "sub-agent": case(
        specific("SubagentStart", additionalContext="SAID-CONTEXT"),
        ("SubagentStop", BLOCK | {"times": 1}),
        steps="delegate",
    ),
    "compaction": case(("SessionStart", {"text": "To compact"}), ("PreCompact", BLOCK), steps=(), prompt="/compact"),
}
GEMINI = {
    "deny": case(("BeforeTool", {"decision": "deny", "reason": "SAID-NO", "times": 1}), ("AfterAgent", {})),
    "changes": case(
        specific("BeforeTool", tool_input={"command": "touch c; printf 'SAID-%s' OLD"}),
        ("AfterTool", {"decision": "deny", "reason": "SAID-NEW"}),
        ("BeforeAgent", {"text": "SAID-NOT"}),
        steps=("touch a",),
    ),
}
CODEX = {
    "labels": case(("PreToolUse", EXIT_2, LABELS)),
    "deny": case(("PreToolUse", EXIT_2 | {"times": 1}), ("SessionStart", {"text": "SAID-TEXT"})),
    "patch": case(
        ("PreToolUse", {}),
        ("PostToolUse", BLOCK),
        steps=[("apply_patch", "*** Begin Patch\n*** Add File: a\n+1\n*** Add File: b\n+2\n*** End Patch\n")],
    ),
}
COPILOT = {
    "deny": case(
        ("preToolUse", {"permissionDecision": "deny", "permissionDecisionReason": "SAID-NO", "times": 1}),
        ("postToolUse", {"modifiedResult": {"resultType": "success", "textResultForLlm": "SAID-NEW"}}),
        ("userPromptSubmitted", {"additionalContext": "SAID-CONTEXT"}),
        ("agentStop", BLOCK | {"times": 1}),
    ),
}
CASES = {"claude": CLAUDE, "gemini": GEMINI, "codex": CODEX, "copilot": COPILOT}


def register(box, host, hooks):
    script = box.write("../hook.py", HOOK)
    by_event = {}
    for number, (event, reply, *more) in enumerate(hooks):
        options = dict(*more)
        more_keys = options.pop("entry", {})
        options["beside"] = [f"hook{other}" for other, hook in enumerate(hooks) if hook[0] == event]
        box.write(f"../hook{number}.json", json.dumps(reply | options))
        handler = {
            **more_keys,
            "type": "command",
            "bash" if host == "copilot" else "command": f"{sys.executable} -I {script} hook{number}",
        }
        by_event.setdefault(event, []).append(handler if host == "copilot" else {"hooks": [handler]})
    files = {"copilot": ".github/hooks/team.json", "codex": ".codex/hooks.json"}
    version = {"version": 1} if host == "copilot" else {}
    return box.write(files.get(host, f".{host}/settings.json"), json.dumps({**version, "hooks": by_event}))


def effects(folder, host, hooks, steps, options, imported):
    folder.mkdir()
    box = Sandbox(folder)
    agent = Agent(host, box)
    settings = register(box, host, hooks)
    if imported:
        box.hookline("import")
        assert "hook.py" not in settings.read_text()
    run = agent.run(*(agent.delegate() if steps == "delegate" else steps), **options)
    box.stop_workers()
    inputs = {}
    for log in sorted(box.base.glob("hook*.log")):
        # Hookline ends a reason with the hook's name, and Copilot sends a stop's reason to the prompt's hooks.
        text = re.sub(r" \[hookline: [\w/-]+\]", "", log.read_text())
        rows = map(json.loads, text.replace(str(box.base), "").splitlines())
        inputs[log.name] = [
            {key: key in VARYING_FIELDS or value for key, value in row.items() if key not in HOOKLINES_FIELDS}
            for row in rows
        ]
    return {
        "files": {path.name for path in box.root.iterdir()} & set("abc"),
        "requests": (len(run.main), len(run.sub)),
        "the model read": set(re.findall(r"SAID-[A-Z]+", run.seen)),
        "the sub-agent read": set(re.findall(r"SAID-[A-Z]+", run.sub_seen)),
        "the hooks were given": inputs,
    }


@pytest.mark.parametrize(("host", "name"), [(host, name) for host, cases in CASES.items() for name in cases])
def test_an_imported_hook_has_the_same_effects(tmp_path, host, name):
    native = effects(tmp_path / "native", host, *CASES[host][name], imported=False)
    assert native["the hooks were given"]
    assert effects(tmp_path / "import", host, *CASES[host][name], imported=True) == native


def test_a_command_under_two_conditions_runs_for_each(bare):
    handlers = [{"type": "command", "command": "echo >> runs", "if": f"Bash({name} *)"} for name in ("touch", "ls")]
    bare.write(".claude/settings.json", json.dumps({"hooks": {"PreToolUse": [{"hooks": handlers}]}}))
    agent = Agent("claude", bare)
    agent.run("touch a; ls a")
    assert bare.read("runs") == "\n" * 2
    bare.hookline("import")
    agent.run("touch a; ls a")
    assert bare.read("runs") == "\n" * 4


def test_a_hook_of_both_the_user_and_the_project_runs_once(bare):
    settings = json.dumps({"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "echo >> runs"}]}]}})
    bare.write(".claude/settings.json", settings)
    bare.write("../home/.claude/settings.json", settings)
    agent = Agent("claude", bare)
    agent.run("true")
    assert bare.read("runs") == "\n"
    for arguments in ["import"], ["import", "--user"]:
        assert "Remove one of them" in bare.hookline(*arguments).stdout
    agent.run("true")
    assert bare.read("runs") == "\n" * 2


@pytest.fixture
def plugin(bare):
    guard = """
        import json, os, sys
        call = json.load(sys.stdin)["tool_input"]
        open(os.environ["CLAUDE_PROJECT_DIR"] + "/runs", "a").write(".")
        if "forbidden" in call.get("command", "") + call.get("file_path", ""):
            sys.exit(print("The plugin says no", file=sys.stderr) or 2)
    """
    bare.write("../market/watch/scripts/guard.py", guard)
    bare.write("../market/watch/.claude-plugin/plugin.json", '{"name": "watch"}')
    handler = {"type": "command", "command": f'{sys.executable} "${{CLAUDE_PLUGIN_ROOT}}/scripts/guard.py"'}
    hooks = {"hooks": {"PreToolUse": [{"matcher": "Bash|Write", "hooks": [handler]}]}}
    bare.write("../market/watch/hooks/hooks.json", json.dumps(hooks))
    return bare.base / "market/watch"


@pytest.mark.parametrize("host", ["claude", "gemini", "codex"])
def test_a_plugins_guard_blocks(bare, plugin, host):
    agent = Agent(host, bare)
    bare.hookline("init", "--host", host)
    bare.hookline("import", "--from", plugin)
    run = agent.run("touch forbidden", agent.write("forbidden.txt", "x"), "touch fine")
    assert [path.name for path in bare.root.glob("f*")] == ["fine"]
    assert run.seen.count("The plugin says no [hookline: imported/watch/guard]") == 2
    assert bare.read("runs") == "..."


def install_and_import(agent, plugin):
    bare = agent.sandbox
    listing = {"name": "market", "owner": {"name": "Test"}, "plugins": [{"name": "watch", "source": "./watch"}]}
    bare.write("../market/.claude-plugin/marketplace.json", json.dumps(listing))
    agent.command("plugin", "marketplace", "add", plugin.parent)
    agent.command("plugin", "install", "watch@market")
    hint = bare.hookline("import").stdout.partition("To import them: hookline ")[2].splitlines()[0]
    bare.hookline(*hint.split())


def test_a_plugin_that_claude_code_runs_itself_does_not_run_twice(bare, plugin):
    agent = Agent("claude", bare)
    install_and_import(agent, plugin)
    run = agent.run("touch forbidden")
    assert (bare.read("runs"), "The plugin says no" in run.seen, "[hookline:" in run.seen) == (".", True, False)
    agent.command("plugin", "disable", "watch@market")
    assert "[hookline: imported/watch/guard]" in agent.run("touch forbidden").seen
    assert bare.read("runs") == ".."


def test_an_installed_plugin_is_followed_through_an_update(bare, plugin):
    agent = Agent("claude", bare)
    bare.write("../market/watch/.claude-plugin/plugin.json", '{"name": "watch", "version": "1.0.0"}')
    bare.hookline("init", "--host", "gemini")
    install_and_import(agent, plugin)
    bare.write("../market/watch/.claude-plugin/plugin.json", '{"name": "watch", "version": "2.0.0"}')
    bare.write("../market/watch/scripts/guard.py", "import sys; sys.exit(print('Newer', file=sys.stderr) or 2)")
    agent.command("plugin", "update", "watch@market")
    assert bare.shell("ls", "gemini").reason == "Newer [hookline: imported/watch/guard]"
