"""`init --user` writes where the agent reads, also when a variable has moved the agent's folder."""

import shlex

import pytest

from tests.agents.rig import Agent
from tests.sandbox import HOOKLINE

# Each agent, a variable that moves its folder, that folder in the home folder, and where it is under the new place.
MOVES = [
    ("claude", "CLAUDE_CONFIG_DIR", ".claude", "."),
    ("codex", "CODEX_HOME", ".codex", "."),
    ("gemini", "GEMINI_CLI_HOME", ".gemini", ".gemini"),
    ("copilot", "COPILOT_HOME", ".copilot", "."),
    ("qwen", "QWEN_HOME", ".qwen", "."),
    ("opencode", "XDG_CONFIG_HOME", ".config/opencode", "opencode"),
]


def with_entries(folder):
    return [file for file in folder.rglob("*.js*") if "hookline/run" in file.read_text() and ".local" not in file.parts]


@pytest.mark.parametrize(("host", "variable"), [move[:2] for move in MOVES])
def test_the_entries_go_there_and_uninstall_finds_them_without_the_variable(bare, host, variable):
    moved = bare.base / "moved away"
    bare.hookline("init", "--user", "--host", host, env={variable: str(moved)})
    assert (len(with_entries(moved)), with_entries(bare.home)) == (1, [])
    bare.hookline("uninstall", "--user")
    assert with_entries(moved) == []


@pytest.mark.real
@pytest.mark.parametrize(("host", "variable", "usual", "inside"), MOVES)
def test_the_real_agent_is_guarded(bare, host, variable, usual, inside):
    agent, moved = Agent(host, bare), bare.base / "moved"
    rule = '[[rule]]\nname = "r"\ncommand = "touch forbidden"\ndeny = "Not that"'
    bare.write(bare.home / ".config/hookline/config.toml", rule)
    # The rig writes the agent's own settings into the usual folder, just before it starts this.
    starter = f"""#!/bin/sh -e
        mkdir -p ~/{usual} {moved / inside}
        cp -a ~/{usual}/. {moved / inside}
        rm -r ~/{usual}
        {HOOKLINE} init --user --host {host} >&2
        exec {shlex.quote(str(agent.program))} "$@"
    """
    agent.program = bare.write("../start-agent", starter.encode(), 0o755)
    run = agent.run("touch forbidden", "touch fine", env={variable: str(moved)})
    assert sorted(path.name for path in bare.root.glob("f*")) == ["fine"], run.output
    assert "Not that" in run.seen
