"""A variable can move an agent's user settings, and Hookline follows it."""

import pytest

import hookline
from hookline import hosts

MOVED = [
    ("claude", "CLAUDE_CONFIG_DIR", "settings.json"),
    ("codex", "CODEX_HOME", "hooks.json"),
    ("gemini", "GEMINI_CLI_HOME", ".gemini/settings.json"),
    ("copilot", "COPILOT_HOME", "hooks/hookline.json"),
    ("qwen", "QWEN_HOME", "settings.json"),
    ("opencode", "XDG_CONFIG_HOME", "opencode/plugins/hookline-user.js"),
]


@pytest.mark.parametrize(("host", "variable", "name"), MOVED)
def test_the_user_file_follows_the_variable(tmp_path, monkeypatch, host, variable, name):
    settings = hosts.load(host).settings
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv(variable, "")
    assert settings.user_path() == str(tmp_path / settings.user_file)
    for value in f"{tmp_path}/moved", f"{tmp_path}/moved/", "~/moved", "moved":
        monkeypatch.setenv(variable, value)
        assert settings.user_path() == str(tmp_path / "moved" / name)
        assert {settings.file, settings.user_file, settings.user_path()} <= set(hookline.agent(host).settings_files)


def test_packs_are_told_of_the_files_that_can_switch_hooks_off(monkeypatch):
    monkeypatch.setenv("CODEX_HOME", "/moved")
    monkeypatch.setenv("GEMINI_CLI_SYSTEM_SETTINGS_PATH", "/policy/gemini.json")
    files = {file for agent in hookline.agents() for file in agent.settings_files}
    assert files >= {
        "/etc/claude-code/managed-settings.json",
        "/etc/codex/requirements.toml",
        "/moved/config.toml",
        "/policy/gemini.json",
        "/policy/system-defaults.json",
        ".github/copilot/settings.json",
    }
