"""`hookline worker`."""

import click

from hookline.cli.options import json_option
from hookline.cli.output import say, say_json, say_table
from hookline.cli.project import project_dir
from hookline.runtime import running


@click.group()
def worker() -> None:
    """Show or stop the workers. These are background processes that keep this project's hooks loaded."""


@worker.command()
@json_option
def status(as_json: bool) -> None:
    """Show the workers, and how many calls each one has handled."""
    workers = running.workers(project_dir())
    if as_json:
        say_json({"running": bool(workers), "workers": workers})
    elif workers:
        rows = [[_cell(each.get(key)) for key in ("entry", "slot", "pid", "calls")] for each in workers]
        say_table([["INSTALL", "SLOT", "PID", "CALLS"], *rows])
        if any(each.get("elsewhere") for each in workers):
            say("A worker with calls and no PID runs in another container, and answers only the calls from there.")
    else:
        say("No worker is running. The next call starts one.")


def _cell(value: object) -> str:
    if value is None:
        return "-"
    return str(value)


@worker.command()
def stop() -> None:
    """Stop the workers, and the hooks that run in the background. The next call starts a new worker."""
    count = running.stop(project_dir())
    if count == 0:
        say("No worker was running.")
    elif count == 1:
        say("Stopped 1 worker.")
    else:
        say(f"Stopped {count} workers.")
