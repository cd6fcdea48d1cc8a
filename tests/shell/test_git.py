import pytest

from hookline.shell import checkout, is_plain, read


def last(line):
    return read(line, "/repo", home="/home/me").commands[-1]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("git checkout main", {"target": "main", "new_branch": None, "restores": False}),
        ("git -c a=b -C app switch main", {"target": "main", "new_branch": None}),
        ("git switch -c fix main", {"target": "fix", "new_branch": "fix", "operands": ("main",)}),
        ("git checkout -t origin/fix", {"target": "origin/fix", "tracks": True}),
        ("git switch --detach", {"target": "", "detaches": True}),
        ("git switch --discard-changes main", {"forced": True}),
        ("git checkout -- a b", {"target": None, "paths": ("a", "b"), "from_revision": False}),
        ("git checkout main a", {"target": None, "paths": ("a",), "from_revision": True, "has_separator": False}),
        ("git checkout main --", {"target": "main", "restores": False}),
        ("git checkout -p main", {"target": None, "interactive": True}),
        ("git checkout --ours a", {"target": None, "resolves_conflict": True}),
        ("git restore --staged a", {"target": None, "paths": ("a",), "index_only": True}),
        ("git restore -SW -s main a", {"paths": ("a",), "index_only": False, "from_revision": True}),
    ],
)
def test_what_a_checkout_does(line, expected):
    change = checkout(last(line))
    assert {name: getattr(change, name) for name in expected} == expected


@pytest.mark.parametrize("line", ["git", "git commit -m checkout", "svn checkout x"])
def test_other_commands_are_no_checkout(line):
    assert checkout(last(line)) is None


@pytest.mark.parametrize(
    ("line", "plain"),
    [
        ("git status", True),
        ("git grep -c word", True),
        ("ls -c", True),
        ("git -c core.fsmonitor=./x status", False),
        ("git --exec-path=. status", False),
        ("PAGER=./x git log", False),
    ],
)
def test_a_plain_command_does_only_what_its_words_say(line, plain):
    assert is_plain(last(line)) is plain
