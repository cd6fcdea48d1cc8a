"""What is particular to Pi, Cline and Kilo, on the real programs."""

import json

import pytest

from tests.agents.rig import Agent

pytestmark = pytest.mark.real

RULES = """
    rule = [
        { name = "line", command = "touch forbidden", deny = "Not that line" },
        { name = "file", path = "private/**", deny = "Not that file" },
    ]
"""
SUBMIT = ("submit_and_exit", {"summary": "All is done.", "verified": True})


def made(project):
    return sorted(path.name for path in project.root.glob("f*"))


def replace_launcher(project, host, event, line):
    """At this event, the shell line runs in place of Hookline."""
    launcher = project.read(".hookline/run")
    project.write(".hookline/run", f'[ "$1 $2" != "{host} {event}" ] || {{ {line}; }}\n{launcher}'.encode())


@pytest.mark.parametrize("host", ["pi", "cline"])
def test_a_call_is_denied_if_hookline_is_killed_or_its_reply_is_broken(project, host):
    replace_launcher(project, host, "pre-tool", """grep -q killed && kill -9 $$; echo '{"a": oops}'; exit 0""")
    run = Agent(host, project).run("touch file-killed", "touch file-broken")
    assert made(project) == []
    assert "Hookline ended without an answer" in run.seen


@pytest.mark.parametrize("host", ["pi", "cline"])
def test_a_second_plugin_repeats_no_changed_prompt_and_reports_no_denied_call(project, host):
    project.hookline("init", "--user", "--host", host)
    project.config(RULES)
    project.record("pre-prompt", "post-tool")
    if host == "pi":
        project.handlers('hook("pre-prompt")(lambda event: rewrite(prompt=event.prompt + " on"))')
    project.hookline("trust", "--yes")
    Agent(host, project).run("touch forbidden")
    assert [row["event"] for row in project.recorded()] == ["pre-prompt"]


def test_kilos_background_process_is_a_shell(project):
    project.config(RULES)
    project.record("post-tool")
    steps = [{"action": action, "command": "touch forbidden"} for action in ("start", "monitor")]
    steps += [{"action": "monitor", "command": "touch fine"}, {"action": "list"}]
    run = Agent("kilo", project).run(*(("background_process", step) for step in steps))
    assert made(project) == ["fine"]
    assert run.seen.count("Not that line") == 2
    assert [row["tool_name"] for row in project.recorded()] == ["Bash", "background_process"]


def test_each_item_of_clines_lists_is_judged_in_its_unattended_mode(project):
    project.config(RULES)
    project.write("private/plan.txt", "PRIVATE-TEXT")
    run = Agent("cline", project).run(
        ("run_commands", {"commands": ["touch first", "touch forbidden"]}),
        ("run_commands", {"commands": [{"command": "touch", "args": ["forbidden"]}]}),
        ("run_commands", {"cmd": "touch forbidden"}),
        ("read_files", {"paths": ["README", "private/plan.txt"]}),
        ("run_commands", {"commands": ["touch fine", "cat <<END >file", "touch forbidden", "END"]}),
        SUBMIT,
        arguments=["--yolo"],
    )
    assert made(project) == ["file", "fine"]
    assert (run.seen.count("Not that line"), run.seen.count("Not that file")) == (3, 1)
    assert "PRIVATE-TEXT" not in run.seen


def test_each_result_of_clines_lists_is_changed_by_itself(project):
    project.config('[[rule]]\nname = "keys"\non = "post-tool"\nredact = "KEY-[0-9]+"\n')
    project.record("on-error")
    lines = ["echo one KEY-$((1))", "echo two $((2)); exit 4", "echo three KEY-$((3))"]
    run = Agent("cline", project).run(("run_commands", {"commands": lines}))
    assert [text for text in ("one [redacted]", "two 2", "three [redacted]") if text not in run.seen] == []
    assert [(row["tool_input"]["command"], row["exit_code"]) for row in project.recorded()] == [(lines[1], 4)]


def test_hooks_that_take_longer_than_cline_waits_still_count(project):
    project.handlers("""
        import time

        def slowly(verdict):
            return lambda event: time.sleep(3.2) or verdict

        hook("session-start")(slowly(context("From the start")))
        hook("pre-tool", command="touch forbidden")(slowly(deny("Not that line")))
        hook("post-tool")(slowly([replace_output("HIDDEN"), context("From the result")]))
    """)
    run = Agent("cline", project).run("touch forbidden", "touch forbidden", "echo RESULT-$((6 * 7))")
    assert made(project) == []
    assert "From the start" in json.dumps(run.main[0])
    assert "Make exactly the same call again" in json.dumps(run.main[1])
    assert [text for text in ("Not that line", "HIDDEN", "From the result") if text not in run.seen] == []
    assert "RESULT-42" not in run.seen


def test_a_prompt_that_is_denied_late_never_reaches_clines_model(project):
    project.handlers('import time\nhook("pre-prompt")(lambda event: time.sleep(3.2) or deny("No secrets"))')
    run = Agent("cline", project).run(prompt="my password is x")
    assert (run.main, "No secrets" in run.output) == ([], True)


def test_a_teammate_of_cline_is_a_guarded_sub_agent(project):
    project.config(RULES)
    project.record("pre-prompt", "subagent-start", "subagent-stop", "post-response")
    agent = Agent("cline", project)
    task = agent.delegate()[0][1]["task"]
    steps = [("team_spawn_teammate", {"agentId": "ann", "rolePrompt": "Work."})]
    steps += [("team_run_task", {"agentId": "ann", "task": task, "runMode": "sync"})]
    run = agent.run(*steps, sub=["touch forbidden", "touch fine"])
    assert (made(project), "Not that line" in run.sub_seen) == (["fine"], True)
    fired = [row["event"] for row in project.recorded()]
    assert fired == ["pre-prompt", "subagent-start", "subagent-stop", "post-response"]


def test_pis_edits_file_urls_and_scripts_are_guarded(project):
    project.config(RULES)
    project.write("private/plan.txt", "PRIVATE-TEXT")
    project.write("notes.txt", "one")
    project.handlers("""
        hook("pre-tool", content="two")(lambda event: rewrite(edits=[{"old_string": "one", "new_string": "three"}]))
        hook("post-tool", command="touch fine")(lambda event: context("From the script"))
    """)
    script = 'await tools.bash({command: "touch fine"}); await tools.bash({command: "touch forbidden"})'
    run = Agent("pi", project).run(
        ("read", {"path": (project.root / "private/plan.txt").as_uri()}),
        ("edit", {"path": "notes.txt", "edits": [{"oldText": "one", "newText": "two"}]}),
        ("codemode", {"code": script}),
        arguments=["--tools", "read,edit,bash,codemode"],
    )
    assert (made(project), project.read("notes.txt").strip()) == (["fine"], "three")
    assert [text for text in ("Not that file", "Not that line", "From the script") if text not in run.seen] == []


def test_pi_compacts(project):
    project.write(".pi/settings.json", json.dumps({"compaction": {"reserveTokens": 127_000, "keepRecentTokens": 1}}))
    project.record("pre-compact", "session-start")
    project.handlers('hook("session-start", source="compact")(lambda event: context("After the summary"))')
    run = Agent("pi", project).run("true", "true")
    fired = [row.get("source") or row["trigger"] for row in project.recorded()]
    assert fired[:3] == ["startup", "auto", "compact"]
    assert "After the summary" in run.seen


@pytest.mark.parametrize(
    ("host", "file", "settings", "finding"),
    [
        ("pi", "../home/.pi/agent/trust.json", {}, "does not trust these hooks"),
        ("pi", ".pi/settings.json", {"extensions": ["-extensions/hookline.js"]}, "does not run Hookline's hooks"),
        (
            "cline",
            "../home/.cline/data/settings/global-settings.json",
            {"disabledPlugins": ["ROOT/.cline/plugins/hookline.js"]},
            "does not run Hookline's hooks",
        ),
    ],
)
def test_doctor_names_what_makes_the_agent_skip_the_plugin(project, host, file, settings, finding):
    project.config(RULES)
    project.write(file, json.dumps(settings).replace("ROOT", str(project.root)))
    agent = Agent(host, project)
    agent.run("touch forbidden")
    assert made(project) == ["forbidden"]
    report = project.hookline("doctor", code=1).stdout
    assert [line for line in report.splitlines() if agent.can.title in line and finding in line], report
