"""A clone on a machine that has no Hookline. It is installed from a local git URL and wheels, with no network."""

import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import yaml

from tests.agents.rig import CHECKOUT, Agent, can_seal, sealed
from tests.sandbox import Reply, Sandbox

pytestmark = pytest.mark.real

REAL_ENVIRONMENT = dict(os.environ)  # for pip, whose settings are in the real HOME
RULE = '\n[[rule]]\nname = "no"\ncommand = "touch forbidden"\ndeny = "Not in this project."\n'
URL_IN_THE_MANUAL = "git+https://example.com/hookline@v0.2.0"


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    """A git repository of Hookline with a tag, and beside it the wheels that it needs."""
    box = Sandbox(tmp_path_factory.mktemp("release"), "hookline")
    shutil.copytree(CHECKOUT / "src", box.root / "src", ignore=shutil.ignore_patterns("__pycache__"))
    for name in "pyproject.toml", "README.md", "LICENSE":
        shutil.copy(CHECKOUT / name, box.root)
    for arguments in ["add", "-A"], ["commit", "-qm", "Release"], ["tag", "stable"]:
        box.git(*arguments)
    project = tomllib.loads(box.read("pyproject.toml"))
    needs = [*project["build-system"]["requires"], *project["project"]["dependencies"]]
    download = [sys.executable, "-m", "pip", "download", "-q", "-d", box.base / "wheels", *needs]
    subprocess.run(download, check=True, env=REAL_ENVIRONMENT)
    box.url = f"git+file://{box.root}@stable"
    return box


@pytest.fixture
def clone(bare, template, release):
    """A checkout of a project that has `install`, and a home folder with nothing in it."""
    if not can_seal():
        pytest.skip("the installs run only where `unshare` and `ip` can seal the network")
    shutil.copytree(template.root, bare.root, dirs_exist_ok=True)
    bare.config(f'install = "{release.url}"\n{RULE}')
    tools, wheels = bare.base / "tools", release.base / "wheels"
    tools.mkdir()
    (tools / "python3").symlink_to(os.path.realpath(sys.executable))
    uv_config = bare.write("../uv.toml", f'no-index = true\nfind-links = ["{wheels}"]\n')
    bare.env |= {"PATH": f"{tools}:/usr/bin:/bin", "HOOKLINE_WORKER": "0", "UV_CONFIG_FILE": str(uv_config)}
    bare.env |= {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(wheels)}
    return bare


@pytest.fixture
def with_uv(clone):
    """The real uv, which notes each of its subcommands."""
    uv = Path(sys.executable).with_name("uv")
    clone.write("../tools/uv", f'#!/bin/sh\necho "$1" >> {clone.base}/uv-ran\nexec {uv} "$@"\n', 0o755)
    return clone


def offline(box, line, stdin=b"", shell="sh"):
    variables = [f"{name}={value}" for name, value in box.env.items()]
    return subprocess.run(sealed(*variables, shell, "-c", line), cwd=box.root, input=stdin, capture_output=True)


def call(box, line="touch forbidden", user=False, shell="sh"):
    payload = box.payload("claude", "PreToolUse", tool_name="Bash", tool_input={"command": line})
    return Reply(offline(box, box.registered("claude", "PreToolUse", user), json.dumps(payload).encode(), shell))


def installs(box):
    return list(box.home.glob(".local/state/hookline/installed/*/venv.*"))


def assert_guards(agent, **options):
    run = agent.run("touch forbidden", "touch fine", **options)
    assert sorted(path.name for path in agent.sandbox.root.glob("f*")) == ["fine"], run.output
    assert "Not in this project." in run.seen
    return run


def test_a_real_agent_ends_up_guarded_with_pip(clone):
    clone.script("session-start/hello.sh", "echo The first hook ran.")
    assert list(clone.home.iterdir()) == []
    run = assert_guards(Agent("claude", clone), env={"PATH": clone.env["PATH"], "HOOKLINE_WORKER": "1"})
    assert "The first hook ran." in run.seen
    assert len(installs(clone)) == 1
    assert (clone.home / ".local/state/hookline").stat().st_mode & 0o077 == 0
    # Nothing that a user-level entry looks at names it, even after a worker has run.
    assert not [*clone.home.glob(".local/state/hookline/engines/*"), *clone.home.glob("**/@/engine")]


def test_parallel_calls_install_once_with_uv_and_all_are_answered(with_uv):
    box = with_uv
    for number in range(4):
        line = "touch forbidden" if number % 2 else "ls"
        payload = box.payload("claude", "PreToolUse", tool_name="Bash", tool_input={"command": line})
        box.write(f"../in{number}", json.dumps(payload))
    box.write("../entry", box.registered("claude", "PreToolUse"))
    offline(box, "for n in 0 1 2 3; do sh ../entry <../in$n >../out$n 2>&1 & done; wait")
    assert ["Not in this project." in box.read(f"../out{number}") for number in range(4)] == [False, True] * 2
    assert [box.read(f"../out{number}") for number in (0, 2)] == ["", ""]
    assert (box.read("../uv-ran"), len(installs(box))) == ("venv\npip\n", 1)

    # An edit to the config installs nothing, and neither does a copy that an editor on Windows has saved.
    config = box.read(".hookline/config.toml").replace('"\n', '"  # pinned\n', 1).replace("\n", "\r\n")
    box.config(f"\ufeff{config}".encode())
    for shell in "sh", "bash", "zsh":
        os.utime(box.root / ".hookline/config.toml")
        assert "Not in this project." in call(box, shell=shell).reason
    assert box.read("../uv-ran") == "venv\npip\n"

    # Another pin is another install. The lock of an installer that was killed does not hold it up.
    box.config(config.replace("@stable", "@main").encode())
    kill_once = f"[ -e {box.base}/killed ] || {{ touch {box.base}/killed; kill -9 $PPID; exit; }}"
    box.write("../tools/uv", box.read("../tools/uv").replace("echo", f"{kill_once}\necho"))
    assert "Not in this project." in call(box).reason
    assert (box.read("../uv-ran"), len(installs(box))) == ("venv\npip\n" * 2, 2)


def test_a_failed_install_denies_with_the_cause_and_a_command_that_works(with_uv, release):
    box = with_uv
    box.config(f'install = "git+file://{box.base}/later@stable"\n{RULE}')
    reply = call(box, "ls")
    assert reply.decision == "deny"
    assert re.search("Cause: .*later", reply.reason)
    assert reply.json["hookSpecificOutput"]["permissionDecisionReason"] == reply.reason.strip()
    assert (call(box, "ls").reason, box.read("../uv-ran"), installs(box)) == (reply.reason, "venv\npip\n", [])

    shutil.copytree(release.root, box.base / "later")
    assert offline(box, reply.reason.partition("In your own terminal, run: ")[2]).returncode == 0
    assert "Not in this project." in call(box).reason


def test_the_commands_in_messages_work_after_an_install_and_share_it_with_no_other_project(with_uv):
    box = with_uv
    box.config(box.read(".hookline/config.toml") + '[[rule]]\nname = "ask"\ncommand = "make"\nask = true\n')

    def make():
        payload = box.payload("codex", "PreToolUse", tool_name="Bash", tool_input={"command": "make"})
        return Reply(offline(box, box.registered("codex", "PreToolUse"), json.dumps(payload).encode()))

    def run_from(reply, subcommand):
        done = offline(box, re.search(f"`([^`]* {subcommand}[^`]*)`", reply.reason)[1])
        assert done.returncode == 0, done.stderr

    run_from(make(), "approve")
    assert make().silent
    box.script("pre-tool/broken.sh", "exit 1")
    run_from(make(), "off")
    assert make().silent
    assert not list(box.home.glob(".local/state/hookline/engines/*"))


def test_an_install_that_hangs_is_a_denial_before_the_agent_gives_up(clone):
    clone.write("../tools/uv", "#!/bin/sh\nexec sleep 1000\n", 0o755)
    clock = clone.write("../clock", "0")
    clone.write("../tools/date", f"#!/bin/sh\necho $(($(cat {clock}) + 100)) > {clock}\ncat {clock}\n", 0o755)
    assert "has not ended after 5 minutes" in call(clone, "ls").reason


def test_the_projects_virtualenv_answers_and_init_notes_where_it_came_from(with_uv, release):
    box = with_uv
    box.config(f'install = "" # not "this"{RULE}')
    assert "is not installed, so no hook" in call(box).reason
    box.config(RULE)
    assert offline(box, f"uv venv -q .venv && uv pip install -q {release.url}").returncode == 0
    assert "Not in this project." in call(box).reason
    assert installs(box) == []

    assert offline(box, ".venv/bin/hookline init").returncode == 0
    commit = release.git("rev-parse", "HEAD").strip()
    assert tomllib.loads(box.read(".hookline/config.toml"))["install"] == f"git+file://{release.root}@{commit}"


def test_a_user_level_entry_runs_nothing_that_the_project_names(with_uv):
    box = with_uv
    box.hookline("init", "--user", "--host", "claude")
    shutil.rmtree(box.home / ".local/state")
    for name in "python", "hookline":
        box.write(f".venv/bin/{name}", f"#!/bin/sh\ntouch {box.base}/ran\nexit 1\n", 0o755)
    assert "is not installed" in call(box, user=True).reason
    assert not (box.base / "ran").exists()
    assert not (box.base / "uv-ran").exists()

    assert "Not in this project." in call(box).reason  # the project's own entry installs it
    assert "is not installed" in call(box, user=True).reason


def recipe(name):
    """The shell text in one of the manual's recipes."""
    page = (CHECKOUT / "docs/teams.md").read_text()
    text = re.search(rf"(?s)### {name}\n.*?```\w+\n(.*?)```", page)[1]
    if name == "A dev container":
        return json.loads(text)["postCreateCommand"]
    if name == "Copilot's cloud agent":
        return "\n".join(step["run"] for step in yaml.safe_load(text)["jobs"]["copilot-setup-steps"]["steps"])
    return text


@pytest.mark.parametrize(
    ("name", "host"),
    [("A dev container", "codex"), ("Copilot's cloud agent", "copilot"), ("Claude Code on the web", "claude")],
)
def test_a_recipe(clone, release, name, host):
    agent = Agent(host, clone)
    clone.config(RULE)
    done = offline(clone, "set -e\n" + recipe(name).replace(URL_IN_THE_MANUAL, release.url), shell="bash")
    assert done.returncode == 0, done.stderr
    assert_guards(agent)
