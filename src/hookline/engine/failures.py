"""What it means when something breaks: tool calls are denied, all else goes on aloud, and repair stays possible."""

from __future__ import annotations

import os
from collections.abc import Callable

from hookline.base import paths
from hookline.engine.hook import Hook
from hookline.model.event import Event
from hookline.model.verdict import Verdict

# Some agents have no tool for reading, only a shell.
READERS = {"cat", "head", "tail", "nl", "wc", "sed", "grep", "rg", "ls", "cd", "pwd"}
WAY_OUT = "The user can turn all hooks off with `hookline off`."


def of_hook(hook: Hook, event: Event, cause: str) -> Verdict:
    file = hook.file.removeprefix(f"{event.project_dir}/")
    news = f"Hookline: {hook.name} {'could not be loaded' if hook.problem else 'failed'}: {cause.rstrip('.')}."
    if event.name != "pre-tool" or hook.on_failure == "warn" or hook.background:
        return aloud(f"{news} Fix {file}.")

    def mends(path: str) -> bool:
        if path.endswith(".py") and f"{os.path.basename(path)}, line " in cause:  # a module that the hook imports
            return True
        own = paths.user() if hook.user else f"{event.project_dir}/.hookline"
        return f"{os.path.realpath(path)}/".startswith(tuple(f"{os.path.realpath(each)}/" for each in (hook.file, own)))

    if any(map(mends, event.writes)):
        return Verdict("ask", f"{news} This edit may be the repair.", (hook.name,))
    if _only_diagnoses(event) or (event.paths and all(map(mends, event.paths)) and _only_reads(event)):
        return aloud(news)
    fix = f"Tool calls are denied until it works. You can still read {file}, and propose an edit to it. {WAY_OUT}"
    return Verdict("deny", f"{news}\n{fix}", (hook.name,))


def of_hookline(event: Event, cause: str) -> Verdict:
    """For a fault that is no single hook's, such as a payload that cannot be read."""
    news = f"Hookline could not check this {event.name} event: {cause.rstrip('.')}."
    return Verdict("deny", f"{news} {WAY_OUT}") if event.name == "pre-tool" else aloud(news)


def aloud(news: str) -> Verdict:
    return Verdict(context=(news,), warnings=(news,))


def _only_reads(event: Event) -> bool:
    if event.reading:
        return _only_runs(event, lambda argv: argv[0] in READERS)
    return event.tool_kind in ("read", "search")


def _only_diagnoses(event: Event) -> bool:
    return _only_runs(event, lambda argv: argv in (("hookline", "doctor"), ("hookline", "list")))


def _only_runs(event: Event, harmless: Callable[[tuple[str, ...]], bool]) -> bool:
    if not event.reading or event.reading.error or not event.commands:
        return False
    commands = (
        each._replace(redirects=tuple(to for to in each.redirects if to.target != "/dev/null"))
        for each in event.commands
    )
    return all(each.bare and harmless(each.argv) for each in commands)
