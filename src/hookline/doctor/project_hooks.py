"""Check the hooks that Hookline runs: do they load, are their programs installed, and can the agents trigger them?"""

import os
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from hookline import shell
from hookline.base import paths, system
from hookline.base.errors import HooklineError
from hookline.base.problems import Problem
from hookline.config.match_keys import build_matcher
from hookline.doctor import rule_examples
from hookline.doctor.findings import Finding, Repair, edit_file
from hookline.doctor.hook_list import all_notices
from hookline.doctor.rule_examples import ExampleResult
from hookline.doctor.scrapi import Gap, find_gap
from hookline.engine.deadlines import Deadlines
from hookline.engine.hook import DEFAULT_TIMEOUT, Hook
from hookline.hooks import interpreters, packs, script_files
from hookline.hosts.base import Host
from hookline.model.tools import is_kind
from hookline.policy.project import Project

NEVER_RUNS = ("script-never-runs", "file-never-loaded", "shared-policy")  # the notices that are faults


class HookSummary(NamedTuple):
    """The parts of a hook that can be sent from the process that loaded it."""

    name: str
    event: str
    kind: str
    file: str
    match_keys: dict[str, Any]
    run: str | None
    """The shell line of a rule that has one."""
    problem: Problem | None
    root: str
    """The folder of the project that it belongs to, which is where it runs."""


class ProjectSummary(NamedTuple):
    hooks: list[HookSummary]
    """Those that are enabled and could be loaded."""
    broken_hooks: list[HookSummary]
    pack_problems: list[str]
    broken_packs: list[str]
    """A message for each installed pack that cannot be imported, whether or not it is on."""
    notices: list[Problem]
    scrapi_gap: Gap | None
    examples: list[ExampleResult]
    trust_status: str


def summarize(project: Project, deadlines: Deadlines) -> ProjectSummary:
    """The part of the check that needs the loaded project, and so runs in the child process."""
    run_lines = {(layer.config.file, rule.name): rule.run for layer in project.layers for rule in layer.config.rules}

    def summary(hook: Hook) -> HookSummary:
        keys = dict(hook.matcher.keys)
        run = run_lines.get((hook.file, hook.name.removeprefix(hook.source.prefix)))
        root = hook.project_dir or project.folder
        return HookSummary(hook.name, hook.event, hook.kind, hook.file, keys, run, hook.problem, root)

    return ProjectSummary(
        hooks=[summary(hook) for hook in project.hooks if hook.enabled and not hook.problem],
        broken_hooks=[summary(hook) for hook in project.broken_hooks],
        examples=rule_examples.run_examples(project, deadlines),
        pack_problems=rule_examples.pack_problems(project),
        broken_packs=_broken_packs(deadlines),
        notices=all_notices(project),
        scrapi_gap=find_gap(project),
        trust_status=project.trust_status,
    )


def _broken_packs(deadlines: Deadlines) -> list[str]:
    messages: list[str] = []
    try:
        deadlines.guard("importing the installed packs", DEFAULT_TIMEOUT, lambda: packs.ask_each(bool, messages.append))
    except HooklineError as error:
        messages.append(f"an installed pack is broken ({error}). Upgrade or uninstall it.")
    return messages


def check(project: ProjectSummary, registered: Sequence[Host]) -> Iterator[Finding]:
    for hook in project.broken_hooks:
        yield from _explain_broken(hook)
    for message in project.pack_problems:
        yield _fault_from(message)
    for message in project.broken_packs:
        yield Finding("warning", "packs", message)
    for notice in project.notices:
        yield Finding("fault" if notice.code in NEVER_RUNS else "warning", "hooks", notice.text)
    if project.scrapi_gap:
        yield Finding("fault" if project.scrapi_gap.is_fault else "warning", "cxas", project.scrapi_gap.text)
    for result in project.examples:
        if not result.ok:
            text = f"it should {result.should} `{result.example}`, but does not. Fix the rule or the example."
            yield Finding("fault", result.hook, text)
    for hook in project.hooks:
        yield from _check_programs(hook)
        yield from _check_agents(hook, registered)


def _explain_broken(hook: HookSummary) -> Iterator[Finding]:
    assert hook.problem
    if hook.problem.code == "config":
        yield from map(_fault_from, hook.problem.text.splitlines())
    elif hook.problem.code == "misspelt-event-folder":
        yield Finding("fault", hook.name, hook.problem.text, _rename_folder(hook.file, hook.event))
    else:
        yield Finding("fault", hook.name, hook.problem.text)


def _fault_from(message: str) -> Finding:
    """For a message of the form "WHERE: what is wrong"."""
    where, _, text = message.partition(": ")
    return Finding("fault", where, text)


def _rename_folder(folder: str, new_name: str) -> Repair | None:
    target = os.path.join(os.path.dirname(folder), new_name)
    if os.path.lexists(target):
        return None

    def repair() -> None:
        if not os.path.lexists(target):  # the repair of another misspelt folder may have taken the name
            os.rename(folder, target)

    return repair


def _check_programs(hook: HookSummary) -> Iterator[Finding]:
    programs = []
    if hook.run:
        programs = _first_program(hook.run, hook.root)
    elif hook.kind == "script" and not hook.file.endswith((".toml", script_files.DISABLED_SUFFIX)):
        try:
            programs = _interpreters(hook.file)
        except (HooklineError, OSError) as error:
            repair = None
            if isinstance(error, HooklineError) and error.code == "script-encoding":
                repair = edit_file(Path(hook.file), _without_bom_and_crlf)
            yield Finding("fault", hook.name, f"{error}.", repair)
    for program in programs:
        yield from _check_installed(program, hook.name, hook.root)


def _first_program(line: str, root: str) -> list[str]:
    """The program that a shell line starts with, unless it is built into the shell or cannot be known."""
    commands = shell.read(line, root, home=paths.home()).commands
    if not commands or not commands[0].argv:
        return []
    first = commands[0]
    if first.program in ("cd", "exit", "[[", ".") or isinstance(first.argv[0], shell.Unknown):
        return []
    return [first.argv[0]]


def _interpreters(script: str) -> list[str]:
    """The programs that a script needs. `#!/usr/bin/env python3` names two."""
    words = interpreters.interpreter(script)
    if not words:
        return []
    program, *arguments = words
    if os.path.basename(program) == "env":
        for word in arguments:
            if not word.startswith("-") and "=" not in word:
                return [program, word]
    return [program]


def _without_bom_and_crlf(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n")


def _check_installed(program: str, hook_name: str, root: str) -> Iterator[Finding]:
    name = os.path.join(root, program) if "/" in program else program
    if shutil.which(name, path=system.BARE_PATH):
        return
    found = shutil.which(name)
    if found:
        text = (
            f"it needs {found}, which an agent that is started from the desktop may not find. "
            "Start agents from a terminal, or link the program into /usr/local/bin."
        )
        yield Finding("warning", hook_name, text)
    else:
        yield Finding("fault", hook_name, f"it needs {program}, which is not installed. Install it.")


def _check_agents(hook: HookSummary, registered: Sequence[Host]) -> Iterator[Finding]:
    """It is a fault if none of the hook's agents can trigger it, and a warning if only some can."""
    wanted = build_matcher(hook.match_keys).values("host")
    hosts = [host for host in registered if not wanted or host.name in wanted]
    if registered and not hosts:
        text = f"it is only for {wanted[0]}, where Hookline is not registered. Run `hookline init --host {wanted[0]}`."
        yield Finding("warning", hook.name, text)
    missing = {host.title: _missing_feature(hook, host) for host in hosts}
    never_runs = all(missing.values())
    for title, feature in missing.items():
        if feature:
            text = f"it can never run on {title}, which has no {feature}. Use `host` to limit it to other agents."
            yield Finding("fault" if never_runs else "warning", hook.name, text)


def _missing_feature(hook: HookSummary, host: Host) -> str | None:
    """The tool or event that the hook needs and the agent does not have."""
    tools = build_matcher(hook.match_keys).values("tool")
    needs_tool = tools and "path" not in hook.match_keys  # a path can also match in a shell line
    if needs_tool and all(is_kind(tool) and tool.lower() in host.lacks for tool in tools):
        return f"{tools[0]} tool"
    if hook.event in host.lacks:
        return f"{hook.event} event"
    return None
