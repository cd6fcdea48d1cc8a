import json
import shutil

import pytest

from hookline import hosts
from tests.packs.tasks.trellis import LOGIN, WORKFLOW
from tests.sandbox import HOOKLINE


@pytest.mark.parametrize("source", ["startup", "resume", "clear", "compact"])
def test_the_overview(each_way, source):
    each_way.git("add", ".")
    each_way.git("commit", "-m", "Start")
    for name in "new.txt", ".trellis/spec/guides/index.md", f"{LOGIN}/prd.md", f"{LOGIN}/design.md":
        each_way.write(name, "Changed")
    assert each_way.overview(source).context == (
        f"## Task of this session (claude_s1)\nTask: login (in_progress)\nActive task: {LOGIN}\n"
        "Send in the implementer.\nTitle: The login page\n"
        "Files: check.jsonl, design.md, implement.jsonl, prd.md, task.json\n\n"
        "## Project\nDeveloper: ada\n\n"
        "## Workflow (all of it is in .trellis/workflow.md)\nPlan, build, check.\n\n"
        "## Git\nBranch: main; uncommitted paths outside .trellis/tasks/: 2\n"
        " M .trellis/spec/guides/index.md\n?? new.txt\n\n"
        "## Open tasks (2, in .trellis/tasks/)\n"
        "- 01-02-login (in_progress) The login page\n- 01-03-billing (planning) The billing page\n\n"
        "## Spec indexes\n- .trellis/spec/guides/index.md\n- .trellis/spec/backend/index.md"
    )


@pytest.mark.parametrize("host", ["claude", "codex", "gemini", "qwen"])
def test_a_large_overview_fits_the_cap_and_says_what_it_left_out(trellis, host):
    trellis.point(f"{host}_s1", LOGIN)
    trellis.write(".trellis/workflow.md", WORKFLOW.replace("Plan, build", "<段階> of the work\n" * 5000))
    for n in range(400):
        trellis.write(f".trellis/spec/package-{n}/backend/index.md", "")
        trellis.write(f".trellis/tasks/02-01-t{n}/task.json", '{"status": "planning"}')
    said = trellis.overview(host=host).context
    agent = hosts.load(host)
    assert agent.size(said) <= agent.context_caps["SessionStart"]
    assert "Send in the implementer." in said[:200]
    assert "more lines left out: read .trellis/workflow.md]" in said
    assert f"[372 more lines left out: run `{HOOKLINE} task list`]" in said
    assert "package-99/backend" in said or "left out: look for index.md under .trellis/spec/]" in said
    assert "did not fit here" not in said


def test_with_no_git_it_says_so(trellis):
    shutil.rmtree(trellis.root / ".git")
    assert "## Git\nNo git state: not a git repository" in trellis.overview().context
    assert "passkey" in trellis.spawn().context
    trellis.task("start", "billing")
    assert "Task: billing (in_progress)" in trellis.prompt().context


@pytest.mark.parametrize(
    ("scope", "listed"), [("all", "web api"), ("active_task", "web"), ("\n    - api", "api"), ("[wbe]", "web api")]
)
def test_spec_scope(trellis, scope, listed):
    trellis.settings(f"packages:\n  web:\n    path: web\n  api:\n    path: api\nsession:\n  spec_scope: {scope}\n")
    trellis.write(f"{LOGIN}/task.json", json.dumps({"status": "planning", "package": "web"}))
    for name in "web/index.md", "web/ui/index.md", "api/db/index.md":
        trellis.write(f".trellis/spec/{name}", "")
    reply = trellis.overview()
    assert [name for name in ("web/ui", "api/db") if name in reply.context] == [
        name for name in ("web/ui", "api/db") if name[:3] in listed
    ]
    assert "guides/index.md" in reply.context
    assert ("wbe, which is not a package" in reply.warning) == (scope == "[wbe]")


def test_the_hint(each_way):
    assert each_way.prompt().context == (
        f"<workflow-state>\nTask: login (in_progress)\nActive task: {LOGIN}\nSend in the implementer.\n"
        "</workflow-state>"
    )
    assert "Status: no_task\nMake a task first." in each_way.prompt(session_id="s2").context


def test_the_skip_keyword(trellis):
    assert trellis.prompt("Quick one, No-Trellis.").silent
    assert trellis.prompt("see no-trellis-here").context
    trellis.settings("prompt_injection:\n  skip_keyword: no\n")
    assert trellis.prompt("no").silent
    trellis.settings('prompt_injection:\n  skip_keyword: ""\n')
    assert trellis.prompt("no-trellis").context


@pytest.mark.parametrize("host", ["claude", "codex"])
def test_a_sub_agent_gets_no_hint(trellis, host):
    assert trellis.prompt(host=host, agent_id="a1").silent


def test_inline_mode_has_blocks_of_its_own(trellis):
    trellis.settings("codex:\n  dispatch_mode: inline\n")
    trellis.point("codex_s1", LOGIN)
    assert "Implement it yourself." in trellis.prompt(host="codex").context
    assert "Make a task first." in trellis.prompt(host="codex", session_id="s2").context
    assert "Send in the implementer." in trellis.prompt().context


def test_a_status_with_no_block_is_reported_and_a_fenced_example_is_none(trellis):
    trellis.hookline("test")
    trellis.write(f"{LOGIN}/task.json", '{"status": "my-status"}')
    reply, problem = trellis.prompt(), "workflow.md has no [workflow-state:my-status] block"
    assert "Only an example" not in reply.context
    for said in reply.context, reply.warning, *(trellis.hookline(name, code=1).stdout for name in ("test", "doctor")):
        assert problem in said


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (WORKFLOW.replace("\n", "\r\n").encode("utf-8-sig"), ""),
        (WORKFLOW.replace("## Phase 1: Plan", "## Planning").encode(), ""),
        (WORKFLOW.replace("A block", "À block").encode("cp1252"), "workflow.md:3: some characters are lost"),
        (WORKFLOW.replace("[/workflow-state:in_progress]", "[/workflow-state:x]").encode(), "md:17: this block is not"),
        (WORKFLOW.replace("[/workflow-state:in_progress]", "").encode(), "md:17: this block is not closed"),
    ],
    ids=["BOM and CRLF", "end heading renamed", "not UTF-8", "mismatched tag", "no closing tag"],
)
def test_an_accident_in_the_workflow_loses_nothing(trellis, text, problem):
    trellis.write(".trellis/workflow.md", text)
    overview = trellis.overview()
    assert ("Plan, build, check." in overview.context, "Long detail" in overview.context) == (True, False)
    for reply in overview, trellis.prompt():
        assert "Send in the implementer." in reply.context
        assert problem in reply.context
        assert problem in reply.warning if problem else not reply.warning


def test_a_renamed_start_heading_is_reported(trellis):
    trellis.write(".trellis/workflow.md", WORKFLOW.replace("## Phase Index", "## Phases"))
    reply = trellis.overview()
    for said in reply.context, reply.warning, trellis.hookline("test", code=1).stdout:
        assert 'no "## Phase Index" heading' in said


def test_with_no_workflow_folder_it_says_so_and_blocks_nothing(trellis):
    shutil.rmtree(trellis.root / ".trellis")
    assert "Run `hookline init --pack tasks`" in trellis.overview().warning
    assert trellis.prompt().silent
    assert trellis.spawn().decision == ""
    assert trellis.edit("a.py", event="post-tool").silent
