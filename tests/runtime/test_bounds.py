"""Background hooks, a worker's memory and payloads have limits, and reaching one is reported."""

import subprocess

import pytest

from hookline.runtime.background import MAX_JOBS
from tests.runtime.test_same_answers import answer
from tests.sandbox import is_running, wait_for


def errors_in_journal(project):
    return [
        hook["error"]
        for record in project.journal(1, "-n", "1000")
        for hook in record.get("hooks", ())
        if "error" in hook
    ]


@pytest.mark.slow
def test_background_hooks_stop_at_the_limit_and_on_request(both):
    both.script("pre-tool/slow.sh", "echo $$ >> pids; exec sleep 250")
    both.config('[hook."pre-tool/slow.sh"]\nbackground = true\ntimeout = 300')
    both.script("session-end/last.sh", "touch ended")
    for _ in range(MAX_JOBS + 1):
        both.shell("ls")
    wait_for(lambda: "which is the limit" in both.prompt().warning)
    both.event("SessionEnd")
    wait_for((both.root / "ended").exists)
    wait_for(lambda: len(both.read("pids").split()) == MAX_JOBS)

    both.hookline("worker", "stop")
    wait_for(lambda: not any(map(is_running, both.read("pids").split())))
    assert "it was stopped by" in both.prompt().warning
    errors = errors_in_journal(both)
    assert [sum(text in error for error in errors) for text in ("the limit", "was stopped by")] == [1, MAX_JOBS]


def test_a_leaking_handler_gets_a_new_runner_and_the_user_is_told(warm):
    warm.handlers("""
        KEPT = []
        hook("pre-tool")(lambda event: KEPT.append(b"x" * (140 << 20)))
    """)
    [before] = warm.warm_up()
    assert warm.shell("ls").silent
    assert warm.shell("ls").silent
    assert "more than 256 MiB" in warm.prompt().warning
    assert warm.workers()[0]["runner"] != before["runner"]
    assert any("more than 256 MiB" in error for error in errors_in_journal(warm))


@pytest.mark.slow
def test_a_huge_payload_is_read_to_its_end_and_refused_by_name(both):
    if both.warm:
        both.warm_up()
    with both.start("claude", "PreToolUse") as launcher:
        launcher.stdin.write(b'{"tool_input": {"content": "' + b"x" * (130 << 20) + b'"}}')
        launcher.stdin.close()
        assert (b"over the limit of 64 MiB" in launcher.stdout.read(), launcher.wait()) == (True, 2)
    assert both.shell("ls").silent


def test_a_launcher_that_cannot_list_its_variables_goes_one_shot(warm):
    warm.script("pre-tool/who.sh", 'echo "$WHO" >&2; exit 2')
    record = warm.worker_folder.parent / "engine"
    python, rest = record.read_text().split("\n", 1)
    failing = warm.write("python", f'#!/bin/sh\n[ "$3" != -S ] || exit 1\nexec {python} "$@"', 0o755)
    record.write_text(f"{failing}\n{rest}")
    warm.warm_up()
    assert answer(warm, env={"WHO": "me"}).reason.startswith("me ")
    assert warm.workers()[0]["calls"] == 0


def test_an_env_without_the_option_for_nul_changes_nothing(warm):
    old_env = warm.write("env", "#!/bin/sh\necho 'env: illegal option -- 0' >&2; exit 1", 0o755)
    warm.script("session-start/a.sh", "export WHO='two\nlines'")
    warm.script("pre-tool/who.sh", 'echo "$WHO" >&2; exit 2')
    script = f'mount --bind {old_env} /usr/bin/env && exec "$@"'
    shell = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh", "/bin/sh"]
    assert subprocess.run([*shell, "-c", "env -0"], capture_output=True).returncode == 1
    assert warm.run("claude", "SessionStart", warm.payload("claude", "SessionStart"), shell=shell).silent
    assert answer(warm, shell=shell).reason.startswith("two\nlines")
