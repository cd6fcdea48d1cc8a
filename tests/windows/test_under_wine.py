"""Run the tests that suite.txt names under Windows Python."""

import shlex
from pathlib import Path

import pytest

from tests.windows import wine

LINES = Path(__file__).with_name("suite.txt").read_text().splitlines()
RUNS = [shlex.split(line) for line in LINES if line and not line.startswith("#")]


@pytest.mark.real
@pytest.mark.parametrize("arguments", RUNS, ids=lambda arguments: arguments[0])
def test_passes_on_windows(arguments):
    output = wine.run("CI=true", "python", "-m", "pytest", "-q", "-p", "no:cacheprovider", "--tb=short", *arguments)
    assert " passed" in output.splitlines()[-1]
