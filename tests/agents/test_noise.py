"""A denial holds on each real agent, even if something is printed before Hookline's reply."""

import re

import pytest

from hookline import hosts
from tests.agents.rig import HOSTS, Agent

pytestmark = pytest.mark.real

RULE = '[[rule]]\nname = "r"\ncommand = "touch forbidden"\n{} = "Not that"'


def greet_before_each_hook(project, host):
    settings = hosts.load(host).settings
    for name in filter(None, (settings.file, settings.local_file)):
        noisy, count = re.subn(r'(?=\[ \\"\$HOOKLINE)', "echo Welcome; ", project.read(name))
        assert count
        project.write(name, noisy.encode())


@pytest.mark.parametrize("host", HOSTS)
def test_a_tool_call_stays_denied(project, host):
    greet_before_each_hook(project, host)
    project.config(RULE.format("deny"))
    run = Agent(host, project).run("touch forbidden", "touch fine", "touch forbidden")
    assert sorted(path.name for path in project.root.glob("f*")) == ["fine"]
    if host != "copilot":  # it denies, but takes the reason only from the JSON
        assert "Not that" in run.seen


@pytest.mark.parametrize("host", ["claude", "codex", "gemini", "qwen", "codebuddy", "droid", "opencode", "pi", "cline"])
def test_a_prompt_stays_denied(project, host):
    greet_before_each_hook(project, host)
    project.config('[[rule]]\nname = "r"\non = "pre-prompt"\ndeny = "Not now"')
    assert Agent(host, project).run("touch made").main == []


@pytest.mark.parametrize("host", ["codex", "gemini", "copilot", "qwen", "codebuddy"])
@pytest.mark.parametrize("verdict", ["ask('Sure?')", "rewrite(command='touch other')"])
def test_an_ask_or_a_rewrite_is_not_lost_to_a_start_up_file(project, host, verdict):
    greeting = project.write("../greeting.sh", "echo Welcome")
    project.handlers(f'hook("pre-tool", command="touch forbidden")(lambda event: {verdict})')
    Agent(host, project).run("touch forbidden", "touch fine", env={"BASH_ENV": str(greeting)})
    assert sorted(path.name for path in project.root.glob("f*")) == ["fine"]


def test_copilot_hears_that_hookline_is_not_installed(project):
    project.uninstall_engine()
    run = Agent("copilot", project).run("touch made")
    assert not (project.root / "made").exists()
    assert "pipx install" in run.seen
