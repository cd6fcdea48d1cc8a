"""What the text for Windows must not change on other systems. tests/windows/ runs that text."""

import re

import pytest

from hookline import hosts
from hookline.hosts.registration import command, handler


@pytest.mark.parametrize("user", [False, True])
def test_codex_keeps_the_command_that_it_has_approved(user):
    codex = hosts.load("codex")
    for native in codex.events:
        entry = handler(codex, native, user)
        assert f"hookline launch codex {native} " in entry.pop("commandWindows")
        assert entry == codex.settings.handler(native, command(codex, native, user))


def test_the_line_that_claude_prints_has_no_word_that_reads_as_an_error():
    claude = hosts.load("claude")
    for native in claude.events:
        line = handler(claude, native)["command"].replace(native, "")
        assert not re.search("(?i)missing|error|fail|cannot|not ", line)


@pytest.mark.parametrize("name", hosts.NAMES)
def test_the_text_for_sh_cannot_end_powershells_comment(name):
    host = hosts.load(name)
    assert not [native for native in host.events for user in (False, True) if "#>" in command(host, native, user)]
