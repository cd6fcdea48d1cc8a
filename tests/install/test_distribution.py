"""Installed as users install it, away from the checkout."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.agents.rig import CHECKOUT, Agent

REAL_ENVIRONMENT = dict(os.environ)  # for pip, whose settings are in the real HOME


def install(bare, source, *more):
    """Into a new virtualenv, whose `hookline` is returned."""
    copy, venv = bare.base / "copy", bare.base / "my venv"
    shutil.copytree(CHECKOUT / "src", copy / "src", ignore=shutil.ignore_patterns("__pycache__"))
    for name in "pyproject.toml", "README.md", "LICENSE":
        shutil.copy(CHECKOUT / name, copy)
    pip = [sys.executable, "-m", "pip", "-q"]
    if source == "wheel":
        subprocess.run([*pip, "wheel", "--no-deps", "-w", bare.base, copy], check=True, env=REAL_ENVIRONMENT)
        wanted = next(bare.base.glob("*.whl"))
    else:
        for arguments in ["init", "-q"], ["add", "-A"], ["commit", "-qm", "Release"]:
            bare.git(*arguments, cwd=copy)
        wanted = f"git+file://{copy}"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    subprocess.run([*pip, "--python", venv / "bin/python", "install", wanted, *more], check=True, env=REAL_ENVIRONMENT)
    shutil.rmtree(copy)

    def hookline(*arguments):
        return subprocess.run(
            [venv / "bin/hookline", *arguments], cwd=bare.root, env=bare.env, capture_output=True, text=True
        )

    return hookline


@pytest.mark.parametrize(("source", "host"), [("wheel", "claude"), ("git", "codex")])
def test_init_and_a_three_line_script_block_a_real_agent(bare, source, host):
    agent, hookline = Agent(host, bare), install(bare, source)
    assert hookline("init").returncode == 0
    bare.write(".hookline/hooks/pre-tool/no.sh", "grep -q forbidden || exit 0\necho 'Not that' >&2\nexit 2\n")
    run = agent.run("touch forbidden", "touch fine")
    assert sorted(path.name for path in bare.root.glob("f*")) == ["fine"]
    assert "Not that" in run.seen
    assert hookline("report").returncode == 0
    assert "needs the otlp extra" in hookline("log", "--otlp").stderr


def test_a_pack_from_another_package(bare):
    hookline = install(bare, "wheel", CHECKOUT / "examples/quota-pack")
    bare.write("main.tf", "")
    assert "The quota pack is on" in hookline("init").stdout
    bare.config(bare.read(".hookline/config.toml") + "limit = 1\n")
    assert [bare.shell("terraform plan").decision for _ in range(2)] == ["", "deny"]
    assert "Limits how many times" in hookline("quota").stdout
    bare.config("[packs.quota]\nlimit = 0")
    assert "limit is below 1" in hookline("doctor").stdout
