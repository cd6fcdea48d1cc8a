"""The options that several commands have."""

from pathlib import Path

import click

from hookline.journal import query


def parse_time(context: click.Context, option: click.Parameter, text: str | None) -> float | None:
    if not text:
        return None
    return query.moment(text)


json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
dry_run_option = click.option("--dry-run", is_flag=True, help="Show the changes without making them.")
user_option = click.option(
    "--user", is_flag=True, help="Work on your user-level install, which applies to all of your projects."
)
since_option = click.option(
    "--since", metavar="TIME", callback=parse_time, help="Only events after this time: 30m, 2h, 7d or a date."
)
session_option = click.option("--session", metavar="ID", help="Only this session. The start of its ID is enough.")
managed_option = click.option(
    "--managed", is_flag=True, help="Work on the administrator's install, which applies to every user of this machine."
)
output_option = click.option(
    "--output",
    metavar="FOLDER",
    type=click.Path(file_okay=False, path_type=Path),
    help="With --managed: work in this folder in place of /, for files that device management will deploy.",
)
