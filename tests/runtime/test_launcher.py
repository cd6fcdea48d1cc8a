"""The registered command and the launcher, in awkward places."""

import codecs
import json
import re
import shutil
import socket
import time

import pytest

from hookline import hosts
from hookline.hosts.registration import command
from tests.sandbox import HOOKLINE, WITHOUT_ROOTS_RIGHTS, Sandbox, wait_for

NO = "echo No >&2; exit 2"


def test_each_shell(both, shell):
    odd = 'it\'s "é" $x `y` \\ \n\t*'
    long = odd + "".join(map(chr, range(1, 0x900)))
    both.handlers(f"""
        import os, time
        hook("pre-tool", name="h", command="short")(lambda event: deny("%s \\\\n"))
        hook("pre-tool", name="h", command="long")(lambda event: deny({long!r}))
        hook("pre-tool", name="h", command="env")(lambda event: deny(os.environ["ODD"]))
    """)
    options = {"shell": shell, "env": {"ODD": odd}}
    assert both.shell("ls", "codex", options=options).silent
    for line, reason in ("short", "%s \\n"), ("long", long), ("env", odd):
        reply = both.shell(line, "codex", options=options)
        assert (reply.reason, reply.stderr) == (f"{reason} [hookline: guards.h]",) * 2
        assert reply.json["hookSpecificOutput"]["permissionDecisionReason"] == reply.reason
    both.uninstall_engine()
    assert "not installed" in both.run("codex", "PreToolUse", b"{}", shell=shell).reason


@pytest.mark.parametrize("warm", [False, True])
def test_awkward_paths_without_git_from_a_subfolder(bare, warm):
    (base := bare.base / "Zoë's [new] $home").mkdir()
    project = Sandbox(base, "my 'café' *")
    shutil.rmtree(project.root / ".git")
    project.hookline("init")
    project.warm = warm
    project.script("pre-tool/a.sh", NO)
    (deep := project.root / "a b/c").mkdir(parents=True)
    for host in "claude", "codex":
        assert project.shell("ls", host, options={"cwd": deep}).reason.startswith("No")
    project.stop_workers()


def test_through_a_symlinked_folder(both):
    both.script("pre-tool/a.sh", NO)
    (link := both.base / "link").symlink_to(both.write("src/x", "").parent)
    assert both.shell("ls", options={"cwd": link, "env": {"PWD": str(link)}}).reason.startswith("No")


def test_a_worktree_uses_its_own_hooks_or_else_says_that_it_uses_the_main_checkouts(project):
    project.git("commit", "-q", "--allow-empty", "-m", "Before hooks")
    project.git("worktree", "add", "-qd", old := project.base / "old tree")
    project.script("pre-tool/a.sh", "pwd >&2; exit 2")
    project.git("add", "-A")
    project.git("commit", "-qm", "Add hooks")
    project.git("worktree", "add", "-q", new := project.base / "new")
    (new / ".hookline/hooks/pre-tool/a.sh").write_text(NO)
    assert project.shell("ls", "codex", cwd=str(new), options={"cwd": new}).reason.startswith("No")
    assert project.shell("ls", "codex", cwd=str(old), options={"cwd": old}).reason.startswith(str(old))
    assert (
        "this worktree has no .hookline/" in project.event("SessionStart", "codex", {"cwd": old}, cwd=str(old)).warning
    )


def test_with_no_hookline_folder_it_does_nothing_and_never_leaves_the_repository(project):
    project.config("broken")
    (project.root / ".hookline").rename(project.base / ".hookline")
    assert project.shell("ls").stdout == ""
    assert project.shell("ls").silent
    assert project.shell("ls", "cursor").stdout.strip() == "{}"


def test_a_missing_launcher_fails_closed(project):
    (project.root / ".hookline/run").unlink()
    assert "Run: hookline init" in project.shell("ls").reason
    assert project.prompt().code == 1


def test_files_that_git_leaves_behind_on_a_branch_without_hooks_are_no_fault(project):
    shutil.rmtree(project.root / ".hookline")
    project.write(".hookline/__pycache__/guards.pyc", "")
    assert project.shell("ls").silent


def test_a_link_to_a_hooks_folder_that_is_gone_fails_closed(project, shell):
    shutil.rmtree(project.root / ".hookline")
    (project.root / ".hookline").symlink_to("/nowhere")
    reply = project.shell("ls", options={"shell": shell})
    assert (reply.decision, "is a link to a folder that does not exist" in reply.reason) == ("deny", True)


@pytest.mark.parametrize("name", [".hookline", ".hookline/run", ".hookline/config.toml", ".hookline/hooks"])
def test_hooks_that_this_user_cannot_read_fail_closed(project, name):
    project.script("pre-tool/a.sh", NO)
    (project.root / name).chmod(0)
    try:
        reply = project.shell("ls", options={"shell": (*WITHOUT_ROOTS_RIGHTS, "/bin/sh")})
    finally:
        (project.root / name).chmod(0o700)
    assert reply.decision == "deny"
    assert re.search("cannot read|cannot be read", reply.reason), reply


@pytest.mark.parametrize("user", [False, True])
def test_a_session_whose_folder_is_gone_fails_closed(project, user, shell):
    if user:
        project.hookline("init", "--user", "--host", "claude")
    options = {"env": {"CLAUDE_PROJECT_DIR": str(project.root / ".claude/worktrees/x")}, "shell": shell, "user": user}
    reply = project.shell("ls", options=options)
    assert (reply.decision, "Start a new session" in reply.reason) == ("deny", True), reply
    assert project.prompt(options=options).decision == ""


@pytest.mark.parametrize("name", hosts.NAMES)
def test_the_registered_command_is_short_and_does_not_read_as_an_error(name):
    host = hosts.load(name)
    for native in host.natives_to_register():
        assert len(command(host, native)) < 440
        assert not re.search("(?i)missing|error|fail|cannot|not ", command(host, native).replace(native, ""))


def test_a_missing_engine_denies_tools_and_says_so_elsewhere(project):
    project.uninstall_engine()
    for host in "claude", "codex", "gemini", "cursor":
        assert "Hookline is not installed" in project.shell("ls", host).reason
    assert "pipx install" in project.shell("ls", "copilot").json["hookSpecificOutput"]["permissionDecisionReason"]
    prompt, stop = project.prompt(), project.event("AfterAgent", "gemini")
    assert (prompt.code, prompt.decision, stop.code, stop.decision) == (0, "", 0, "")
    assert all("not installed" in text for text in (prompt.context, prompt.warning, stop.warning))


@pytest.mark.parametrize("place", ["PATH", "~/.local/bin"])
def test_a_fresh_clone_finds_hookline(project, place):
    shutil.rmtree(project.home / ".local")
    project.script("pre-tool/a.sh", NO)
    if place != "PATH":
        (project.home / ".local/bin").mkdir(parents=True)
        (project.home / ".local/bin/hookline").symlink_to(HOOKLINE)
    env = {"PATH": f"{HOOKLINE.parent}:/usr/bin:/bin"} if place == "PATH" else {}
    assert project.shell("ls", options={"env": env}).reason.startswith("No")
    assert project.shell("ls").reason.startswith("No")  # from now on it needs no PATH


def test_a_home_that_cannot_be_written_to_still_guards(project):
    project.script("pre-tool/a.sh", "grep -q make || exit 0; " + NO)
    options = {"env": {"HOME": "/dev/null", "PATH": f"{HOOKLINE.parent}:/usr/bin:/bin", "HOOKLINE_WORKER": "1"}}
    assert project.shell("ls", options=options).silent
    assert project.shell("make", options=options).reason.startswith("No")


def test_the_agents_python_variables_do_not_matter(both):
    both.script("pre-tool/a.sh", NO)
    env = {"PYTHONHOME": "/nowhere", "PYTHONPATH": str(both.write("bad/json.py", "1 / 0").parent), "PATH": ""}
    assert both.shell("ls", options={"env": env}).reason.startswith("No")


@pytest.mark.parametrize("newline", [b"", b"\n"])
def test_standard_input_may_be_a_socket_that_is_left_open(both, newline, shell):
    both.script("pre-tool/a.sh", NO)
    if both.warm:
        both.warm_up()
    ours, theirs = socket.socketpair()
    call = both.payload("claude", "PreToolUse", tool_name="Read", tool_input={})
    with ours, theirs, both.start("claude", "PreToolUse", stdin=theirs, shell=shell) as process:
        ours.sendall(json.dumps(call).encode() + newline)
        assert b"No [hookline" in process.communicate(timeout=60)[0]


@pytest.mark.parametrize("way", ["", "cat"])
def test_the_worker_gets_the_whole_payload_from_any_kind_of_input(warm, way, shell):
    warm.handlers('hook("pre-tool")(lambda event: deny(f"{len(event.content)} characters"))')
    warm.warm_up(env={"HOOKLINE_WORKER_INPUT": way})
    tool_input = {"file_path": "a.txt", "content": "é\N{GRINNING FACE}\n" * 100_000}
    data = json.dumps(warm.payload("claude", "PreToolUse", tool_name="Write", tool_input=tool_input)).encode()

    def through_socket():
        ours, theirs = socket.socketpair()
        with ours, theirs, warm.start("claude", "PreToolUse", stdin=theirs, shell=shell) as process:
            ours.sendall(data)
            return process.communicate(timeout=60)[0].decode()

    def through_file():
        with open(warm.write("payload.json", data)) as file:
            return warm.start("claude", "PreToolUse", stdin=file, shell=shell).communicate(timeout=60)[0].decode()

    def through_pipe():
        return warm.run("claude", "PreToolUse", data, shell=shell).reason

    for count, call in enumerate((through_socket, through_file, through_pipe), 1):
        wait_for(warm.worker_is_free)
        assert "300000 characters" in call()
        wait_for(lambda count=count: warm.workers()[0]["calls"] == count)


@pytest.mark.parametrize("odd", [rb"\ud83d", b"\xff", b""])
def test_a_large_payload_is_read_as_leniently_as_a_small_one(both, odd):
    both.handlers('hook("pre-tool")(lambda event: deny(f"{len(event.content)} characters"))')
    tool_input = {"file_path": "a.txt", "content": "x" * 999_999 + "?"}
    data = json.dumps(both.payload("claude", "PreToolUse", tool_name="Write", tool_input=tool_input)).encode()
    data = data.replace(b"?", odd) if odd else codecs.BOM_UTF8 + data
    assert both.send("claude", "PreToolUse", data).reason.startswith("1000000 characters")


@pytest.mark.slow
def test_an_agent_that_stalls_before_it_writes_is_waited_for(both):
    both.script("pre-tool/a.sh", NO)
    if both.warm:
        both.warm_up()
    call = both.payload("claude", "PreToolUse", tool_name="Read", tool_input={})
    with both.start("claude", "PreToolUse") as process:
        time.sleep(7)
        assert b"No [hookline" in process.communicate(json.dumps(call).encode(), timeout=60)[0]


@pytest.mark.slow
def test_an_agent_that_falls_silent_half_way_is_named_as_the_cause(project):
    project.warm = True
    project.warm_up()
    with project.start("claude", "PreToolUse") as process:
        process.stdin.write(b'{"tool_name": "Bash", "tool_in')
        process.stdin.flush()
        reply = json.loads(process.stdout.read())["hookSpecificOutput"]
    assert (reply["permissionDecision"], "nothing for 20 s" in reply["permissionDecisionReason"]) == ("deny", True)


@pytest.mark.parametrize("damage", [lambda text: text.replace(b"\n", b"\r\n"), lambda text: b"<<<<<<< ours\n" + text])
def test_a_damaged_launcher_never_blocks_a_prompt_and_can_be_switched_off(project, damage):
    launcher = project.root / ".hookline/run"
    launcher.write_bytes(damage(launcher.read_bytes()))
    assert project.shell("ls").decision == "deny"
    assert project.prompt().code == 1
    assert project.shell("ls", options={"env": {"HOOKLINE": "0"}}).silent
