"""A .hookline/ in a subfolder adds to the hooks of the project around it."""

import shutil

import pytest


@pytest.fixture(params=["set up by init", "made by hand"])
def app(both, request):
    both.config("""
        [[rule]]
        name = "no-publish"
        command = "npm publish"
        deny = "Root says no"

        [[rule]]
        name = "generated"
        path = "packages/app/generated/**"
        deny = "Generated"
    """)
    folder = both.root / "packages/app"
    both.write(folder / ".hookline/config.toml", '[[rule]]\nname = "own"\ncommand = "make"\ndeny = "App says no"')
    if request.param == "set up by init":
        shutil.copy(both.root / ".hookline/run", folder / ".hookline")
    return folder


def call(sandbox, folder, tool, tool_input, host="claude"):
    payload = sandbox.payload(host, "PreToolUse", cwd=str(folder), tool_name=tool, tool_input=tool_input)
    return sandbox.run(host, "PreToolUse", payload, cwd=folder)


@pytest.mark.parametrize("host", ["claude", "codex"])
def test_both_projects_guard_an_agent_that_starts_in_the_subfolder(both, app, host):
    def reason(line):
        return call(both, app, "Bash", {"command": line}, host).reason.strip()

    assert reason("npm publish") == "Root says no [hookline: parent:no-publish]"
    assert reason("make") == "App says no [hookline: own]"
    assert reason("touch generated/a") == "Generated [hookline: parent:generated]"
    assert reason("ls") == ""


def test_the_subfolder_cannot_switch_off_the_hooks_around_it(both, app):
    both.write(app / ".hookline/config.toml", 'disabled = ["no-publish", "parent:no-publish"]')
    assert call(both, app, "Bash", {"command": "npm publish"}).decision == "deny"


def test_the_outer_scripts_run_in_the_outer_project(both, app):
    both.script("pre-tool/where.sh", 'echo "$PWD $HOOKLINE_PROJECT_DIR" >&2; exit 2')
    assert call(both, app, "Bash", {"command": "ls"}).reason.startswith(f"{both.root} {both.root} ")


def test_a_clone_inside_the_project_is_a_project_of_its_own(both, app):
    both.git("init", "-q", cwd=app)
    shutil.copy(both.root / ".hookline/run", app / ".hookline")
    assert call(both, app, "Bash", {"command": "npm publish"}).silent


def test_the_local_rules_of_the_outer_project_apply_too(both, app):
    both.write(".hookline/config.local.toml", '[[rule]]\nname = "mine"\npath = "packages/app/a"\ndeny = "Mine"')
    assert call(both, app, "Write", {"file_path": str(app / "a"), "content": ""}).reason.startswith("Mine")
