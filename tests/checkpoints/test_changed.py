"""The match key `changed`, and `per_package`."""

import shutil

import pytest

from tests.agents.rig import CHECKOUT
from tests.sandbox import wait_for

LIST = '[[rule]]\nname = "list"\non = "post-response"\nchanged = "**"\nrun = "true"\n'
HANDLER = """
@hook("post-response", changed=%r, max_denials=99)
def show(event):
    return deny(" ".join(path.removeprefix(event.work_dir + "/") for path in event.matched_paths) + " .")
"""


def commit(project):
    project.git("add", "-A")
    project.git("commit", "-qm", "work")


def begin_turn(project, **fields):
    assert project.prompt(**fields).silent
    assert project.shell("./tool", **fields).silent


def changed(project, **fields):
    reply = project.event("Stop", **fields)
    assert not reply.warning
    return reply.reason.partition(" .")[0].split()


@pytest.fixture
def repository(project):
    project.handlers(HANDLER % "**")
    for name in "kept", "edited", "deleted", "dirty", "reverted":
        project.write(name, name)
    project.write(".gitignore", "*.log\n")
    commit(project)
    return project


def test_whatever_changed_them(repository, both):
    both.write("dirty", "from before the prompt")
    both.write("reverted", "from before the prompt")
    both.write("old-draft", "from before the prompt")
    begin_turn(both)
    assert changed(both) == []

    both.write("edited", "new")
    both.write("kept", "kept")
    both.write("folder/added", "new")
    both.write("ignored.log", "new")
    (both.root / "deleted").unlink()
    both.git("checkout", "reverted")
    assert changed(both) == ["deleted", "edited", "folder/added", "reverted"]
    commit(both)
    assert changed(both) == ["deleted", "edited", "folder/added", "reverted"]

    begin_turn(both)
    assert changed(both) == []
    (both.root / "kept").chmod(0o755)
    assert changed(both) == ["kept"]
    assert not list(both.home.glob(".local/state/hookline/**/checkpoints/git/objects/*")), "undo is off"


def test_a_change_that_keeps_the_size_and_the_time(repository):
    file = repository.write("draft", "aaaa")
    before = repository.write("../before", "")
    shutil.copystat(file, before)
    begin_turn(repository)
    repository.write("draft", "bbbb")
    shutil.copystat(before, file)
    assert changed(repository) == ["draft"]


def test_each_session_has_its_own_checkpoint(repository):
    begin_turn(repository, session_id="a")
    repository.write("first", "")
    begin_turn(repository, session_id="b")
    repository.write("second", "")
    assert changed(repository, session_id="a") == ["first", "second"]
    assert changed(repository, session_id="b") == ["second"]


def test_the_checkpoint_is_taken_without_any_tool_call(repository):
    repository.prompt()
    wait_for(lambda: list(repository.home.glob(".local/state/hookline/**/checkpoint.record")))
    repository.write("edited", "by the user")
    assert changed(repository) == ["edited"]


def test_without_a_checkpoint_all_uncommitted_files_match_and_the_user_is_told(repository):
    assert "no checkpoint" in repository.event("Stop").warning
    repository.write("dirty", "new")
    reply = repository.event("Stop")
    assert reply.reason.startswith("dirty .")
    assert "no checkpoint" in reply.warning


def test_a_commit_that_is_gone_is_reported(repository):
    begin_turn(repository)
    shutil.rmtree(repository.root / ".git")
    repository.git("init", "-q")
    assert "is no longer in the repository" in repository.event("Stop").warning


@pytest.mark.parametrize("has_git", [True, False])
def test_with_no_commit_or_no_repository(project, has_git):
    project.handlers(HANDLER % ["*.py", "!generated/"])
    project.write("old.py", "")
    project.git("add", "old.py")
    if not has_git:
        shutil.rmtree(project.root / ".git")
    begin_turn(project)
    for name in "new.py", "generated/new.py", "notes.md":
        project.write(name, "")
    assert changed(project) == ["new.py"]


def test_in_a_submodule(repository):
    repository.write("../library/a", "a")
    library = repository.base / "library"
    for words in ("init", "-q"), ("add", "a"), ("commit", "-qm", "a"):
        repository.git(*words, cwd=library)
    repository.git("-c", "protocol.file.allow=always", "submodule", "add", library, "lib")
    commit(repository)
    begin_turn(repository)
    repository.write("lib/a", "b")
    repository.git("commit", "-qam", "b", cwd=repository.root / "lib")
    assert changed(repository) == ["lib/a"]


def test_paths_and_unless(project):
    project.config("""
        [[rule]]
        name = "show"
        on = "post-response"
        changed = "*.py"
        unless.changed = "tests/"
        run = "basename -a {paths}; false"
    """)
    begin_turn(project)
    project.write("tests/a.py", "")
    assert project.event("Stop").silent
    project.write("$(b) c.py", "")
    assert ":\n$(b) c.py [hookline" in project.event("Stop").reason


@pytest.mark.parametrize(
    ("per_package", "ran"),
    [
        ("true", ["project notes", "go main.go", "web b.ts a.ts", "inner c.ts"]),
        ('"package.json"', ["web b.ts a.ts", "inner c.ts"]),
        ('["*.mod"]', ["go main.go"]),
    ],
)
def test_per_package(project, per_package, ran):
    line = f'echo ${{PWD##*/}} $(basename -a {{paths}}) >> "{project.base}/ran"'
    project.config(LIST.replace('"true"', f"'{line}'") + f"per_package = {per_package}")
    for name in "web/package.json", "web/inner/package.json", "idle/package.json", "go/go.mod":
        project.write(name, "")
    begin_turn(project)
    for name in "web/src/a.ts", "web/b.ts", "web/inner/c.ts", "go/main.go", "docs/notes":
        project.write(name, "")
    assert project.event("Stop").silent
    assert project.read("../ran").splitlines() == ran


def test_a_package_that_cannot_be_checked_hides_no_other(project):
    project.config(LIST.replace('"true"', '"./check"') + "per_package = true")
    project.write("b/check", "#!/bin/sh\necho wrong; exit 1", 0o755)
    begin_turn(project)
    project.write("a/go.mod", "")
    assert "in a, `./check` exited with 127" in project.event("Stop").warning
    project.write("b/go.mod", "")
    reason = project.event("Stop").reason
    assert "In b, `./check` exited with 1:\nwrong" in reason
    assert "could not be checked in a" in reason


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ('changed = "*.py"\nrun = "true"', "can never match at pre-tool"),
        ('on = "post-response"\nchanged = "!*.md"\nrun = "true"', "it only excludes"),
        ('on = "post-response"\nper_package = true\nrun = "true"', "found from the matched files"),
        ('path = "*"\nper_package = true\ndeny = true', "has no `run`"),
        ('path = "*"\nper_package = "packages/*"\nrun = "true"', "not the name of one file"),
    ],
)
def test_mistakes(project, keys, message):
    project.config(f'[[rule]]\nname = "a"\n{keys}')
    assert message in project.shell("ls").reason


def test_the_recipe(project):
    shutil.copytree(CHECKOUT / "examples/test-changed-packages", project.root, dirs_exist_ok=True)
    project.hookline("test")
    project.write("../bin/npm", '#!/bin/sh\ntest "$1" = test && cat index.ts', 0o755)
    project.env["PATH"] = f"{project.base}/bin:/usr/bin:/bin"
    for name in "api/package.json", "api/index.ts", "broken/package.json":
        project.write(f"packages/{name}", "")
    begin_turn(project)
    project.write("packages/broken/README.md", "")
    assert project.event("Stop").silent
    (project.root / "packages/api/index.ts").unlink()
    reason = project.event("Stop").reason
    assert ("In packages/api, `npm test` exited" in reason, "broken" in reason) == (True, False)
    project.write("packages/api/index.ts", "fixed")
    assert project.event("Stop").silent
