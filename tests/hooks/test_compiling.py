"""The cache of compiled handler files must change nothing but the time of a call."""

import os

HANDLER = """
with open("../loads", "a") as file:
    file.write("x")
hook("pre-tool")(lambda event: warn("old text"))
"""


def test_an_edit_takes_effect_whatever_the_files_time_and_a_call_loads_it_once(project):
    project.write("../loads", "")
    project.handlers(HANDLER)
    assert project.shell("ls").warning == project.shell("ls").warning == "old text"
    file = project.root / ".hookline/guards.py"
    before = file.stat()
    file.write_bytes(file.read_bytes().replace(b"old text", b"new text"))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert project.shell("ls").warning == "new text"
    assert project.read("../loads") == "xxx"


def test_the_cache_is_used_and_a_damaged_one_is_made_again(project):
    project.handlers(HANDLER)
    project.shell("ls")
    [cache] = (project.home / ".local/state/hookline/compiled").rglob("*.cache")
    whole = cache.read_bytes()
    cache.write_bytes(b"new text".join(whole.rsplit(b"old text", 1)))  # in the code, and not in the copy of the source
    assert project.shell("ls").warning == "new text"
    cut_short = whole[:-20]
    cache.write_bytes(cut_short)
    assert project.shell("ls").warning == "old text"
    assert cache.read_bytes() != cut_short
