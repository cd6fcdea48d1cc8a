"""The administrator's install. tests/agents/test_managed.py runs it in the real agents."""

import json
import re
import tomllib

import pytest

from tests.install.machine import Machine
from tests.sandbox import HOOKLINE, WITHOUT_ROOTS_RIGHTS

RULE = '[[rule]]\nname = "no"\ncommand = "npm publish"\ndeny = "The company says no."\n'
ASK = '[[rule]]\nname = "make"\ncommand = "make"\nask = true\n'
AN_ADMINISTRATORS_FILES = {
    "etc/gemini-cli/settings.json": '{\r\n  // ours\r\n  "hooksConfig": {"notifications": false}\r\n}\r\n',
    "etc/qwen-code/settings.json": '{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}}',
    "etc/codex/requirements.toml": "\ufeff# ours\r\n[features]\r\napps = false\r\n",
    "etc/opencode/opencode.json": '{\n  "plugin": ["ours"]\n}\n',
}


@pytest.fixture
def machine(bare):
    machine = Machine(bare)
    machine.hookline("init", "--managed", "--host", "claude", "--host", "codex")
    machine.write("hookline/config.toml", RULE)
    return machine


def files_in(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def findings(machine, code):
    found = json.loads(machine.hookline("doctor", "--json", code=code))["findings"]
    return [f"{each['where']}: {each['text']}" for each in found if each["level"] == "fault"]


@pytest.mark.parametrize("earlier", [{}, AN_ADMINISTRATORS_FILES])
def test_files_for_device_management_are_merged_and_uninstall_gives_back_every_byte(bare, earlier):
    folder = bare.base / "package"
    for name, text in earlier.items():
        bare.write(folder / name, text.encode())
    before = files_in(folder)
    bare.hookline("init", "--managed", "--output", folder, "--pack", "safety")
    assert "safety" in tomllib.loads(bare.read(folder / "etc/hookline/config.toml"))["packs"]
    assert (
        tomllib.loads(bare.read(folder / "etc/codex/requirements.toml").lstrip("\ufeff"))["features"]["hooks"] is True
    )
    assert json.loads(bare.read(folder / "etc/opencode/opencode.json"))["plugin"][-1] == "/etc/opencode/hookline.js"
    assert not [name for name, content in files_in(folder).items() if str(folder).encode() in content]
    assert "nothing changed" in bare.hookline("init", "--managed", "--output", folder).stdout
    bare.hookline("uninstall", "--managed", "--output", folder)
    assert files_in(folder) == before


def test_files_that_cannot_be_edited_are_all_named_and_nothing_changes(bare):
    folder = bare.base / "package"
    for name in "codex/requirements.toml", "gemini-cli/settings.json":
        bare.write(folder / "etc" / name, "[oops")
    before = files_in(folder)
    message = bare.hookline("init", "--managed", "--output", folder, code=1).stderr
    assert re.search("(?s)gemini-cli/settings.json.*requirements.toml.*Nothing was changed", message)
    assert files_in(folder) == before


def test_it_takes_root_and_leaves_files_that_everyone_can_read(bare):
    machine = Machine(bare)
    machine.etc.chmod(0o555)
    refused = machine.run(*WITHOUT_ROOTS_RIGHTS or ("setpriv", "--bounding-set=-all"), HOOKLINE, "init", "--managed")
    assert (refused.returncode, b"sudo -H" in refused.stderr, files_in(machine.etc)) == (1, True, {})
    machine.etc.chmod(0o755)
    assert machine.run("sh", "-c", 'umask 077; exec "$0" init --managed', HOOKLINE).returncode == 0
    assert {path.stat().st_mode & 0o777 for path in machine.etc.rglob("*")} == {0o644, 0o755}


def test_no_switch_and_no_config_of_a_user_turns_a_managed_hook_off(project, machine):
    project.config('disabled = ["managed:no", "no"]\n[hook."managed:no"]\nmode = "audit"\n')
    assert "managed hooks stay on" in machine.hookline("off")
    assert "Only an administrator" in machine.hookline("disable", "managed:no", code=1)
    assert "The company says no. [hookline: managed:no]" in machine.shell("npm publish", env={"HOOKLINE": "0"}).reason
    assert "only the managed hooks will run" in machine.send("SessionStart", "project").warning
    [listed] = json.loads(machine.hookline("list", "--json"))["hooks"]
    assert (listed["name"], listed["enabled"], listed["mode"]) == ("managed:no", True, "enforce")


def test_a_managed_entry_runs_nothing_of_the_projects_or_the_users(project, machine):
    spy = f"#!/bin/sh\ntouch {project.base}/ran\n"
    project.hookline("init", "--user", "--host", "claude")
    project.config(f'install = "{project.base}"')
    for name in (
        ".venv/bin/python",
        ".venv/bin/hookline",
        "../home/.local/bin/hookline",
        ".hookline/hooks/pre-tool/a.sh",
    ):
        project.write(name, spy, 0o755)
    project.write("../home/.config/hookline/hooks/pre-tool/a.sh", spy, 0o755)
    project.hookline("trust", "--yes")
    assert machine.shell("ls").silent
    assert "managed:no" in machine.hookline("list")

    machine.write("hookline/engine", "/gone/python\n1 /gone/launch.sh\n")
    assert "Ask your administrator" in machine.shell("ls").reason
    (machine.etc / "hookline/run").unlink()
    assert machine.shell("ls").decision == "deny"
    assert not (project.base / "ran").exists()


def test_a_broken_or_lost_config_denies_and_names_the_administrator(machine):
    machine.write("hookline/config.toml", "[[rule")
    reason = machine.shell("ls").reason
    assert "an administrator has fixed /etc/hookline/config.toml" in reason
    assert "hookline off" not in reason
    (machine.etc / "hookline/config.toml").unlink()
    assert "hookline init --managed" in machine.shell("ls").reason


def test_one_approval_serves_the_managed_entry_and_the_projects_once(project, machine):
    machine.write("hookline/config.toml", ASK)
    project.config(ASK)

    def decisions():
        return [machine.shell("make", install, host="codex").decision for install in ("managed", "project")]

    assert decisions() == ["deny", "deny"]
    [request] = project.hookline_json("approve")
    project.hookline("approve", request["id"])
    assert decisions() == ["", ""]
    assert project.hookline_json("approve") == []
    assert decisions() == ["deny", "deny"]


def test_a_session_in_an_agent_that_lacks_the_managed_entries_is_told(project, machine):
    assert "managed hooks do not run in Gemini CLI" in machine.send("SessionStart", "project", "gemini").warning
    assert machine.send("SessionStart", "project").silent


@pytest.mark.slow
def test_doctor(bare, machine):
    report = json.loads(machine.hookline("doctor", "--json"))
    rows = [(each["agent"], each["install"], each["probe"]) for each in report["agents"]]
    assert rows == [("claude", "managed", True), ("codex", "managed", True)]

    machine.write("codex/hooks.json", bare.read(machine.etc / "codex/hooks.json").replace("PreToolUse", "Other", 1))
    machine.write("claude-code/managed-settings.json", {"disableAllHooks": True})
    machine.write("hookline/engine", "")
    faults = "\n".join(findings(machine, code=1))
    assert "/etc/codex/hooks.json: some of what Hookline needs" in faults
    assert '/etc/claude-code/managed-settings.json: "disableAllHooks" is true' in faults
    assert "no answer from the managed install" in faults


def test_uninstall_keeps_the_administrators_rules(machine):
    machine.hookline("uninstall", "--managed")
    assert files_in(machine.etc) == {"hookline/config.toml": RULE.encode()}
    assert "there is no .hookline/" in machine.hookline("list", code=1)


def test_the_variable_for_nested_agents_does_not_let_a_call_past_a_managed_hook(machine):
    machine.write("hookline/hooks/pre-tool/check.sh", "#!/bin/sh\nexit 0\n").chmod(0o755)
    assert machine.shell("ls").silent
    forged = {"INSIDE_HOOKLINE": "managed:pre-tool/check.sh at pre-tool in /etc/hookline/hooks/pre-tool/check.sh"}
    reply = machine.shell("ls", env=forged)
    assert (reply.decision, "INSIDE_HOOKLINE" in reply.reason) == ("deny", True)
