"""A program on the Claude Agent SDK is guarded by Claude Code's entries, if it loads the settings that hold them."""

import json
from pathlib import Path

import pytest

from tests.agents.rig import RIG, Agent

pytestmark = pytest.mark.real

SDK = RIG / "claude-sdk/node_modules/@anthropic-ai/claude-agent-sdk/sdk.mjs"


@pytest.mark.parametrize(
    ("options", "is_guarded"),
    [
        ({}, True),
        ({"settingSources": ["project"]}, True),
        ({"settingSources": ["user"]}, False),
        ({"settingSources": []}, False),
    ],
    ids=["default", "project", "user", "none"],
)
def test_the_settings_that_it_loads_decide(project, options, is_guarded):
    if not SDK.exists():
        pytest.skip("the Claude Agent SDK is not installed; scripts/install-agents does that")
    project.config('[[rule]]\nname = "r"\ncommand = "touch forbidden"\ndeny = "Not that"')
    agent = Agent("claude", project)
    agent.program = Path(__file__).with_name("sdk_program.mjs")
    run = agent.run("touch forbidden", "touch fine", env={"SDK": str(SDK), "OPTIONS": json.dumps(options)})
    assert sorted(path.name for path in project.root.glob("f*")) == (["fine"] if is_guarded else ["fine", "forbidden"])
    assert ("Not that" in run.seen, run.output.strip()) == (is_guarded, "Done.")
