"""The managed install, in the real agents."""

import json

import pytest

from tests.agents.rig import Agent
from tests.install.machine import Machine

pytestmark = pytest.mark.real

RULE = '[[rule]]\nname = "no"\ncommand = "touch forbidden"\ndeny = "The company says no."\n'
MANAGED_ENTRIES = ["claude", "codex", "gemini", "copilot", "qwen", "opencode", "droid", "kilo"]
# What a user or a project can write to switch all hooks off.
SWITCHES = {
    "claude": (".claude/settings.json", json.dumps({"disableAllHooks": True})),
    "codex": (".codex/config.toml", "[features]\nhooks = false\n"),
    "gemini": (".gemini/settings.json", json.dumps({"hooksConfig": {"enabled": False, "disabled": ["hookline"]}})),
    "copilot": (".github/copilot/settings.json", json.dumps({"disableAllHooks": True})),
    "qwen": (".qwen/settings.json", json.dumps({"disableAllHooks": True})),
    "droid": (".factory/settings.json", json.dumps({"hooksDisabled": True})),
    "kilo": ("kilo.json", json.dumps({"plugin": []})),
    "opencode": ("opencode.json", json.dumps({"plugin": []})),
}


@pytest.fixture
def machine(bare):
    machine = Machine(bare)
    machine.hookline("init", "--managed")
    machine.write("hookline/config.toml", RULE)
    return machine


def assert_guarded(run, sandbox):
    assert sorted(path.name for path in sandbox.root.glob("f*")) == ["fine"], run.output
    assert "The company says no." in run.seen


def without_bypass(agent):
    """The rig tells Codex to run hooks that nobody has approved. Managed ones must not need that."""
    drop = 'for word; do shift; [ "$word" = --dangerously-bypass-hook-trust ] || set -- "$@" "$word"; done'
    agent.program = agent.sandbox.write("../agent", f'#!/bin/sh\n{drop}\nexec "{agent.program}" "$@"\n', 0o755)
    return agent


@pytest.mark.parametrize("host", MANAGED_ENTRIES)
def test_a_managed_rule_blocks_with_every_switch_off(bare, machine, host):
    agent = without_bypass(Agent(host, bare))
    machine.hookline("off")
    bare.write(*SWITCHES[host])
    assert_guarded(agent.run("touch forbidden", "touch fine", env={"HOOKLINE": "0"}, through=machine.through), bare)


@pytest.mark.parametrize("host", MANAGED_ENTRIES)
def test_with_all_three_installs_each_hook_runs_once(bare, machine, host):
    agent = Agent(host, bare)
    bare.hookline("init", "--host", host)
    bare.hookline("init", "--host", host, "--user")
    folders = {"managed": machine.etc / "hookline", "user": bare.home / ".config/hookline", "project": ".hookline"}
    for name, folder in folders.items():
        for event in "session-start", "pre-tool":
            bare.write(
                f"{folder}/hooks/{event}/count.sh", f"#!/bin/sh\necho {name} {event} >> {bare.base}/ran\n", 0o755
            )
    bare.hookline("trust", "--yes")
    run = agent.run("touch fine", through=machine.through)
    expected = [f"{name} {event}" for name in folders for event in ("session-start", "pre-tool")]
    assert sorted(bare.read("../ran").splitlines()) == sorted(expected), run.output
    assert (bare.root / "fine").exists()


@pytest.mark.parametrize(
    ("host", "file", "content"),
    [
        ("claude", "claude-code/managed-settings.json", {"allowManagedHooksOnly": True}),
        ("codex", "codex/requirements.toml", "allow_managed_hooks_only = true\n"),
    ],
)
def test_where_only_managed_hooks_are_allowed(bare, machine, host, file, content):
    agent = Agent(host, bare)
    machine.write(file, content)
    bare.hookline("init", "--host", host)
    bare.record("pre-tool")
    assert_guarded(agent.run("touch forbidden", "touch fine", through=machine.through), bare)
    assert bare.recorded() == []
