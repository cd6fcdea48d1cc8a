"""The call that a new Python answers."""

import json
import subprocess
import sys

import pytest

from hookline.runtime import DENIED_STATUS
from tests.sandbox import wait_for

RULE = '[[rule]]\nname = "no-publish"\ncommand = "npm publish"\ndeny = "Not here."'
WITH_BROKEN_SPAWN = """
import os
def posix_spawn(*arguments, **options):
    raise {error}
os.posix_spawn = posix_spawn
from hookline.runtime import oneshot
oneshot.main("claude", "PreToolUse", "project")
"""


def publish_with_broken_spawn(project, error):
    project.config(RULE)
    payload = project.payload("claude", "PreToolUse", tool_name="Bash", tool_input={"command": "npm publish"})
    done = subprocess.run(
        [sys.executable, "-c", WITH_BROKEN_SPAWN.format(error=error)],
        input=json.dumps(payload),
        cwd=project.root,
        env=project.env | {"HOOKLINE_LAUNCHER": "2"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == DENIED_STATUS
    assert "Not here." in done.stdout


def test_the_answer_stands_if_no_worker_can_be_started(project):
    publish_with_broken_spawn(project, "RuntimeError")


def test_a_worker_starts_on_a_python_whose_spawn_cannot_start_a_session(project):
    """That is so for conda's."""
    publish_with_broken_spawn(project, "NotImplementedError")
    wait_for(project.worker_is_free)
    project.stop_workers()


@pytest.mark.parametrize("line", ["ls -la src", "cd app && git status --short | head"])
def test_a_usual_call_does_not_import_typing(project, line):
    """If this fails, a module has to take its names from base/quick_typing.py. Look for `from typing import`."""
    project.config("[packs.safety]\n[packs.undo]")
    project.handlers('import sys\nhook("pre-tool")(lambda event: warn(" ".join(sys.modules)))')
    project.shell(line)  # this one checks the config, and fills the caches
    modules = project.shell(line).warning.split()
    assert "hookline.shell" in modules
    assert "typing" not in modules
