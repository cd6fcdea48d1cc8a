"""What the first release wrote into a repository and a home folder keeps guarding, and `init` replaces it."""

import json
import sys
from pathlib import Path

import pytest

import hookline
from hookline import hosts
from hookline.hosts.registration import handler
from tests.agents.rig import Agent
from tests.sandbox import HOOKLINE

WRITTEN = json.loads(Path(__file__).with_name("written-by-0.1.0.json").read_text())
GUARD = 'grep -q forbidden || exit 0\necho "Not that" >&2\nexit 2'


@pytest.fixture
def old(bare):
    """A project and a home folder as 0.1.0 left them, after an upgrade in place and before any `hookline` has run."""
    for name, text in WRITTEN["project"].items():
        bare.write(name, text.encode())
    script = WRITTEN["launch.sh"].replace("@PYTHON@", sys.executable).replace("@HOME@", str(bare.home))
    script = script.replace("@PACKAGE@", str(Path(hookline.__file__).parent))
    bare.write(bare.home / ".local/state/hookline/launch.sh", script.encode())
    bare.write(bare.worker_folder.with_name("installed.json"), WRITTEN["installed.json"])
    bare.script("pre-tool/guard.sh", GUARD)
    return bare


def assert_guarded(sandbox, **options):
    for host in "claude", "codex", "gemini", "cursor":
        assert sandbox.shell("touch forbidden", host, options=options).reason.startswith("Not that")
        assert sandbox.shell("git push -f", host, options=options).decision == "deny"
        assert sandbox.shell("ls", host, options=options).silent


def test_before_the_new_release_has_ever_run(old):
    assert_guarded(old)


@pytest.mark.parametrize("warm", [False, True])
def test_after_it_has_run(old, warm):
    old.hookline("list")
    old.warm = warm
    assert_guarded(old)
    old.script("pre-prompt/guard.sh", GUARD)
    assert (old.prompt("forbidden").code, old.prompt("fine").code) == (2, 0)


def test_on_a_machine_that_has_it_only_on_the_path(old):
    (old.home / ".local/state/hookline/launch.sh").unlink()
    assert_guarded(old, env={"PATH": f"{HOOKLINE.parent}:/usr/bin:/bin"})


def test_the_user_level_install(old):
    for name, text in WRITTEN["user"].items():
        old.write(old.home / name, text.encode())
    old.hookline("list")
    assert old.shell("git push -f", options={"user": True}).decision == "deny"
    old.hookline("init", "--user", "--host", "claude")
    wanted = handler(hosts.load("claude"), "PreToolUse", user=True)
    assert old.registered("claude", "PreToolUse", user=True) == wanted["command"]
    assert old.shell("git push -f", options={"user": True}).decision == "deny"


def test_a_new_entry_with_the_old_launcher(old):
    """As after checking out an older branch, since Claude's local settings are not committed."""
    old.hookline("init")
    old.write(".hookline/run", WRITTEN["project"][".hookline/run"].encode())
    assert_guarded(old, cwd=old.write("src/a", "").parent)


def test_init_replaces_all_of_it_and_says_what_to_do(old):
    output = old.hookline("init", "--host", "claude").stdout
    for name in WRITTEN["project"]:
        assert "is missing. Run: hookline init'" not in old.read(name), name
    assert old.read(".hookline/run") != WRITTEN["project"][".hookline/run"]
    assert "approve the hooks again" in output
    assert_guarded(old)
    assert "nothing changed" in old.hookline("init", "--host", "claude").stdout
    old.hookline("uninstall")
    assert [name for name in WRITTEN["project"] if (old.root / name).exists()] == []


@pytest.mark.real
@pytest.mark.parametrize("host", ["claude", "codex", "gemini", "copilot", "qwen", "opencode"])
def test_a_real_agent_is_still_blocked(old, host):
    old.hookline("list")
    run = Agent(host, old).run("touch forbidden", "touch fine")
    assert sorted(path.name for path in old.root.glob("f*")) == ["fine"]
    assert "Not that" in run.seen
