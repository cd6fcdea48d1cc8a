"""How rules, agents and commands deal with the language of a line. None of the lines is run."""

import pytest

from hookline import hosts
from hookline.base import system
from hookline.hosts import tool_calls
from hookline.shell import read
from hookline.testing import event, fire


@pytest.fixture
def judge(tmp_path):
    def run(rule, line, language):
        (tmp_path / ".hookline").mkdir(exist_ok=True)
        (tmp_path / ".hookline/config.toml").write_text(f'[[rule]]\nname = "r"\n{rule}')
        return fire(event(shell=line, shell_language=language, project_dir=tmp_path))

    return run


@pytest.mark.parametrize(
    ("pattern", "language", "line", "decision"),
    [
        ("Remove-Item -Recurse", "powershell", "ri a -rec", "deny"),
        ("Remove-Item -Recurse", "powershell", "Remove-Item a -Recurse:$false", ""),
        ("Remove-Item -Recurse", "powershell", "Remove-Item a -Recurse -WhatIf", ""),
        ("Get-ChildItem", "powershell", "$all = (dir).Count", "deny"),
        ("Invoke-Expression", "powershell", "iex 'ls'", "deny"),
        ("Stop-Service Spooler", "powershell", "spsv -Force -Name SPOOLER", "deny"),
        ("Stop-Service Spooler", "powershell", "Stop-Service other", ""),
        ("Set-Service -StartupType=Disabled", "powershell", "set-service a -startup:disabled", "deny"),
        ("Set-Service -StartupType=Disabled", "powershell", "Set-Service a -StartupType $kind", "ask"),
        ("Stop-Service", "posix", "pwsh -c 'stop-service a'", "deny"),
        ("robocopy /MIR", "cmd", "ROBOCOPY a b /e /mir", "deny"),
        ("robocopy /MIR", "powershell", "robocopy a b /e", ""),
        ("rd /s", "cmd", "rd build /S", "deny"),
        ("reg add", "posix", "REG.exe ADD HKCU //f", "deny"),
    ],
)
def test_a_rule_names_a_cmdlet_or_a_program_of_windows(judge, pattern, language, line, decision):
    assert judge(f'command = "{pattern}"\ndeny = "No."', line, language).decision == decision


@pytest.mark.parametrize(
    ("pattern", "replacement", "language", "line", "new_line"),
    [
        ("npm install", "pnpm add", "powershell", "if ($?) {NPM.cmd install}", "if ($?) {pnpm add}"),
        ("npm install", "npm ci", "powershell", "npm.cmd install `\n -s", "npm.cmd ci `\n -s"),
        ("npm install", "pnpm add", "powershell", "echo 'npm install'; npm install", "echo 'npm install'; pnpm add"),
        ("mvn test", "mvn test -Da.b=c @d e,f", "powershell", "mvn test", "mvn test '-Da.b=c' '@d' 'e,f'"),
        ("go test", 'go test -run "it\'s"', "powershell", "go test", "go test -run 'it''s'"),
        ("go test", "go test -run 'a|b c'", "cmd", "cd src && go test", 'cd src && go test -run "a|b c"'),
        ("pytest", "CI=1 pytest", "powershell", "pytest", None),
        ("pytest", "CI=1 pytest", "cmd", "pytest", None),
        ("pytest", "'my tool'", "powershell", "pytest", None),
        ("rm", "trash", "powershell", "rm a -Recurse -ErrorAction Stop", None),
        ("cat", "bat", "powershell", "Get-Content a -Tail 5", None),
        ("Get-Content", "bat", "powershell", "Get-Content a -Tail 5", None),
    ],
)
def test_a_rewrite_is_in_the_language_of_the_line_or_is_not_made(judge, pattern, replacement, language, line, new_line):
    verdict = judge(f'command = "{pattern}"\nrewrite = """{replacement} """', line, language)
    if new_line:
        assert (verdict.decision, verdict.input) == ("", {"command": new_line})
    else:
        assert (verdict.decision, verdict.input) == ("ask", None)


@pytest.mark.parametrize(
    ("host", "tool", "variables", "language"),
    [
        ("claude", "Bash", {}, "posix"),
        ("claude", "PowerShell", {}, "powershell"),
        ("gemini", "run_shell_command", {}, "powershell"),
        ("cursor", "Shell", {}, "powershell"),
        ("codex", "Bash", {}, "powershell"),
        ("copilot", "Bash", {}, "powershell"),
        ("opencode", "bash", {}, "powershell"),
        ("opencode", "bash", {"SHELL": "/usr/bin/bash"}, "posix"),
        ("opencode", "bash", {"SHELL": "C:/PowerShell/pwsh.exe"}, "powershell"),
        ("qwen", "run_shell_command", {}, "cmd"),
        ("qwen", "run_shell_command", {"MSYSTEM": "MINGW64"}, "posix"),
        ("qwen", "run_shell_command", {"COMSPEC": "C:\\PowerShell\\pwsh.exe"}, "powershell"),
    ],
)
def test_the_language_of_each_agents_shell(monkeypatch, host, tool, variables, language):
    row = hosts.load(host).tools.rows[tool]
    for name in "SHELL", "MSYSTEM", "COMSPEC", "TERM":
        monkeypatch.setenv(name, variables.get(name, ""))
    monkeypatch.setattr(system, "IS_WINDOWS", True)
    assert tool_calls.shell_language(row) == language
    monkeypatch.setattr(system, "IS_WINDOWS", False)
    assert tool_calls.shell_language(row) == ("powershell" if tool == "PowerShell" else "posix")


@pytest.mark.parametrize(("language", "program"), [("powershell", "Get-Content"), ("cmd", "type")])
@pytest.mark.parametrize(
    ("path", "on_windows", "elsewhere"),
    [
        (r"C:\Users\me", "C:/Users/me", "/Users/me"),
        (r"\\server\share\a", "//server/share/a", "//server/share/a"),
        (r"\\?\D:\a", "D:/a", "/a"),
        (r"\\?\UNC\server\share", "//server/share", "//server/share"),
    ],
)
def test_a_path_keeps_its_drive_on_windows(monkeypatch, language, program, path, on_windows, elsewhere):
    for is_windows, expected in (True, on_windows), (False, elsewhere):
        monkeypatch.setattr(system, "IS_WINDOWS", is_windows)
        assert read(f"{program} {path}", "/p", home="/h", language=language).commands[0].argv == ("cat", expected)


def test_fire_and_examples_name_the_language(project):
    project.config("""
        [[rule]]
        name = "r"
        command = "rm -r"
        deny = "No."
        matches = ["powershell: Remove-Item a -Recurse", "cmd: rd /s a"]
        ignores = ["Remove-Item a -Recurse", "cmd: rd a"]
    """)
    project.hookline("test")
    assert project.hookline_json("fire", "--shell", "rd /s a", "--language", "cmd")["decision"] == "deny"
    assert project.hookline_json("fire", "--shell", "rd /s a")["decision"] == "pass"
