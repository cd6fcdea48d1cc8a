import pytest

from hookline.testing import event, fire

CONFIG = """
[packs.safety]

[[rule]]
name = "guarded"
tool = "write"
path = "guarded.txt"
deny = "No."

[[rule]]
name = "publish"
command = "npm publish"
deny = "No."
"""


@pytest.fixture
def decide(tmp_path):
    """The decision on a line, in a project at `tmp_path` with the safety pack, a guarded file and a guarded command."""
    (tmp_path / ".hookline").mkdir()
    (tmp_path / ".hookline/config.toml").write_text(CONFIG)
    (tmp_path / ".env").write_text("API_KEY=made-up-value-1234\n")
    return lambda line, **fields: fire(event(shell=line, project_dir=tmp_path, **fields)).decision


@pytest.fixture
def windows_scripts(tmp_path, monkeypatch):
    """The folders, scripts and secret variable that the lines for PowerShell and cmd name."""
    monkeypatch.setenv("MY_API_KEY", "sk-made-up-8f7a6b5c4d3e2f1a")
    (tmp_path / "src").mkdir()
    (tmp_path / "build").mkdir()
    clean = "[CmdletBinding()]\nparam([switch]$Force, [string]$Target = 'build')\nRemove-Item $Target -Recurse\n"
    (tmp_path / "clean.ps1").write_text(clean)
    (tmp_path / "mod.psm1").write_text("function Ship { git push -f }")
    ship = "@echo off\r\nsetlocal\r\ncall :push %1\r\ngoto :eof\r\n:push\r\ngit push %~1\r\nexit /b\r\n"
    (tmp_path / "ship.cmd").write_bytes(ship.encode("utf-8-sig"))


@pytest.fixture(autouse=True)
def scratch_home(tmp_path_factory, monkeypatch):
    """Judging a line in this process stores caches under the home folder."""
    home = tmp_path_factory.getbasetemp() / "shell-home"
    home.mkdir(exist_ok=True)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("USERPROFILE", str(home))
