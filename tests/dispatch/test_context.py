"""Context reaches the model that it is for, whole."""

import pytest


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


@pytest.mark.parametrize(("host", "tool"), [("claude", "Agent"), ("copilot", "Agent")])
def test_a_spawn_that_never_started_does_not_cost_a_later_sub_agent_its_context(project, host, tool):
    project.handlers('hook("subagent-start")(lambda event: context("Read the spec"))')
    project.tool(tool, {"prompt": "Look", "subagent_type": "x"}, host)
    project.prompt(host=host)
    assert project.event("SubagentStart", host, agent_type="y", agent_id="1").context == "Read the spec"
