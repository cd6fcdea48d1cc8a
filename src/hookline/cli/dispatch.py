"""`hookline dispatch`: how the launcher gets in while there is no note of where Hookline is installed."""

from __future__ import annotations

import click

from hookline.runtime import oneshot


@click.command(hidden=True)
@click.argument("host")
@click.argument("native")
@click.argument("entry")
def dispatch(host: str, native: str, entry: str) -> None:
    """Answer one call from an agent."""
    oneshot.main(host, native, entry)
