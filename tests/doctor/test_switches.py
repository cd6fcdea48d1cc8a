"""`doctor` reports a fault exactly when an agent's settings keep Hookline's hooks from running."""

import json
import subprocess

import pytest

from tests.agents.rig import Agent, sealed
from tests.sandbox import HOOKLINE

OFF, ON = {"disableAllHooks": True}, {"disableAllHooks": False}
ONLY_MANAGED = {"allowManagedHooksOnly": True}
CLAUDE, CLAUDE_LOCAL = ".claude/settings.json", ".claude/settings.local.json"
CLAUDE_MANAGED, DROP_IN = "/etc/claude-code/managed-settings.json", "/etc/claude-code/managed-settings.d/a.json"
CODEX, REQUIREMENTS = ".codex/config.toml", "/etc/codex/requirements.toml"
CODEX_OFF, CODEX_ON = "features.hooks = false\n", "features.hooks = true\n"
COPILOT, COPILOT_LOCAL = ".github/copilot/settings.json", ".github/copilot/settings.local.json"
GEMINI, QWEN = ".gemini/settings.json", ".qwen/settings.json"
ENVIRONMENT = "the environment"

# The agent, what is added to its files, and the file that switches hooks off, if one does.
CASES = [
    ("claude", {CLAUDE_MANAGED: ONLY_MANAGED}, CLAUDE_MANAGED),
    ("claude", {CLAUDE_MANAGED: OFF, CLAUDE_LOCAL: ON}, CLAUDE_MANAGED),
    ("claude", {CLAUDE_MANAGED: ON, CLAUDE: OFF}, None),
    ("claude", {CLAUDE_MANAGED: {"allowManagedHooksOnly": "true"}}, CLAUDE_MANAGED),
    ("claude", {DROP_IN: {"strictPluginOnlyCustomization": ["hooks"]}}, DROP_IN),
    ("claude", {CLAUDE_MANAGED: ONLY_MANAGED, DROP_IN: {"allowManagedHooksOnly": False}}, None),
    ("claude", {f"~/{CLAUDE}": OFF, CLAUDE: ON}, f"~/{CLAUDE}"),
    ("claude", {f"~/{CLAUDE}": OFF, CLAUDE_LOCAL: ON}, None),
    ("claude", {CLAUDE: {"env": {"HOOKLINE": "0"}}}, CLAUDE),
    ("claude", {CLAUDE: {"model": 5}, CLAUDE_LOCAL: {"permissions": {"allow": "Bash"}}}, CLAUDE_LOCAL),
    ("claude", {f"~/{CLAUDE}": {"env": {"CLAUDE_CODE_SAFE_MODE": "1"}}}, f"~/{CLAUDE}"),
    ("claude", {ENVIRONMENT: {"CLAUDE_CODE_SIMPLE": "yes"}}, ENVIRONMENT),
    ("codex", {f"~/{CODEX}": CODEX_OFF}, f"~/{CODEX}"),
    ("codex", {f"~/{CODEX}": CODEX_OFF, CODEX: CODEX_ON}, None),
    ("codex", {CODEX: "features.codex_hooks = false"}, CODEX),
    ("codex", {"/etc/codex/managed_config.toml": CODEX_OFF, CODEX: CODEX_ON}, "/etc/codex/managed_config.toml"),
    ("codex", {REQUIREMENTS: CODEX_ON, CODEX: CODEX_OFF}, None),
    ("codex", {REQUIREMENTS: "allow_managed_hooks_only = true"}, REQUIREMENTS),
    ("codex", {"~/.codex/.env": "HOOKLINE=0"}, "~/.codex/.env"),
    ("copilot", {COPILOT: OFF}, COPILOT),
    ("copilot", {COPILOT: OFF, COPILOT_LOCAL: ON}, None),
    ("copilot", {CLAUDE_LOCAL: OFF}, CLAUDE_LOCAL),
    ("copilot", {".github/hooks/hookline.json": OFF}, ".github/hooks/hookline.json"),
    (
        "copilot",
        {"/etc/github-copilot/managed-settings.json": ONLY_MANAGED},
        "/etc/github-copilot/managed-settings.json",
    ),
    ("gemini", {"/etc/gemini-cli/settings.json": {"hooksConfig": {"enabled": False}}}, "/etc/gemini-cli/settings.json"),
    (
        "gemini",
        {f"~/{GEMINI}": {"hooksConfig": {"disabled": ["hookline"]}}, GEMINI: {"hooksConfig": {"disabled": []}}},
        f"~/{GEMINI}",
    ),
    ("gemini", {".env": 'A=1\nexport HOOKLINE="0" # for now\n'}, ".env"),
    ("qwen", {"/etc/qwen-code/system-defaults.json": OFF}, "/etc/qwen-code/system-defaults.json"),
    ("qwen", {ENVIRONMENT: {"QWEN_CODE_SAFE_MODE": "1"}}, ENVIRONMENT),
    ("opencode", {ENVIRONMENT: {"OPENCODE_PURE": "1"}}, ENVIRONMENT),
    ("opencode", {ENVIRONMENT: {"OPENCODE_DISABLE_PROJECT_CONFIG": "true"}}, ENVIRONMENT),
]


def arrange(sandbox, files):
    """Files of /etc go into a scratch folder. JSON is merged into what is there."""
    for name, content in files.items():
        if name == ENVIRONMENT:
            sandbox.env |= content
            continue
        file = sandbox.root / name.replace("~", str(sandbox.home)).replace("/etc/", f"{sandbox.base}/etc/")
        if isinstance(content, dict):
            content = json.dumps((json.loads(file.read_text()) if file.exists() else {}) | content)
        sandbox.write(file, content)


def places(found, level):
    return {each["where"] for each in found["findings"] if each["level"] == level and "trust" not in each["text"]}


@pytest.mark.real
@pytest.mark.parametrize(("host", "files", "culprit"), CASES)
def test_doctor_agrees_with_the_real_agent(bare, host, files, culprit):
    agent = Agent(host, bare)
    bare.env["HOOKLINE_WORKER"] = "0"
    bare.hookline("init", "--host", host)
    bare.record("pre-prompt")
    (bare.base / "etc").mkdir()
    arrange(bare, files)
    # The seal has a mount namespace of its own, so nothing outside it sees these files.
    with_etc = ["sh", "-c", 'mount -t overlay overlay -o "lowerdir=$0:/etc" /etc && exec "$@"', bare.base / "etc"]

    variables = [f"{name}={value}" for name, value in bare.env.items()]
    done = subprocess.run(
        sealed(*variables, *with_etc, HOOKLINE, "doctor", "--json"), cwd=bare.root, capture_output=True
    )
    faults = places(json.loads(done.stdout), "fault")

    if f"~/{CODEX}" in files:  # the rig writes this file anew
        script = f'#!/bin/sh\necho "{files[f"~/{CODEX}"]}" >> ~/{CODEX}\nexec "{agent.program}" "$@"\n'
        agent.program = bare.write("../codex", script, 0o755)
    assert agent.run(through=with_etc).main
    assert bool(bare.recorded()) == (culprit is None)
    if culprit:
        assert culprit in faults
    else:
        assert not faults


def test_files_that_a_variable_has_moved_are_the_ones_that_count(healthy):
    arrange(
        healthy, {f"~/{CLAUDE}": OFF, "~/moved/settings.json": OFF, "~/g.json": {"hooksConfig": {"enabled": False}}}
    )
    moved = {"CLAUDE_CONFIG_DIR": f"{healthy.home}/moved", "GEMINI_CLI_SYSTEM_SETTINGS_PATH": f"{healthy.home}/g.json"}
    assert places(healthy.hookline_json("doctor", code=1, env=moved), "fault") == {"~/moved/settings.json", "~/g.json"}


def test_a_user_level_install_that_the_agent_does_not_read(bare):
    bare.env["HOOKLINE_WORKER"] = "0"
    bare.hookline("init", "--user", "--host", "claude")
    bare.env["CLAUDE_CONFIG_DIR"] = f"{bare.base}/moved"
    assert f"CLAUDE_CONFIG_DIR makes Claude Code read {bare.base}/moved/" in bare.hookline("doctor", code=1).stdout
    bare.hookline("init", "--user", "--host", "claude")
    bare.hookline("doctor")
    arrange(bare, {CLAUDE: OFF})
    assert places(bare.hookline_json("doctor", code=1), "fault") == {CLAUDE}


def test_settings_that_cannot_be_interpreted_are_reported(project):
    files = {
        f"~/{CLAUDE}": "[]",
        f"~/{CODEX}": "[features\n",
        f"~/{GEMINI}": {"hooksConfig": {"disabled": "hookline"}},
        f"~/{QWEN}": {"disableAllHooks": "yes"},
        COPILOT: "{",
    }
    arrange(project, files | {"~/.gemini/trustedFolders.json": "[1]", ".env/bin/python": "", COPILOT_LOCAL: "\n"})
    assert places(project.hookline_json("doctor", code=1, env={"HOOKLINE_WORKER": "0"}), "fault") == set(files)


def test_a_switch_that_applies_only_sometimes_is_a_warning(project):
    selected = 'profile = "a"\n[profiles.a.features]\nhooks = false\n'
    arrange(project, {"~/.codex/ci.config.toml": CODEX_OFF, "~/.copilot/settings.json": OFF, f"~/{CODEX}": selected})
    found = project.hookline_json("doctor", code=1, env={"HOOKLINE_WORKER": "0"})
    assert places(found, "warning") == {"~/.codex/ci.config.toml", "~/.copilot/settings.json"}
    assert places(found, "fault") == {f"~/{CODEX}"}


def test_a_matcher_on_hooklines_entry(healthy):
    settings = json.loads(healthy.read(GEMINI))
    settings["hooks"]["BeforeTool"][0]["matcher"] = "write_file"
    settings["hooks"]["AfterTool"][0]["matcher"] = "*"
    arrange(healthy, {GEMINI: settings})
    [finding] = healthy.hookline_json("doctor", code=1)["findings"]
    assert 'under BeforeTool has the matcher "write_file"' in finding["text"]


def test_qwens_folder_moved_by_an_env_file(bare):
    bare.env["HOOKLINE_WORKER"] = "0"
    bare.hookline("init", "--user", "--host", "qwen")
    arrange(bare, {"~/.env": "QWEN_HOME=~/moved"})
    assert places(bare.hookline_json("doctor", code=1), "fault") == {"~/.env"}
