import hashlib
import json
import shutil

import pytest

from tests.packs.tasks.trellis import LOGIN, Trellis

SCRIPTS = {
    "SessionStart": "session-start.py",
    "UserPromptSubmit": "inject-workflow-state.py",
    "PreToolUse": "inject-subagent-context.py",
}


@pytest.fixture
def old(bare):
    """With Trellis's scripts registered on two agents."""
    trellis, hashes = Trellis(bare), {}
    for folder, file in (".claude", "settings.json"), (".codex", "hooks.json"):
        hooks = {}
        for native, name in SCRIPTS.items():
            script = trellis.write(f"{folder}/hooks/{name}", "# A stand-in for a Trellis script\n")
            hashes[f"{folder}/hooks/{name}"] = hashlib.sha256(script.read_bytes()).hexdigest()
            hooks[native] = [{"hooks": [{"type": "command", "command": f"python3 {folder}/hooks/{name}"}]}]
        trellis.write(f"{folder}/{file}", json.dumps({"hooks": hooks}, indent=2))
    trellis.write(".trellis/.template-hashes.json", json.dumps({"hashes": hashes}))
    return trellis


def still_registered(trellis, file=".claude/settings.json"):
    return [name for name in SCRIPTS.values() if name in trellis.read(file)]


def test_init_takes_over_and_uninstall_gives_back(old):
    before = old.read(".claude/settings.json")
    old.write(".claude/hooks/session-start.py", b"# A stand-in for a Trellis script\r\n")
    said = old.hookline("init").stdout
    assert "Unregistered .claude/hooks/session-start.py from .claude/settings.json" in said
    assert still_registered(old) == still_registered(old, ".codex/hooks.json") == []
    assert "Task: login" in old.prompt().context
    assert not (old.root / ".workflow").exists()
    assert "nothing changed" in old.hookline("init").stdout
    old.hookline("uninstall")
    assert old.read(".claude/settings.json") == before


def test_an_edited_script_stays_and_the_pack_is_silent_on_that_agent_only(old):
    old.write(".claude/hooks/inject-workflow-state.py", "# Ours now\n")
    assert "inject-workflow-state.py has been edited, so it stays registered" in old.hookline("init").stdout
    assert (still_registered(old), still_registered(old, ".codex/hooks.json")) == (["inject-workflow-state.py"], [])
    assert old.prompt().silent
    assert "Make a task first." in old.prompt(host="codex").context
    assert "Task: login" in old.overview().context
    assert "nothing changed" in old.hookline("init").stdout


def test_a_script_stays_if_its_counterpart_is_disabled_or_its_entry_does_more(old):
    old.config('disabled = ["tasks.hint"]\n[packs.tasks]\n')
    old.write(".claude/settings.json", old.read(".claude/settings.json").replace("start.py", "start.py && make db"))
    old.hookline("init")
    assert still_registered(old) == ["session-start.py", "inject-workflow-state.py"]


@pytest.mark.parametrize("version", ["0.4.0", "0.5.0-beta.9", "0.8.0", "nightly", None])
@pytest.mark.slow
def test_other_versions_keep_their_hooks_and_get_nothing_twice(old, version):
    old.write(".trellis/.current-task", LOGIN)
    old.write(".trellis/workflow.md", "# No blocks, and no index\n")
    if version:
        old.write(".trellis/.version", version)
    assert "Trellis's own hooks stay in place" in old.hookline("init").stdout
    assert still_registered(old) == list(SCRIPTS.values())
    assert [reply.silent for reply in (old.overview(), old.prompt(), old.spawn())] == [True] * 3
    assert old.shell("python3 .trellis/scripts/task.py list", "codex").silent
    assert "serves only 0.5, 0.6 and 0.7" in old.task("start", "login", code=1).stderr
    old.hookline("test")


def test_an_old_project_that_the_first_release_stripped_gets_its_hooks_back(old):
    before = old.read(".claude/settings.json")
    old.hookline("init")
    old.write(".hookline/installed.json", old.read(".hookline/installed.json").replace("by_pack", "unknown"))
    old.write(".trellis/.version", "0.4.0")
    lost = ".claude/hooks/session-start.py is not registered, so its context is missing"
    assert lost in " ".join(old.hookline("doctor", code=1).stdout.split())
    assert lost in old.overview().warning
    assert "Registered .claude/hooks/session-start.py in .claude/settings.json again" in old.hookline("init").stdout
    assert still_registered(old) == still_registered(old, ".codex/hooks.json") == list(SCRIPTS.values())
    assert old.overview().silent
    assert "nothing changed" in old.hookline("init").stdout
    old.hookline("uninstall")
    assert old.read(".claude/settings.json") == before


def test_after_an_update_nothing_comes_twice_and_doctor_notices(old):
    before = json.loads(old.read(".claude/settings.json"))["hooks"]
    old.hookline("init")
    old.write(".claude/settings.local.json", json.dumps({"permissions": {"allow": [json.dumps(before)]}}))
    assert "Task: login" in old.prompt().context
    old.write(".claude/settings.local.json", json.dumps({"hooks": before}))
    assert [reply.silent for reply in (old.overview(), old.prompt(), old.spawn())] == [True] * 3
    assert "passkey" in old.spawn("general-purpose", f"Active task: {LOGIN}").context
    assert "is registered with Claude Code again" in " ".join(old.hookline("doctor", code=1).stdout.split())
    old.hookline("init")
    assert "Task: login" in old.prompt().context
    old.hookline("test")


@pytest.mark.parametrize("name", [".claude/hooks/session-start.py", ".trellis/scripts/common/session_context.py"])
def test_a_later_edit_is_reported_and_init_makes_it_count(old, name):
    old.write(".trellis/.version", "0.5.19")
    hashes = json.loads(old.read(".trellis/.template-hashes.json"))
    hashes["hashes"][name] = hashlib.sha256(old.write(name, "# From Trellis\n").read_bytes()).hexdigest()
    old.write(".trellis/.template-hashes.json", json.dumps(hashes))
    old.hookline("init")
    old.write(name, "# Edited\n")
    no_effect = f"{name} has been edited, but that has no effect"
    reply = old.overview()
    assert (no_effect in reply.warning, no_effect in reply.context, "Task: login" in reply.context) == (True,) * 3
    assert no_effect in " ".join(old.hookline("doctor", code=1).stdout.split())
    old.hookline("init")
    assert still_registered(old) == ["session-start.py"]
    assert old.overview().silent
    old.hookline("test")


def test_with_no_hashes_nothing_is_taken_for_unedited(old):
    (old.root / ".trellis/.template-hashes.json").unlink()
    for folder in ".claude", ".codex":
        old.write(f"{folder}/hooks/session-start.py", "# Starts the database\n")
    said = old.hookline("init").stdout
    assert ("may have been edited" in said, "session-start.py" in said) == (True, False)
    assert still_registered(old) == list(SCRIPTS.values())
    assert "Task: login" in old.overview().context


def test_opencodes_plugins_are_reported(old):
    old.write(".opencode/plugins/session-start.js", "// A stand-in for a Trellis plugin")
    assert "OpenCode loads Trellis's .opencode/plugins/session-start.js" in old.hookline("init").stdout


def test_elsewhere_it_lays_out_a_workflow_when_asked(bare):
    bare.hookline("init")
    assert "tasks" not in bare.read(".hookline/config.toml")
    bare.hookline("init", "--pack", "tasks")
    assert "nothing changed" in bare.hookline("init").stdout
    path = bare.hookline("task", "create", "First", "--session", "claude_s1").stdout.strip()
    assert path.startswith(".workflow/tasks/")
    reply = bare.event("SessionStart", source="startup")
    assert ("Agree on prd.md" in reply.context, "**Plan.**" in reply.context, reply.warning) == (True, True, "")
    assert ".runtime" not in bare.git("status", "--porcelain", "-uall")
    bare.hookline("test")


def test_copilots_file_is_taken_over_too(old):
    script = old.write(".github/copilot/hooks/session-start.py", "# A stand-in for a Trellis script\n")
    hashes = json.loads(old.read(".trellis/.template-hashes.json"))
    hashes["hashes"][".github/copilot/hooks/session-start.py"] = hashlib.sha256(script.read_bytes()).hexdigest()
    old.write(".trellis/.template-hashes.json", json.dumps(hashes))
    entry = {"type": "command", "bash": "python3 .github/copilot/hooks/session-start.py"}
    before = json.dumps({"hooks": {"SessionStart": [entry]}}, indent=2)
    old.write(".github/hooks/trellis.json", before)
    old.write(".github/hooks/broken.json", b"{\xff")
    old.hookline("init")
    assert still_registered(old, ".github/hooks/trellis.json") == []
    old.hookline("uninstall")
    assert old.read(".github/hooks/trellis.json") == before


@pytest.mark.parametrize("first_release", [False, True])
def test_uninstall_does_not_restore_an_entry_whose_script_is_gone(old, first_release):
    old.hookline("init")
    if first_release:
        old.write(".hookline/installed.json", old.read(".hookline/installed.json").replace("by_pack", "unknown"))
    (old.root / ".claude/hooks/inject-workflow-state.py").unlink()
    shutil.rmtree(old.root / ".codex")
    said = old.hookline("uninstall").stdout
    assert ".claude/hooks/inject-workflow-state.py no longer exists, so its entry is not put back" in said
    assert still_registered(old) == ["session-start.py", "inject-subagent-context.py"]
    assert not (old.root / ".codex").exists()


@pytest.mark.parametrize("init_again", [False, True])
def test_uninstall_keeps_the_entries_of_a_later_update_alone(old, init_again):
    updated = old.read(".claude/settings.json").replace("python3 ", "python3 -X utf8 ")
    old.hookline("init")
    old.write(".claude/settings.json", updated)
    if init_again:
        old.hookline("init")
    old.hookline("uninstall")
    assert old.read(".claude/settings.json") == updated


def test_a_script_is_found_among_geminis_comments(old):
    old.write(".gemini/hooks/session-start.py", "# Our own version of a Trellis script\n")
    hooks = {"SessionStart": [{"hooks": [{"type": "command", "command": "python3 .gemini/hooks/session-start.py"}]}]}
    old.write(".gemini/settings.json", f'{{ // ours\n"hooks": /* all */ {json.dumps(hooks)}}}')
    old.hookline("init")
    assert old.overview(host="gemini").context == ""
    assert "## Workflow" in old.overview().context


def test_an_edited_script_that_is_imported_runs_alone(old):
    old.write(".claude/hooks/inject-workflow-state.py", "print('Our hint')\n")
    old.hookline("init")
    old.hookline("import")
    assert "nothing changed" in old.hookline("init").stdout
    assert old.prompt().context.strip() == "Our hint"
    old.hookline("test")
