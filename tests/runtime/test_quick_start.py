"""The one-shot call's own way to find byte code must never run code that is out of date."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import hookline

PROGRAM = """
from hookline.runtime import quick_start
quick_start.prepare()
from hookline.base import version
print(version.__version__, type(version.__loader__).__module__)
"""


@pytest.fixture
def copy(tmp_path):
    shutil.copytree(Path(hookline.__file__).parent, tmp_path / "hookline", ignore=shutil.ignore_patterns("__pycache__"))
    return tmp_path


def imported(folder):
    done = subprocess.run([sys.executable, "-E", "-c", PROGRAM], cwd=folder, capture_output=True, text=True, check=True)
    version, loader = done.stdout.split()
    return version, loader == "hookline.runtime.quick_start"


def test_it_uses_byte_code_only_while_that_fits_the_source(copy):
    assert imported(copy) == (hookline.__version__, False)
    assert imported(copy) == (hookline.__version__, True)
    source = copy / "hookline/base/version.py"
    source.write_text(source.read_text().replace(hookline.__version__, "9.9.9"))
    os.utime(source, (1e9, 1e9))
    assert imported(copy) == ("9.9.9", False)
    assert imported(copy) == ("9.9.9", True)
