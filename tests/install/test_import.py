import json

import pytest

from tests.install.test_settings import snapshot

SETTINGS = ".claude/settings.json"


def command(text, **more):
    return {"type": "command", "command": text, **more}


HOOKS = {
    "PreToolUse": [
        {"matcher": "Edit|Write", "hooks": [command("echo Not that >&2; exit 2"), {"type": "http", "url": "x"}]},
        {"matcher": "^Ba.*", "hooks": [command("sleep 60", timeout=0.3), command("exit 1"), command("x", once=True)]},
        {"matcher": "Bas", "hooks": [command("exit 2")]},
    ],
    "PostToolUse": [{"hooks": [command("touch", args=["${CLAUDE_PROJECT_DIR}/it's here"])]}],
    "SessionStart": [{"matcher": "resume", "hooks": [command("echo Resumed; echo export A=1 >> $CLAUDE_ENV_FILE")]}],
    "CwdChanged": [{"hooks": [command("moved.sh")]}],
}


@pytest.fixture
def theirs(bare):
    bare.write(SETTINGS, json.dumps({"hooks": HOOKS, "model": "x"}, indent=4))
    (bare.root / ".gemini").mkdir()
    return bare


def test_what_is_carried_keeps_claudes_meaning(theirs):
    theirs.hookline("import")
    assert theirs.tool("write_file", {"file_path": "a"}, "gemini").reason == "Not that [hookline: imported/echo]"
    reply = theirs.shell("ls", "gemini")
    assert (reply.decision, "timed out after 0.3 s" in reply.warning, "exited with 1" in reply.warning) == (
        "",
        True,
        True,
    )
    theirs.event("PostToolUseFailure", tool_name="Read", error="No such file")
    assert not (theirs.root / "it's here").exists()
    theirs.shell("ls", event="post-tool")
    assert (theirs.root / "it's here").exists()
    assert theirs.event("SessionStart", source="startup").silent
    env_file = theirs.write("env", "")
    assert (
        theirs.event("SessionStart", source="resume", options={"env": {"CLAUDE_ENV_FILE": env_file}}).context
        == "Resumed"
    )
    assert env_file.read_text().strip() == "export A=1"


def test_what_cannot_be_carried_stays_with_the_reason(theirs):
    output = theirs.hookline("import").stdout
    for reason in 'its type is "http"', 'what "once" means', "no CwdChanged event":
        assert reason in output
    hooks = json.loads(theirs.read(SETTINGS))["hooks"]
    assert hooks["CwdChanged"] == HOOKS["CwdChanged"]
    assert [group["hooks"] for group in hooks["PreToolUse"][:-1]] == [
        [{"type": "http", "url": "x"}],
        [command("x", once=True)],
    ]


@pytest.mark.parametrize("timeout", ["30", 0, True, None])
def test_a_hook_with_a_timeout_that_is_no_time_stays(bare, timeout):
    group = {"hooks": [command("guard", timeout=timeout)]}
    bare.write(SETTINGS, json.dumps({"hooks": {"PreToolUse": [group]}}))
    assert f"its timeout is {json.dumps(timeout)}" in bare.hookline("import").stdout
    assert group in json.loads(bare.read(SETTINGS))["hooks"]["PreToolUse"]


@pytest.mark.parametrize("indent", [None, 2, "\t"])
@pytest.mark.parametrize("init_first", [False, True])
@pytest.mark.slow
def test_a_dry_run_and_a_second_run_change_nothing_and_uninstall_restores(theirs, indent, init_first):
    theirs.write(SETTINGS, json.dumps({"hooks": HOOKS}, indent=indent))
    before = snapshot(theirs)
    assert "+[[imported]]" in theirs.hookline("import", "--dry-run").stdout
    assert snapshot(theirs) == before
    if init_first:
        theirs.hookline("init")
    theirs.hookline("import")
    imported = snapshot(theirs)
    theirs.hookline("import")
    theirs.hookline("init")
    assert snapshot(theirs) == imported
    theirs.hookline("uninstall")
    assert snapshot(theirs) == before


def test_uninstall_restores_them_after_later_edits(theirs):
    theirs.hookline("import")
    settings = json.loads(theirs.read(SETTINGS))
    del settings["hooks"]["PreToolUse"][0]
    theirs.write(SETTINGS, json.dumps(settings))
    theirs.config(theirs.read(".hookline/config.toml") + '\n[[rule]]\nname = "later"\nwarn = "x"\n')
    theirs.hookline("uninstall")
    groups = json.loads(theirs.read(SETTINGS))["hooks"]["PreToolUse"]
    restored = {(group["matcher"], handler["command"]) for group in groups for handler in group["hooks"]}
    assert restored == {
        (group["matcher"], h["command"]) for group in HOOKS["PreToolUse"] for h in group["hooks"] if "command" in h
    }
    assert "imported" not in theirs.read(".hookline/config.toml")


def test_one_command_under_two_matchers_comes_back_under_both(bare):
    groups = [
        {"matcher": tool, "hooks": [command("guard"), {"type": "http", "url": "x"}]} for tool in ("Bash", "Write")
    ]
    before = bare.write(SETTINGS, json.dumps({"hooks": {"PreToolUse": groups}})).read_text()
    bare.hookline("import")
    bare.hookline("uninstall")
    assert bare.read(SETTINGS) == before


def test_imported_hooks_come_back_after_hooklines_entries_were_removed_by_hand(theirs):
    theirs.hookline("import")
    theirs.write(SETTINGS, "{}")
    theirs.hookline("uninstall")
    assert "echo Not that" in theirs.read(SETTINGS)


def test_a_comment_below_an_imported_hook_does_not_keep_it_in_the_config(theirs):
    theirs.hookline("import")
    theirs.config(theirs.read(".hookline/config.toml") + "# A note\n")
    theirs.hookline("uninstall")
    assert "[[imported]]" not in theirs.read(".hookline/config.toml")
