"""Changes to the hooks themselves."""

from __future__ import annotations

import os

from hookline import Event, Verdict, agents, ask, deny, hook
from hookline.shell import Unknown, arguments

USERS_ALONE = ("approve", "trust", "off")
CHANGING = ("init", "uninstall", "enable", "disable", "import")
STATE = "~/.local/state/hookline/"  # writing there is another way to approve, trust or turn off
OWN = [".hookline/", ".scorpiox/hooks/", "~/.config/hookline/", STATE]
# Every agent keeps its settings in a hidden folder. Asking which would mean loading each adapter on every cold call.
HIDDEN = ["/.*", "~/.*"]


def declare() -> None:
    @hook(
        "pre-tool",
        name="self",
        command="hookline",
        matches=[
            "hookline off",
            "uv run hookline approve 1a2b3c4d",
            "hookline disable safety",
            "hookline doctor --fix",
        ],
        ignores=["hookline list", "hookline init --dry-run", "hookline off --help", "echo hookline off"],
        pure=True,
    )
    def commands(event: Event) -> Verdict | None:
        verdict = None
        for given in map(arguments, event.matched_commands):
            action = given.operands[0] if given.operands and not given.has("-h", "--help", "--dry-run") else ""
            if action in USERS_ALONE and not (action == "trust" and given.has("--list")):
                return deny(f"Only the user may run `hookline {action}`, in their own terminal. Ask them to.")
            if action in CHANGING or isinstance(action, Unknown) or (action == "doctor" and given.has("--fix")):
                verdict = ask(f"`hookline {action}` changes the hooks that guard this agent.")
        return verdict

    @hook(
        "pre-tool",
        name="self",
        tool="write",
        path=HIDDEN,
        matches=[".hookline/config.toml", "rm -r .hookline", "echo {} > .claude/settings.json", "rm -rf .codex"],
        ignores=["cat .hookline/config.toml", ".claude/commands/review.md", ".github/workflows/ci.yml"],
        pure=True,
    )
    def files(event: Event) -> Verdict | None:
        tops = {event.project_dir, event.work_dir, os.path.expanduser("~")}
        names = [*OWN, *(name for agent in agents() for name in agent.settings_files)]
        guarded = {os.path.join(top, os.path.expanduser(name)).rstrip("/") + "/" for top in tops for name in names}
        making = all(command.program == "mkdir" for command in event.matched_commands) and event.command
        for path in () if making else event.matched_paths:
            for spelling in (f"{each}/" for each in event.spellings[path]):
                if spelling.startswith(os.path.expanduser(STATE)):
                    return deny("Only the user may change Hookline's state, with the `hookline` command.")
                # What is inside a guarded folder, and a folder that has something guarded inside it.
                if any(spelling.startswith(each) or each.startswith(spelling) for each in guarded):
                    return ask(f"{path} has a part in the hooks that guard this agent.")
        return None
