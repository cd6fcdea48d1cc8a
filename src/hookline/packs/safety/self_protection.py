"""`safety.self`: the agent must not change or switch off the hooks that guard it."""

from __future__ import annotations

import os
import re

from hookline import (
    IS_WINDOWS,
    Event,
    Globs,
    Verdict,
    agents,
    ask,
    deny,
    is_inside,
    state_folders,
    with_slashes,
    work_dir,
)
from hookline.packs.safety.judges import files_of
from hookline.shell import Arguments, Command, Unknown, arguments

USER_ONLY_COMMANDS = ("approve", "trust", "off")
SETUP_COMMANDS = ("init", "uninstall", "enable", "disable", "import", "update")
STATE_FOLDER = "~/.local/state/hookline"  # writing here has the same effect as the user-only commands
HOOK_FOLDERS = (".hookline", ".scorpiox/hooks", "~/.config/hookline", "/etc/hookline", STATE_FOLDER)
MANAGED_ON_WINDOWS = "C:/Program Files/Hookline"
ANY_HOOKS_FOLDER = Globs([".hookline"])
TURNS_HOOKLINE_OFF = r"""\b(HOOKLINE( = |[= ])["']?0|INSIDE_HOOKLINE[= ])"""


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
        if subcommand == "undo" and _restores(args):
            verdict = ask(
                "`hookline undo` replaces files with older ones, and the hooks of this agent may be among them."
            )
        elif _may_change_setup(subcommand, args):
            verdict = ask(f"`hookline {subcommand}` changes the hooks that guard this agent.")
    return verdict


def _is_user_only(subcommand: str, args: Arguments) -> bool:
    if subcommand == "trust":
        return not args.has("--list")
    return subcommand in USER_ONLY_COMMANDS


def _restores(args: Arguments) -> bool:
    return len(args.operands) > 1 and not args.has("--diff", "--file")


def _may_change_setup(subcommand: str, args: Arguments) -> bool:
    if subcommand == "doctor":
        return args.has("--fix")
    if subcommand == "update" and args.has("--check"):
        return False
    return subcommand in SETUP_COMMANDS or isinstance(subcommand, Unknown)


def check_writes(event: Event) -> Verdict | None:
    """Deny writes to Hookline's state, and ask about writes to hooks or to an agent's hook settings."""
    paths = _changed_paths(event)
    state = _globs_for(*state_folders(), *map(os.path.realpath, state_folders()))
    for path in paths:
        if any(map(state.match, event.spellings[path])):
            return deny("Only the user may change Hookline's state, with the `hookline` command.")
    if not paths:
        return None
    settings = _Settings(event)
    for path in paths:
        if any(map(settings.are_changed_by, event.spellings[path])):
            return ask(f"Changing {path} can change the hooks that guard this agent.")
        is_in_home = os.path.normcase(os.path.dirname(path)) == os.path.normcase(settings.home)
        is_start_up_file = is_in_home or path.lower().endswith("profile.ps1")
        if is_start_up_file and re.search(TURNS_HOOKLINE_OFF, event.command or event.content):
            return ask(f"Setting that variable in {path} can switch off the hooks that guard an agent.")
    return None


def _changed_paths(event: Event) -> list[str]:
    """The matched paths, without those that are touched only in a way that changes no hook."""
    harmless: set[str] = set()
    changed = set(event.named_files)
    for command in event.matched_commands:
        written = harmless if _changes_no_hook(command, event) else changed
        written.update(files_of(command, event).writes)
    return [path for path in event.matched_paths if path in changed or path not in harmless]


def _changes_no_hook(command: Command, event: Event) -> bool:
    """An empty folder changes none, and neither does a repair of the project's rights, such as `chown -R me .`."""
    if command.program not in ("chmod", "chown", "chgrp"):
        return command.program == "mkdir"
    operands = arguments(command).operands
    if command.cwd != event.work_dir or operands[1:] not in ((".",), (event.work_dir,)):
        return False
    if any(redirect.writes and redirect.target != "/dev/null" for redirect in command.redirects):
        return False
    return command.program != "chmod" or bool(re.fullmatch(r"[ug]+\+[rwX]+", operands[0]))


class _Settings:
    """The files and folders that hold hooks or can switch them off."""

    def __init__(self, event: Event) -> None:
        self.event = event
        self.home = os.path.expanduser("~")
        self._names = [*HOOK_FOLDERS, *(name for agent in agents() for name in agent.settings_files)]
        self._roots: dict[str, str] = {}  # the project's folder in the worktree of each folder
        self._protected: dict[str, list[str]] = {}  # by that root

    def are_changed_by(self, path: str) -> bool:
        if "__pycache__" in path.split(os.sep):
            return False
        if path.startswith("/…/"):  # a folder that is not known may be the project's
            path = os.path.normpath(self.event.work_dir + path.removeprefix("/…"))
        root = self._root_of(os.path.dirname(path))
        if root not in (self.event.project_dir, self.event.work_dir) and root in self.event.writes:
            return False  # another worktree is removed or moved as a whole
        if ANY_HOOKS_FOLDER.match(path, root):
            return True
        return any(_overlap(path, protected) for protected in self._protected_from(root))

    def _root_of(self, folder: str) -> str:
        if folder not in self._roots:
            self._roots[folder] = work_dir(self.event.project_dir, folder)
        return self._roots[folder]

    def _protected_from(self, root: str) -> list[str]:
        if root not in self._protected:
            starts = {root, self.event.project_dir, self.event.work_dir, self.home}
            paths = {os.path.join(start, os.path.expanduser(name)) for start in starts for name in self._names}
            if IS_WINDOWS:
                paths.add(MANAGED_ON_WINDOWS)
            outer = self.event.project_dir
            while outer != os.path.dirname(outer):  # the hooks of a project around this one apply here too
                outer = os.path.dirname(outer)
                paths.add(os.path.join(outer, ".hookline"))
            self._protected[root] = [os.path.normpath(path) for path in paths]
        return self._protected[root]


def _overlap(path: str, protected: str) -> bool:
    """Whether the path is inside a protected folder, or is a folder that contains a protected path."""
    outer, inner = sorted((path, protected), key=len)
    if not inner.lower().startswith(outer.lower()):
        return False
    if is_inside(inner, outer):
        return True
    return _globs_for(outer).match(inner)  # it knows where letter case is ignored


def _globs_for(*paths: str) -> Globs:
    """Globs that match just these paths, and what is inside them."""
    return Globs([re.sub(r"[*?[\\]", r"\\\g<0>", with_slashes(path)) for path in paths])
