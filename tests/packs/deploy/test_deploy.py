"""`[[deploy]]`, with a folder for the platform."""

import json
import random
import re
import shutil
import subprocess
import sys

import pytest
from click.testing import CliRunner

from hookline import HooklineError, shell_line
from hookline.packs.deploy.cli import deploy
from hookline.testing import event, fire

CONFIG = """
[[deploy]]
name = "site"
push = "ship"
folder = "site"
lint = "! grep -r BROKEN {dir}"
pull = "cp -R ../remote/. {dir}"
target = "--to prod"
ignore = ["*.log"]
"""
PUSH = "ship --to prod"
TEXT = "".join(f"line {n}\n" for n in range(12))


class Site:
    def __init__(self, project):
        self.project, self.local, self.remote = project, project.root / "site", project.base / "remote"
        project.config(CONFIG)
        project.write("site/a.txt", TEXT)
        project.write("site/b.json", '{"x": 1, "y": [1, 2, 3, 4]}')
        shutil.copytree(self.local, self.remote)
        assert self.check().decision == ""

    def check(self, line=PUSH):
        return fire(event(shell=line, project_dir=self.project.root))

    def push(self):
        shutil.rmtree(self.remote)
        shutil.copytree(self.local, self.remote)
        return fire(event("post-tool", shell=PUSH, project_dir=self.project.root))

    def command(self, *arguments):
        result = CliRunner().invoke(deploy, arguments, catch_exceptions=False)
        return result.exit_code, result.output


@pytest.fixture
def site(project, monkeypatch):
    monkeypatch.chdir(project.root)
    return Site(project)


def edit(folder, old, new, name="a.txt"):
    (folder / name).write_bytes((folder / name).read_bytes().replace(old.encode(), new.encode()))


def test_target_and_lint(site):
    lines = [
        "ship --to=prod",
        "ship --to prod --to test",
        "ship",
        "ship --to $X",
        "ship --help",
        f"ls > site/x; {PUSH}",
    ]
    assert [site.check(line).decision for line in lines] == ["", "deny", "ask", "ask", "", "deny"]
    assert site.check(f"ls > site/x.log; {PUSH} > site/out.log").decision == ""
    edit(site.local, "line 1\n", "BROKEN\n")
    assert "site/a.txt:BROKEN" in site.check().reason


def test_mistakes_in_the_table(project):
    project.config('[[deploy]]\nname = "a"\npush = "--x"\npull = "get"\nfolders = "b"')
    error = project.hookline("list", code=1).stderr
    assert all(text in error for text in ('Did you mean "folder"?', "bad command pattern", "must copy into {dir}"))


@pytest.mark.parametrize("keep", ["local", "platform"])
def test_a_conflict_leaves_the_file_alone_and_stops_pushes_until_it_is_resolved(site, keep):
    edit(site.local, "line 5", "mine")
    edit(site.remote, "line 5", "theirs")
    (site.remote / "new").write_text("new")
    code, output = site.command("sync")
    assert (code, (site.local / "a.txt").read_text(), (site.local / "new").exists()) == (
        1,
        TEXT.replace("line 5", "mine"),
        True,
    )
    with open(output.partition("the platform's copy is ")[2].partition("\n")[0]) as copy:
        assert "theirs" in copy.read()
    assert "is not resolved yet" in site.check().reason
    assert "    -theirs\n    +mine\n" in site.command("status")[1]
    edit(site.remote, "line 11", "later")
    assert site.command("sync", "--keep", keep, "site/a.txt")[0] == 0
    winner = {"local": "mine", "platform": "theirs"}[keep]
    assert (site.local / "a.txt").read_text() == TEXT.replace("line 5", winner).replace("line 11", "later")
    assert site.check().decision == ""


def test_a_synced_change_that_has_vanished_asks_the_user_and_an_edit_of_it_does_not(site):
    edit(site.remote, "line 5", "theirs")
    site.command("sync")
    edit(site.local, "line 9", "mine")
    assert site.check().decision == ""
    site.push()
    (site.local / "a.txt").write_text(TEXT)
    assert site.check().decision == "ask"
    (site.local / "a.txt").write_text(TEXT.replace("line 5", "theirs, improved"))
    assert site.check().decision == ""


def test_json_merges_by_value_and_text_keeps_its_line_ends(site):
    (site.local / "a.txt").write_bytes(b"\xef\xbb\xbf" + TEXT.replace("\n", "\r\n").replace("line 0", "mine").encode())
    edit(site.remote, "line 9", "theirs")
    edit(site.local, "[1,", "[0, 1,", "b.json")
    (site.remote / "b.json").write_text(json.dumps({"z": 2, "y": [1, 2, 3], "x": True}, indent=4))
    assert site.command("sync")[0] == 0
    assert json.dumps(json.loads((site.local / "b.json").read_text())) == '{"x": true, "y": [0, 1, 2, 3], "z": 2}'
    merged = TEXT.replace("line 0", "mine").replace("line 9", "theirs").replace("\n", "\r\n")
    assert (site.local / "a.txt").read_bytes() == b"\xef\xbb\xbf" + merged.encode()


def test_deletions_merge_unless_they_meet_an_edit(site):
    edit(site.local, "line 5", "mine")
    for name in "a.txt", "b.json":
        (site.remote / name).unlink()
    (site.remote / "c").write_text("new")
    assert site.command("sync")[0] == 1
    assert sorted(path.name for path in site.local.iterdir()) == ["a.txt", "c"]


@pytest.mark.parametrize(
    ("name", "theirs", "mine"),
    [
        ("a.txt", TEXT + "theirs\n", TEXT + "mine\n"),
        ("b.json", '{"x": 1, "y": [1, 2, 3, 4, 5]}', '{"x": 1, "y": [1, 2, 3, 4, 6]}'),
    ],
    ids=["text", "json"],
)
def test_a_synced_insertion_that_has_vanished_asks_the_user(site, name, theirs, mine):
    (site.remote / name).write_text(theirs)
    site.command("sync")
    (site.local / name).write_text(mine)
    assert "would undo" in site.check().reason


@pytest.mark.parametrize(
    "word", ["{dir}/", "'{dir}/'", '"{dir}/"', "'{dir}'/", '"$(printf %s {dir})/"', '"$(printf %s "{dir}")"/']
)
def test_a_placeholder_is_one_word_however_it_is_quoted(word):
    argv = shell_line(f": \\' \"'\"; printf '<%s>' {word}", dir="a  'b' $c *")
    assert subprocess.run(argv, capture_output=True, text=True).stdout == "<a  'b' $c */>"


def test_an_empty_export_deletes_nothing(site):
    for file in site.remote.iterdir():
        file.unlink()
    assert "the export is empty" in site.check().reason
    with pytest.raises(HooklineError, match="the export is empty"):
        site.command("sync")
    assert site.command("sync", "--keep", "local")[0] == 0
    assert (len(list(site.local.iterdir())), site.check().decision) == (2, "")


def test_files_that_look_like_drafts_are_kept(site):
    files = [site.local / name for name in ("sales.2026-12.tmp", "a.txt.1-1700000000.tmp")]
    for file in files:
        file.write_text("mine")
    edit(site.remote, "line 5", "theirs")
    assert [site.command("sync")[0] for _ in range(2)] == [0, 0]
    assert all(file.exists() for file in files)
    assert "sales.2026-12.tmp: edited here" in site.command("status")[1]


def test_a_link_to_nothing_is_skipped(site):
    (site.local / ".#a.txt").symlink_to("me@host.123")
    assert (site.check().decision, site.command("sync")[0]) == ("", 0)


def test_keep_with_no_file_leaves_a_conflict_that_was_never_shown(site):
    for folder, word in (site.local, "mine"), (site.remote, "theirs"):
        edit(folder, "line 5", word)
    site.command("sync")
    for folder, value in (site.local, "2"), (site.remote, "3"):
        edit(folder, '"x": 1', f'"x": {value}', "b.json")
    code, output = site.command("sync", "--keep", "local")
    assert (code, "b.json" in output, "a.txt" in output, site.check().decision) == (1, True, False, "deny")
    assert site.command("sync", "--keep", "local")[0] == 0


def test_which_commands_change_the_folder_before_a_push(site):
    changing = ["ruff format site", "ruff format", "black site", "prettier --write site", "git clean -fd"]
    changing += ["find site -delete", "gh pr checkout 3", "git reset --hard", "git -C site pull", "git -c a=b pull"]
    harmless = ["git -C ../other pull", "git reset", "git reset HEAD README.md", "git stash drop", "git clean -n"]
    harmless += ["ruff format --check site", "ruff check site", "black docs", "prettier site", "find build -delete"]
    decisions = {line: site.check(f"{line} && {PUSH}").decision for line in changing + harmless}
    assert decisions == dict.fromkeys(changing, "deny") | dict.fromkeys(harmless, "")


def test_after_a_dry_run_a_teammates_edit_is_not_taken_for_our_own(site):
    edit(site.local, "line 5", "mine")
    site.check()
    edit(site.remote, "line 5", "theirs")
    [told] = fire(event("post-tool", shell=f"{PUSH} --dry-run", project_dir=site.project.root)).context
    assert ("In conflict" in told, "mine" in (site.local / "a.txt").read_text()) == (True, True)


def test_what_the_platform_adds_to_a_push_is_taken(site):
    (site.local / "c.json").write_text('{"a": 1}')
    site.check()
    (site.remote / "c.json").write_text('{"a": 1, "id": 2}')
    fire(event("post-tool", shell=PUSH, project_dir=site.project.root))
    assert json.loads((site.local / "c.json").read_text()) == {"a": 1, "id": 2}


def test_a_push_from_outside_the_agent_is_no_drift(site):
    edit(site.local, "line 5", "mine")
    shutil.copy(site.local / "a.txt", site.remote)
    assert site.check().decision == ""


KILLING = """
import os, sys
from hookline.cli import main
left = int(sys.argv.pop())
def die_at_a_write(event, arguments):
    global left
    if event == "os.rename" and "__pycache__" not in str(arguments[0]):
        left -= 1
        if not left:
            os.kill(os.getpid(), 9)
sys.addaudithook(die_at_a_write)
main()
"""


@pytest.mark.parametrize("step", range(1, 8))
def test_a_sync_killed_at_any_write_loses_nothing_and_can_be_run_again(site, step):
    edit(site.local, "line 1\n", "mine\n")
    edit(site.remote, "line 9", "theirs")
    edit(site.remote, '"x": 1', '"x": 2', "b.json")
    (site.remote / "c").write_text("new")
    site.project.note_installation()
    argv = [sys.executable, "-c", KILLING, "deploy", "sync", str(step)]
    assert subprocess.run(argv, env=site.project.env).returncode == (-9 if step < 7 else 0)
    assert "mine" in (site.local / "a.txt").read_text()
    assert site.command("sync")[0] == 0
    assert (site.local / "a.txt").read_text() == TEXT.replace("line 1\n", "mine\n").replace("line 9", "theirs")
    assert sorted(path.name for path in site.local.iterdir()) == ["a.txt", "b.json", "c"]


def test_format_1_of_the_record_is_read(site):
    [file] = site.project.worker_folder.parent.glob("deploy/*/record.json")
    data = {"base": {"a.txt": "é\n".encode().decode("latin-1")}, "doubts": [], "pushing": {}, "conflicts": {}}
    file.write_text(
        json.dumps({"version": 1, "data": data | {"arrived": {"a.txt": [["old\n", data["base"]["a.txt"]]]}}})
    )
    for folder, text in (site.remote, "é\n"), (site.local, "old\n"):
        (folder / "a.txt").write_text(text, "utf-8")
    assert "would undo" in site.check().reason


@pytest.mark.parametrize("seed", range(6))
def test_no_sequence_of_edits_pushes_and_syncs_loses_an_edit(site, seed):
    """Each edit adds a word of its own. It may be missing on the other side, and never on its own."""
    chance, words = random.Random(seed), {site.local: set(), site.remote: set()}

    def held(folder):
        return {word for file in folder.iterdir() for word in re.findall(r"w\d+", file.read_text())}

    for step in range(40):
        action = chance.choice([site.local, site.local, site.remote, site.remote, "push", "sync", "settle"])
        if action in words:
            file, word = action / chance.choice(["a.txt", "a.txt", "b.json", "c.txt"]), f"w{step}"
            if file.suffix == ".json":
                file.write_text(json.dumps(json.loads(file.read_text()) | {word: 1}, indent=chance.choice([None, 2])))
            else:
                lines = file.read_text().splitlines(True) if file.exists() else []
                lines.insert(chance.randint(0, len(lines)), f"{word}\n")
                file.write_text("".join(lines))
            words[action].add(word)
        elif action == "push" and not site.check().decision:
            site.push()
            words[site.remote] |= words[site.local]
        elif action in ("sync", "settle") and site.command("sync")[0] == 0:
            words[site.local] |= words[site.remote]
            assert site.check().decision == ""
        elif action == "settle":  # by hand, keeping the words of both sides
            for name in json.loads(site.command("status", "--json")[1])[0]["conflicts"]:
                lines = [line for folder in words for line in (folder / name).read_text().splitlines(True)]
                (site.local / name).write_text("".join(dict.fromkeys(lines)))
            assert site.command("sync", "--keep", "local")[0] == 0
        assert (words[site.local] - held(site.local), words[site.remote] - held(site.remote)) == (set(), set()), step
