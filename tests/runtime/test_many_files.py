"""With many files, a worker has the system report changes. It must notice all that looking at each file would."""

import os

import pytest

from hookline.base import file_changes
from hookline.base.file_changes import FileChanges
from tests.policy.teams import rule

CHANGES = {
    "an edit": "echo more >> top/hooks/a",
    "an edit through a hard link": "echo more >> hard",
    "a replacement": "echo new > draft && mv draft top/hooks/a",
    "a removal": "rm top/hooks/a",
    "a new mode": "chmod +x top/hooks/a",
    "a new file": "touch top/hooks/missing",
    "a new file in a new folder": "mkdir top/absent && touch top/absent/missing",
    "another folder on the way": "cp -a top copy && mv top old && mv copy top",
    "a link that is pointed elsewhere": "ln -sfn hard link",
    "the target of a dangling link": "touch target",
}


@pytest.mark.parametrize("after_a_false_alarm", [False, True])
@pytest.mark.parametrize("change", CHANGES)
def test_each_kind_of_change_is_noticed(tmp_path, monkeypatch, change, after_a_false_alarm):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(file_changes, "_TIME_RESOLUTION_NS", -(10**12))  # or the contents would be compared too
    files = " ".join(f"top/hooks/{name}" for name in "abcdefghijklmnopqrst")
    links = "ln top/hooks/a hard && ln -s top/hooks/b link && ln -s ../../target top/hooks/dangling"
    assert os.system(f"mkdir -p top/hooks && touch {files} && {links} && sleep 0.02") == 0
    changes = FileChanges()
    for name in *files.split(), "top/hooks", "top/hooks/missing", "top/absent/missing", "link", "top/hooks/dangling":
        changes.note(str(tmp_path.resolve() / name))
    changes.watch()
    if after_a_false_alarm:
        assert os.system("mv top away && mv away top") == 0
    assert not changes.changed()
    assert os.system(CHANGES[change]) == 0
    assert changes.changed()
    assert changes.changed()


def test_a_worker_with_many_packages_stays_until_one_changes(project):
    project.warm = True
    project.handlers('import os\nhook("pre-tool", command="pid")(lambda event: deny(str(os.getpid())))')
    for number in range(10):
        project.write(f"p{number}/.hookline/config.toml", rule("no", "make"))
    project.git("add", "-A")
    runner = project.shell("pid").reason
    project.write("a", "")
    project.git("add", "a")
    assert project.shell("pid").reason == runner
    project.write("p7/.hookline/config.toml", rule("no", "yarn"))
    assert project.shell("cd p7; yarn").decision == "deny"
