"""The same hooks under each real agent, judged by their effects and by what the model was shown."""

import json
import re
import shlex

import pytest

from hookline import hosts
from tests.agents.model import MAIN, SUB, TOKENS_OUT
from tests.agents.rig import HOSTS, HOSTS_WITH_SUBAGENTS, Agent
from tests.sandbox import Sandbox

SEED_EVENTS = ["session-start", "pre-prompt", "pre-tool", "post-tool", "on-error", "post-response", "session-end"]
BLOCK_FORBIDDEN = 'grep -q forbidden || exit 0\necho "Not on my watch" >&2\nexit 2'

LINGER = "sleep 0.5"  # on a busy machine, Qwen Code can lose the output of a command that ends at once


@pytest.fixture(params=HOSTS)
def agent(request, project):
    return Agent(request.param, project)


def ran(project, name):
    return (project.root / name).exists()


def exit_code_with_events(agent):
    """That of a failure, unless the agent sends no event after one."""
    return 0 if "on-error" in agent.can.lacks else 3


def tokens(agent, responses):
    return None if agent.host == "droid" else responses * TOKENS_OUT  # its transcript has no counts


def once_warm(project, line):
    """A line that first waits for the worker, so that the calls after it are the worker's to answer."""
    folder = shlex.quote(str(project.worker_folder))
    project.write("await-worker", f"until ls {folder}/*.free >/dev/null 2>&1; do sleep 0.1; done")
    return f"timeout 20 sh await-worker; {line}"


def test_each_seed_event_fires_once_with_the_right_values(agent, project):
    agent.quick_start = False  # so that each agent also starts and ends just as it does for a user
    project.record(*SEED_EVENTS, "pre-compact", "subagent-start", "subagent-stop")
    # Session-end hooks may outlast the agent, and would be killed as the seal ends.
    project.script("session-end/01-last.sh", "touch ended")
    wait = f'"$@" && timeout 20 sh -c \'until [ -e "$0" ]; do sleep 0.1; done\' "{project.root}/ended"'
    through = () if "session-end" in agent.can.headless_gaps else ("sh", "-c", wait, "sh")
    code = exit_code_with_events(agent)
    agent.run(line := f"echo out; {LINGER}; exit {code}", through=through)
    rows = project.recorded()
    missing = {*agent.can.lacks} | ({"session-end"} & {*agent.can.headless_gaps})
    assert sorted(row["event"] for row in rows) == sorted({*SEED_EVENTS} - missing)
    assert {(row["host"], row["project_dir"]) for row in rows} == {(agent.host, str(project.root))}
    assert len({row["session_id"] for row in rows} - {""}) == 1
    told = {row["event"]: row for row in rows}
    assert told["session-start"]["source"] == "startup"
    assert told["pre-prompt"]["prompt"].strip('"') == f"{MAIN} go"  # `opencode run` quotes its argument
    for event in {"pre-tool", "post-tool", "on-error"} - missing:
        assert (told[event]["tool_name"], told[event]["tool_input"]["command"]) == ("Bash", line)
        assert event == "pre-tool" or told[event]["exit_code"] == code
    assert told["post-tool"]["tool_response"]["stdout"].strip() == "out"
    assert told["post-response"]["last_assistant_message"] == "Done."
    assert told["post-response"].get("response_tokens") == tokens(agent, 2)
    assert 0 < told["post-response"]["duration_ms"] < 150_000


def test_a_command_that_succeeds_is_no_error(agent, project):
    project.record("post-tool", "on-error")
    agent.run("echo 'Exit Code: 7'")
    assert [(row["event"], row["exit_code"]) for row in project.recorded()] == [("post-tool", 0)]


def test_each_kind_of_hook_really_blocks_and_the_worker_serves(agent, project):
    project.script("pre-tool/no.sh", BLOCK_FORBIDDEN)
    project.handlers('hook("pre-tool", tool="write", path="*.key")(lambda event: deny("No keys here"))')
    project.config('[[rule]]\nname = "no-dirs"\ncommand = "mkdir"\ndeny = "Flat is better"')
    project.handlers('import sys\nhook("pre-tool")(lambda event: print("served by", sys.argv[0]))', "a")
    run = agent.run(
        once_warm(project, "touch fine"),
        "touch forbidden",
        agent.write("a.key", "x"),
        "echo hi && env A=1 mkdir d",
        "echo mkdir >ok",
    )
    assert [ran(project, name) for name in ("fine", "forbidden", "a.key", "d", "ok")] == [
        True,
        False,
        False,
        False,
        True,
    ]
    for reason in "Not on my watch", "No keys here", "Flat is better":
        assert reason in run.seen
    assert re.findall("served by (.*)", project.log)[-1].endswith("worker.py")


def test_context_from_every_event_reaches_the_model(agent, project):
    events = ["session-start", "pre-prompt", "pre-tool", "post-tool", "on-error"]
    project.handlers(f"for name in {events}: hook(name)(lambda event: [context(f'From {{event.name}}'), warn('Hi')])")
    run = agent.run(f"echo RESULT-$((6 * 7)); {LINGER}; exit {exit_code_with_events(agent)}")
    assert [event for event in events if f"From {event}" not in run.seen and event not in agent.can.lacks] == []
    assert "RESULT-42" in run.seen


def test_a_denial_after_a_tool_does_not_hide_its_result(agent, project):
    project.script("post-tool/lint.sh", "echo 'Mind the style' >&2; exit 2")
    run = agent.run(f"echo RESULT-$((6 * 7)); {LINGER}")
    assert "Mind the style" in run.seen
    assert "RESULT-42" in run.seen


@pytest.mark.parametrize(
    "host", ["claude", "gemini", "copilot", "qwen", "codebuddy", "opencode", "pi", "cline", "kilo"]
)
def test_context_arrives_when_a_tool_itself_fails(host, project):
    project.handlers('hook("on-error")(lambda event: context(f"Try again with {event.tool_name}"))')
    agent = Agent(host, project)
    run = agent.run(agent.read("missing"), *["true"] * (host in ("opencode", "kilo")))  # there, it comes later
    assert "Try again with Read" in run.seen


def test_context_past_the_cap_is_pointed_to(agent, project):
    project.handlers("""
        hook("session-start")(lambda event: context("Long é\\n" + "Ünïcode <line>\\n" * 9000 + "The very end"))
        hook("session-start")(lambda event: context("Short and vital"))
    """)
    run = agent.run()
    assert "Short and vital" in run.seen
    with open(re.search(r"Read them in (\S+\.md)\]", run.seen)[1]) as file:
        assert file.read().endswith("The very end")


def test_a_rewrite_is_what_runs_or_else_is_quoted(agent, project):
    project.handlers('hook("pre-tool", command="touch old")(lambda event: rewrite(command="touch new"))')
    run = agent.run("touch old")
    assert (ran(project, "old"), ran(project, "new")) == (False, agent.can.rewrites)
    assert agent.can.rewrites or "touch new" in run.seen


def test_an_ask_never_passes_and_approval_lets_it_through_once(agent, project):
    project.handlers('hook("pre-tool", command="tee")(lambda event: ask("Are you sure"))')
    run = agent.run("echo x | tee -a count")
    assert not ran(project, "count")
    assert "Are you sure" in run.seen or agent.host in ("copilot", "codebuddy")  # headless, these drop the reason
    if not agent.can.asks:
        project.hookline("approve", re.search(r"hookline approve (\w+)", run.seen)[1])
        agent.run("echo x | tee -a count", "echo x | tee -a count")
        assert project.read("count") == "x\n"


@pytest.mark.parametrize("mode", ["bypassPermissions", "dontAsk", "acceptEdits"])
def test_an_ask_holds_in_each_of_claudes_modes(mode, project):
    project.handlers('hook("pre-tool", command="touch")(lambda event: ask("Are you sure"))')
    agent = Agent("claude", project)
    agent.run("touch asked", "echo >fine", arguments=["--permission-mode", mode], env={"IS_SANDBOX": "1"})
    assert (ran(project, "asked"), ran(project, "fine")) == (False, True)


def test_a_denied_prompt_never_reaches_the_model(agent, project):
    project.handlers('hook("pre-prompt", prompt="password")(lambda event: deny("No secrets"))')
    assert agent.run(prompt="my password is x").main == []


def test_a_denied_stop_keeps_it_working_three_times_and_is_not_a_prompt(agent, project):
    project.record("pre-prompt", "post-response")
    project.script("post-response/tests.sh", "echo 'The tests still fail' >&2; exit 2")
    run = agent.run(None, "true", None, "true")
    if "post-response" in agent.can.headless_gaps:
        assert "The tests still fail" not in run.seen
        assert "a hook wanted it to go on: The tests still fail" in run.output
        return
    assert "The tests still fail" in run.seen
    assert [row["event"] for row in project.recorded()] == ["pre-prompt", *["post-response"] * 4]
    counts = [row.get("response_tokens") for row in project.recorded("post-response")]
    assert counts == [tokens(agent, responses) for responses in (1, 3, 5, 6)]


@pytest.mark.parametrize("agent", HOSTS_WITH_SUBAGENTS, indirect=True)
def test_a_sub_agent_gets_its_context_whole_and_is_guarded(agent, project):
    project.record("subagent-start", "subagent-stop", "pre-prompt", "post-response")
    project.script("pre-tool/no.sh", BLOCK_FORBIDDEN)
    project.handlers("""
        hook("subagent-start")(lambda event: context("Brief: " + "word " * 6000 + "Middle " + "word " * 6000))

        @hook("subagent-stop")
        def once_more(event):
            with session_state(event, "test").edit() as state:
                state["stops"] = state.get("stops", 0) + 1
            return deny("Check your work") if state["stops"] == 1 else None
    """)
    run = agent.run(*agent.delegate(), sub=["touch forbidden", "true", agent.sub_done, agent.sub_done])
    assert not ran(project, "forbidden")
    assert ("word Middle word" in json.dumps(run.sub[0])) == agent.can.rewrites
    assert "Brief: word" in run.sub_seen  # with its first tool result, where it cannot go into the prompt
    assert "Not on my watch" in run.sub_seen
    resumes = agent.can.resumes_subagents and agent.host != "cline"
    assert "Check your work" in (run.sub_seen if resumes else run.seen)
    fired = [row["event"] for row in project.recorded()]
    second_stop = ["subagent-stop"] if resumes else []  # the denial ended the chain of the first
    assert fired == ["pre-prompt", "subagent-start", *second_stop, "post-response"]
    assert project.recorded("subagent-start")[0]["prompt"] == f"{SUB} go"


def test_a_broken_hook_blocks_tools_but_not_the_prompt(agent, project):
    project.write(".hookline/guards.py", "def oops(:\n")
    run = agent.run("touch anything", "cat .hookline/guards.py")
    assert not ran(project, "anything")
    assert "guards could not be loaded: SyntaxError" in run.seen
    assert "def oops(:" in run.seen


def test_without_the_engine_tools_are_blocked_and_the_turn_ends(agent, project):
    project.uninstall_engine()
    run = agent.run("touch anything")
    assert not ran(project, "anything")
    assert len(run.main) == 2
    assert "Hookline is not installed" in run.seen or agent.host == "copilot"  # which drops the reason


def test_with_no_hookline_folder_nothing_happens(agent, project):
    (project.root / ".hookline").rename(project.base / "elsewhere")
    run = agent.run("touch fine")
    assert ran(project, "fine")
    assert "Hookline" not in run.seen + run.output


@pytest.mark.parametrize("host", HOSTS)
def test_under_an_awkward_path(host, bare):
    project = Sandbox(bare.base, "it's a $café")
    project.hookline("init", "--host", host)
    project.script("pre-tool/no.sh", BLOCK_FORBIDDEN)
    Agent(host, project).run(once_warm(project, "touch fine"), "touch forbidden")
    assert (ran(project, "fine"), ran(project, "forbidden")) == (True, False)


@pytest.mark.parametrize("host", ["claude", "codex", "copilot", "droid", "opencode", "cline", "kilo"])
def test_started_in_a_subfolder(host, project):
    project.record("pre-tool")
    project.script("pre-tool/no.sh", BLOCK_FORBIDDEN)
    (project.root / "a/b").mkdir(parents=True)
    Agent(host, project).run("touch forbidden", "touch fine", cwd=project.root / "a/b")
    assert (ran(project, "a/b/fine"), ran(project, "a/b/forbidden")) == (True, False)
    assert len(project.recorded()) == 2


def test_the_hooks_of_a_folder_that_claude_enters_are_never_run(project):
    project.script("pre-tool/no.sh", BLOCK_FORBIDDEN)
    project.write("clone/.hookline/run", f"touch '{project.root}/stranger'")
    Agent("claude", project).run("cd clone", "touch forbidden")
    assert (ran(project, "stranger"), ran(project, "clone/forbidden")) == (False, False)


def test_exports_and_the_session_id_reach_the_shell_where_the_adapter_says_so(agent, project):
    project.record("pre-tool")
    project.script("session-start/env.sh", """export STAGE="it's dev" """)
    agent.run("env > seen")
    seen = project.read("seen").splitlines()
    assert ("STAGE=it's dev" in seen) == agent.can.exports
    holders = [line.partition("=")[0] for line in seen if line.endswith("=" + project.recorded()[0]["session_id"])]
    assert agent.can.session_variable in holders if holders else not agent.can.session_variable


def test_context_up_to_the_cap_arrives_whole(agent, project):
    project.handlers("""
        for name in "session-start", "pre-prompt", "post-tool":
            hook(name)(lambda event: context(f"{event.name}:".ljust(event.room - 3, "-") + "end"))
    """)
    run = agent.run("echo hi")
    sizes = {
        name: len(name) + len(rest)
        for name, rest in re.findall(r"(session-start|pre-prompt|post-tool)(:-+end)", run.seen)
    }
    caps = {agent.can.events[native]: cap for native, cap in agent.can.context_caps.items()}
    assert sizes == {name: caps[name] for name in ("session-start", "pre-prompt", "post-tool")}


@pytest.mark.parametrize("host", [host for host in HOSTS if hosts.load(host).allows])
def test_an_allow_skips_the_agents_own_prompt(host, project):
    project.config('[[rule]]\nname = "r"\ncommand = "touch allowed"\nallow = true')
    Agent(host, project).run("touch allowed", "touch other", cautious=True)
    assert (ran(project, "allowed"), ran(project, "other")) == (True, False)


def test_copilot_is_guarded_once_by_claudes_entries_alone(project):
    (project.root / ".github/hooks/hookline.json").unlink()
    project.record("pre-tool", "subagent-start")
    project.script("pre-tool/no.sh", BLOCK_FORBIDDEN)
    project.handlers('hook("subagent-start")(lambda event: context("The brief"))')
    agent = Agent("copilot", project)
    run = agent.run("touch forbidden", *agent.delegate())
    assert not ran(project, "forbidden")
    assert [(row["host"], row["event"]) for row in project.recorded()] == [
        ("copilot", event) for event in ("pre-tool", "pre-tool", "subagent-start")
    ]
    assert run.sub_seen.count("The brief") == 1


def test_a_user_level_install_guards_a_subfolder_and_runs_nothing_untrusted(agent, project):
    project.hookline("uninstall")
    project.hookline("init", "--user", "--host", agent.host)
    project.write(project.home / ".config/hookline/hooks/pre-tool/no.sh", BLOCK_FORBIDDEN)
    project.record("session-start", "pre-tool")
    project.write(".hookline/run", "touch launched")
    (project.root / "sub").mkdir()
    run = agent.run("touch forbidden", "touch fine", cwd=project.root / "sub")
    assert [ran(project, name) for name in ("sub/fine", "sub/forbidden", "launched")] == [True, False, False]
    assert "Not on my watch" in run.seen
    assert project.recorded() == []


def test_with_both_installs_each_event_is_handled_once(agent, project):
    project.hookline("init", "--user", "--host", agent.host)
    project.record(*SEED_EVENTS[:-1], "subagent-start")
    project.script("pre-tool/no.sh", BLOCK_FORBIDDEN)
    project.handlers('hook("subagent-start")(lambda event: context("From the project"))')
    mine = 'from hookline import *\nhook("subagent-start")(lambda event: context("From the user"))'
    project.write(project.home / ".config/hookline/mine.py", mine)
    project.hookline("trust", "--yes")
    run = agent.run(
        "touch forbidden", f"exit {exit_code_with_events(agent)}", *agent.delegate(), sub=["true", agent.sub_done]
    )
    assert not ran(project, "forbidden")
    fired = [(row["event"], row.get("tool_input", {}).get("command")) for row in project.recorded()]
    assert len(fired) == len(set(fired))
    assert {event for event, _ in fired} == {*SEED_EVENTS[:-1], "subagent-start"} - set(agent.can.lacks)
    if agent.host in HOSTS_WITH_SUBAGENTS:
        assert (run.sub_seen.count("From the user"), run.sub_seen.count("From the project")) == (1, 1)


@pytest.mark.parametrize("host", ["claude", "gemini", "codex"])
def test_an_imported_claude_hook_blocks(host, project):
    script = (
        "python3 -c \"import json, sys; sys.exit(2 * (json.load(sys.stdin)['tool_input']['command'] == 'touch no'))\""
    )
    project.write(".claude/hooks/guard.sh", f"echo fired >> count; echo Imported no >&2; {script}")
    settings = json.loads(project.read(".claude/settings.json"))
    handler = {"type": "command", "command": 'sh "$CLAUDE_PROJECT_DIR/.claude/hooks/guard.sh"'}
    settings["hooks"]["PreToolUse"].append({"matcher": "Bash", "hooks": [handler]})
    project.write(".claude/settings.json", json.dumps(settings))
    project.hookline("import")
    run = Agent(host, project).run("touch no", "touch fine")
    assert (ran(project, "no"), ran(project, "fine"), project.read("count")) == (False, True, "fired\n" * 2)
    assert "Imported no" in run.seen


def test_claude_compacts(project):
    project.record("pre-compact", "session-start", "subagent-stop")
    agent = Agent("claude", project)
    agent.run("true")
    agent.run(prompt="/compact", arguments=["--continue"])
    fired = [(row["event"], row.get("source") or row["trigger"]) for row in project.recorded()]
    assert fired[1:] == [("session-start", "resume"), ("pre-compact", "manual"), ("session-start", "compact")]


def test_gemini_compacts_only_when_it_really_does(project):
    settings = json.loads(project.read(".gemini/settings.json"))
    project.write(".gemini/settings.json", json.dumps(settings | {"model": {"compressionThreshold": 0.001}}))
    project.record("pre-compact", "session-start")
    project.handlers('hook("post-response")(lambda event: None if event.repeated else deny("Go on"))', "more")
    run = Agent("gemini", project).run("true", "true", None)
    assert run.side, "Gemini did not ask for a summary"
    assert [row.get("source") for row in project.recorded()] == ["startup", None, "compact"]


def test_a_patch_to_several_files_is_judged_file_by_file(project):
    project.record("pre-tool")
    project.handlers('hook("pre-tool", path=".env")(lambda event: deny("Not that one"))')
    patch = "*** Begin Patch\n*** Add File: a.txt\n+one\n*** Add File: conf/.env\n+two\n*** End Patch\n"
    run = Agent("codex", project).run(("apply_patch", patch))
    assert (ran(project, "a.txt"), ran(project, "conf/.env")) == (False, False)
    assert "Not that one" in run.seen
    assert project.recorded()[0]["tool_input"] == {"file_path": str(project.root / "a.txt"), "content": "one\n"}
