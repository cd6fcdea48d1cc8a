"""`hookline dispatch`. The launcher calls it when the project has no installation of Hookline on record."""

import os

import click

from hookline.runtime import engines, oneshot


@click.command(hidden=True)
@click.argument("host")
@click.argument("native")
@click.argument("entry")
def dispatch(host: str, native: str, entry: str) -> None:
    """Answer one call from an agent."""
    engines.use_in(os.getcwd())
    oneshot.main(host, native, entry)
