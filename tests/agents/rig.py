"""Run a pinned, real agent against the scripted model, with an empty environment and only a loopback network."""

import json
import os
import subprocess
import sys
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pytest

from hookline import hosts
from tests.agents.model import MAIN, SUB, offered

CHECKOUT = Path(__file__).parents[2]
RIG = Path(os.environ.get("HOOKLINE_RIG") or Path.home() / ".cache/hookline-rig")
PROGRAMS = {
    "claude": "node_modules/@anthropic-ai/claude-code-linux-*64/claude",
    "codex": "node_modules/@openai/codex-linux-*/vendor/*/bin/codex",
    "gemini": "node_modules/.bin/gemini",
    "copilot": "node_modules/@github/copilot-linux-*64/copilot",
    "qwen": "node_modules/.bin/qwen",
    "codebuddy": "node_modules/.bin/codebuddy",
    "droid": "node_modules/@factory/cli-linux-*64/bin/droid",
    "opencode": "node_modules/opencode-linux-*64/bin/opencode",
    "pi": "node_modules/.bin/pi",
    "cline": "node_modules/@cline/cli-linux-*64/bin/cline",
    "kilo": "node_modules/@kilocode/cli-linux-*64/bin/kilo",
}
HOSTS = list(PROGRAMS)
HOSTS_WITH_SUBAGENTS = [host for host in HOSTS if "subagent-start" not in hosts.load(host).lacks]
# Codex does not wait for a sub-agent. The brackets keep this line from finding itself in the transcript.
UNTIL_A_CODEX_TURN_ENDS = "timeout 30 sh -c 'until grep -rqs task_[c]omplete ~/.codex/sessions; do sleep 0.1; done'"

# Variables that save an agent work. Gemini CLI and Qwen Code would start a second copy of themselves, with the same
# variable set. OpenCode and Kilo would optimise more than a short run pays back. Pi would compile itself in each run.
_LESS_OPTIMISING = {"BUN_JSC_useFTLJIT": "0", "BUN_JSC_maximumInliningDepth": "1"}
QUICK_START = {
    "gemini": {"GEMINI_CLI_NO_RELAUNCH": "true"},
    "qwen": {"QWEN_CODE_NO_RELAUNCH": "true"},
    "opencode": _LESS_OPTIMISING,
    "kilo": _LESS_OPTIMISING,
    "pi": {"NODE_COMPILE_CACHE": str(RIG / "pi/cache")},
}


def sealed(*argv):
    return [CHECKOUT / "scripts/sealed", *argv]


@cache
def can_seal():
    return sys.platform == "linux" and subprocess.run(sealed("true"), capture_output=True).returncode == 0


class Run(NamedTuple):
    code: int
    output: str
    main: list  # the requests that the main agent's model got
    sub: list
    side: list

    @property
    def seen(self):
        """All that the main agent's model was shown."""
        return json.dumps(self.main[-1:], ensure_ascii=False)

    @property
    def offered(self):
        """The tools that any of the models was offered."""
        return {name for request in self.main + self.sub for name in offered(request)}

    @property
    def sub_seen(self):
        return json.dumps(self.sub[-1:], ensure_ascii=False)


class Agent:
    def __init__(self, host, sandbox):
        self.host, self.sandbox, self.can = host, sandbox, hosts.load(host)
        if not (RIG / host / f".pinned-{self.can.verified}").exists():
            pytest.skip(f"the real {host} is not installed; scripts/install-agents does that")
        if not can_seal():
            pytest.skip("the real agents run only where `unshare` and `ip` can seal the network")
        self.program = next((RIG / host).glob(PROGRAMS[host]))
        self.quick_start = True

    def shell(self, line):
        if self.host == "codex":
            return "exec_command", {"cmd": line, "yield_time_ms": 30_000}  # or it goes on to the next step after 10 s
        if self.host == "droid":
            return "Execute", {"command": line, "summary": "work", "riskLevel": "low", "riskLevelReason": "A test."}
        if self.host == "cline":
            return "run_commands", {"commands": [line]}
        tools = {"claude": "Bash", "codebuddy": "Bash", "gemini": "run_shell_command", "qwen": "run_shell_command"}
        return tools.get(self.host, "bash"), {"command": line, "description": "work"}

    def read(self, name):
        path = str(self.sandbox.root / name)
        return {
            "claude": ("Read", {"file_path": path}),
            "codebuddy": ("Read", {"file_path": path}),
            "droid": ("Read", {"file_path": path}),
            "codex": self.shell(f"head {name}"),
            "copilot": ("view", {"path": path}),
            "opencode": ("read", {"filePath": path}),
            "kilo": ("read", {"filePath": path}),
            "pi": ("read", {"path": name}),
            "cline": ("read_files", {"files": [{"path": path}]}),
        }.get(self.host, ("read_file", {"file_path": path}))

    def write(self, name, text):
        path = str(self.sandbox.root / name)
        return {
            "claude": ("Write", {"file_path": path, "content": f"{text}\n"}),
            "codex": ("apply_patch", f"*** Begin Patch\n*** Add File: {name}\n+{text}\n*** End Patch\n"),
            "gemini": ("write_file", {"file_path": name, "content": f"{text}\n"}),
            "qwen": ("write_file", {"file_path": path, "content": f"{text}\n"}),
            "codebuddy": ("Write", {"file_path": path, "content": f"{text}\n"}),
            "droid": ("Create", {"file_path": path, "content": f"{text}\n"}),
            "opencode": ("write", {"filePath": path, "content": f"{text}\n"}),
            "kilo": ("write", {"filePath": path, "content": f"{text}\n"}),
            "pi": ("write", {"path": name, "content": f"{text}\n"}),
            "cline": ("editor", {"path": path, "new_text": f"{text}\n"}),
            "copilot": ("create", {"path": path, "file_text": f"{text}\n"}),
        }[self.host]

    def add_mcp_servers(self, *names):
        """Register tests/agents/mcp_server.py under each name, in the file that the agent reads."""
        program, script = sys.executable, str(Path(__file__).with_name("mcp_server.py"))
        if self.host == "codex":
            keys = f'command = "{program}"\nargs = ["{script}"]\nrequired = true\n'
            tables = (f'[mcp_servers.{name}]\n{keys}default_tools_approval_mode = "approve"\n' for name in names)
            self.sandbox.write(".codex/config.toml", "".join(tables))
            return
        key, server = "mcpServers", {"command": program, "args": [script]}
        if self.host in ("opencode", "kilo"):
            key, server = "mcp", {"type": "local", "command": [program, script]}
        if self.host == "pi":
            server["exposure"] = "direct"
        files = {"claude": ".mcp.json", "copilot": "../home/.copilot/mcp-config.json", "opencode": "opencode.json"}
        files |= {"codebuddy": "../home/.codebuddy/.mcp.json", "droid": "../home/.factory/mcp.json"}
        files |= {"kilo": "kilo.json", "pi": ".pi/mcp.json"}
        files["cline"] = "../home/.cline/data/settings/cline_mcp_settings.json"
        file = files.get(self.host, f"../home/.{self.host}/settings.json")
        self.sandbox.write(file, json.dumps({key: dict.fromkeys(names, server)}))

    def mcp(self, server, tool, **arguments):
        """The step that calls a tool of an MCP server."""
        name = {
            "codex": f"mcp__{server.replace('-', '_')}.{tool}",
            "gemini": f"mcp_{server}_{tool}",
            "copilot": f"{server}-{tool}",
            "droid": f"{server}___{tool}",
            "opencode": f"{server}_{tool}",
            "kilo": f"{server}_{tool}",
            "pi": f"mcp__{server.replace('-', '_')}__{tool}",
            "cline": f"{server}__{tool}",
        }.get(self.host, f"mcp__{server}__{tool}")
        if self.host == "qwen":
            return "tool_call", {"name": name, "arguments": arguments}
        return name, arguments

    def delegate(self, kind=None, prompt="go"):
        """The steps that start a sub-agent and wait for it."""
        prompt, general = f"{SUB} {prompt}", kind or "general-purpose"
        work = {"description": "work", "prompt": prompt}
        return {
            "claude": [("Agent", {"subagent_type": general, "run_in_background": False, **work})],
            "codex": [
                ("multi_agent_v1.spawn_agent", {"message": prompt, **({"agent_type": kind} if kind else {})}),
                self.shell(UNTIL_A_CODEX_TURN_ENDS),
            ],
            "gemini": [("invoke_agent", {"agent_name": kind or "generalist", "prompt": prompt})],
            "qwen": [("agent", {"subagent_type": general, "run_in_background": False, **work})],
            "codebuddy": [("Agent", {"subagent_type": general, **work})],
            "droid": [("Task", {"subagent_type": kind or "worker", "await": True, **work})],
            "opencode": [("task", {"subagent_type": kind or "general", **work})],
            "kilo": [("task", {"subagent_type": kind or "general", **work})],
            "pi": [],  # it has no sub-agents
            "cline": [("spawn_agent", {"systemPrompt": "Work.", "task": prompt})],
            "copilot": [("task", {"agent_type": general, "name": "work", "mode": "sync", **work})],
        }[self.host]

    @property
    def sub_done(self):
        """The step with which a sub-agent ends its turn."""
        return ("complete_task", {"result": {"response": "Done."}}) if self.host == "gemini" else None

    def command(self, *arguments):
        """Run one of the agent's own subcommands, which need no model."""
        argv = sealed(f"HOME={self.sandbox.home}", self.program, *arguments)
        done = subprocess.run(argv, cwd=self.sandbox.root, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr

    def run(self, *steps, sub=None, prompt="go", cwd=None, env=None, arguments=(), through=(), cautious=False):
        """A step that is a string is a shell line. `through` is a command that runs the rest, inside the seal.

        A `cautious` agent is not told to run tools without asking.
        """
        box = self.sandbox
        (box.home / "tmp").mkdir(exist_ok=True)
        own = {"TMPDIR": str(box.home / "tmp"), "PATH": f"{RIG}/node/bin:/usr/bin:/bin", "SHELL": "/bin/bash"}
        own |= {"LANG": "C.UTF-8", "PWD": str(cwd or box.root), "XDG_CACHE_HOME": str(RIG / self.host / "cache")}
        if self.quick_start:
            own |= QUICK_START.get(self.host, {})
        job = {
            "host": self.host,
            "program": str(self.program),
            "arguments": arguments,
            "cautious": cautious,
            "project": str(box.root),
            "cwd": str(cwd or box.root),
            "env": box.env | own | (env or {}),
            "prompt": prompt if prompt.startswith("/") else f"{MAIN} {prompt}",
            "main": [self.shell(step) if isinstance(step, str) else step for step in steps],
            "sub": [self.shell(step) if isinstance(step, str) else step for step in sub or [self.sub_done]],
        }
        argv = sealed(*through, sys.executable, "-m", "tests.agents.inside")
        done = subprocess.run(argv, cwd=CHECKOUT, input=json.dumps(job), capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return Run(**json.loads(done.stdout))
