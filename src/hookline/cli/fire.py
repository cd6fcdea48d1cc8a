"""`hookline fire`."""

import json
import os
import shlex
import tempfile
from functools import partial
from typing import Any, NamedTuple

import click

from hookline import hosts, shell, testing
from hookline.base import paths
from hookline.base.errors import HooklineError
from hookline.cli.options import json_option
from hookline.cli.output import complain, say, say_json, say_table
from hookline.cli.project import project_dir
from hookline.doctor.loading import run_with_project
from hookline.doctor.simulation import SimulatedCall
from hookline.engine.calls import call_hook
from hookline.engine.chain import Engine
from hookline.engine.deadlines import Deadlines
from hookline.hosts import tool_calls
from hookline.hosts.base import joined
from hookline.model import tool_results
from hookline.model.event import Event
from hookline.model.event_types import EVENTS, TOOL_EVENTS
from hookline.model.verdict import Verdict
from hookline.policy.project import Project


class FoundCommand(NamedTuple):
    argv: list[str]
    cwd: str | None
    unknown: list[str]
    """The words whose value cannot be known until the line runs."""


class HookResult(NamedTuple):
    name: str
    ms: float
    verdict: Verdict
    audited: Verdict
    """What it would have said, if it is in audit mode."""


class Outcome(NamedTuple):
    event: str
    cwd: str
    verdict: Verdict
    """What the hooks say together, unless the agent has to be told another decision."""
    delivered: Verdict
    """The reply, as the agent gets it."""
    is_adapted: bool
    """Whether that differs from what the hooks said, in more than its wording."""
    notes: list[str]
    commands: list[FoundCommand]
    unreadable: str | None
    """Why a part of the shell line could not be read."""
    paths: list[str]
    urls: list[str]
    hooks: list[HookResult]
    notices: list[str]


def _complete_event(context: click.Context, parameter: click.Parameter, typed: str) -> list[str]:
    return [name for name in EVENTS if name.startswith(typed)]


def _parse_input(context: click.Context, parameter: click.Parameter, text: str | None) -> dict[str, Any] | None:
    if text is None:
        return None
    try:
        arguments = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise click.BadParameter(f"it is not valid JSON: {error}.") from None
    if not isinstance(arguments, dict):
        raise click.BadParameter('expected a JSON object, such as {"sql": "select 1"}.')
    return arguments


@click.command()
@click.argument("event_name", metavar="[EVENT]", required=False, shell_complete=_complete_event)
@click.option("--shell", metavar="LINE", help="Simulate running this shell line. It is read, but never run.")
@click.option(
    "--language",
    type=click.Choice(testing.SHELL_LANGUAGES),
    help="The language of --shell. The default is that of the agent's shell on this system.",
)
@click.option("--file", metavar="PATH", help="Simulate writing this file.")
@click.option("--content", metavar="TEXT", default="", help="The text that is written to --file.")
@click.option("--read", metavar="PATH", help="Simulate reading this file.")
@click.option("--tool", metavar="NAME", help="Simulate calling this tool, such as WebFetch or mcp__db__query.")
@click.option("--input", "tool_input", metavar="JSON", callback=_parse_input, help="The arguments of --tool.")
@click.option("--source", metavar="WORD", help="Why the session starts, at session-start. The default is startup.")
@click.option("--output", metavar="TEXT", help="The tool's result, at post-tool and on-error.")
@click.option("--prompt", metavar="TEXT", default="", help="Simulate sending this prompt.")
@click.option("--host", type=click.Choice(hosts.NAMES), default="claude", help="The agent that the event comes from.")
@json_option
def fire(
    event_name: str | None,
    as_json: bool,
    tool: str | None,
    tool_input: dict[str, Any] | None,
    source: str | None,
    language: str | None,
    **fields: Any,
) -> None:
    """Run the hooks on a simulated event, without an agent.

    The default EVENT is pre-tool, or pre-prompt if you give --prompt.
    """
    folder = project_dir()
    if not event_name:
        event_name = "pre-prompt" if fields["prompt"] else "pre-tool"
    calls = [tool, fields["shell"], fields["file"], fields["read"]]
    if len([call for call in calls if call is not None]) > 1:
        raise HooklineError("an event has one tool call. Give only one of --shell, --file, --read and --tool.")
    if tool_input is not None and not tool:
        raise HooklineError("--input gives the arguments of a tool. Name that tool with --tool.")
    if language and fields["shell"] is None and not tool:
        raise HooklineError("--language is the language of a shell line. Give that line with --shell.")
    if language:
        fields["shell_language"] = language
    elif fields["shell"] is not None:
        fields["shell_language"] = _usual_language(fields["host"])
    if source:
        fields["source"] = source
    event = testing.event(event_name, project_dir=folder, cwd=os.getcwd(), tool=tool, input=tool_input, **fields)
    if event.name in TOOL_EVENTS and not event.tool_name:
        raise HooklineError(f"the {event.name} event needs a tool call. Give --shell, --file, --read or --tool.")
    with tempfile.TemporaryDirectory() as scratch_home:
        outcome = run_with_project(folder, partial(_run_hooks, event, scratch_home), Outcome)
    if as_json:
        say_json(_outcome_json(outcome))
    else:
        _show(outcome, hosts.load(event.host).title)
    if paths.is_off(folder):
        complain("Hookline is off in this project, so these hooks do not run for an agent. Run `hookline on`.")


def _usual_language(host: str) -> str:
    shells = [tool for tool in hosts.load(host).tools.rows.values() if tool.shell and not tool.only_with]
    if not shells:
        return "posix"
    return tool_calls.shell_language(shells[0])


def _run_hooks(event: Event, scratch_home: str, project: Project, deadlines: Deadlines) -> Outcome:
    simulated = SimulatedCall(event, scratch_home)
    judgement = project.judge(event, Engine(deadlines, simulated.delivery.room))
    delivered = simulated.deliver(judgement)
    event = judgement.event
    steps = judgement.steps + [call_hook(call, deadlines) for call in judgement.background]
    return Outcome(
        event=event.name,
        cwd=event.cwd,
        verdict=_final_verdict(event, judgement.verdict, delivered),
        delivered=delivered,
        is_adapted=_substance(delivered) != _substance(judgement.verdict),
        notes=list(simulated.notes(judgement, delivered, project.index[event.name].hooks)),
        commands=[_found_command(command) for command in event.commands if command.argv],
        unreadable=event.reading.error if event.reading else None,
        paths=list(event.paths),
        urls=list(event.urls),
        hooks=[HookResult(step.hook, round(step.seconds * 1000, 2), step.verdict, step.audited) for step in steps],
        notices=[notice.text for notice in project.notices],
    )


def _final_verdict(event: Event, verdict: Verdict, delivered: Verdict) -> Verdict:
    """An agent may be unable to ask, to allow or to change a tool call."""
    if event.name == "pre-tool" and delivered.decision != verdict.decision:
        return delivered
    return verdict


def _substance(verdict: Verdict) -> tuple[object, ...]:
    return verdict.decision, verdict.input, verdict.output, verdict.halt, joined(verdict.context), verdict.warnings


def _found_command(command: shell.Command) -> FoundCommand:
    unknown: list[str] = [word for word in command.argv if isinstance(word, shell.Unknown)]
    return FoundCommand(list(command.argv), command.cwd, unknown)


def _outcome_json(outcome: Outcome) -> dict[str, Any]:
    return {
        "event": outcome.event,
        "cwd": outcome.cwd,
        **_verdict_json(outcome.verdict),
        "delivered": _verdict_json(outcome.delivered),
        "notes": outcome.notes,
        "commands": [command._asdict() for command in outcome.commands],
        "unreadable": outcome.unreadable,
        "paths": outcome.paths,
        "urls": outcome.urls,
        "hooks": [_hook_json(hook) for hook in outcome.hooks],
        "notices": outcome.notices,
    }


def _hook_json(hook: HookResult) -> dict[str, Any]:
    result = {"name": hook.name, "ms": hook.ms, **_verdict_json(hook.verdict)}
    if any(hook.audited):
        result["would"] = _verdict_json(hook.audited)
    return result


def _verdict_json(verdict: Verdict) -> dict[str, Any]:
    return {
        "decision": verdict.decision or "pass",
        "reason": verdict.reason,
        "by": verdict.by,
        "context": verdict.context,
        "warnings": verdict.warnings,
        "input": verdict.input or verdict.input_changes,
        "env": verdict.env,
        "halt": verdict.halt or None,
        "output": verdict.output,
    }


def _show(outcome: Outcome, agent_title: str) -> None:
    if outcome.commands or outcome.unreadable:
        say("Commands found:", bold=True)
    for command in outcome.commands:
        say(f"  {_describe_command(command, outcome.cwd)}")
    if outcome.unreadable:
        say(f"  and a part that could not be read: {outcome.unreadable}")
    if outcome.hooks:
        say("Hooks that ran:", bold=True)
        say_table([[hook.name, *row] for hook in outcome.hooks for row in _hook_rows(hook)], "  ")
    say("Verdict:", bold=True)
    say_table([_summary(outcome.verdict)], "  ")
    if outcome.is_adapted:
        say(f"What {agent_title} gets:", bold=True)
        say_table(_verdict_rows(outcome.delivered), "  ")
    for note in outcome.notes:
        say(note)
    for notice in outcome.notices:
        complain(notice)


def _summary(verdict: Verdict) -> list[str]:
    if verdict.decision:
        return [verdict.decision, ", ".join(verdict.by)]
    if verdict.halt:
        return ["halt", verdict.halt]
    return ["pass", "no hook objects"]


def _describe_command(command: FoundCommand, start_folder: str) -> str:
    text = " ".join(f"<{word}>" if word in command.unknown else shlex.quote(word) for word in command.argv)
    if command.cwd != start_folder:
        text += f"  (in {command.cwd or 'an unknown folder'})"
    return text


def _hook_rows(hook: HookResult) -> list[list[str]]:
    if any(hook.audited):
        return [[f"audit: would {action}", text] for action, text in _verdict_rows(hook.audited)]
    return _verdict_rows(hook.verdict)


def _verdict_rows(verdict: Verdict) -> list[list[str]]:
    rows: list[list[str]] = []
    if verdict.decision:
        rows.append([verdict.decision, verdict.reason])
    rows += [["context", text] for text in verdict.context if text not in verdict.warnings]
    rows += [["warn", text] for text in verdict.warnings]
    new_input = verdict.input or verdict.input_changes or {}
    rows += [["rewrite", f"{key} = {value!r}"] for key, value in new_input.items()]
    if verdict.output is not None:
        rows.append(["output", tool_results.text_of(verdict.output)])
    if verdict.halt:
        rows.append(["halt", verdict.halt])
    rows += [["export", name] for name in verdict.env or ()]
    return rows or [["pass", ""]]
