"""Deleting or replacing a single file that matters, and that git does not have."""

from __future__ import annotations

import os
import re

from hookline import Event, find_secrets, lazy, with_slashes
from hookline.packs.safety import places
from hookline.packs.safety.judges import any_command, files_of
from hookline.shell import Command, arguments, files

REMOVERS = ("rm", "unlink", "shred", "find")
STATE_FILE = r"\.tfstate(\.d)?$"
NOT_REAL_STATE = r"/(\.terraform|testdata|fixtures)/"
ENV_FILE = r"\.env(\.(local|prod|production|staging|development))*"
SHORTEST_ISSUED_SECRET = 20  # a shorter one is usually a password that was made up for development

_text_of = lazy("hookline.packs.safety.secrets", "text_of")


def replaces_settings(event: Event) -> bool:
    """Adding a line or editing one is usual. The agents' own tools make the model read a file before it is replaced."""
    for path in filter(os.path.isfile, event.matched_paths):
        if any(_replaces(command, path) for command in event.matched_commands):
            return True
    return False


@any_command
def loses_terraform_state(command: Command, event: Event) -> bool:
    for path in files_of(command, event).writes:
        if not re.search(STATE_FILE, with_slashes(path)) or re.search(NOT_REAL_STATE, with_slashes(path)):
            continue
        if (os.path.isfile(path) or command.program in REMOVERS) and _loses(command, path, event):
            return True
    return False


@any_command
def loses_secret(command: Command, event: Event) -> bool:
    """As `cp .env.example .env` does, if the file has a key that the line does not put back."""
    for path in files_of(command, event).writes:
        if not re.fullmatch(ENV_FILE, os.path.basename(path)) or not _loses(command, path, event):
            continue
        if command.elsewhere:  # what it holds cannot be seen, and writing it is a usual step of a deploy
            return command.program in REMOVERS
        if _has_only_copy_of_secret(path, event):
            return True
    return False


def _has_only_copy_of_secret(path: str, event: Event) -> bool:
    """A worktree's file is often a copy of the project's."""
    others = [*event.reads, os.path.join(event.project_dir, os.path.basename(path))]
    kept = "".join([event.command, *(_text_of(other) for other in others if other != path)])
    secrets = find_secrets(_text_of(path), guess=True)
    return any(len(secret) >= SHORTEST_ISSUED_SECRET and secret not in kept for secret in secrets)


def _loses(command: Command, path: str, event: Event) -> bool:
    """A file that the line moves, or has copied first, is not lost. Neither is one in `[ -f X ] || cp Y X`."""
    if command.program == "mv" or places.is_temporary(path, event) or not _replaces(command, path):
        return False
    earlier, _ = event.around(command)
    careful = ("cp", "mv") if command.program in REMOVERS else ("cp", "mv", "test", "[", "[[", "ls")
    return not any(each.program in careful and os.path.basename(path) in " ".join(each.argv) for each in earlier)


def _replaces(command: Command, path: str) -> bool:
    emptying = tuple(redirect for redirect in command.redirects if redirect.op in (">", ">|", "&>"))
    if path in files(Command((), command.cwd, emptying)).writes:
        return True
    if path not in files(command._replace(redirects=())).writes:
        return False
    if command.source:
        return bool(re.search(r"\b(unlink|remove|rm)(Sync)?\(", command.source))
    if command.program == "tee":
        return not arguments(command).has("-a", "--append")
    if command.program in ("cp", "mv"):
        return not arguments(command).has("-n", "--no-clobber", "-b", "--backup")
    return command.program in (*REMOVERS, "truncate", "dd")
