"""VS Code's Copilot agent, which cannot be run here. `Editor` calls hooks and reads replies as its source does."""

import json
import subprocess

import pytest

from hookline import hosts
from tests.sandbox import Reply

COPILOT = ".github/hooks/hookline.json"
CLAUDE = (".claude/settings.json", ".claude/settings.local.json")
GUARDS = """
    rule = [
        { name = "line", command = "touch forbidden", deny = "Not that line" },
        { name = "file", path = "private/**", deny = "Not that file" },
        { name = "web", domain = "*.invalid", deny = "Not that site" },
    ]
"""
# The enum ToolName, in the Copilot extension's toolNames.ts.
ITS_TOOLS = """
    apply_patch semantic_search get_vscode_api file_search grep_search read_file view_image list_dir get_errors
    get_changed_files read_project_structure create_new_jupyter_notebook search_workspace_symbols insert_edit_into_file
    create_file replace_string_in_file multi_replace_string_in_file edit_notebook_file run_notebook_cell
    copilot_getNotebookSummary read_notebook_cell_output fetch_webpage memory test_search github_repo github_text_search
    create_directory manage_todo_list run_in_terminal get_terminal_output send_to_terminal kill_terminal
    terminal_selection terminal_last_command create_and_run_task run_task get_task_output runTests testFailure
    edit_files runSubagent vscode_get_confirmation vscode_get_confirmation_with_options vscode_reviewPlan
    vscode_get_terminal_confirmation search_subagent explore_subagent vscode_askQuestions switch_agent tool_search
    resolve_memory_file_uri execution_subagent skill session_store_sql open_browser_page click_element screenshot_page
    navigate_page read_page hover_element drag_element type_in_page handle_dialog run_playwright_code
"""


class Editor:
    def __init__(self, project, files=(COPILOT,)):
        self.project, self.files, self.calls = project, files, 0
        self.transcript = project.base / "storage/GitHub.copilot-chat/transcripts/s1.jsonl"

    def commands(self, native):
        for file in self.files:
            for entry in json.loads(self.project.read(file))["hooks"][native]:
                yield from (handler.get("bash") or handler["command"] for handler in entry.get("hooks", [entry]))

    def send(self, native, **fields):
        """What it takes from the replies of all the entries. With a status other than 0, it reads no JSON."""
        self.calls += 1
        payload = {"timestamp": f"2026-05-01T10:00:{self.calls:02}.000Z", "hook_event_name": native}
        payload |= {"session_id": "s1", "transcript_path": str(self.transcript), "cwd": str(self.project.root)}
        payload = {key: value for key, value in (payload | fields).items() if value is not None}
        options = {"cwd": self.project.root, "env": self.project.env | {"HOOKLINE_WORKER": "0"}, "capture_output": True}
        taken = {}
        for command in self.commands(native):
            reply = Reply(subprocess.run(command, shell=True, input=json.dumps(payload).encode(), **options))
            if reply.code == 2:
                taken["blocked"] = reply.stderr
                continue
            assert reply.code == 0, reply
            taken |= reply.json.get("hookSpecificOutput", {})
            if "systemMessage" in reply.json:
                taken["warning"] = reply.json["systemMessage"]
        return taken

    def tool(self, name, arguments, native="PreToolUse", **fields):
        return self.send(native, tool_name=name, tool_input=arguments, tool_use_id=f"call_{self.calls}", **fields)

    def shell(self, line, **fields):
        return self.tool("run_in_terminal", {"command": line, "explanation": "work"}, **fields)


@pytest.fixture
def editor(project):
    return Editor(project)


def test_each_of_its_tools_is_classified():
    assert set(ITS_TOOLS.split()) - set(hosts.load("vscode").tools.rows) == set()


@pytest.mark.parametrize("files", [[COPILOT], [COPILOT, *CLAUDE], CLAUDE], ids=["copilot", "both", "claude"])
def test_it_is_guarded_once_whichever_entries_it_runs(project, files):
    if COPILOT not in files:
        (project.root / COPILOT).unlink()
    project.config(GUARDS)
    project.record("session-start", "pre-tool")
    editor = Editor(project, files)
    editor.send("SessionStart", source="new")
    assert "Not that line" in editor.shell("touch forbidden")["blocked"]
    assert editor.shell("touch fine") == {}
    assert editor.shell("touch from-a-sub-agent", transcript_path=None) == {}
    fired = [(row["host"], row.get("source") or row["tool_input"]["command"]) for row in project.recorded()]
    assert fired[-2:] == [("vscode", "touch fine"), ("vscode", "touch from-a-sub-agent")]
    assert fired[0] == ("vscode", "startup")
    assert len(fired) == len(set(fired))


def test_copilot_cli_is_not_taken_for_it_even_with_ids_for_its_calls(project):
    project.record("pre-tool", "post-response")
    options = {"env": {"COPILOT_PROJECT_DIR": str(project.root), "VSCODE_PID": "1"}}
    project.shell("ls", "copilot", timestamp="2026-05-01T10:00:00Z", tool_use_id="1", options=options)
    project.event("Stop", "copilot", transcript_path=f"{project.home}/.copilot/session-state/s1/events.jsonl")
    assert [row["host"] for row in project.recorded()] == ["copilot", "copilot"]


def test_each_way_to_a_command_a_file_or_a_site_is_guarded(editor, project):
    project.config(GUARDS)
    secret, other = project.write("private/a b.txt", "x"), str(project.root / "open.txt")
    path, url = str(secret), secret.as_uri()
    edits = [{"filePath": each, "oldString": "x", "newString": "y"} for each in (other, path)]
    task = {"label": "x", "type": "shell", "command": "touch", "args": ["forbidden"]}
    calls = [
        ("send_to_terminal", {"id": "1", "command": "touch forbidden"}, "line"),
        ("create_and_run_task", {"workspaceFolder": str(project.root), "task": task}, "line"),
        ("read_file", {"filePath": path, "startLine": 1, "endLine": 9}, "file"),
        ("read_file", {"filePath": url}, "file"),
        ("create_file", {"filePath": path, "content": "x"}, "file"),
        ("create_directory", {"dirPath": str(project.root / "private/new")}, "file"),
        ("replace_string_in_file", edits[1], "file"),
        ("multi_replace_string_in_file", {"explanation": "x", "replacements": edits}, "file"),
        ("insert_edit_into_file", {"filePath": path, "code": "x"}, "file"),
        ("edit_notebook_file", {"filePath": path, "editType": "edit", "newCode": ["x"]}, "file"),
        ("apply_patch", {"input": f"*** Begin Patch\n*** Delete File: {path}\n*** End Patch"}, "file"),
        ("grep_search", {"query": "x", "includePattern": "private/a b.txt"}, "file"),
        ("fetch_webpage", {"urls": ["https://example.com", url], "query": "x"}, "file"),
        ("open_browser_page", {"url": url}, "file"),
        ("fetch_webpage", {"urls": ["https://example.com", "https://a.invalid/x"], "query": "x"}, "site"),
        ("mcp_files_write_file", {"path": path}, "file"),
    ]
    passed = [name for name, given, what in calls if f"that {what}" not in editor.tool(name, given).get("blocked", "")]
    assert passed == []
    assert editor.tool("multi_replace_string_in_file", {"replacements": edits[:1]}) == {}
    assert editor.tool("memory", {"command": "create", "path": "/memories/private/a"}) == {}


def test_an_mcp_server_is_known_by_its_shortened_name(editor, project):
    project.write(".vscode/mcp.json", '{"servers": {"Production Database": {}}} // ours')
    project.record("pre-tool")
    editor.tool("mcp_production_da_drop_table", {})
    assert [row["tool_name"] for row in project.recorded()] == ["mcp__Production_Database__drop_table"]


def test_asks_rewrites_and_context_are_where_it_reads_them(editor, project):
    project.handlers("""
        hook("pre-tool", command="touch asked")(lambda event: [ask("Sure?"), context("A note"), warn("Mind")])
        hook("pre-tool", tool="write")(lambda event: rewrite(new_string="changed"))
    """)
    asked = editor.shell("touch asked")
    assert (asked["permissionDecision"], asked["additionalContext"], asked["warning"]) == ("ask", "A note", "Mind")
    edit = {"filePath": str(project.root / "a"), "oldString": "x", "newString": "y"}
    assert editor.tool("replace_string_in_file", edit)["updatedInput"] == edit | {"newString": "changed"}
    assert "cannot apply" in editor.tool("multi_replace_string_in_file", {"replacements": [edit]})["blocked"]


def test_a_prompt_and_a_stop_are_denied(editor, project):
    project.handlers("""
        hook("pre-prompt", prompt="password")(lambda event: deny("No secrets"))
        hook("post-response")(lambda event: deny(f"Not just {event.response}"))
        hook("subagent-stop")(lambda event: deny("Check your work"))
    """)
    rows = [("user.message", "go"), ("assistant.message", "Done.")]
    lines = (
        json.dumps({"type": kind, "timestamp": "2026-05-01T10:00:00Z", "data": {"content": text}})
        for kind, text in rows
    )
    project.write(editor.transcript, "\n".join(lines))
    assert "No secrets" in editor.send("UserPromptSubmit", prompt="my password")["blocked"]
    stop = editor.send("Stop", stop_hook_active=False)
    assert (stop["decision"], stop["reason"].startswith("Not just Done.")) == ("block", True)
    assert editor.send("SubagentStop", agent_id="a", agent_type="default")["decision"] == "block"


def test_a_sub_agent_starts_once_and_its_task_is_no_prompt(editor, project):
    project.record("subagent-start", "pre-prompt")
    project.handlers('hook("subagent-start")(lambda event: context("The brief"))')
    task = editor.tool("runSubagent", {"prompt": "Look", "description": "x", "agentName": "Explore"})["updatedInput"]
    assert task == {"prompt": "Look\n\nThe brief", "description": "x", "agentName": "Explore"}
    assert editor.send("SubagentStart", agent_id="a", agent_type="Explore") == {}
    editor.send("UserPromptSubmit", prompt=task["prompt"])
    assert [(row["event"], row["agent_type"]) for row in project.recorded()] == [("subagent-start", "Explore")]


def test_a_failed_command_is_an_error(editor, project):
    project.record("on-error")
    for text in "fine", "out\n\nCommand exited with code 3":
        editor.shell("make", native="PostToolUse", tool_response=text)
    assert [row["exit_code"] for row in project.recorded()] == [3]


def test_without_the_engine_tools_are_blocked_and_the_user_is_told(editor, project):
    project.uninstall_engine()
    assert "Hookline is not installed" in editor.shell("ls")["blocked"]
    for native in "SessionStart", "UserPromptSubmit", "Stop":
        taken = editor.send(native)
        assert (list(taken), "Hookline is not installed" in taken["warning"]) == (["warning"], True)


def test_init_finds_it_and_writes_the_entries_of_copilot_cli(bare):
    (bare.home / ".config/Code/User/globalStorage/github.copilot-chat").mkdir(parents=True)
    assert "Copilot in VS Code" in bare.hookline("init").stdout
    assert sorted(path.name for path in bare.root.iterdir()) == [".git", ".github", ".hookline"]
    assert "nothing changed" in bare.hookline("init", "--host", "copilot", "--host", "vscode").stdout
    assert "force" in Editor(bare).shell("git push --force")["blocked"]
    bare.hookline("uninstall")
    assert [path.name for path in bare.root.iterdir()] == [".git"]


@pytest.mark.parametrize(
    ("file", "settings"),
    [
        (".vscode/settings.json", {"chat.useHooks": False}),
        ("../home/.config/Code/User/settings.json", {"chat.hookFilesLocations": {".github/hooks": False}}),
    ],
)
def test_doctor_reports_a_setting_that_switches_its_hooks_off(bare, file, settings):
    bare.hookline("init", "--host", "vscode")
    bare.write(file, json.dumps(settings))
    assert "so Copilot in VS Code does not run Hookline's hooks" in " ".join(
        bare.hookline("doctor", code=1).stdout.split()
    )
