"""Asks on agents that cannot ask, and `hookline approve`."""

import json
import os
import subprocess

import pytest

from tests.sandbox import HOOKLINE, wait_for


def test_an_ask_becomes_an_approval_for_that_exact_call_once(both):
    both.config('[[rule]]\nname = "r"\ncommand = "make"\nask = "Sure?"')
    reply = both.shell("make deploy", "codex")
    assert reply.decision == "deny"
    request = reply.reason.partition("hookline approve ")[2][:8]
    assert both.shell("make deploy", "codex").decision == "deny"
    assert "make deploy" in both.hookline("approve", request).stdout
    assert both.shell("make deploy prod", "codex").decision == "deny"
    assert both.shell("make deploy", "codex", cwd="/tmp").decision == "deny"
    assert both.shell("make deploy", "codex").silent
    assert both.shell("make deploy", "codex").decision == "deny"


def test_an_approval_lapses(project):
    project.config('[[rule]]\nname = "r"\nask = "Sure?"')
    project.hookline("approve", project.shell("make", "gemini").reason.partition("hookline approve ")[2][:8])
    file = project.worker_folder.parent / "approvals.json"
    stored = json.loads(file.read_text())
    for entry in stored["data"].values():
        entry["until"] -= 601
    file.write_text(json.dumps(stored))
    assert project.shell("make", "gemini").decision == "deny"
    assert "no call in this project is waiting" in project.hookline("approve", "00000000", code=1).stderr


def test_an_approved_patch_is_not_one_that_puts_the_same_lines_elsewhere(project):
    def adding_after(line):
        patch = f"*** Begin Patch\n*** Update File: a.txt\n@@\n {line}\n+x\n*** End Patch"
        return project.tool("apply_patch", {"command": patch}, "codex")

    project.config('[[rule]]\nname = "r"\nask = "Sure?"')
    project.hookline("approve", adding_after("one").reason.partition("hookline approve ")[2][:8])
    assert adding_after("two").decision == "deny"
    assert adding_after("one").silent


def test_the_waiting_calls_are_listed_in_full_before_any_is_approved(project):
    project.config('[[rule]]\nname = "r"\ntool = ["shell", "mcp"]\nask = "Sure?"')
    assert "No call is waiting" in project.hookline("approve").stdout
    line = "psql <<'END'\n" + "SELECT 1;\n" * 500 + "SELECT 'the last line';\nEND"
    project.shell(line, "codex")
    project.tool("mcp__db__query", {"sql": "SELECT 2", "limit": 5}, "codex")
    shell, query = project.hookline_json("approve")
    assert (shell["call"], shell["reason"], shell["host"], shell["approved"]) == (line, "Sure?", "codex", False)
    assert query["call"] == "mcp__db__query\n  sql: SELECT 2\n  limit: 5"
    listing = project.hookline("approve").stdout
    assert all(text in listing for text in (shell["id"], "the last line", query["id"], str(project.root)))
    assert project.shell(line, "codex").decision == "deny"


@pytest.mark.parametrize(("typed", "decision"), [("y", ""), ("n", "deny")])
def test_in_a_terminal_the_call_is_shown_before_it_is_approved(project, typed, decision):
    project.config('[[rule]]\nname = "r"\ncommand = "make"\nask = "Sure?"')
    project.shell("make deploy", "codex")
    [request] = project.hookline_json("approve")
    keyboard, terminal = os.openpty()
    os.write(keyboard, f"{typed}\n".encode())
    argv = [HOOKLINE, "approve", request["id"]]
    shown = subprocess.run(
        argv, cwd=project.root, env=project.env, stdin=terminal, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    ).stdout.decode()
    os.close(keyboard)
    os.close(terminal)
    assert shown.index("make deploy") < shown.index("Let the agent make this call?")
    assert project.shell("make deploy", "codex").decision == decision


@pytest.mark.parametrize("name", ["approvals", "Approvals", "./approvals"])
def test_a_handlers_state_cannot_collide_with_them(project, name):
    project.handlers(f"""
        @hook("pre-tool")
        def count(event):
            for store in project_state(event.project_dir, {name!r}), session_state(event, "session"):
                with store.edit() as data:
                    data["held"] = data.get("held", 0) + 1
            return ask(repr(project_state(event.project_dir, {name!r}).read()))
    """)
    project.shell("make", "codex")
    assert project.shell("make", "codex").reason.startswith("{'held': 2}\nThis needs the user's approval")


def test_ids_and_hashes_are_shown_and_only_marked_secrets_are_masked(project):
    project.config('[[rule]]\nname = "r"\nask = "Sure?"')
    ids = "0b1f6a52-7c3e-4d89-9a41-5e2c8f7d6b30 9f86d081884c7d659a2feaa0c55ad015a3bf4f1b cus_Zq8vT3mKp7Lw2X"
    project.shell(f"shop delete {ids}; shop sync --token hunter2", "codex")
    [request] = project.hookline_json("approve")
    assert request["call"] == f"shop delete {ids}; shop sync --token •••"


@pytest.mark.parametrize("ending", ["used", "expired", "expired unseen", "uninstalled"])
def test_a_requests_text_is_private_and_does_not_stay(project, ending):
    project.config('[[rule]]\nname = "r"\nask = "Sure?"')
    line = "cat > a <<END\nprivate words\nEND"
    project.shell(line, "codex")
    file = project.worker_folder.parent / "approvals.json"
    assert (file.stat().st_mode & 0o777, "private words" in file.read_text()) == (0o600, True)
    if ending == "used":
        project.hookline("approve", project.hookline_json("approve")[0]["id"])
        assert project.shell(line, "codex").silent
    elif ending == "expired":
        file.write_text(file.read_text().replace('"until": ', '"until": -'))
        assert project.hookline_json("approve") == []
    elif ending == "expired unseen":
        file.write_text(file.read_text().replace('"until": ', '"until": -'))
        project.event("SessionEnd")
        wait_for(lambda: "private words" not in file.read_text())
    else:
        project.hookline("uninstall")
    assert [path for path in file.parent.glob("approvals*") if "private words" in path.read_text()] == []


def test_a_search_for_private_keys_does_not_hide_the_next_command(project):
    project.config('[[rule]]\nname = "r"\nask = "Sure?"')
    line = "grep -rle '-----BEGIN " + "PRIVATE KEY-----' . ; make deploy"
    project.shell(line, "codex")
    assert project.hookline_json("approve")[0]["call"] == line
