"""Check the project's own hooks."""

from __future__ import annotations

import os
import shutil
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from hookline import shell
from hookline.base.errors import HooklineError
from hookline.config.match_keys import build_matcher
from hookline.doctor import rule_examples
from hookline.doctor.agents import BARE_PATH
from hookline.doctor.findings import Finding, rewriting
from hookline.engine.deadlines import Deadlines
from hookline.hooks import interpreters, script_files
from hookline.hosts.base import Host
from hookline.model.tools import is_kind
from hookline.policy.project import Project


def survey(project: Project, deadlines: Deadlines) -> dict[str, Any]:
    """The part that runs the project's code, and so happens in a process of its own."""
    runs = {layer.source.prefix + rule.name: rule.run for layer in project.layers for rule in layer.config.rules}
    hooks = [
        {**hook._asdict(), "matcher": hook.matcher.keys, "run": runs.get(hook.name), "source": hook.source.name}
        for hook in project.hooks
        if hook.enabled
    ]
    return rule_examples.check(project, deadlines) | {"hooks": hooks, "standing": project.trust_status}


def check(found: dict[str, Any], root: str, registered: Sequence[Host]) -> Iterator[Finding]:
    renames = {f"{hook['name']}: ": _renaming(hook) for hook in found["hooks"] if os.path.isdir(hook["file"])}
    for problem in found["problems"]:
        repair = next((repair for start, repair in renames.items() if problem.startswith(start)), None)
        for line in problem.splitlines() if "config.toml: " in problem else [problem]:
            where, _, text = line.partition(": ")
            yield Finding("fault", where, text, repair)
    for notice in found["notices"]:
        yield Finding("fault" if " never runs" in notice else "warning", "hooks", notice)
    for example in found["examples"]:
        if not example["ok"]:
            text = f"it should {example['should']} `{example['example']}`, and does not. Mend the rule or the example."
            yield Finding("fault", example["hook"], text)
    for hook in found["hooks"]:
        if not hook["problem"]:
            yield from _programs(hook, root)
            yield from _reach(hook, registered)


def _renaming(hook: dict[str, Any]) -> Callable[[], None] | None:
    target = os.path.join(os.path.dirname(hook["file"]), hook["event"])

    def rename() -> None:
        if not os.path.lexists(target):  # another misspelt folder may have taken the name since
            os.rename(hook["file"], target)

    return None if os.path.lexists(target) or not hook["problem"] else rename


def _programs(hook: dict[str, Any], root: str) -> Iterator[Finding]:
    programs = []
    if hook["run"]:
        commands = shell.read(hook["run"], root, home=str(Path.home())).commands[:1]
        programs = [each.argv[0] for each in commands if each.argv and each.program not in ("cd", "exit", "[[", ".")]
    elif hook["kind"] == "script" and not hook["file"].endswith(("config.toml", script_files.DISABLED_SUFFIX)):
        try:
            words = interpreters.interpreter(hook["file"])
        except (HooklineError, OSError) as error:
            mend = rewriting(Path(hook["file"]), lambda text: text.removeprefix("\ufeff").replace("\r\n", "\n"))
            yield Finding("fault", hook["name"], f"{error}.", mend if "a shell cannot read" in str(error) else None)
            return
        programs = words[:1]
        if words and os.path.basename(words[0]) == "env":
            programs += [word for word in words[1:] if not word.startswith("-") and "=" not in word][:1]
    for program in programs:
        name = os.path.join(root, program) if "/" in program else program
        if isinstance(program, shell.Unknown) or shutil.which(name, path=BARE_PATH):
            continue
        if found := shutil.which(name):
            text = f"it needs {found}, which an agent started from the desktop may not find."
            yield Finding(
                "warning", hook["name"], f"{text} Start agents from a terminal, or link it into /usr/local/bin."
            )
        else:
            yield Finding("fault", hook["name"], f"it needs {program}, which is not installed. Install it.")


def _reach(hook: dict[str, Any], registered: Sequence[Host]) -> Iterator[Finding]:
    listed = build_matcher(hook["matcher"]).values

    def lacks(host: Host) -> str | None:
        tools = [] if "path" in hook["matcher"] else listed("tool")  # a path is also seen in a shell line
        if tools and all(is_kind(tool) and tool.lower() in host.lacks for tool in tools):
            return f"{tools[0]} tool"
        return f"{hook['event']} event" if hook["event"] in host.lacks else None

    meant = [host for host in registered if host.name in (listed("host") or [host.name])]
    if registered and not meant:
        text = (
            f"it is only for {listed('host')[0]}, where Hookline is not registered. Run `hookline init --host` for it."
        )
        yield Finding("warning", hook["name"], text)
    for host in meant:
        if missing := lacks(host):
            text = f"it can never fire on {host.title}, which has no {missing}. If need be, narrow it with `host`."
            yield Finding("fault" if all(map(lacks, meant)) else "warning", hook["name"], text)
