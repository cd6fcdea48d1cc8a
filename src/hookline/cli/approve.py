"""`hookline approve`."""

import click

from hookline.cli.output import say, say_table
from hookline.cli.project import project_dir
from hookline.dispatch import approvals


@click.command()
@click.argument("request_id", metavar="ID")
def approve(request_id: str) -> None:
    """Approve one call that a hook has asked you about."""
    approved = approvals.approve(project_dir(), request_id)
    say(f"Approved. The agent can make this call once in the next {approvals.APPROVAL_LASTS // 60} minutes:")
    say_table([["call", approved["call"]], ["reason", approved["reason"]]], "  ")
