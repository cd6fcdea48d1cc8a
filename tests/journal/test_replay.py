"""`replay` on calls that are not shell lines, and with rules that look at more than a command or a path."""

import pytest

from hookline.journal import store

RULES = """
    [[rule]]
    name = "sql"
    input.batch.sql = "(?i)drop"
    input.force = "true"
    deny = true
    [[rule]]
    name = "publish"
    command = "npm publish"
    deny = true
    [[rule]]
    name = "locks"
    tool = "write"
    path = "*.lock"
    deny = true
    [[rule]]
    name = "host"
    domain = "bad.example"
    deny = true
"""


def replayed(project, kind="changes"):
    return [(each["was"], each["now"], *each["by"]) for each in project.hookline_json("replay")[kind]]


def test_every_kind_of_tool_is_rebuilt(project):
    project.tool("mcp__db__query", {"batch": [{"sql": "select 1"}, {"sql": "DROP TABLE a"}], "force": True})
    project.tool("mcp__db__query", {"batch": [{"sql": "select 1"}], "force": True})
    project.tool("mcp__shell__run", {"cmd": "cd a\nnpm publish"})
    project.tool("PowerShell", {"command": "npm publish"})
    project.tool("mcp__fs__delete", {"paths": ["a.txt", "b.lock"]})
    project.tool("mcp__fs__read", {"path": "b.lock"})
    project.tool("WebFetch", {"url": "https://bad.example/a"})
    project.journal(7)
    project.config(RULES)
    found = project.hookline_json("replay")
    assert [each["by"] for each in found["changes"]] == [["sql"], ["publish"], ["locks"], ["host"]]
    assert [each["record"]["tool"] for each in found["inexact"]] == ["mcp__shell__run"]


def test_a_line_is_replayed_in_its_own_language(project):
    project.tool("mcp__box__run", {"command": "NPM.CMD pub^lish", "shell": "cmd"})
    project.tool("PowerShell", {"command": "& NPM publish"})
    assert [record["language"] for record in project.journal(2)] == ["cmd", "powershell"]
    project.config(RULES)
    assert [each["by"] for each in project.hookline_json("replay")["changes"]] == [["publish"], ["publish"]]


@pytest.mark.slow
def test_the_same_rules_change_nothing(project):
    project.config(f'{RULES}\n[[rule]]\nname = "bg"\ninput.run_in_background = "true"\nask = true')
    assert project.tool("mcp__shell__run", {"command": "npm", "args": ["publish"]}).decision == "deny"
    assert project.tool("Bash", {"command": "make", "run_in_background": True}).decision == "ask"
    assert project.tool("web_fetch", {"prompt": "Read https://bad.example"}, "gemini").decision == "deny"
    project.journal(3)
    assert project.hookline_json("replay") == {"calls": 3, "changes": [], "inexact": [], "not_replayed": []}


@pytest.mark.slow
def test_rewrites_audits_and_what_depends_on_the_machine(project):
    for line in "npm install x", "make", "STAGE=prod ship", "touch a":
        project.shell(line)
    project.journal(4)
    project.config("""
        rule = [
            { name = "pnpm", command = "npm install", rewrite = "pnpm add" },
            { name = "trial", command = "make", deny = true, mode = "audit" },
            { name = "stage", env.STAGE = "prod", deny = true },
            { name = "new", path = "a", exists = false, ask = true },
        ]
    """)
    assert replayed(project) == [("pass", "rewrite", "pnpm"), ("pass", "deny", "stage")]
    assert replayed(project, "audited") == [("pass", "deny", "trial")]
    assert replayed(project, "inexact") == [("pass", "ask", "new")]


def test_records_from_the_first_release(project):
    common = {"v": 1, "id": "a", "time": 1, "host": "claude", "session": "s", "event": "pre-tool", "verdict": "pass"}
    calls = [
        {"tool": "Bash", "command": "npm publish"},
        {"tool": "Edit", "paths": [str(project.root / "a.lock")]},
        {"tool": "mcp__db__query"},
    ]
    store.append(str(project.root), [{**common, **call, "cwd": str(project.root)} for call in calls])
    project.config(RULES)
    assert replayed(project) == [("pass", "deny", "publish"), ("pass", "deny", "locks")]
    assert len(project.hookline("log").stdout.splitlines()) == 3
