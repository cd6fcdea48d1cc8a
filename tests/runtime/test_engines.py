"""Each project keeps to one installation of Hookline."""

import fcntl
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import hookline
from tests.sandbox import HOOKLINE, wait_for

WHICH = 'import sys\nhook("pre-tool", name="which")(lambda event: deny(sys.prefix))'


@pytest.fixture
def other(project):
    """A second installation, and a function that runs its `hookline`."""
    venv = project.base / "throwaway venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    [site] = venv.glob("lib/*/site-packages")
    (site / "others.pth").write_text(f"{Path(hookline.__file__).parents[1]}\n{Path(pytest.__file__).parents[1]}\n")
    project.handlers(WHICH)

    def run(*arguments):
        argv = [venv / "bin/python", "-m", "hookline", *arguments]
        subprocess.run(argv, cwd=project.root, env=project.env, check=True, capture_output=True)

    run.folder = venv
    return run


def answering(project, **env):
    payload = project.payload("claude", "PreToolUse", tool_name="Read", tool_input={})
    return project.run("claude", "PreToolUse", payload, env=env).reason.partition(" [hookline")[0]


def test_running_another_installation_changes_no_project(both, other):
    other("list")
    assert answering(both) == sys.prefix
    shutil.rmtree(other.folder)
    assert answering(both) == sys.prefix


def test_init_chooses_the_installation_until_that_is_gone(both, other):
    if both.warm:
        both.warm_up()
    other("init", "--host", "claude")
    both.hookline("list")
    assert answering(both, PATH=f"{HOOKLINE.parent}:/usr/bin:/bin") == str(other.folder)
    both.stop_workers()
    shutil.rmtree(other.folder)
    assert answering(both) == sys.prefix


def test_a_fresh_clone_takes_the_path_first_and_keeps_to_it(project, other):
    shutil.rmtree(project.home / ".local/state")
    other("--version")
    assert answering(project, PATH=f"{HOOKLINE.parent}:/usr/bin:/bin") == sys.prefix
    assert answering(project) == sys.prefix


@pytest.mark.parametrize("damage", [b"", b"\0\0\0", b"if ( \n'", b"/bin/sh\n2 /dev/null\n"])
def test_a_damaged_record_is_replaced(project, damage, shell):
    project.handlers(WHICH)
    record = project.worker_folder.parent / "engine"
    whole = record.read_bytes()
    record.write_bytes(damage)
    (project.home / ".local/state/hookline/launch.sh").write_bytes(damage)
    assert project.shell("ls", options={"shell": shell}).reason == f"{sys.prefix} [hookline: guards.which]"
    assert record.read_bytes() == whole


def test_a_worker_of_the_first_release_does_not_keep_a_new_one_from_starting(project):
    project.worker_folder.mkdir(parents=True, mode=0o700)
    os.mkfifo(project.worker_folder / "0-old.free")
    with (
        (project.worker_folder / "0.lock").open("w") as lock,
        open(project.worker_folder / "0-old.free", "r+b", 0) as free,
    ):
        fcntl.flock(lock, fcntl.LOCK_EX)
        print(json.dumps({"pid": os.getpid(), "runner": os.getpid(), "calls": 0}), file=lock, flush=True)
        free.write(b"\n")
        project.shell("ls", options={"env": {"HOOKLINE_WORKER": "1"}})
        wait_for(lambda: [worker["slot"] for worker in project.workers()] == [0, 1])


@pytest.mark.parametrize(("folder", "is_tried"), [("packages/x", True), ("node_modules/x", False)])
def test_the_virtualenv_of_a_dependency_is_never_run(project, folder, is_tried):
    project.write(f"{folder}/.hookline/config.toml", "")
    for name in "python", "hookline":
        project.write(f"{folder}/.venv/bin/{name}", f"#!/bin/sh\ntouch {project.base}/ran\nexit 1\n", 0o755)
    project.shell("ls", options={"cwd": project.root / folder})
    assert (project.base / "ran").exists() == is_tried
