"""commands.jsonl holds model-written lines, labelled by running them in bash: does each run `cxas push`?"""

import json
from pathlib import Path

import pytest

from hookline.shell import Fit, Pattern, read

SAMPLES = [json.loads(line) for line in Path(__file__).with_name("commands.jsonl").read_text().splitlines()]


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample["kind"])
def test_sample(sample, tmp_path):
    (tmp_path / "Makefile").write_text("deploy:\n\tcxas push --app-dir app\n")
    (tmp_path / "scripts").mkdir()
    (tmp_path / "scripts/deploy.sh").write_text("#!/bin/sh\ncxas push\n")
    reading = read(sample["command"], str(tmp_path), home="/home/me")
    assert reading.error is None
    assert max(map(Pattern("cxas push").fits, reading.commands), default=Fit.NO) == (
        Fit.YES if sample["runs"] else Fit.NO
    )
