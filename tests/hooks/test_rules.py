import json

import pytest

LINT = """
[[rule]]
name = "lint"
on = "post-tool"
tool = "write"
path = "*.py"
run = '! grep -H bad {paths}'
"""


def test_run_denies_with_the_output_and_takes_paths_as_arguments(both):
    both.config(LINT)
    name = "-it's $(touch ran) a.py"
    both.write(name, "bad line")
    both.write("good.py", "fine")
    assert f"exited with 1:\n{both.root}/{name}:bad line" in both.edit(name, event="post-tool").context
    assert not (both.root / "ran").exists()
    assert both.edit("good.py", event="post-tool").silent
    assert both.shell("rm gone.py", event="post-tool").silent


@pytest.mark.parametrize(
    "line",
    [
        "printf '<%s>' {paths}",
        "printf '<%s>' '{paths}'",
        'printf "<%s>" "{paths}"',
        """printf %s "$(printf '<%s>' {paths})" """,
        "# it's ${paths}\nprintf '<%s>' ${paths-} ${paths} {paths}",
        """sh -c 'printf "<%s>" "$@"' sh {paths}""",
    ],
)
def test_paths_is_a_word_for_each_file(project, line):
    project.config(f"[[rule]]\nname = 'r'\npath = '*.py'\nrun = {json.dumps(f'{line}; false')}")
    reason = project.shell("touch 'a  b.py' '$c;.py'").reason
    assert f"1:\n<{project.root}/a  b.py><{project.root}/$c;.py> [" in reason


@pytest.mark.parametrize("line", ["sh -c 'lint {paths}'", 'echo "changed: {paths}"', "lint '{paths}.bak'"])
def test_paths_in_a_longer_quoted_string_is_refused(project, line):
    project.config(f"[[rule]]\nname = 'r'\nrun = {json.dumps(line)}")
    assert "run: {paths} stands for several words" in project.shell("ls").reason


def test_a_run_whose_program_is_missing_is_a_failure(project):
    project.config('[[rule]]\nname = "r"\nrun = "no-such-linter"')
    assert "r failed: `no-such-linter` exited with 127" in project.shell("ls").reason


def test_a_run_has_a_deadline(both):
    both.config('[[rule]]\nname = "r"\nrun = "sleep 60"\ntimeout = 0.3')
    assert "timed out after 0.3 s" in both.shell("ls").reason


@pytest.mark.parametrize(("action", "field"), [("context", "context"), ("warn", "warning")])
def test_a_rule_can_just_speak(both, action, field):
    both.config(f'[[rule]]\nname = "r"\ncommand = "make"\n{action} = "Note this"')
    reply = both.shell("make")
    assert (reply.decision, getattr(reply, field)) == ("", "Note this")


def test_scripts_and_handlers_take_the_same_match_keys(both):
    both.script("pre-tool/a.sh", "exit 2")
    both.handlers('hook("pre-tool", name="b", command="npm publish")(lambda event: deny())')
    both.config('[hook."pre-tool/a.sh"]\ncommand = "make deploy"\n[hook."guards.b"]\nhost = "codex"')
    lines = ["make deploy", "echo make deploy", "make $TARGET", "npm publish"]
    assert [both.shell(line).decision for line in lines] == ["deny", "", "ask", ""]
    assert both.shell("npm publish", "codex").decision == "deny"


def test_after_a_tool_every_failing_check_is_reported(project):
    project.config(
        "".join(f'[[rule]]\nname = "{name}"\non = "post-tool"\nrun = "echo {name} found; false"\n' for name in "ab")
    )
    context = project.edit("a.py", event="post-tool").context
    assert ("a found" in context, "b found" in context) == (True, True)


def test_a_missing_linter_is_not_blamed_on_the_config(project):
    project.config('[[rule]]\nname = "lint"\non = "post-tool"\nrun = "no-such-linter"')
    context = project.edit("a.py", event="post-tool").context
    assert ("Install that program" in context, "config.toml" in context) == (True, False)
