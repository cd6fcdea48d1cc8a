"""What it means when something breaks. Tool calls are denied, other events go on with a warning.

The agent must still be able to repair the hook, so it may read the broken file and propose an edit to it.
"""

import os
from collections.abc import Callable

from hookline.base import system
from hookline.base.lazy import lazy
from hookline.base.problems import Problem
from hookline.engine.hook import Hook
from hookline.engine.sources import MANAGED, SHARED
from hookline.model.event import Event
from hookline.model.verdict import Verdict, warn_user_and_model

# Some agents have no tool for reading, only a shell.
READING_PROGRAMS = {"cat", "head", "tail", "nl", "wc", "sed", "grep", "rg", "ls", "cd", "pwd"}
DIAGNOSTIC_COMMANDS = (("hookline", "doctor"), ("hookline", "list"))
INSTALL_ADVICE = "A program that it runs is not installed, or is not on the agent's PATH. Install that program."
HOW_TO_TURN_OFF = "The user can turn all hooks off with `hookline off`."

_with_runnable_commands = lazy("hookline.base.own_program", "with_runnable_commands")  # few calls fail


def of_hook(hook: Hook, event: Event, cause: Problem) -> Verdict:
    """The verdict of a hook that failed or could not be loaded."""
    what_happened = "could not be loaded" if hook.problem else "failed"
    message = _with_runnable_commands(f"Hookline: {hook.name} {what_happened}: {cause.text.rstrip('.')}.")
    if not event.event_type.fails_closed or hook.on_failure == "warn" or hook.background:
        return warn_user_and_model(f"{message} {_with_runnable_commands(_how_to_fix(hook, event, cause))}".strip())

    # The file at fault may be a module that the hook imports.
    places = (hook.file, hook.source.folder(event.project_dir), cause.file)
    suspects = [os.path.realpath(place) for place in places if place]

    def is_suspect(path: str) -> bool:
        return any(system.is_inside(os.path.realpath(path), suspect) for suspect in suspects)

    if any(map(is_suspect, event.writes)):
        return Verdict("ask", f"{message} This edit may be the repair.", (hook.name,))
    reads_a_suspect = bool(event.paths) and all(map(is_suspect, event.paths)) and _only_reads(event)
    if reads_a_suspect or _only_runs(event, lambda argv: argv in DIAGNOSTIC_COMMANDS):
        return warn_user_and_model(message)
    return Verdict("deny", f"{message}\n{_with_runnable_commands(_how_to_go_on(hook, event, cause))}", (hook.name,))


def _how_to_fix(hook: Hook, event: Event, cause: Problem) -> str:
    if cause.code == "program-missing":
        return INSTALL_ADVICE
    if cause.code == "shared-policy":  # its text says what to do
        return ""
    if hook.source.name == MANAGED.name:
        return "Tell your administrator."
    if hook.source.name == SHARED.name:  # an edit to the copy would stop the whole policy
        return "Fix it in the shared policy's repository, and run `hookline update`."
    return f"Fix {_file_of(hook, event)}."


def _how_to_go_on(hook: Hook, event: Event, cause: Problem) -> str:
    """What ends the denials."""
    if hook.source.name == MANAGED.name:
        return f"Tool calls are denied until an administrator has fixed {hook.file}."
    if cause.code == "shared-policy":
        advice = "Tool calls are denied until the user has done that."
    elif hook.source.name == SHARED.name:
        advice = "Tool calls are denied until it is fixed in the shared policy, and the user runs `hookline update`."
    else:
        file = _file_of(hook, event)
        advice = f"Tool calls are denied until it works. You can still read {file}, and propose an edit to it."
    if cause.code == "program-missing":
        advice = f"{INSTALL_ADVICE} {advice}"
    return f"{advice} {HOW_TO_TURN_OFF}"


def _file_of(hook: Hook, event: Event) -> str:
    if hook.project_dir:  # the event's project is then not the one that the agent is working in
        return hook.file
    return system.relative_path(hook.file, event.project_dir)


def of_hookline(event: Event, cause: Problem) -> Verdict:
    """The verdict after a fault that is no single hook's, such as a payload that cannot be read."""
    message = f"Hookline could not check this {event.name} event: {cause.text.rstrip('.')}."
    if event.event_type.fails_closed:
        return Verdict("deny", _with_runnable_commands(f"{message} {HOW_TO_TURN_OFF}"))
    return warn_user_and_model(message)


def _only_reads(event: Event) -> bool:
    if event.reading:
        return _only_runs(event, lambda argv: argv[0] in READING_PROGRAMS)
    return event.tool_kind in ("read", "search")


def _only_runs(event: Event, is_harmless: Callable[[tuple[str, ...]], bool]) -> bool:
    if not event.reading or event.reading.error or not event.commands:
        return False
    for command in event.commands:
        redirects = tuple(redirect for redirect in command.redirects if redirect.target != "/dev/null")
        if not (command._replace(redirects=redirects).bare and is_harmless(command.argv)):
            return False
    return True
