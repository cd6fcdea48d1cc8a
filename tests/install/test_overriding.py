"""Droid's hooks.json, whose events take the place of those in its settings file."""

import json

import pytest

from hookline.base import jsonc

FILE = ".factory/hooks.json"
THEIRS = '{"hooks": [{"type": "command", "command": "true"}]}'
TEXTS = {
    "one line": f'{{"PreToolUse": [{THEIRS}], "showHookOutput": true}}',
    "crlf": f'// ours\r\n{{\r\n  "PreToolUse": [\r\n    {THEIRS}\r\n  ]\r\n}}\r\n',
    "empty list": '{"PreToolUse": []}\n',
}


@pytest.mark.parametrize("kind", TEXTS)
@pytest.mark.parametrize("install", [[], ["--user"]], ids=["project", "user"])
def test_init_joins_only_the_events_that_are_there_and_uninstall_leaves(bare, kind, install):
    file = bare.write(f"../home/{FILE}" if install else FILE, TEXTS[kind].encode())
    bare.hookline("init", *install)
    events = jsonc.parse(file.read_text()).root.value
    assert "hookline/run" in json.dumps(events["PreToolUse"][-1])
    assert "Stop" not in events
    assert "nothing changed" in bare.hookline("init", *install).stdout
    bare.hookline("uninstall", *install)
    assert file.read_bytes() == TEXTS[kind].encode()
    assert [path.name for path in file.parent.iterdir()] == [file.name]


def test_doctor_finds_and_repairs_one_that_was_added_later(bare):
    bare.hookline("init", "--host", "droid")
    bare.write(FILE, TEXTS["one line"])
    assert "take the place of Hookline's entries" in " ".join(bare.hookline("doctor", code=1).stdout.split())
    bare.hookline("doctor", "--fix")
    assert "hookline/run" in bare.read(FILE)


@pytest.mark.parametrize("text", ["{,", "[]", '{"Stop": {}}'])
def test_one_that_cannot_be_read_is_named_and_nothing_is_written(bare, text):
    bare.write(FILE, text)
    assert f"{FILE}: line 1" in bare.hookline("init", code=1).stderr
    assert not (bare.root / ".hookline").exists()
