"""A pack's rules in TOML files."""

import sys

import pytest

from hookline import HooklineError, declare_rules
from hookline.engine.chain import Engine
from hookline.engine.deadlines import Deadlines
from hookline.engine.index import Index
from hookline.hooks import handlers
from hookline.testing import event

RULE = '[[rule]]\nname = "npm.publish"\ncommand = "npm publish"\n'


def declared(project):
    with handlers.collecting() as hooks:
        declare_rules(project.root / "rules")
    return hooks


def says(project, line):
    return Engine(Deadlines()).judge(event(shell=line, project_dir=project.root), Index(declared(project))).verdict


def test_an_edit_takes_effect_in_spite_of_the_cache(project):
    project.write("rules/npm.toml", "\ufeff" + RULE.replace("\n", "\r\n") + 'ask = "one"')
    assert says(project, "npm publish").reason == says(project, "npm publish").reason == "one"
    project.write("rules/npm.toml", RULE + 'ask = "another"')
    assert says(project, "npm publish").reason == "another"
    project.write("rules/a.toml", RULE + 'deny = "first"')
    assert says(project, "npm publish").reason == "first"


def test_a_judge_has_the_last_word_and_is_imported_only_for_a_match(project, monkeypatch):
    project.write("rules/npm.toml", RULE + 'ask = "Use CI."\njudge = "npm_judge:judge"')
    answers = "{'yes': True, 'no': False, 'own': deny('Never.')}"
    project.write("npm_judge.py", f"from hookline import deny\ndef judge(e): return {answers}[e.command.split()[-1]]")
    monkeypatch.syspath_prepend(project.root)
    assert not says(project, "npm test").decision
    assert "npm_judge" not in sys.modules
    assert [says(project, f"npm publish {word}").reason for word in ("yes", "no", "own")] == ["Use CI.", "", "Never."]
    del sys.modules["npm_judge"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (RULE, '[[rule]] "npm.publish": it does nothing'),
        (RULE + 'judge = "check"', "judge: expected a module and a function"),
        (RULE + 'run = "make"', "run: a pack's rule cannot run a shell line"),
        (RULE + 'ask = true\ncomand = "x"', 'comand: unknown key. Did you mean "command"?'),
        ("[[rules]]", 'rules: unknown key. Did you mean "rule"?'),
        ("[rule]", "start each with [[rule]]"),
        ("[[rule", "not valid TOML"),
    ],
)
def test_a_mistake_names_its_file(project, text, message):
    project.write("rules/npm.toml", text)
    with pytest.raises(HooklineError, match=r"npm\.toml: ") as raised:
        declared(project)
    assert message in str(raised.value)


@pytest.mark.parametrize("is_writable", [True, False])
def test_an_installed_pack_has_its_cache_beside_it_or_else_in_the_state_folder(project, is_writable):
    folder = project.write("site-packages/rules/npm.toml", RULE + 'ask = "one"').parent
    if not is_writable:
        (folder / "__pycache__").write_text("")
    with handlers.collecting() as hooks:
        declare_rules(folder)
        [cache] = project.root.parent.rglob("*.cache")
        assert (cache.parent == folder / "__pycache__") == is_writable
        cache.write_bytes(cache.read_bytes().replace(b"npm.publish", b"npm.in-here"))
        declare_rules(folder)
    assert [hook.name for hook in hooks] == ["npm.publish", "npm.in-here"]
