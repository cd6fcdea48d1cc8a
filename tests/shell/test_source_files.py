"""The commands that Python and JavaScript files start. The files are only read."""

import json
import textwrap

import pytest

from hookline import shell
from hookline.testing import event, fire

PUSH = "git push -f"
IMPORTS = {
    "py": "import argparse, os, shlex, shutil, subprocess, sys\nfrom pathlib import Path\n",
    "js": "const cp = require('child_process');\nconst {execSync, spawnSync} = cp;\n",
}


def outcome(folder, line, wanted=PUSH):
    """Whether the line surely runs the command, may run it, or does not."""
    reading = shell.read(line, str(folder), home="/home/user")
    for result, commands in ("runs", reading.commands), ("may", reading.guesses):
        if any(" ".join(command.argv) == wanted for command in commands):
            return result
    return "no"


def check(folder, suffix, programs):
    found = {}
    for program in programs:
        (folder / f"tool.{suffix}").write_text(IMPORTS[suffix] + textwrap.dedent(program))
        found[program] = outcome(folder, f"{'python' if suffix == 'py' else 'node'} tool.{suffix}")
    assert found == programs


def test_python_values_and_helpers(tmp_path):
    programs = [
        "subprocess.run(['git', 'push', '-f'])",
        "flag = '-f'\nos.system(f'git push {flag}')",
        "os.system('git push %s' % '-f')",
        "os.system('git {} {flag}'.format('push', flag='-f'))",
        "line = ['git']\nline += ['push']\nline.append('-f')\nsubprocess.call(line)",
        "def git(*words):\n    return subprocess.run(['git', *words])\ndef main():\n    git('push', '-f')\n"
        "if __name__ == '__main__':\n    sys.exit(main())",
        "def sh(line, check=True):\n    subprocess.run(shlex.split(line))\n"
        "for step in ['ls', 'git push -f']:\n    sh(step)",
        "git = shutil.which('git') or 'git'\nsubprocess.run([git, 'push', '-f'])",
        "class Base:\n    def sh(self, line):\n        os.system(line)\nclass Job(Base):\n    def go(self):\n"
        "        self.sh('git push -f')\nJob().go()",
        "if os.system('make test'):\n    sys.exit(1)\ntry:\n    os.system('git push -f')\nexcept OSError:\n    pass",
        "import asyncio\nasync def main():\n    await asyncio.create_subprocess_exec('git', 'push', '-f')\n"
        "asyncio.run(main())",
    ]
    check(tmp_path, "py", dict.fromkeys(programs, "runs"))


def test_python_that_may_not_run(tmp_path):
    push = "os.system('git push -f')"
    may = [
        f"if os.environ.get('CI'):\n    {push}",
        f"def main():\n    if input():\n        return\n    {push}\nmain()",
        "line = ['git', 'push']\nif input():\n    line.append('-f')\nsubprocess.run(line)",
        f"import click\n@click.command()\ndef ship():\n    {push}",
        f"def ship():\n    {push}\nimport atexit\natexit.register(ship)",
        f"def ship():\n    {push}\nglobals()[input()]()",
        f"force = False\ndef ask():\n    global force\n    force = True\nask()\nif force:\n    {push}",
        f"found = []\nfill(found)\nif found:\n    {push}",
        f"options = {{'force': False}}\noptions['force'] = True\nif options['force']:\n    {push}",
        f"options = {{'force': False}}\nfill(options)\nif options['force']:\n    {push}",
        f"force = False\nwhile input():\n    if force:\n        {push}\n    force = True",
    ]
    no = [f"def unused():\n    {push}", f"# {push}\nprint('git push -f')", f"DRY = True\nif not DRY:\n    {push}"]
    check(tmp_path, "py", dict.fromkeys(may, "may") | dict.fromkeys(no, "no"))


@pytest.mark.parametrize(
    "ending",
    [
        "args = parser.parse_args()\nif args.command == 'ship':\n    ship(args)",
        "parser.set_defaults(run=print)\nshipping.set_defaults(run=ship)\nargs = parser.parse_args()\nargs.run(args)",
    ],
    ids=["if", "set_defaults"],
)
def test_the_arguments_choose_the_branch(tmp_path, ending):
    program = """
        def ship(args):
            if not args.dry_run:
                subprocess.run(["git", "push", *(["-f"] if args.force else [])])
        parser = argparse.ArgumentParser()
        commands = parser.add_subparsers(dest="command")
        commands.add_parser("show")
        shipping = commands.add_parser("ship")
        shipping.add_argument("--force", action="store_true")
        shipping.add_argument("--dry-run", action="store_true")
    """
    (tmp_path / "tool.py").write_text(IMPORTS["py"] + textwrap.dedent(program) + ending)
    expected = {"ship --force": "runs", "ship $FLAGS": "may", "$ACTION": "may"}
    expected |= dict.fromkeys(["show", "ship", "ship --force --dry-run", "ship --force --help"], "no")
    assert {words: outcome(tmp_path, f"python tool.py {words}") for words in expected} == expected


def test_javascript(tmp_path):
    runs = [
        "execSync('git push -f', {stdio: 'inherit'})",
        "const flag = '-f'\ncp.execSync(`git push ${flag}`)",
        "const words = ['push']\nwords.push('-f')\nspawnSync('git', words)",
        "const sh = (line) => execSync(line)\nsh('ls')\nsh('git push ' + '-f')",
        "function git(...words) { return spawnSync('git', words) }\nasync function main() {\n"
        "  try { git('push', '-f') } catch (error) { process.exit(1) }\n}\nmain()",
        "const quote = /['\"]/g\nexecSync('git push -f')",
    ]
    may = [
        "if (process.env.CI) execSync('git push -f')",
        "if (process.env.CI)\n  execSync('git push -f')",
        "if (a) { b() } else { execSync('git push -f') }",
        "function ship() { execSync('git push -f') }\nprogram.action(ship)",
        "let line = 'git push -f'\nif (a) line = 'ls'\nexecSync(line)",
        "for (const line of ['ls', 'git push -f']) execSync(line)",
        "const sh = line => execSync(line);\n['ls', 'git push -f'].forEach(step => sh(step))",
    ]
    no = ["/* execSync('git push -f') */", "console.log('git push -f')", "/x/.exec('git push -f')"]
    check(tmp_path, "js", dict.fromkeys(runs, "runs") | dict.fromkeys(may, "may") | dict.fromkeys(no, "no"))


def test_however_the_file_is_started_and_saved(tmp_path):
    files = {
        "tools/ship.py": "\ufefffrom helpers import sh\r\nsh('git push -f')\r\n",
        "tools/helpers.py": "import os\ndef sh(line):\n    os.system(line)\nif __name__ == '__main__':\n    sh('ls')",
        "tools/outer.py": IMPORTS["py"] + "subprocess.run([sys.executable, Path(__file__).parent / 'ship.py'])",
        "tools/again.py": IMPORTS["py"] + "os.system('python tools/again.py')\nos.system('git push -f')",
        "tools/ship": "#!/usr/bin/env python3\nimport os\nos.system('git push -f')",
        "tools/ship.mjs": "import {sh} from './helpers.mjs'\nsh('git push -f')",
        "tools/helpers.mjs": "import {execSync} from 'node:child_process'\nexport function sh(line) { execSync(line) }",
        "package.json": json.dumps({"scripts": {"ship": "node tools/ship.mjs"}}),
    }
    (tmp_path / "tools").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_bytes(text.encode())
    lines = ["cd tools && python3 -u ship.py", "uv run tools/ship.py", "python -m tools.ship", "./tools/ship"]
    lines += ["python tools/outer.py", "python tools/again.py", "npm run ship"]
    assert {line: outcome(tmp_path, line) for line in lines} == dict.fromkeys(lines, "runs")


@pytest.mark.parametrize(
    "padding",
    ["# padding\n" * 30_000, "def f():\n" + "    f(); f()\n" * 30 + "f()\n", "x = " + "1 + " * 900 + "1\n"],
    ids=["long", "recursive", "deep"],
)
def test_past_a_limit_a_literal_call_is_still_found(tmp_path, padding):
    (tmp_path / "tool.py").write_text(f"import subprocess\n{padding}subprocess.run(['git', 'push', '-f'])\n")
    assert outcome(tmp_path, "python tool.py") != "no"


def test_a_script_meets_every_guard(project):
    project.config('[packs.safety]\n[[rule]]\nname = "prod"\npath = "config/prod.yaml"\ndeny = "No"')
    programs = {
        "os.system('git push -f')": "deny",
        "if input():\n    os.system('git push -f')": "ask",
        "subprocess.run(['rm', 'prod.yaml'], cwd='config')": "deny",
        "subprocess.run(['git', 'status'])": "",
        "subprocess.run(['rm', '-rf', Path(__file__).parent / 'build'])": "",
        "subprocess.run(['rm', '-rf', make_scratch_folder()])": "",
        "os.system(f'rm -rf {make_scratch_folder()}/out')": "",
    }
    found = {}
    for program in programs:
        project.write("tool.py", IMPORTS["py"] + program)
        found[program] = fire(event(shell="python tool.py", project_dir=project.root)).decision
    assert found == programs


def test_only_a_file_of_settings_gives_values(tmp_path):
    for name in "gecx-config.json", "token.json":
        (tmp_path / name).write_text('\ufeff{"id": "a", "place": "us", "none": null}')
    known = [
        "$(jq -r .place gecx-config.json)/$(cat gecx-config.json | jq -r '.id')",
        "$(jq -r '\"\\(.place)/\\(.id)\"' < gecx-config.json)",
        '$(jq -er \'(.none // "us") + "/" + .id\' gecx-config.json)',
        "us/$(python3 -c \"import json; print(json.load(open('gecx-config.json'))['id'])\")",
    ]
    unknown = [
        "us/$(jq -r .id token.json)",
        "us/$(jq .id gecx-config.json)",
        "us/$(jq -r '.id | ascii_upcase' gecx-config.json)",
    ]
    found = {word: outcome(tmp_path, f'X={word}; touch "$X"', "touch us/a") for word in known + unknown}
    assert found == dict.fromkeys(known, "runs") | dict.fromkeys(unknown, "no")
    assert outcome(tmp_path, f"sed -i s/a/b/ gecx-config.json; touch {known[0]}", "touch us/a") == "no"
