"""`hookline approve`."""

from __future__ import annotations

import click

from hookline.cli.common import project_dir, say, say_table
from hookline.dispatch import approvals


@click.command()
@click.argument("request_id", metavar="ID")
def approve(request_id: str) -> None:
    """Let one call through that a hook put to you."""
    approved = approvals.approve(project_dir(), request_id)
    say(f"Approved, for one try within {approvals.APPROVAL_LASTS // 60} minutes:")
    say_table([["call", approved["call"]], ["reason", approved["reason"]]], "  ")
