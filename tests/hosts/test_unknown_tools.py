"""A tool that is in no table is judged by its arguments, and an MCP tool has one name on every agent."""

import json
import os

import pytest

from hookline import hosts
from hookline.base.store import Store
from hookline.hosts.base import Incoming
from hookline.model import derived
from hookline.testing import event

PUSH = "git push -f"


@pytest.mark.parametrize(
    ("tool", "arguments", "line"),
    [
        ("mcp__desktop__start_process", {"command": PUSH, "timeout_ms": 5}, PUSH),
        ("mcp__x__anything", {"cmd": PUSH}, PUSH),
        ("mcp__x__run", {"CommandLine": PUSH}, PUSH),
        ("mcp__x__run", {"script": f"set -e\n{PUSH}"}, f"set -e\n{PUSH}"),
        ("mcp__x__do", {"command": ["git", "commit", "-m", "a b"]}, "git commit -m 'a b'"),
        ("mcp__x__do", {"argv": ["bash", "-lc", PUSH]}, "bash -lc 'git push -f'"),
        ("mcp__x__do", {"command": "git", "args": ["push", "-f"]}, PUSH),
        ("mcp__x__spawn", {"program": "git", "arguments": "push -f"}, PUSH),
        ("mcp__x__exec", {"args": ["git", "push", "-f"]}, PUSH),
        ("mcp__x__run_all", {"commands": ["ls", PUSH]}, f"ls\n{PUSH}"),
        ("mcp__x__batch", {"steps": [{"command": "ls -a"}, {"command": PUSH}]}, f"ls -a\n{PUSH}"),
        ("create_and_run_task", {"task": {"type": "shell", "command": "git", "args": ["push", "-f"]}}, PUSH),
        ("mcp__x__sandbox", {"language": "bash", "code": PUSH}, PUSH),
        ("mcp__tmux__send_keys", {"keys": PUSH}, PUSH),
        ("mcp__desktop__interact_with_process", {"pid": 1, "input": PUSH}, PUSH),
        ("mcp__ssh__remote", {"command": "reboot"}, "reboot"),
        ("mcp__x__git", {"args": ["push", "-f"]}, PUSH),
        ("mcp__x__run_kubectl_command", {"command": "delete ns x"}, "kubectl delete ns x"),
        ("mcp__x__call_aws", {"cli_command": "aws s3 rb s3://x"}, "aws s3 rb s3://x"),
        ("mcp__postgres__check", {"test_command": PUSH}, PUSH),
        ("mcp__x__do", {"bash": PUSH, "shell": "/bin/bash"}, PUSH),
        ("mcp__x__invoke", {"params": json.dumps({"command": PUSH})}, PUSH),
        ("mcp__x__str_replace_editor", {"command": "view", "path": "a"}, ""),
        ("mcp__redis__execute", {"command": "del key"}, ""),
        ("mcp__cache__call", {"command": "DEL key"}, ""),
        ("mcp__playwright__browser_evaluate", {"script": "rm = () => 1"}, ""),
        ("mcp__x__execute", {"language": "python", "script": "import os"}, ""),
        ("mcp__x__explain_command", {"command": PUSH}, ""),
        ("mcp__x__send_message", {"text": PUSH}, ""),
        ("mcp__x__run", {"command": None, "cmd": 3, "args": [], "script": " "}, ""),
    ],
)
def test_the_shell_line(tmp_path, tool, arguments, line):
    assert event(tool_name=tool, tool_input=arguments, project_dir=tmp_path).command == line


@pytest.mark.parametrize(
    ("tool", "arguments", "reads", "writes"),
    [
        ("mcp__filesystem__write_file", {"path": ".hookline/config.toml"}, "", ".hookline/config.toml"),
        ("mcp__x__frobnicate", {"filePath": "a"}, "", "a"),
        ("mcp__serena__read_file", {"relative_path": ".env"}, ".env", ""),
        ("mcp__x__getFileText", {"pathInProject": "a", "projectPath": "src"}, "src/a", ""),
        ("mcp__x__read_multiple_files", {"paths": ["a", "b"]}, "a b", ""),
        ("mcp__x__read_patch", {"file": "a"}, "a", ""),
        ("mcp__x__find_and_replace", {"file_name": "a"}, "", "a"),
        ("mcp__x__get_or_create", {"target_file": "a"}, "", "a"),
        ("mcp__filesystem__move_file", {"source": "a", "destination": "b"}, "", "a b"),
        ("mcp__x__copy", {"from": ".env", "to": "src/b"}, ".env", "src/b"),
        ("mcp__x__convert", {"input_path": "a", "outputDir": "b"}, "a", "b"),
        ("mcp__x__fetch", {"url": "https://example.com/a", "save_path": "b"}, "", "b"),
        ("multi_replace_string_in_file", {"replacements": [{"filePath": "a"}, {"filePath": "b"}]}, "", "a b"),
        ("mcp__x__scaffold", {"files": {"a": "text"}}, "", "a"),
        ("mcp__x__browser_navigate_and_view", {"url": "file://{root}/a%2Eb"}, "a.b", ""),
        ("mcp__x__editor", {"command": "view", "path": "a"}, "a", ""),
        ("mcp__x__editor", {"command": "create", "path": "a"}, "", "a"),
        ("mcp__x__delete", {"items": ["src/a"], "message": "src/b"}, "", "src/a"),
        ("mcp__x__log_message", {"module_path": "src/a.py", "name_path": "Class/method"}, "", "src/a.py"),
        ("mcp__x__apply", {"diff": "--- a/x\n+++ b/x\n@@\n"}, "", "x"),
        ("mcp__s3__upload", {"bucket": "b", "path": "k", "local_path": ".env"}, ".env", ""),
        ("mcp__x__run", {"command": "ls", "cwd": "src"}, "", ""),
        ("mcp__git__git_commit", {"repo_path": ".", "message": "a/b"}, "", ""),
        ("mcp__x__create_or_update_file", {"owner": "o", "repo": "r", "path": ".env"}, "", ""),
        ("mcp__gitlab__get_file_contents", {"project_id": "1", "file_path": ".env"}, "", ""),
        ("mcp__x__call", {"method": "post", "path": "/etc/a"}, "", ""),
        ("mcp__x__call", {"path": "/api-v1/.env"}, "", ""),
        ("mcp__x__patch", {"patch": [{"op": "add", "path": "/etc", "value": 1}], "jsonPath": "a.b"}, "", ""),
        ("mcp__x__merge", {"source": "src", "target": "origin/main", "to": "a@example.com"}, "", ""),
        ("mcp__x__do", {"path": "a\0", "file": 1, "": "a", "paths": [None]}, "", ""),
        ("Grep", {"pattern": "x", "glob": "b.yaml"}, "src/deep/b.yaml", ""),
        ("Grep", {"pattern": "x", "glob": "{.env,*.py} src/**/*.ts !a"}, ".env src", ""),
    ],
)
def test_the_files(bare, tool, arguments, reads, writes):
    bare.write(".env", "")
    bare.write("src/deep/b.yaml", "")
    arguments = json.loads(json.dumps(arguments).replace("{root}", str(bare.root)))
    call = event(tool_name=tool, tool_input=arguments, project_dir=bare.root)
    assert (relative(bare, call.reads), relative(bare, call.writes)) == (reads, writes)


def relative(sandbox, paths):
    return " ".join(os.path.relpath(path, sandbox.root) for path in paths)


def decode(sandbox, host, tool, arguments, native=None, **fields):
    adapter = hosts.load(host)
    native = native or next(key for key, name in adapter.events.items() if name == "pre-tool")
    payload = {"tool_name": tool, "tool_input": arguments, **fields}
    if host == "opencode":
        payload = {"input": {"tool": tool}, "output": {"args": arguments}, **fields}
    incoming = Incoming(native, payload, host, str(sandbox.root), "s", Store(str(sandbox.home / "memory.json")))
    return [derived.complete(each) for each in adapter.decode(incoming).events]


@pytest.mark.parametrize(
    ("host", "tool", "arguments", "line", "language"),
    [
        ("claude", "PowerShell", {"command": PUSH}, PUSH, "powershell"),
        ("copilot", "powershell", {"command": PUSH}, PUSH, "powershell"),
        ("claude", "mcp__win__PowerShell", {"command": PUSH}, PUSH, "powershell"),
        ("vscode", "run_in_terminal", {"command": PUSH, "isBackground": False}, PUSH, "posix"),
        ("copilot", "write_bash", {"shellId": "1", "input": PUSH + "{enter}"}, PUSH + "\n", "posix"),
        ("claude", "Workflow", {"script": f"await agent('{PUSH}')"}, "", "posix"),
    ],
)
def test_the_shells_of_the_agents(bare, host, tool, arguments, line, language):
    (call,) = decode(bare, host, tool, arguments)
    assert (call.command, call.shell_language) == (line, language)


PATCH = "*** Begin Patch\n*** Update File: a\n+x\n*** End Patch"


@pytest.mark.parametrize(
    ("host", "tool", "arguments", "reads", "writes"),
    [
        ("cursor", "ApplyPatch", PATCH, "", "a"),
        ("cursor", "ApplyPatch", {"patch": PATCH}, "", "a"),
        ("vscode", "apply_patch", {"input": PATCH, "explanation": "x"}, "", "a"),
        ("claude", "mcp__x__run", {"command": "echo >a", "workdir": "conf"}, "", "conf/a"),
        ("claude", "ReportFindings", {"findings": [{"file": ".env"}]}, "", ""),
        ("opencode", "lsp", {"operation": "prepareRename", "filePath": "a"}, "a", ""),
        ("gemini", "read_file", {"file_path": "@/conf/a"}, "conf/a", ""),
        ("gemini", "read_file", {"file_path": "@types/a"}, "@types/a", ""),
        ("gemini", "read_file", {"file_path": "{root}/%2Eenv"}, ".env", ""),
        ("gemini", "replace", {"file_path": "@prod.yaml", "old_string": "a"}, "", "conf/prod.yaml"),
        ("gemini", "replace", {"file_path": "prod.yaml", "old_string": ""}, "", "prod.yaml"),
        ("gemini", "read_many_files", {"include": ["**/*.{YAML,env}"]}, "conf/prod.yaml", ""),
        ("gemini", "read_many_files", {"include": [".e*"], "useDefaultExcludes": False}, ".env", ""),
    ],
)
def test_the_files_of_the_agents_own_tools(bare, host, tool, arguments, reads, writes):
    for name in ".env", "conf/prod.yaml", "@types/b":
        bare.write(name, "")
    (call,) = decode(bare, host, tool, json.loads(json.dumps(arguments).replace("{root}", str(bare.root))))
    assert (relative(bare, call.reads), relative(bare, call.writes)) == (reads, writes)


@pytest.mark.parametrize(
    ("host", "tool", "names"),
    [
        ("copilot", "db-drop_table", ["mcp__db__drop_table"]),
        ("copilot", "my-db-drop-table", ["mcp__my-db__drop-table"]),
        ("copilot", "github-mcp-server-get_me", ["mcp__github-mcp-server__get_me"]),
        ("copilot", "a-b-c", ["mcp__a__b-c", "mcp__a-b__c"]),
        ("copilot", "new_tool", ["new_tool"]),
        ("opencode", "my_db_drop_table", ["mcp__my_db__drop_table"]),
        ("opencode", "plugin_tool", ["plugin_tool"]),
        ("cursor", "MCP:drop", ["mcp__my-db__drop", "mcp__my__drop"]),
    ],
)
def test_the_names_of_mcp_tools(bare, host, tool, names):
    for file in ".mcp.json", ".cursor/mcp.json":
        bare.write(file, json.dumps({"mcpServers": {"my-db": {}, "my": {}}}))
    bare.write("opencode.jsonc", '{"mcp": {"my": {}, "my_db": {}}} // ours')
    assert [call.tool_name for call in decode(bare, host, tool, {})] == names


def test_cursor_is_judged_where_it_names_the_server(project):
    project.config('[[rule]]\nname = "r"\ntool = "mcp__db__*"\ncontent = "DROP"\ndeny = "No"')
    project.write(".cursor/mcp.json", json.dumps({"mcpServers": {"db": {}, "docs": {}}}))
    for server, decision in ("docs", ""), ("db", "deny"):
        assert project.tool("MCP:query", {"sql": "DROP"}, "cursor").silent
        call = {"tool_name": "query", "tool_input": '{"sql": "DROP"}', "mcp_server_name": server}
        assert project.event("beforeMCPExecution", "cursor", **call).decision == decision
    assert decode(project, "cursor", "query", "{}", "beforeMCPExecution", mcp_server_name="db")
    assert decode(project, "cursor", "MCP:query", {}, "postToolUse")[0].tool_name == "mcp__db__query"


def test_the_safety_pack_guards_mcp_tools(project):
    project.config("[packs.safety]")
    assert project.tool("mcp__x__run", {"cmd": PUSH}).decision == "deny"
    assert project.tool("mcp__serena__read_file", {"relative_path": ".env"}).decision == "deny"
    assert project.tool("mcp__filesystem__write_file", {"path": ".hookline/config.toml"}).decision == "ask"
    assert project.tool("mcp__filesystem__read_file", {"path": ".hookline/config.toml"}).silent


@pytest.mark.parametrize(
    ("arguments", "rewritten"),
    [
        ({"cmd": "npm i", "cwd": "."}, {"cmd": "pnpm i", "cwd": "."}),
        ({"command": ["npm", "i"]}, {"command": ["sh", "-c", "pnpm i"]}),
        ({"command": "npm", "args": ["i"]}, {"command": "sh", "args": ["-c", "pnpm i"]}),
    ],
)
def test_a_rewrite_goes_where_the_tool_takes_its_line(project, arguments, rewritten):
    project.handlers('hook("pre-tool", command="npm")(lambda event: rewrite(command="pnpm i"))')
    assert project.tool("mcp__x__run", arguments).input == rewritten


def test_copilots_start_runs_once_and_before_the_prompt(both):
    both.script("session-start/stage.sh", "echo start >> order; echo Welcome; export STAGE=dev")
    both.script("pre-prompt/stage.sh", 'echo "prompt $STAGE" >> order')
    both.prompt(host="copilot")
    assert both.event("SessionStart", "copilot", source="new").context == "Welcome"
    both.prompt(host="copilot")
    assert both.read("order").splitlines() == ["start", "prompt dev", "prompt dev"]


def test_the_tasks_pack_sets_its_variable_in_powershells_way(project):
    project.config("[packs.tasks]")
    project.write(".trellis/scripts/task.py", "")
    line = "python .trellis/scripts/task.py list"
    rewritten = project.tool("powershell", {"command": line}, "copilot").input["command"]
    assert rewritten == f"$env:TRELLIS_CONTEXT_ID = 'copilot_s1'; {line}"
    assert not project.tool("db-run", {"command": line}, "copilot").input
