"""`hookline worker`."""

from __future__ import annotations

import click

from hookline.cli.common import json_option, project_dir, say, say_json, say_table
from hookline.runtime import worker_pool


@click.group()
def worker() -> None:
    """Look at or stop the processes that keep this project's hooks warm."""


@worker.command()
@json_option
def status(as_json: bool) -> None:
    """Show the workers, and how many calls each has served."""
    workers = worker_pool.status(project_dir())
    if as_json:
        say_json({"running": bool(workers), "workers": workers})
    elif workers:
        rows = [[str(each.get(key, "-")) for key in ("entry", "slot", "pid", "calls")] for each in workers]
        say_table([["INSTALL", "SLOT", "PID", "CALLS"], *rows])
    else:
        say("No worker is running. The next call starts one.")


@worker.command()
def stop() -> None:
    """Stop the workers. The next call starts one again."""
    count = worker_pool.stop(project_dir())
    say(f"Stopped {count} worker{'s' * (count > 1)}." if count else "No worker was running.")
