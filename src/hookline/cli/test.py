"""`hookline test`."""

from __future__ import annotations

import click

from hookline.cli.common import complain, inspect, json_option, project_dir, say, say_json
from hookline.doctor import rule_examples


@click.command()
@json_option
def test(as_json: bool) -> None:
    """Check that the hooks load, and that each gets its `matches` and `ignores` right."""
    found = inspect(project_dir(), rule_examples.check)
    wrong = [example for example in found["examples"] if not example["ok"]]
    if as_json:
        say_json(found)
    else:
        for example in wrong:
            say(f"{example['hook']}: should {example['should']}, and does not: {example['example']}", fg="red")
        for problem in found["problems"]:
            say(problem, fg="red")
        for notice in found["notices"]:
            complain(notice)
        say(f"{len(found['examples']) - len(wrong)} passed, {len(wrong) + len(found['problems'])} failed")
    raise SystemExit(1 if wrong or found["problems"] else 0)
