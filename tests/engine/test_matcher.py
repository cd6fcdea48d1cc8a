"""Match keys, through rules. Handlers and scripts share the matcher."""

import json
import random
import subprocess
from pathlib import Path

import pytest

from hookline import Globs
from hookline.testing import event, fire

SHELL, FILE, READ = "shell", "file", "read"


@pytest.fixture
def says(project):
    def says(keys, **given):
        project.config(f'[[rule]]\nname = "r"\ndeny = "No"\n{keys}')
        verdict = fire(event(project_dir=project.root, **given))
        assert "could not" not in verdict.reason
        return verdict.decision

    return says


@pytest.mark.parametrize(
    ("keys", "given", "decision"),
    [
        ('tool = "shell"', {SHELL: "ls"}, "deny"),
        ('tool = "Shell"', {SHELL: "ls"}, "deny"),
        ('tool = ["read", "write"]', {SHELL: "cat a > b"}, ""),
        ('tool = "write"', {"tool_name": "Edit"}, "deny"),
        ('tool = "Write"', {"tool_name": "Edit"}, ""),
        ('tool = "mcp"', {"tool_name": "mcp__db__drop"}, "deny"),
        ('tool = "mcp__db__*"', {"tool_name": "mcp__web__get"}, ""),
        ('tool = "other"', {"tool_name": "TodoWrite"}, "deny"),
        ('tool = "run_shell_*"', {SHELL: "ls", "host_tool_name": "run_shell_command"}, "deny"),
        ('host = ["codex", "gemini"]', {SHELL: "ls"}, ""),
        ('host = ["codex", "gemini"]', {SHELL: "ls", "host": "codex"}, "deny"),
        ('branch = "ma*"', {SHELL: "ls"}, "deny"),
        ('branch = "release/*"', {SHELL: "ls"}, ""),
        ('on = "pre-prompt"\nprompt = "(?i)^drop"', {"name": "pre-prompt", "prompt": "ok\nDROP it"}, "deny"),
        ('path = "*.py"', {FILE: "src/a.py"}, "deny"),
        ('path = "*.py"', {SHELL: "cd src && cat a.py"}, "deny"),
        ('path = "*.py"', {SHELL: "echo a.py"}, ""),
        ('path = "src/**"', {FILE: "lib/../src/a"}, "deny"),
        ('path = "src/**"', {FILE: "/elsewhere/src/a"}, ""),
        ('path = "project"', {FILE: "a"}, ""),
        ('path = "*.pem"', {READ: "/elsewhere/a.pem"}, ""),
        ('path = "/etc/**"', {FILE: "/etc/hosts"}, "deny"),
        ('path = "~/.config/"', {SHELL: "touch ~/.config/a"}, "deny"),
        ('path = ["*.md", "!README.md"]', {FILE: "README.md"}, ""),
        ('tool = "write"\npath = "gen/"', {SHELL: "echo x > gen/a"}, "deny"),
        ('tool = "write"\npath = "gen/"', {SHELL: "cat gen/a > b"}, ""),
        ('content = "TODO"', {FILE: "a", "content": "# TODO"}, "deny"),
        ('content = "TODO"', {"tool_name": "Edit", "tool_input": {"old_string": "TODO", "new_string": "x"}}, ""),
        ('content = "TODO"', {SHELL: "cat > a <<E\nTODO\nE"}, "deny"),
        ('content = "TODO"', {SHELL: "grep TODO a"}, ""),
        ('content = "TODO"', {SHELL: "grep TODO a 2>/dev/null"}, ""),
        ('command = "git push --force|-f"', {SHELL: "git -C x push -uf origin"}, "deny"),
        ('command = "git push --force|-f"', {SHELL: 'git push origin "$BRANCH"'}, ""),
        ('command = "git push"', {SHELL: "git $ACTION"}, "ask"),
        ('command = "git push"', {SHELL: "$TOOL push"}, ""),
        ('command = "git push"', {SHELL: "git status; echo 'unclosed"}, ""),
        ('command = "git push"', {SHELL: "echo 'unclosed; git push"}, "deny"),
        ('command = "git push"', {SHELL: "echo 'unclosed"}, ""),
        ('command = "git push"', {FILE: "git push"}, ""),
        ('command = "rm"\npath = "*.db"', {SHELL: "rm a.txt; cat b.db"}, ""),
        ('command = "git push"\nunless = { command = "git push -n" }', {SHELL: "git push -n"}, ""),
        ('command = "git push"\nunless = { command = "git push -n" }', {SHELL: "git push -n; git push"}, "deny"),
        ('path = ".env*"\nunless = { path = "*.example" }', {SHELL: "cat .env.example"}, ""),
        ('path = ".env*"\nunless = { path = "*.example" }', {SHELL: "cat .env.example .env"}, "deny"),
        ('unless = { branch = "main", host = "codex" }', {SHELL: "ls"}, "deny"),
        ('command = "make"\n[wrappers."secrets run"]\nvalues = ["-p"]', {SHELL: "secrets run -p x make"}, "deny"),
    ],
)
def test_match_keys(says, keys, given, decision):
    assert says(keys, **given) == decision


def test_the_labelled_lines(project, says):
    project.write("scripts/deploy.sh", "#!/bin/sh\ncxas push\n", 0o755)
    project.write("Makefile", "deploy:\n\tcxas push\n")
    rows = map(json.loads, next(Path(__file__).parents[1].glob("shell/**/commands.jsonl")).read_text().splitlines())
    assert [row for row in rows if says('command = "cxas push"', shell=row["command"]) != "deny" * row["runs"]] == []


def test_branch_is_that_of_the_folder_where_the_command_runs(project, says):
    project.git("init", "-q", "-b", "dev", "other")
    keys = 'command = "git push"\nbranch = "main"'
    lines = ["git push", "cd other && git push", "git -C other push", "(cd other; git push); git push"]
    assert [says(keys, shell=line) for line in lines] == ["deny", "", "", "deny"]
    project.handlers('hook("pre-tool", command="make")(lambda event: deny(event.branch))')
    assert fire(event(shell="cd other; make", project_dir=project.root)).reason == "dev"


def test_a_symlink_does_not_hide_a_path(project, says):
    (project.root / "notes").symlink_to(".env")
    assert says('path = ".env"', read="notes") == "deny"


def test_paths_and_branch_follow_the_agent_into_a_worktree(project, says):
    project.git("commit", "-q", "--allow-empty", "-m", "start")
    project.git("worktree", "add", "-q", "-b", "topic", ".claude/worktrees/w")
    assert says('path = "src/**"\nbranch = "topic"', file="src/a", cwd=".claude/worktrees/w") == "deny"


def test_globs_agree_with_git(bare):
    chance = random.Random(1)
    names, parts = ["a", "b", "ab", "a.py", ".x"], ["a", "b", "*", "**", "a*", "?", "*.py", "[ab]", "[!a]", ".x"]
    paths = sorted({"/".join(chance.choices(names, k=chance.randint(1, 4))) for _ in range(120)})
    for _ in range(150):
        glob = (
            chance.choice(["", "/"])
            + "/".join(chance.choices(parts, k=chance.randint(1, 3)))
            + chance.choice(["", "", "/"])
        )
        bare.write(".gitignore", glob)
        argv = ["git", "check-ignore", "--no-index", *paths]
        expected = subprocess.run(argv, cwd=bare.root, env=bare.env, capture_output=True, text=True).stdout.split()
        assert [path for path in paths if Globs([glob]).match(f"/{path}", "/")] == expected, glob


def test_branch_follows_a_switch_in_the_line(project, says):
    project.write("a.txt", "")
    project.git("commit", "-q", "--allow-empty", "-m", "start")
    project.git("branch", "f")
    project.git("init", "-q", "-b", "dev", "other")
    keys = 'command = "git push|commit"\nbranch = "main"'
    from_main = {
        "git switch -c feat && git commit": "",
        "git switch --create feat main && git commit": "",
        "git checkout -b feat && git commit": "",
        "git branch new && git checkout new && git commit": "",
        "git checkout f && git commit": "",
        "git commit && git switch f": "deny",
        "git switch f && git switch - && git push": "deny",
        "git checkout f -- a.txt && git commit": "deny",
        "git checkout a.txt && git commit": "deny",
        "git -C other switch -c x && git commit": "deny",
        'git switch "$b" && git commit': "deny",
        "git checkout nowhere; git commit": "ask",
    }
    assert {line: says(keys, shell=line) for line in from_main} == from_main
    project.git("switch", "-q", "f")
    project.git("pack-refs", "--all")
    assert says(keys, shell="git checkout main && git merge f && git push") == "deny"
    assert says(keys, shell="git push && git checkout main") == ""


def test_removing_or_moving_a_folder_writes_the_files_in_it(project, says):
    project.write("db/migrations/1.sql", "")
    project.write("db/seeds/1.csv", "")
    keys = 'tool = "write"\npath = "db/migrations/*.sql"'
    denied = ["rm -rf db/migrations", "rm -r db", "mv db/migrations old", "git rm -r db/migrations", "git mv db old"]
    passed = ["rm -rf db/seeds", "mv a.txt db", "git mv a.txt db", "git rm -r --cached db", "rmdir db", "cp -r db x"]
    assert [line for line in denied + passed if says(keys, shell=line)] == denied
