"""`hookline dispatch`. The launcher calls it when it does not yet know which Python has Hookline installed."""

import click

from hookline.runtime import oneshot


@click.command(hidden=True)
@click.argument("host")
@click.argument("native")
@click.argument("entry")
def dispatch(host: str, native: str, entry: str) -> None:
    """Answer one call from an agent."""
    oneshot.main(host, native, entry)
