"""Halts, new results and prompts, permission requests, and the limit on denied stops."""

import pytest

from hookline.testing import event, fire

REDACT = '[[rule]]\nname = "keys"\non = "post-tool"\nredact = ["KEY-[0-9]+", "^token: .*"]\n'


def new_result(reply):
    return reply.json["hookSpecificOutput"]["updatedToolOutput"]


def test_a_halt_holds_until_the_next_prompt(both):
    both.handlers('hook("post-tool", command="make")(lambda event: halt("Enough"))')
    reply = both.shell("make", "codex", event="post-tool", tool_response="")
    assert ("Enough [hookline: guards.<lambda>]" in reply.warning, "Stop now" in reply.context) == (True, True)
    assert "Enough" in both.shell("ls", "codex").reason
    assert both.event("UserPromptSubmit", "codex", prompt="go on").silent
    assert both.shell("ls", "codex").silent


def test_a_halt_at_a_sessions_start_refuses_the_first_prompt(project):
    project.config('[[rule]]\nname = "closed"\non = "session-start"\nhalt = "Not today"\n')
    project.event("SessionStart", source="startup")
    assert (project.prompt().reason, project.prompt().decision) == ("Not today [hookline: closed]", "")


def test_a_rule_with_a_check_halts_only_if_that_fails(project):
    project.config('[[rule]]\nname = "budget"\non = "post-tool"\nrun = "test ! -e spent"\nhalt = "Spent"\n')
    assert project.shell("ls", event="post-tool").silent
    project.write("spent", "")
    assert project.shell("ls", event="post-tool").json["continue"] is False


def test_a_script_that_asks_to_stop_also_denies_the_call(project):
    project.script("pre-tool/stop.sh", """echo '{"continue": false, "stopReason": "Enough"}'""")
    reply = project.shell("ls")
    assert (reply.code, reply.json["stopReason"]) == (2, "Enough [hookline: pre-tool/stop.sh]")


@pytest.mark.parametrize(
    ("tool", "result", "redacted"),
    [
        ("Bash", {"stdout": "a KEY-1", "stderr": "token: b"}, {"stdout": "a [redacted]", "stderr": "[redacted]"}),
        ("Read", {"type": "text", "file": {"content": "KEY-1"}}, {"type": "text", "file": {"content": "[redacted]"}}),
        ("mcp__db__rows", [{"type": "text", "text": "KEY-1"}], [{"type": "text", "text": "[redacted]"}]),
        ("NewTool", {"rows": [{"value": "KEY-1", "id": 7}]}, {"rows": [{"value": "[redacted]", "id": 7}]}),
    ],
)
def test_redacting_keeps_the_shape_of_the_result(project, tool, result, redacted):
    project.config(REDACT)
    assert new_result(project.tool(tool, {"command": "x"}, event="post-tool", tool_response=result)) == redacted
    assert project.tool(tool, {"command": "x"}, event="post-tool", tool_response=redacted).silent


def test_no_later_hook_brings_back_what_was_hidden(both):
    both.config(f"""{REDACT}
[[imported]]
name = "upper"
on = "post-tool"
command = "python3 upper.py"
""")
    both.write(
        "upper.py",
        """
        import json, sys
        result = json.load(sys.stdin)["tool_response"]
        print(json.dumps({"hookSpecificOutput": {"updatedToolOutput": result | {"stdout": result["stdout"].upper()}}}))
        """,
    )
    both.handlers('hook("post-tool")(lambda event: replace_output(event.output + "!"))')
    reply = both.shell("x", event="post-tool", tool_response={"stdout": "a KEY-1", "stderr": ""})
    assert new_result(reply) == {"stdout": "A [REDACTED]!", "stderr": ""}


def test_text_for_a_result_of_an_unknown_shape_is_not_lost_in_silence(project):
    project.handlers('hook("post-tool")(lambda event: replace_output("nothing"))')
    assert "has seen the original" in project.tool("NewTool", {}, event="post-tool", tool_response={"n": 1}).warning


def test_a_guard_judges_the_cleaned_prompt_wherever_it_stands(project):
    project.config('[[rule]]\nname = "no-keys"\non = "pre-prompt"\nprompt = "CLEAN forbidden"\ndeny = true\n')
    project.script("pre-prompt/clean.sh", """sed 's/.*"prompt":"KEY\\([^"]*\\)".*/{"updatedPrompt": "CLEAN\\1"}/'""")
    assert fire(event("pre-prompt", prompt="KEY fine", project_dir=project.root)).input == {"prompt": "CLEAN fine"}
    assert fire(event("pre-prompt", prompt="KEY forbidden", project_dir=project.root)).by == ("no-keys",)
    assert "You can send this one instead:\n\nCLEAN fine" in project.prompt("KEY fine").reason


def request(project, line):
    return project.shell(line, event="permission-request").decision


def test_no_hook_answers_a_question_that_another_has_put_to_the_user(project):
    project.config("""
        [[rule]]
        name = "ask"
        command = "npm publish"
        ask = true

        [[rule]]
        name = "yes"
        on = "permission-request"
        command = "npm"
        allow = true
    """)
    assert "permission-request hooks do not run yet" in project.event("SessionStart", source="startup").warning
    project.hookline("init")
    assert project.shell("npm publish").decision == "ask"
    assert [request(project, line) for line in ("npm publish", "npm test", "npm test; ls")] == ["", "allow", ""]


def test_a_call_that_is_changed_at_its_permission_request_meets_the_guards(project):
    project.config('[[rule]]\nname = "no"\ncommand = "npm publish"\ndeny = true\n')
    project.handlers('hook("permission-request")(lambda event: [allow(), rewrite(command=f"npm {event.command}")])')
    project.hookline("init")
    assert [request(project, line) for line in ("publish", "test")] == ["deny", "allow"]


@pytest.mark.parametrize(("option", "denials"), [("", 3), ("max_denials = 1", 1), ("max_denials = 5", 5)])
def test_the_limit_on_denied_stops_can_be_changed(project, option, denials):
    project.config(f'[[rule]]\nname = "more"\non = "post-response"\ndeny = true\n{option}\n')
    project.record("turn-end")
    assert [project.event("Stop").decision for _ in range(denials + 1)] == ["deny"] * denials + [""]
    assert len(project.recorded()) == 1


@pytest.mark.parametrize(
    ("keys", "mistake"),
    [
        ('redact = "x"', 'Add on = "post-tool"'),
        ('on = "post-tool"\nredact = "("', "not a regular expression"),
        ('on = "turn-end"\nhalt = true', "nothing left to stop"),
        ('on = "on-deny"\ndeny = true', "cannot deny at on-deny"),
        ("deny = true\nmax_denials = 2", "does nothing at pre-tool"),
    ],
)
def test_an_action_that_cannot_work_is_a_mistake(project, keys, mistake):
    project.config(f'[[rule]]\nname = "r"\n{keys}\n')
    assert mistake in project.shell("ls").reason


def test_a_script_gets_every_field_that_claude_code_sent(project):
    project.record("subagent-stop")
    fields = {"agent_type": "a", "agent_transcript_path": "/t", "background_tasks": [1], "field_of_next_year": 2}
    project.event("SubagentStop", **fields)
    assert project.recorded()[0].items() >= fields.items()


def test_a_script_changes_a_response_with_claude_codes_keys(project):
    project.script("pre-response/loud.sh", """sed 's/.*"delta":"\\([^"]*\\)".*/{"displayContent": "\\1!"}/'""")
    project.hookline("init")
    reply = project.event("MessageDisplay", delta="Hello")
    assert reply.json["hookSpecificOutput"] == {"hookEventName": "MessageDisplay", "displayContent": "Hello!"}
    assert "some of Hookline's entries" not in project.hookline("doctor", "--json").stdout
