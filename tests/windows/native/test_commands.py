"""The `hookline` command and the packs, on a Windows that has no git."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import hookline
from hookline import hookline_command
from hookline.base import system
from tests.sandbox import HOOKLINE, POWERSHELL, Sandbox

RULE = """
[[rule]]
name = "ask-first"
command = "publisher release"
ask = "Sure? 完了"
matches = ["publisher release"]
"""


def files_of(sandbox):
    return {file.relative_to(sandbox.root): file.read_bytes() for file in sandbox.root.rglob("*") if file.is_file()}


def test_init_writes_no_line_end_or_path_of_windows_and_uninstall_removes_it(bare):
    before = files_of(bare)
    bare.hookline("init", "--host", "all")
    written = files_of(bare)
    assert not [name for name, data in written.items() if b"\r" in data]
    assert rb"\\" not in written[bare.root.joinpath(".hookline/installed.json").relative_to(bare.root)]
    assert "force" in bare.shell("git push --force").reason
    bare.hookline("uninstall")
    assert {name.parts[0] for name in files_of(bare).keys() - before.keys()} <= {".hookline"}


def test_a_checkout_with_crlf_is_healthy_and_init_leaves_it_alone(project):
    for name, data in files_of(project).items():
        if name.name != "run":  # .gitattributes sees to that one
            (project.root / name).write_bytes(data.replace(b"\n", b"\r\n"))
    project.config(RULE)
    before = files_of(project)
    report = project.hookline("doctor").stdout
    assert "probe" not in report
    assert "hookline init" not in report
    project.hookline("init")
    assert files_of(project) == before


def test_from_a_rule_to_its_approval_and_the_journal(project):
    project.config(RULE)
    project.handlers('@hook("pre-prompt")\ndef greet(event): return context("hi")')
    assert "guards.greet" in project.hookline("list").stdout
    project.hookline("test")
    assert "Sure? 完了" in project.hookline_json("fire", "pre-tool", "--shell", "publisher release")["reason"]

    request = re.search(r"hookline approve (\w+)", project.shell("publisher release", "codex").reason)[1]
    project.hookline("approve", request)
    assert not project.shell("publisher release", "codex").decision

    assert "publisher release" in project.hookline("log").stdout
    project.hookline("report", "--output", "report.html")
    assert "publisher release" in project.read("report.html")
    project.hookline("disable", "ask-first")
    assert "publisher release" in project.hookline("replay").stdout
    assert "No worker" in project.hookline("worker", "status").stdout


def test_the_way_in_that_the_launcher_takes_in_git_bash(project):
    project.config('[[rule]]\nname = "no"\ncommand = "make"\ndeny = "Not now."\n')
    payload = json.dumps(project.payload("claude", "PreToolUse", tool_name="Bash", tool_input={"command": "make"}))
    argv = [HOOKLINE, "dispatch", "claude", "PreToolUse", "project"]
    env = project.env | {"HOOKLINE_LAUNCHER": "2"}
    done = subprocess.run(argv, cwd=project.root, env=env, input=payload.encode(), capture_output=True)
    assert (done.returncode, done.stderr) == (3, b"Not now. [hookline: no]")


def test_an_imported_hook_runs(bare):
    bare.write("guard.py", "import sys\nsys.stderr.write('imported no')\nexit(2)")
    entry = '{"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "python3 guard.py"}]}]}}'
    bare.write(".claude/settings.json", entry)
    bare.hookline("init", "--host", "gemini")
    bare.hookline("import")
    assert "imported no" in bare.shell("make", "gemini").reason


def test_the_tasks_pack(bare):
    bare.hookline("init", "--host", "claude", "--pack", "tasks")
    bare.hookline("task", "create", "Café 完了")
    assert "Café 完了" in bare.hookline("task", "list").stdout
    reply = bare.event("SessionStart", source="startup")
    assert "hookline task" in reply.context
    assert not reply.warning


def test_the_deploy_pack(project):
    project.write("pull.py", "import shutil, sys\nshutil.copytree('../remote', sys.argv[1], dirs_exist_ok=True)")
    project.config('[[deploy]]\nname = "site"\npush = "ship"\nfolder = "site"\npull = "python pull.py {dir}"\n')
    for folder in "site", "../remote":
        project.write(f"{folder}/pages/a.txt", "one\n")
    assert not project.shell("ship").decision
    project.write("../remote/pages/a.txt", "changed on the platform\n")
    reply = project.shell("ship")
    assert reply.decision == "deny"
    assert "pages/a.txt" in reply.reason
    project.hookline("deploy", "sync")
    assert project.read("site/pages/a.txt") == "changed on the platform\n"


def test_each_call_to_the_system_has_a_form_for_windows():
    needs_forks = {"background", "channel", "oneshot", "runner", "supervisor", "worker", "worker_pool"}
    missing = []
    for file in Path(hookline.__file__).parent.rglob("*.py"):
        if file.stem not in needs_forks:
            names = re.findall(r"(?<![\w.])system\.(\w+)", file.read_text("utf-8"))
            missing += [f"{file.name}: {name}" for name in names if not hasattr(system, name)]
    assert not missing


def test_a_project_with_a_long_path(tmp_path):
    sandbox = Sandbox(tmp_path, "a folder with a long name " * 4 + "é")
    sandbox.hookline("init", "--host", "claude")
    assert sandbox.shell("git push --force", session_id="s" * 36).decision == "deny"
    assert max(len(str(file.relative_to(sandbox.home))) for file in sandbox.home.rglob("*")) < 200


@pytest.mark.parametrize(("host", "folder"), [("gemini", "plain"), ("gemini", "Zoë's tools"), ("qwen", "my tools")])
def test_the_command_that_the_model_is_told_to_run(bare, monkeypatch, host, folder):
    (bare.base / folder).mkdir()
    shutil.copy(HOOKLINE, bare.base / folder)
    monkeypatch.setattr(sys, "executable", str(bare.base / folder / "python.exe"))
    line = f"{hookline_command(host)} --version"
    command = f'cmd /d /s /c "{line}"' if host == "qwen" else [*POWERSHELL, "-c", line]
    done = subprocess.run(command, input=b"", capture_output=True, creationflags=subprocess.CREATE_NO_WINDOW)
    assert done.stdout.startswith(b"hookline, version")
