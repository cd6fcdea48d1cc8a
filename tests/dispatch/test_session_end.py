"""Hooks at the end of a session, which the agent does not wait for."""

import pytest

from tests.sandbox import is_running, wait_for


def end_session(project, host="claude"):
    """Returns with the reply, when the hooks may still be running."""
    if project.warm:
        project.warm_up()
    return project.run(host, "SessionEnd", project.payload(host, "SessionEnd"))


def wait_for_notice(project, text):
    project.warm = False
    wait_for(lambda: text in project.event("SessionStart").warning)


def test_session_end_hooks_finish_after_the_agent_has_its_reply(both):
    both.script("session-end/slow.sh", "until [ -e go ]; do sleep 0.05; done; touch done")
    assert end_session(both, "codex").silent
    both.write("go", "")
    wait_for((both.root / "done").exists)


def test_a_failure_at_session_end_is_told_to_the_next_session(both):
    both.script("session-end/bad.sh", "exit 5")
    both.event("SessionEnd")
    wait_for(lambda: "session-end/bad.sh failed: it exited with 5" in both.event("SessionStart").warning)
    assert both.event("SessionStart").silent


def test_a_quick_hook_is_done_before_the_reply_in_the_worker_that_was_there(project):
    project.warm = True
    project.handlers("""
        import os
        hook("session-end")(lambda event: os.mkdir(f"ended-in-{os.getpid()}"))
    """)
    assert project.shell("ls").silent
    [worker] = project.warm_up()
    assert project.event("SessionEnd").silent
    assert (project.root / f"ended-in-{worker['runner']}").exists()
    assert project.shell("ls").silent
    assert project.workers()[0]["runner"] == worker["runner"]


def test_calls_are_guarded_while_a_slow_hook_goes_on_and_after_it(both):
    both.config('[[rule]]\nname = "no-push"\ncommand = "git push"\ndeny = "No."')
    both.script("session-end/slow.sh", "until [ -e go ]; do sleep 0.05; done; touch done")
    push = both.payload("claude", "PreToolUse", tool_name="Bash", tool_input={"command": "git push"})
    assert end_session(both).silent
    assert both.run("claude", "PreToolUse", push).decision == "deny"
    both.write("go", "")
    wait_for((both.root / "done").exists)
    assert both.run("claude", "PreToolUse", push).decision == "deny"


@pytest.mark.parametrize(
    ("body", "cause"), [("time.sleep(60)", "it timed out after 1 s"), ("os._exit(7)", "it ended Python with status 7")]
)
def test_a_handler_that_hangs_or_crashes_is_reported_and_no_hook_runs_twice(both, body, cause):
    both.handlers(f"""
        import os, pathlib, time
        def note(name):
            with open("ran", "a") as file:
                file.write(name)
        hook("session-end", name="first")(lambda event: note("first "))
        hook("session-end", name="bad", timeout=1)(lambda event: {body})
        hook("session-end", name="last")(lambda event: note("last"))
    """)
    assert end_session(both).silent
    wait_for_notice(both, f"guards.bad failed: {cause}")
    assert both.read("ran") == "first last"


@pytest.mark.parametrize("command", ["worker stop", "off"])
def test_a_slow_hook_is_stopped_on_request_with_its_program(both, command):
    both.script("session-end/slow.sh", "echo $$ > pid; exec sleep 25")
    assert end_session(both).silent
    pid = wait_for(lambda: (both.root / "pid").exists() and both.read("pid").strip())
    both.hookline(*command.split())
    wait_for(lambda: not is_running(pid))
    both.hookline("on")
    wait_for_notice(both, "it was stopped by")
