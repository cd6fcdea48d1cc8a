"""How answers combine, through the registered command."""

import pytest


def test_rules_then_handlers_then_scripts(both):
    both.script("pre-tool/a.sh", """echo '{"hookSpecificOutput": {"additionalContext": "script"}}'""")
    both.handlers('hook("pre-tool")(lambda event: context("handler"))')
    both.config('[[rule]]\nname = "r"\ncontext = "rule"')
    assert both.shell("ls").context == "rule\n\nhandler\n\nscript"


@pytest.mark.parametrize(
    ("answers", "decision"),
    [("allow ask", "ask"), ("ask allow", "ask"), ("allow deny", "deny"), ("ask deny", "deny"), ("allow", "allow")],
)
def test_deny_beats_ask_beats_allow(both, answers, decision):
    both.handlers("\n".join(f'hook("pre-tool", name="{a}")(lambda event: {a}("I {a}"))' for a in answers.split()))
    reply = both.shell("ls")
    assert (reply.decision, reply.reason) == (decision, f"I {decision} [hookline: guards.{decision}]")


def test_the_first_deny_ends_the_chain(both):
    both.handlers('hook("pre-tool")(lambda event: [context("Why"), deny()])')
    both.record("pre-tool")
    reply = both.shell("ls")
    assert (reply.decision, reply.context, both.recorded()) == ("deny", "Why", [])


ALLOWS = """
[[rule]]
name = "status"
command = "git status"
allow = true
[[rule]]
name = "listing"
command = "ls"
allow = true
[[rule]]
name = "docs"
path = "docs/"
allow = true
"""


def test_an_allow_counts_only_if_it_covers_the_whole_line(both):
    both.config(ALLOWS)
    for line in "git status", "ls -l && git status | ls", "ls 2>&1":
        assert both.shell(line).decision == "allow", line
    for line in (
        *("git status; make x", "sudo ls", "./ls", "A=1 ls", "ls > out", "ls $DIR", "ls $(make x)", "ls; if"),
        *("rm -r docs/old", "git -c core.fsmonitor=./x status"),
    ):
        assert both.shell(line).decision == "", line
    assert both.edit("docs/a.md").decision == "allow"
    assert both.edit("src/a.md").decision == ""


def test_rules_judge_what_a_rewrite_makes(both):
    both.config('[[rule]]\nname = "r"\ncommand = "npm publish"\ndeny = "Not that"\n' + ALLOWS)
    both.handlers('hook("pre-tool")(lambda event: rewrite(command=event.command.replace("ls", "npm")))')
    assert both.shell("ls publish").reason == "Not that [hookline: r]"
    reply = both.tool("Bash", {"command": "ls test", "timeout": 5})
    assert (reply.decision, reply.input) == ("", {"command": "npm test", "timeout": 5})


def test_a_later_hook_sees_the_rewritten_call(both):
    both.handlers('hook("pre-tool")(lambda event: rewrite(command="make b"))')
    both.record("pre-tool")
    both.shell("make a")
    assert both.recorded()[0]["commands"][0]["argv"] == ["make", "b"]


def test_hooks_that_run_together_report_together(both):
    both.handlers("""
        import threading
        meeting = threading.Barrier(2, timeout=10)
        for name in "ab":
            hook("pre-tool", name=name, together=True)(lambda event, name=name: deny(f"{meeting.wait() * 0}{name}"))
    """)
    assert both.shell("ls").reason == "0a\n\n0b [hookline: guards.a, guards.b]"
