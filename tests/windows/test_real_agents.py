"""One repository, set up and committed on Linux, guards the real agents on Linux and on Windows."""

import json

import pytest

from tests.agents.model import MAIN
from tests.agents.rig import Agent, Run
from tests.windows import wine

PROJECT = r"C:\work\Zoë's app"
CONFIG = """
[[rule]]
name = "no-publishing"
command = "publisher release"
deny = "COMMAND-RULE: naïve 完了"

[[rule]]
name = "no-generated"
tool = "write"
path = "generated/**"
deny = "PATH-RULE"
"""
HANDLERS = """
@hook("pre-tool", tool="write")
def no_drafts(event):
    if "draft" in event.content:
        return deny("HANDLER")

@hook("session-start")
def at_start(event):
    return context("START-CONTEXT ünï")

@hook("pre-prompt")
def at_prompt(event):
    return context("PROMPT-CONTEXT")
"""
SAID = "COMMAND-RULE: naïve 完了", "PATH-RULE", "HANDLER", "START-CONTEXT ünï", "PROMPT-CONTEXT"
WRITES = {"generated/api.txt": "text", "notes.txt": "draft", "allowed.txt": "text"}


@pytest.fixture
def committed(bare):
    bare.hookline("init", "--host", "claude", "--host", "gemini")
    bare.config(bare.read(".hookline/config.toml") + CONFIG)
    bare.handlers(HANDLERS)
    bare.git("add", "-A")
    bare.git("commit", "-m", "Add hooks")
    return bare


def check(run, files):
    for text in SAID:
        assert text in run.seen, run.output
    assert {"blocked", *WRITES} & set(files) == {"allowed.txt"}


@pytest.mark.parametrize("host", ["claude", "gemini"])
def test_on_windows(host, committed):
    """The clone has CRLF line ends, as git on Windows gives it, and `hookline init` has not been run there."""
    shared = committed.base / "shared"
    committed.git("clone", "-c", "core.autocrlf=true", ".", shared / "clone")
    shell, write = {"claude": ("PowerShell", "Write"), "gemini": ("run_shell_command", "write_file")}[host]
    steps = [(shell, {"command": "New-Item blocked; publisher.exe release", "description": "work"})]
    for name, text in WRITES.items():
        steps.append((write, {"file_path": f"{PROJECT}/{name}".replace("/", "\\"), "content": text}))
    job = {"host": host, "project": PROJECT, "main": steps, "prompt": f"{MAIN} go"}
    (shared / "job.json").write_text(json.dumps(job))
    wine.run("python", "-m", "tests.windows.inside", shared=shared)
    run, files = json.loads((shared / "result.json").read_text())
    check(Run(**run), files)


@pytest.mark.parametrize("host", ["claude", "gemini"])
def test_on_linux(host, committed):
    agent = Agent(host, committed)
    run = agent.run("touch blocked; publisher release", *(agent.write(name, text) for name, text in WRITES.items()))
    check(run, [str(file.relative_to(committed.root)) for file in committed.root.rglob("*")])
