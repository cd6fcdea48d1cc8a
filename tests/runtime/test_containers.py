"""A worker serves only callers who see the same project, although others may share its home folder and its path."""

import json
import os
import shutil
import signal
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

from tests.runtime.test_same_answers import answer
from tests.sandbox import HOOKLINE, wait_for

HANDLER = """
from hookline import *
import sys
hook("pre-tool", name="who")(lambda event: deny("{} " + ("warm" if sys.argv[0].endswith("worker.py") else "one-shot")))
"""


def who_answers(project, enter=()):
    return answer(project, shell=[*enter, "/bin/sh"]).reason.removesuffix(" [hookline: guards.who]")


@contextmanager
def container(project, name, own_pids=True):
    """Yields the command that enters it. It has a project of its own, at the same path."""
    own = shutil.copytree(project.root, project.base / name)
    (own / ".hookline/guards.py").write_text(HANDLER.format(name))
    pids = ["--pid", "--mount-proc"] if own_pids else []
    script = f"mount --bind {own} {project.root} && echo ready && read -r line"
    argv = ["unshare", "--map-root-user", "--mount", "--fork", *pids, "sh", "-c", script]
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"ready\n"
        first = subprocess.check_output(["ps", "-o", "pid=", "--ppid", str(process.pid)], text=True).strip()
        yield ["nsenter", "-t", first, "-U", "-m", *["-p"][: len(pids)], "--preserve-credentials"]


def hookline_in(project, enter, *arguments):
    argv = [*enter, "sh", "-c", 'cd "$0" && exec "$@"', project.root, HOOKLINE, *arguments]
    return subprocess.run(argv, env=project.env, check=True, capture_output=True, text=True).stdout


def change_launcher(project, old, new, prefix=""):
    """Give the project a copy of launch.sh with this text replaced."""
    record = project.worker_folder.parent / "engine"
    script = Path(record.read_text().split()[-1])
    before, after = script.read_text().split(old)
    copy = project.write(project.base / "launch.sh", prefix + before + new + after)
    shutil.copy(script.with_name("launch_rare.sh"), project.base)
    record.write_text(record.read_text().replace(str(script), str(copy)))


def warm_up(project, name, enter=()):
    def is_warm():
        reason = who_answers(project, enter)
        assert reason.startswith(name)
        return reason == f"{name} warm"

    wait_for(is_warm)


@pytest.mark.slow
@pytest.mark.parametrize("own_pids", [True, False])
def test_each_container_gets_a_worker_of_its_own(warm, own_pids):
    warm.write(".hookline/guards.py", HANDLER.format("host"))
    with ExitStack() as stack:
        places = {name: stack.enter_context(container(warm, name, own_pids)) for name in ("one", "two")}
        places["host"] = []
        for _ in range(7):
            for name, enter in places.items():
                warm_up(warm, name, enter)


@pytest.mark.slow
def test_a_container_neither_waits_for_nor_signals_the_worker_of_another(warm):
    warm.write(".hookline/guards.py", HANDLER.format("host"))
    [worker] = warm.warm_up()
    with container(warm, "one") as enter:
        for key in "pid", "runner":
            os.kill(worker[key], signal.SIGSTOP)
        try:
            warm_up(warm, "one", enter)
        finally:
            for key in "pid", "runner":
                os.kill(worker[key], signal.SIGCONT)
        theirs, own, *_ = json.loads(hookline_in(warm, enter, "worker", "status", "--json"))["workers"]
        assert (theirs["pid"], theirs["runner"], theirs["elsewhere"], own["pid"] > 0) == (None, None, True, True)
        assert "another container" in warm.hookline("worker", "status").stdout
        assert hookline_in(warm, enter, "worker", "stop").startswith("Stopped")
        assert warm.workers() == [worker]
    assert who_answers(warm) == "host warm"


def test_a_project_that_is_replaced_by_another_at_the_same_path(warm):
    warm.write(".hookline/guards.py", HANDLER.format("old"))
    new = shutil.copytree(warm.root, warm.base / "new")
    (new / ".hookline/guards.py").write_text(HANDLER.format("new"))
    warm_up(warm, "old")
    warm.root.rename(warm.base / "old")
    new.rename(warm.root)
    warm_up(warm, "new")


def test_without_proc_every_call_is_one_shot(warm):
    warm.write(".hookline/guards.py", HANDLER.format("host"))
    hide = ["unshare", "--map-root-user", "--mount", "sh", "-c", 'mount -t tmpfs none /proc && exec "$@"', "sh"]
    assert (who_answers(warm, hide), warm.workers()) == ("host one-shot", [])


@pytest.mark.slow
def test_a_launcher_that_stalls_after_its_claim_leaves_nothing_behind(warm, shell):
    """The stall is a `read` that also takes the channel away, as the worker does when it gives up waiting."""
    warm.write(".hookline/guards.py", HANDLER.format("host"))
    warm.warm_up()
    stall = """
        stall() {
            IFS= \\read "$@" || return
            [ "$2" != hookline_line ] || [ -n "$stalled" ] || { stalled=1; /bin/rm "$hookline_channel".*; }
        }
    """
    change_launcher(warm, "; read -r hookline_line; }", "; stall -r hookline_line; }", prefix=stall)
    assert answer(warm, "secret", shell=shell).reason.startswith("host one-shot")
    assert [path for path in warm.worker_folder.iterdir() if path.suffix in (".in", ".out") and path.is_file()] == []


def test_a_launcher_that_pauses_after_its_claim_is_still_answered_warm(warm):
    warm.write(".hookline/guards.py", HANDLER.format("host"))
    opening = '{ hookline_call_worker "$@"; }'
    change_launcher(warm, opening, f"/bin/sleep 0.1; {opening}")
    assert [warm.shell("ls").reason[:9] for _ in range(3)] == ["host warm"] * 3
