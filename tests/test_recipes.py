"""The recipes in examples/ that are only config. The lines are judged, and never run."""

import shutil

import pytest

from hookline.testing import event, fire
from tests.agents.rig import CHECKOUT, Agent
from tests.sandbox import wait_for


def use(project, name):
    shutil.copytree(CHECKOUT / "examples" / name, project.root, dirs_exist_ok=True)
    project.hookline("test")


def decisions(project, *lines):
    return [fire(event(shell=line, project_dir=project.root)).decision or "" for line in lines]


def test_npm_to_pnpm(project):
    use(project, "npm-to-pnpm")
    expected = {
        "cd web && npm i -D vitest 2>&1 | tail": "cd web && pnpm add -D vitest 2>&1 | tail",
        "npm install": "pnpm install",
        "npm install --ignore-scripts": "pnpm install --ignore-scripts",
        "npm install && npm install a": "pnpm install && pnpm add a",
        "npm ci": "pnpm install --frozen-lockfile",
        "npm uninstall a": "pnpm remove a",
    }
    replies = {line: project.shell(line) for line in expected}
    assert {line: reply.input and reply.input["command"] for line, reply in replies.items()} == expected
    assert {reply.decision for reply in replies.values()} == {""}
    assert project.shell("git commit -m 'npm install a'").silent


def test_protect_migrations(project):
    use(project, "protect-migrations")
    project.write("db/migrations/001.sql", "")
    assert project.edit("db/migrations/001.sql").decision == "deny"
    assert project.edit("db/migrations/002.sql").silent
    changes = "sed -i s/a/b/ db/migrations/001.sql", "rm -r db", "cd db/migrations && mv 001.sql 003.sql"
    assert decisions(project, *changes) == ["deny"] * 3
    additions = "cp db/migrations/001.sql db/migrations/002.sql", "mkdir -p db/migrations", "cp 2.sql db/migrations/"
    assert decisions(project, *additions) == [""] * 3


def test_writes_in_project(project):
    use(project, "writes-in-project")
    (project.root / "link").symlink_to("/opt")
    assert project.edit("/opt/a").decision == "ask"
    assert project.edit("src/a").silent
    assert decisions(project, "cd /opt && touch a", "echo a > link/a", "cp /opt/a . 2>/dev/null") == ["ask", "ask", ""]


def test_allowed_domains(project):
    use(project, "allowed-domains")
    assert project.tool("WebFetch", {"url": "https://example.com"}).decision == "deny"
    assert project.tool("WebFetch", {"url": "https://docs.python.org/3/"}).silent
    lines = "curl github.com example.com", "wget https://github.com@example.com", 'curl "$URL"', "ls"
    assert decisions(project, *lines) == ["deny", "deny", "ask", ""]


def test_production_guards(project):
    use(project, "production-guards")
    assert project.shell("psql", options={"env": {"PGHOST": "prod.example.com"}}).decision == "ask"
    assert project.shell("psql", options={"env": {"PGHOST": "localhost"}}).silent
    assert project.shell("terraform apply", cwd=str(project.root / "infra/prod/eu")).decision == "deny"
    lines = "helm upgrade app . --kube-context prod", "helm --kube-context prod list"
    assert decisions(project, *lines) == ["ask", ""]


def test_call_budget(project):
    use(project, "call-budget")

    def call(tool, session="one"):
        return fire(event(tool=tool, input={"query": "a"}, session_id=session, project_dir=project.root))

    assert [call("WebSearch").decision or "" for _ in range(21)] == [""] * 20 + ["deny"]
    assert not call("WebSearch", "two").decision
    assert [bool(call("TodoWrite").halt) for _ in range(481)] == [False] * 480 + [True]


def test_a_rewritten_call_counts_once(both):
    both.config('[[rule]]\nname = "budget"\ncommand = "ls"\nbudget = 2\ndeny = true\n')
    both.handlers('hook("pre-tool")(lambda event: rewrite(command="ls -l"))')
    assert [both.shell("ls", tool_use_id=call).decision for call in "abc"] == ["", "", "deny"]


@pytest.mark.parametrize("keys", ["budget = 0\ndeny = true", 'budget = "5"\ndeny = true', "budget = 5\nallow = true"])
def test_a_budget_that_is_a_mistake(project, keys):
    project.config(f'[[rule]]\nname = "a"\n{keys}\n')
    done = project.hookline("test", code=1)
    assert "budget" in done.stdout + done.stderr


def test_notify_when_done(project):
    use(project, "notify-when-done")
    project.env["PATH"] = f"{project.base}/bin:/usr/bin:/bin"
    project.write("../bin/notify-send", '#!/bin/sh\necho "$2" >> draft; cp draft next; mv next shown', 0o755)
    project.script("post-response/once.sh", "[ -e again ] && exit 0; touch again; echo Once more >&2; exit 2")
    assert project.event("Stop").decision == "deny"
    assert project.event("Stop", stop_hook_active=True).silent
    wait_for((project.root / "shown").exists)
    assert project.read("shown") == "claude is done in project\n"


@pytest.mark.real
@pytest.mark.parametrize("host", ["claude", "codex"])
def test_a_budget_and_a_protected_migration_in_a_real_agent(project, host):
    use(project, "protect-migrations")
    budget = '[[rule]]\nname = "budget"\ncommand = "touch"\nbudget = 2\ndeny = "Enough"\n'
    project.config(project.read(".hookline/config.toml") + budget)
    project.write("migrations/1.sql", "old")
    agent = Agent(host, project)
    agent.run("echo new > migrations/1.sql", agent.write("migrations/2.sql", "new"), "touch a", "touch b", "touch c")
    assert (project.read("migrations/1.sql"), project.read("migrations/2.sql")) == ("old", "new\n")
    assert [(project.root / name).exists() for name in "abc"] == [True, True, False]
