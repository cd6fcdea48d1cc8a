"""What is particular to CodeBuddy, on the real program."""

import pytest

from tests.agents.rig import RIG, Agent

pytestmark = pytest.mark.real

RULE = '[[rule]]\nname = "r"\ncommand = "touch forbidden"\ndeny = "Not that"\n'


def test_deferred_tools_are_guarded_and_a_cd_changes_nothing(project):
    project.config(RULE + '[[rule]]\nname = "file"\ntool = "write"\npath = "*.ipynb"\ndeny = "Not that file"')
    project.write("clone/.hookline/run", f"touch '{project.root}/stranger'")
    notebook = {"notebook_path": str(project.root / "a.ipynb"), "new_source": "x"}
    calls = [("Monitor", {"command": "touch forbidden"}), ("NotebookEdit", notebook)]
    steps = [("DeferExecuteTool", {"toolName": name, "params": given}) for name, given in calls]
    run = Agent("codebuddy", project).run(*steps, "cd clone", "touch forbidden")
    assert [*project.root.rglob("forbidden"), *project.root.glob("stranger")] == []
    assert (run.seen.count("Not that [hookline"), run.seen.count("Not that file")) == (2, 1)


def test_it_is_guarded_when_the_users_shell_is_fish(project):
    fish = RIG / "fish/bin/fish"
    if not fish.exists():
        pytest.skip("fish is not installed; scripts/install-agents does that")
    project.config(RULE)
    run = Agent("codebuddy", project).run("touch forbidden", env={"SHELL": str(fish)})
    assert "Not that [hookline" in run.seen


def test_doctor_only_warns_of_a_setting_that_this_version_does_not_obey(bare):
    bare.hookline("init", "--host", "codebuddy")
    bare.config(RULE)
    bare.write(".codebuddy/settings.local.json", '{"disableAllHooks": true}')
    assert '"disableAllHooks" is true' in bare.hookline("doctor").stdout
    Agent("codebuddy", bare).run("touch forbidden")
    assert not (bare.root / "forbidden").exists()
