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
# It prints a value from a module that the shell reader imports, that module's file, and the files that were opened.
READER_PROGRAM = """
import sys
from hookline.runtime import quick_start
quick_start.prepare()
opened = []
sys.addaudithook(lambda event, arguments: event == "open" and opened.append(str(arguments[0])))
from hookline import shell
assert shell.read("cd a && ls", "/", home="/").commands[1].argv == ("ls",)
print(shell.git.MARK, shell.git.checkout.__code__.co_filename, *opened, sep="\\n")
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


@pytest.fixture(scope="module")
def first_install(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    for name in "base", "runtime", "shell":
        source = Path(hookline.__file__).parent / name
        shutil.copytree(source, folder / "hookline" / name, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(hookline.__file__, folder / "hookline")
    with open(folder / "hookline/shell/git.py", "a") as file:
        file.write("MARK = 'old'\n")
    read_a_line(folder)  # Python compiles the modules
    read_a_line(folder)  # and they are bundled
    return folder


@pytest.fixture
def install(first_install, tmp_path):
    """A copy of an installation that has been used. The files keep their times."""
    shutil.copytree(first_install, tmp_path / "moved")
    return tmp_path / "moved"


def read_a_line(folder):
    """The mark, and whether its module came from a bundle."""
    argv = [sys.executable, "-E", "-X", "utf8", "-c", READER_PROGRAM]
    done = subprocess.run(argv, cwd=folder, capture_output=True, encoding="utf-8", check=True)
    mark, file, *opened = done.stdout.splitlines()
    assert os.path.samefile(file, folder / "hookline/shell/git.py")
    return mark, not any(Path(path).name.startswith("git.") for path in opened)


def bundle_in(folder):
    [bundle] = folder.glob("hookline/shell/__pycache__/*.bundle.pyc")
    return bundle


def test_a_bundle_is_used_only_where_it_was_made_and_until_a_source_changes(install):
    assert read_a_line(install) == ("old", False)
    assert read_a_line(install) == ("old", True)
    source = install / "hookline/shell/git.py"
    source.write_bytes(source.read_bytes().replace(b"'old'", b"'new'"))
    os.utime(source, (1e9, 1e9))
    assert [read_a_line(install) for _ in range(3)] == [("new", False), ("new", False), ("new", True)]


@pytest.mark.parametrize("size", [0, 10, 5000])
def test_a_bundle_that_was_cut_short_is_made_again(install, size):
    read_a_line(install)
    os.truncate(bundle_in(install), size)
    assert read_a_line(install) == ("old", False)
    assert read_a_line(install) == ("old", True)


def test_a_bundle_that_cannot_be_written_is_no_error_and_leaves_nothing_behind(install):
    bundle = bundle_in(install)
    bundle.unlink()
    bundle.mkdir()
    before = sorted(install.rglob("*"))
    assert read_a_line(install) == ("old", False)
    assert sorted(install.rglob("*")) == before
