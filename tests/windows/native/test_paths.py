"""Every spelling of a Windows path names the same file to a rule. The lines are only ever read, never run."""

import ctypes

import pytest

from hookline import Globs
from hookline.packs.deploy import trees
from hookline.packs.tasks import manifest, tasks
from hookline.shell import files, read
from hookline.testing import event, fire

CWD, HOME = r"C:\work\app", r"C:\Users\me"


def commands(line, language):
    return read(line, CWD, home=HOME, language=language).commands


@pytest.mark.parametrize(
    "spelling",
    [
        *(r"db\a.sql", "./db//x/../a.sql", r"c:\work\app\db\a.sql", "C:/work/app/db/a.sql", r"C:db\a.sql"),
        *(r"\work\app\db\a.sql", r"\\?\C:\work\app\db\a.sql", r"\\.\C:\work\app\db\a.sql"),
        *("/c/work/app/db/a.sql", "/mnt/c/work/app/db/a.sql", r"\\localhost\c$\work\app\db\a.sql"),
        *(r"db.\a.sql. ", r"db\a.sql:notes", r"..\..\..\..\work\app\db\a.sql"),
    ],
)
def test_a_file_has_one_path(spelling):
    path = rf"{CWD}\db\a.sql"
    assert event(tool="Read", input={"file_path": spelling}, project_dir=CWD).reads == (path,)
    for language, line in ("posix", "cat '{}'"), ("powershell", "Get-Content '{}'"), ("cmd", 'type "{}"'):
        if language != "cmd" or not spelling.startswith("/"):  # to cmd, that is a switch
            assert files(commands(line.format(spelling), language)[0]).reads == (path,), language


def test_shares_urls_and_variables_in_a_tools_input(monkeypatch):
    monkeypatch.setenv("TEMP", r"D:\scratch")
    paths = {r"\\?\UNC\nas\team\a": r"\\nas\team\a", "//nas/team/x/../a": r"\\nas\team\a", "/work/a": r"C:\work\a"}
    paths |= {r"%temp%\a": r"D:\scratch\a", "$env:TEMP/a": r"D:\scratch\a", "file:///c%3A/a%20b": r"C:\a b"}
    found = {each: event(tool="mcp__fs__read_file", input={"path": each}, project_dir=CWD).reads[0] for each in paths}
    assert found == paths


@pytest.mark.parametrize(
    ("language", "line", "folder"),
    [
        ("posix", "cd /d/a; cd ../b; x", r"D:\b"),
        ("posix", 'cd "$USERPROFILE"; x', HOME),
        ("posix", 'cd "$(dirname "$PWD")"; x', r"C:\work"),
        ("posix", "cd /usr/lib; cd ..; x", "/usr"),
        ("powershell", r"Set-Location D:\a; cd \b; x", r"D:\b"),
        ("powershell", "cd /work; x", r"C:\work"),
        ("powershell", r"cd \\nas\team\a; cd ..\..; x", "\\\\nas\\team\\"),
        ("cmd", r"cd /d %USERPROFILE%\a && x", rf"{HOME}\a"),
    ],
)
def test_working_folder(language, line, folder):
    assert commands(line, language)[-1].cwd == folder


@pytest.mark.parametrize(
    ("glob", "matched", "other"),
    [
        ("db/*.sql", r"c:\WORK\app\DB\A.SQL", r"D:\work\app\db\a.sql"),
        ("**", CWD, r"C:\work\app2\a"),
        ("d:/data/", r"D:\Data\a", r"C:\data\a"),
        ("D:/", r"D:\a", r"C:\a"),
        ("?:/data/", r"E:\data\a", rf"{CWD}\data\a"),
        ("/Windows/**", r"E:\windows\a", r"E:\a\Windows\a"),
        ("//nas/team/*.db", r"\\NAS\team\a.db", r"\\nas\other\a.db"),
        ("/**/.env", r"\\nas\team\a\.env", r"C:\a.env"),
    ],
)
def test_glob(glob, matched, other):
    assert [Globs([glob]).match(path, CWD) for path in (matched, other)] == [True, False]


@pytest.fixture
def says(bare):
    def says(keys, **given):
        bare.config(f'[[rule]]\nname = "r"\ndeny = "No."\n{keys}')
        return fire(event(project_dir=bare.root, **given)).decision

    return says


def test_cwd_and_exists(says, bare):
    bare.write("infra/main.tf", "")
    lines = {r"cd .\INFRA; make": "deny", "make": ""}
    keys = 'command = "make"\ncwd = "infra"'
    assert {line: says(keys, shell=line, shell_language="powershell") for line in lines} == lines
    assert says('command = "make"\ncwd = "."', shell=f"cd '{str(bare.root).upper()}'; make") == "deny"
    keys = 'path = "*.tf"\nexists = true'
    assert says(keys, file=r"Infra\MAIN.tf.") == "deny"
    assert says(keys, file=r"Infra\b.tf") == ""


def test_a_short_name_leads_to_the_file(says, bare):
    file = bare.write("migrations/first step.sql", "")
    short = ctypes.create_unicode_buffer(500)
    assert ctypes.windll.kernel32.GetShortPathNameW(str(file), short, len(short))
    assert "~" in short.value
    assert says('path = "migrations/first*"', file=short.value) == "deny"


def test_the_readonly_pack_approves_only_what_is_in_the_project(bare):
    bare.config("[packs.readonly]")
    for name in "a.txt", ".env":
        bare.write(name, "")
    on_drive = bare.root.as_posix().removeprefix("C:")
    approved = ["cat a.txt", f"cat /c{on_drive}/A.TXT", f"cat '{bare.root}\\a.txt'"]
    others = ["cat .ENV.", "cat '.env::$DATA'", r"cat '..\home\.a'", f"cat {on_drive}/a.txt", f"cat /c{on_drive}/.e*"]
    assert [line for line in approved + others if fire(event(shell=line, project_dir=bare.root)).decision] == approved


def test_the_deploy_and_tasks_packs_name_files_with_forward_slashes(bare):
    bare.write("site/a/b/c.txt", "x")
    assert trees.read(str(bare.root / "site"), lambda path: True) == {"a/b/c.txt": b"x"}
    assert manifest.normalize_path(r".\docs\api.md") == "docs/api.md"
    assert tasks.name_from_reference(r"C:\work\.trellis\tasks\archive\2026-01\login") == "archive/2026-01/login"
