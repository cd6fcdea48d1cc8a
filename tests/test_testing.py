import pytest

from hookline import HooklineError
from hookline.testing import event, fire


def test_fire_runs_the_hooks_of_the_project_in_the_current_folder(project, monkeypatch):
    project.handlers('hook("pre-tool", command="make", branch="main")(lambda event: deny("Not on main"))')
    project.script("pre-prompt/a.sh", "echo Hello")
    monkeypatch.chdir(project.root / ".hookline")
    verdict = fire(event(shell="make"))
    assert (verdict.decision, verdict.reason) == ("deny", "Not on main")
    assert fire(event(shell="make", branch="dev")).decision == ""
    assert fire(event("pre-prompt", prompt="hi")).context == ("Hello",)


def test_an_event_can_be_passed_to_a_handler_directly(project):
    made = event(shell="cd src && cat a.py > b.py", project_dir=project.root)
    assert [command.argv for command in made.commands] == [("cd", "src"), ("cat", "a.py")]
    assert (made.reads, made.writes) == ((f"{project.root}/src/a.py",), (f"{project.root}/src/b.py",))
    assert (made.tool_kind, made.branch) == ("shell", "main")


def test_an_edited_helper_module_is_seen_by_the_next_fire(project):
    project.handlers('import _words\nhook("pre-tool")(lambda event: deny(_words.REASON))')
    for reason in "one", "two":
        project.write(".hookline/_words.py", f"REASON = {reason!r}")
        assert fire(event(file="a", project_dir=project.root)).reason == reason


def test_mistakes_are_named():
    with pytest.raises(HooklineError, match=r'Did you mean "pre-tool".*Did you mean "branch"'):
        event("pretool", brunch="main")
