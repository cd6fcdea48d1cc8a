"""The judges of rules/secrets.toml: commands whose output is a secret."""

from __future__ import annotations

import re

from hookline import Event
from hookline.packs.safety import shown
from hookline.shell import Command, arguments

# With one of these, the secret goes to a file or the clipboard, or only facts about it are printed.
NOT_PRINTING_FLAGS = ("--out-file", "--clip", "--dry-run", "--generate-cli-skeleton", "--only-names")
# The options that choose the fields to print, and the fields that hold no secret.
FIELD_OPTIONS = ("--query",)
HARMLESS_FIELD = r"(?i).*(name|arn|id|version|date|expiration|expires_?on|tenant|subscription)\W*"


def is_printed(event: Event) -> bool:
    return any(_prints_secret(command, event) for command in event.matched_commands)


def is_kubernetes_data_printed(event: Event) -> bool:
    return any(_prints_data(command) and shown.is_shown(command, event) for command in event.matched_commands)


def _prints_secret(command: Command, event: Event) -> bool:
    if command.runs_unknown_text:  # `eval "$(gh auth token)"` also matches, through the command that feeds it
        return False
    args = arguments(command, FIELD_OPTIONS)
    if args.has(*NOT_PRINTING_FLAGS) or any(map(_is_harmless_field, args.values(*FIELD_OPTIONS))):
        return False
    return shown.is_shown(command, event, as_settings=True)


def _is_harmless_field(query: str) -> bool:
    return all(re.fullmatch(HARMLESS_FIELD, field) for field in query.split(","))


def _prints_data(command: Command) -> bool:
    """The usual table has only the names of the secrets. Certificates are public."""
    for output in arguments(command).values("-o", "--output"):
        output = output.removeprefix("=")
        if output in ("yaml", "json") or (re.search(r"\.data\b", output) and ".crt" not in output):
            return True
    return False
