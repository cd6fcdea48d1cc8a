import time

import pytest

from tests.packs.tasks.trellis import API, BILLING, LOGIN, MARKER, STYLE, row
from tests.sandbox import HOOKLINE


def test_the_bundle_goes_into_the_prompt_and_is_what_pull_prints(each_way):
    prompt, _, bundle = each_way.spawn().context.partition("\n\n")
    heading, brief, rest = bundle.split("\n\n", 2)
    assert prompt == "Go"
    assert heading == f"Task context for implement: The login page (in_progress), in {each_way.root}/{LOGIN}"
    assert "Do not run `git commit`" in brief
    assert rest == (
        f"{MARKER}\n\n=== {LOGIN}/prd.md ===\nUsers sign in by passkey.\n\n=== {API} === (Routes)\nVersion every route."
    )
    assert each_way.task("context").stdout == each_way.task("context", LOGIN, session=None).stdout == f"{bundle}\n"


def test_check_and_research_get_their_own(trellis):
    trellis.write(f"{LOGIN}/research/deep/webauthn.md", "Browsers differ.")
    check, research = trellis.spawn("trellis-check").context, trellis.spawn("trellis-research").context
    found = [
        [text in said for text in ("passkey", "every route", "short", "differ", MARKER)] for said in (check, research)
    ]
    assert found == [[True, False, True, False, True], [True, False, False, True, True]]


def test_any_type_can_be_mapped_and_others_are_left_alone(trellis):
    trellis.config('[packs.tasks.agents]\n"review-*" = "check"\ndba = "schema.jsonl"\ntrellis-check = ""')
    trellis.write(f"{LOGIN}/schema.jsonl", row(STYLE))
    for kind in "review-security", "dba", "plugin:dba":
        assert "functions short" in trellis.spawn(kind).context
    assert trellis.spawn("Explore").silent
    assert trellis.spawn("trellis-check").silent


@pytest.mark.parametrize(
    "line", [f"Active task: {BILLING}", f"Do it.\n**Active task:** `{BILLING}/` (new)", "- active task: billing."]
)
@pytest.mark.parametrize("session", ["s1", "one-with-no-task"])
def test_the_task_in_the_prompt_wins(trellis, line, session):
    said = trellis.spawn(prompt=line, session_id=session).context
    assert ("Invoices go out" in said, "passkey" in said) == (True, False)


def test_a_prompt_can_put_any_sub_agent_on_a_task(trellis):
    assert "every route" in trellis.spawn("general-purpose", "Active task: login").context
    assert "functions short" in trellis.spawn("general-purpose", "Active task: login\nTask role: check").context


@pytest.mark.parametrize(
    ("fields", "problem"),
    [({"prompt": "Active task: ../../src"}, "is not a task"), ({"session_id": "new"}, "has no active task")],
)
def test_with_no_task_to_give_both_are_told(trellis, fields, problem):
    trellis.write("src/prd.md", "")
    reply = trellis.spawn(**fields)
    assert problem in reply.context
    assert problem in reply.warning
    assert "passkey" not in reply.context


@pytest.mark.parametrize("host", ["claude", "codex"])
def test_under_a_cap_it_says_what_is_left_out_and_sends_no_marker(trellis, host):
    trellis.point(f"{host}_s1", LOGIN)
    trellis.write(API, "規" * 9000)
    trellis.manifest(row(API) + row(STYLE))
    said = trellis.event("SubagentStart", host, agent_id="a1", agent_type="trellis-implement").context
    assert len(said.encode()) <= 10_000
    assert f"Left out here:\n- {API}\n" in said
    assert f"`{HOOKLINE} task context 01-02-login --for implement`" in said
    assert ["passkey" in said, "functions short" in said, MARKER in said] == [True, True, False]


def test_a_warm_worker_sees_each_edit_at_once(trellis):
    trellis.box.warm = True
    time.sleep(3.1)  # only files as old as this are cached
    assert "every route" in trellis.spawn().context
    for spec, status in ("b", "planning"), ("c", "reviewed"):  # the sizes stay the same
        trellis.write(f"{spec}.md", f"Spec {spec}")
        trellis.manifest(row(f"{spec}.md"))
        trellis.write(f"{LOGIN}/task.json", f'{{"status": "{status}"}}')
        trellis.write(".trellis/workflow.md", f"[workflow-state:{status}]\nStep {spec}\n[/workflow-state:{status}]")
        trellis.add_task(f".trellis/tasks/02-01-{spec}", "planning", "New")
        assert f"Spec {spec}" in trellis.spawn().context
        assert f"Step {spec}" in trellis.prompt().context
        assert f"02-01-{spec}" in trellis.overview().context
