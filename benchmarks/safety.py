"""What the safety pack adds to a call: with its whole catalogue, with its first nine hooks alone, and switched off."""

import json

from benchmarks.timing import race, table
from benchmarks.workload import HARMLESS, Workload

# These guard the project, its secret files and Hookline itself. The catalogue is all the others.
CORE = ("force-push", "hard-reset", "clean", "discard", "drop-stash")
CORE += ("recursive-delete", "pipe-to-shell", "secrets", "self")
# The catalogue has rules for each of these programs.
GUARDED_PROGRAMS = [
    "docker compose logs --tail {n} web",
    "kubectl get pods -n team{n}",
    "terraform plan -out=plan{n}",
    "aws s3 ls s3://bucket{n}",
    "gh pr view {n}",
]
OUTPUT = {"stdout": "tests/test_parser.py::test_case PASSED\n" * 50, "stderr": ""}


def safety(base, rounds=300):
    projects = off, core, whole = [Workload(base, name) for name in ("off", "core", "whole")]
    off.config(off.read(".hookline/config.toml").replace("[packs.safety]", ""))
    core.config(f"disabled = {json.dumps(catalogue(whole))}\n" + core.read(".hookline/config.toml"))
    rows = {}
    for project in projects:
        project.ready()
        for case in cases(project):
            rows.setdefault(case.name, []).append(case)
    race([case for row in rows.values() for case in row], rounds)
    medians = [[name, *(case.median for case in row)] for name, row in rows.items()]
    table(["", "pack off, median ms", "catalogue off", "catalogue on"], medians)
    for project in projects:
        project.stop_workers()


def catalogue(project):
    """The names of its hooks."""
    words = project.hookline("list", "--all").stdout.split()
    names = {word for word in words if word.startswith("safety.")}
    return sorted(name for name in names if name.removeprefix("safety.") not in CORE)


def cases(project):
    def edit(n):
        change = {"file_path": str(project.root / f"src/app{n}.py"), "old_string": "a = 1", "new_string": f"a = {n}"}
        return project.claude("PreToolUse", tool_name="Edit", tool_input=change, tool_use_id=f"toolu_{n}")

    return [
        project.case("An ordinary line", project.lines(HARMLESS)),
        project.case("A harmless `docker`, `kubectl`, `terraform`, `aws` or `gh`", project.lines(GUARDED_PROGRAMS)),
        project.case("An edit", edit),
        project.case("A result of 2 KB", project.lines(HARMLESS, "PostToolUse", tool_response=OUTPUT)),
        project.case("An ordinary line, one-shot", project.lines(HARMLESS), every=10, HOOKLINE_WORKER="0"),
    ]
