"""Each agent gets exactly the reply that it obeys, and its habits stay hidden."""

import json

import pytest

from tests.sandbox import wait_for

NO = "No [hookline: guards.h]"


def specific(**fields):
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **fields}}


@pytest.mark.parametrize(
    ("host", "answer", "reply"),
    [
        ("claude", "deny('No')", specific(permissionDecision="deny", permissionDecisionReason=NO)),
        ("codex", "deny('No')", specific(permissionDecision="deny", permissionDecisionReason=NO)),
        ("gemini", "deny('No')", {"decision": "deny", "reason": NO}),
        ("cursor", "deny('No')", {"permission": "deny", "user_message": NO, "agent_message": NO}),
        ("gemini", "[deny('No'), context('Why')]", {"decision": "deny", "reason": f"{NO}\n\nWhy"}),
        ("codex", "deny('\\udc80')", specific(permissionDecision="deny", permissionDecisionReason="?" + NO[2:])),
        ("codex", "allow()", {}),
        ("gemini", "allow()", {}),
        ("cursor", "allow()", {}),
        ("claude", "rewrite(command='b')", specific(updatedInput={"command": "b"})),
        ("codex", "rewrite(command='b')", specific(permissionDecision="allow", updatedInput={"command": "b"})),
        ("cursor", "rewrite(command='b')", {"updated_input": {"command": "b"}}),
    ],
)
def test_replies_before_a_tool(both, host, answer, reply):
    both.handlers(f'hook("pre-tool", name="h")(lambda event: {answer})')
    got = both.shell("a", host)
    assert got.json == reply
    if "deny" in answer:  # it is also given in the way that survives other output before the JSON
        assert (got.code, json.dumps(got.stderr) in json.dumps(reply)) == (2, True)
    else:
        assert (got.code, got.stderr) == (0, "")


def test_cursors_other_replies(project):
    project.handlers("""
        hook("session-start")(lambda event: [context("Hi"), export(A="1"), warn("Mind")])
        hook("pre-prompt", name="h")(lambda event: deny("No"))
        hook("post-response", name="h")(lambda event: deny(event.response))
    """)
    assert project.shell("ls", "cursor").stdout == "{}"
    started = {"additional_context": "Hi\n\nTell the user: Mind", "env": {"A": "1"}}
    assert project.event("sessionStart", "cursor").json == started
    assert project.event("beforeSubmitPrompt", "cursor", prompt="x").json == {"continue": False, "user_message": NO}
    project.event("afterAgentResponse", "cursor", text="No")
    assert project.event("stop", "cursor", status="aborted").json == {}
    assert project.event("stop", "cursor", status="completed").json == {"followup_message": NO}
    assert project.event("beforeSubmitPrompt", "cursor", prompt=NO).json == {}


def test_a_bom_unknown_fields_and_unknown_events_are_fine(both):
    both.script("pre-tool/a.sh", "exit 2")
    call = both.payload("cursor", "preToolUse", tool_name="Shell", tool_input={"command": "ls"}, cwd="", novel=[{}])
    assert both.send("cursor", "preToolUse", b"\xef\xbb\xbf" + json.dumps(call).encode()).reason.startswith("The hook")
    assert both.send("claude", "PreToolUse", {"hook_event_name": "SomethingNew"}).silent


def test_cursor_running_claudes_entry(both):
    both.record("pre-tool")
    both.script("pre-tool/no.sh", "grep -q make || exit 0; exit 2")

    def through_claude(line):
        call = both.payload("cursor", "preToolUse", tool_name="Shell", tool_input={"command": line})
        return both.send("claude", "PreToolUse", call)

    assert (through_claude("make").json, both.recorded()) == ({}, [])  # its own entry will do it
    (both.root / ".cursor/hooks.json").unlink()
    assert [through_claude("make").json.get("permission") for _ in range(3)] == ["deny"] * 3
    through_claude("ls")
    through_claude("ls")  # from settings.local.json
    assert [row["host"] for row in both.recorded() if row["tool_input"]["command"] == "ls"] == ["cursor"]


def test_geminis_session_ends_once_and_again_after_a_resume(both):
    both.record("session-end")
    for native in "SessionEnd", "SessionEnd", "SessionEnd", "SessionStart", "SessionEnd":
        both.event(native, "gemini")
    wait_for(lambda: len(both.recorded()) >= 2)  # the reply does not wait long for these hooks
    assert len(both.recorded()) == 2


def test_claudes_task_notifications_are_not_prompts(project):
    project.script("pre-prompt/a.sh", "exit 2")
    assert project.prompt("<task-notification>done</task-notification>").silent


def test_a_sub_agent_that_no_tool_call_started_gets_its_context_too(both):
    both.script("subagent-start/a.sh", "echo Brief")
    assert both.tool("Agent", {"prompt": "Go", "model": "x"}).input == {"prompt": "Go\n\nBrief", "model": "x"}
    assert both.event("SubagentStart", agent_id="1").silent
    assert both.event("SubagentStart", agent_id="2").context == "Brief"


def test_a_patch_reaches_a_script_once_for_each_file(both):
    both.record("pre-tool")
    patch = (
        "*** Begin Patch\n*** Add File: new file.txt\n+one\n+*** Add File: not-this\n"
        "*** Update File: a.py\n*** Move to: ../b.py\n@@\n keep\n-old\n+new\n*** Delete File: /tmp/c\r\n*** End Patch"
    )
    both.tool("apply_patch", {"command": patch}, "codex", cwd=f"{both.root}/src")
    assert [(row["tool_name"], row["tool_input"]) for row in both.recorded()] == [
        ("Write", {"file_path": f"{both.root}/src/new file.txt", "content": "one\n*** Add File: not-this\n"}),
        ("Edit", {"file_path": f"{both.root}/src/a.py", "old_string": "", "new_string": ""}),
        ("Edit", {"file_path": f"{both.root}/b.py", "old_string": "old", "new_string": "new"}),
        ("Write", {"file_path": "/tmp/c", "content": "", "deleted": True}),
    ]


def test_codexs_exit_code_is_waited_for(both):
    both.record("on-error")
    row = json.dumps({"payload": {"type": "item_completed", "item": {"id": "c1", "exit_code": 9}}})
    transcript = both.write("transcript.jsonl", '{"payload": {"type": "function_call", "call_id": "c1"}}\n' + row[:20])
    # The row is finished just before Hookline's second look at the file. A timer could be too early or too late.
    both.handlers(f"""
        import itertools, sys
        looks = itertools.count(1)

        @sys.addaudithook
        def finish_the_row(action, details):
            if action == "open" and details[:2] == ({str(transcript)!r}, "r") and next(looks) == 2:
                with open(details[0], "a") as file:
                    file.write({row[20:]!r})
    """)
    both.shell("false", "codex", event="post-tool", tool_use_id="c1", transcript_path=str(transcript), tool_response="")
    assert both.recorded()[0]["exit_code"] == 9


def test_claudes_tokens_are_those_of_this_turn_with_each_message_once(project):
    def said(message, tokens):
        return {"type": "assistant", "message": {"id": message, "usage": {"output_tokens": tokens}}}

    def user(turn):
        return {"type": "user", "promptId": turn, "timestamp": "2020-01-01T00:00:00.000Z"}

    rows = [user("old"), said("a", 1000), user("new"), said("b", 1), said("b", 20), user("new"), said("c", 3)]
    transcript = project.write("transcript.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
    project.record("post-response")
    project.event("Stop", prompt_id="new", transcript_path=str(transcript))
    assert project.recorded()[0]["response_tokens"] == 23
