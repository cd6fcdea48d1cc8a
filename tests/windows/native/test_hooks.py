"""Each kind of hook, and what Windows does in its own way: processes, code pages and files."""

import json
import subprocess
import sys

import pytest

from hookline.base import store as stores
from hookline.journal import store as journal
from tests.sandbox import is_running, wait_for

# Python that starts a program through one that ends at once, notes its id, and hangs.
LEAVES_AN_ORPHAN = """
import subprocess, sys, time
start = "import subprocess, sys; print(subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(300)']).pid)"
subprocess.run([sys.executable, "-c", start], stdout=open("orphan", "w"))
time.sleep(300)
"""


def script(project, name, text):
    project.write(f".hookline/hooks/{name}", text.replace("\n", "\r\n").encode())


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("import re; re.match('(a*)*$', 'a' * 60 + 'b')", "timed out after 1 s"),
        ("import os; os._exit(7)", "ended Python with status 7"),
    ],
)
def test_a_lost_handler_denies_and_the_others_run_once(project, body, cause):
    project.handlers(f"""
        @hook("pre-tool")
        def first(event):
            open("ran", "a").write("x")
            return context("FIRST")

        @hook("pre-tool", timeout=1)
        def second(event):
            {body}
    """)
    reply = project.shell("make")
    assert (reply.decision, project.read("ran")) == ("deny", "x")
    assert cause in reply.reason
    assert "FIRST" in reply.context


@pytest.mark.parametrize("kind", ["handler", "script"])
def test_a_timeout_ends_all_that_the_hook_started(project, kind):
    if kind == "script":
        script(project, "pre-tool/slow.py", LEAVES_AN_ORPHAN)
        project.config('[hook."pre-tool/slow.py"]\ntimeout = 8\n')
    else:
        project.handlers(f'@hook("pre-tool", timeout=8)\ndef slow(event): exec({LEAVES_AN_ORPHAN!r})')
    assert "timed out" in project.shell("make").reason
    wait_for(lambda: not is_running(project.read("orphan")))


def test_text_is_utf8_whatever_the_code_page(project):
    project.write("note.txt", "née 完了".encode())
    project.handlers("""
        @hook("pre-prompt")
        def f(event):
            print("printed 完了")
            return context(open("note.txt").read() + event.prompt)
    """)
    payload = json.dumps(project.payload("claude", "UserPromptSubmit", prompt=" ü\r\n\x1a."), ensure_ascii=False)
    reply = project.run("claude", "UserPromptSubmit", payload.encode("utf-8-sig"))
    assert reply.context == "née 完了 ü\r\n\x1a."
    assert reply.stdout.isascii()
    assert "printed 完了" in project.log


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.ps1", "$call = $input | ConvertFrom-Json\n[Console]::Error.Write($call.tool_input.command)\nexit 2\n"),
        ("100%PATH% & b.cmd", "@echo off\necho make it 1>&2\nexit /b 2\n"),
        (
            "c",
            "#!/usr/bin/env python3\nimport json, sys\nprint(json.load(sys.stdin)['tool_input']['command'])\nexit(2)",
        ),
    ],
    ids=["ps1", "cmd", "shebang"],
)
def test_a_script_denies(project, name, text):
    script(project, f"pre-tool/{name}", text)
    line = "make it" if name.endswith(".cmd") else "make 完了"  # Wine's cmd reads a file in one code page only
    assert project.shell(line).reason.startswith(f"{line} [hookline")


def test_a_script_may_leave_a_large_payload_unread_and_print_much(project):
    script(project, "pre-tool/a.py", "import sys\nsys.stdout.write('x' * 300_000)\nsys.stderr.write('no')\nexit(2)")
    assert project.edit("big", "y" * 2_000_000).reason.startswith("no [hookline")


def test_a_shell_script_fails_with_advice_where_there_is_no_git_bash(project):
    project.script("pre-tool/a.sh", "exit 0")
    reply = project.shell("make")
    assert reply.decision == "deny"
    assert "Install Git for Windows" in reply.reason


def test_a_shell_script_goes_to_the_bash_beside_git(project):
    """Git Bash does not run under Wine. A program that prints its arguments stands in for it."""
    from pip._vendor.distlib.scripts import ScriptMaker

    project.write("../Git/cmd/git.exe", "")
    project.write("../Git/bin/show.py", "import sys\ndef main(): print(sys.argv[1:], file=sys.stderr); return 2")
    maker = ScriptMaker(None, str(project.base / "Git/bin"))
    maker.make("bash = show:main")
    file = project.script("pre-tool/a b.sh", "exit 0")
    env = {"PATH": str(project.base / "Git/cmd"), "PYTHONPATH": str(project.base / "Git/bin")}
    assert project.shell("make", options={"env": env}).reason.startswith(str([str(file)]))


def test_a_script_exports_variables(project):
    script(project, "session-start/a.ps1", "'STAGE=tést' | Out-File -Encoding unicode $env:HOOKLINE_ENV_FILE")
    project.handlers('import os\n@hook("pre-prompt")\ndef f(event): return context(os.environ["STAGE"])')
    assert not project.event("SessionStart", source="startup").warning
    assert project.prompt().context == "tést"


def test_a_run_rule_needs_a_shell_only_for_shell_syntax(project):
    project.write("tools/lint.cmd", b"@echo off\r\necho bad: %1 %2 1>&2\r\nexit /b 1\r\n")
    rule = '[[rule]]\nname = "lint"\non = "pre-tool"\npath = "*.py"\nrun = "{}"\n'
    project.config(rule.format("lint --strict {paths}"))
    env = {"PATH": str(project.root / "tools")}
    reason = project.edit("a & echo %OS%.py", options={"env": env}).reason
    assert "bad: --strict " in reason
    assert 'a & echo %OS%.py"' in reason
    project.config(rule.format("lint {paths} | sort"))
    assert "Install Git for Windows" in project.edit("a.py", options={"env": env}).reason


def test_background_hooks_outlive_the_call_and_report_later(project):
    project.handlers("""
        import os, time

        @hook("post-tool", command="make", background=True)
        def slow(event):
            while not os.path.exists("go"):
                time.sleep(0.05)
            return context(f"BUILT {event.matched_commands[0].argv[1]}")

        @hook("post-tool", background=True)
        def crashes(event):
            os._exit(5)
    """)
    assert project.shell("cd . && make docs", event="post-tool", tool_response={}).silent
    project.write("go", "")
    said = []

    def heard():
        reply = project.prompt()
        said.append(reply.context + reply.warning)
        return "BUILT docs" in str(said) and "status 5" in str(said)

    wait_for(heard, 120)


def test_off_stops_a_background_hook(project):
    project.handlers("""
        import os, time

        @hook("pre-prompt", background=True, timeout=300)
        def slow(event):
            open("pid", "w").write(str(os.getpid()))
            time.sleep(300)
    """)
    project.prompt()
    pid = wait_for(lambda: (project.root / "pid").exists() and project.read("pid"), 120)
    project.hookline("off")
    wait_for(lambda: not is_running(pid))


def test_the_end_of_a_session_outlives_the_call(project):
    project.handlers("""
        import os, time

        @hook("session-end")
        def last(event):
            while not os.path.exists("go"):
                time.sleep(0.05)
            open(f"ended-{event.source}", "w").close()
    """)
    assert project.event("SessionEnd", reason="logout").silent
    project.write("go", "")
    wait_for((project.root / "ended-logout").exists, 120)


def test_processes_lose_no_change_to_the_state_or_the_journal(project):
    work = """
import os
from hookline.base.store import project_state
from hookline.journal import store
store.SEGMENT_SIZE = 3000
for n in range(40):
    with project_state(".", "count").edit() as data:
        data["n"] = data.get("n", 0) + 1
    project_state(".", "count").read()
    store.append(os.getcwd(), [{"v": 1, "id": f"{os.getpid()}-{n}", "time": 1, "event": "pre-tool"}])
"""
    processes = [subprocess.Popen([sys.executable, "-c", work], cwd=project.root, env=project.env) for _ in range(3)]
    assert [process.wait() for process in processes] == [0, 0, 0]
    assert stores.project_state(project.root, "count").read() == {"n": 120}
    assert len({record["id"] for record in journal.read(str(project.root))}) == 120
