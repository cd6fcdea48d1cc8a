"""Verdicts are fitted to what each agent can do."""

import pytest


def test_no_objection_is_never_sent_as_allow(both):
    both.handlers('hook("pre-tool")(lambda event: None)')
    both.script("pre-tool/fine.sh", "exit 0")
    for host in "claude", "codex", "gemini", "cursor":
        assert both.shell("ls", host).silent


def test_a_rewrite_that_the_agent_cannot_apply_is_a_denial(both):
    both.handlers('hook("pre-tool", tool="write")(lambda event: rewrite(content="better"))')
    reply = both.tool("apply_patch", {"command": "*** Begin Patch\n*** Add File: a\n+x\n*** End Patch"}, "codex")
    assert reply.decision == "deny"
    assert '"content": "better"' in reply.reason


@pytest.mark.parametrize("native", ["Stop", "SubagentStop"])
def test_a_stop_is_denied_three_times_and_then_released_visibly(both, native):
    both.handlers('for name in "post-response", "subagent-stop": hook(name)(lambda event: deny("Not yet"))')
    replies = [both.event(native, agent_type="x") for _ in range(5)]
    assert [reply.decision for reply in replies] == ["deny", "deny", "deny", "", "deny"]
    assert "Still open: Not yet" in replies[3].warning


def test_a_new_prompt_restarts_the_count_of_denials(both):
    both.handlers('hook("post-response")(lambda event: deny("Not yet"))')
    for _ in range(3):
        both.event("Stop")
    both.prompt()
    assert both.event("Stop").decision == "deny"
