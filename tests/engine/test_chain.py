"""How answers combine, through the registered command."""

import json

import pytest

from tests.sandbox import wait_for


def test_no_objection_is_never_sent_as_allow(both):
    both.handlers('hook("pre-tool")(lambda event: None)')
    both.script("pre-tool/fine.sh", "exit 0")
    for host in "claude", "codex", "gemini", "cursor":
        assert both.shell("ls", host).silent


def test_rules_then_handlers_then_scripts(both):
    both.script("pre-tool/a.sh", """echo '{"hookSpecificOutput": {"additionalContext": "script"}}'""")
    both.handlers('hook("pre-tool")(lambda event: context("handler"))')
    both.config('[[rule]]\nname = "r"\ncontext = "rule"')
    assert both.shell("ls").context == "rule\n\nhandler\n\nscript"


@pytest.mark.parametrize(
    ("answers", "decision"),
    [("allow ask", "ask"), ("ask allow", "ask"), ("allow deny", "deny"), ("ask deny", "deny"), ("allow", "allow")],
)
def test_deny_beats_ask_beats_allow(both, answers, decision):
    both.handlers("\n".join(f'hook("pre-tool", name="{a}")(lambda event: {a}("I {a}"))' for a in answers.split()))
    reply = both.shell("ls")
    assert (reply.decision, reply.reason) == (decision, f"I {decision} [hookline: guards.{decision}]")


def test_the_first_deny_ends_the_chain(both):
    both.handlers('hook("pre-tool")(lambda event: [context("Why"), deny()])')
    both.record("pre-tool")
    reply = both.shell("ls")
    assert (reply.decision, reply.context, both.recorded()) == ("deny", "Why", [])


ALLOWS = """
[[rule]]
name = "status"
command = "git status"
allow = true
[[rule]]
name = "listing"
command = "ls"
allow = true
[[rule]]
name = "docs"
path = "docs/"
allow = true
"""


def test_an_allow_counts_only_if_it_covers_the_whole_line(both):
    both.config(ALLOWS)
    for line in "git status", "ls -l && git status | ls", "ls 2>&1":
        assert both.shell(line).decision == "allow", line
    for line in (
        *("git status; make x", "sudo ls", "./ls", "A=1 ls", "ls > out", "ls $DIR", "ls $(make x)", "ls; if"),
        *("rm -r docs/old", "git -c core.fsmonitor=./x status"),
    ):
        assert both.shell(line).decision == "", line
    assert both.edit("docs/a.md").decision == "allow"
    assert both.edit("src/a.md").decision == ""


def test_rules_judge_what_a_rewrite_makes(both):
    both.config('[[rule]]\nname = "r"\ncommand = "npm publish"\ndeny = "Not that"\n' + ALLOWS)
    both.handlers('hook("pre-tool")(lambda event: rewrite(command=event.command.replace("ls", "npm")))')
    assert both.shell("ls publish").reason == "Not that [hookline: r]"
    reply = both.tool("Bash", {"command": "ls test", "timeout": 5})
    assert (reply.decision, reply.input) == ("", {"command": "npm test", "timeout": 5})


def test_a_later_hook_sees_the_rewritten_call(both):
    both.handlers('hook("pre-tool")(lambda event: rewrite(command="make b"))')
    both.record("pre-tool")
    both.shell("make a")
    assert both.recorded()[0]["commands"][0]["argv"] == ["make", "b"]


def test_a_rewrite_that_the_agent_cannot_apply_is_a_denial(both):
    both.handlers('hook("pre-tool", tool="write")(lambda event: rewrite(content="better"))')
    reply = both.tool("apply_patch", {"command": "*** Begin Patch\n*** Add File: a\n+x\n*** End Patch"}, "codex")
    assert reply.decision == "deny"
    assert '"content": "better"' in reply.reason


def test_an_ask_becomes_an_approval_for_that_exact_call_once(both):
    both.config('[[rule]]\nname = "r"\ncommand = "make"\nask = "Sure?"')
    reply = both.shell("make deploy", "codex")
    assert reply.decision == "deny"
    request = reply.reason.partition("hookline approve ")[2][:8]
    assert both.shell("make deploy", "codex").decision == "deny"
    assert "make deploy" in both.hookline("approve", request).stdout
    assert both.shell("make deploy prod", "codex").decision == "deny"
    assert both.shell("make deploy", "codex", cwd="/tmp").decision == "deny"
    assert both.shell("make deploy", "codex").silent
    assert both.shell("make deploy", "codex").decision == "deny"


def test_an_approval_lapses(project):
    project.config('[[rule]]\nname = "r"\nask = "Sure?"')
    project.hookline("approve", project.shell("make", "gemini").reason.partition("hookline approve ")[2][:8])
    file = project.worker_folder.parent / "approvals.json"
    stored = json.loads(file.read_text())
    for entry in stored["data"].values():
        entry["until"] -= 601
    file.write_text(json.dumps(stored))
    assert project.shell("make", "gemini").decision == "deny"
    assert "no call in this project is waiting" in project.hookline("approve", "00000000", code=1).stderr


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


def test_context_that_an_event_cannot_take_waits_for_the_same_model(both):
    both.handlers('hook("post-response")(lambda event: context("Remember this"))')
    assert both.event("Stop").silent
    assert both.shell("ls", agent_id="child").silent
    assert both.prompt(session_id="other").silent
    assert both.prompt().context == "Remember this"
    assert both.prompt().silent


def test_geminis_pre_tool_context_comes_with_that_calls_result(both):
    both.config('[[rule]]\nname = "r"\ncommand = "make"\ncontext = "About make"')
    assert both.shell("make", "gemini").silent
    assert both.shell("ls", "gemini", event="post-tool").silent
    assert both.shell("make", "gemini", event="post-tool").context == "About make"


def test_held_context_outlasts_a_denied_prompt(both):
    both.handlers(
        'hook("post-response")(lambda e: context("Keep")); hook("pre-prompt", prompt="bad")(lambda e: deny())'
    )
    both.event("Stop")
    assert both.prompt("bad").decision == "deny"
    assert both.prompt("good").context == "Keep"


@pytest.mark.parametrize(
    ("host", "size"), [("claude", lambda t: len(t.encode("utf-16-le")) // 2), ("codex", lambda t: len(t.encode()))]
)
def test_context_is_fitted_to_the_cap_and_the_rest_is_in_a_file(both, host, size):
    both.handlers(r"""
        hook("pre-prompt")(lambda event: context("Big one\n" + "é😀'\\\n" * 5000))
        hook("pre-prompt")(lambda event: context("Small one"))
    """)
    context = both.prompt(host=host).context
    assert 8000 < size(context) <= 10_000
    assert context.startswith("Small one\n\nBig one\né😀'\\\n")
    assert 'did not fit here: "Big one"' in context
    with open(context.rpartition("Read them in ")[2][:-1], encoding="utf-8") as file:
        assert file.read() == "Big one\n" + "é😀'\\\n" * 5000


def test_a_hook_knows_the_room_that_is_left(both):
    both.handlers('hook("pre-prompt")(lambda e: context("x" * 998)); hook("pre-prompt")(lambda e: warn(e.room))')
    assert both.prompt().warning == "9000"


def test_hooks_that_run_together_report_together(both):
    both.handlers("""
        import threading
        meeting = threading.Barrier(2, timeout=10)
        for name in "ab":
            hook("pre-tool", name=name, together=True)(lambda event, name=name: deny(f"{meeting.wait() * 0}{name}"))
    """)
    assert both.shell("ls").reason == "0a\n\n0b [hookline: guards.a, guards.b]"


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


def test_an_approved_patch_is_not_one_that_puts_the_same_lines_elsewhere(project):
    def adding_after(line):
        patch = f"*** Begin Patch\n*** Update File: a.txt\n@@\n {line}\n+x\n*** End Patch"
        return project.tool("apply_patch", {"command": patch}, "codex")

    project.config('[[rule]]\nname = "r"\nask = "Sure?"')
    project.hookline("approve", adding_after("one").reason.partition("hookline approve ")[2][:8])
    assert adding_after("two").decision == "deny"
    assert adding_after("one").silent


@pytest.mark.parametrize(("host", "tool"), [("claude", "Agent"), ("copilot", "Agent")])
def test_a_spawn_that_never_started_does_not_cost_a_later_sub_agent_its_context(project, host, tool):
    project.handlers('hook("subagent-start")(lambda event: context("Read the spec"))')
    project.tool(tool, {"prompt": "Look", "subagent_type": "x"}, host)
    project.prompt(host=host)
    assert project.event("SubagentStart", host, agent_type="y", agent_id="1").context == "Read the spec"
