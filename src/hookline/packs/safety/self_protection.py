"""`safety.self`: the agent must not change or switch off the hooks that guard it."""

from __future__ import annotations

import os

from hookline import Event, Verdict, agents, ask, deny, is_inside
from hookline.shell import Arguments, Unknown, arguments

USER_ONLY_COMMANDS = ("approve", "trust", "off")
SETUP_COMMANDS = ("init", "uninstall", "enable", "disable", "import")
STATE_FOLDER = "~/.local/state/hookline"  # writing here has the same effect as the user-only commands
HOOK_FOLDERS = (".hookline", ".scorpiox/hooks", "~/.config/hookline", STATE_FOLDER)


def check_commands(event: Event) -> Verdict | None:
    """Deny the `hookline` commands that are for the user only, and ask about those that change the setup."""
    verdict = None
    for command in event.matched_commands:
        args = arguments(command)
        if not args.operands or args.has("-h", "--help", "--dry-run"):
            continue
        subcommand = args.operands[0]
        if _is_user_only(subcommand, args):
            return deny(f"Only the user may run `hookline {subcommand}`. Ask them to run it in their own terminal.")
        if _may_change_setup(subcommand, args):
            verdict = ask(f"`hookline {subcommand}` changes the hooks that guard this agent.")
    return verdict


def _is_user_only(subcommand: str, args: Arguments) -> bool:
    if subcommand == "trust":
        return not args.has("--list")
    return subcommand in USER_ONLY_COMMANDS


def _may_change_setup(subcommand: str, args: Arguments) -> bool:
    if subcommand == "doctor":
        return args.has("--fix")
    return subcommand in SETUP_COMMANDS or isinstance(subcommand, Unknown)


def check_writes(event: Event) -> Verdict | None:
    """Deny writes to Hookline's state, and ask about writes to hooks or to an agent's hook settings."""
    if event.command and all(command.program == "mkdir" for command in event.matched_commands):
        return None
    state_folder = os.path.expanduser(STATE_FOLDER)
    protected = _protected_paths(event)
    for path in event.matched_paths:
        for spelling in event.spellings[path]:
            if is_inside(spelling, state_folder):
                return deny("Only the user may change Hookline's state, with the `hookline` command.")
            if _overlaps(spelling, protected):
                return ask(f"Changing {path} can change the hooks that guard this agent.")
    return None


def _protected_paths(event: Event) -> set[str]:
    names = list(HOOK_FOLDERS)
    for agent in agents():
        names += agent.settings_files
    paths = set()
    for root in event.project_dir, event.work_dir, os.path.expanduser("~"):
        for name in names:
            paths.add(os.path.normpath(os.path.join(root, os.path.expanduser(name))))
    return paths


def _overlaps(path: str, protected: set[str]) -> bool:
    """Whether the path is inside a protected folder, or is a folder that contains a protected path."""
    return any(is_inside(path, other) or is_inside(other, path) for other in protected)
