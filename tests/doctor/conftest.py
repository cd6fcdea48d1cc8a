import json

import pytest


@pytest.fixture
def healthy(bare):
    """It has no workers, which saves each checkup the time to start one. test_machine.py covers them."""
    bare.env["HOOKLINE_WORKER"] = "0"
    bare.hookline("init", "--host", "claude", "--host", "gemini")
    bare.write(bare.home / ".gemini/trustedFolders.json", json.dumps({str(bare.base): "TRUST_FOLDER"}))
    return bare
