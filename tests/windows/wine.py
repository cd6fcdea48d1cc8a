"""Start Windows programs under Wine, from Linux."""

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
    done = subprocess.run(argv, input="", capture_output=True, encoding="utf-8", errors="replace", timeout=timeout)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
