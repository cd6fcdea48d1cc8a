"""Asks on agents that cannot ask, and `hookline approve`."""

import json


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
