"""Who can switch a hook off: the project, the local file, and `locked`."""

import textwrap

import pytest

from tests.policy.teams import Policy, commit_all, rule

LOCKED = "locked = true"


@pytest.fixture
def team(project):
    policy = Policy(project.base)
    policy.release("v1", {"config.toml": rule("firm", "a", LOCKED) + rule("soft", "b")})
    policy.adopt(project, "v1", rule("own-firm", "c", LOCKED) + rule("own", "d"))
    return project


def denied(project):
    return "".join(program for program in "abcd" if project.shell(program).decision == "deny")


def test_disable_local_changes_nothing_that_git_sees(team):
    commit_all(team)
    team.warm = True
    assert denied(team) == "abcd"
    for name in "own", "shared:soft":
        team.hookline("disable", "--local", name)
    assert denied(team) == "ac"
    assert team.git("status", "--porcelain") == ""
    assert "Run `hookline enable --local own`" in team.hookline("enable", "own", code=1).stderr
    team.hookline("enable", "--local", "own")
    assert denied(team) == "acd"


def test_list_shows_each_source_and_who_switched_a_hook_off(team):
    team.hookline("disable", "shared:soft")
    team.hookline("disable", "--local", "own")
    assert team.hookline("list").stdout == textwrap.dedent("""\
        EVENT     HOOK         KIND  STATE  SOURCE                                         MATCHES
        pre-tool  shared:firm  rule  on     shared (policy), locked                        command="a"
        pre-tool  shared:soft  rule  off    shared (policy), off in .hookline/config.toml  command="b"
        pre-tool  own-firm     rule  on     project, locked                                command="c"
        pre-tool  own          rule  off    project, off in .hookline/config.local.toml    command="d"
    """)
    assert "still disabled by .hookline/config.toml" in team.hookline("enable", "--local", "shared:soft", code=1).stderr


def test_the_commands_refuse_what_is_locked(team):
    for arguments in ["shared:firm"], ["--local", "shared:firm"], ["--local", "own-firm"]:
        assert "is locked" in team.hookline("disable", *arguments, code=1).stderr
    team.hookline("disable", "own-firm")  # the project's own lock does not bind the project
    assert denied(team) == "abd"


@pytest.mark.parametrize("setting", [None, 'mode = "audit"\nlocked = false', 'command = "z"', "background = true"])
def test_no_setting_reaches_a_locked_hook(team, setting):
    names = ["shared:firm", "shared:soft", "own-firm", "own"]
    text = "".join(f'[hook."{name}"]\n{setting}\n' for name in names) if setting else f"disabled = {names}"
    team.write(".hookline/config.local.toml", text)
    assert denied(team) == "ac"
    assert '"shared:firm" does not apply to hooks that are locked' in team.event("SessionStart").warning


def test_a_file_that_cannot_be_loaded_keeps_its_lock(project):
    project.config('[hook."guards.check"]\nlocked = true')
    project.handlers("import not_installed")
    project.write(".hookline/config.local.toml", 'disabled = ["guards", "config.toml"]')
    assert project.shell("ls").decision == "deny"
    project.config("not toml")
    assert project.shell("ls").decision == "deny"


def test_the_local_file_cannot_reach_the_users_hooks_or_extend(project):
    project.hookline("init", "--user", "--host", "claude")
    project.write(project.home / ".config/hookline/config.toml", rule("mine", "a"))
    project.write(".hookline/config.local.toml", 'disabled = ["user:mine", "mine"]')
    project.hookline("trust", "--yes")
    assert project.shell("a").decision == "deny"
    assert "--local does not apply" in project.hookline("disable", "--local", "user:mine", code=1).stderr
    project.write(".hookline/config.local.toml", 'extends = [{ git = "a" }]')
    assert "only in a project's own config.toml" in project.shell("ls").reason


def test_one_group_of_a_pack_for_one_person(project):
    project.config("[packs.safety]")
    project.hookline("disable", "--local", "safety.terraform")
    assert project.shell("terraform destroy").silent
    assert project.shell("kubectl delete ns shop").decision == "ask"
    assert (
        "enable --local safety.terraform`"
        in project.hookline("enable", "--local", "safety.terraform.destroy", code=1).stderr
    )
