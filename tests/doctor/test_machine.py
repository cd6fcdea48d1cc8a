"""`doctor` finds the faults that no call can report, and none of them makes it crash."""

import os
import shutil
import signal
import subprocess
import sys

import pytest

from hookline.doctor.checkup import RECENT_RECORDS
from hookline.journal import store
from hookline.runtime import engines
from tests.doctor.test_doctor import examine
from tests.install.test_upgrade import WRITTEN
from tests.sandbox import HOOKLINE


def test_the_probe_goes_through_a_worker_and_leaves_things_as_they_were(healthy):
    del healthy.env["HOOKLINE_WORKER"]
    assert examine(healthy, code=0) == ""
    assert healthy.workers() == []
    [before] = healthy.warm_up()
    assert examine(healthy, code=0) == ""
    [after] = [worker for worker in healthy.workers() if worker["slot"] == before["slot"]]
    assert (after["pid"], after["calls"] > before["calls"]) == (before["pid"], True)
    assert healthy.hookline("log", "--json").stdout == ""


@pytest.mark.slow
def test_a_worker_that_does_not_answer(healthy):
    del healthy.env["HOOKLINE_WORKER"]
    [worker] = healthy.warm_up()
    for key in "pid", "runner":
        os.kill(worker[key], signal.SIGSTOP)
    found = healthy.hookline_json("doctor", code=1)
    assert [row["probe"] for row in found["agents"]] == [False, False]
    [finding] = found["findings"]
    assert "no answer through the worker, though a new process answers it" in finding["text"]


def test_a_shell_that_prints_as_it_starts(healthy):
    healthy.env["BASH_ENV"] = str(healthy.write(healthy.home / "greet.sh", "echo Welcome"))
    found = examine(healthy, code=1)
    assert found.startswith('fault Gemini CLI: the shell that it runs hooks in prints "Welcome"')
    assert "In ~/greet.sh," in found


def test_what_the_first_release_wrote_is_a_warning_and_the_fix_says_what_codex_needs(bare):
    bare.env["HOOKLINE_WORKER"] = "0"
    for name, text in WRITTEN["project"].items():
        bare.write(name, text.encode())
    assert examine(bare, code=0).count("from Hookline 0.1.0. They still work") == 8
    [line] = [line for line in bare.hookline("doctor", "--fix").stdout.splitlines() if ".codex/hooks.json" in line]
    assert line.startswith("fixed")
    assert "approve the hooks again" in line
    bare.write(".qwen/settings.json", WRITTEN["project"][".qwen/settings.json"].replace('"PreToolUse"', '"X"').encode())
    assert "fault .qwen/settings.json: some of Hookline's entries are missing" in examine(bare, code=1)


def test_a_project_that_keeps_to_another_installation(healthy):
    other = healthy.write("../other/bin/python", f'#!/bin/sh\nexec "{sys.executable}" "$@"', 0o755)
    record = engines.project_record(str(healthy.root))
    _python, rest = healthy.read(record).split("\n", 1)
    healthy.write(record, f"{other}\n{rest}")
    assert f"answered by the Hookline that is installed for {other}" in examine(healthy, code=0)


def to_dangling_link(project, name):
    shutil.move(project.root / name, project.base / "aside")
    (project.root / name).symlink_to("gone")


@pytest.mark.parametrize("name", [".hookline", ".hookline/config.toml", ".hookline/hooks"])
def test_a_link_that_leads_nowhere(healthy, name):
    healthy.script("pre-tool/a.sh", "true")
    to_dangling_link(healthy, name)
    assert "link to gone" in examine(healthy, code=1).replace(f"{healthy.root}/.hookline/", "")


def without_privileges(project, *arguments):
    """Root can read and write anything, unless it gives up its capabilities."""
    argv = [HOOKLINE, *arguments]
    if os.getuid() == 0:
        argv = ["setpriv", "--bounding-set=-dac_override,-dac_read_search", *argv]
    done = subprocess.run(argv, cwd=project.root, env=project.env, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (1, "")
    return done.stdout


@pytest.mark.parametrize("name", [".hookline", ".hookline/config.toml", ".hookline/hooks", ".claude"])
def test_what_this_user_cannot_read(healthy, name):
    healthy.script("pre-tool/a.sh", "true")
    (healthy.root / name).chmod(0)
    output = without_privileges(healthy, "doctor", "--fix")
    (healthy.root / name).chmod(0o755)
    assert any(line.startswith("fault") and name in line and "be read" in line for line in output.splitlines())


def test_a_state_folder_that_cannot_be_written(healthy):
    healthy.worker_folder.parent.chmod(0o500)
    output = without_privileges(healthy, "doctor")
    healthy.worker_folder.parent.chmod(0o700)
    assert "Hookline cannot write here" in output


def test_what_other_users_of_the_checkout_cannot_read(healthy):
    healthy.root.chmod(0o755)
    (healthy.root / ".hookline").chmod(0o700)
    assert examine(healthy, code=0).startswith("warning .hookline: other users can read the checkout but not this")
    healthy.root.chmod(0o700)
    assert examine(healthy, code=0) == ""


def test_hooks_in_a_subfolder_are_served_by_the_launcher_above(healthy):
    healthy.write("lint.sh", "#!/bin/sh", 0o755)
    healthy.config('[[rule]]\nname = "lint"\nrun = "./lint.sh"\n[[rule]]\nname = "other"\nrun = "nolint"')
    package = healthy.write("api/.hookline/config.toml", "version = 1").parents[1]
    found = healthy.hookline_json("doctor", code=1, cwd=package)
    assert [(row["registered"], row["probe"]) for row in found["agents"]] == [(True, True)] * 2
    assert [finding["where"] for finding in found["findings"]] == ["parent:other"]
    healthy.write("api/.claude/settings.json", '{"disableAllHooks": true}')
    assert (
        'fault  api/.claude/settings.json: "disableAllHooks" is true'
        in healthy.hookline("doctor", code=1, cwd=package).stdout
    )


def test_files_that_never_load_are_faults_and_fail_the_tests(healthy):
    healthy.write(".hookline/rules.toml", '[[rule]]\nname = "a"\ndeny = "x"')
    healthy.write(".hookline/pre-tool/a.sh", "exit 2")
    healthy.config('[[rule]]\nname = "r"\non = "post-tool"\ncommand = "make"\ncontent = "x"\nwarn = "x"')
    lines = sorted(examine(healthy, code=1).splitlines())
    assert [line.split()[0] for line in lines] == ["fault", "fault", "warning"]
    (healthy.root / ".hookline/rules.toml").unlink()
    assert "pre-tool/ never runs" in healthy.hookline("test", code=1).stdout


def test_an_installed_pack_that_is_broken(healthy):
    healthy.write("../site/bad-1.dist-info/METADATA", "Name: bad\nVersion: 1\n")
    healthy.write("../site/bad-1.dist-info/entry_points.txt", "[hookline.packs]\nbad = no_such_module:pack\n")
    healthy.env["PYTHONPATH"] = str(healthy.base / "site")
    assert examine(healthy, code=0).startswith('warning packs: the installed pack "bad" is broken')
    healthy.config("[packs.bad]")
    assert "fault bad: " in examine(healthy, code=1)


def test_only_the_recent_part_of_the_journal_is_read(healthy):
    old, new = ({"v": 1, "host": host, "time": 1e9} for host in ("gemini", "claude"))
    store.append(str(healthy.root), [old, *[new] * RECENT_RECORDS])
    claude, gemini = healthy.hookline("doctor").stdout.splitlines()[1:3]
    assert ("2001-09" in claude, gemini.endswith("not lately")) == (True, True)
