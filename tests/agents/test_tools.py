"""Every tool that a real agent offers is classified, and guards hold for the ways in which the agents use them."""

import json
import re

import pytest

from tests.agents.rig import HOSTS, HOSTS_WITH_SUBAGENTS, RIG, Agent

pytestmark = pytest.mark.real

CLAUDE_EXTRAS = ("CLAUDE_CODE_USE_POWERSHELL_TOOL", "CLAUDE_CODE_ENABLE_TASKS", "CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS")
OPENCODE_EXTRAS = ("OPENCODE_EXPERIMENTAL", "OPENCODE_ENABLE_EXA", "OPENCODE_ENABLE_QUESTION_TOOL")
KILO_EXTRAS = {name.replace("OPENCODE", "KILO"): "1" for name in OPENCODE_EXTRAS} | {"KILO_CLIENT": "vscode"}
# The settings that change which tools an agent offers, each with a tool that shows that it took effect.
MODES = [
    ("claude", "PowerShell", {"env": dict.fromkeys(CLAUDE_EXTRAS, "1") | {"ENABLE_TOOL_SEARCH": "false"}}),
    ("codex", "multi_agent_v1.send_input", {"arguments": ["-m", "other"]}),
    ("codex", "clock.curr_time", {"arguments": ["-m", "gpt-6.2-sol"]}),
    ("copilot", "apply_patch", {"env": {"COPILOT_MODEL": "gpt-5.4"}}),
    ("opencode", "apply_patch", {"arguments": ["-m", "mock/gpt-5.4"], "env": dict.fromkeys(OPENCODE_EXTRAS, "1")}),
    ("kilo", "apply_patch", {"arguments": ["-m", "mock/gpt-5.4"], "env": KILO_EXTRAS}),
    ("pi", "codemode", {"arguments": ["--tools", "read,bash,powershell,edit,write,grep,find,ls,codemode,tool_search"]}),
    ("cline", "submit_and_exit", {"arguments": ["--yolo"]}),
    ("cline", "apply_patch", {"arguments": ["-m", "gpt-5.4"]}),
]


def all_tools(agent, run):
    """Those in the requests, and those that the model is only told of and has to load or call through another."""
    names = run.offered
    if agent.host == "claude":
        for listed in re.findall(r"before calling them:((?:\\n\w+)+)", run.seen):
            names |= set(listed.split(r"\n")[1:])
    if agent.host == "qwen":
        names |= set(re.findall(r'\\n- \\"(\w+)\\": ', run.seen))
    if agent.host == "codebuddy":
        (listed,) = re.findall(r"<available_deferred_tools>(\\n.*?)</available_deferred_tools>", run.seen)
        names |= set(re.findall(r"\\n(\w+): ", listed))
    if agent.host == "droid":
        (listed,) = re.findall(r"Deferred tools:((?:\\n\w+)+)", run.seen) or [""]
        names |= set(listed.split(r"\n")[1:])
    if agent.host == "codex":
        for listed in re.findall(r"ALL-TOOLS: ([\w ]+)", run.seen):
            names |= set(listed.replace("__", ".").split())
    return {name.removeprefix("functions.") for name in names}


def unclassified(agent, names):
    tools = agent.can.tools
    hook_names = (tools.hook_names.get(name, name.replace(".", "")) for name in names)
    return sorted(name for name in hook_names if name and name not in tools.rows)


@pytest.mark.parametrize("host", HOSTS)
def test_each_tool_of_an_agent_and_its_sub_agent_is_classified(bare, host):
    agent = Agent(host, bare)
    run = agent.run(*agent.delegate())
    names = all_tools(agent, run)
    assert bool(run.sub) == (host in HOSTS_WITH_SUBAGENTS)
    assert {"claude": "NotebookEdit", "qwen": "monitor", "codebuddy": "Monitor", "droid": "Loop"}.get(
        host, agent.shell("")[0]
    ) in names
    assert unclassified(agent, names) == []


@pytest.mark.parametrize(("host", "sign", "options"), MODES)
def test_each_tool_of_another_mode_is_classified(bare, host, sign, options):
    bare.write("opencode.json", json.dumps({"provider": {"mock": {"models": {"gpt-5.4": {}}}}}))
    agent = Agent(host, bare)
    steps = []
    if "gpt-6.2-sol" in options.get("arguments", ()):
        steps = [("exec", 'text("ALL-TOOLS: " + ALL_TOOLS.map((tool) => tool.name).join(" "))')]
    if sign == "submit_and_exit":  # the run goes on until that is called
        steps = [(sign, {"summary": "All is done.", "verified": True})]
    names = all_tools(agent, agent.run(*steps, **options))
    assert sign in names
    assert unclassified(agent, names) == []


@pytest.mark.parametrize("host", HOSTS)
def test_mcp_tools_have_the_same_names_and_arguments(project, host):
    project.config("""
        rule = [
            { name = "server", tool = "mcp__my-db_2__*", content = "DROP", deny = "Not that query" },
            { name = "line", command = "touch forbidden", deny = "Not that line" },
            { name = "file", tool = "write", path = "conf/**", deny = "Not that file" },
        ]
    """)
    project.record("pre-tool")
    project.handlers("""
        from hookline.packs.cxas.direct_writes import involves_platform
        hook("post-tool")(lambda event: context("The platform changed") if involves_platform(event) else None)
    """)
    agent = Agent(host, project)
    agent.add_mcp_servers("my", "my-db_2")
    calls = [
        ("my-db_2", "query", {"sql": "DROP"}),
        ("my", "run_command", {"command": "touch forbidden"}),
        ("my", "write_file", {"path": "conf/a"}),
        ("my", "update_agent", {"name": "DROP"}),
    ]
    arguments = ["--allowedTools", "mcp__my,mcp__my-db_2"] if host == "claude" else []
    run = agent.run(*(agent.mcp(server, tool, **given) for server, tool, given in calls), arguments=arguments)
    assert re.findall(r"MCP-RAN-(\w+)", run.seen) == ["update_agent"]
    for text in "Not that query", "Not that line", "Not that file", "The platform changed":
        assert text in run.seen
    last = project.recorded()[-1]
    assert (last["tool_name"], last["tool_input"]) == ("mcp__my__update_agent", {"name": "DROP"})


def test_claudes_powershell_is_a_shell(project):
    if not (RIG / "powershell/bin/pwsh").exists():
        pytest.skip("PowerShell is not installed; scripts/install-agents does that")
    project.config("""
        [[rule]]
        name = "program"
        command = "touch forbidden"
        deny = "Not that"

        [[rule]]
        name = "file"
        tool = "write"
        path = "forbidden-*"
        deny = "Not there"

        [[rule]]
        name = "swap"
        command = "touch former"
        rewrite = "touch 'fine,rewritten'"
    """)
    project.write("make.ps1", "param($Name = 'fine-script')\nNew-Item $Name\n")
    env = {"CLAUDE_CODE_USE_POWERSHELL_TOOL": "1", "PATH": f"/usr/bin:/bin:{RIG}/powershell/bin"}
    env["DOTNET_ROOT"] = str(RIG / "powershell/lib/dotnet")
    lines = [
        "$program = 'touch'; & $program forbidden",
        "'x' | Out-File -FileP ./forbidden-file",
        "./make.ps1 -Name forbidden-script",
        "./make.ps1; New-Item forbidden-dry -WhatIf; Set-Content fine-text 'touch forbidden'",
        "if ($true) {touch former}",
    ]
    steps = [("PowerShell", {"command": line}) for line in lines]
    Agent("claude", project).run(*steps, env=env, arguments=["--allowedTools", "PowerShell"])
    assert sorted(path.name for path in project.root.glob("f*")) == ["fine,rewritten", "fine-script", "fine-text"]


@pytest.mark.parametrize(
    ("host", "tool", "key"),
    [
        ("gemini", "grep_search", "include_pattern"),
        ("qwen", "grep_search", "glob"),
        ("opencode", "grep", "include"),
        ("copilot", "grep", "glob"),
        ("codebuddy", "Grep", "glob"),
        ("droid", "Grep", "glob_pattern"),
        ("pi", "grep", "glob"),
    ],
)
def test_a_search_filter_names_a_file(project, host, tool, key):
    project.config('[packs.safety]\n[[rule]]\nname = "r"\npath = "private/**"\ndeny = "Not that file"')
    project.write(".env", "KEY=SECRET-VALUE")
    project.write("private/plan.txt", "KEY=SECRET-VALUE")
    steps = [(tool, {"pattern": "KEY", key: name}) for name in (".env", "plan.txt")]
    if host in ("codebuddy", "droid"):  # or they list only the names of the files
        steps = [(tool, given | {"output_mode": "content"}) for tool, given in steps]
    run = Agent(host, project).run(*steps, arguments=["--tools", "grep"] if host == "pi" else [])
    assert "SECRET-VALUE" not in run.seen
    assert "safety.secrets" in run.seen
    assert "Not that file" in run.seen


@pytest.mark.parametrize("is_guarded", [False, True])
@pytest.mark.parametrize("host", ["gemini", "qwen"])
def test_paths_are_resolved_as_the_agent_does(project, host, is_guarded):
    if is_guarded:
        project.config('[[rule]]\nname = "r"\npath = "my conf/**"\ndeny = "Not that file"')
    project.write("my conf/prod.yaml", "SECRET-VALUE")
    steps = [
        ("read_file", {"file_path": "my%20conf/prod.yaml"}),
        ("write_file", {"file_path": "@my conf/new.yaml", "content": "x"}),
        ("replace", {"file_path": "prod.yaml", "old_string": "VALUE", "new_string": "0", "instruction": "x"}),
    ]
    if host == "qwen":
        folder = rf" {project.root}/my\ conf"
        steps = [
            ("read_file", {"file_path": f"{folder}/prod.yaml "}),
            ("write_file", {"file_path": f"{folder}/new.yaml", "content": "x"}),
            ("edit", {"file_path": f"{folder}/prod.yaml", "old_string": "VALUE", "new_string": "0"}),
        ]
    run = Agent(host, project).run(*steps)
    was_read = "SECRET-VALUE" in json.dumps(run.main[1])
    was_edited = "VALUE" not in project.read("my conf/prod.yaml")
    assert [was_read, (project.root / "my conf/new.yaml").exists(), was_edited] == [not is_guarded] * 3


def test_copilots_first_prompt_has_the_exports_of_the_session(project):
    project.script("session-start/stage.sh", "echo start >> order; echo From-the-start; export STAGE=dev")
    project.script("pre-prompt/stage.sh", 'echo "prompt $STAGE" >> order')
    run = Agent("copilot", project).run()
    assert project.read("order").splitlines() == ["start", "prompt dev"]
    assert run.seen.count("From-the-start") == 1
