"""A .hookline/ further down adds hooks for the calls that touch its folder."""

import shutil

import pytest

from tests.policy.teams import Policy, commit_all, rule

APP = "packages/app.js"
GENERATED = '[[rule]]\nname = "generated"\ntool = "write"\npath = "generated/"\ndeny = "Generated"\n'


@pytest.fixture
def monorepo(project):
    project.config(rule("root", "npm publish"))
    project.write(f"{APP}/.hookline/config.toml", 'disabled = ["root"]\n' + rule("no-make", "make") + GENERATED)
    project.write(f"{APP}/generated/a", "")
    project.git("add", "-A")
    return project


@pytest.mark.parametrize("warm", [False, True])
def test_its_hooks_run_only_for_calls_that_touch_it(monorepo, warm):
    monorepo.warm = warm
    expected = {
        "make": "",
        f"cat {APP}/a && make": "",
        f"cd {APP}-2 && make": "",
        "touch generated/a": "",
        f"cd {APP} && make": "deny",
        f"make -C {APP}": "deny",
        f"make -C{APP}": "deny",
        f"make --directory={APP}": "deny",
        "make --directory=other -j4": "",
        f"make {APP}/out": "deny",
        "make packages/*/out": "deny",
        "make **/out": "deny",
        "make docs/*/out *.o": "",
        'cd "$(where)" && make': "ask",
        f"touch {APP}/generated/b": "deny",
        "rm -r packages": "deny",
        f"cd {APP} && npm publish": "deny",
    }
    assert {line: monorepo.shell(line).decision for line in expected} == expected
    assert monorepo.shell("make", cwd=str(monorepo.root / APP)).reason.strip().endswith(f"package:{APP}:no-make]")


def test_its_scripts_run_in_its_folder(monorepo):
    monorepo.write(f"{APP}/.hookline/hooks/pre-tool/where.sh", '#!/bin/sh\necho "$PWD" >&2; exit 2')
    assert monorepo.edit("README.md").silent
    assert monorepo.edit(f"{APP}/a").reason.startswith(f"{monorepo.root / APP} ")


def test_its_allow_does_not_cover_the_rest_of_a_line(monorepo):
    monorepo.write(f"{APP}/.hookline/config.toml", '[[rule]]\nname = "ok"\ncommand = "make"\nallow = true')
    assert monorepo.shell(f"make -C {APP}").decision == "allow"
    assert monorepo.shell(f"make -C {APP}; make").silent


def test_a_broken_or_missing_one_denies_only_there(monorepo):
    monorepo.write(f"{APP}/.hookline/config.toml", "not toml")
    assert (monorepo.edit("a").silent, monorepo.edit(f"{APP}/a").decision) == (True, "deny")
    shutil.rmtree(monorepo.root / APP / ".hookline")
    assert monorepo.edit("a").silent
    assert "but it is missing" in monorepo.edit(f"{APP}/a").reason


@pytest.mark.parametrize("index", [(), ("--index-version", "4"), ("--split-index",)], ids=str)
def test_it_applies_once_git_tracks_it(project, index):
    project.warm = True
    commit_all(project)
    project.git("update-index", *index)
    project.write("lib/.hookline/config.toml", rule("no-make", "make"))
    assert project.shell("make -C lib").silent
    assert "lib/.hookline/ does not apply here until git tracks it" in project.hookline("list").stderr
    project.git("add", "lib")
    assert project.shell("make -C lib").decision == "deny"


@pytest.mark.parametrize("folder", ["node_modules/left-pad", "go/vendor/a", "clone"])
def test_a_dependency_or_a_nested_clone_is_never_loaded(project, folder):
    project.write(f"{folder}/.hookline/evil.py", "open('ran', 'w')")
    project.write(f"{folder}/.hookline/config.toml", rule("no-make", "make"))
    project.git("add", "-A")
    if folder == "clone":
        project.git("init", "-q", folder)
    assert project.shell(f"make -C {folder}").silent
    assert not list(project.root.rglob("ran"))


@pytest.mark.parametrize("folder", ["node_modules/left-pad", "go/Vendor/a"])
def test_a_dependency_is_not_loaded_in_a_session_that_starts_inside_it(project, folder):
    project.config(rule("root", "npm publish"))
    project.write(f"{folder}/.hookline/guards.py", f"open({str(project.root / 'ran')!r}, 'w')")
    project.write(f"{folder}/.hookline/config.toml", rule("no-make", "make"))
    project.write(f"{folder}/.hookline/config.local.toml", rule("no-go", "go"))
    inside = from_inside(project, folder)
    assert [project.shell(line, **inside).decision for line in ("make", "go", "npm publish")] == ["", "", "deny"]
    assert f"{folder}/.hookline/ is not loaded" in project.event("SessionStart", source="startup", **inside).warning
    assert not (project.root / "ran").exists()


def test_a_session_starts_with_a_notice_until_git_tracks_it(both):
    assert both.event("SessionStart", source="startup").silent
    for folder in "lib", "node_modules/a", "samples/a":
        both.write(f"{folder}/.hookline/config.toml", rule("no-make", "make"))
    both.write(".gitignore", "samples/\n")
    warning = both.event("SessionStart", source="startup").warning
    assert warning == "Hookline: lib/.hookline/ does not apply here until git tracks it. Add it with `git add`."
    both.git("add", "lib")
    assert both.event("SessionStart", source="startup").silent


def test_the_project_can_switch_off_a_hook_or_a_whole_folder(monorepo):
    monorepo.hookline("disable", f"package:{APP}:no-make")
    assert monorepo.shell(f"make -C {APP}").silent
    assert monorepo.edit(f"{APP}/generated/a").decision == "deny"
    monorepo.hookline("disable", "package:packages")
    assert monorepo.edit(f"{APP}/generated/a").silent
    monorepo.hookline("enable", "package:packages")
    assert monorepo.edit(f"{APP}/generated/a").decision == "deny"


def test_it_applies_from_another_package_and_in_a_worktree(monorepo):
    lib = monorepo.write("lib/.hookline/config.toml", "version = 1").parents[1]
    commit_all(monorepo)
    assert monorepo.shell(f"make -C ../{APP}", cwd=str(lib), options={"cwd": lib}).decision == "deny"
    monorepo.git("worktree", "add", "-q", "../tree")
    assert monorepo.shell(f"make -C {APP}", cwd=str(monorepo.base / "tree")).decision == "deny"


def test_it_can_extend_a_policy(monorepo):
    policy = Policy(monorepo.base)
    policy.release("v1", {"config.toml": rule("no-yarn", "yarn")})
    monorepo.write(f"{APP}/.hookline/config.toml", policy.extends("v1"))
    monorepo.hookline("update", cwd=monorepo.root / APP)
    assert monorepo.shell("yarn").silent
    assert monorepo.shell(f"cd {APP}; yarn").reason.strip().endswith(f"package:{APP}:shared:no-yarn]")


def test_trust_covers_it(monorepo):
    monorepo.hookline("init", "--user", "--host", "claude")
    monorepo.hookline("trust", "--yes")
    assert monorepo.shell(f"make -C {APP}", options={"user": True}).decision == "deny"
    monorepo.write("lib/.hookline/new.py", "open('ran', 'w')")
    monorepo.git("add", "lib")
    assert monorepo.shell("ls", options={"user": True}).decision == "ask"
    assert not list(monorepo.root.rglob("ran"))


def from_inside(project, folder=APP):
    return {"cwd": str(project.root / folder), "options": {"cwd": project.root / folder}}


@pytest.mark.parametrize(
    "arguments", [[f"package:{APP}:no-make"], [f"package:{APP}:no-make", "--local"], ["package:packages"]]
)
def test_the_projects_exceptions_hold_in_a_session_that_starts_inside_it(monorepo, arguments):
    monorepo.write(f"{APP}/.hookline/config.toml", rule("no-make", "make"))
    inside = from_inside(monorepo)
    assert monorepo.shell("make", **inside).decision == "deny"
    monorepo.hookline("disable", *arguments)
    assert monorepo.shell("make", **inside).silent
    assert monorepo.event("SessionStart", source="startup", **inside).silent
    assert monorepo.shell("npm publish", **inside).decision == "deny"
    assert "parent:root" in monorepo.hookline("list", cwd=monorepo.root / APP).stdout
    monorepo.hookline("test", cwd=monorepo.root / APP)


def test_a_lock_holds_in_a_session_that_starts_inside_it(monorepo):
    monorepo.write(f"{APP}/.hookline/config.toml", rule("no-make", "make", "locked = true"))
    monorepo.config(f'disabled = ["package:{APP}:no-make"]')
    assert monorepo.shell("make", **from_inside(monorepo)).decision == "deny"


@pytest.mark.parametrize(("off_in", "on_in"), [(".", APP), (APP, ".")])
def test_off_and_on_cover_the_project_with_its_packages(monorepo, off_in, on_in):
    def decisions():
        return [monorepo.shell("npm publish", **where).decision for where in ({}, from_inside(monorepo))]

    monorepo.hookline("off", cwd=monorepo.root / off_in)
    assert decisions() == ["", ""]
    monorepo.hookline("on", cwd=monorepo.root / on_in)
    assert decisions() == ["deny", "deny"]
