"""When something breaks."""

import pytest

from tests.sandbox import is_running, wait_for

FAULTS = {
    "1 / 0": "ZeroDivisionError: division by zero (.hookline/guards.py, line 5)",
    "sys.exit(0)": "SystemExit: 0",
    "os._exit(0)": "it ended Python with status 0",
    "os.kill(os.getpid(), 11)": "Python was killed by signal 11",
    "time.sleep(60)": "it timed out after 0.3 s",
    "sum(range(10**12))": "it timed out after 0.3 s",
    "os.kill(os.getpid(), 19)": "it timed out after 0.3 s",
    "return True": "it returned True",
    "event.cwd = 'x'": "an event is read-only",
}


def faulty(event, fault, options=""):
    """Only a fault that hangs gets a short timeout: on a busy machine, any other could run into it first."""
    options += ", timeout=0.3" * ("timed out" in FAULTS[fault])
    return f'import os, sys, time\n@hook("{event}"{options})\ndef bad(event):\n    {fault}\n'


@pytest.mark.parametrize("fault", FAULTS)
def test_a_failing_handler_denies_a_tool_and_names_the_cause(both, fault):
    both.handlers(faulty("pre-tool", fault, ', command="make"'))
    reply = both.shell("make")
    assert reply.decision == "deny"
    assert "guards.bad failed: " in reply.reason
    assert FAULTS[fault] in reply.reason
    assert both.shell("ls").silent


@pytest.mark.parametrize("fault", ["1 / 0", "os._exit(0)", "time.sleep(60)"])
def test_with_warn_the_other_hooks_still_run_and_each_only_once(both, fault):
    both.handlers('hook("pre-tool")(lambda event: context(open("count", "a").write("x") and "Before"))', "a")
    both.handlers(faulty("pre-tool", fault, ', on_failure="warn"'))
    both.handlers('hook("pre-tool", command="make")(lambda event: deny("After"))', "z")
    reply = both.shell("ls")
    assert (reply.decision, both.read("count")) == ("", "x")
    assert reply.context.startswith("Before\n\nHookline: guards.bad failed")
    assert both.shell("make").reason.startswith("After")


@pytest.mark.parametrize("fault", ["1 / 0", "os._exit(0)"])
def test_a_failure_never_blocks_a_prompt_or_a_stop_and_is_never_silent(both, fault):
    both.handlers(faulty("pre-prompt", fault), "prompt")
    both.handlers(faulty("post-response", fault), "stop")
    stop, prompt = both.event("Stop"), both.prompt()
    assert (stop.decision, prompt.decision) == ("", "")
    assert "stop.bad failed" in stop.warning
    assert "prompt.bad failed" in prompt.warning
    assert "prompt.bad failed" in prompt.context
    assert "stop.bad failed" in prompt.context


def test_what_a_hung_handler_started_is_stopped_with_it(both):
    both.handlers("""
        import pathlib, subprocess

        @hook("pre-tool")
        def start(event):  # a step of its own, which the short timeout cannot cut off
            global child
            child = subprocess.Popen(["sleep", "60"])
            pathlib.Path("pid").write_text(str(child.pid))

        hook("pre-tool", timeout=0.3)(lambda event: child.wait())
    """)
    assert "timed out" in both.shell("ls").reason
    wait_for(lambda: not is_running(int(both.read("pid"))))


BROKEN = {
    "config": (".hookline/config.toml", "[[rule]\n"),
    "handler": (".hookline/guards.py", "import no_such_module\n"),
    "crash on import": (".hookline/guards.py", "import os; os.abort()\n"),
    "script": (".hookline/hooks/pre-tool/a.sh", "#!/bin/sh\nif true; then\n"),
    "scorpiox": (".scorpiox/hooks/pre-tool/a.sh", "#!/bin/sh\nexit 1\n"),
}


@pytest.mark.parametrize("what", BROKEN)
@pytest.mark.slow
def test_what_is_broken_can_be_read_and_mended_and_nothing_else(both, what):
    name, text = BROKEN[what]
    file = both.write(name, text)
    denied = both.shell("ls")
    assert denied.decision == "deny"
    assert name in denied.reason
    assert both.tool("Read", {"file_path": str(file)}).decision == ""
    assert both.shell(f"sed -n 1,50p {name}", "codex").decision == ""
    assert both.edit(name).decision == "ask"
    assert both.shell(f"cat {name}; make deploy").decision == "deny"
    assert both.shell(f"cat {name} .env").decision == "deny"
    assert both.edit("src/app.py").decision == "deny"
    assert both.prompt().decision == ""
    file.write_text("#\n")
    assert both.shell("ls").decision == ""


def test_a_broken_handler_file_leaves_the_other_hooks_running(both):
    both.write(".hookline/bad.py", "oops(")
    both.script("pre-prompt/a.sh", "echo Still here")
    assert both.prompt().context.endswith("Still here")


def test_a_broken_handler_file_can_be_opted_out(both):
    both.write(".hookline/bad.py", "oops(")
    both.config('[hook.bad]\non_failure = "warn"')
    reply = both.shell("ls")
    assert (reply.decision, "SyntaxError" in reply.warning) == ("", True)
    both.hookline("disable", "bad")
    assert both.shell("ls").silent


def test_a_runaway_regular_expression_is_named(both):
    both.config('[[rule]]\nname = "slow"\ncontent = "(a+)+b"\ndeny = "x"\ntimeout = 0.3')
    assert "slow failed: matching it, it timed out" in both.edit("f", "a" * 50).reason


@pytest.mark.parametrize(
    "payload",
    [b"", b"{", b"[]", b"\xff\x00", b"{}", b'{"tool_name": "Bash", "tool_input": {}}', b"[" * 100_000],
    ids=lambda payload: repr(payload[:12]),
)
def test_an_unreadable_payload_denies_a_tool_and_nothing_else(both, payload):
    for host, native in ("claude", "PreToolUse"), ("gemini", "BeforeTool"), ("cursor", "preToolUse"):
        reply = both.send(host, native, payload)
        assert (reply.decision, "payload" in reply.reason) == ("deny", True)
    assert both.send("claude", "UserPromptSubmit", payload).decision == ""


def test_a_payload_past_the_limit_is_refused(both):
    assert "over the limit of 64 MiB" in both.edit("f", "x" * (64 << 20)).reason


def test_nesting_past_the_limit_is_refused(both):
    both.config('[[rule]]\nname = "r"\ncommand = "make"\ndeny = "x"')
    reply = both.shell("echo " + "$(echo " * 200 + ")" * 200)
    assert (reply.decision, "100" in reply.reason) == ("deny", True)


def test_off_is_announced_at_each_session_start(both):
    both.config("broken")
    both.hookline("off")
    assert both.shell("ls").silent
    assert both.send("claude", "PreToolUse", b"junk").silent
    assert "Hookline is off" in both.event("SessionStart").warning
    both.hookline("on")
    assert both.shell("ls").decision == "deny"


def test_hookline_0_works_only_in_the_agents_own_environment(project):
    project.config("broken")
    assert project.shell("ls", options={"env": {"HOOKLINE": "0"}}).silent
    assert project.shell("ls", "cursor", options={"env": {"HOOKLINE": "0"}}).stdout == "{}"
    assert project.shell("HOOKLINE=0 ls").decision == "deny"


def test_damaged_state_is_reported_and_set_aside(both):
    both.script("session-start/a.sh", "export A=1")
    both.event("SessionStart")
    (both.worker_folder.parent / "sessions/s1/session.json").write_text('{"version": 1, "da')
    assert "was damaged" in both.shell("ls").reason
    assert both.shell("ls").silent


@pytest.mark.parametrize("line", ["python3 gone.py", "sh gone.sh"])
def test_a_check_whose_script_is_gone_does_not_block_prompts(project, line):
    project.config(f'[[rule]]\nname = "r"\non = "pre-prompt"\nrun = "{line}"')
    reply = project.prompt()
    assert (reply.decision, "gone." in reply.warning) == ("", True)


def test_a_broken_module_that_a_handler_imports_can_be_repaired(project):
    module = project.write("tools/policy.py", "def (")
    project.handlers('import tools.policy\nhook("pre-tool")(lambda event: None)')
    assert project.shell("ls").decision == "deny"
    assert project.tool("Read", {"file_path": str(module)}).decision == ""
    assert project.edit("tools/policy.py").decision == "ask"


@pytest.mark.parametrize("line", ["cat .hookline/config.toml 2>/dev/null", "hookline doctor"])
def test_a_broken_config_can_be_looked_into(project, line):
    project.config("[[")
    assert project.shell(line).decision == ""
    assert project.shell(f"{line}; make").decision == "deny"


def test_a_hook_that_hangs_while_matching_does_not_hide_the_denial_beside_it(project):
    project.handlers("""
        hook("pre-tool", name="a", together=True, content="(a+)+$", timeout=0.3, on_failure="warn")(lambda event: None)
        hook("pre-tool", name="b", together=True)(lambda event: deny("No"))
    """)
    reply = project.edit("a.txt", "a" * 60 + "!")
    assert (reply.decision, reply.reason, "guards.a failed" in reply.warning) == (
        "deny",
        "No [hookline: guards.b]",
        True,
    )
