"""The warm worker is only ever a cache. The engine's own tests run both with it and without."""

import json
import os
import random
import shutil
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest

import hookline
from tests.sandbox import is_running, wait_for

ECHO = 'hook("pre-tool", name="echo")(lambda event: deny(event.command))'
WAITING = """
    import os, time

    @hook("pre-tool", name="echo")
    def echo(event):
        open("started", "w").close()
        while event.command == "wait" and not os.path.exists("go"):
            time.sleep(0.01)
        return deny(event.command)
"""


def call(project, line, **options):
    """A call that takes whichever path there is, and the reason for which it was denied."""
    payload = project.payload("claude", "PreToolUse", tool_name="Bash", tool_input={"command": line})
    return project.run("claude", "PreToolUse", payload, **options).reason.removesuffix(" [hookline: guards.echo]")


def signal_all(worker, number):
    for pid in worker["pid"], worker["runner"]:
        with suppress(ProcessLookupError):
            os.kill(pid, number)


def processes_of(project):
    listing = subprocess.run(["ps", "-eww", "-o", "stat=,args="], capture_output=True, text=True).stdout
    return [line for line in listing.splitlines() if f"worker {project.root} " in line and not line.startswith("Z")]


def launcher_has_its_timer():
    """The timer is a `sleep` in a subshell of the launcher, which is a child of this process."""
    listing = subprocess.run(["ps", "-eww", "-o", "pid=,ppid=,args="], capture_output=True, text=True).stdout
    rows = [line.split() for line in listing.splitlines()]
    parent = {pid: ppid for pid, ppid, *_ in rows}
    sleepers = [ppid for _, ppid, program, *_ in rows if program.endswith("/sleep")]
    return any(parent.get(parent.get(subshell)) == str(os.getpid()) for subshell in sleepers)


def test_the_first_call_starts_it_and_stop_ends_it(warm):
    assert warm.hookline_json("worker", "status") == {"running": False, "workers": []}
    assert call(warm, "ls") == ""
    wait_for(warm.worker_is_free)
    warm.shell("ls")
    [worker] = warm.hookline_json("worker", "status")["workers"]
    assert worker["calls"] == 1
    assert warm.hookline("worker", "stop").stdout == "Stopped 1 worker.\n"
    assert (processes_of(warm), warm.worker_folder.exists()) == ([], False)


def test_uninstall_stops_it(warm):
    warm.warm_up()
    warm.hookline("uninstall")
    assert processes_of(warm) == []


def test_hookline_worker_0_neither_starts_nor_uses_one(project):
    project.shell("ls")
    assert not project.worker_folder.exists()
    workers = project.warm_up()
    project.shell("ls")
    assert project.workers() == workers


def test_it_leaves_when_idle_and_cleans_up(warm):
    call(warm, "ls", env={"HOOKLINE_WORKER_IDLE": "1"})
    wait_for(lambda: "runner" in warm.read(warm.worker_folder / "0.lock"))  # which stays true after it has left
    wait_for(lambda: not processes_of(warm))
    assert [path.name for path in warm.worker_folder.iterdir()] == ["0.lock"]


@pytest.mark.parametrize("gone", ["root", "home"])
@pytest.mark.slow
def test_it_leaves_when_its_project_or_its_folder_is_gone(warm, gone):
    warm.warm_up()
    shutil.rmtree(getattr(warm, gone))
    wait_for(lambda: not processes_of(warm))


def test_each_call_has_its_own_callers_environment(warm):
    warm.handlers("""
        import os
        AT_LOAD = os.environ.get("WHO")

        @hook("pre-tool", name="echo")
        def echo(event):
            seen = f"{AT_LOAD} {os.environ.get('WHO')} {os.environ.get('LEAK')} {os.getcwd() == event.project_dir}"
            os.environ["LEAK"] = "1"
            os.chdir("/")
            return deny(seen)
    """)
    for who in "a", "a", "b", None, "a":
        reason = warm.shell("ls", options={"env": {"WHO": who} if who else {}}).reason
        assert reason.startswith(f"{who} {who} None True")


SOURCES = {
    ".hookline/config.toml": '[[rule]]\nname = "r"\ndeny = "{}"',
    ".hookline/h.py": 'from hookline import *\nhook("pre-tool")(lambda event: deny("{}"))',
    ".hookline/hooks/pre-tool/a.sh": "echo {} >&2; exit 2",
    ".hookline/_helper.py": 'WORD = "{}"',
    "app/late.py": 'WORD = "{}"',
    "blocked.txt": "{}",
}
READERS = {
    ".hookline/_helper.py": 'from _helper import WORD\nhook("pre-tool")(lambda event: deny(WORD))',
    "app/late.py": 'hook("pre-tool")(lambda event: deny(__import__("app.late").late.WORD))',
    "blocked.txt": 'WORD = open("blocked.txt").read()\nhook("pre-tool")(lambda event: deny(WORD))',
}


@pytest.mark.parametrize("name", SOURCES)
def test_an_edit_applies_to_the_very_next_call(warm, name):
    assert warm.shell("ls").silent
    warm.handlers(READERS.get(name, ""))
    for word in "one", "two", "six":
        file = warm.write(name, SOURCES[name].format(word))
        os.utime(file, (1e9, 1e9))  # the same size and the same time
        assert warm.shell("ls").reason.startswith(word)
    file.unlink()
    assert not warm.shell("ls").reason.startswith("six")


def test_an_upgrade_applies_to_the_very_next_call_and_removal_ends_it(warm):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv := warm.base / "venv"], check=True)
    [site] = venv.glob("lib/*/site-packages")
    drafts = shutil.ignore_patterns("*.tmp", "*.pyc.*")  # of caches, which other tests may be writing
    shutil.copytree(Path(hookline.__file__).parent, site / "hookline", ignore=drafts)
    (site / "others.pth").write_text(str(Path(pytest.__file__).parents[1]))
    subprocess.run([venv / "bin/python", "-m", "hookline", "init"], cwd=warm.root, env=warm.env, check=True)
    warm.handlers(ECHO)
    assert warm.shell("ls").reason == "ls [hookline: guards.echo]"
    file = site / "hookline/dispatch/delivery.py"
    file.write_text(file.read_text().replace("[hookline: ", "[upgraded hookline: "))
    assert call(warm, "ls") == "ls [upgraded hookline: guards.echo]"
    wait_for(lambda: call(warm, "ls") and any(worker.get("calls") for worker in warm.workers()))
    shutil.rmtree(venv)
    wait_for(lambda: not processes_of(warm))


@pytest.mark.slow
def test_a_slow_hook_holds_nobody_up_and_outlasts_the_launchers_timer(warm):
    warm.handlers(WAITING)
    warm.warm_up()
    with ThreadPoolExecutor() as pool:
        slow = pool.submit(call, warm, "wait")
        wait_for((warm.root / "started").exists)
        assert call(warm, "quick") == "quick"
        wait_for(lambda: len(warm.workers()) == 2)
        time.sleep(7)
        warm.write("go", "")
        assert slow.result() == "wait"


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGSTOP])
@pytest.mark.slow
def test_a_dead_worker_means_one_shot_and_a_wedged_one_a_single_retry(warm, number, shell):
    warm.handlers(ECHO)
    [worker] = warm.warm_up()
    signal_all(worker, number)
    long = "echo " + "x" * 20_000 + " #" + "y" * 200_000
    if number == signal.SIGKILL:
        wait_for(lambda: not processes_of(warm))
    else:
        assert "Retry" in call(warm, long, shell=shell)
    assert call(warm, long, shell=shell).startswith("echo xxx")
    wait_for(lambda: call(warm, "ls") == "ls" and any(each.get("calls") for each in warm.workers()))
    warm.hookline("worker", "stop")
    wait_for(lambda: not processes_of(warm))


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGSTOP])
@pytest.mark.slow
def test_a_worker_lost_in_the_middle_of_a_call_means_retry(warm, number, shell):
    warm.handlers(WAITING)
    [worker] = warm.warm_up()
    with ThreadPoolExecutor() as pool:
        lost = pool.submit(call, warm, "wait", shell=shell)
        wait_for((warm.root / "started").exists)
        if number == signal.SIGSTOP:
            wait_for(launcher_has_its_timer)  # which it starts when the supervisor tells it that the call is slow
        signal_all(worker, number)
        assert "Retry" in lost.result()


@pytest.mark.parametrize("sent", [b"", b'{"tool_name": "Bash", "tool_in', "all"])
@pytest.mark.slow
def test_a_launcher_killed_half_way_harms_nobody(warm, sent):
    warm.handlers(WAITING)
    [worker] = warm.warm_up()
    whole = json.dumps({"tool_name": "Bash", "tool_input": {"command": "wait"}}).encode()
    with warm.start("claude", "PreToolUse") as launcher:
        launcher.stdin.write(whole if sent == "all" else sent)
        launcher.stdin.flush()
        wait_for((warm.root / "started").exists if sent == "all" else lambda: not warm.worker_is_free())
        launcher.kill()
    warm.write("go", "")
    assert warm.shell("mine").reason.startswith("mine")
    assert [each["pid"] for each in warm.workers()] == [worker["pid"]]


def test_a_runner_that_is_stopped_alone_is_replaced(warm):
    warm.handlers(f"""
        import signal
        hook("pre-tool", command="halt", timeout=0.3)(lambda event: signal.raise_signal(signal.SIGSTOP))
        {ECHO}
    """)
    [worker] = warm.warm_up()
    assert "timed out" in warm.shell("halt").reason
    assert warm.shell("ls").reason.startswith("ls")
    [after] = warm.workers()
    assert (after["pid"], after["runner"] != worker["runner"]) == (worker["pid"], True)


def test_a_claim_that_is_never_followed_up_is_taken_back(warm):
    warm.warm_up()
    with open(next(warm.worker_folder.glob("*.free")), "rb+", buffering=0) as pipe:
        assert pipe.read(1) == b"\n"
    wait_for(warm.worker_is_free)


def test_a_reused_pid_is_never_signalled(warm):
    [worker] = warm.warm_up()
    signal_all(worker, signal.SIGKILL)
    with subprocess.Popen(["sleep", "60"], start_new_session=True) as innocent:
        (warm.worker_folder / "0.lock").write_text(json.dumps({"pid": innocent.pid, "runner": innocent.pid}))
        wait_for(lambda: not warm.workers())
        warm.hookline("worker", "stop")
        assert is_running(innocent.pid)
        innocent.kill()


def test_a_loose_state_folder_is_made_private_before_use(warm):
    (state := warm.home / ".local/state/hookline").chmod(0o777)
    warm.warm_up()
    assert state.stat().st_mode & 0o777 == 0o700


def test_the_draft_of_a_writer_that_was_killed_does_not_stay(both):
    both.shell("ls")
    draft = both.write(both.worker_folder.parent / "config.cache.123-456.tmp", "[")
    both.config('[[rule]]\nname = "r"\ndeny = "No"')
    assert (both.shell("ls").decision, draft.exists()) == ("deny", False)


@pytest.mark.slow
@pytest.mark.alone
def test_32_callers_while_the_worker_is_killed_and_the_config_is_edited(warm):
    """Each call must be denied: with its own words, or with "retry"."""
    warm.handlers(ECHO)
    warm.warm_up()
    done, chance = threading.Event(), random.Random(3)
    kills = edits = 0

    def sabotage():
        nonlocal kills, edits
        while not done.wait(0.15):
            edits += 1
            warm.write("draft", f'[[rule]]\nname = "r{edits}"\ncommand = "never"\nwarn = "x"').rename(
                warm.root / ".hookline/config.toml"
            )
            if chance.random() < 0.15 and (workers := [each for each in warm.workers() if each.get("pid")]):
                kills += 1
                worker = chance.choice(workers)
                for key in chance.choice([["pid"], ["runner"], ["pid", "runner"]]):
                    with suppress(ProcessLookupError):
                        if os.getsid(worker[key]) == worker["pid"]:
                            os.kill(worker[key], signal.SIGKILL)

    def one(number):
        line = f"echo {number} " + "x" * (number % 7 * 100)
        reason = call(warm, line.strip())
        return "own" if reason == line.strip() else "retry" if "Retry" in reason or "signal 9" in reason else reason

    with ThreadPoolExecutor(33) as pool:
        saboteur = pool.submit(sabotage)
        try:
            answers = list(pool.map(one, range(2000)))
        finally:
            done.set()
        saboteur.result()
    assert set(answers) <= {"own", "retry"}
    assert answers.count("retry") <= 2 * kills
    assert min(kills, edits) > 0
    warm.hookline("worker", "stop")
    wait_for(lambda: not processes_of(warm))
    left = sorted(path.name for path in warm.worker_folder.parent.iterdir())
    assert left == ["config.cache", "engine", "hooks.log", "journal"]
