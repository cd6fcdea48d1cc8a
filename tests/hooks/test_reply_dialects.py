"""A script that was written for any agent means what it says, and a key that nobody knows is named."""

import json

import pytest


def replying(project, event, reply):
    project.script(f"{event}/a.sh", f"cat <<'END'\n{json.dumps(reply)}\nEND")


@pytest.mark.parametrize(
    ("reply", "decision"),
    [
        ({"permission": "deny", "agent_message": "Why", "user_message": "Other"}, "deny"),
        ({"permission": "ask", "userMessage": "Why", "continue": True}, "ask"),
        ({"decision": "deny", "reason": "Why"}, "deny"),
        ({"permissionDecision": "deny", "permissionDecisionReason": "Why"}, "deny"),
        ({"hookSpecificOutput": {"blockToolExecution": True, "additionalContext": "Why"}}, "deny"),
        ({"decision": "block", "context_update": "Why"}, "deny"),
    ],
)
def test_a_decision(project, reply, decision):
    replying(project, "pre-tool", reply)
    answer = project.shell("ls")
    assert (answer.decision, answer.reason) == (decision, "Why [hookline: pre-tool/a.sh]")
    assert (answer.warning, answer.context) == ("", "")


@pytest.mark.parametrize(
    "reply",
    [
        {"updated_input": {"command": "ls -a"}},
        {"modifiedArgs": {"command": "ls -a"}},
        {"hookSpecificOutput": {"tool_input": {"command": "ls -a"}}},
    ],
)
def test_a_rewrite(project, reply):
    replying(project, "pre-tool", reply)
    assert project.shell("ls").input == {"command": "ls -a"}


def test_cursors_other_replies(project):
    replying(project, "post-response", {"followup_message": "Go on"})
    replying(project, "pre-prompt", {"continue": False, "user_message": "Not now"})
    replying(project, "session-start", {"additional_context": "Hello", "env": {"STAGE": "dev"}})
    project.script("pre-tool/b.sh", 'echo "$STAGE" >&2; exit 2')
    assert project.event("Stop").reason.startswith("Go on")
    assert project.prompt().reason.startswith("Not now")
    assert project.event("SessionStart", source="startup").context == "Hello"
    assert project.shell("ls").reason.startswith("dev")


@pytest.mark.parametrize("reply", [{"block": True}, {"continue": True, "hookSpecificOutput": {"block": True}}])
def test_an_unknown_key_is_named_once_in_a_session(project, reply):
    replying(project, "pre-tool", reply)
    assert '.hookline/hooks/pre-tool/a.sh has "block"' in project.shell("ls").warning
    assert project.shell("ls").silent
    assert '"block"' in project.shell("ls", session_id="another").warning


def test_a_script_that_prints_its_own_input_says_nothing(project):
    project.script("pre-tool/a.sh", "cat")
    assert project.shell("ls").silent


def test_a_denial_in_another_dialect_that_is_cut_short_is_a_failure(project):
    project.script("pre-tool/a.sh", """echo '{"permission": "deny"'""")
    assert "its reply is not valid JSON" in project.shell("ls").reason
