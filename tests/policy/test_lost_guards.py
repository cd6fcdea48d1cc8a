"""Guards that are lost, misplaced or being replaced never mean "no objection"."""

import shutil
import subprocess
import threading
import time

import pytest

from tests.sandbox import HOOKLINE

RULE = '[[rule]]\nname = "r"\ncommand = "make"\ndeny = "No"\n'
HANDLER = 'from hookline import *\nhook("pre-tool", command="make")(lambda event: deny("No"))\n'
SCRIPT = "#!/bin/sh\necho No >&2\nexit 2\n"


def test_a_missing_config_denies_with_the_fix(both):
    both.config(RULE)
    assert both.shell("ls").silent
    (both.root / ".hookline/config.toml").unlink()
    reply = both.shell("ls")
    assert (reply.decision, f"Restore it, or run `{HOOKLINE} init`" in reply.reason) == ("deny", True)
    assert "the file is missing" in both.prompt().context
    both.hookline("init", "--host", "claude")
    assert both.shell("ls").silent


@pytest.mark.parametrize("name", ["config.toml", "hooks", "hooks/pre-tool"])
def test_a_link_to_nothing_denies(both, name):
    link = both.root / ".hookline" / name
    link.parent.mkdir(exist_ok=True)
    link.unlink(missing_ok=True)
    link.symlink_to("/nowhere/policy")
    reply = both.shell("ls")
    assert (reply.decision, "is a link to /nowhere/policy" in reply.reason) == ("deny", True), reply


@pytest.mark.parametrize("name", [".hookline", ".hookline/hooks"])
def test_a_link_that_was_checked_out_as_a_file_denies(project, name):
    shutil.rmtree(project.root / name, ignore_errors=True)
    project.write(name, "../shared")
    reply = project.shell("ls")
    assert (reply.decision, f"{name} is a file" in reply.reason) == ("deny", True), reply


@pytest.mark.parametrize("how", ["deleted", "left out of a sparse checkout"])
def test_hooks_that_are_in_git_and_not_on_disk_deny(project, how):
    project.git("add", "-A")
    project.git("commit", "-qm", "hooks")
    if how == "deleted":
        shutil.rmtree(project.root / ".hookline")
    else:
        project.git("sparse-checkout", "set", ".claude")
    reply = project.shell("ls")
    assert (reply.decision, "is in git, but not in this checkout" in reply.reason) == ("deny", True), reply
    assert project.prompt().code == 1
    project.git("rm", "-rq", "--sparse", ".hookline")
    assert project.shell("ls").silent


def test_a_sparse_worktree_gets_the_hooks_of_the_main_checkout(project):
    project.config(RULE)
    project.git("add", "-A")
    project.git("commit", "-qm", "hooks")
    options = {"cwd": project.base / "sparse"}
    project.git("worktree", "add", "-q", options["cwd"])
    project.git("sparse-checkout", "set", ".claude", **options)
    assert project.shell("make", options=options).reason == "No [hookline: r]"
    assert project.shell("ls", options=options).silent


@pytest.mark.parametrize("name", ["rules.toml", "config.dev.toml", "Config.TOML", "config.toml.txt", "rules/a.toml"])
def test_rules_in_a_file_that_nothing_loads_are_a_mistake(both, name):
    assert both.shell("make").silent
    file = both.write(f".hookline/{name}", "\ufeff" + RULE.replace("\n", "\r\n"))
    reply = both.shell("make")
    assert (reply.decision, "Hookline reads only config.toml" in reply.reason) == ("deny", True), reply
    assert both.edit(file).decision == "ask"


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("config.yaml", "rules:\n- command: make", "looks like a config"),
        ("hooks.json", '{"hooks": {}}', "looks like a config"),
        ("pre-tool/guard.sh", SCRIPT, "Move it to .hookline/hooks/pre-tool/"),
        ("hook/pre-tool/guard.sh", SCRIPT, "scripts are read only from .hookline/hooks/"),
        ("hooks/pre-tool", SCRIPT, "never runs"),
        ("handlers/guards.py", HANDLER, "handlers are loaded only from .hookline/ itself"),
        ("guards.py.txt", HANDLER, "must end in .py"),
        ("GUARDS.PY", HANDLER, "must end in .py"),
    ],
)
def test_other_misplaced_files_are_reported(project, name, text, message):
    project.write(f".hookline/{name}", text)
    assert message in project.event("SessionStart", source="startup").warning


@pytest.mark.parametrize("name", ["_rules.toml", "config.toml.bak", "config.example.toml", "README.md"])
def test_what_is_set_aside_is_no_mistake(project, name):
    project.write(f".hookline/{name}", RULE)
    project.write(".hookline/blocked.toml", 'hosts = ["a"]')
    assert project.event("SessionStart", source="startup").silent


GUARDS = {"config.toml": RULE, "guards.py": HANDLER, "hooks/pre-tool/guard.sh": SCRIPT}


def decisions_during(sandbox, change, calls):
    done = threading.Event()

    def keep_changing():
        while not done.is_set():
            change()

    thread = threading.Thread(target=keep_changing)
    thread.start()
    try:
        payload = sandbox.payload("claude", "PreToolUse", tool_name="Bash", tool_input={"command": "make"})
        return {sandbox.run("claude", "PreToolUse", payload).decision for _ in range(calls)}
    finally:
        done.set()
        thread.join()


@pytest.mark.parametrize("name", GUARDS)
@pytest.mark.slow
def test_a_call_during_a_save_in_place_is_still_guarded(both, name):
    file = both.write(f".hookline/{name}", GUARDS[name])

    def save_slowly():
        with file.open("w") as opened:
            time.sleep(0.02)
            opened.write(GUARDS[name])
        time.sleep(0.05)

    assert decisions_during(both, save_slowly, 12) == {"deny"}


def test_a_call_during_a_checkout_is_still_guarded(both):
    """The guard is in another file on each branch, and a slow filter holds the checkout open in between."""
    both.git("config", "filter.slow.smudge", "sleep 0.05; cat")
    both.git("config", "filter.slow.clean", "cat")
    both.write(".gitattributes", "*.py filter=slow")
    for branch in "one", "two":
        both.git("checkout", "-qb", branch)
        (both.root / ".hookline/one.py").unlink(missing_ok=True)
        both.write(f".hookline/{branch}.py", HANDLER + f"# {branch}")
        both.git("add", "-A")
        both.git("commit", "-qm", branch)

    def switch():
        subprocess.run(["git", "checkout", "-q", "-"], cwd=both.root, env=both.env, check=True)
        time.sleep(0.15)

    assert decisions_during(both, switch, 12) == {"deny"}
