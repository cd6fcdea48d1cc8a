"""A hook that starts an agent does not set itself off again."""

import shlex

import pytest

from tests.sandbox import wait_for


@pytest.mark.parametrize("kind", ["script", "background script", "handler", "rule"])
def test_the_inner_agent_skips_only_the_hook_that_started_it(both, kind):
    inner = both.write(
        "../inner-agent.sh",
        f"""
        echo started >> {both.base}/starts
        echo '{{"hook_event_name": "Stop", "session_id": "inner"}}' |
            sh -c {shlex.quote(both.registered("claude", "Stop"))} > {both.base}/draft
        mv {both.base}/draft {both.base}/inner-reply
        """,
    )
    if kind == "handler":
        both.handlers(f'import os\nhook("post-response")(lambda event: os.system("sh {inner}") or None)')
    elif kind == "rule":
        both.config(f'[[rule]]\nname = "review"\non = "post-response"\nrun = "sh {inner}"')
    else:
        both.script("post-response/review.sh", f"sh {inner}")
        both.config('[hook."post-response/review.sh"]\nbackground = true' if kind != "script" else "")
    both.record("post-response")
    assert both.event("Stop").silent
    wait_for((both.base / "inner-reply").exists)
    assert "because that hook started this agent" in both.read("../inner-reply")
    assert both.read("../starts") == "started\n"
    assert sorted(row["session_id"] for row in both.recorded()) == ["inner", "s1"]
