"""The tasks pack, in a small project and in a large one."""

import time

from benchmarks.timing import against_floor
from benchmarks.workload import HARMLESS, Workload
from hookline.checkpoints.turns import Turn
from tests.packs.tasks.trellis import LOGIN, MARKER, WORKFLOW, Trellis, row
from tests.sandbox import wait_for

PROSE = "One line of a document, of about the length that such lines have.\n"


def _spec_path(number):
    """A package has four layers, and a layer has five specs, the first of which is its index."""
    layer = f".trellis/spec/package-{number // 20}/layer-{number // 5}"
    if number % 5 == 0:
        return f"{layer}/index.md"
    return f"{layer}/{number}.md"


def _project(base, name, task_count, spec_count):
    """A summary of 6 KB and a bundle of 13 KB, as in Trellis's own repository. One spec in five has `paths:`."""
    project = Workload(base, name)
    project.config(project.read(".hookline/config.toml") + "\n[packs.tasks]\n")
    trellis = Trellis(project)
    trellis.write(".trellis/workflow.md", WORKFLOW.replace("Plan, build", PROSE * 88))
    trellis.settings("session_auto_commit: true\nmax_journal_lines: 2000\n")
    for n in range(task_count - 2):
        trellis.add_task(f".trellis/tasks/02-01-task-{n}", "planning" if n % 5 else "in_progress", PROSE * 20)
    specs = [_spec_path(n) for n in range(spec_count)]
    for n, spec in enumerate(specs):
        text = PROSE * 37
        if n % 5 == 1:
            text = f"---\npaths: src/part{n}/**\n---\n{text}"
        trellis.write(spec, text)
    trellis.write(f"{LOGIN}/prd.md", PROSE * 45)
    trellis.manifest("".join(row(spec, reason="It applies") for spec in specs[:4]))
    project.git("add", ".")
    project.git("commit", "-m", "Start")
    project.ready()
    project.git("status")  # brings git's index up to date, as any use of the repository does
    return project


def _finish(project, native):
    """Do what comes before the next call in a real session, so that no case pays for the one before it."""
    if native == "UserPromptSubmit":  # the undo pack's checkpoint is taken while the model thinks
        with project._at_home():
            turn = Turn(str(project.root), "s1")
            wait_for(lambda: not turn.is_checkpoint_due())
        time.sleep(0.01)  # for its processes to end
    if native == "PreToolUse":
        start = project.claude("SubagentStart", agent_type="trellis-implement")
        project.run("claude", "SubagentStart", start, env={"HOOKLINE_WORKER": "1"})


def _cases(project, label):
    def case(name, expected, native, **fields):
        def check(code, output):
            _finish(project, native)
            if not expected:
                return code == 0 and not output
            return code == 0 and expected in output

        return project.case(f"{name}, {label}", lambda n: project.claude(native, **fields), check)

    spawn = {"tool_name": "Agent", "tool_input": {"subagent_type": "trellis-implement", "prompt": "Go"}}
    read = {"tool_name": "Read", "tool_input": {"file_path": f"{project.root}/src/main.py"}}
    return [
        case("a prompt that skips the hint", "", "UserPromptSubmit", prompt="no-trellis"),
        case("state hint", "Task: login", "UserPromptSubmit", prompt="Fix the bug"),
        case("sub-agent bundle", MARKER, "PreToolUse", **spawn),
        case("overview", "Branch: main", "SessionStart", source="startup"),
        case("a read that no spec is for", "", "PostToolUse", **read),
        project.case(f"a shell line, {label}", project.lines(HARMLESS)),
    ]


def tasks(base):
    small, large = _project(base, "small", 10, 20), _project(base, "large", 1000, 500)
    cases = [*_cases(small, "10 tasks and 20 specs"), *_cases(large, "1,000 tasks and 500 specs")]
    against_floor(small.floor(), cases, 200)
    small.stop_workers()
