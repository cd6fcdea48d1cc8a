"""Hooks at the end of a session, which the agent does not wait for."""

from tests.sandbox import wait_for


def test_session_end_hooks_finish_after_the_agent_has_its_reply(both):
    both.script("session-end/slow.sh", "until [ -e go ]; do sleep 0.05; done; touch done")
    assert both.event("SessionEnd", "codex").silent
    both.write("go", "")
    wait_for((both.root / "done").exists)


def test_a_failure_at_session_end_is_told_to_the_next_session(both):
    both.script("session-end/bad.sh", "exit 5")
    both.event("SessionEnd")
    wait_for(lambda: "session-end/bad.sh failed: it exited with 5" in both.event("SessionStart").warning)
    assert both.event("SessionStart").silent
