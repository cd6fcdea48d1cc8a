"""The match key `path`: whose root, which letter case, and large folders. The lines are only read, never run."""

import os
import shutil

import pytest

from hookline.base import folders
from hookline.testing import event, fire


@pytest.fixture
def says(project):
    def says(keys, **given):
        project.config(f'[[rule]]\nname = "r"\ndeny = "No."\n{keys}')
        return fire(event(project_dir=project.root, **given)).decision

    return says


def fill(folder, count):
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(count):
        os.close(os.open(f"{folder}/{number}.txt", os.O_CREAT))


def test_only_a_glob_that_starts_at_the_top_or_at_home_matches_outside_the_project(says):
    globs = ["/**/foo", "/etc/**", "/etc/", "**", "*", "foo", "**/foo", "etc/foo", "~/**/foo"]
    assert [glob for glob in globs if says(f'path = "{glob}"', file="/etc/foo")] == globs[:3]
    assert says('path = "/**/foo"', file="a/foo") == "deny"
    keys = 'tool = ["write", "search"]\nunless = { path = "**" }'
    assert [says(keys, file=name) for name in ("/etc/foo", "../project2/a", "a")] == ["deny", "deny", ""]
    assert says(keys, tool_name="Grep", tool_input={"path": "."}) == ""


def test_a_glob_holds_in_every_worktree_from_every_worktree(says, project):
    project.git("commit", "-q", "--allow-empty", "-m", "start")
    trees = [project.root, project.root / ".claude/worktrees/x", project.base / "beside"]
    for tree in trees[1:]:
        project.git("worktree", "add", "-q", "--detach", tree)
    project.git("init", "-q", "../unrelated")
    for cwd in trees:
        for tree in trees:
            assert says('path = "config/**"', file=tree / "config/prod.yaml", cwd=cwd) == "deny"
            assert says('path = "config/**"', file=tree / "src/config/a", cwd=cwd) == ""
            assert says('path = ["**", "!docs/**"]', file=tree / "docs/a", cwd=cwd) == ""
        assert says('path = "config/**"', file=project.base / "unrelated/config/a", cwd=cwd) == ""


@pytest.mark.slow
def test_a_guarded_file_is_found_in_a_large_folder(says, project):
    fill(project.root / "data", 1100)
    project.write("data/a/scratch.db", "")
    project.write("data/a/b/prod.db", "")
    (project.root / "copy").mkdir()
    lines = ["rm -rf data", "rm --recur data/", "mv data old", "git rm -r data", "find data -delete", "rm -r data/*"]
    lines += ["rsync -a --delete copy/ data", "chmod -R 0 data", "find . -name '*.db' -delete", "rm data/**/*.db"]
    for glob in "prod.db", "data/a/b/*.db", "/**/b/prod.*":
        keys = f'tool = "write"\npath = "{glob}"'
        assert [line for line in lines if says(keys, shell=line) != "deny"] == []
    assert says('command = "rm"\npath = "*.db"\nunless = { path = "scratch.db" }', shell="rm -r data") == "deny"
    assert says('path = "*.db"\nunless = { path = "data/a/**" }', shell="rm -r data") == ""
    assert says('path = "prod.db"', tool_name="mcp__fs__delete_directory", tool_input={"path": "data"}) == "deny"
    assert says('path = "*.sqlite"', shell="rm -r data") == ""
    for line in "cp -r data/. copy", "rsync -a data/ copy", "cp -aT data copy", "rsync -r data/ copy --timeout 5":
        assert says('path = "copy/a/b/prod.db"', shell=line) == "deny"
    project.handlers('hook("pre-tool", path="prod.db")(lambda event: deny(event.matched_paths[0]))')
    assert project.shell("rm -r data").reason.startswith(f"{project.root}/data/a/b/prod.db")


def test_past_the_bound_the_user_is_asked_but_only_where_a_glob_could_match(says, project, monkeypatch):
    fill(project.root / "node_modules", 1100)
    fill(project.root / "node_modules/a/b", 1)
    monkeypatch.setattr(folders, "MAX_ENTRIES", 1000)
    for line in "rm -rf node_modules", "cat node_modules/*/*/*.db", "find node_modules -name '*.db' -delete":
        assert says('path = "*.db"', shell=line) == "ask"
        assert says('path = "config/**"', shell=line) == ""
    assert says('path = "config/**"\n[packs.safety]', shell="rm -rf node_modules") == ""
    assert says('path = "config/**"\n[packs.safety]', shell="cat node_modules/*/*/.e*") == "ask"


def test_past_the_bound_no_file_that_find_has_seen_is_passed(says, project, monkeypatch):
    fill(project.root / "data", 1100)
    project.write("data/a/prod.db", "")
    fill(project.root / "data/a/b", 1000)
    fill(project.root / "data/a/b/c", 1)
    project.write("data/near.db", "")
    monkeypatch.setattr(folders, "MAX_ENTRIES", 2000)
    assert says('path = "prod.db"', shell="find data -name '*.*' | xargs rm") == "ask"
    assert says('path = "near.db"', shell="find data -name '*.db' | xargs rm") == "deny"


@pytest.mark.slow
def test_a_wildcard_finds_a_file_among_twenty_thousand(says, project):
    fill(project.root / "big", 20_000)
    project.write("big/.env.local", "")
    assert says('path = ".env.local"', shell="cat big/.env*") == "deny"
    assert says('path = "19999.txt"', shell="cat big/*") == "deny"
    assert says('path = "*.db"', shell="cat big/*") == ""


def test_among_many_files_the_target_stands_for_a_link(says, project):
    fill(project.root / "many", 50)
    (project.root / "many/link.txt").symlink_to(project.write("keys/a.pem", ""))
    assert says('path = "*.pem"', shell="cat many/*") == "deny"


def test_among_many_files_each_counts_whether_it_matches_or_not(says, project):
    fill(project.root / "many", 50)
    project.write("many/a.pem", "")
    assert says('path = "*.pem"', shell="cat many/*") == "deny"
    assert says('path = "*.crt"', shell="cat many/*") == ""
    assert says('path = "*.crt"', shell='rm "$DIR/a.crt" many/*') == "ask"

    fill(project.root / "large", 1100)
    project.write("large/deep/a.log", "")
    project.config('[[rule]]\nname = "r"\ncommand = "rm"\npath = "*.log"\nallow = true')
    lines = ["rm large/deep/a.log", "rm -r large", "rm -r large/deep/a.log many/*"]
    assert [fire(event(project_dir=project.root, shell=line)).decision for line in lines] == ["allow", "", ""]


def test_what_find_picks_out(says, project):
    project.write("data/prod.db", "x")
    decisions = {
        "find . -name '*.db' -delete": "deny",
        r"find . \( -name '*.log' -o -iname '*.DB' \) -type f -exec rm {} \;": "deny",
        "find -E data ! -name '*.log' -type f -delete": "deny",
        "find . -name data -exec rm -rf {} +": "deny",
        "find . -name '*.db' -o -name '*.log' | xargs rm": "deny",
        "rm $(find data -type f)": "deny",
        "find . -name '*.db' | grep prod | xargs rm": "ask",
        "find . -name '*.db' | grep old | xargs rm": "",
        "find . -name data -prune -o -name '*.log' -print0 | xargs -0 rm -r": "",
        "find data -mtime +7 -delete": "ask",
        "find . -name '*.log' -mtime +7 -delete": "",
        "find . -path ./data -prune -o -name '*.db' -exec rm {} +": "",
        "find . -maxdepth 1 -name '*.db' -delete": "",
        "find . -empty -delete": "",
        "find . -type l -delete": "",
        "find . -mindepth 3 -name '*.db' -delete": "",
        "find data/ -path 'data/p*' -delete": "deny",
        "find data -path './data/*' -delete": "",
        r"find . -regex '\./data/.*\.db' -delete": "deny",
        "find . -name '*.db' -exec ls {} +": "",
    }
    assert {line: says('tool = "write"\npath = "*.db"', shell=line) for line in decisions} == decisions


def test_what_an_archive_or_git_overwrites(says, project):
    project.write("data/prod.db", "x")
    project.write("broken.tgz", "x")
    for kind in "gztar", "zip":
        shutil.make_archive(str(project.root / "all"), kind, project.root, "data")
    decisions = {
        "tar xzf all.tar.gz": "deny",
        "tar -xf all.tar.gz -C data --strip-components=1": "deny",
        "unzip -o all.zip": "deny",
        "tar xf broken.tgz": "ask",
        "git restore data": "ask",
        "tar xf all.tar.gz -C elsewhere": "",
        "tar tf all.tar.gz": "",
        "unzip -l all.zip": "",
    }
    assert {line: says('tool = "write"\npath = "*.db"', shell=line) for line in decisions} == decisions


def test_options_do_not_hide_a_file(says):
    lines = ["sed -I '' s/a/b/ x", "sed -i '' -e s/a/b/ x", "sed --in-pl s/a/b/ x", "gsed -i s/a/b/ x", "grm -f x"]
    lines += ["cp a x --suffix .old", "rsync a x --bwlimit 9", "tar cfz x a", "install -d x", "uniq a x", "rm -Px x"]
    assert [line for line in lines if says('tool = "write"\npath = "x"', shell=line) != "deny"] == []


def test_a_path_in_an_unknown_folder_is_asked_about_if_its_end_is_guarded(says):
    lines = ["rm config/$x", 'cd "$ROOT" && echo > config/a', 'cp a "$ROOT/config/"', 'rm "$ROOT/src/a" "$x"']
    assert [says('path = "config/**"', shell=line) for line in lines] == ["ask", "ask", "ask", ""]


def test_letter_case_counts_where_the_file_system_says_so(says, project, monkeypatch):
    """The file system that ignores case is simulated, since mounting one needs privileges."""
    project.write(".env", "")
    project.write("config/a", "")
    keys = 'tool = "write"\npath = "config/**"\n[packs.safety]'
    lines = {"rm -rf .GIT": "deny", "echo x > .HOOKLINE/config.toml": "ask", "cat .ENV": "deny"}
    lines |= {"touch CONFIG/new": "deny", "touch ../PROJECT/config/a": "deny", "rm -rf ../Project": "deny"}
    lines |= {"echo > .Claude/SETTINGS.json": "ask", "cat .ENV.EXAMPLE": ""}
    if not (project.root / ".ENV").exists():
        assert [line for line in lines if says(keys, shell=line)] == []

    def in_lower_case(function):
        def call(path, *arguments, **options):
            if isinstance(path, str) and path.startswith(f"{project.base}/"):
                folder, name = os.path.split(path.removeprefix(str(project.base)))
                folder = f"{project.base}{folder.lower()}"
                listed = {each.lower(): each for each in listdir(folder)} if os.access(folder, os.X_OK) else {}
                path = os.path.join(folder, listed.get(name.lower(), name))
            return function(path, *arguments, **options)

        return call

    listdir = os.listdir
    for name in "stat", "lstat", "scandir", "listdir":
        monkeypatch.setattr(os, name, in_lower_case(getattr(os, name)))
    assert {line: says(keys, shell=line) for line in lines} == lines


def test_an_exception_for_a_link_does_not_excuse_the_file_that_it_leads_to(project):
    project.config('[[rule]]\nname = "r"\ntool = "write"\npath = "*.db"\nunless = { path = "tmp/**" }\ndeny = true\n')
    project.write("tmp/own.db", "")
    (project.root / "tmp/link.db").symlink_to(project.write("data/real.db", ""))
    decisions = [fire(event(file=f"tmp/{name}.db", project_dir=project.root)).decision for name in ("own", "link")]
    assert decisions == ["", "ask"]
