"""A guard that could never fire is reported, with the fix."""

import pytest


def rule(keys, on="pre-tool"):
    return f'[[rule]]\nname = "r"\non = "{on}"\n{keys}\ndeny = "No"\n'


@pytest.mark.parametrize(
    ("config", "message"),
    [
        (rule('tool = "read"\ncontent = "x"'), "content: can never match with this `tool`"),
        (rule('tool = ["WebFetch", "search"]\ncontent = "x"', "post-tool"), "content: can never match"),
        (rule('tool = "write"\ncommand = "rm"'), "command: can never match with this `tool`"),
        (rule('tool = "web"\npath = "*.md"'), "path: can never match with this `tool`"),
        (rule('path = "*.{ts,tsx}"'), "Give alternatives as a list"),
        (rule('path = "*.ts|*.tsx"'), "Give alternatives as a list"),
        (rule("path = 'config\\prod.yaml'"), "Write a path with /"),
        (rule('path = "../other/**"'), "leaves the project"),
        (rule('path = "$HOME/.ssh/**"'), "Write it as in .gitignore"),
        (rule('path = "!docs/**"'), "it only excludes"),
        (rule('branch = "refs/heads/main"'), 'Give the name of the branch, "main"'),
        (rule('branch = "main|master"'), "a list for alternatives"),
        (rule('branch = "release/.*"'), "Use * for any text"),
        (rule('command = "make"\nunless = { command = "make" }'), "the hook never runs"),
        ('[packs.deploy]\npush = "rsync"', "[packs.deploy] push: this pack has no options"),
        ('[packs.safety]\n[hook."safety.force-push"]\ntool = "web"', "command: can never match"),
    ],
)
def test_it_is_a_mistake(project, config, message):
    project.config(config)
    reply = project.shell("ls")
    assert (reply.decision, message in reply.reason) == ("deny", True), reply


@pytest.mark.parametrize(
    "keys",
    [
        'tool = "write"\ncommand = "sed"\npath = "*.lock"',
        'tool = "run_shell_command"\ncommand = "make"',
        'path = ["app/[[]id]/**", "~$*.docx", "/etc/**", "!*.md"]',
        'branch = ["release/*", "v1.*", "users/a+b"]',
    ],
)
def test_what_can_match_loads(project, keys):
    project.config(rule(keys))
    assert project.hookline("test").stderr == ""


def test_the_same_mistake_in_a_handler(project):
    project.handlers('hook("pre-tool", name="x", tool="web", command="curl")(lambda event: deny())')
    assert "command: can never match" in project.shell("ls").reason


def test_content_sees_the_arguments_of_a_tool_that_the_rule_names(project):
    project.config(rule('tool = "mcp__db__*"\ncontent = "(?i)drop table"'))
    assert project.tool("mcp__db__query", {"batch": [{"sql": "DROP TABLE a"}]}).decision == "deny"
    assert project.tool("mcp__db__query", {"sql": "SELECT 1"}).silent
    project.config(rule('content = "(?i)drop table"'))
    assert project.tool("mcp__docs__search", {"query": "drop table"}).silent


@pytest.mark.parametrize("keys", ['command = "npm test"', 'tool = "shell"', 'tool = "mcp"'])
def test_content_that_is_meant_for_a_tools_output(project, keys):
    project.config(rule(f'{keys}\ncontent = "FAILED"', "post-tool"))
    assert "never the tool's output" in project.event("SessionStart", source="startup").warning
    assert "never the tool's output" in project.hookline("test").stderr


def test_one_example_need_not_be_a_list(project):
    project.config(rule('command = "make"\nmatches = "make all"\nignores = "ls"'))
    project.handlers('hook("pre-tool", command="npm", matches="npm test", ignores="ls")(lambda event: deny())')
    examples = project.hookline_json("test")["examples"]
    assert [(each["example"], each["ok"]) for each in examples] == [
        ("make all", True),
        ("ls", True),
        ("npm test", True),
        ("ls", True),
    ]
