"""The undo pack, through the registered command and `hookline undo`."""

import json
import os
import shutil
import stat
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from hookline import Checkpoints
from tests.agents.rig import HOSTS, Agent
from tests.sandbox import WITHOUT_ROOTS_RIGHTS, wait_for

ODD_NAMES = ["-rf", "a b", "new\nline", ":(top)x", "*", "é", os.fsdecode(b"\xff"), 'q"\\', "\x1b[31m", "x" * 255]


@pytest.fixture
def box(project):
    project.config("[packs.undo]")
    project.write("committed", "one\n")
    project.write("src/edited", "one\n")
    project.write(".gitignore", ".env\nbuild/\n*.db\n")
    commit(project)
    project.write("src/edited", "two\n")
    project.write("src/untracked", bytes(range(256)))
    return project


def commit(box, cwd=None):
    box.git("add", "-A", cwd=cwd)
    box.git("commit", "-qm", "work", cwd=cwd)


def tree(folder, with_git=False):
    found = {}
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if with_git or name not in (".git", "__pycache__")]
        for path in (os.path.join(parent, name) for name in names + folders):
            if os.path.islink(path):
                found[path] = os.readlink(path)
            elif os.path.isfile(path):
                with open(path, "rb") as file:
                    found[path] = file.read(), stat.S_IMODE(os.stat(path).st_mode)
    return found


def store(box):
    return box.worker_folder.parent / "checkpoints"


def saves(box, *arguments):
    return box.hookline_json("undo", *arguments)


def undo(box, *arguments, **options):
    """Restore the newest save. Its id is read here, which spares each test a start of `hookline`."""
    newest = next(Checkpoints(str(box.root)).saves())
    return box.hookline("undo", newest.id, "--yes", *arguments, **options)


def prompt(box, **fields):
    """A prompt and a call that waits for its save. Returns what the user was told."""
    replies = [box.prompt(**fields), box.shell("./tool", **fields)]
    wait_for(lambda: not box.worker_folder.with_name("background-workers").exists() or jobs_are_done(box))
    replies.append(box.shell("./tool", **fields))
    assert [reply for reply in replies if reply.decision] == []
    return "".join(reply.warning for reply in replies)


def jobs_are_done(box):
    locks = box.worker_folder.with_name("background-workers").iterdir()
    return all(subprocess.run(["flock", "-n", lock, "true"]).returncode == 0 for lock in locks)


def agent_runs(box, line):
    """Only for lines that stay within the scratch project."""
    assert box.shell(line).silent
    subprocess.run(["sh", "-c", line], cwd=box.root, env=box.env, check=True, capture_output=True)


def test_it_is_on_after_init(bare):
    bare.hookline("init", "--host", "claude")
    bare.write("draft", "work")
    agent_runs(bare, "rm draft")
    undo(bare)
    assert bare.read("draft") == "work"


@pytest.mark.parametrize(
    "line",
    [
        "rm -r src .env",
        "echo gone > src/edited; cp committed src/untracked",
        "cd src && mv edited untracked",
        "git reset --hard",
        "git checkout src",
        "git restore 'src/e*'",
        "git clean -fdx",
        "git stash -u && git stash drop",
        'cp committed "$(echo c3JjL2VkaXRlZA== | base64 -d)"',
        "sed -i s/two/three/ src/edited",
        'rm "$(echo c3JjL2VkaXRlZA== | base64 -d)"',
        "find src -name 'un*' -delete",
        "git ls-files -o --exclude-standard | xargs rm",
    ],
)
def test_a_line_that_loses_work(box, line):
    box.write(".env", "KEY=1", 0o600)
    box.git("config", "user.name", "Test")
    box.git("config", "user.email", "test@example.com")
    before = tree(box.root)
    agent_runs(box, line)
    assert tree(box.root) != before
    (save,) = Checkpoints(str(box.root)).saves()
    assert save.before.split()[0] == line.split()[0]
    undo(box)
    assert tree(box.root) == before


def test_calls_that_lose_nothing_save_nothing(box, both):
    lines = "cat src/edited; git status", "mkdir -p src", "echo > new", "git checkout -b fix", "git reset; git clean -n"
    for line in (*lines, "rm -r ../elsewhere", "git stash list"):
        assert both.shell(line).silent
    assert both.edit("new").silent
    assert saves(both) == []


def test_a_patch_or_an_archive_names_its_files_itself(box):
    lines = ["git apply -R a.diff", "patch -p1 < a.diff", "tar xf a.tar", "tar -xzf a.tgz", "unzip -o a.zip"]
    for line in *lines, "git apply --check a.diff; tar -tf a.tar; unzip -l a.zip":
        assert box.shell(line).silent
    assert [(save["before"], len(save["files"])) for save in reversed(saves(box))] == [(line, 2) for line in lines]


def test_an_agent_that_restores_needs_the_users_yes(project):
    project.config("[packs.safety]")
    for line in "hookline undo 6940 --yes", 'hookline undo -y "$id" src', "hookline undo 6940 -y -- --diff":
        assert project.shell(line).decision == "ask"
    assert project.shell("hookline undo; hookline undo --json --file src; hookline undo 6940 --diff").silent


def test_a_file_tool_and_a_script(box, both):
    before = tree(both.root)
    assert not prompt(both)
    both.write("src/edited", "by the user, during the turn")
    assert both.edit("src/edited").silent
    shutil.rmtree(both.root / "src")
    both.write("committed", "by a script")
    by_tool, by_prompt = saves(both)
    assert (by_tool["before"], by_prompt["before"]) == ("Write src/edited", "the prompt: go")
    assert by_prompt["files"] == ["src/edited", "src/untracked"]
    undo(both)
    assert both.read("src/edited") == "by the user, during the turn"
    both.hookline("undo", by_prompt["id"], "--yes")
    assert tree(both.root) == before


def test_a_restore_saves_what_it_replaces_and_deletes_nothing(box):
    box.write("file", "was a file")
    box.write("linked/a", "was in a folder")
    prompt(box)
    for name in "src/edited", "added", "../outside/a":
        box.write(name, "later")
    (box.root / "file").unlink()
    box.write("file/inner", "later")
    shutil.rmtree(box.root / "linked")
    (box.root / "linked").symlink_to("../outside")
    assert "file was in the way, and is now file.before-undo-1" in undo(box).stdout
    assert [box.read(name) for name in ("file", "linked/a", "src/edited")] == ["was a file", "was in a folder", "two\n"]
    assert {box.read(name) for name in ("added", "file.before-undo-1/inner", "../outside/a")} == {"later"}
    undo(box)
    assert box.read("src/edited") == "later"


def test_the_list_the_difference_and_some_files(box):
    token = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    agent_runs(box, f"rm -r src committed; echo {token}")
    box.write("src/edited", "three\x1b\n")
    (save,) = saves(box)
    listed = box.hookline("undo").stdout
    assert (save["id"] in listed, "rm -r src committed" in listed, token in json.dumps(save)) == (True, True, False)
    assert (saves(box, "--file", "src"), saves(box, "--file", "other")) == ([save], [])
    after = tree(box.root)
    diff = box.hookline("undo", save["id"][:5], "--diff").stdout
    assert "-three\\x1b\n+two\n" in diff
    assert "src/untracked: missing now, and 256 bytes then" in diff
    assert "Add --yes" in box.hookline("undo", save["id"], code=1).stderr
    assert "does not have src/other" in undo(box, "src/other", code=1).stderr
    assert "there is no save" in box.hookline("undo", "none", code=1).stderr
    assert tree(box.root) == after
    undo(box, "untracked", cwd=box.root / "src")
    assert tree(box.root).keys() - after.keys() == {str(box.root / "src/untracked")}


def test_links_modes_and_odd_names(box):
    for name in ODD_NAMES:
        box.write(f"odd/{name}", os.fsencode(name), 0o640)
    box.write("odd/script", "", 0o750)
    box.write("odd/read-only", "text", 0o400)
    for name, target in ("dangling", "nowhere"), ("to-folder", "../src"), ("to-file", "script"):
        (box.root / "odd" / name).symlink_to(target)
    os.mkfifo(box.root / "odd/pipe")
    before = tree(box.root)
    assert not prompt(box)
    agent_runs(box, "rm -rf odd")
    for save in saves(box):
        box.hookline("undo", save["id"], "--yes")
        assert tree(box.root) == before
        shutil.rmtree(box.root / "odd")


def test_a_write_through_a_link(box):
    (box.root / "link").symlink_to("src/edited")
    agent_runs(box, "echo gone > link")
    undo(box)
    assert ((box.root / "link").is_symlink(), box.read("src/edited")) == (True, "two\n")


def test_a_folder_that_is_emptied_through_a_link(box):
    (box.root / "link").symlink_to("src")
    before = tree(box.root)
    agent_runs(box, "rm -r link/ || test ! -e src/edited")
    undo(box)
    assert tree(box.root) == before


@pytest.mark.parametrize(
    "line", ["git reset --hard", "git checkout HEAD -- src", "git restore --staged .", "git add -A", "git commit -am x"]
)
def test_versions_that_are_only_staged(box, line):
    box.write("src/also-on-disk", "same")
    box.git("add", "-A")
    box.write("src/edited", "three\n", 0o600)
    os.utime(box.root / "src/also-on-disk", (1, 1))
    (box.root / "src/untracked").unlink()
    git_before = tree(box.root / ".git", with_git=True)
    assert box.shell(line).silent
    assert tree(box.root / ".git", with_git=True) == git_before
    box.git(*line.split()[1:])
    staged = saves(box)[-1]
    assert (staged["before"], staged["files"]) == (f"(staged versions) {line}", ["src/edited", "src/untracked"])
    box.hookline("undo", staged["id"], "--yes")
    assert (box.read("src/edited"), (box.root / "src/untracked").read_bytes()) == ("two\n", bytes(range(256)))
    assert (box.root / "src/edited").stat().st_mode & 0o777 == 0o600


def test_adding_what_was_not_staged_saves_nothing(box):
    assert box.shell("git add -A && git commit -am x").silent
    assert saves(box) == []


def test_a_script_in_a_session_that_has_no_prompt(box):
    before = tree(box.root)
    assert box.event("SessionStart", source="startup").silent
    assert box.shell("./tool").silent
    shutil.rmtree(box.root / "src")
    box.event("SessionStart", source="compact")
    box.shell("./tool")
    assert [save["before"] for save in saves(box)] == ["the session's first tool call"]
    undo(box)
    assert tree(box.root) == before
    box.event("SessionStart", source="resume")
    box.write("src/edited", "three\n")
    box.shell("./tool")
    box.write("src/edited", "")
    undo(box)
    assert box.read("src/edited") == "three\n"


def test_a_prompt_takes_the_place_of_the_save_at_the_start(box):
    box.event("SessionStart", source="startup")
    prompt(box)
    assert [save["before"] for save in saves(box)] == ["the prompt: go"]


def test_the_difference_in_a_long_file(box):
    lines = [f"{number}\r\n" for number in range(2000)]
    box.write("long", "".join(lines).encode())
    agent_runs(box, "rm long")
    box.write("long", "".join(["\x1b\r\n", *lines[1:]]).encode())
    box.git("config", "--global", "diff.external", "false")
    diff = box.hookline("undo", saves(box)[0]["id"], "--diff").stdout.splitlines()[1:]
    assert diff[:3] == ["--- long (now)", "+++ long (saved)", "@@ -1,4 +1,4 @@"]
    assert diff[3:] == [r"-\x1b\r", r"+0\r", r" 1\r", r" 2\r", r" 3\r"]


def test_a_conflict_is_no_staged_version(box):
    box.git("stash")
    box.write("src/edited", "three")
    commit(box)
    with pytest.raises(subprocess.CalledProcessError):
        box.git("stash", "apply")
    assert box.shell("git reset --hard").silent
    assert [save["before"] for save in saves(box)] == ["git reset --hard"]


@pytest.mark.parametrize(("line", "count"), [("git stash drop 'stash@{1}'", 1), ("git stash clear", 2)])
def test_a_stash_from_earlier_that_is_dropped(box, line, count):
    before = tree(box.root)
    box.git("stash", "-u")
    box.write("committed", "other work")
    box.git("stash")
    agent_runs(box, line)
    found = saves(box)
    assert (len(found), found[-1]["before"]) == (count, f"(stash@{{1}}) {line}")
    box.hookline("undo", found[-1]["id"], "--yes")
    assert tree(box.root) == before


@pytest.mark.parametrize("autocrlf", ["true", "input"])
def test_bytes_come_back_exactly_and_none_of_the_users_programs_run(box, autocrlf):
    box.write(".gitattributes", "*.nb filter=strip\n*.big filter=lfs\n*.id ident\n")
    box.git("config", "core.autocrlf", autocrlf)
    box.git("config", "filter.strip.clean", "head -n1")
    for name in "a.nb", "a.id", "crlf", "a.big":
        box.write(name, b"$Id: kept $\r\noutput\r\n")
    commit(box)
    box.write("mixed", b"a\r\nb\n")
    spy = box.write("../spy", f'#!/bin/sh\necho "$@" >> "{box.base}/ran"; exit 1', 0o755)
    for key in "filter.strip.clean", "filter.strip.smudge", "filter.lfs.process", "core.fsmonitor", "diff.external":
        box.git("config", key, spy)
    box.git("config", "filter.lfs.required", "true")
    for name in "post-index-change", "reference-transaction", "post-checkout":
        shutil.copy(spy, box.root / ".git/hooks" / name)
    os.utime(box.root / ".git/index", (1, 1))  # then git trusts no stamp, and reads each file through its filter
    before, git_before = tree(box.root), tree(box.root / ".git", with_git=True)

    assert not prompt(box)
    for name in "a.nb", "a.id", "crlf", "mixed", "committed", "src/edited":
        (box.root / name).unlink()
    undo(box)
    assert tree(box.root) == before
    assert tree(box.root / ".git", with_git=True) == git_before
    assert not (box.base / "ran").exists()


def test_a_committed_file_of_git_lfs_is_left_to_git(box):
    box.write(".gitattributes", "*.big filter=lfs\n")
    box.git("config", "filter.lfs.clean", "sha256sum")
    os.utime(box.write("a.big", "content"), (1, 1))
    commit(box)
    prompt(box)
    (box.root / "a.big").touch()
    assert "nothing to restore" in undo(box).stdout
    (box.root / "a.big").unlink()
    assert "Git LFS has it. Get it with `git restore --source" in undo(box, code=1).stderr
    assert not (box.root / "a.big").exists()


def test_a_save_outlives_its_commit(box):
    box.git("add", "-A")
    prompt(box)
    box.git("commit", "--amend", "-qm", "other", "--only")
    box.git("reset", "--hard")
    box.git("reflog", "expire", "--expire=now", "--all")
    box.git("gc", "-q", "--prune=now")
    assert "is no longer in the repository" in undo(box).stderr
    assert (box.read("src/edited"), (box.root / "src/untracked").read_bytes()) == ("two\n", bytes(range(256)))


@pytest.mark.parametrize("kind", ["no commit", "no repository", "ignored by an outer one", "sha256", "subfolder"])
def test_other_repositories(box, kind):
    shutil.rmtree(box.root / ".git")
    if kind in ("no commit", "sha256"):
        box.git("init", "-q", *["--object-format=sha256"] * (kind == "sha256"))
        box.git("add", "committed")
    elif kind != "no repository":
        box.git("init", "-q", cwd=box.base)
        box.write("../.gitignore", "home\n" if kind == "subfolder" else "*")
    if kind in ("sha256", "subfolder"):
        commit(box)
        box.write("src/edited", "three")
    before = tree(box.root)
    assert not prompt(box)
    if kind in ("sha256", "subfolder"):
        assert saves(box)[0]["files"] == ["src/edited"]
    for name in "src", ".hookline":
        shutil.rmtree(box.root / name)
    undo(box)
    assert tree(box.root) == before


def test_submodules_inner_repositories_and_overlooked_files(box):
    for folder in box.base / "library", box.root / "inner":
        box.write(folder / "a", "a")
        box.write(folder / "b", "b")
        box.git("init", "-q", cwd=folder)
        commit(box, folder)
    box.git("-c", "protocol.file.allow=always", "submodule", "add", box.base / "library", "lib")
    box.git("commit", "-qm", "lib")
    box.git("update-index", "--assume-unchanged", "committed")
    box.git("update-index", "--skip-worktree", "src/edited")
    names = ["committed", "inner/a", "lib/a", "lib/new"]
    for name in names:
        box.write(name, "work")
    before = tree(box.root)
    assert not prompt(box)
    assert saves(box)[0]["files"] == [*names, "src/edited", "src/untracked"]
    for name in *names, "src/edited", "lib/b", "inner/b":
        (box.root / name).unlink()
    undo(box)
    assert tree(box.root) == before


def test_a_sparse_checkout(box):
    box.write("far/away", "")
    commit(box)
    box.git("sparse-checkout", "set", "--sparse-index", "src", ".hookline", ".claude")
    box.write("src/edited", "three")
    before = tree(box.root)
    prompt(box)
    shutil.rmtree(box.root / "src")
    undo(box)
    assert tree(box.root) == before


def test_a_worktree_that_is_removed(box):
    box.git("worktree", "add", "-q", "trees/fix")
    box.write("trees/fix/draft", "work")
    prompt(box)
    assert saves(box)[0]["files"] == ["src/edited", "src/untracked"]
    agent_runs(box, "git worktree remove --force trees/fix")
    (box.base / "outside").mkdir()
    (box.root / "trees/fix").symlink_to(box.base / "outside")
    assert "has become a link" in undo(box, code=1).stderr
    assert tree(box.base / "outside") == {}
    (box.root / "trees/fix").unlink()
    undo(box, "trees/fix/draft")
    assert box.read("trees/fix/draft") == "work"


def test_a_large_folder(box):
    for number in range(250):
        box.write(f"src/{number}", str(number))
        box.write(f"build/{number}", "")
    commit(box)
    box.write("src/7", "work")
    box.write("src/.env", "KEY=1")
    before = tree(box.root / "src")
    agent_runs(box, "rm -r src build")
    box.write("committed", "later work")
    assert saves(box)[0]["files"] == ["src/.env", "src/7"]
    undo(box)
    assert (tree(box.root / "src"), box.read("committed")) == (before, "later work")


def test_what_git_tracks_is_saved_although_it_matches_an_ignore_rule(box):
    for number in range(250):
        box.write(f"{number}.db", "cache")
        box.write(f"build/{number}.o", "output")
        box.write(f"lib/build/{number}.o", "output")
    tracked = ["7.db", "build/kept.txt", "lib/build.txt"]
    for name in tracked:
        box.git("add", "-f", box.write(name, "one"))
    commit(box)
    for name in tracked:
        box.write(name, "two")

    def saved_before(line):
        box.shell(line)
        return set(next(Checkpoints(str(box.root)).saves()).saved_files)

    assert saved_before("rm *.db") == {"7.db"}
    saved = saved_before("rm -r build lib/build")
    assert "build/kept.txt" in saved
    assert not any(name.startswith("lib/") for name in saved)


def test_ignored_files_when_a_large_project_is_cleaned(box):
    for number in range(250):
        box.write(f"src/{number}", "")
    commit(box)
    box.write("build/notes/by-hand", "work")
    box.write("drafts/.env", "KEY=1")
    box.write("drafts/a", "work")
    before = tree(box.root)
    box.write("a.db", bytes(2 << 20))
    assert "no copy of a.db (ignored by git, and larger than 1 MB)" in box.shell("git clean -fdx").warning
    box.git("clean", "-fdx")
    assert "a.db is not brought back" in undo(box, code=1).stderr
    assert tree(box.root) == before


def test_the_agents_git_variables_do_not_count(box):
    box.git("init", "-q", box.base / "other")
    box.env |= {"GIT_DIR": f"{box.base}/other/.git", "GIT_INDEX_FILE": "none", "GIT_LITERAL_PATHSPECS": "1"}
    assert not prompt(box)
    assert saves(box)[0]["files"] == ["src/edited", "src/untracked"]


def test_what_is_not_saved_is_named_once(box):
    with box.write("huge", "").open("wb") as file:
        file.truncate(1 << 34)
    box.write("a.db", bytes(2 << 20))
    assert "no copy of huge (larger than 20 MB)" in prompt(box)
    assert not prompt(box)
    assert "a.db (ignored by git, and larger than 1 MB)" in box.shell("rm a.db").warning
    box.write("huge", "small now")
    assert "huge is not brought back" in box.hookline("undo", saves(box)[1]["id"], "--yes", code=1).stderr


def test_a_file_that_cannot_be_saved_is_not_replaced(box):
    agent_runs(box, "rm src/edited src/untracked")
    with box.write("src/edited", "").open("wb") as file:
        file.truncate(1 << 30)
    assert "Move it away" in undo(box, code=1).stderr
    assert [(box.root / name).stat().st_size for name in ("src/edited", "src/untracked")] == [1 << 30, 256]


def test_a_failure_never_blocks_a_call(box):
    box.write("secret", "x").chmod(0)
    reply = box.shell("rm secret src/edited", options={"shell": (*WITHOUT_ROOTS_RIGHTS, "/bin/sh")})
    assert (reply.decision, "secret (Permission denied)" in reply.warning) == ("", True)
    box.git("config", "filter.a=b.clean", "cat")
    assert "no checkpoint could be taken at this prompt: git has a filter" in prompt(box)
    shutil.rmtree(store(box))
    box.write(store(box), "")
    reply = box.shell("rm committed")
    assert (reply.decision, "nothing could be saved" in reply.warning) == ("", True)


def test_a_write_that_fails_as_on_a_full_disk(box):
    box.write("noise", os.urandom(200_000))
    limited = {"shell": ("prlimit", "--fsize=150000", "/bin/sh")}
    reply = box.shell("rm noise src/edited", options=limited)
    assert (reply.decision, "no copy of noise (File too large)" in reply.warning) == ("", True)
    assert saves(box)[0]["files"] == ["src/edited"]
    assert not list(store(box).glob("**/*.tmp"))


@pytest.mark.parametrize("host", ["claude", "cursor", "gemini"])
def test_a_disk_that_fills_up_while_a_warning_waits(box, host):
    box.write("unsaved", bytes(21 << 20))
    box.prompt()
    wait_for(lambda: list(box.worker_folder.parent.glob("sessions/*/session.json")))
    reply = box.shell("rm src/edited", host, options={"shell": ("prlimit", "--fsize=1", "/bin/sh")})
    assert reply.decision != "deny"
    if host == "claude":
        assert "no copy of unsaved" in reply.warning
        assert "nothing could be saved" in reply.warning


def test_the_store_is_private_bounded_and_readable_by_git(box):
    box.config("[packs.undo]\nmax_store_mb = 1")
    box.warm = True
    for _ in range(8):
        content = box.write("noise", os.urandom(200_000)).read_bytes()
        agent_runs(box, "rm noise")
        assert sum(file.stat().st_size for file in store(box).glob("**/*") if file.is_file()) < 1 << 20
    assert 2 < len(saves(box)) < 6
    assert not any(path.stat().st_mode & 0o077 for path in [store(box), *store(box).glob("**/*")])
    box.git("--git-dir", store(box) / "git", "fsck", "--strict")
    undo(box)
    assert (box.root / "noise").read_bytes() == content


def test_old_saves_go(box):
    box.config("[packs.undo]\nkeep_days = 0.000001")
    agent_runs(box, "rm src/edited")
    time.sleep(0.1)
    agent_runs(box, "rm committed")
    assert [save["files"] for save in saves(box)] == [["committed"]]
    assert len(list(store(box).glob("git/objects/*/*"))) == 1


def test_a_damaged_copy_is_never_written(box):
    agent_runs(box, "echo new > src/edited")
    (copy,) = store(box).glob("git/objects/*/*")
    copy.write_text("damaged")
    assert "damaged" in undo(box, code=1).stderr
    assert box.read("src/edited") == "new\n"


def test_two_agents_at_once(box):
    names = [f"draft{number}" for number in range(4)]
    for name in names:
        box.write(name, name)
    before = tree(box.root)

    def work(name):
        assert box.prompt(name, session_id=name).silent
        assert box.shell(f"rm {name}", session_id=name).silent
        (box.root / name).unlink()

    with ThreadPoolExecutor() as pool:
        list(pool.map(work, names))
    by_lines = [save for save in saves(box) if save["before"].startswith("rm")]
    for save in by_lines:
        box.hookline("undo", save["id"], "--yes")
    assert (len(saves(box)), tree(box.root)) == (8, before)


@pytest.mark.parametrize("first_time", ["sleep 2", 'kill -9 "$PPID"'])
def test_the_first_call_waits_for_a_slow_save_and_finishes_a_killed_one(box, first_time):
    started = box.base / "started"
    lines = f'case "$*" in *rev-parse*) mkdir "{started}" && {first_time};; esac 2>/dev/null\nexec /usr/bin/git "$@"'
    box.write("../bin/git", f"#!/bin/sh\n{lines}", 0o755)
    box.env["PATH"] = f"{box.base}/bin:/usr/bin:/bin"
    assert box.prompt().silent
    wait_for(started.exists)
    assert box.shell("./tool").silent
    shutil.rmtree(box.root / "src")
    undo(box)
    assert box.read("src/edited") == "two\n"


def test_a_call_that_is_judged_twice_is_saved_once(box):
    box.handlers('hook("pre-tool", name="a", command="rm")(lambda event: rewrite(description="Delete"))')
    assert box.shell("rm src/edited").input
    assert len(saves(box)) == 1


@pytest.mark.parametrize("option", ["keep_days = 0", 'max_file_mb = "big"', "days = 1"])
def test_a_wrong_option(box, option):
    box.config(f"[packs.undo]\n{option}")
    assert f"[packs.undo] {option.split()[0]}:" in box.hookline("test", code=1).stdout


# Droid ends its turn without running the `rm -r` line, so nothing is lost there.
@pytest.mark.real
@pytest.mark.parametrize("host", [host for host in HOSTS if host != "droid"])
def test_a_real_agent_loses_work_by_a_line_and_by_a_script(bare, host):
    agent = Agent(host, bare)
    bare.hookline("init", "--host", host)
    bare.write("tidy", "#!/bin/sh\nperl -e 'unlink <notes/a*>; open F, q(>), q(notes/) . q(b)'\n", 0o755)
    bare.write("work/edited", "committed")
    bare.handlers(f"""
        @hook("post-response", changed=["work/", "notes/"])
        def note(event):
            with open("{bare.base}/changed", "w") as file:
                file.write(" ".join(event.matched_paths))
    """)
    commit(bare)
    for name in "work/edited", "work/old/draft", "notes/a", "notes/b":
        bare.write(name, os.urandom(3000) + b"\r\n", 0o640)
    before = tree(bare.root / "work") | tree(bare.root / "notes")

    agent.run("rm -r work/old && echo gone > work/edited", "./tidy")
    after = tree(bare.root / "work") | tree(bare.root / "notes")
    assert sorted(content for content, _ in after.values()) == [b"", b"gone\n"]
    if "post-response" not in agent.can.headless_gaps:
        assert bare.read("../changed").split() == sorted(before)
    by_line, by_prompt = saves(bare)[-2:]
    bare.hookline("undo", by_line["id"], "--yes")
    assert tree(bare.root / "work").items() <= before.items()
    assert len(tree(bare.root / "work")) == 2
    bare.hookline("undo", by_prompt["id"], "--yes")
    assert tree(bare.root / "work") | tree(bare.root / "notes") == before


@pytest.mark.real
def test_a_real_agent_that_reports_no_prompt_loses_work_by_a_script(bare):
    agent = Agent("droid", bare)
    bare.hookline("init", "--host", "droid")
    bare.write("tidy", "#!/bin/sh\n: > notes\n", 0o755)
    commit(bare)
    bare.write("notes", "a day's work")
    agent.run("./tidy", arguments=["--plain"])
    assert bare.read("notes") == ""
    save = saves(bare)[-1]
    assert save["before"] == "the session's first tool call"
    bare.hookline("undo", save["id"], "--yes")
    assert bare.read("notes") == "a day's work"
