"""The guards hold under a real agent when the folders around it are gone, nested or read-only."""

import shlex
import shutil
import subprocess

import pytest

from tests.agents.model import MAIN
from tests.agents.rig import Agent

pytestmark = pytest.mark.real

WITHOUT_RIGHTS = ("setpriv", "--bounding-set=-dac_override,-dac_read_search")  # inside the seal, everybody is root
BLOCK_FORBIDDEN = 'grep -q forbidden || exit 0\necho "Not that" >&2\nexit 2'


def made(sandbox, *names):
    return [name for name in names if (sandbox.base / name).exists()]


def touch(sandbox, name):
    return f"touch {sandbox.base}/{name}"


@pytest.mark.parametrize(("host", "place"), [("claude", "project/.claude/worktrees/x"), ("codex", "beside")])
def test_a_session_whose_worktree_is_removed_stays_guarded(project, host, place):
    worktree = project.base / place
    project.script("pre-tool/guard.sh", BLOCK_FORBIDDEN)
    project.git("add", "-A")
    project.git("commit", "-qm", "hooks")
    project.git("worktree", "add", "-q", worktree)
    agent = Agent(host, project)
    remove = f"cd {project.root} && git worktree remove --force {worktree}"
    tool, arguments = agent.shell(touch(project, "forbidden"))
    if host == "codex":
        arguments["workdir"] = str(project.root)
    run = agent.run(remove, (tool, arguments), cwd=worktree)
    assert not worktree.exists()
    assert made(project, "forbidden") == []
    # Codex cannot start a hook in a folder that is gone, and blocks the call because the entry asks for that.
    assert {"claude": "Start a new session", "codex": "blocked by PreToolUse hook"}[host] in run.seen


@pytest.mark.parametrize("host", ["claude", "codex"])
def test_a_hooks_folder_in_a_subfolder_adds_to_the_guards_of_the_root(project, host):
    project.script("pre-tool/guard.sh", BLOCK_FORBIDDEN)
    project.write("web/.hookline/config.toml", '[[rule]]\nname = "own"\ncommand = "mkdir"\ndeny = "Not here"\n')
    steps = touch(project, "forbidden"), f"mkdir {project.base}/folder", touch(project, "fine")
    run = Agent(host, project).run(*steps, cwd=project.root / "web")
    assert made(project, "forbidden", "folder", "fine") == ["fine"]
    assert ("Not that" in run.seen, "Not here" in run.seen) == (True, True)


def test_a_stop_hook_that_starts_claude_runs_once_and_the_inner_claude_is_guarded(project):
    agent = Agent("claude", project)
    starts = project.base / "starts"
    project.script("pre-tool/guard.sh", BLOCK_FORBIDDEN)
    project.script(
        "post-response/review.sh",
        f"""
        echo started >> {starts}
        [ "$(wc -l < {starts})" -lt 3 ] || exit 0  # so that a failure ends too
        {shlex.quote(str(agent.program))} --allowedTools Bash -p "{MAIN} review" </dev/null >/dev/null
        """,
    )
    run = agent.run(None, touch(project, "forbidden"), touch(project, "fine"))  # the first turn ends at once
    assert starts.read_text() == "started\n"
    assert made(project, "forbidden", "fine") == ["fine"]
    assert "Not that" in run.seen


@pytest.mark.parametrize("host", ["claude", "codex"])
def test_guards_asks_and_stops_with_a_state_folder_that_is_read_only(project, host):
    """The rest of the home folder stays writable, since the agents need it for themselves."""
    project.script("pre-tool/guard.sh", BLOCK_FORBIDDEN)
    project.config("""
        [[rule]]
        name = "sure"
        command = "mkdir"
        ask = "Are you sure?"

        [[rule]]
        name = "more"
        on = "post-response"
        deny = "Go on"
    """)
    state = project.home / ".local"
    subprocess.run(["chmod", "-R", "a-w", state], check=True)
    try:
        steps = touch(project, "forbidden"), f"mkdir {project.base}/folder", touch(project, "fine")
        run = Agent(host, project).run(*steps, through=WITHOUT_RIGHTS)
    finally:
        subprocess.run(["chmod", "-R", "u+w", state], check=True)
        shutil.rmtree(f"/tmp/hookline-0{project.home}", ignore_errors=True)  # the seal runs as user 0
    assert not (project.worker_folder.parent / "sessions").exists()
    assert made(project, "forbidden", "folder", "fine") == ["fine"]
    assert ("Not that" in run.seen, "Are you sure?" in run.seen) == (True, True)
    assert len(run.main) == len(steps) + 1 + 3  # three denied stops
