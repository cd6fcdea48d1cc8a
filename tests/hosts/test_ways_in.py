"""Files and shell lines that get in with no tool event of their own: `@path` in a prompt, and a skill's commands."""

import json
import re

import pytest

from hookline.hosts import mentions

PUSH_RULE = '[[rule]]\nname = "r"\ncommand = "git push"\n{} = "Not from here"'


@pytest.mark.parametrize(
    ("prompt", "expected"),
    {
        "see @.env": [".env"],
        "see @.env.": [".env"],
        "is @./.env, or (@conf/a.txt), right?": [".env", "conf/a.txt"],
        "@.env#L1-3 @conf/a.txt:7": [".env", "conf/a.txt"],
        "@.env,@conf/a.txt": [".env", "conf/a.txt"],
        '@"my notes.txt"': ["my notes.txt"],
        r"@my\ notes.txt": ["my notes.txt"],
        "@~/.netrc": ["../home/.netrc"],
        "@.env.example": [],
        "@.env-old me@.env @conf @missing @ \\@.env @\0": [],
    }.items(),
)
def test_the_files_that_a_prompt_mentions(bare, prompt, expected):
    for name in ".env", "conf/a.txt", "my notes.txt", "../home/.netrc":
        bare.write(name, "x")
    assert list(mentions.files(prompt, str(bare.root))) == [str((bare.root / name).resolve()) for name in expected]


@pytest.mark.parametrize(
    ("file", "text", "name", "arguments"),
    [
        (".claude/skills/ship/SKILL.md", "Done: !`git push`", "ship", ""),
        (".claude/skills/x/SKILL.md", '\ufeff---\r\nname: "ship"\r\n---\r\n```!\r\nls\r\ngit push\r\n```', "ship", ""),
        (".claude/commands/git/do.md", "!`git $ARGUMENTS`", "git:do", "push origin"),
        ("../home/.claude/commands/do.md", "!`git $1`", "do", "'a b' push"),
        (".claude/commands/do.md", "---\narguments: [verb]\n---\n!`git $verb`", "do", "push"),
        ("apps/web/.claude/skills/ship/SKILL.md", "!`git push`", "ship", ""),
        ("../plugin/skills/ship/SKILL.md", "!`git push`", "tools:ship", ""),
    ],
)
def test_the_lines_of_a_skill_are_judged(project, file, text, name, arguments):
    project.config(PUSH_RULE.format("deny"))
    project.write(file, text.encode())
    plugins = {"plugins": {"tools@market": [{"installPath": str(project.base / "plugin")}]}}
    project.write("../home/.claude/plugins/installed_plugins.json", json.dumps(plugins))
    for reply in project.tool("Skill", {"skill": name, "args": arguments}), project.prompt(f"/{name} {arguments}"):
        assert reply.decision == "deny"
        assert "as it loads. Not from here" in reply.reason


def test_a_skill_that_only_speaks_of_a_command_passes(project):
    project.config(PUSH_RULE.format("deny"))
    project.write(".claude/commands/ship.md", "!`git status`\nThen run `git push`. Go!`git push`")
    assert project.prompt("/ship").silent


def test_an_ask_about_a_typed_command_is_approved_by_id(project):
    project.config(PUSH_RULE.format("ask"))
    project.write(".claude/commands/ship.md", "!`git push`")
    assert project.tool("Skill", {"skill": "ship"}).decision == "ask"
    reply = project.prompt("/ship")
    assert reply.decision == "deny"
    project.hookline("approve", re.search(r"hookline approve (\w+)", reply.reason)[1])
    assert project.prompt("/ship").silent


def test_a_rewrite_of_a_line_never_replaces_the_input_of_the_skill(project):
    project.handlers('hook("pre-tool", command="ls")(lambda event: rewrite(command="ls -a"))')
    project.write(".claude/commands/look.md", "!`ls`")
    reply = project.tool("Skill", {"skill": "look"})
    assert (reply.decision, reply.input) == ("", "")
    assert "cannot be applied" in reply.warning
