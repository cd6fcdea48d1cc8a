"""What each version of Trellis sends, beyond the task and its specs."""

import json
import shutil

import pytest

from tests.packs.tasks.trellis import API, LOGIN, MARKER, WORKFLOW

MARKED = """\
[Claude Code, Gemini, codex-sub-agent]
Delegate it.
[/Claude Code, Gemini, codex-sub-agent]

[codex-inline, Kilo]
Do it here.
[/codex-inline, Kilo]

[Important]
Be kind.
[/Important]"""


def test_0_5_has_info_md_no_size_limit_and_a_longer_overview(trellis):
    trellis.write(".trellis/.version", "0.5.19\r\n")
    trellis.write(f"{LOGIN}/info.md", "Use WebAuthn.")
    trellis.write(API, "word " * 10_000 + "Last rule.")
    trellis.write(".trellis/spec/guides/index.md", "Think in layers.")
    trellis.write(".trellis/workflow.md", WORKFLOW.replace("Long detail.", "Long detail.\n" * 2000))
    trellis.git("commit", "--allow-empty", "-m", "Lay the ground")
    bundle, overview = trellis.spawn().context, trellis.overview().context
    assert [text for text in ("Use WebAuthn.", "Last rule.", MARKER) if text not in bundle] == []
    wanted = ("Lay the ground", "Think in layers.", "Plan, build, check.", "Long detail.", "01-03-billing")
    assert [text for text in wanted if text not in overview] == []
    assert overview.endswith("more lines left out: read .trellis/workflow.md]")
    assert len(overview) <= 10_000


@pytest.mark.parametrize(
    ("host", "version", "config", "wanted"),
    [
        ("claude", "0.6.15", "", "Delegate it."),
        ("qwen", "0.6.15", "", "Delegate it."),
        ("codex", "0.6.15", "", "Delegate it."),
        ("codex", "0.6.15", "codex:\n  dispatch_mode: inline", "Do it here."),
        ("codex", "0.6.7", "", "Do it here."),
        ("codex", "0.5.19", "codex:\n  dispatch_mode: sub-agent", "Delegate it."),
    ],
)
def test_host_markers_are_resolved(trellis, host, version, config, wanted):
    trellis.write(".trellis/.version", version)
    trellis.settings(config)
    trellis.write(".trellis/workflow.md", WORKFLOW.replace("Plan, build, check.", MARKED))
    said = trellis.overview(host=host).context
    assert f".md)\n{wanted}\n\n[Important]\nBe kind.\n[/Important]\n\n## Git" in said
    assert ("<codex-mode>inline" in said) == (wanted == "Do it here.")


def test_0_7_takes_the_workflow_of_the_task_then_the_developer_then_the_team(trellis):
    trellis.write(".trellis/.version", "0.7.0-beta.3")
    for name in "team", "mine", "pinned":
        text = WORKFLOW.replace("Send in the implementer.", f"Step of {name}.").replace("Plan, build", f"All of {name}")
        trellis.write(f".trellis/workflows/{name}.md", text)
    trellis.settings("default_workflow: team")
    assert "Step of team." in trellis.prompt().context
    trellis.write(".trellis/.developer", "name=ada\nworkflow=mine\n")
    assert "Step of mine." in trellis.prompt().context
    trellis.write(f"{LOGIN}/task.json", json.dumps({"status": "in_progress", "workflow": "pinned"}))
    assert "(all of it is in .trellis/workflows/pinned.md)\nAll of pinned" in trellis.overview().context
    (trellis.root / ".trellis/workflows/pinned.md").unlink()
    reply = trellis.prompt()
    assert ("Step of mine." in reply.context, "pinned.md, which does not exist" in reply.warning) == (True, True)


def test_finish_in_a_check_prompt_changes_the_job(trellis):
    check, finish = trellis.spawn("trellis-check").context, trellis.spawn("trellis-check", "[Finish] it").context
    assert ["Fix the problems" in said for said in (check, finish)] == [True, False]
    assert ["update the specs" in said for said in (check, finish)] == [False, True]
    assert "Keep functions short." in finish


def test_research_needs_no_task(trellis):
    trellis.write(".trellis/spec/web/ui/index.md", "")
    shutil.rmtree(trellis.root / ".trellis/.runtime")
    reply = trellis.spawn("trellis-research")
    assert ("Your job is research" in reply.context, "- web/ (ui)" in reply.context, reply.warning) == (True, True, "")


def test_the_overview_names_the_developers_journal_and_the_packages(trellis):
    trellis.write(".trellis/workspace/ada/journal-9.md", "Old\n")
    trellis.write(".trellis/workspace/ada/journal-10.md", "One\nTwo\n")
    trellis.settings("packages:\n  backend:\n    path: apps/api\n")
    assert (
        "Developer: ada\nJournal: .trellis/workspace/ada/journal-10.md, 2 of 2000 lines\nPackage backend: apps/api\n"
    ) in trellis.overview().context


@pytest.mark.parametrize("env", [{"TRELLIS_HOOKS": "0"}, {"TRELLIS_DISABLE_HOOKS": "1"}])
def test_trellis_switches_are_followed(trellis, env):
    trellis.box.warm = True
    options = {"env": env}
    replies = trellis.overview(options=options), trellis.prompt(options=options), trellis.spawn(options=options)
    assert [reply.silent for reply in replies] == [True] * 3
    assert "Task: login" in trellis.prompt().context


def test_a_run_that_is_not_interactive_gets_no_overview(trellis):
    options = {"env": {"CLAUDE_NON_INTERACTIVE": "1"}}
    assert trellis.overview(options=options).context == ""
    assert "Task: login" in trellis.prompt(options=options).context
