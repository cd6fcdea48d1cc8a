"""The pack under each real agent, judged by what the models were shown."""

import json

import pytest

from tests.agents.rig import HOSTS, HOSTS_WITH_SUBAGENTS, RIG, Agent
from tests.packs.tasks.trellis import API, BILLING, MARKER, WORKFLOW
from tests.sandbox import HOOKLINE


@pytest.fixture(params=HOSTS)
def agent(request, trellis):
    return Agent(request.param, trellis.box)


@pytest.fixture
def env(trellis):
    """`hookline` is on the PATH. Codex starts a login shell, which sets that anew."""
    folder = trellis.home / "bin"
    folder.mkdir()
    (folder / "hookline").symlink_to(HOOKLINE)
    (trellis.home / ".profile").write_text(f"PATH={folder}:$PATH\n")
    return {"PATH": f"{folder}:{RIG}/node/bin:/usr/bin:/bin"}


def test_the_overview_hint_and_specs_arrive_and_the_shell_has_the_session(agent, trellis, env):
    trellis.record("session-start")
    trellis.write(".trellis/spec/ts.md", "---\npaths: '*.ts'\n---\nNever use any.")
    trellis.write(".trellis/scripts/task.py", "import os; print(os.environ['TRELLIS_CONTEXT_ID'])")
    run = agent.run(
        "hookline task start billing",
        "hookline task current --source > ours",
        "python3 .trellis/scripts/task.py current > theirs",
        agent.write("a.ts", "x"),
        agent.write("b.ts", "x"),
        env=env,
    )
    first, key = json.dumps(run.main[0]), f"{agent.host}_{trellis.recorded()[0]['session_id']}"
    for text in f"Task of this session ({key})", "Plan, build, check.", "01-03-billing (planning)", "workflow-state":
        assert text in first
    assert first.count("Make a task first.") == 2
    assert run.seen.count("Never use any.") == 1
    assert trellis.read("ours") == f"Current task: {BILLING}\nSource: session:{key}\n"
    if agent.can.rewrites:
        assert trellis.read("theirs") == f"{key}\n"
    else:
        assert f"export TRELLIS_CONTEXT_ID={key}; python3" in run.seen


@pytest.mark.parametrize("agent", HOSTS_WITH_SUBAGENTS, indirect=True)
def test_a_sub_agent_gets_the_prd_and_specs(agent, trellis, env):
    trellis.config('[packs.tasks.agents]\n"*" = "implement"')
    trellis.write(API, "Version every route. " + "word " * 2500 + "Middle " + "word " * 1000 + "Last rule.")
    trellis.write(".trellis/spec/ts.md", "---\npaths: '*.ts'\n---\nNever use any.")
    pull = [] if agent.can.rewrites else ["hookline task context"]
    run = agent.run(
        "hookline task start billing",
        agent.write("a.ts", "x"),
        *agent.delegate(),
        sub=[*pull, "cat a.ts", agent.sub_done],
        env=env,
    )
    said = run.sub_seen if pull else json.dumps(run.sub[0])
    wanted = ["Invoices go out monthly.", "Version every route.", "word Middle word", "Last rule.", MARKER[5:-4]]
    assert [text for text in wanted if text not in said] == []
    assert "Never use any." in run.sub_seen
    assert "workflow-state" not in run.sub_seen


def test_the_command_that_the_model_is_told_works_from_a_virtualenv(agent, trellis):
    """No profile puts it on the PATH of a login shell."""
    env = {"PATH": f"{HOOKLINE.parent}:{RIG}/node/bin:/usr/bin:/bin"}
    trellis.write(".trellis/workflow.md", WORKFLOW.replace("Make a task first.", "Run `hookline task start billing`."))
    program = HOOKLINE if agent.host == "codex" else "hookline"
    run = agent.run(f"{program} task start billing", env=env)
    assert f"Run `{program} task start billing`" in json.dumps(run.main[0])
    assert json.loads(trellis.read(f"{BILLING}/task.json"))["status"] == "in_progress"


@pytest.mark.parametrize("agent", ["codex", "opencode"], indirect=True)
def test_with_trellis_0_7_the_spec_comes_before_the_first_edit(agent, trellis):
    trellis.write(".trellis/.version", "0.7.0")
    trellis.write(".trellis/spec/ts.md", "---\npaths: '*.ts'\n---\nNever use any.")
    run = agent.run(agent.write("a.ts", "x"), agent.write("b.ts", "x"))
    assert run.seen.count("Never use any.") == 1
    assert [path.name for path in trellis.root.glob("*.ts")] == ["b.ts"]
