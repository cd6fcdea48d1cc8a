import json
import os
import shutil
import time
from types import SimpleNamespace

import pytest

from hookline import testing
from tests.sandbox import is_running, wait_for

DENY = '{"hookSpecificOutput": {"permissionDecision": "deny", "permissionDecisionReason": "No"}}'


@pytest.mark.parametrize(
    ("body", "decision", "reason"),
    [
        ("echo chatter", "", ""),
        ("cat", "", ""),
        ("echo '{}'", "", ""),
        ("echo No >&2; exit 2", "deny", "No [hookline: pre-tool/a.sh]"),
        ("exit 2", "deny", "The hook gave no reason."),
        (f"echo Welcome; echo '{DENY}'", "deny", "No ["),
        (f"printf Welcome; echo '{DENY}'", "deny", "No ["),
        (f"echo '{{\"a\": 1}}'; echo '{json.dumps(json.loads(DENY), indent=2)}'", "deny", "No ["),
        ("""echo '{"decision": "block", "reason": "No"}'""", "deny", "No ["),
        ("""echo '{"continue": false, "stopReason": "No"}'""", "deny", "No ["),
        (f"echo '{DENY.replace('deny', 'ask')}'", "ask", "No ["),
        (f"echo '{DENY.replace('deny', 'allow')}'", "allow", "No ["),
        (f"echo '{DENY.replace('deny', 'refuse')}'", "deny", '"refuse", which is not deny'),
        (f"echo '{DENY[:-2]}'", "deny", "its reply is not valid JSON"),
        (f"echo '{DENY}'; echo Bye", "deny", "is not the last thing"),
        ("echo Oops >&2; exit 1", "deny", "failed: it exited with 1: Oops"),
        ("no-such-program", "deny", "it exited with 127"),
        ("kill -9 $$", "deny", "killed by signal 9"),
        ("yes", "deny", "more than 8 MiB"),
    ],
)
def test_what_a_scripts_ending_means(both, body, decision, reason):
    both.script("pre-tool/a.sh", body)
    reply = both.shell("ls")
    assert (reply.decision, reason in reply.reason) == (decision, True), reply


def test_stdout_is_context_only_where_that_is_promised_and_stderr_is_for_the_user(both):
    for event in "session-start", "pre-prompt", "post-tool":
        both.script(f"{event}/a.sh", f"echo Out of {event}; echo Err >&2")
    assert (both.event("SessionStart").context, both.prompt().context) == ("Out of session-start", "Out of pre-prompt")
    reply = both.shell("ls", event="post-tool")
    assert (reply.context, reply.warning) == ("", "Err")
    assert "Out of post-tool" in both.log


def test_updated_input_replaces_the_input_in_the_agents_own_terms(both):
    both.script("pre-tool/a.sh", """echo '{"hookSpecificOutput": {"updatedInput": {"command": "ls -a"}}}'""")
    reply = both.tool("run_shell_command", {"command": "ls", "dir_path": "src", "description": "x"}, "gemini")
    assert reply.input == {"command": "ls -a", "dir_path": "src"}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.sh", "#!/bin/bash\nif true; then\n"),
        ("a.sh", "#!/bin/sh\nset -u\necho $NOT_SET\n"),
        ("a.py", "import argparse; p = argparse.ArgumentParser(); p.add_argument('x'); p.parse_args()"),
    ],
)
def test_an_accidental_exit_2_does_not_block_prompts(project, name, text):
    project.write(f".hookline/hooks/pre-prompt/{name}", text)
    reply = project.prompt()
    assert (reply.decision, "failed: it exited with 2" in reply.warning) == ("", True)


def test_a_script_is_spoken_to_in_claudes_terms(both):
    both.record("pre-tool")
    both.script("pre-tool/env.sh", 'pwd > seen; env | grep -E "^(HOOKLINE_[^W]|SX_)" | sort >> seen')
    both.tool("run_shell_command", {"command": "cat é.txt", "dir_path": "src"}, "gemini")
    [told] = both.recorded()
    assert told.pop("raw")["tool_name"] == "run_shell_command"
    assert told == {
        "hook_event_name": "PreToolUse",
        "session_id": "s1",
        "transcript_path": "",
        "cwd": f"{both.root}/src",
        "tool_name": "Bash",
        "tool_input": {"command": "cat é.txt"},
        "tool_use_id": "",
        "event": "pre-tool",
        "host": "gemini",
        "project_dir": str(both.root),
        "tool_kind": "shell",
        "commands": [{"argv": ["cat", "é.txt"], "cwd": f"{both.root}/src"}],
        "paths": [f"{both.root}/src/é.txt"],
        "urls": [],
        "exit_code": None,
        "response_tokens": None,
        "duration_ms": None,
    }
    assert both.read("seen").splitlines() == [
        str(both.root),
        *("HOOKLINE_DURATION_MS=", "HOOKLINE_EVENT=pre-tool", "HOOKLINE_EXIT_CODE=", "HOOKLINE_HOST=gemini"),
        *(f"HOOKLINE_PROJECT_DIR={both.root}", "HOOKLINE_RESPONSE_TOKENS=", "HOOKLINE_SESSION_ID=s1"),
        "HOOKLINE_TOOL_NAME=Bash",
    ]


def test_name_order_across_both_folders_and_what_is_no_hook(both):
    ignored = [
        "_off.sh",
        ".hidden.sh",
        "x.sh.disabled",
        "x.sh~",
        "x.sh.bak",
        "#x.sh#",
        "README",
        "Readme.md",
        "lib/x.sh",
    ]
    for name in "10-c.sh", "01-a.sh", "Z.sh", "y.sh", *ignored:
        both.script(f"pre-prompt/{name}", f"echo '{name}'")
    both.write(".scorpiox/hooks/pre-prompt/02-b.sh", "echo 02-b.sh")
    assert both.prompt().context.split() == ["01-a.sh", "02-b.sh", "10-c.sh", "y.sh", "Z.sh"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a", "#!/usr/bin/env bash\n[[ 1 ]] && echo ran"),
        ("a.sh", "[[ 1 ]] && echo ran"),
        ("A.SH", "echo ran"),
        ("a.py", "print('ran')"),
        ("a.py", "\ufeff#!/usr/bin/env python3\r\nprint('ran')\r\n"),
        ("a.sh", "#!/bin/sh -e\necho ran"),
    ],
)
def test_no_run_bit_is_needed(project, name, text):
    project.write(f".hookline/hooks/pre-prompt/{name}", text.encode(), 0o644)
    assert project.prompt().context == "ran"


def test_a_compiled_program_runs(project):
    shutil.copy(shutil.which("pwd"), project.write(".hookline/hooks/pre-prompt/pwd", ""))
    assert project.prompt().context == str(project.root)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.sh", b"#!/bin/bash\r\nexit 0\r\n", "CRLF"),
        ("a.sh", b"#!/bin/bash\necho a\r\n", "CRLF"),
        ("a.sh", b"\xef\xbb\xbf#!/bin/sh\n", "BOM"),
        ("a.sh", "exit 0".encode("utf-16"), "UTF-16"),
        ("a", b"exit 0", "Give it a #! line"),
        ("a", b"#!/no/such/shell\n", "could not start /no/such/shell"),
    ],
)
def test_a_script_that_cannot_run_is_refused_by_name(project, name, text, cause):
    project.write(f".hookline/hooks/pre-tool/{name}", text)
    reason = project.shell("ls").reason
    assert f"pre-tool/{name} failed" in reason
    assert cause in reason


def test_a_folder_with_the_wrong_name_is_never_silent(project):
    for folder in "Pre_Tool", "PreToolUse":
        project.script(f"{folder}/a.sh", "exit 2")
        assert project.shell("ls").reason == "The hook gave no reason. [hookline: pre-tool/a.sh]"
        shutil.rmtree(project.root / ".hookline/hooks")
    project.script("pre-tools/a.sh", "exit 0")
    assert 'Rename it to "pre-tool"' in project.shell("ls").reason
    project.script("loose.sh", "exit 2")
    assert ".hookline/hooks/loose.sh never runs" in project.event("SessionStart").warning


def test_a_timeout_kills_the_whole_process_group(both):
    child = both.write("child", "sleep 60; true")  # known by its name, as the script may get no time to note a pid
    both.script("pre-tool/slow.sh", f"trap '' TERM; sh '{child}' & wait")
    both.config('[hook."pre-tool/slow.sh"]\ntimeout = 0.5')
    assert "timed out after 0.5 s" in both.shell("ls").reason
    wait_for(lambda: str(child) not in os.popen("ps -eww -o args=").read())


def test_a_child_that_has_surely_started_dies_at_the_timeout(project, monkeypatch):
    def once_started():
        wait_for((project.root / "pid").exists)
        return time.monotonic()

    monkeypatch.setattr("hookline.base.process.time", SimpleNamespace(monotonic=once_started))
    project.script("pre-tool/slow.sh", "trap '' TERM; sleep 60 & echo $! > draft; mv draft pid; wait")
    project.config('[hook."pre-tool/slow.sh"]\ntimeout = 0.1')
    assert "timed out after 0.1 s" in testing.fire(testing.event(shell="ls", project_dir=project.root)).reason
    wait_for(lambda: not is_running(int(project.read("pid"))))


def test_a_child_that_keeps_the_pipes_is_neither_waited_for_nor_killed(both):
    both.script("pre-prompt/a.sh", "sleep 600 & echo $! > pid; echo Started")
    assert both.prompt().context == "Started"
    pid = int(both.read("pid"))
    assert is_running(pid)
    os.kill(pid, 9)


def test_a_script_need_not_read_a_large_payload(both):
    both.script("pre-tool/a.sh", "exit 0")
    both.record("pre-tool")
    assert both.edit("f", "x" * 3_000_000).silent
    assert len(both.recorded()[0]["tool_input"]["content"]) == 3_000_000


def test_a_background_script_is_not_waited_for_and_its_failure_is_told_later(both):
    both.script("post-tool/slow.sh", "until [ -e go ]; do sleep 0.05; done; echo Too late >&2; exit 1")
    both.config('[hook."post-tool/slow.sh"]\nbackground = true\ntool = "shell"')
    assert both.shell("ls", event="post-tool").silent
    both.write("go", "")
    reply = wait_for(lambda: (reply := both.prompt()).context and reply)
    assert "post-tool/slow.sh failed: it exited with 1: Too late" in reply.warning


EXPORTS = {
    "plain": "#!/bin/bash\nexport A='one two'",
    "sh": "#!/bin/sh\nexport A='one two'; exit 0",
    "zsh": "#!/usr/bin/env zsh\nexport A='one two'; true && exit",
    "own trap": "#!/bin/bash\nset -euo pipefail\ntrap true EXIT\nexport A='one two'\ntrue || exit 1\nexit 0",
    "main guard": '#!/bin/bash\nmain() { export A="one two"; }\n[[ ${BASH_SOURCE[0]} == "$0" ]] && main',
    "file": '#!/bin/sh\necho "A=one two" >> "$HOOKLINE_ENV_FILE"',
    "file as shell": """#!/bin/sh\nprintf 'export B=one\\nexport A="$B two"' >> "$CLAUDE_ENV_FILE" """,
    "python": "#!/usr/bin/env python3\nimport os\n"
    "open(os.environ['HOOKLINE_ENV_FILE'], 'a').write('A=\"one two\"\\r\\n')",
}


@pytest.mark.parametrize("how", EXPORTS)
def test_exports_reach_the_sessions_later_hooks(both, how):
    if how == "zsh" and not shutil.which("zsh"):
        pytest.skip("zsh is not installed")
    both.write(".hookline/hooks/session-start/01-env", EXPORTS[how])
    both.script("session-start/02-next.sh", 'echo "next $A"')
    both.script("pre-prompt/a.sh", 'echo "script ${A-unset}"')
    both.handlers('import os\nhook("pre-prompt")(lambda event: context(f"handler {os.environ.get(\'A\')}"))')
    assert both.event("SessionStart", "codex").context == "next one two"
    assert both.prompt(host="codex").context == "handler one two\n\nscript one two"
    assert both.prompt(host="codex", session_id="other").context == "handler None\n\nscript unset"


def test_an_exported_value_stays_text_and_does_not_grow(both):
    value = 'it\'s $(touch ran) `x`\n"two"'
    both.handlers(f'hook("session-start")(lambda event: export(TEXT={value!r}))')
    both.script("session-start/a.sh", 'export PATH="$PATH:/extra"')
    both.script("pre-prompt/a.sh", 'echo "$PATH"')
    env_file = both.write("claude-env", "export THEIRS=1")
    for source in "startup", "compact":
        both.event("SessionStart", source=source, options={"env": {"CLAUDE_ENV_FILE": str(env_file)}})
    assert both.prompt().context == "/usr/bin:/bin:/extra"
    assert os.popen(f""". '{env_file}'; printf %s "$THEIRS$TEXT" """).read() == "1" + value


def test_a_session_start_script_keeps_its_exit_status(project):
    project.script("session-start/a.sh", "false; exit")
    assert "it exited with 1" in project.event("SessionStart").warning


def test_scorpiox_scripts_get_their_variables(both):
    line = 'echo "$SX_EVENT,$SX_SESSION_ID,$SX_TOOL_NAME,$SX_EXIT_CODE,$SX_RESPONSE_TOKENS,$SX_DURATION_MS" >> seen'
    for event in "pre-tool", "on-error", "post-response", "session-end":
        both.write(f".scorpiox/hooks/{event}/a.sh", f"#!/bin/bash\n{line}\n", 0o755)
    both.shell("false")
    both.edit("f")
    both.event("PostToolUseFailure", tool_name="Bash", tool_input={"command": "false"}, error="Exit code 4")
    both.event("stop", "cursor", output_tokens=22)
    both.event("SessionEnd", session_id="a b/..")  # which scripts put unquoted into `rm -rf`
    wait_for(lambda: "session-end" in both.read("seen"))
    assert both.read("seen").splitlines() == [
        "pre-tool,s1,scorpiox-bash,,,",
        "pre-tool,s1,Write,,,",
        "on-error,s1,scorpiox-bash,4,,",
        "post-response,s1,,,22,",
        "session-end,a_b___,,,,",
    ]


@pytest.mark.parametrize("block", ['{"decision": "block"}', '{"continue": false}'])
@pytest.mark.parametrize("after", ["done", '{"level": "info"}', '{"suppressOutput": true}'])
def test_a_block_with_more_output_after_it_is_not_lost(project, block, after):
    project.script("pre-tool/a.sh", f"echo '{block}'; echo '{after}'")
    assert project.shell("ls").decision == "deny"


@pytest.mark.parametrize("ending", ["{}", '{"status": "red", "reason": "flaky"}'])
def test_context_may_end_in_json(project, ending):
    project.script("session-start/a.sh", f"echo Tasks:; echo '{ending}'")
    assert project.event("SessionStart").context == f"Tasks:\n{ending}"


def test_the_file_of_variables_may_hold_bash(project):
    project.write("activate", "export FROM=venv")
    project.script("session-start/a.sh", 'echo "source ./activate" >> "$CLAUDE_ENV_FILE"')
    project.script("pre-tool/a.sh", 'echo "$FROM" >&2; exit 2')
    assert project.event("SessionStart").warning == ""
    assert project.shell("ls").reason.startswith("venv")
