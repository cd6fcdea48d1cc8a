"""The committed entries, as PowerShell, cmd and the plugins' bridge run them."""

import json
import os
import shutil
import subprocess

import pytest

from hookline import hosts
from tests.sandbox import CMD, HOOKLINE, POWERSHELL, Reply

RULE = '[[rule]]\nname = "no-release"\ncommand = "publisher release"\ndeny = "Not from here: 完了"\n'
WITHOUT_HOOKLINE = {"PATH": os.environ["PATH"].replace(str(HOOKLINE.parent), "")}
ENTRIES = [
    ("claude", POWERSHELL, "PowerShell"),
    ("copilot", POWERSHELL, "powershell"),
    ("codex", CMD, "Bash"),
    ("qwen", CMD, "run_shell_command"),
    ("qwen", POWERSHELL, "run_shell_command"),
]


def call(project, host="claude", tool="PowerShell", **options):
    return project.tool(tool, {"command": "publisher release"}, host, options=options)


def remove_saved_program(project):
    shutil.rmtree(project.home / ".local/state/hookline/bin")


@pytest.mark.parametrize(("host", "shell", "tool"), ENTRIES)
def test_an_entry_denies_fails_closed_and_can_be_switched_off(project, host, shell, tool):
    project.config(RULE)
    denied = call(project, host, tool, shell=shell)
    assert denied.decision == "deny"
    assert "Not from here: 完了" in denied.reason
    assert "install" not in denied.stderr

    remove_saved_program(project)
    missing = call(project, host, tool, shell=shell, env=WITHOUT_HOOKLINE)
    assert missing.code == 2
    assert "install it and run: hookline init" in missing.stderr
    assert call(project, host, tool, shell=shell, env=WITHOUT_HOOKLINE | {"HOOKLINE": "0"}).silent


@pytest.mark.parametrize(("host", "shell"), [("claude", POWERSHELL), ("qwen", CMD)])
def test_a_prompt_is_blocked_by_a_denial_but_not_by_a_missing_hookline(project, host, shell):
    project.handlers('@hook("pre-prompt")\ndef f(event): return deny("no")')
    assert project.prompt(host=host, submitted_prompt="go", options={"shell": shell}).decision == "deny"
    remove_saved_program(project)
    assert project.prompt(host=host, options={"shell": shell, "env": WITHOUT_HOOKLINE}).code == 1


def test_after_init_the_path_is_not_needed(project):
    project.config(RULE)
    assert "Not from here" in call(project, shell=POWERSHELL, env=WITHOUT_HOOKLINE).reason


def test_cmd_does_not_run_a_batch_file_of_the_projects(project):
    project.config(RULE)
    project.write("hookline.bat", "@exit 0\n")
    assert call(project, "qwen", "run_shell_command", shell=CMD).decision == "deny"


def test_a_payload_that_is_piped_into_the_line_as_cursor_does(project):
    project.handlers('@hook("pre-tool")\ndef f(event): return deny(event.command)')
    payload = project.payload("cursor", "preToolUse", tool_name="Shell", tool_input={"command": "echo 完了"})
    project.write("payload.json", json.dumps(payload, ensure_ascii=False).encode("utf-8-sig"))
    line = f"Get-Content payload.json -Raw | & {{ $input | {project.registered('cursor', 'preToolUse')} }}"
    options = {"cwd": project.root, "env": project.env, "creationflags": subprocess.CREATE_NO_WINDOW}
    reply = Reply(subprocess.run([*POWERSHELL, "-c", line], input=b"", capture_output=True, **options))
    assert reply.decision == "deny"
    assert "echo 完了" in reply.reason


def test_from_a_subfolder_and_after_off(project):
    project.config(RULE)
    subfolder = project.write("src/deep/file", "").parent
    assert call(project, "codex", "Bash", cwd=subfolder).decision == "deny"
    project.hookline("off")
    assert call(project, "codex", "Bash", cwd=subfolder).silent
    project.hookline("on")
    elsewhere = {"cwd": project.base, "env": {"CLAUDE_PROJECT_DIR": str(subfolder).upper()}}
    assert call(project, **elsewhere).decision == "deny"


def test_a_branch_without_hooks_passes_but_a_damaged_folder_does_not(project):
    (project.root / ".hookline/run").unlink()
    assert "run is missing or damaged. Run: hookline init" in call(project).stderr
    shutil.rmtree(project.root / ".hookline")
    assert call(project).silent


def test_a_user_level_install_guards_any_folder(bare):
    bare.hookline("init", "--user", "--host", "claude")
    bare.write("../home/.config/hookline/config.toml", RULE)
    assert "Not from here" in call(bare, user=True, shell=POWERSHELL).reason


def test_the_bridge_of_the_plugins(project):
    project.config(RULE)
    plugin = project.read(hosts.load("opencode").settings.file)
    payload = json.dumps({"input": {"tool": "bash"}, "output": {"args": {"command": "publisher release"}}})
    ask = (
        f'console.log(JSON.stringify(await connect(process.cwd(), () => {{}}).judge("tool.execute.before", {payload})))'
    )
    project.write("plugin.mjs", f"{plugin}\n;{ask}".encode())

    def judge(env):
        options = {"cwd": project.root, "env": project.env | env, "capture_output": True, "input": b""}
        return Reply(subprocess.run(["node", "plugin.mjs"], **options))

    assert "Not from here: 完了" in judge({}).reason
    assert judge({"HOOKLINE": "0"}).silent
    remove_saved_program(project)
    missing = judge(WITHOUT_HOOKLINE)
    assert missing.decision == "deny"
    assert "install it" in missing.reason
