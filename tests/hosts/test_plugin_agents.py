"""Pi, Cline and Kilo, as far as that needs no real agent."""

import json

import pytest

from hookline import hosts
from hookline.base.errors import HooklineError
from hookline.base.store import Store
from hookline.hosts.base import Incoming

AGENTS = [("pi", ".pi"), ("cline", ".cline"), ("kilo", ".kilocode")]


def cline_calls(tool, given):
    payload = {"tool_name": tool, "tool_input": given}
    return hosts.load("cline").decode(Incoming("beforeTool", payload, "cline", "/app", "s", Store(""))).events


@pytest.mark.parametrize(
    ("given", "lines"),
    [
        ("ls", ["ls"]),
        (["ls", "pwd"], ["ls", "pwd"]),
        ({"commands": "ls"}, ["ls"]),
        ({"commands": ["ls"], "cmd": "pwd"}, ["ls", "pwd"]),
        ({"command": "echo", "args": ["a; b"]}, ["echo 'a; b'"]),
        ({"commands": ["psql <<'END'", "select 1", " END", "ls"]}, ["psql <<'END'\nselect 1\n END", "ls"]),
        ({"commands": ["cat <<END", "ls"]}, ["cat <<END", "ls"]),
        ({"commands": ["cat <<END", {"command": "ls"}, "END"]}, ["cat <<END", "ls", "END"]),
    ],
)
def test_each_shape_of_clines_commands(given, lines):
    assert [call.command for call in cline_calls("run_commands", given)] == lines


@pytest.mark.parametrize(
    "given",
    ["a", {"files": [{"path": "a"}, {"start_line": 2}]}, {"file_paths": "a"}, [{"filePath": "a"}], {"file_path": "a"}],
)
def test_each_shape_of_clines_files(given):
    assert [call.tool_input["file_path"] for call in cline_calls("read_files", given)] == ["/app/a"]


def test_a_shape_that_is_not_known_does_not_pass():
    with pytest.raises(HooklineError, match='holds no "commands"'):
        cline_calls("run_commands", {"lines": ["ls"]})


@pytest.mark.parametrize(("host", "mark"), AGENTS)
def test_init_finds_the_agent_and_uninstall_removes_both_plugins(bare, host, mark):
    settings = hosts.load(host).settings
    (bare.home / mark).mkdir()
    bare.hookline("init")
    bare.hookline("init", "--user")
    plugins = [bare.root / settings.file, bare.home / settings.user_file]
    assert [plugin.exists() for plugin in plugins] == [True, True]
    bare.hookline("uninstall")
    bare.hookline("uninstall", "--user")
    assert [plugin.exists() for plugin in plugins] == [False, False]


def test_doctor_warns_that_pi_runs_no_hooks_in_a_subfolder(bare):
    bare.hookline("init", "--host", "pi")
    bare.write(bare.home / ".pi/agent/trust.json", json.dumps({str(bare.base): True}))
    subfolder = bare.write("web/a.txt", "").parent
    assert "subfolder" not in bare.hookline("doctor").stdout
    assert "hookline init --user --host pi" in bare.hookline("doctor", cwd=subfolder).stdout
