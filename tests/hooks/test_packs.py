"""The interface for packs, as another package uses it."""

import sys

import pytest

from hookline.testing import event, fire

PACK = """
from dataclasses import dataclass
from hookline import Pack, deny, hook, session_state

@dataclass
class Options:
    program: str
    limit: int = 1

def hooks(project_dir, options):
    @hook("pre-tool", command=options.program)
    def quota(event):
        with session_state(event, "quota").edit() as state:
            state["used"] = state.get("used", 0) + 1
        return deny("Enough") if state["used"] > options.limit else None

pack = Pack(hooks, Options)
"""


@pytest.fixture
def installed(project, monkeypatch):
    project.write("site/quota_pack.py", PACK)
    project.write("site/quota_pack-1.dist-info/METADATA", "Name: quota-pack\nVersion: 1\n")
    project.write("site/quota_pack-1.dist-info/entry_points.txt", "[hookline.packs]\nquota = quota_pack:pack\n")
    monkeypatch.syspath_prepend(project.root / "site")
    yield lambda line: fire(event(shell=line, session_id="s", project_dir=project.root))
    sys.modules.pop("quota_pack", None)


def test_a_pack_has_typed_options_and_state(project, installed):
    project.config('[packs.quota]\nprogram = "make"\nlimit = 2')
    assert [installed("make").by for _ in range(3)] == [(), (), ("quota.quota",)]


def test_all_mistakes_in_its_options_are_reported(project, installed):
    project.config('[packs.quota]\nlimit = "2"\nprogramme = "make"')
    reason = installed("ls").reason
    assert "[packs.quota] limit: expected a whole number, got a string." in reason
    assert '[packs.quota] programme: unknown key. Did you mean "program"?' in reason
    assert "[packs.quota] program: it is missing." in reason


@pytest.mark.parametrize("name", ["quota", "quota.quota"])
def test_it_can_be_disabled_whole_or_by_the_hook(project, installed, name):
    project.config(f'disabled = ["{name}"]\n[packs.quota]\nprogram = "make"\nlimit = 0')
    assert installed("make").decision == ""


@pytest.mark.parametrize(
    "module",
    [
        "import no_such_module",
        "raise SystemExit(3)",
        "pack = None",
        "from hookline import Pack\npack = Pack(print, detect=lambda folder: 1 / 0, commands=lambda: 1 / 0)",
    ],
)
def test_a_broken_pack_that_is_not_on_only_gets_a_warning(bare, module):
    bare.write("../site/broken_pack.py", module)
    bare.write("../site/broken_pack-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: broken-pack\nVersion: 1")
    bare.write("../site/broken_pack-1.dist-info/entry_points.txt", "[hookline.packs]\nbroken = broken_pack:pack")
    env = {"PYTHONPATH": str(bare.base / "site")}
    for arguments in ["--help"], ["init", "--host", "claude"], ["task", "--help"]:
        assert 'pack "broken"' in bare.hookline(*arguments, env=env).stderr
    assert bare.shell("git push -f").decision == "deny"
