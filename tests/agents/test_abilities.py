"""Halting, new results and prompts, and the events around a decision, each checked against the table of agents."""

import pytest

from hookline import hosts
from tests.agents.model import MAIN
from tests.agents.rig import HOSTS, Agent

pytestmark = pytest.mark.real

REDACT = '[[rule]]\nname = "keys"\non = "post-tool"\nredact = "KEY-[0-9]+"\n'
LINGER = "sleep 0.5"  # on a busy machine, Qwen Code can lose the output of a command that ends at once


@pytest.fixture(params=HOSTS)
def agent(request, project):
    return Agent(request.param, project)


def made(project):
    return {path.name for path in project.root.iterdir()} & set("abc")


def natives(agent, event):
    return [native for native, name in agent.can.events.items() if name == event]


@pytest.mark.parametrize("event", ["pre-tool", "post-tool"])
def test_a_halt_ends_the_run_or_denies_every_later_call(agent, project, event):
    project.config(f'[[rule]]\nname = "stop"\non = "{event}"\ncommand = "touch a"\nhalt = "Out of budget"\n')
    project.script("post-response/never.sh", "echo Go on >&2; exit 2")
    run = agent.run("touch a", "touch b", "touch c")
    assert made(project) == ({"a"} if event == "post-tool" else set())
    if natives(agent, event)[0] in agent.can.halts_at:
        assert len(run.main) == 1
    elif natives(agent, "pre-tool")[0] in agent.can.halts_at:  # the next call ends it
        assert len(run.main) == 2
    else:
        assert len(run.main) == 4
        assert "Out of budget" in run.seen
        assert "Go on" not in run.seen


def test_the_model_sees_only_the_changed_result(agent, project):
    project.config(REDACT)
    project.write("notes.txt", "before KEY-123 after\n")
    agent.add_mcp_servers("db")
    project.handlers("""
        @hook("post-tool", tool="mcp")
        def rows(event):
            return [replace_output(event.output.replace("RAN", "HIDDEN")), context("A-NOTE")]
    """)
    read = agent.read("notes.txt")
    arguments = ["--allowedTools", "mcp__db"] if agent.host == "claude" else []
    run = agent.run(f"cat notes.txt; {LINGER}", read, agent.mcp("db", "query", sql="x"), arguments=arguments)
    if agent.host == "droid":  # it cannot change a result, so the user has to be told
        assert run.seen.count("The model has seen the original") == 3
        assert "A-NOTE" in run.seen
        return
    assert run.seen.count("before [redacted] after") == 2
    assert "MCP-HIDDEN-query" in run.seen
    assert "A-NOTE" in run.seen
    assert "KEY-123" not in run.seen
    assert "MCP-RAN" not in run.seen


@pytest.mark.parametrize("agent", [host for host in HOSTS if "on-error" not in hosts.load(host).lacks], indirect=True)
def test_the_result_of_a_failed_command_is_changed_or_the_user_is_told(agent, project):
    project.config(REDACT)
    project.write("notes.txt", "KEY-123\n")
    run = agent.run(f"cat notes.txt; {LINGER}; exit 3")
    (record,) = project.journal(1, "--event", "post-tool")
    if agent.host in ("claude", "qwen"):
        assert "The model has seen the original" in record["warnings"][0]
    else:
        assert ("KEY-123" in run.seen, "[redacted]" in run.seen, "code 3" in run.seen) == (False, True, True)
        assert record["outcome"] == "replace"


def test_a_prompt_is_rewritten_or_refused(agent, project):
    project.handlers('hook("pre-prompt")(lambda event: rewrite(prompt=event.prompt.replace("hunter2", "HIDDEN")))')
    run = agent.run(prompt="my password is hunter2")
    assert "hunter2" not in str(run.main)
    if "pre-prompt" in agent.can.also_rewrites:
        assert f"{MAIN} my password is HIDDEN" in run.seen
    else:
        assert not run.main
        assert "password is HIDDEN" in run.output or agent.host in ("codex", "qwen")  # headless, these print no reason


def test_turn_end_comes_once_and_on_deny_after_each_block(agent, project):
    project.config('[[rule]]\nname = "no-a"\ncommand = "touch a"\ndeny = "Not a"\n')
    if "post-response" not in agent.can.headless_gaps:
        project.script("post-response/once.sh", "[ -e again ] && exit 0; touch again; echo Once more >&2; exit 2")
    project.record("turn-end", "on-deny")
    agent.run("touch a", "touch b")
    denial, end = project.recorded()
    assert (denial["event"], denial["denied_event"]) == ("on-deny", "pre-tool")
    assert (denial["message"], denial["tool_input"]["command"]) == ("Not a [hookline: no-a]", "touch a")
    assert (end["event"], end["last_assistant_message"].splitlines()[-1]) == ("turn-end", "Done.")


@pytest.mark.parametrize("host", ["claude", "codex", "copilot"])  # Qwen Code and CodeBuddy ask only when interactive
def test_a_permission_request_is_answered(project, host):
    agent = Agent(host, project)
    project.config("""
        [[rule]]
        name = "a"
        on = "permission-request"
        command = "touch a"
        allow = true

        [[rule]]
        name = "b"
        on = "permission-request"
        command = "touch b"
        deny = "Never b"
    """)
    project.hookline("init")
    steps, arguments = ["touch a", "touch b", "touch a && touch c"], []
    if host == "codex":
        escalated = {"sandbox_permissions": "require_escalated", "justification": "It writes."}
        steps = [("exec_command", {"cmd": line, **escalated}) for line in steps]
        arguments = ["exec", "-s", "read-only", "--dangerously-bypass-hook-trust", "-c", 'approval_policy="on-request"']
    run = agent.run(*steps, cautious=True, arguments=arguments)
    assert made(project) == {"a"}
    assert "Never b" in run.seen


@pytest.mark.parametrize("host", ["claude", "gemini", "opencode", "pi", "kilo"])
def test_a_response_is_rewritten_once_init_has_registered_the_event(project, host):
    agent = Agent(host, project)
    project.handlers('hook("pre-response")(lambda event: rewrite(response=event.response.replace("Done", "Finished")))')
    assert "hookline init`" in project.event("SessionStart", source="startup").warning
    project.hookline("init")
    assert project.event("SessionStart", source="startup").silent
    run = agent.run("touch a")
    assert ("Finished." in run.output, "Done." in run.output, made(project)) == (True, False, {"a"})
    project.hookline("uninstall")
    assert not (project.root / agent.can.settings.file).exists()
