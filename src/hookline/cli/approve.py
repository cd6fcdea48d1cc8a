"""`hookline approve`."""

import sys

import click

from hookline.cli.options import json_option
from hookline.cli.output import say, say_json, say_table
from hookline.cli.project import project_dir
from hookline.dispatch import approvals
from hookline.dispatch.approvals import Request
from hookline.journal import actions


@click.command()
@click.argument("request_id", metavar="[ID]", required=False)
@click.option("--yes", is_flag=True, help="Do not ask for confirmation.")
@json_option
def approve(request_id: str | None, yes: bool, as_json: bool) -> None:
    """Approve a call that a hook has asked you about.

    With no ID, this lists the calls that are waiting.
    """
    folder = project_dir()
    if request_id is None:
        _list(approvals.waiting(folder), as_json)
        return
    request = approvals.find(folder, request_id)
    if not as_json:
        _show(request_id, request)
    if sys.stdin.isatty() and not yes:
        click.confirm("Let the agent make this call?", abort=True, err=True)
    approvals.approve(folder, request)
    actions.write(folder, "approve", request_id.lower())
    if as_json:
        say_json(_as_json(request_id, request) | {"approved": True})
    else:
        say(f"Approved. The agent can make this call once in the next {approvals.APPROVAL_LASTS // 60} minutes.")


def _list(requests: dict[str, Request], as_json: bool) -> None:
    if as_json:
        say_json([_as_json(request_id, request) for request_id, request in requests.items()])
        return
    for request_id, request in requests.items():
        _show(request_id, request)
    if requests:
        say("To let one through, run: hookline approve ID")
    else:
        say("No call is waiting for approval.")


def _show(request_id: str, request: Request) -> None:
    state = "approved, and not yet made" if request["approved"] else "waiting"
    say(f"{request_id} ({state})", bold=True)
    rows = [
        ["agent", request.get("host", "")],
        ["folder", request.get("cwd", "")],
        ["call", request["call"]],
        ["reason", request["reason"]],
    ]
    say_table([[label, text] for label, text in rows if text], "  ")


def _as_json(request_id: str, request: Request) -> dict[str, object]:
    return {"id": request_id, **{key: value for key, value in request.items() if key != "digest"}}
