"""`fire` shows what the agent would really get, and why an allow does not count."""

import pytest

ALLOW = '[[rule]]\nname = "ok"\ncommand = "git status"\nallow = "It only reads."\n'


@pytest.mark.parametrize(
    ("host", "line", "reason"),
    [
        ("claude", "git status && rm -r src", "no hook allowed `rm -r src`"),
        ("claude", "git status > out", "`git status` is not a plain command"),
        ("codex", "git status", "Codex CLI takes no allows"),
    ],
)
def test_why_an_allow_does_not_count(project, host, line, reason):
    project.config(ALLOW)
    output = project.hookline("fire", "--host", host, "--shell", line).stdout
    assert "Verdict:\n  pass  no hook objects\n" in output
    assert f"The allow does not count, because {reason}" in output


def test_an_allow_that_counts_needs_no_note(project):
    project.config(ALLOW)
    found = project.hookline_json("fire", "--shell", "git status")
    assert (found["decision"], found["notes"]) == ("allow", [])


def test_a_rewrite_is_shown_as_the_real_call_gets_it(project):
    project.handlers('hook("pre-tool")(lambda event: rewrite(command="ls -l"))')
    assert project.hookline_json("fire", "--shell", "ls")["input"] == {"command": "ls -l"}
    found = project.hookline_json("fire", "--shell", "ls", "--host", "qwen")
    real = project.tool("run_shell_command", {"command": "ls"}, "qwen")
    assert (found["decision"], found["reason"]) == ("deny", real.reason)
    assert "What Codex CLI gets:\n  deny  " in project.hookline("fire", "--file", "a", "--host", "codex").stdout


def test_no_session_approval_or_journal_is_touched(project):
    project.handlers('hook("pre-tool")(lambda event: ask("Sure?") if event.command == "a" else context("Note"))')
    found = project.hookline_json("fire", "--shell", "a", "--host", "codex")
    assert (found["decision"], found["hooks"][0]["decision"]) == ("deny", "ask")
    assert "hookline approve" in found["delivered"]["reason"]
    assert "gets the context with a later one" in project.hookline("fire", "--shell", "b", "--host", "gemini").stdout
    assert not {"sessions", "approvals.json", "journal"} & {path.name for path in project.home.rglob("*")}


def test_a_halt_and_a_changed_result_are_shown_as_the_agent_takes_them(project):
    project.config("""
        [[rule]]
        name = "fatal"
        on = "post-tool"
        output = "FATAL"
        halt = "Stop."
        [[rule]]
        name = "ids"
        on = "post-tool"
        redact = "ID-7"
    """)
    assert (
        "Verdict:\n  halt  Stop." in project.hookline("fire", "post-tool", "--shell", "ls", "--output", "FATAL").stdout
    )
    redacted = project.hookline("fire", "post-tool", "--shell", "ls", "--output", "an ID-7").stdout
    assert "an [redacted]" in redacted
    assert "cannot apply" not in redacted
