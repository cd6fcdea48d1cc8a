"""Start Windows programs under Wine, from Linux."""

import os
import subprocess

import pytest

from tests.agents.rig import CHECKOUT, RIG, can_seal


def run(*argv, shared=None, timeout=900):
    """`shared` is a folder that the program sees as Z:\\shared."""
    if not list(RIG.glob("windows/venv/.pinned-*")):
        pytest.skip("Wine is not installed; scripts/install-windows does that")
    if not can_seal():
        pytest.skip("Wine runs only where `unshare` and `ip` can seal the network")
    argv = [CHECKOUT / "scripts/wine", *([f"SHARED={shared}"] if shared else []), *argv]
    env = {**os.environ, "HOOKLINE_RIG": str(RIG)}  # a test may have changed HOME
    done = subprocess.run(argv, env=env, input="", capture_output=True, errors="replace", timeout=timeout)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
