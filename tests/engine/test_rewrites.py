"""A rewrite never takes a call past a guard, whichever of the two comes first."""

import pytest

GUARD = 'grep -q \'"command":"make {target}"\' || exit 0\necho "Not {target}" >&2\nexit 2'
REWRITER = """echo '{"hookSpecificOutput": {"updatedInput": {"command": "make new"}}}'"""


@pytest.mark.parametrize("guard_name", ["1-guard.sh", "9-guard.sh"])
@pytest.mark.parametrize("target", ["old", "new"])
def test_a_guard_script_judges_the_old_line_and_the_new(project, guard_name, target):
    project.script("pre-tool/5-rewrite.sh", REWRITER)
    project.script(f"pre-tool/{guard_name}", GUARD.format(target=target))
    reply = project.shell("make old")
    assert (reply.decision, reply.reason) == ("deny", f"Not {target} [hookline: pre-tool/{guard_name}]")


def test_each_hook_sees_each_version_once(project):
    project.handlers('hook("pre-tool")(lambda event: rewrite(command="make new"))')
    project.record("pre-tool")
    assert project.shell("make old").input == {"command": "make new"}
    assert [row["tool_input"]["command"] for row in project.recorded()] == ["make new", "make old"]


def test_an_allow_for_the_old_line_does_not_cover_the_new(project):
    project.handlers("""
        hook("pre-tool", name="a")(lambda event: rewrite(command="make new"))
        hook("pre-tool", name="b", command="ls")(lambda event: allow())
    """)
    reply = project.shell("ls")
    assert (reply.decision, reply.input) == ("", {"command": "make new"})


@pytest.mark.parametrize("host", ["claude", "codex", "gemini", "cursor", "copilot"])
def test_a_rewrite_may_empty_the_input(project, host):
    project.handlers("""
        hook("pre-tool", name="a")(lambda event: rewrite(all=None))
        hook("pre-tool", name="b")(lambda event: warn("Changed"))
    """)
    assert project.tool("mcp__db__purge", {"all": True}, host).input == {}
