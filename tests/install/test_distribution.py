"""Installed as users install it, away from the checkout."""

import shutil
import subprocess
import sys

import pytest

from tests.agents.rig import CHECKOUT, Agent


@pytest.mark.parametrize(("source", "host"), [("wheel", "claude"), ("git", "codex")])
def test_init_and_a_three_line_script_block_a_real_agent(bare, source, host, monkeypatch):
    agent = Agent(host, bare)
    monkeypatch.undo()  # pip needs the real HOME, for its settings
    copy, venv = bare.base / "copy", bare.base / "my venv"
    shutil.copytree(CHECKOUT / "src", copy / "src", ignore=shutil.ignore_patterns("__pycache__"))
    for name in "pyproject.toml", "README.md", "LICENSE":
        shutil.copy(CHECKOUT / name, copy)
    pip = [sys.executable, "-m", "pip", "-q"]
    if source == "wheel":
        subprocess.run([*pip, "wheel", "--no-deps", "-w", bare.base, copy], check=True)
        wanted = next(bare.base.glob("*.whl"))
    else:
        for arguments in ["init", "-q"], ["add", "-A"], ["commit", "-qm", "Release"]:
            bare.git(*arguments, cwd=copy)
        wanted = f"git+file://{copy}"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    subprocess.run([*pip, "--python", venv / "bin/python", "install", wanted], check=True)
    shutil.rmtree(copy)

    subprocess.run([venv / "bin/hookline", "init"], cwd=bare.root, env=bare.env, check=True)
    bare.write(".hookline/hooks/pre-tool/no.sh", "grep -q forbidden || exit 0\necho 'Not that' >&2\nexit 2\n")
    run = agent.run("touch forbidden", "touch fine")
    assert sorted(path.name for path in bare.root.glob("f*")) == ["fine"]
    assert "Not that" in run.seen
