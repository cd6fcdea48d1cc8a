"""The hooks of one `[[deploy]]` table."""

from __future__ import annotations

import os
import tempfile
from typing import Any

from hookline import Event, Globs, HooklineError, Verdict, ask, deny, shell_line
from hookline.packs.deploy import Guard, guards, guards_in, trees
from hookline.packs.deploy.earlier_changes import deny_change_before_push
from hookline.packs.deploy.programs import output_tail, run_step, step_failed
from hookline.packs.deploy.record import Site
from hookline.packs.deploy.sync import Pushed
from hookline.shell import Command, Unknown, arguments


def check_target(event: Event, guard: Guard) -> Verdict | None:
    if not event.matched_commands:
        return ask(f"Part of this line cannot be read, and it may push {guard.name}.")
    for push in _pushes(event):
        verdict = _check_one_target(push, guard)
        if verdict is not None:
            return verdict
    return None


def _check_one_target(push: Command, guard: Guard) -> Verdict | None:
    """`guard.target` is either a flag and its value, such as `--to prod`, or any one argument of the push."""
    if guard.target.startswith("-"):
        flag, _, wanted = guard.target.partition(" ")
        destinations = arguments(push, [flag]).values(flag)[-1:]
        candidates = destinations
    else:
        wanted = guard.target
        args = arguments(push)
        destinations = list(args.operands[-1:])
        candidates = [*args.operands, *(value or "" for _, value in args.flags)]

    if any(word.rstrip("/") == wanted.rstrip("/") for word in candidates):
        return None
    if not candidates or any(isinstance(word, Unknown) for word in candidates):
        return ask(f"Hookline cannot tell where this pushes {guard.name}. It should go to {guard.target}.")
    if not destinations:
        return deny(f"This push does not name the target of {guard.name}. It should go to {wanted}.")
    return deny(f"This pushes {guard.name} to {destinations[0]}, but it should go to {wanted}.")


def check_lint(event: Event, guard: Guard) -> Verdict | None:
    pushes = _pushes(event)
    if not pushes:
        return None
    site = _site_for_hook(event, guard)
    denial = deny_change_before_push(event, pushes[-1], site)
    if denial is not None:
        return denial
    result = run_step("the lint", shell_line(guard.lint, dir=site.folder), event.work_dir, event.timeout)
    if result.code:
        return deny(f"`{guard.lint}` exited with {result.code}:\n{output_tail(result)}")
    return None


def check_drift(event: Event, guard: Guard) -> Verdict | None:
    pushes = _pushes(event)
    if not pushes:
        return None
    site = _site_for_hook(event, guard)
    try:
        return deny_change_before_push(event, pushes[-1], site) or guards.check_drift(site)
    except HooklineError as error:
        return deny(f"The push cannot be checked for drift, because {error}")


def sync_after_push(event: Event, guard: Guard) -> list[Verdict] | None:
    if not _pushes(event):
        return None
    pushed = Pushed.NO
    if event.exit_code == 0:
        pushed = Pushed.MAYBE  # a dry run also exits with 0
    return guards.sync_and_report(_site_for_hook(event, guard), pushed)


def _pushes(event: Event) -> list[Command]:
    return [command for command in event.matched_commands if not arguments(command).has("--help")]


def sites_for_cli(project_dir: str, work_dir: str, options: dict[str, Any]) -> list[Site]:
    """The sites that `hookline deploy` works on. Without `pull`, there is nothing to compare a folder with."""
    return [_site(guard, project_dir, work_dir, guard.timeout) for guard in guards_in(options) if guard.pull]


def _site_for_hook(event: Event, guard: Guard) -> Site:
    return _site(guard, event.project_dir, event.work_dir, event.timeout)


def _site(guard: Guard, project_dir: str, work_dir: str, timeout: float) -> Site:
    ignored = Globs(guard.ignore)

    def is_deployed(path: str) -> bool:
        return not ignored.match(f"/{path}", "/")

    def export() -> trees.Tree:
        with tempfile.TemporaryDirectory() as scratch:
            result = run_step("the pull", shell_line(guard.pull, dir=scratch), work_dir, timeout)
            if result.code:
                raise step_failed("the pull", result)
            return trees.read(scratch, is_deployed)

    folder = os.path.realpath(os.path.join(work_dir, guard.folder))
    return Site(guard.name, project_dir, folder, guard.target or guard.pull, is_deployed, export)
