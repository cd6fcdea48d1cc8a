"""`hookline test`."""

from typing import NamedTuple

import click

from hookline.cli.options import json_option
from hookline.cli.output import complain, say, say_json
from hookline.cli.project import project_dir
from hookline.doctor.hook_list import all_notices
from hookline.doctor.loading import run_with_project
from hookline.doctor.project_hooks import NEVER_RUNS
from hookline.doctor.rule_examples import ExampleResult, pack_problems, run_examples
from hookline.engine.deadlines import Deadlines
from hookline.policy.project import Project


class Results(NamedTuple):
    examples: list[ExampleResult]
    problems: list[str]
    notices: list[str]

    @property
    def failed_examples(self) -> list[ExampleResult]:
        return [example for example in self.examples if not example.ok]


@click.command()
@json_option
def test(as_json: bool) -> None:
    """Check that the hooks load and pass their examples. A hook's examples are its `matches` and `ignores`."""
    results = run_with_project(project_dir(), _run_tests, Results)
    if as_json:
        say_json({**results._asdict(), "examples": [example._asdict() for example in results.examples]})
    else:
        _show(results)
    if results.failed_examples or results.problems:
        raise SystemExit(1)


def _run_tests(project: Project, deadlines: Deadlines) -> Results:
    notices = all_notices(project)
    never_loaded = [notice.text for notice in notices if notice.code in NEVER_RUNS]
    return Results(
        examples=run_examples(project, deadlines),
        problems=project.problems() + pack_problems(project) + never_loaded,
        notices=[notice.text for notice in notices if notice.code not in NEVER_RUNS],
    )


def _show(results: Results) -> None:
    failed = results.failed_examples
    for result in failed:
        say(f"{result.hook}: should {result.should}, but does not: {result.example}", fg="red")
    for problem in results.problems:
        say(problem, fg="red")
    for notice in results.notices:
        complain(notice)
    say(f"{len(results.examples) - len(failed)} passed, {len(failed) + len(results.problems)} failed")
