"""`import` from every place where hooks live, and what those hooks then do in other agents."""

import json

import pytest

from tests.install.test_settings import snapshot

RECORD = "cat >> seen.jsonl"


def grouped(event, command, matcher=None, **more):
    group = {"hooks": [{"type": "command", "command": command, **more}]}
    return json.dumps({"hooks": {event: [group | ({"matcher": matcher} if matcher else {})]}})


def flat(**events):
    return json.dumps({"version": 1, "hooks": {event: [entry] for event, entry in events.items()}})


def seen(box):
    file = box.root / "seen.jsonl"
    return [json.loads(line) for line in file.read_text().splitlines()] if file.exists() else []


def names(box):
    return [hook["name"] for hook in box.hookline_json("list")["hooks"] if "imported/" in hook["name"]]


@pytest.fixture
def plugin(bare):
    bare.write("tools/watch/.claude-plugin/plugin.json", '{"name": "watch", "hooks": "./more.json"}')
    bare.write("tools/watch/hooks/hooks.json", grouped("PreToolUse", 'sh "${CLAUDE_PLUGIN_ROOT}/guard.sh"', "Bash"))
    bare.write("tools/watch/more.json", grouped("UserPromptSubmit", "sh", args=["${CLAUDE_PLUGIN_ROOT}/hello.sh"]))
    bare.write("tools/watch/guard.sh", "echo Plugin says no >&2; exit 2")
    bare.write("tools/watch/hello.sh", 'touch "$CLAUDE_PLUGIN_DATA/state" && echo Hello')
    return bare.root / "tools/watch"


def test_local_hooks_stay_out_of_git_and_go_back(project):
    local = json.loads(project.read(".claude/settings.local.json"))
    local["hooks"]["PreToolUse"] += json.loads(grouped("PreToolUse", "echo Mine >&2; exit 2"))["hooks"]["PreToolUse"]
    project.write(".claude/settings.local.json", json.dumps(local))
    project.hookline("import")
    assert project.shell("ls", "gemini").reason == "Mine [hookline: local:imported/echo]"
    assert "local:imported" not in project.hookline("doctor", "--json").stdout
    project.git("add", "-A")
    assert "Mine" not in project.git("diff", "--cached")
    project.hookline("disable", "local:imported/echo")
    assert project.shell("ls", "gemini").silent
    project.hookline("uninstall")
    assert "echo Mine" in project.read(".claude/settings.local.json")
    assert "echo Mine" not in project.read(".hookline/config.local.toml")


def test_the_users_hooks_run_in_every_project(bare):
    bare.write("../home/.claude/settings.json", grouped("PreToolUse", "echo Never >&2; exit 2", "Bash"))
    bare.write("../home/.copilot/hooks/mine.json", flat(postToolUse={"type": "command", "bash": RECORD}))
    (bare.home / ".gemini").mkdir()
    before = bare.read("../home/.claude/settings.json"), bare.read("../home/.copilot/hooks/mine.json")
    assert "hookline import --user" in bare.hookline("import").stdout
    bare.hookline("import", "--user")
    assert bare.shell("ls", "gemini", options={"user": True}).reason == "Never [hookline: user:imported/echo]"
    bare.shell("ls", event="post-tool", options={"user": True})
    assert [row["toolName"] for row in seen(bare)] == ["bash"]
    bare.hookline("uninstall", "--user")
    assert (bare.read("../home/.claude/settings.json"), bare.read("../home/.copilot/hooks/mine.json")) == before


def test_a_plugin_is_imported_once_and_left_as_it_is(bare, plugin):
    before = snapshot(bare)
    bare.hookline("import", "--from", "tools/watch")
    bare.hookline("import", "--from", plugin)
    assert names(bare) == ["imported/watch/hello", "imported/watch/guard"]
    assert 'plugin = "tools/watch"' in bare.read(".hookline/config.toml")
    assert (bare.shell("ls", "codex").decision, bare.prompt().context) == ("deny", "Hello")
    bare.hookline("uninstall")
    assert snapshot(bare) == before


def test_a_plugin_that_is_gone_is_reported_and_blocks_no_prompt(bare, plugin):
    bare.hookline("import", "--from", plugin)
    plugin.rename(plugin.with_name("moved"))
    reply = bare.prompt()
    assert (reply.decision, f"its plugin is not at {plugin}" in reply.warning) == ("", True)
    assert "already imported" in bare.hookline("import", "--from", "tools/moved", code=1).stderr


def test_a_folder_that_is_no_plugin_says_what_to_give(bare, plugin):
    assert "hooks/hooks.json" in bare.hookline("import", "--from", "tools", code=1).stderr
    bare.write("tools/.claude-plugin/marketplace.json", '{"plugins": [{"source": "./watch"}]}')
    assert str(plugin) in bare.hookline("import", "--from", "tools", code=1).stderr
    assert not (bare.root / ".hookline").exists()


def test_a_plugins_command_without_its_plugin_stays_and_never_blocks(project):
    command = 'python3 "${CLAUDE_PLUGIN_ROOT}/hook.py"'
    project.write(".claude/settings.json", grouped("UserPromptSubmit", command))
    assert "hookline import --from" in project.hookline("import").stdout
    project.hookline("init")
    project.config(f"[[imported]]\nname = 'old'\non = 'pre-prompt'\ncommand = '{command}'\n")
    reply = project.prompt()
    assert (reply.decision, 'Add plugin = "FOLDER"' in reply.warning) == ("", True)


def test_each_hook_is_given_its_own_agents_payload(bare):
    bare.write(".gemini/settings.json", grouped("BeforeTool", f"{RECORD}; gemini-check", "write_file|replace"))
    bare.write(".codex/hooks.json", grouped("PreToolUse", f"{RECORD}; true", "apply_patch"))
    bare.write(".cursor/hooks.json", flat(afterFileEdit={"command": RECORD}))
    bare.write(".github/hooks/team.json", flat(preToolUse={"type": "command", "bash": "tee -a seen.jsonl >&2"}))
    (bare.root / ".claude").mkdir()
    before = snapshot(bare)
    bare.hookline("import")
    path = str(bare.root / "a.txt")
    bare.edit("a.txt", "new\n")
    bare.edit("a.txt", "new\n", event="post-tool")
    gemini, codex, copilot, cursor = seen(bare)
    assert (gemini["hook_event_name"], gemini["tool_name"]) == ("BeforeTool", "write_file")
    assert codex["tool_input"] == {"command": f"*** Begin Patch\n*** Add File: {path}\n+new\n*** End Patch\n"}
    assert (copilot["toolName"], copilot["toolArgs"]) == ("create", {"path": path, "file_text": "new\n"})
    assert (cursor["file_path"], cursor["edits"][0]["new_string"]) == (path, "new\n")
    (bare.root / "seen.jsonl").unlink()
    bare.hookline("uninstall")
    assert snapshot(bare) == before


@pytest.mark.parametrize(
    ("file", "text", "decision"),
    [
        (".gemini/settings.json", grouped("BeforeTool", """echo '{"decision": "allow"}'"""), ""),
        (".gemini/settings.json", grouped("BeforeTool", "echo No; exit 3"), "deny"),
        (".cursor/hooks.json", flat(beforeShellExecution={"command": """echo '{"permission": "allow"}'"""}), ""),
        (".cursor/hooks.json", flat(beforeShellExecution={"command": "exit 2", "matcher": "^curl"}), ""),
        (".cursor/hooks.json", flat(beforeShellExecution={"command": "exit 1", "failClosed": True}), "deny"),
        (".cursor/hooks.json", flat(beforeReadFile={"command": "exit 2"}), ""),
        (
            ".github/hooks/a.json",
            flat(preToolUse={"type": "command", "bash": "exit $CODE", "env": {"CODE": "1"}}),
            "deny",
        ),
    ],
)
def test_an_answer_means_what_it_meant_in_its_own_agent(bare, file, text, decision):
    bare.write(file, text)
    (bare.root / ".claude").mkdir()
    bare.hookline("import")
    assert bare.shell("ls").decision == decision


def test_a_hook_that_several_agents_had_runs_once_in_each(bare):
    bare.write("check.sh", 'echo "{\\"version\\": \\"$1\\"}" >> seen.jsonl')
    bare.write(".claude/settings.json", grouped("PreToolUse", "sh check.sh claude"))
    bare.write(".gemini/settings.json", grouped("BeforeTool", "sh check.sh gemini", timeout=5000))
    (bare.root / ".codex").mkdir()
    bare.hookline("import")
    assert "timeout = 5.0" in bare.read(".hookline/config.toml")
    for host in "claude", "gemini", "codex":
        bare.shell("ls", host)
    assert [row["version"] for row in seen(bare)] == ["claude", "gemini", "claude"]


def test_codexs_user_is_told_to_approve_again(project):
    settings = json.loads(project.read(".codex/hooks.json"))
    settings["hooks"]["Stop"][:0] = json.loads(grouped("Stop", "true"))["hooks"]["Stop"]
    project.write(".codex/hooks.json", json.dumps(settings))
    assert "entries for Codex CLI have changed" in project.hookline("import").stdout


def test_a_hook_that_was_switched_off_is_not_switched_on(bare):
    settings = json.loads(grouped("BeforeTool", "exit 2", name="old")) | {"hooksConfig": {"disabled": ["old"]}}
    bare.write(".gemini/settings.json", json.dumps(settings))
    assert "switched it off" in bare.hookline("import").stdout
    assert not (bare.root / ".hookline").exists()


def test_names_come_from_the_script_or_its_subcommand(bare):
    expected = {
        'node "$CLAUDE_PROJECT_DIR/scripts/launch.js" "$CLAUDE_PROJECT_DIR/scripts/worker.cjs" hook claude-code note': (
            "worker-note"
        ),
        "npx flow-tool@alpha hooks pre-command --verbose": "flow-tool-pre-command",
        "npx flow-tool@alpha hooks post-edit": "flow-tool-post-edit",
        "uv run .claude/hooks/send_event.py --event-type Stop": "send_event-event-type-Stop",
        "jq -r '.tool_input.file_path' | xargs prettier --write": "prettier-write",
        "node .claude/hooks/type-check/index.js": "type-check",
        '"$CLAUDE_PROJECT_DIR"/.claude/hooks/format': "format",
        "go run ./cmd/recorder/main.go hooks claude-code finish": "recorder-finish",
        "python audit.py --tool claude": "audit",
        "# Run the tests when files change\npytest -q": "run-the-tests-when",
        """export P="$(sh -c 'echo $P' 2>/dev/null):$P"; node "$R/memory.cjs" save""": "memory-save",
        "echo 'Remember the tests'": "echo",
    }
    hooks = [{"type": "command", "command": command} for command in expected]
    same_script = {"type": "command", "command": "sh log.sh"}
    events = {"Stop": [{"hooks": [*hooks, same_script]}], "SessionEnd": [{"hooks": [same_script]}]}
    bare.write(".claude/settings.json", json.dumps({"hooks": events}))
    bare.hookline("import")
    assert names(bare) == [f"imported/{name}" for name in (*expected.values(), "log", "log-session-end")]


def test_imported_hooks_run_after_a_denial_and_see_the_original_call(both):
    both.config(f"""
        [[rule]]
        name = "no-publish"
        command = "npm publish"
        deny = "No"

        [[imported]]
        name = "log"
        on = "pre-tool"
        command = "{RECORD}"

        [[imported]]
        name = "same"
        on = "pre-tool"
        matcher = "Bash"
        command = "{RECORD}"
    """)
    both.handlers('hook("pre-tool", command="ls")(lambda event: rewrite(command="ls -a"))')
    assert both.shell("npm publish").decision == "deny"
    assert both.shell("ls").input == {"command": "ls -a"}
    assert [row["tool_input"]["command"] for row in seen(both)] == ["npm publish", "ls"]


def test_a_guard_with_a_relative_path_still_runs_after_cd(project):
    project.write("guard.sh", "exit 2")
    project.write("sub/file", "")
    project.config('[[imported]]\nname = "guard"\non = "pre-tool"\ncommand = "sh guard.sh"\n')
    assert project.shell("ls", cwd=str(project.root / "sub")).decision == "deny"


@pytest.mark.parametrize(
    ("for_claude", "for_gemini", "in_gemini"),
    [
        ("sh note.sh", "sh note.sh --quiet", ["--quiet"]),
        ("./note claude pre", "./note gemini before", ["gemini before"]),
    ],
)
def test_versions_of_a_hook_may_differ_in_their_arguments(bare, for_claude, for_gemini, in_gemini):
    for name in "note", "note.sh":
        bare.write(name, '#!/bin/sh\necho "$@" >> runs', 0o755)
    bare.write(".claude/settings.json", grouped("PreToolUse", for_claude))
    bare.write(".gemini/settings.json", grouped("BeforeTool", for_gemini))
    bare.hookline("import")
    bare.shell("ls", "gemini")
    assert bare.read("runs").splitlines() == in_gemini


def test_a_hook_stays_if_its_version_for_another_agent_does(bare):
    bare.write(".claude/settings.json", grouped("SessionStart", "sh greet.sh", once=True))
    bare.write(".codex/hooks.json", grouped("SessionStart", "sh greet.sh --plain"))
    assert "Claude Code would run both" in bare.hookline("import").stdout
    assert not (bare.root / ".hookline").exists()


def test_a_condition_holds_in_other_agents_too(bare):
    bare.write(".claude/settings.json", grouped("PreToolUse", "exit 2", **{"if": "Bash(pytest *)"}))
    (bare.root / ".gemini").mkdir()
    bare.hookline("import")
    assert [bare.shell(line, "gemini").decision for line in ("cd a && pytest", "uv run pytest")] == ["deny", ""]


@pytest.mark.parametrize(("event", "rule"), [("Stop", "Bash"), ("PreToolUse", "WebFetch(domain:example.com)")])
def test_a_hook_whose_condition_cannot_be_carried_stays(bare, event, rule):
    bare.write(".claude/settings.json", grouped(event, "exit 2", **{"if": rule}))
    assert '"if"' in bare.hookline("import").stdout
    assert not (bare.root / ".hookline").exists()


def test_several_hooks_can_add_to_one_variable(both):
    line = "echo 'export PATH=$PATH:/{}' >> $CLAUDE_ENV_FILE"
    table = '[[imported]]\nname = "{}"\non = "session-start"\ncommand = "{}"\n'
    both.config("".join(table.format(name, line.format(name)) for name in "ab"))
    env_file = both.write("env", "")
    both.event("SessionStart", source="startup", options={"env": {"CLAUDE_ENV_FILE": env_file}})
    assert env_file.read_text().strip().endswith(":/a:/b")


def test_a_file_that_does_not_parse_is_named(bare):
    bare.write(".github/hooks/team.json", '{"hooks": {')
    assert ".github/hooks/team.json: line 1" in bare.hookline("import").stdout
    bare.write(".claude/settings.local.json", '{"hooks": {')
    assert ".claude/settings.local.json: line 1" in bare.hookline("import", code=1).stderr


def test_doctor_reports_a_hook_that_was_registered_again(bare):
    bare.write(".claude/settings.json", grouped("Stop", "true"))
    bare.hookline("import")
    settings = json.loads(bare.read(".claude/settings.json"))
    settings["hooks"]["Stop"][:0] = json.loads(grouped("Stop", "true"))["hooks"]["Stop"]
    bare.write(".claude/settings.json", json.dumps(settings))
    assert "also runs as imported/true" in bare.hookline("doctor").stdout
    bare.hookline("import")
    assert "twice" not in bare.hookline("doctor").stdout


def test_an_update_that_drops_a_plugins_command_blocks_nothing(bare):
    def install(version, script):
        folder = bare.home / ".claude/plugins/cache/market/watch" / version
        bare.write(folder / "hooks/hooks.json", grouped("UserPromptSubmit", f'sh "$CLAUDE_PLUGIN_ROOT/{script}"'))
        bare.write(folder / script, f"echo Version {version}")
        installed = {"plugins": {"watch@market": [{"installPath": str(folder)}]}}
        bare.write("../home/.claude/plugins/installed_plugins.json", json.dumps(installed))
        return folder

    bare.hookline("import", "--from", install("1", "old.sh"))
    newer = install("2", "new.sh")
    reply = bare.prompt()
    assert (reply.decision, "no longer has this command" in reply.warning) == ("", True)
    bare.hookline("import", "--from", newer)
    assert names(bare) == ["imported/watch/old", "imported/watch/new"]
    assert bare.prompt().context.endswith("\nVersion 2")


def test_an_event_that_is_registered_on_demand_is_registered_for_its_imported_hook(bare):
    bare.write(".claude/settings.json", grouped("PermissionRequest", "exit 2"))
    before = snapshot(bare)
    bare.hookline("import")
    assert bare.shell("ls", event="permission-request").decision == "deny"
    bare.hookline("uninstall")
    assert snapshot(bare) == before
