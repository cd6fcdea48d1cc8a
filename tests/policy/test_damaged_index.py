"""A damaged .git/index keeps the packages' hooks on, and lets the agent repair it."""

import pytest

from tests.policy.teams import commit_all, rule

REPAIR = "rm .git/index && git reset"


def add_package(project, folder):
    project.write(f"{folder}/.hookline/config.toml", rule("no-make", "make"))
    project.git("add", folder)


@pytest.mark.parametrize("content", [b"", b"not an index" * 9], ids=["empty", "garbage"])
def test_without_packages_or_a_commit(project, content):
    project.write(".git/index", content)
    assert project.shell(REPAIR).silent


def test_committed_packages_stay_on(project):
    add_package(project, "lib")
    commit_all(project)
    project.write(".git/index", b"")
    assert project.shell(REPAIR).silent
    assert "package:lib:no-make" in project.shell("make -C lib").reason


def test_the_last_known_packages_stay_on_through_the_repair(both):
    add_package(both, "lib")
    assert both.shell("make").silent
    index = both.write(".git/index", (both.root / ".git/index").read_bytes()[:40])
    assert both.shell(REPAIR).silent
    assert "package:lib:no-make" in both.shell("make -C lib").reason
    index.unlink()
    assert "package:lib:no-make" in both.shell("make -C lib").reason
    both.git("add", ".hookline")
    assert both.shell("make -C lib").silent
