"""`import` is killed at each write, with hooks that go to the local config or come from a plugin."""

import pytest

from tests.install.test_import_sources import grouped
from tests.install.test_interruptions import each_interruption, files

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("arguments", [["import"], ["import", "--from", "watch"]])
def test_a_second_run_finishes_and_uninstall_restores(bare, arguments):
    bare.write(".claude/settings.local.json", grouped("Stop", "./mine.sh"))
    bare.write("watch/hooks/hooks.json", grouped("Stop", "./watch.sh"))
    bare.hookline("--version")
    original, results = files(bare), []
    for _ in each_interruption(bare, "kill", *arguments):
        now = files(bare)
        assert b"mine.sh" in now[".claude/settings.local.json"] + now.get(".hookline/config.local.toml", b"")
        assert "config.local.toml\n" not in bare.git("status", "--porcelain", "-uall")
        bare.hookline(*arguments)
        results.append(files(bare))
        bare.hookline("uninstall")
        assert files(bare) == original
    assert all(result == files(bare) for result in results)
