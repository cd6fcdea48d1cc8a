"""What is particular to Droid, on the real program."""

import json

import pytest

from tests.agents.rig import Agent

pytestmark = pytest.mark.real

RULE = '[[rule]]\nname = "r"\ncommand = "touch forbidden"\ndeny = "Not that"\n'


def made(project):
    return sorted(path.name for path in project.root.glob("f*"))


def theirs(line):
    return [{"hooks": [{"type": "command", "command": line}]}]


def test_a_plain_exec_is_guarded_and_sends_no_prompt_event(project):
    project.config(RULE + '[[rule]]\nname = "sure"\ncommand = "touch for-asking"\nask = "Sure?"')
    project.record("session-start", "pre-prompt", "post-response")
    steps = "touch forbidden", "touch for-asking", "touch fine"
    run = Agent("droid", project).run(*steps, arguments=["--plain"])
    assert (made(project), "Not that" in run.seen) == (["fine"], True)
    assert [row["event"] for row in project.recorded()] == ["session-start", "post-response"]


@pytest.mark.parametrize("file", ["hooks.json", "hooks/hooks.json"])
def test_the_users_own_hooks_and_hooklines_all_run_once(bare, file):
    """An event in that file hides the same event in settings.json. The first answer wins, and theirs is an allow."""
    allow = json.dumps({"hookSpecificOutput": {"permissionDecision": "allow"}})
    bare.write(f".factory/{file}", json.dumps({"PreToolUse": theirs(f"echo tool >>theirs; echo '{allow}'")}))
    bare.write(".factory/settings.json", json.dumps({"hooks": {"Stop": theirs("echo stop >>theirs")}}))
    bare.hookline("init")
    bare.config(RULE)
    bare.record("pre-tool", "post-response")
    Agent("droid", bare).run("touch forbidden", "touch fine")
    assert (made(bare), bare.read("theirs").split()) == (["fine"], ["tool", "tool", "stop"])
    assert [row["event"] for row in bare.recorded()] == ["pre-tool", "post-response"]


def test_its_file_tools_are_guarded_and_rewritten(project):
    project.config('[[rule]]\nname = "r"\npath = "private/**"\ndeny = "Not that file"')
    project.handlers('hook("pre-tool", tool="Edit")(lambda event: rewrite(new_string="changed"))')
    secret, other = (str(project.write(name, "old")) for name in ("private/a", "b"))
    agent = Agent("droid", project)
    edits = [("Edit", {"file_path": path, "old_str": "old", "new_str": "new"}) for path in (secret, other)]
    run = agent.run(agent.read("private/a"), agent.read("b"), *edits)
    assert (project.read("private/a"), project.read("b"), run.seen.count("Not that file")) == ("old", "changed", 2)


def test_doctor_knows_the_setting_that_switches_its_hooks_off(bare):
    bare.hookline("init", "--host", "droid")
    bare.config(RULE)
    bare.write(".factory/hooks.json", '{"hooksDisabled": true}')
    assert '"hooksDisabled" is true' in bare.hookline("doctor", code=1).stdout
    Agent("droid", bare).run("touch forbidden")
    assert made(bare) == ["forbidden"]
