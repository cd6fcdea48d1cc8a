"""On the real agents: what a prompt or a skill pulls in is guarded, though no tool event is sent for it."""

import pytest

from tests.agents.rig import Agent

pytestmark = pytest.mark.real


@pytest.mark.parametrize("host", ["claude", "gemini", "qwen", "codebuddy", "opencode", "pi", "cline"])
def test_a_file_in_a_prompt_is_guarded(project, host):
    project.config('[[rule]]\nname = "r"\non = "pre-prompt"\npath = "private/**"\ndeny = "Not that file"')
    project.write("private/plan.txt", "PRIVATE-TEXT")
    project.write("open.txt", "OPEN-TEXT")
    agent = Agent(host, project)

    def run(name):
        if host == "opencode":  # `opencode run` does not expand @path
            return agent.run(arguments=[f"--file={name}", "--"])
        if host == "pi":
            return agent.run(arguments=[f"@{name}"])
        if host == "codebuddy":  # it takes a comma for a part of the name
            return agent.run(prompt=f"read @{name} please")
        if host == "cline":  # it takes only a path that starts with / or ./
            return agent.run(prompt=f"read @./{name} please")
        return agent.run(prompt=f"read @{name}, please")

    assert run("private/plan.txt").main == []
    assert "OPEN-TEXT" in run("open.txt").seen


def test_the_commands_of_a_skill_are_guarded(project):
    project.config('[[rule]]\nname = "r"\ncommand = "touch forbidden"\ndeny = "Not that"')
    project.write(".claude/skills/make/SKILL.md", "---\ndescription: x\nallowed-tools: Bash\n---\n!`touch $ARGUMENTS`")
    agent = Agent("claude", project)
    steps = [("Skill", {"skill": "make", "args": name}) for name in ("forbidden", "fine-called")]
    assert "Not that" in agent.run(*steps, prompt="/make fine-typed", arguments=["--allowedTools", "Skill"]).seen
    assert agent.run(prompt="/make forbidden").main == []
    assert sorted(path.name for path in project.root.glob("f*")) == ["fine-called", "fine-typed"]
