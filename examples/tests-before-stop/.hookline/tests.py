"""Keep the agent working while the tests fail. The tests run only after it has run a command or written a file."""

from hookline import Event, deny, hook, run, session_state

TESTS = ["make", "test"]


@hook("post-tool", tool=["write", "shell"])
def mark_untested(event: Event):
    with session_state(event, "tests").edit() as state:
        state["untested"] = True


@hook("post-response", timeout=300)
def must_pass(event: Event):
    memory = session_state(event, "tests")
    if not memory.read().get("untested"):
        return None
    done = run(TESTS, cwd=event.work_dir, timeout=event.timeout - 5)
    if done.code:
        return deny(f"The tests fail:\n{(done.stdout + done.stderr)[-4000:]}")
    with memory.edit() as state:
        state["untested"] = False
    return None
