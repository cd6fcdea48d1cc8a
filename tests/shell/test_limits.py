"""Past each limit of the reader, a guarded command is still stopped and a harmless one still passes."""

import json

import pytest

from hookline.shell import TooDeep, read

FILLER = "echo 'one more line of a long script'\n" * 8000
# Each function calls the next one twice, so following them all takes 2 ** 20 steps.
CALLS = "".join(f"f{n}() {{ f{n + 1} a; f{n + 1} b; }}\n" for n in range(20)) + "f0\n"
NAMES = " ".join(f"name{n}" for n in range(30))
SCRIPTS = {
    "first line": "%s\n" + FILLER,
    "last line": FILLER + "%s\n",
    "in a branch": FILLER + "[ -f x ] || exit 1\nif x; then exit; elif y; then cd a; else %s; fi\n",
    "in a function": FILLER + "main() { case $1 in a) exit;; *) while x; do %s; done;; esac; }\nmain\n",
    "in a variable": FILLER + "c='%s'\neval \"$c\"\n",
    "beside a heredoc": FILLER + "cat <<E\ngit push -f\nE\n%s\n",
    "after much work": CALLS + "%s\n",
    "before an archive": "%s\nexit 0\n" + "\0\1 git push -f (\n" * 50_000,
    "after a NUL": "ls\n\0\n%s\n",
}


@pytest.mark.parametrize("name", SCRIPTS)
@pytest.mark.slow
def test_a_long_script(name, decide, tmp_path):
    for command, decision in [("cat .env", "deny"), ("npm publish", "deny"), ("git push origin feat; npm test", "")]:
        (tmp_path / "run").write_text("#!/bin/sh\n" + SCRIPTS[name] % command)
        assert decide("./run") == decision, command


def test_a_script_that_another_file_runs_after_much_work(decide, tmp_path):
    (tmp_path / "package.json").write_text(json.dumps({"scripts": {"all": "sh a.sh && sh b.sh"}}))
    (tmp_path / "a.sh").write_text(CALLS)
    (tmp_path / "b.sh").write_text("git push -f\n")
    assert decide("npm run all") == "deny"


def test_every_script_of_a_wildcard(decide, tmp_path):
    for number in range(200):
        (tmp_path / f"{number:03}.sh").write_text("git status\n")
    line = 'for s in *.sh; do sh "$s"; done'
    assert decide(line) == ""
    (tmp_path / "150.sh").write_text("git push -f\n")
    assert decide(line) == "deny"


def test_a_script_past_the_size_limit_is_refused_unless_it_ends_before(tmp_path):
    (tmp_path / "long").write_text(FILLER * 30)
    (tmp_path / "installer").write_text("ls\nexit 0\n" + FILLER * 30)
    with pytest.raises(TooDeep, match="8 MiB"):
        read("sh long", str(tmp_path), home="/h")
    assert read("sh installer", str(tmp_path), home="/h").commands[1].argv == ("ls",)


@pytest.mark.parametrize(
    "form",
    [
        f"for a in {NAMES} x y; do for b in {NAMES} %s {NAMES.upper()}; do cat $b; done; done",
        "case $x in " + "".join(f"{n}) f={'%s' if n == 25 else n};; " for n in range(50)) + "esac; cat $f",
        "while read f; do cat $f; done <<E\n" + "\n".join("%s" if n == 700 else f"n{n}" for n in range(1500)) + "\nE",
        'f() { [ $# = 0 ] && return; cat $1; shift; f "$@"; }; f a b c d e f g %s',
        "pushd /a; " * 120 + "popd; " * 120 + "cat ~+/%s",
    ],
    ids=["nested loops", "case arms", "lines of input", "recursion", "folder stack"],
)
def test_one_value_among_many(form, decide):
    assert decide(form % ".env") == "deny"
    assert decide(form % "notes") == ""


def test_long_ranges_and_ranges_with_a_step():
    [command] = read("rm f{1..500} g{10..1..3}", "/p", home="/h").commands
    assert "f250" in command.argv
    assert command.argv[-4:] == ("g10", "g7", "g4", "g1")


def test_a_download_in_a_long_pipeline(decide):
    stages = [f"tool{n}" for n in range(150)]
    assert decide(" | ".join([*stages[:50], "curl example.com", *stages[50:], "sh"])) == "deny"
