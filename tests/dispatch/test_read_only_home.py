"""Asks, stops and `off` work in a sandbox whose home folder cannot be written to."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.sandbox import HOOKLINE, WITHOUT_ROOTS_RIGHTS

SANDBOXED = {"shell": (*WITHOUT_ROOTS_RIGHTS, "/bin/sh")}


@pytest.fixture
def sandboxed(project):
    project.config("""
        [[rule]]
        name = "sure"
        command = "make"
        ask = "Sure?"

        [[rule]]
        name = "more"
        on = "post-response"
        deny = "Go on"
    """)
    spare = Path(f"/tmp/hookline-{os.geteuid()}{project.home}")
    yield project
    subprocess.run(["chmod", "-R", "u+w", project.home], check=True)
    shutil.rmtree(spare, ignore_errors=True)


def lock_home(project):
    subprocess.run(["chmod", "-R", "a-w", project.home], check=True)


def hookline_inside(project, *arguments):
    argv = [*WITHOUT_ROOTS_RIGHTS, HOOKLINE, *arguments]
    done = subprocess.run(argv, cwd=project.root, env=project.env, stdin=subprocess.DEVNULL, capture_output=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("terminal", ["in the sandbox", "outside it"])
def test_an_ask_can_be_approved_once(sandboxed, terminal):
    lock_home(sandboxed)
    request = sandboxed.shell("make", "codex", options=SANDBOXED).reason.partition("hookline approve ")[2][:8]
    if terminal == "in the sandbox":
        hookline_inside(sandboxed, "approve", request)
    else:
        subprocess.run(["chmod", "-R", "u+w", sandboxed.home], check=True)
        sandboxed.hookline("approve", request)
        lock_home(sandboxed)
    assert [sandboxed.shell("make", "codex", options=SANDBOXED).decision for _ in range(2)] == ["", "deny"]


def test_a_stop_is_denied_three_times(sandboxed):
    lock_home(sandboxed)
    assert [sandboxed.event("Stop", options=SANDBOXED).decision for _ in range(4)] == ["deny", "deny", "deny", ""]


def test_off_and_on(sandboxed):
    lock_home(sandboxed)
    hookline_inside(sandboxed, "off")
    assert sandboxed.shell("make", options=SANDBOXED).silent
    hookline_inside(sandboxed, "on")
    assert sandboxed.shell("make", options=SANDBOXED).decision == "ask"


def test_off_from_outside_the_sandbox(sandboxed):
    sandboxed.hookline("off")
    lock_home(sandboxed)
    assert sandboxed.shell("make", options=SANDBOXED).silent


def test_uninstall_also_removes_the_off_switch_of_the_sandbox(sandboxed):
    lock_home(sandboxed)
    hookline_inside(sandboxed, "off")
    subprocess.run(["chmod", "-R", "u+w", sandboxed.home], check=True)
    sandboxed.hookline("uninstall")
    sandboxed.hookline("init", "--host", "claude")
    lock_home(sandboxed)
    assert sandboxed.shell("make", options=SANDBOXED).decision == "ask"


def test_the_project_keeps_to_the_installation_that_was_set_up_in_the_sandbox(sandboxed):
    shutil.rmtree(sandboxed.home / ".local")
    lock_home(sandboxed)
    hookline_inside(sandboxed, "init", "--host", "claude")
    other = sandboxed.write("../bin/hookline", "#!/bin/sh\nexit 1", 0o755)
    options = SANDBOXED | {"env": {"PATH": f"{other.parent}:/usr/bin:/bin"}}
    assert sandboxed.shell("make", options=options).decision == "ask"


def test_an_installation_that_has_only_ever_run_in_the_sandbox_is_found(sandboxed):
    shutil.rmtree(sandboxed.home / ".local")
    lock_home(sandboxed)
    hookline_inside(sandboxed, "list")
    assert sandboxed.shell("make", options=SANDBOXED).decision == "ask"


def test_with_no_home_and_no_account_nothing_is_written_into_the_project(sandboxed):
    nobody = ("unshare", "--user", "--map-user=54321", "env", "-u", "HOME", "/bin/sh")
    if subprocess.run([*nobody, "-c", ":"], capture_output=True).returncode:
        pytest.skip("this needs user namespaces")
    before = sorted(sandboxed.root.iterdir())
    options = {"shell": nobody, "env": {"PATH": f"{HOOKLINE.parent}:/usr/bin:/bin"}}
    try:
        assert "hookline approve" in sandboxed.shell("make", "codex", options=options).reason
    finally:
        shutil.rmtree("/tmp/hookline-54321", ignore_errors=True)
    assert sorted(sandboxed.root.iterdir()) == before
