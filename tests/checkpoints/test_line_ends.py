"""A committed file comes back with the line ends that it had, whatever git would give it."""

import os

import pytest

from hookline import Checkpoints, Restore
from hookline.checkpoints import conversions
from tests.packs.test_undo import commit, tree


def lose_and_restore(box):
    """Returns the names of the files that had to be copied."""
    commit(box)
    before = tree(box.root)
    store = Checkpoints(str(box.root))
    save = store.find(store.save(str(box.root), "the prompt").id)
    assert Restore(store, save).differences == []
    for file in box.root.glob("*.txt"):
        file.unlink()
    Restore(store, save).apply()
    assert tree(box.root) == before
    return sorted(save.saved_files)


def write_old(box, files):
    """Git trusts its stamp of a file only if that is older than the index."""
    for name, content in files.items():
        os.utime(box.write(f"{name}.txt", content), (1, 1))


@pytest.mark.parametrize("autocrlf", ["true", "input"])
def test_in_a_large_repository(bare, monkeypatch, autocrlf):
    monkeypatch.setattr(conversions, "MAX_FILES", 2)
    bare.git("config", "core.autocrlf", autocrlf)
    write_old(bare, {"lf": b"a\n", "crlf": b"a\r\n", "mixed": b"a\r\nb\n", "binary": b"\0\r\n"})
    assert lose_and_restore(bare) == ["crlf.txt", "mixed.txt"]


def test_in_a_large_checkout_with_crlf(bare, monkeypatch):
    monkeypatch.setattr(conversions, "MAX_FILES", 2)
    bare.git("config", "core.autocrlf", "true")
    write_old(bare, {"lf": b"a\n", "a": b"a\r\n", "b": b"b\r\n", "c": b"c\r\n"})
    assert lose_and_restore(bare) == []


@pytest.mark.parametrize("file", [".git/info/attributes", "../home/.config/git/attributes"])
def test_with_attributes_from_outside_the_tree(bare, monkeypatch, file):
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    bare.write(file, "* text=auto\n")
    write_old(bare, {"crlf": b"a\r\n"})
    assert lose_and_restore(bare) == ["crlf.txt"]
