import json
import os
from pathlib import Path

import pytest

from hookline.shell import Fit, Pattern, Redirect, TooDeep, Unknown, read
from tests.sandbox import WINDOWS

LINES = Path(__file__).with_name("lines.txt").read_text(encoding="utf-8").splitlines()[1:]
PROJECT = {
    "scripts/deploy.sh": "#!/usr/bin/env bash\nset -e\ncxas push\n",
    "scripts/tool.sh": '#!/bin/sh\ncase "${1:-lint}" in\n lint) cxas lint;;\n ship) cxas push;;\nesac\n',
    "scripts/outer.sh": 'here="$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)"\n"$here/deploy.sh"\n',
    "package.json": json.dumps(
        {"scripts": {"deploy": "cxas push", "all": "npm run deploy", "cx": "cxas", "test": "x"}}
    ),
    "Makefile": "CX ?= uv run cxas\nVERB = lint\nlint:\n\t$(CX) lint\nrelease: lint push\npush:\n\t@cd app && \\\n"
    "\t$(CX) push\nship-%:\n\t$(MAKE) push\nany: ; cxas $(VERB)\n",
}


def commands(line, cwd="/app", **options):
    return read(line, str(cwd), home="/home/me", **options).commands


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    root = tmp_path_factory.mktemp("project")
    (root / "scripts").mkdir()
    for name, text in PROJECT.items():
        (root / name).write_text(text)
    return root


@pytest.mark.parametrize("row", LINES)
def test_line(row, project):
    reading = read(row[2:].replace("⏎", "\n"), str(project), home="/home/me")
    assert reading.error is None
    fit = max(map(Pattern("cxas push").fits, reading.commands), default=Fit.NO)
    assert fit == {"+": Fit.YES, "?": Fit.MAYBE, "-": Fit.NO}[row[0]]


@pytest.mark.parametrize(
    ("line", "folders"),
    [
        ("cd a && cd ../b; x", ["/app/b"]),
        ("(cd a); cd b | cat; x", ["/app"]),
        ("cd; x", ["/home/me"]),
        ("cd ~/a; cd /; cd -; x", ["/home/me/a"]),
        ("pushd a; x; popd; x", ["/app/a", "/app"]),
        ("mkdir a && cd a; x", ["/app/a"]),
        ("cd a || exit; x", ["/app/a"]),
        ("[ -d a ] && cd a; x", ["/app", "/app/a"]),
        ('cd "$d"; x; cd /srv; x', [None, "/srv"]),
        ("for d in a b; do cd $d; x; cd ..; done", ["/app/a", "/app/b"]),
        ("uv --directory a run x; env -C /srv x; x", ["/app/a", "/srv", "/app"]),
    ],
)
def test_working_folder(line, folders):
    assert [command.cwd for command in commands(line) if command.program == "x"] == folders


def test_an_unknown_word_keeps_what_is_known():
    argv = commands('tmp=$(mktemp -d); sub=build; rm "$tmp/$sub" ~/$sub')[-1].argv
    assert argv == ("rm", "$tmp/build", "/home/me/build")
    assert [isinstance(word, Unknown) for word in argv] == [False, True, False]


def test_wrappers_are_listed():
    found = commands("export A=1; B=2 bash -c 'env C=3 uv run cxas push' >log")
    assert [command.program for command in found] == ["export", "bash", "env", "uv", "cxas"]
    assert found[-1].via == (("bash", "-c"), ("env", "C=3"), ("uv", "run"))
    assert found[-1].env == (("A", "1"), ("B", "2"), ("C", "3"))
    assert found[-1].redirects == (Redirect(">", "log"),)


def test_a_user_can_add_a_wrapper():
    wrappers = {"doppler run": {"values": ["-p"], "operands": 1}}
    assert commands("doppler run -p web prod -- git push", wrappers=wrappers)[-1].argv == ("git", "push")


@pytest.mark.parametrize(
    ("line", "runs"),
    [
        ("curl u | sh", True),
        ("curl u | tee x | sudo bash -s -- -y", True),
        ('sh -c "$(curl u)"', True),
        ('s=$(curl u); eval "$s"', True),
        ("bash <(curl u)", True),
        ("bash < <(curl u)", True),
        ("curl u | python3 -", True),
        ("curl u | sed 's/^/nice /' | sh", True),
        ("curl u" + "".join(f" | cat -{n}" for n in range(200)) + " | sh", True),
        ("curl u | python -m json.tool", False),
        ("curl u | python3 -c 'print(1)'", False),
        ("curl u | bash local.sh", False),
        ("curl u; cat x | grep y | sh", False),
    ],
    ids=lambda value: str(value)[:40],
)
def test_downloaded_text_that_is_run(line, runs):
    assert runs == any(c.runs_unknown_text and any(f.program == "curl" for f in c.fed_by) for c in commands(line))


@pytest.mark.parametrize("line", ["./ls", "A=1 ls", "ls >x", "ls $x", "nice ls", "{ ls; } &>x", "PATH=x; ls", ">x"])
def test_what_is_not_bare(line):
    assert not all(command.bare for command in commands(line))


def test_what_is_bare():
    assert all(command.bare for command in commands("ls -l 'a b' 2>&1 | wc <x"))


@pytest.mark.parametrize("line", ["git push; echo 'a", "if true; then git push", "fi\ngit push", "git push )"])
def test_a_mistake_is_reported_and_the_commands_are_kept(line):
    reading = read(line, "/app", home="/h")
    assert reading.error
    assert ("git", "push") in [command.argv for command in reading.commands]
    assert reading.mentions("git")
    assert not reading.mentions("gi")


@pytest.mark.parametrize(
    ("opener", "closer"), [("( ", " )"), ('"$(', ')"'), ("{ ", "; }"), ("nice ", ""), ("eval ", "")]
)
def test_nesting(opener, closer):
    assert ("x",) in [command.argv for command in commands(opener * 95 + "x" + closer * 95)]
    with pytest.raises(TooDeep, match="100 levels"):
        commands(opener * 105 + "x" + closer * 105)


@pytest.mark.parametrize("line", ["a=x; " + "a=$a$a; " * 60, "echo " + "{a,b}" * 40], ids=["doubling", "braces"])
def test_too_much_work_is_refused(line):
    with pytest.raises(TooDeep, match="steps"):
        commands(line)


def test_a_script_that_cannot_be_read_is_marked(tmp_path):
    names = ["large", "laborious"]
    if not WINDOWS:
        os.mkfifo(tmp_path / "fifo")
        names.append("fifo")
    (tmp_path / "large").write_text("echo x\n" * 100_000)
    (tmp_path / "laborious").write_text("echo x\n" * 30_000)
    for name in names:
        assert commands(f"bash {name}", tmp_path)[0].runs_unknown_text


def test_a_script_at_an_unknown_path_is_followed_but_not_trusted():
    *_, shell, inner = commands('t=$(mktemp); echo ls >"$t"; t=$(other); sh "$t"')
    assert shell.runs_unknown_text
    assert inner.argv == ("ls",)


def test_the_scripts_of_a_wildcard_share_one_bound(tmp_path):
    for number in range(20):
        (tmp_path / f"{number}.sh").write_text("ls\n" * 1_500)
    found = commands('for s in *.sh; do sh "$s"; done; git push', tmp_path)
    assert found[0].runs_unknown_text
    assert found[-1].argv == ("git", "push")


def test_sourced_secrets_stay_out_of_the_reading(tmp_path):
    (tmp_path / ".env").write_text("export TOKEN=hunter2\n")
    assert "hunter2" not in repr(read('. ./.env; echo "$TOKEN" $(cat .env)', str(tmp_path), home="/h"))
    assert "hunter2" not in repr(read('eval "$(cat .env)"; echo "$TOKEN"', str(tmp_path), home="/h"))


@pytest.mark.parametrize(
    ("line", "runs"),
    [
        ("mise exec -- cxas push", True),
        ("mise x python@3.12 node@22 -- cxas push", True),
        ("mise exec -c 'cxas push'", True),
        ("mise exec -- echo cxas push", False),
        ("python .venv/bin/cxas push", True),
        ("python tools/cxas push", False),
        ("tmux new-session -d 'cxas push'", True),
        ("tmux new -d -s work bash -c 'cxas push'", True),
        ("tmux new -d -s 'cxas push'", False),
        ("npm run ship", True),
        ("npx run-p lint 'deploy:*'", True),
        ("npm-run-all -s lint -p deploy", True),
        ("run-s lint", False),
    ],
)
def test_tools_that_start_other_commands(line, runs, tmp_path):
    scripts = {"ship": "run-s lint deploy", "lint": "cxas lint", "deploy": "cxas push", "deploy:eu": "cxas push"}
    (tmp_path / "package.json").write_text(json.dumps({"scripts": scripts}))
    assert max(map(Pattern("cxas push").fits, commands(line, tmp_path))) == (Fit.YES if runs else Fit.NO)
