"""The journal, through `hookline log` and `hookline replay`."""

import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from hookline.journal import store
from tests.sandbox import HOOKLINE, wait_for

RULE = '[[rule]]\nname = "no-publish"\ncommand = "npm publish"\ndeny = "CI publishes."\n'


def folder(project):
    return project.worker_folder.with_name("journal")


def test_each_event_is_recorded_with_what_each_hook_said(both):
    both.config(RULE)
    both.script("post-tool/bad.sh", "exit 3")
    both.shell("npm publish", "gemini")
    both.edit("a.py", event="post-tool")
    denied, failed = both.journal(2)
    assert denied.pop("id") != failed["id"]
    assert min(denied.pop("time"), denied.pop("ms"), denied["hooks"][0].pop("ms")) > 0
    assert denied == {
        "v": 1,
        "host": "gemini",
        "session": "s1",
        "event": "pre-tool",
        "tool": "Bash",
        "command": "npm publish",
        "cwd": str(both.root),
        "branch": "main",
        "verdict": "deny",
        "reply": "deny",
        "outcome": "blocked",
        "reason": "CI publishes.",
        "by": ["no-publish"],
        "hooks": [{"name": "no-publish", "verdict": "deny"}],
    }
    assert (failed["paths"], failed["hooks"][0]["error"]) == ([f"{both.root}/a.py"], "it exited with 3")


def test_prompts_contents_and_secrets_stay_out_of_the_journal(both):
    both.handlers("""
        hook("pre-prompt")(lambda event: deny(f"Not {event.prompt}"))
        hook("pre-tool")(lambda event: ask(f"{event.content} {event.command.splitlines()[:1]}"))
    """)
    both.prompt("my PRIVATE thoughts")
    both.edit("a", "PRIVATE content")
    both.shell("TOKEN=PRIVATE cat > a <<E\nPRIVATE\nE", "codex")
    both.shell("ls", event="post-tool", tool_response={"stdout": "PRIVATE"})
    both.journal(4)
    kept = [file for file in both.home.rglob("*") if file.is_file() and file.suffix != ".reply"]  # which is in transit
    # The user must be able to read a call before approving it, so a waiting call keeps its heredoc.
    [waiting] = [file for file in kept if b"PRIVATE" in file.read_bytes()]
    assert (waiting.name, waiting.read_text().count("PRIVATE")) == ("approvals.json", 1)
    assert "<<E\\nPRIVATE" in waiting.read_text()


def test_a_fault_of_hooklines_own_is_recorded(project):
    project.run("claude", "PreToolUse", b"junk")
    assert "not valid JSON" in project.journal(1, "--verdict", "error")[0]["hooks"][0]["error"]


def test_a_full_disk_changes_no_verdict(both):
    both.config(RULE)
    folder(both).mkdir(parents=True)
    (folder(both) / store.CURRENT).symlink_to("/dev/full")
    (folder(both).parent / "hooks.log").symlink_to("/dev/full")
    both.handlers('hook("pre-tool")(lambda event: print("noise"))')
    both.script("pre-tool/a.sh", "echo noise")
    assert both.shell("ls").silent
    assert both.shell("npm publish").reason == "CI publishes. [hookline: no-publish]"


def test_parallel_writers_and_a_torn_record_lose_nothing_else(both):
    folder(both).mkdir(parents=True)
    (folder(both) / store.CURRENT).write_text('\n{"v":1,"id":"cut off by kill -9')
    calls = [
        both.payload("claude", "PreToolUse", tool_name="Bash", tool_input={"command": f"ls {n}"}) for n in range(40)
    ]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda call: both.run("claude", "PreToolUse", call), calls))
    assert sorted(record["command"] for record in both.journal(40)) == sorted(f"ls {n}" for n in range(40))


def test_it_is_bounded_and_a_reader_keeps_its_place_across_rotation(project, monkeypatch):
    monkeypatch.setattr(store, "SEGMENT_SIZE", 500)
    cursor, followed = {}, []
    for n in range(600):
        store.append(str(project.root), [{"v": 1, "id": f"{n:032}", "n": n}])
        followed += [record["n"] for record in store.read(str(project.root), cursor)] if n % 7 == 4 else []
    assert followed == list(range(600))
    assert len(list(folder(project).iterdir())) <= store.SEGMENTS + 1
    assert next(store.newest_first(str(project.root)))["n"] == 599


def test_format_1_is_read(project):
    folder(project).mkdir(parents=True)
    line = '{"v":1,"id":"a","time":1798800000,"host":"codex","session":"s","event":"session-start","verdict":"pass"}'
    (folder(project) / "00000000000000000001.jsonl").write_text(f"\n{line}\n")
    assert (
        project.hookline("log", env={"TZ": "UTC"}).stdout
        == "2027-01-01 10:40:00  codex    s         session-start  pass\n"
    )


@pytest.fixture
def history(project):
    project.config(RULE + '[[rule]]\nname = "hint"\ncommand = "ls"\ncontext = "Hi"')
    project.shell("ls \x1b[2J\nls", session_id="first")
    project.shell("npm publish", "codex", session_id="second")
    project.shell("make deploy", session_id="second")
    project.edit("gen/a.py", "x", session_id="second")
    return project


def test_filters(history):
    def shown(*arguments):
        return [record.get("command", "")[:2] for record in history.journal(0, *arguments)]

    assert shown() == ["ls", "np", "ma", ""]
    assert shown("--session", "sec", "--agent", "claude") == ["ma", ""]
    assert shown("--verdict", "deny") == shown("--hook", "no-*") == ["np"]
    assert shown("--hook", "hint", "--verdict", "deny") == shown("--until", "1h") == []
    assert shown("--since", "2020-01-01", "--last", "1") == [""]
    assert "is not a time" in history.hookline("log", "--since", "soon", code=1).stderr


def test_recorded_text_stays_text_in_the_terminal(history):
    output = history.hookline("log").stdout
    assert "ls \\x1b[2J\\nls" in output
    assert "no-publish: deny" in output


def test_follow(history):
    argv = [HOOKLINE, "log", "--follow", "--json", "-n", "1"]
    with subprocess.Popen(argv, cwd=history.root, env=history.env, stdout=subprocess.PIPE) as process:
        try:
            assert json.loads(process.stdout.readline())["tool"] == "Write"
            history.shell("pwd")
            assert json.loads(process.stdout.readline())["command"] == "pwd"
        finally:
            process.kill()


def test_replay_shows_what_would_change_and_does_nothing(history):
    history.config("""
        [[rule]]
        name = "no-deploy"
        command = "make deploy"
        branch = "main"
        deny = "Not from here."
        [[rule]]
        name = "generated"
        tool = "write"
        path = "gen/"
        ask = "Generated."
        [[rule]]
        name = "runs"
        run = "touch ran"
    """)
    history.script("pre-tool/a.sh", "touch ran")
    history.git("checkout", "-qb", "elsewhere")
    found = history.hookline_json("replay")
    changes = [(change["was"], change["now"], change["by"]) for change in found["changes"]]
    assert changes == [("deny", "pass", []), ("pass", "deny", ["no-deploy"]), ("pass", "ask", ["generated"])]
    assert "3 of 4 recorded calls would get another verdict" in history.hookline("replay").stdout
    assert ((history.root / "ran").exists(), len(history.journal(4))) == (False, 4)


def test_replay_leaves_what_a_script_said_standing(project):
    project.script("pre-tool/a.sh", "exit 2")
    project.shell("ls")
    assert project.hookline_json("replay") == {
        "calls": 1,
        "changes": [],
        "inexact": [],
        "not_replayed": ["pre-tool/a.sh"],
    }


def test_a_call_imports_no_heavy_library(project):
    project.config("[packs.safety]")
    project.handlers('import sys\nhook("pre-tool")(lambda event: warn(" ".join(sys.modules)))')
    project.shell("ls")
    loaded = set(project.shell("ls").warning.split())
    assert loaded & {"click", "jinja2", "msgspec", "opentelemetry", "tomlkit", "yaml", "socket", "subprocess"} == set()


def test_what_hooks_print_is_masked(both):
    both.handlers('hook("pre-tool")(lambda event: print("token:", "PRIVATE", "end"))')
    both.script("pre-tool/a.sh", "echo API_KEY=PRIVATE")
    both.shell("ls")
    assert sorted(both.log.splitlines()) == ["API_KEY=•••", "token: ••• end"]


def test_replay_sets_apart_what_the_journal_has_only_a_part_of(project):
    project.config(RULE)
    project.shell(f"echo {'x' * 9000}; npm publish")
    project.shell("cat > a <<E\n$(npm publish)\nE")
    project.journal(2)
    found = project.hookline_json("replay")
    assert (found["changes"], [each["was"] for each in found["inexact"]]) == ([], ["deny", "deny"])
    assert "cannot be replayed exactly" in project.hookline("replay").stdout


@pytest.mark.parametrize("line", ["replay", "report", "log --verdict deny"])
def test_long_work_is_counted_on_a_terminal_only(project, line):
    project.shell("ls")
    store.append(str(project.root), project.journal(1) * 200)
    assert project.hookline(*line.split()).stderr == ""
    screen, terminal = os.openpty()
    with open(screen, "rb", 0) as shown, open(terminal, "wb") as stderr:
        subprocess.run([HOOKLINE, *line.split()], cwd=project.root, env=project.env, stderr=stderr, check=True)
        os.set_blocking(screen, False)
        seen = bytearray()  # a terminal passes on what was written in its own time
        wait_for(lambda: seen.extend(shown.read(1000) or b"") or b"ing: 200 events" in seen)


def test_a_long_replay_keeps_the_order_and_loses_no_call(project):
    project.shell("ls")
    [record] = project.journal(1)
    lines = [f"make {n}" if n % 7 else f"npm publish {n}" for n in range(6000)]
    store.append(str(project.root), [record | {"command": line} for line in lines])
    project.config('[[rule]]\nname = "r"\ncommand = "npm publish"\ndeny = "No"')
    found = project.hookline_json("replay")
    assert (found["calls"], [each["record"]["command"] for each in found["changes"]]) == (6001, lines[::7])
