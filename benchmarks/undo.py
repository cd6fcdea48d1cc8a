"""What the undo pack adds to a call, and what each part of a prompt's checkpoint costs in a large repository."""

import os
import resource
import statistics
import time
from unittest import mock

from benchmarks.timing import race, table
from benchmarks.workload import HARMLESS, Workload, is_pass
from hookline import Checkpoints
from hookline.checkpoints.turns import Turn
from tests.sandbox import wait_for

LARGE = 100_000
# These are only judged, never run. The repository has 50,000 files in node_modules, and 1,000 in __pycache__ folders.
CLEANING = ("rm -rf node_modules", "find . -name '*.pyc' -delete", "find . -name __pycache__ -exec rm -rf {} +")
ONE_SHOT = {"HOOKLINE_WORKER": "0"}


def undo(base):
    calls(base)
    print()
    large_repository(base)


def calls(base):
    on, off = Workload(base, "on"), Workload(base, "off")
    off.config(off.read(".hookline/config.toml").replace("[packs.undo]", ""))
    rows = {}
    for project in off, on:
        project.ready()
        for name, payload in ("a line that touches nothing", project.lines(HARMLESS)), ("`rm`", removal(project)):
            rows.setdefault(name, []).append(project.case(name, payload))
            rows.setdefault(f"{name}, one-shot", []).append(project.case(name, payload, every=4, **ONE_SHOT))
    race([case for pair in rows.values() for case in pair], 200)
    table(["", "pack off, median ms", "pack on"], [[name, a.median, b.median] for name, (a, b) in rows.items()])
    on.stop_workers()


def removal(project):
    """Each call finds three files of 10 KB that have never been saved."""

    def payload(n):
        for name in "abc":
            project.write(name, os.urandom(5000).hex())
        return project.lines(["rm a b c"])(n)

    return payload


def large_repository(base):
    project = Workload(base, "large")
    project.git("config", "gc.auto", "0")
    for number in range(LARGE):
        project.write(f"src/{number // 2000}/{number // 20 % 100}/{number}.txt", f"file {number % 100}\n")
    for number in range(LARGE // 2):
        project.write(f"node_modules/{number // 50}/{number // 10}/{number}.js", "")
    for number in range(0, LARGE, 100):
        project.write(f"src/{number // 2000}/{number // 20 % 100}/__pycache__/{number}.pyc", "")
    project.write(".gitignore", "node_modules\n__pycache__\n")
    project.git("add", "-A")
    project.git("commit", "-qm", "files")
    for number in range(10):
        project.write(f"src/0/0/{number}.txt", "edited")
        project.write(f"src/new{number}.txt", "new")
    project.ready().git("status")

    with mock.patch.dict(os.environ, HOME=str(project.home)):
        root = str(project.root)
        turn = Turn(root, "s1")

        def prompt(n):
            wait_for(lambda: not turn.is_checkpoint_due())
            time.sleep(0.1)
            return project.claude("UserPromptSubmit", prompt=f"Task {n}")

        def after_prompt(seconds):
            def payload(n):
                project.run("claude", "UserPromptSubmit", prompt(n), env={"HOOKLINE_WORKER": "1"})
                time.sleep(seconds)
                return project.lines(["./tool"])(n)

            return payload

        cases = [
            project.case("the prompt, which the agent waits for", prompt),
            project.case("the prompt, one-shot", prompt, **ONE_SHOT),
            project.case("the first shell line, 1 s after the prompt", after_prompt(1)),
            project.case("the first shell line, at once after the prompt", after_prompt(0)),
        ]
        race(cases, 10, warm_ups=1)
        wait_for(lambda: not turn.is_checkpoint_due())
        small_save = project.case("`rm` of three files", removal(project))
        race([small_save], 50)
        cleaning = [project.case(f"`{line}`", project.lines([f"{line} # {{n}}"]), is_pass) for line in CLEANING]
        race(cleaning, 5, warm_ups=1)
        rows = [[case.name, case.median, ""] for case in (*cases, small_save, *cleaning)]
        rows.append(["the checkpoint itself", *timed(lambda: Checkpoints(root).save(root, "the prompt"))])
        rows.append(["finding what has changed, at a stop", *timed(lambda: turn.changed_paths(root))])
        rows.append(["`git status`, to compare", *timed(lambda: project.git("status", "--porcelain"))])
    table([f"{LARGE:,} files, 20 of them not committed", "median ms", "CPU ms"], rows)
    project.stop_workers()


def timed(work):
    """The median time, and the median CPU time with that of the programs that it starts."""

    def clocks():
        usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
        return time.perf_counter(), sum(usage.ru_utime + usage.ru_stime for usage in usages)

    runs = []
    for _ in range(7):
        before = clocks()
        work()
        runs.append([(end - start) * 1000 for start, end in zip(before, clocks(), strict=True)])
    return [statistics.median(column) for column in zip(*runs, strict=True)]
