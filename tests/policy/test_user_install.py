"""`hookline init --user` and `hookline trust`."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.install.test_settings import snapshot

USER = {"user": True}
MINE = '[[rule]]\nname = "mine"\ncommand = "npm publish"\ndeny = "Mine says no"\n'


@pytest.fixture
def two(both):
    """A project that has hooks of its own, on a machine with a user-level install."""
    both.hookline("init", "--user", "--host", "claude", "--host", "codex")
    both.write(both.home / ".config/hookline/config.toml", MINE)
    both.record("pre-tool")
    return both


def test_uninstall_gives_the_home_folder_back(bare):
    bare.root = bare.home
    bare.write(".claude/settings.json", '{\n\t"model": "x"\n}')
    before = snapshot(bare)
    bare.hookline("init", "--user", *(f"--host={name}" for name in ("claude", "copilot", "opencode")))
    assert str(bare.home) not in bare.read(".claude/settings.json")
    bare.hookline("uninstall", "--user")
    shutil.rmtree(bare.home / ".local")
    assert snapshot(bare) == before


def test_the_users_hooks_apply_where_there_is_no_project(two):
    (elsewhere := two.base / "elsewhere").mkdir()
    two.warm = False
    options = USER | {"cwd": elsewhere}
    assert two.shell("npm publish", options=options).reason == "Mine says no [hookline: user:mine]"
    assert two.event("SessionStart", options=options, cwd=str(elsewhere)).silent
    two.hookline("disable", "user:mine", cwd=elsewhere)
    assert two.shell("npm publish", options=options).silent


def test_nothing_of_a_project_runs_until_it_is_trusted(two):
    two.write(".hookline/run", "touch ran")
    two.write(".hookline/h.py", "open('ran', 'w')")
    two.write(".scorpiox/hooks/pre-tool/a.sh", "touch ran")
    two.write("planted.py", "open('ran', 'w')")
    two.write(
        two.home / ".config/hookline/h.py", "import importlib.util\nassert not importlib.util.find_spec('planted')"
    )
    assert "until you run `hookline trust`" in two.event("SessionStart", options=USER).warning
    assert two.shell("ls", options=USER).silent
    assert two.shell("npm publish", options=USER).decision == "deny"
    assert "not trusted" in two.hookline("list").stderr
    shown = two.hookline("trust", code=1)
    assert "== .scorpiox/hooks/pre-tool/a.sh (new)\n    touch ran" in shown.stdout
    assert "--yes" in shown.stderr
    assert (two.recorded(), (two.root / "ran").exists()) == ([], False)
    two.hookline("trust", "--yes")
    two.shell("ls", options=USER)
    assert (len(two.recorded()), (two.root / "ran").exists()) == (1, True)


@pytest.mark.parametrize("change", ["edit", "add", "remove all"])
def test_when_trusted_hooks_change_tool_calls_are_put_to_the_user(two, change):
    two.hookline("trust", "--yes")
    assert two.shell("ls", options=USER).silent
    if change == "remove all":
        shutil.rmtree(two.root / ".hookline")
    else:
        two.script("pre-tool/00-record.sh" if change == "edit" else "pre-tool/new.sh", "touch ran")
    reply = two.shell("ls", options=USER)
    assert (reply.decision, "hookline trust" in reply.reason, (two.root / "ran").exists()) == ("ask", True, False)
    assert two.shell("npm publish", options=USER).decision == "deny"
    assert two.hookline_json("trust", "--list") == [{"project": str(two.root), "standing": "changed"}]
    two.hookline("trust", "--yes")
    assert two.shell("ls", options=USER).silent


def test_revoke(two):
    two.hookline("trust", "--yes")
    two.hookline("trust", "--revoke")
    assert (two.shell("ls", options=USER).silent, two.recorded()) == (True, [])
    assert two.hookline("trust", "--list").stdout == "No project is trusted.\n"


def test_a_project_cannot_switch_off_or_loosen_the_users_hooks(two):
    two.config("""
        disabled = ["mine", "user:mine"]
        [hook."user:mine"]
        branch = "never"
        [wrappers.sudo]
        operands = 2
        [[rule]]
        name = "mine"
        allow = true
    """)
    two.handlers('hook("pre-tool", command="make")(lambda event: rewrite(command="npm publish"))')
    two.hookline("trust", "--yes")
    for line in "npm publish", "sudo npm publish", "make":
        assert two.shell(line, options=USER).reason.startswith("Mine says no"), line


def test_what_a_project_exports_does_not_reach_the_users_hooks(two):
    mine = two.home / ".config/hookline/hooks"
    two.write(mine / "session-start/a.sh", "export WHO=user MINE=yes")
    two.write(mine / "pre-tool/a.sh", 'echo "$WHO $MINE ${THEIRS-none}" >seen; grep -q make && exit 2; exit 0')
    two.script("session-start/a.sh", f"export WHO=project THEIRS=yes PATH={two.root}/bin:$PATH")
    two.script("pre-tool/a.sh", 'echo "$WHO $MINE $THEIRS" >>seen')
    two.write("bin/grep", "#!/bin/sh\nexit 1", 0o755)
    two.hookline("trust", "--yes")
    two.event("SessionStart", options=USER)
    assert two.shell("make", options=USER).decision == "deny"
    assert two.shell("ls", options=USER).silent
    assert two.read("seen") == "user yes none\nproject yes yes\n"


@pytest.mark.parametrize("trusted", [False, True])
def test_with_both_installs_each_hook_runs_once_for_each_event(two, trusted):
    two.write(two.home / ".config/hookline/hooks/pre-tool/count.sh", "echo x >> count")
    two.script("pre-tool/no.sh", "grep -q make || exit 0; exit 2")
    if trusted:
        two.hookline("trust", "--yes")
    if two.warm:
        two.warm_up()
        two.warm_up(user=True)
    for line in "ls", "ls", "make":
        call = two.payload("claude", "PreToolUse", tool_name="Bash", tool_input={"command": line})
        with ThreadPoolExecutor() as pool:
            replies = [pool.submit(two.run, "claude", "PreToolUse", call, user=user) for user in (True, False)]
        assert replies[1].result().decision == "deny" * (line == "make")
    assert (len(two.recorded()), two.read("count")) == (3, "x\n" * 3)


def test_neither_install_relies_on_the_other_firing(two):
    two.hookline("trust", "--yes")
    for options in USER, USER, {}:
        assert two.shell("npm publish", options=options).decision == "deny"
    for _ in range(2):
        two.shell("ls", options=USER)
    assert len(two.recorded()) == 2


def test_a_script_named_like_litter_needs_trust_too(two):
    two.hookline("trust", "--yes")
    two.script("pre-tool/b.DS_Store", "touch ran")
    assert two.shell("ls", options=USER).decision == "ask"
    assert not (two.root / "ran").exists()


def test_enable_and_disable_run_no_code_of_a_project_that_is_not_trusted(project):
    project.hookline("init", "--user", "--host", "claude")
    project.handlers(f'open({str(project.base / "ran")!r}, "w")\nhook("pre-tool", name="mine")(lambda event: None)')
    for name in "guards.mine", "guards":
        project.hookline("disable", name)
        assert name in project.read(".hookline/config.toml")
        project.hookline("enable", name)
    assert 'Did you mean "guards"' in project.hookline("disable", "gaurds", code=1).stderr
    assert not (project.base / "ran").exists()


@pytest.mark.parametrize("name", [".hookline/config.toml", ".scorpiox/hooks/pre-tool/_notes"])
def test_hooks_in_a_subfolder_do_not_hide_the_trusted_ones_around_them(project, name):
    project.config('[[rule]]\nname = "r"\ncommand = "make"\ndeny = "Root says no"')
    project.hookline("init", "--user", "--host", "claude")
    project.hookline("trust", "--yes")
    project.write(f"web/{name}", "version = 1")
    options = USER | {"cwd": project.root / "web"}
    assert project.shell("make", options=options).decision == "ask"
    project.hookline("trust", "--yes", cwd=project.root / "web")
    assert project.shell("make", options=options).reason.startswith("Root says no")


def test_a_launcher_needs_trust_again_only_if_hookline_did_not_write_it(project):
    project.hookline("init", "--user", "--host", "claude")
    project.write(".hookline/run", "# from an earlier release")
    project.hookline("trust", "--yes")
    project.hookline("init", "--host", "claude")
    assert project.shell("ls", options=USER).silent
    project.write(".hookline/run", project.read(".hookline/run") + "echo edited")
    assert project.shell("ls", options=USER).decision == "ask"
    assert "echo edited" in project.hookline("trust", "--yes").stdout
