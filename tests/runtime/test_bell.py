"""The bell lets a worker check a caller early. It is only a hint, so nothing about it may change an answer."""

import os

import pytest

from hookline.base.system import posix_worker
from hookline.runtime import bell

pytestmark = pytest.mark.skipif(not os.path.exists("/proc/self"), reason="only Linux has a bell")

SHOW_PROCESS = """
    import os
    hook("pre-tool", command="pid")(lambda event: deny(str(os.getpid())))
"""


@pytest.fixture
def held_bell(project):
    """A bell that nobody reads, as a frozen worker holds it."""
    project.worker_folder.mkdir(parents=True, mode=0o700)
    fd = posix_worker.open_shared_pipe(str(project.worker_folder / "bell"))
    yield fd
    os.close(fd)


def test_a_launcher_rings_with_its_process_id_unless_workers_are_off(project, held_bell, shell):
    project.uninstall_engine()  # so that nothing else reads the bell
    project.run("claude", "PreToolUse", b"{}", shell=shell, env={"HOOKLINE_WORKER": "0"})
    assert not posix_worker.has_data(held_bell)
    launcher = project.start("claude", "PreToolUse", shell=shell, env={"HOOKLINE_WORKER": "1"})
    launcher.communicate(b"{}")
    assert os.read(held_bell, 100) == b"%d\n" % launcher.pid


def test_a_one_shot_call_empties_the_bell_so_that_it_never_fills(project, held_bell):
    os.write(held_bell, b"1\n" * 1000)
    assert project.run("claude", "Stop", {"hook_event_name": "WarmUp"}, env={"HOOKLINE_WORKER": "1"}).silent
    assert not posix_worker.has_data(held_bell)


@pytest.mark.parametrize("ring", [b"\n", b"junk\n", b"0\n", b"-1\n", b"9" * 30 + b"\n"])
def test_a_ring_that_names_no_caller_leaves_the_worker_as_it_is(warm, ring):
    warm.handlers(SHOW_PROCESS)
    runner = warm.shell("pid").reason
    fd = posix_worker.open_shared_pipe(str(warm.worker_folder / "bell"))
    os.write(fd, ring)
    assert warm.shell("pid").reason == runner
    os.close(fd)


def test_a_plain_file_that_a_launcher_has_left_is_replaced(tmp_path):
    (tmp_path / "bell").write_text("123\n")
    listener = bell.Bell(str(tmp_path))
    assert (tmp_path / "bell").is_fifo()
    silent_input, writer = os.pipe()
    (tmp_path / "bell").write_text("7\n8\n")
    assert listener.wait(silent_input, 60) == 8
    listener.close()
    os.close(silent_input)
    os.close(writer)


def test_a_worker_that_does_not_listen_still_empties_the_bell(project, held_bell):
    os.write(held_bell, b"1\n")
    bell.Bell(str(project.worker_folder), is_wanted=False).close()
    assert not posix_worker.has_data(held_bell)


def test_the_ring_of_one_process_does_not_vouch_for_another(warm):
    warm.script("pre-tool/umask.sh", "umask >&2; exit 2")
    assert not warm.shell("ls").reason.startswith("0057")
    warm.warm_up()
    ring = f'echo $$ 1<>"{warm.worker_folder}/bell"; (umask 057; exec /bin/sh "$@"); exit'
    payload = warm.payload("claude", "PreToolUse", tool_name="Bash", tool_input={"command": "ls"})
    reply = warm.run("claude", "PreToolUse", payload, shell=["/bin/sh", "-c", ring, "sh"], env={"HOOKLINE_WORKER": "1"})
    assert reply.reason.startswith("0057")
