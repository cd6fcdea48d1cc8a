"""The judges of rules/secrets.toml: commands whose output is a secret."""

from __future__ import annotations

import re

from hookline import Event, find_secrets
from hookline.packs.safety import shown
from hookline.shell import Command, arguments

# With one of these, the secret goes to a file or the clipboard, or only facts about it are printed.
NOT_PRINTING_FLAGS = ("--out-file", "--clip", "--dry-run", "--generate-cli-skeleton", "--only-names")
# The options that choose the fields to print, and the fields that hold no secret.
FIELD_OPTIONS = ("--query",)
HARMLESS_FIELD = r"(?i).*(name|arn|id|version|date|expiration|expires_?on|tenant|subscription)\W*"
# In Terraform's JSON, these fields only hold other fields.
WRAPPING_FIELDS = {"value", "values", "outputs", "root_module", "child_modules", "resources"}
# These hold a password, though their names do not say so.
CONNECTION_NAME = r"(?i)(database|db|postgres\w*|mysql|redis|mongo\w*)_ur[il]$|connection_?string|_auth$"


def is_printed(event: Event) -> bool:
    return any(_prints_secret(command, event) for command in event.matched_commands)


def is_kubernetes_data_printed(event: Event) -> bool:
    return any(_prints_data(command) and shown.is_shown(command, event) for command in event.matched_commands)


def is_named_secret_printed(event: Event) -> bool:
    """For a command that prints only the settings that it names."""
    for command in event.matched_commands:
        if any(map(_has_secret_name, arguments(command).operands[1:])) and _prints_secret(command, event):
            return True
    return False


def is_whole_json_printed(event: Event) -> bool:
    """It is not if `jq` picks out fields with ordinary names."""
    for command in event.matched_commands:
        filters = [each for each in event.commands if each.program == "jq" and shown.feeds(command, each)]
        if not any(map(_picks_ordinary_fields, filters)) and _prints_secret(command, event):
            return True
    return False


def _picks_ordinary_fields(jq: Command) -> bool:
    fields = set(re.findall(r"\.(\w+)", " ".join(arguments(jq).operands))) - WRAPPING_FIELDS
    return bool(fields) and not any(map(_has_secret_name, fields))


def _has_secret_name(setting: str) -> bool:
    name = re.split("[:/.]", setting)[-1]  # as in `//registry.example.com/:_authToken`
    if _is_harmless_field(name):
        return False
    return bool(re.search(CONNECTION_NAME, name) or find_secrets(f"{name}=unknown-value", guess=True))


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
