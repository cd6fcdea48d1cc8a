"""The form of settings that began in Claude Code, and that several other agents have copied."""

from collections.abc import Iterator

from hookline.base.problems import Problem
from hookline.hosts.base import TIMEOUT, Json, dig
from hookline.hosts.dialect import EVENTS
from hookline.model import event_types


def handler(native: str, command: str) -> Json:
    return {"type": "command", "command": command, "timeout": TIMEOUT}


def fail_closed_handler(native: str, command: str) -> Json:
    """An entry that also tells the agent to block a tool call if the command itself fails."""
    entry = handler(native, command)
    if event_types.EVENTS[EVENTS[native]].fails_closed:
        entry["onFailure"] = "block"
    return entry


def faults(settings: Json) -> Iterator[Problem]:
    if settings.get("disableAllHooks") is True:
        yield Problem("hooks-disabled", '"disableAllHooks" is true, so no hook runs. Remove it.')
    yield from ungrouped_entries(settings)


def ungrouped_entries(settings: Json) -> Iterator[Problem]:
    for native, groups in settings.get("hooks", {}).items():
        if isinstance(groups, list) and not all(isinstance(dig(group, "hooks"), list) for group in groups):
            yield Problem(
                "settings-invalid",
                f'an entry under {native} is not of the form {{"hooks": [...]}}, '
                "so the agent may ignore the whole file. Wrap it in that form.",
            )
