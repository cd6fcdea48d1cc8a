"""Seeded properties. The lines that are really run hold only builtins, a few wrappers and recording stubs."""

import os
import random
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from hookline.shell import Pattern, TooDeep, Unknown, files, read, workdir

LEAVES = [
    *("ok N", "no N", "ok N $v", 'ok N "$v" "${w:-d}"', "ok N {a,b}c", "'ok' N \\a $'b\\x41'", "ok N ${v%1} ${#v}"),
    *("v=N", "w='a N'", "v=$v$w", "v=", "c=no", "$c N", 'a=(N "$v"); ok "${a[@]}"', "set -- N x; shift; ok N $1"),
    *("true", "false", '[ "$v" = 1 ]', '[[ -z "$w" ]]', "break", "continue", "return", "exit 1", "cd sub", "cd $HOME"),
    *("env A=1 ok N", "command nice -n 1 no N", "echo N | xargs ok", "ok N >/dev/null", "export v", "unset w"),
]
FORMS = [
    *("A\nB", "A\nB", "{ A\n} && { B\n}", "{ A\n} || { B\n}", "{ A\n} && { B\n} || { C\n}", "{ A\n} | { B\n}"),
    *("( A\n)", "! { A\n}", "if A\nthen B\nelse C\nfi", "if A\nthen B\nfi", "for v in 1 2; do A\nB\ndone"),
    *("while A\ndo B\nbreak 9; done", "for ((i=0; i<2; i++)); do A\ndone", "case $v in 1) A\n;; *) B\n;; esac"),
    *("fN() { A\nB\n}; fN x", "fN() { local v=N; A\n}; fN", ': "$( A\n)"', "cat <( A\n)", "cat <<EN\n$( A\n)\nEN"),
    *("eval Q", "bash -c Q", "bash <<< Q", "echo Q > $HOME/sN; bash $HOME/sN", "( trap Q EXIT; A\n)"),
]


def build(rng, depth, in_loop=False):
    leaves = [leaf for leaf in LEAVES if not (in_loop and leaf == "continue")]  # It would make a `while` endless.
    form = rng.choice(FORMS if depth else leaves)
    in_loop = in_loop or form.startswith("while")
    number, text = str(rng.randrange(10**6)), ""
    for place, char in enumerate(form):
        alone = not form[place + 1 : place + 2].isalpha() and form[place + 1 : place + 2] != "="
        if depth and char in "ABCQ" and alone:
            inner = build(rng, rng.randrange(depth), in_loop)
            text += shlex.quote(inner) if char == "Q" else inner
        else:
            text += number if char == "N" else char
    return text


def covers(command, folder, argv):
    known = next((n for n, word in enumerate(command.argv) if isinstance(word, Unknown)), None)
    same_place = command.cwd is None or command.cwd == folder or not os.path.isdir(command.cwd)
    return same_place and command.argv[:known] == argv[:known]


@pytest.mark.skipif(not shutil.which("bash"), reason="bash is the oracle")
@pytest.mark.parametrize("seed", range(3))
def test_whatever_bash_runs_was_reported(seed, tmp_path):
    home, log = tmp_path.resolve(), tmp_path / "log"
    (home / "sub").mkdir()
    for name, status in (("ok", 0), ("no", 1)):
        record = f'IFS="|"; echo "$PWD|{name}|$*" >> "$HOME/log"'
        (home / name).write_text(f"#!/bin/sh\n{record}\nexit {status}\n")
        (home / name).chmod(0o755)
    rng, executed = random.Random(seed), 0
    env = {"PATH": f"{home}:{os.environ['PATH']}", "HOME": str(home)}
    for _ in range(200):
        line = "v=1 w= c=ok\n" + "\n".join(build(rng, 3) for _ in range(3)) + "\nok end $v $w"
        reading = read(line, str(home), home=str(home))
        assert reading.error is None, line
        log.write_text("")
        subprocess.run(["bash", "-c", line], cwd=home, env=env, input=b"", capture_output=True, timeout=20)
        for row in log.read_text().splitlines():
            folder, *argv = row.split("|")
            executed += 1
            assert any(covers(command, folder, tuple(argv)) for command in reading.commands), (row, line)
    assert executed > 200


@pytest.mark.parametrize("seed", range(3))
def test_arbitrary_text_never_crashes(seed, tmp_path):
    rng, pattern = random.Random(seed), Pattern("git push -f")
    lines = Path(__file__).with_name("lines.txt").read_text(encoding="utf-8").replace("⏎", "\r").split("\n")
    noise = [*"'\"`\\$(){}[]<>|&;#=*~!-\n\t \0\1²é\ud800", "$(", "${", "<<", "((", "''", " tar ", " cp ", " -"]
    for _ in range(4000):
        text = rng.choice(lines)[2:].replace("\r", "\n")
        for _ in range(rng.randrange(1, 5)):
            at = rng.randrange(len(text) + 1)
            added = rng.choice(noise) if rng.random() < 0.7 else rng.choice(lines)[rng.randrange(2, 20) :]
            text = text[:at] + added + text[at + rng.choice((0, 0, 1, 5)) :]
        try:
            reading = read(text, str(tmp_path), home="/h")
        except TooDeep:
            continue
        for command in reading.commands:
            assert "\0" not in "".join(command.argv), text
            pattern.fits(command), files(command), workdir(command), command.bare
