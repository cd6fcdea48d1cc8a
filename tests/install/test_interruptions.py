"""A command that writes several files may be stopped at each write. Nothing is lost, and running it again finishes."""

import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest

# Runs `hookline`, and makes the Nth rename or removal of a file go wrong. Every file is written by a rename.
FAULTY_HOOKLINE = """
import errno, os, sys
from hookline.cli import main

fault, left = sys.argv.pop(1), int(sys.argv.pop(1))

def on_event(event, arguments):
    global left
    if event not in ("os.rename", "os.remove") or "__pycache__" in str(arguments[0]):
        return
    left -= 1
    if left == 0 and fault == "kill":
        os.kill(os.getpid(), 9)
    if left == 0 and fault == "Ctrl-C":
        raise KeyboardInterrupt
    if left <= 0 and fault == "full disk" and event == "os.rename":
        raise OSError(errno.ENOSPC, "No space left on device")

sys.addaudithook(on_event)
try:
    main()
finally:
    if left > 0:
        os._exit(99)
"""
NEVER_REACHED = 99
HOOKS = {
    "PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "./my-guard.sh"}]}],
    "Stop": [{"hooks": [{"type": "command", "command": "./my-check.sh"}]}],
}
SETTINGS = ".claude/settings.json"


def files(sandbox):
    """Without what git and the tasks pack keep for themselves, apart from git's list of excluded files."""
    found = {str(path.relative_to(sandbox.root)): path for path in sandbox.root.rglob("*") if path.is_file()}
    own = [name for name in found if ".runtime/" not in name and (".git/" not in name or name.endswith("/exclude"))]
    return {name: found[name].read_bytes() for name in own}


def each_interruption(sandbox, fault, *arguments):
    """Yields after each interrupted run, with the project and the home folder as they were before it."""
    saved = sandbox.base.with_name(sandbox.base.name + "-saved")
    shutil.copytree(sandbox.base, saved, symlinks=True)
    for nth in count(1):
        argv = [sys.executable, "-c", FAULTY_HOOKLINE, fault, str(nth), *arguments]
        done = subprocess.run(argv, cwd=sandbox.root, env=sandbox.env, capture_output=True, text=True)
        assert "Traceback" not in done.stderr
        if done.returncode == NEVER_REACHED:
            assert nth > 3
            return
        yield
        shutil.rmtree(sandbox.base)
        shutil.copytree(saved, sandbox.base, symlinks=True)


def results_of_a_rerun(sandbox, fault, *arguments, check=lambda: None):
    """The files after each interruption and a second run. The sandbox is left as after one whole run."""
    results = []
    for _ in each_interruption(sandbox, fault, *arguments):
        check()
        sandbox.hookline(*arguments)
        results.append(files(sandbox))
    return results


@pytest.fixture
def theirs(bare):
    bare.write(SETTINGS, json.dumps({"hooks": HOOKS}, indent=2))
    bare.hookline("--version")
    return bare


def no_hook_is_lost(sandbox):
    config = sandbox.root / ".hookline/config.toml"
    everywhere = sandbox.read(SETTINGS) + (config.read_text() if config.exists() else "")
    assert ("my-guard.sh" in everywhere, "my-check.sh" in everywhere) == (True, True)
    if "my-guard.sh" not in sandbox.read(SETTINGS):  # then it runs only through Hookline, which has to work
        assert "hookline/run" in sandbox.read(SETTINGS)
        assert (sandbox.root / ".hookline/run").exists()


@pytest.mark.parametrize("fault", ["kill", *(pytest.param(f, marks=pytest.mark.slow) for f in ("Ctrl-C", "full disk"))])
@pytest.mark.slow
def test_import(theirs, fault):
    original, results = files(theirs), []
    for _ in each_interruption(theirs, fault, "import"):
        no_hook_is_lost(theirs)
        theirs.hookline("import")
        results.append(files(theirs))
        theirs.hookline("uninstall")
        assert files(theirs) == original
    assert all(result == files(theirs) for result in results)


@pytest.mark.slow
@pytest.mark.parametrize("fault", ["kill", "full disk"])
def test_uninstall(theirs, fault):
    original = files(theirs)
    theirs.hookline("import")
    results = results_of_a_rerun(theirs, fault, "uninstall", check=lambda: no_hook_is_lost(theirs))
    assert all(result == original for result in results)


@pytest.mark.slow
def test_init(theirs):
    results = results_of_a_rerun(theirs, "kill", "init", "--host", "claude", "--host", "codex", "--pack", "tasks")
    assert all(result == files(theirs) for result in results)


def test_an_edit_made_after_an_interruption_is_kept(theirs):
    for _ in each_interruption(theirs, "kill", "import"):
        if "[[imported]]" in files(theirs).get(".hookline/config.toml", b"").decode():
            break
    theirs.config(theirs.read(".hookline/config.toml") + "# mine\n")
    theirs.hookline("import")
    config = theirs.read(".hookline/config.toml")
    assert (config.count("# mine"), config.count("my-guard.sh")) == (1, 1)
    assert "my-guard.sh" not in theirs.read(SETTINGS)


@pytest.mark.slow
def test_task_create_and_archive(bare):
    bare.hookline("init", "--host", "claude", "--pack", "tasks")
    bare.env["CLAUDE_CODE_SESSION_ID"] = "s1"
    for _ in each_interruption(bare, "kill", "task", "create", "Add search"):
        folders = [sorted(file.name for file in folder.iterdir()) for folder in bare.root.glob(".*/tasks/*-search")]
        assert folders in ([], [["check.jsonl", "implement.jsonl", "prd.md", "task.json"]])
        bare.hookline("task", "create", "Add search")
        assert "add-search" in bare.hookline("task", "current").stdout
    assert "already exists" in bare.hookline("task", "create", "Add search", code=1).stderr
    shutil.rmtree(bare.base.with_name(bare.base.name + "-saved"))
    for _ in each_interruption(bare, "kill", "task", "archive", "add-search"):
        bare.hookline("task", "archive", "add-search")
        assert [json.loads(file.read_text())["status"] for file in bare.root.glob("**/task.json")] == ["completed"]


def test_parallel_edits_of_the_config_all_stay(project):
    names = [f"rule-{number}" for number in range(8)]
    project.config("".join(f'[[rule]]\nname = "{name}"\nwarn = "x"\n' for name in names))
    with ThreadPoolExecutor(len(names)) as pool:
        list(pool.map(lambda name: project.hookline("disable", name), names))
    assert [hook["enabled"] for hook in project.hookline_json("list")["hooks"]] == [False] * len(names)
