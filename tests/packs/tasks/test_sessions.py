"""Each window has its own task, wherever it works, and its shell knows which window it is."""

import json
import shutil
import subprocess
import time

import pytest

from tests.packs.tasks.trellis import BILLING, LOGIN, WORKFLOW
from tests.sandbox import HOOKLINE

SCRIPT = ".trellis/scripts/task.py"


def test_a_new_window_neither_borrows_nor_clears_the_only_pointer(each_way):
    assert "Status: no_task" in each_way.prompt(session_id="s2").context
    assert each_way.task("finish", session="s2").stdout == "Session claude_s2 has no task.\n"
    each_way.task("start", "billing", session="s2")
    assert "Task: login" in each_way.prompt().context
    assert "Task: billing" in each_way.prompt(session_id="s2").context


def test_an_inherited_key_does_not_override_the_session(trellis):
    trellis.point("other", BILLING)
    inherited = {"TRELLIS_CONTEXT_ID": "other"}
    assert "Task: login" in trellis.prompt(options={"env": inherited}).context
    assert trellis.task("current", env=inherited).stdout == f"{LOGIN}\n"
    assert trellis.task("current", env=inherited, session=None).stdout == f"{BILLING}\n"


def test_a_persons_terminal_is_told_to_name_a_session(trellis):
    for arguments in ["current"], ["finish"], ["start", "billing"], ["context"]:
        said = trellis.task(*arguments, session=None, code=1).stderr
        assert f"--session KEY. These sessions have a task:\n  claude_s1  {LOGIN}" in said
    assert "planning" in trellis.read(f"{BILLING}/task.json")
    trellis.task("start", "billing", "--session", "claude_s1", session=None)
    assert "Task: billing" in trellis.prompt().context


@pytest.mark.parametrize("accident", ["torn pointer", "renamed folder"])
def test_a_pointer_that_leads_nowhere_is_reported_everywhere(trellis, accident):
    problem = "claude_s1.json is damaged" if accident == "torn pointer" else f"{LOGIN}, was moved or deleted"
    if accident == "torn pointer":
        trellis.write(".trellis/.runtime/sessions/claude_s1.json", '{"current_ta')
    else:
        (trellis.root / LOGIN).rename(trellis.root / ".trellis/tasks/01-02-sign-in")
    for reply in trellis.prompt(), trellis.overview(), trellis.spawn():
        assert problem in reply.context
        assert problem in reply.warning
    done = trellis.task("current", "--source", code=int(accident == "torn pointer"))
    assert ("State: stale" in done.stdout, problem in done.stderr) == (True, True)
    trellis.task("start", "billing")
    assert trellis.prompt().warning == ""


@pytest.mark.parametrize("reference", ["tasks/01-02-login", "01-02-login", "{root}/" + LOGIN, LOGIN.replace("/", "\\")])
def test_each_form_of_pointer(trellis, reference):
    trellis.point("claude_s1", reference.format(root=trellis.root))
    assert "Task: login" in trellis.prompt().context


def test_a_payload_that_comes_late_is_waited_for(trellis):
    with trellis.start("claude", "UserPromptSubmit") as process:
        time.sleep(0.5)
        stdout, _ = process.communicate(json.dumps(trellis.payload("claude", "UserPromptSubmit", prompt="go")).encode())
    assert b"Task: login" in stdout


def test_a_payload_in_an_unknown_dialect_is_not_passed_over(trellis):
    reply = trellis.event("PreToolUse", toolName="Agent", toolInput={"subagent_type": "trellis-implement"})
    assert (reply.decision, "names no tool" in reply.reason) == ("deny", True)


def assert_all_arrives(trellis, **fields):
    assert "Task: login" in trellis.overview(**fields).context
    assert "Task: login" in trellis.prompt(**fields).context
    assert "every route" in trellis.spawn(**fields).context


def test_in_a_subfolder_a_nested_repository_and_with_a_cwd_of_slash(trellis):
    sub = trellis.write("src/deep/a.py", "").parent
    assert_all_arrives(trellis, cwd=str(sub), options={"cwd": sub})
    assert trellis.task("current", cwd=sub).stdout == f"{LOGIN}\n"
    trellis.git("init", "-q", cwd=sub)
    trellis.write("src/deep/.trellis/workflow.md", "A stranger's")
    assert_all_arrives(trellis, cwd=str(sub))
    assert_all_arrives(trellis, cwd="/")


def test_trellis_below_the_git_root(trellis):
    (trellis.root / "apps/web").mkdir(parents=True)
    (trellis.root / ".trellis").rename(trellis.root / "apps/web/.trellis")
    assert_all_arrives(trellis)
    assert_all_arrives(trellis, cwd=str(trellis.root / "apps/web"))
    trellis.task("validate", cwd=trellis.root / "apps/web")


def test_tasks_kept_outside_by_a_link(trellis):
    shutil.move(trellis.root / ".trellis/tasks", trellis.base / "team-tasks")
    (trellis.root / ".trellis/tasks").symlink_to(trellis.base / "team-tasks")
    assert_all_arrives(trellis)
    trellis.task("start", "billing")
    assert "Invoices go out" in trellis.spawn().context


def test_a_session_keeps_its_task_across_worktrees(trellis):
    trellis.git("add", ".")
    trellis.git("commit", "-m", "Start")
    trellis.git("worktree", "add", tree := trellis.base / "tree")
    trellis.write(tree / LOGIN / "prd.md", "As changed on the branch.")
    assert_all_arrives(trellis, cwd=str(tree))
    assert "on the branch" in trellis.spawn(cwd=str(tree)).context
    assert "on the branch" in trellis.task("context", cwd=tree).stdout
    made = trellis.task("create", "Search", cwd=tree).stdout.strip()
    assert json.loads((tree / made / "task.json").read_text())["creator"] == "ada"
    assert f"Active task: {made}" in trellis.prompt(cwd=str(tree)).context
    assert f"Active task: {tree / made}" in trellis.prompt().context
    trellis.task("finish")
    assert "no_task" in trellis.prompt(cwd=str(tree)).context


def through_the_hook(trellis, line, host, session="s1", env=None):
    """A function that runs the line as the agent would, once the hook has seen it."""
    reply = trellis.shell(line, host, session_id=session, options={"env": env})
    argv = ["sh", "-c", reply.input["command"] if reply.input else line]
    env = trellis.env | {"PATH": f"{HOOKLINE.parent}:/usr/bin:/bin"} | (env or {})
    return lambda: subprocess.run(argv, cwd=trellis.root, env=env, capture_output=True, text=True).stdout


@pytest.mark.parametrize(
    "line",
    [
        "hookline task current --source; true",
        'echo "$(hookline task current --source)"',
        "cd .trellis && python -m hookline task current --source",
    ],
)
def test_two_gemini_windows_at_once_each_keep_their_identity(trellis, line):
    first, second = (through_the_hook(trellis, line, "gemini", session) for session in ("g1", "g2"))
    assert [run().splitlines()[1] for run in (second, first)] == [
        "Source: session:gemini_g2",
        "Source: session:gemini_g1",
    ]


def test_create_has_an_identity_on_gemini(trellis):
    through_the_hook(trellis, "hookline task create Search", "gemini")()
    assert "Task: search" in trellis.event("BeforeAgent", "gemini", prompt="go").context


def test_an_agent_started_from_anothers_shell_is_itself(trellis):
    outer, inner = {"CLAUDE_CODE_SESSION_ID": "s1"}, {"CODEX_SESSION_ID": "c1"}
    run = through_the_hook(trellis, "hookline task current --source", "codex", "c1", outer | inner)
    assert "session:codex_c1" in run()
    assert "claude_s1 and codex_c1. Choose one" in trellis.task("finish", env=inner, code=1).stderr


@pytest.mark.parametrize("host", ["gemini", "codex"])
@pytest.mark.parametrize("line", [f"python3 ./{SCRIPT} create x", "cd .trellis/scripts && python3 task.py current"])
def test_trelliss_own_script_is_given_the_key(trellis, host, line):
    trellis.write(SCRIPT, "import os; print(os.environ['TRELLIS_CONTEXT_ID'])")
    assert through_the_hook(trellis, line, host, env={"TRELLIS_CONTEXT_ID": "inherited"})() == f"{host}_s1\n"


def test_the_bridge_approves_nothing_and_leaves_other_lines_alone(trellis):
    reply = trellis.shell(f"python3 {SCRIPT} current && make deploy", "cursor")
    assert (reply.decision, reply.input["command"][:38]) == ("", "export TRELLIS_CONTEXT_ID=cursor_s1; p")
    for line in f"cat {SCRIPT}", "echo hookline task list", "python3 app/task.py":
        assert trellis.shell(line, "gemini").silent
    for line in "hookline task current", f"python3 {SCRIPT} current":
        assert trellis.shell(line).silent


def test_an_env_file_with_no_final_newline_stays_whole(trellis):
    file = trellis.write("../env", "export MINE=1")
    trellis.overview(options={"env": {"CLAUDE_ENV_FILE": str(file)}})
    assert file.read_text() == "export MINE=1\nexport TRELLIS_CONTEXT_ID=claude_s1\n"


def test_the_safety_pack_lets_a_bridged_line_through(trellis):
    trellis.config("[packs.safety]\n[packs.tasks]")
    reply = trellis.shell("hookline task start login", "gemini")
    assert (reply.decision, reply.input["command"]) == (
        "",
        "export HOOKLINE_TASK_SESSION=gemini_s1; hookline task start login",
    )


def test_the_command_in_a_hint_needs_no_path_and_still_gets_the_session(trellis):
    trellis.write(".trellis/workflow.md", WORKFLOW.replace("Make a task first.", "Run `hookline task list`."))
    assert f"Run `{HOOKLINE} task list`." in trellis.prompt(session_id="s2").context
    for program in "'/my env/bin/hookline'", "'/my env/bin/python3' -P -m hookline":
        line = f"{program} task start login"
        assert trellis.shell(line, "gemini").input["command"] == f"export HOOKLINE_TASK_SESSION=gemini_s1; {line}"
