"""`init` and `uninstall` on settings files as people keep them."""

import json
import random
import re

import pytest

from hookline import hosts
from hookline.base import jsonc
from hookline.hosts.registration import command
from hookline.install import entries

THEIRS = '{"hooks": [{"type": "command", "command": "echo \\"// not a comment\\""}]}'
SETTINGS = {
    "missing": None,
    "empty": "",
    "blank": "\n",
    "braces": "{}",
    "spaced braces": "{\n}\n",
    "one line": '{"model":"é😀","env":{"A":"1"}}',
    "tabs": '{\n\t"$schema": "x",\n    "permissions": {},\n\t"a": [1, 2]\n}',
    "crlf": '{\r\n  "a": 1,\r\n  "hooks": {\r\n    "Stop": []\r\n  }\r\n}\r\n',
    "bom": '\ufeff{\n  "a": 1\n}\n',
    "comments": '// top\n{\n  /* "hooks": {}, */\n  "a": 1 // why\n  // last\n}\n// end',
    "only a comment": "{ // nothing yet\n}",
    "trailing commas": '{\n  "hooks": {\n    "SessionStart": [\n      ' + THEIRS + ",\n    ],\n  },\n}\n",
    "empty hooks": '\n{\n  "hooks": {},\n  "version": 1\n}\n',
    "their hooks": '{\n "vendor": {"hooks": []},\n "hooks": {"SessionStart": [' + THEIRS + '], "enabled": true}\n}',
    "twice": '{"hooks": {"Stop": []}, "hooks": {"SessionEnd": [ ]}}',
}
FILES = [
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".codex/hooks.json",
    ".gemini/settings.json",
    ".cursor/hooks.json",
    ".github/hooks/hookline.json",
    ".qwen/settings.json",
]


def snapshot(sandbox):
    return {path: path.is_file() and path.read_bytes() for path in sandbox.root.rglob("*")}


def is_subsequence(old, new):
    rest = iter(new)
    return all(character in rest for character in old)


@pytest.mark.parametrize("kind", SETTINGS)
@pytest.mark.slow
def test_init_only_inserts_and_uninstall_gives_the_bytes_back(bare, kind):
    text = SETTINGS[kind]
    for name in FILES if text is not None else ():
        bare.write(name, text.encode())
    before = snapshot(bare)
    bare.hookline("init", "--host", "all")
    for name in FILES:
        new = (bare.root / name).read_bytes().decode()
        assert is_subsequence(text or "", new)
        assert jsonc.parse(new).oddities.keys() == jsonc.parse((text or "").strip() or "{}").oddities.keys()
        assert kind != "crlf" or not re.search(r"(?<!\r)\n", new)
        assert str(bare.base) not in new
    assert bare.shell("git push --force").decision == "deny"
    installed = snapshot(bare)
    assert "nothing changed" in bare.hookline("init").stdout
    assert snapshot(bare) == installed
    bare.hookline("uninstall")
    assert snapshot(bare) == before


def test_any_layout_round_trips():
    chance = random.Random(2)

    def gap():
        return chance.choice(["", "", " ", "\n", "\n  ", "\r\n\t", " // c\n", "/* c */", "  \n"])

    def write(value):
        if not isinstance(value, dict | list):
            return json.dumps(value)
        keys = [f'"{key}"{gap()}:' for key in value] if isinstance(value, dict) else [""] * len(value)
        values = value.values() if isinstance(value, dict) else value
        items = [f"{gap()}{key}{gap()}{write(each)}{gap()}" for key, each in zip(keys, values, strict=True)]
        inside = ",".join(items) + (chance.choice(["", ","]) if items else "") + gap()
        return f"{{{inside}}}" if isinstance(value, dict) else f"[{inside}]"

    for _ in range(60):
        host = hosts.load(chance.choice(["claude", "cursor"]))
        natives = host.natives_to_register()
        hooks = {native: [json.loads(THEIRS)] * chance.randint(0, 2) for native in natives if chance.random() < 0.3}
        old = gap() + write(dict(chance.sample([("hooks", hooks), ("a", "//"), ("b", [1])], chance.randint(0, 3))))
        memo = {}
        new = entries.add(old, host, memo)
        assert set(jsonc.parse(new).root.value["hooks"]) == set(natives)
        assert entries.add(new, host, memo) == new
        assert entries.remove(new, host, memo) == old


def test_uninstall_keeps_later_edits_and_the_users_hooks(bare):
    bare.hookline("init", "--host", "claude")
    settings = json.loads(bare.read(FILES[0]))
    settings["hooks"]["Stop"][0]["hooks"].append({"type": "command", "command": "beside"})
    settings["hooks"]["PreToolUse"].append(json.loads(THEIRS))
    bare.write(FILES[0], json.dumps({"model": "x", **settings}, indent=4))
    bare.script("pre-tool/mine.sh", "exit 0")
    bare.config(bare.read(".hookline/config.toml") + "# mine\n")
    bare.hookline("uninstall")
    hooks = {"PreToolUse": [json.loads(THEIRS)], "Stop": [{"hooks": [{"type": "command", "command": "beside"}]}]}
    assert bare.read(FILES[0]) == json.dumps({"model": "x", "hooks": hooks}, indent=4)
    assert sorted(path.name for path in (bare.root / ".hookline").iterdir()) == ["config.toml", "hooks"]


def test_uninstall_works_on_another_clone(bare):
    bare.write(FILES[0], '{"hooks": {}}')
    bare.hookline("init", "--host", "claude", "--host", "cursor")
    bare.git("add", "-A")
    bare.git("commit", "-qm", "Add hooks")
    assert "local" not in bare.git("ls-files")
    bare.git("clone", "-q", ".", clone := bare.base / "clone")
    bare.hookline("uninstall", cwd=clone)
    assert sorted(path.name for path in clone.iterdir()) == [".claude", ".git"]
    assert (clone / FILES[0]).read_text() == '{"hooks": {}}'


def test_stale_and_doubled_entries_are_mended_in_place(bare):
    bare.hookline("init", "--host", "codex")
    settings = json.loads(bare.read(FILES[2]))
    [right] = settings["hooks"]["Stop"]
    stale = {"hooks": [right["hooks"][0] | {"timeout": 5}]}
    settings["hooks"]["Stop"] = [stale, json.loads(THEIRS), stale]
    bare.write(FILES[2], json.dumps(settings))
    bare.hookline("init", "--host", "codex")
    assert json.loads(bare.read(FILES[2]))["hooks"]["Stop"] == [right, json.loads(THEIRS)]


def test_a_symlink_and_its_mode_stay(bare):
    target = bare.write("../dotfiles/settings.json", "{}", 0o640)
    (bare.root / ".claude").mkdir()
    (bare.root / FILES[0]).symlink_to(target)
    assert f"a link to {target.resolve()}" in bare.hookline("init").stdout
    assert ((bare.root / FILES[0]).is_symlink(), target.stat().st_mode & 0o777) == (True, 0o640)
    assert "PreToolUse" in target.read_text()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (b'{\n  "a": 1\n  "b": 2\n}', 'line 3, column 3: expected "," or "}"'),
        (b'{\n  "a": 1,,\n}', "line 2, column 10: expected a key"),
        (b'{"a": "\\q"}', "line 1, column 8"),
        (b"{\n<<<<<<< HEAD\n", "line 2, column 1"),
        (b"{} {}", "line 1, column 4: expected the end of the file"),
        (b"[]", "expected an object"),
        (b'{"hooks": []}', 'line 1, column 11: expected an object, {...}, for "hooks"'),
        (b'{"hooks": {"BeforeTool": {}}}', 'expected a list, [...], for "BeforeTool"'),
        ("{}".encode("utf-16"), "not UTF-8"),
        (b"[" * 5000, "line 1, column 201"),
    ],
    ids=lambda value: repr(value[:16]),
)
def test_nothing_is_written_after_a_failed_parse(bare, text, message):
    bare.write(FILES[3], text)
    before = snapshot(bare)
    error = bare.hookline("init", "--host", "claude", "--host", "gemini", code=1).stderr
    assert (FILES[3] in error, message in error) == (True, True), error
    assert snapshot(bare) == before


@pytest.mark.parametrize(
    ("name", "text", "warning"),
    [
        (FILES[0], '{\n  "a": 1 // why\n}', "line 2, column 11: a comment can make Claude Code ignore"),
        (FILES[0], '{"a": [1,]}', "line 1, column 9: a trailing comma"),
        (FILES[0], "\ufeff{}", "a BOM"),
        (FILES[0], '{"disableAllHooks": true}', "no hook runs"),
        (FILES[0], '{"hooks": {"Stop": [{"type": "command"}]}}', "an entry under Stop"),
        (FILES[2], '{"version": 1}', 'top-level key "version"'),
        (FILES[2], '{"hooks": {"Stop": [{"hooks": [{"type": "http"}]}]}}', 'the type "http"'),
        (FILES[2], '{"hooks": {"Stop": [{"hooks": [{"type": "command", "timeout": 1.5}]}]}}', "not a whole number"),
        (FILES[3], '{"hooksConfig": {"enabled": false}}', "hooksConfig.enabled is false"),
    ],
)
def test_what_will_make_the_agent_drop_the_file_is_pointed_out(bare, name, text, warning):
    bare.write(name, text)
    assert warning in bare.hookline("init").stderr


def test_the_registered_entry_never_changes():
    """Codex would switch it off without a word, until each user had approved it again."""
    assert hosts.load("codex").settings.handler("PreToolUse", command(hosts.load("codex"), "PreToolUse")) == {
        "type": "command",
        "command": '[ "$HOOKLINE" != 0 ] || exit 0; '
        "set -- codex pre-tool PreToolUse .; hl=$4; "
        'until [ -r "$hl/.hookline/run" -o -e "$hl/.git" -o "$hl" -ef / -o ! -d "$hl" ]; do hl=$hl/..; done; '
        'cd -P "$hl" && [ -r .hookline/run ] && . ./.hookline/run; '
        'hl=~/.local/state/hookline/run; [ -O "$hl" ] && . "$hl"; '
        "echo 'To start Hookline, run: hookline init' >&2; exit 2",
        "timeout": 600,
        "onFailure": "block",
    }


def test_codex_handlers_that_are_no_list_are_pointed_out(bare):
    bare.write(".codex/hooks.json", '{"hooks": {"Stop": [{"hooks": 3}]}}')
    assert "Codex drops the whole file" in bare.hookline("init").stderr
