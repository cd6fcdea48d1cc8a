import json
import subprocess

import pytest

from hookline import hosts
from tests.agents.rig import Agent, sealed

CLAUDE, GEMINI = ".claude/settings.json", ".gemini/settings.json"


def examine(project, *arguments, code):
    found = project.hookline_json("doctor", *arguments, code=code)
    return "\n".join(f"{each['level']} {each['where']}: {each['text']}" for each in found["findings"])


def add(project, name, event, *handlers):
    settings = json.loads(project.read(name))
    settings["hooks"][event] += [{"hooks": [{"type": "command", **handler}]} for handler in handlers]
    project.write(name, json.dumps(settings, indent=2))


def replace(project, name, old, new):
    project.write(name, project.read(name).replace(old, new, 1).encode())


def test_registered_trusted_and_seen_are_told_apart_and_the_probe_runs_no_hook(healthy):
    healthy.record("pre-tool")
    assert healthy.hookline("doctor").stdout == (
        "AGENT   INSTALL  REGISTERED  TRUSTED  PROBE    LAST CALL\n"
        "claude  project  yes         -        answers  never\n"
        "gemini  project  yes         yes      answers  never\n"
        "\nNo problems found.\n"
    )
    assert healthy.recorded() == []
    healthy.shell("ls", "gemini")
    assert [bool(row["last_seen"]) for row in healthy.hookline_json("doctor")["agents"]] == [False, True]


@pytest.mark.slow
def test_the_probe_answers_for_every_agent_and_both_installs(project):
    project.hookline("init", "--user", "--host", "all")
    project.hookline("trust", "--yes")
    probes = [row["probe"] for row in project.hookline_json("doctor", code=1)["agents"]]
    assert probes == [True] * 2 * len(hosts.NAMES)


# What is done to a healthy project, what the doctor must say, and whether --fix repairs it.
FAULTS = {
    "comment": (lambda p: replace(p, CLAUDE, "{", "{ // why"), "line 1, column 3: a comment", False),
    "bom": (lambda p: replace(p, CLAUDE, "{", "\ufeff{"), "a BOM", True),
    "comma": (lambda p: replace(p, CLAUDE, '"timeout": 600\n', '"timeout": 600,\n'), "a trailing comma", True),
    "unreadable": (lambda p: replace(p, GEMINI, ":", ""), "will ignore the file", False),
    "entry": (lambda p: replace(p, CLAUDE, '"timeout": 600', '"timeout": 1'), "missing, changed or duplicated", True),
    "launcher": (lambda p: (p.root / ".hookline/run").unlink(), "the probe (a test call) got no answer", True),
    "untrusted": (lambda p: p.write(p.home / ".gemini/trustedFolders.json", "{}"), "does not trust", False),
    "off": (lambda p: p.hookline("off"), "Run `hookline on`", False),
    "config": (lambda p: p.config("rules = 1"), 'Did you mean "rule"?', False),
    "folder": (lambda p: p.script("pre-tol/a.sh", "exit 0"), 'Rename it to "pre-tool"', True),
    "stray": (lambda p: p.script("before/a.sh", "exit 0"), "hooks/before never runs", False),
    "crlf": (lambda p: p.write(".hookline/hooks/pre-tool/a.sh", b"#!/bin/sh\r\nexit 0\r\n"), "CRLF", True),
    "interpreter": (lambda p: p.write(".hookline/hooks/pre-tool/a", "#!/usr/bin/env nolang"), "needs nolang", False),
    "tool": (lambda p: p.config('[[rule]]\nname = "r"\nrun = "nolint {paths}"'), "needs nolint", False),
    "example": (
        lambda p: p.config('[[rule]]\nname = "r"\ncommand = "a"\ndeny = "x"\nmatches = ["b"]'),
        "it should match `b`",
        False,
    ),
    "their script": (
        lambda p: add(p, CLAUDE, "Stop", {"command": 'python3 "$CLAUDE_PROJECT_DIR"/gone.py'}),
        "gone.py does not exist",
        False,
    ),
    "their script after a test": (
        lambda p: add(p, CLAUDE, "Stop", {"command": '[ -n "$X" ] && echo; python3.11 "$CLAUDE_PROJECT_DIR"/gone.py'}),
        "gone.py does not exist",
        False,
    ),
    "user's switch": (lambda p: p.write(p.home / CLAUDE, '{"disableAllHooks": true}'), f"~/{CLAUDE}: ", False),
    "their program": (lambda p: add(p, CLAUDE, "Stop", {"command": "cat | nojq ."}), "`nojq` is not on", False),
    "their seconds": (
        lambda p: add(p, GEMINI, "AfterAgent", {"command": "true", "timeout": 30}),
        "Change it to 30000",
        True,
    ),
}


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.slow
def test_each_fault_is_found_and_the_safe_ones_are_fixed(healthy, fault):
    damage, text, fixable = FAULTS[fault]
    damage(healthy)
    assert any(line.startswith("fault") and text in line for line in examine(healthy, code=1).splitlines())
    assert (examine(healthy, "--fix", code=0 if fixable else 1) == "") == fixable


def test_what_may_go_wrong_is_a_warning(healthy):
    healthy.write("hooks/a.sh", "touch ran", 0o755)
    add(healthy, CLAUDE, "Stop", *[{"command": "hooks/a.sh"}] * 2, {"command": "[ -x b ] && nob", "timeout": 5000})
    (healthy.root / ".claude/settings.local.json").unlink()
    (healthy.home / ".qwen").mkdir()
    found = examine(healthy, code=0)
    for text in "registered twice", "a relative path", "5000 seconds", "in a subfolder, Claude", "init --host qwen":
        assert text in found
    found = examine(healthy, "--fix", code=0)
    assert ("registered twice" in found, healthy.read(CLAUDE).count("hooks/a.sh")) == (False, 1)
    assert not (healthy.root / "ran").exists()


def test_a_hook_that_an_agent_can_never_fire(bare):
    bare.hookline("init", "--host", "codex")
    bare.script("notification/a.sh", "true")
    assert "fault notification/a.sh: it can never run on Codex CLI" in examine(bare, code=1)


def test_codexs_review_is_judged_as_the_real_codex_judges_it(bare):
    agent = Agent("codex", bare)
    bare.hookline("init", "--host", "codex")
    config = bare.write(bare.home / ".codex/config.toml", f'projects."{bare.root}".trust_level = "trusted"\n')
    assert "approve the hooks in its review" in examine(bare, code=1)
    calls = [
        {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "test", "version": "1"}}},
        {"id": 2, "method": "hooks/list", "params": {"cwds": [str(bare.root)]}},
    ]
    argv = sealed(f"HOME={bare.home}", agent.program, "app-server")
    with subprocess.Popen(argv, cwd=bare.root, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        for call in calls:
            print(json.dumps(call), file=server.stdin, flush=True)
            answer = next(each for each in map(json.loads, server.stdout) if each.get("id") == call["id"])
    [listed] = answer["result"]["data"]
    assert listed["warnings"] == []
    approvals = [f'hooks.state."{hook["key"]}".trusted_hash = "{hook["currentHash"]}"\n' for hook in listed["hooks"]]
    config.write_text(config.read_text() + "".join(approvals))
    assert examine(bare, code=0) == ""
    replace(bare, ".codex/hooks.json", '"Stop": [', '"Stop": [{"hooks": [{"type": "command", "command": "true"}]},')
    assert "approve the hooks in its review" in examine(bare, code=1)


def test_working_hooks_of_other_people_are_not_reported(healthy):
    healthy.write("h/ok.sh", "true", 0o755)
    lines = [
        """bash -c 'cd "$CLAUDE_PROJECT_DIR" && ./h/ok.sh'""",
        "python3 -m json.tool --x out.py",
        "type nofoo && nofoo",
        "hash nofoo && nofoo",
        "shopt -s nullglob; echo a & wait",
        "source ~/.nvm/nvm.sh 2>/dev/null; true",
        "nofoo >/dev/null 2>&1 || true",
        '[ -x "$CLAUDE_PROJECT_DIR/a.sh" ] && "$CLAUDE_PROJECT_DIR/a.sh"',
    ]
    add(healthy, CLAUDE, "Stop", *({"command": line} for line in lines))
    add(healthy, CLAUDE, "PreToolUse", *({"command": "true", "if": f"Bash({name} *)"} for name in ("git", "ls")))
    assert examine(healthy, code=0) == ""


def test_fix_keeps_a_plausible_timeout_and_lists_only_what_is_gone(healthy):
    duplicates = [{"command": "true", "timeout": 30}] * 2
    add(healthy, GEMINI, "AfterAgent", {"command": "echo", "timeout": 300}, *duplicates)
    healthy.script("pre-tol/a.sh", "true")
    healthy.script("pre-toool/b.sh", "true")
    found = healthy.hookline_json("doctor", "--fix", code=1)
    groups = json.loads(healthy.read(GEMINI))["hooks"]["AfterAgent"]
    assert [group["hooks"][0]["timeout"] for group in groups[1:]] == [300, 30000]
    for listed in found["fixed"], found["findings"]:
        assert sum("Rename it" in each["text"] for each in listed) == 1


def test_claudes_variable_in_a_codex_file(bare):
    bare.hookline("init", "--host", "codex")
    add(bare, ".codex/hooks.json", "Stop", {"command": '"$CLAUDE_PROJECT_DIR"/a.sh'})
    assert "does not set $CLAUDE_PROJECT_DIR" in examine(bare, code=1)
