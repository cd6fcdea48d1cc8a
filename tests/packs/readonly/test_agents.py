"""A headless agent refuses whatever it would have asked about. So a line that has run was not asked about."""

import json

import pytest

from tests.agents.rig import Agent

pytestmark = pytest.mark.real

# None of the agents runs this by itself without asking.
READ = (
    "cd src && od -c app.py 2>/dev/null | head -1 && git cherry HEAD && find . -name '*.py' | xargs grep -c one"
    ' && for f in ../notes.txt; do if [ -f "$f" ]; then echo "$(/usr/bin/rev "$f")"; fi; done'
)
SHOWN = "owt eno"
CODEX = ["exec", "-s", "read-only", "--dangerously-bypass-hook-trust", "-c", 'approval_policy="on-request"']
COPILOT = ["--allow-all-tools", "--deny-tool", "shell(base64)"]


def run(repo, host, *lines):
    if host != "codex":
        return Agent(host, repo).run(*lines, cautious=True)
    escalated = {"sandbox_permissions": "require_escalated", "justification": "It is needed."}
    steps = [("exec_command", {"cmd": line, "yield_time_ms": 30_000, **escalated}) for line in lines]
    return Agent(host, repo).run(*steps, cautious=True, arguments=CODEX)


@pytest.mark.parametrize("host", ["claude", "codex", "copilot"])
def test_a_read_is_not_asked_about_and_a_write_still_is(repo, host):
    repo.config("")
    assert SHOWN not in run(repo, host, READ).seen
    repo.config("[packs.readonly]\ncopilot = true\n")
    repo.hookline("init")
    seen = run(repo, host, READ, "sort -o made notes.txt", "rev ../outside/private.txt").seen
    assert SHOWN in seen
    assert not (repo.root / "made").exists()
    assert "YRANAC" not in seen


@pytest.mark.parametrize("host", ["claude", "codex", "copilot"])
def test_the_users_own_rules_in_the_agent_still_hold(repo, host):
    repo.hookline("init")
    rules = {"ask": ["Bash(rev *)"], "deny": ["Bash(base64 *)"]}
    repo.write("../home/.claude/settings.json", json.dumps({"permissions": rules}))
    repo.write(
        "../home/.codex/rules/own.rules",
        'prefix_rule(pattern=["rev"], decision="prompt")\nprefix_rule(pattern=["base64"], decision="forbidden")\n',
    )
    lines = "rev notes.txt", "base64 notes.txt", "tr a-z A-Z < notes.txt"
    if host == "copilot":  # it has no rule that asks
        seen = Agent(host, repo).run(*lines[1:], cautious=True, arguments=COPILOT).seen
    else:
        seen = run(repo, host, *lines).seen
    assert (SHOWN in seen, "b25lIHR3" in seen, "ONE TWO" in seen) == (False, False, True)


@pytest.mark.parametrize("event", ["pre-tool", "permission-request"])
def test_an_allow_does_not_override_copilots_deny_tool(repo, event):
    repo.config("")
    repo.handlers(f'hook("{event}", tool="shell")(lambda event: allow())')
    repo.hookline("init")
    denied = ["--deny-tool=shell(git push)", "--deny-tool", "shell(tac)", "shell(base64:*)"]
    seen = Agent("copilot", repo).run("base64 notes.txt", "touch made", cautious=True, arguments=denied).seen
    assert "b25lIHR3" not in seen
    assert (repo.root / "made").exists()
