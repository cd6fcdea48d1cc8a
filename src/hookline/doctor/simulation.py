"""For `hookline fire`: what an agent would get for the hooks' verdict, and why an allow did not count."""

import shlex
from collections.abc import Iterator

from hookline import hosts, shell
from hookline.base import system
from hookline.dispatch.delivery import Delivery
from hookline.dispatch.session import Session
from hookline.engine.chain import Judgement
from hookline.engine.hook import Hook
from hookline.engine.neutral import is_neutral
from hookline.hosts import shell_noise
from hookline.hosts.base import Host
from hookline.model.event import Event
from hookline.model.verdict import Verdict

_COMES_WITH = {"on-error": "post-tool", "on-deny": "pre-tool", "turn-end": "post-response"}


class SimulatedCall:
    """A call whose session and approvals are kept under `scratch_home`, so that no real ones are touched."""

    def __init__(self, event: Event, scratch_home: str) -> None:
        self.host = hosts.load(event.host)
        self.variables = {"HOME": scratch_home}
        with system.variables(self.variables):
            session = Session(event.project_dir, event.session_id)
        if event.name == "pre-tool":  # found out here, while the shell still has the real home folder
            session.known["noisy_shell"] = bool(shell_noise.noise(self.host))
        native = _native_event(self.host, event)
        self.delivery = Delivery(self.host, native, session, rewritable=not _is_patch(self.host, event))

    def deliver(self, judgement: Judgement) -> Verdict:
        if judgement.event.name == "subagent-start" and self.host.rewrites:
            return judgement.verdict  # it reaches the agent as a part of the call that starts the sub-agent
        with system.variables(self.variables):
            return self.delivery.deliver([(judgement.event, judgement.verdict)])

    def notes(self, judgement: Judgement, delivered: Verdict, hooks: list[Hook]) -> Iterator[str]:
        """Why the agent gets less than the hooks said."""
        event, verdict, title = judgement.event, judgement.verdict, self.host.title
        if event.name in self.host.lacks:
            yield f"{title} has no {event.name} event, so these hooks never run there."
        if verdict.decision == "allow" and not delivered.decision:
            yield f"The allow does not count, because {title} takes no allows from Hookline. Its own permissions apply."
        if verdict.context and not delivered.context and not delivered.decision:
            yield f"{title} takes no context at this event, so it gets the context with a later one."
        allowing = {step.hook for step in judgement.steps if step.verdict.decision == "allow"}
        if allowing and not verdict.decision:
            reason = _why_not_allowed(judgement, [hook for hook in hooks if hook.name in allowing])
            yield f"The allow does not count, because {reason}."


def _native_event(host: Host, event: Event) -> str:
    """The agent's name for the event that this one comes with."""
    name = _COMES_WITH.get(event.name, event.name)
    return next((native for native, main_event in host.events.items() if main_event == name), "")


def _is_patch(host: Host, event: Event) -> bool:
    """Whether the agent can write a file only with a patch."""
    writers = [tool for tool in host.tools.rows.values() if tool.name in ("Write", "Edit")]
    return event.tool_kind == "write" and bool(writers) and all(tool.patch_key for tool in writers)


def _why_not_allowed(judgement: Judgement, allowing: list[Hook]) -> str:
    event = judgement.event
    if judgement.verdict.input is not None:
        return "a hook changed the call, and the changed call was not allowed as a whole"
    if event.reading and event.reading.error:
        return "a part of the line could not be read"
    matches = [match for match in (hook.matcher.match(event) for hook in allowing) if match]
    allows_any_command = any(not match.commands and not match.paths for match in matches)
    allowed = {id(command) for match in matches if match.sure for command in match.commands}
    named = {id(command) for step in judgement.steps for command in step.verdict.commands}
    unnamed = [command for command in event.commands if id(command) not in named]
    for command in unnamed:
        if not shell.is_plain(command):
            return (
                f"{_spelt(command)} is not a plain command: it has a wrapper, a path to the program, a variable, "
                "a git setting, a redirection into a file, or a part that is not known until it runs"
            )
    for command in unnamed:
        if id(command) not in allowed and not allows_any_command and not is_neutral(command, event):
            return f"no hook allowed {_spelt(command)}"
    return "the hooks did not allow all that the call does"


def _spelt(command: shell.Command) -> str:
    if not command.argv:
        return "an assignment or a redirection on its own"
    return f"`{shlex.join(command.argv)}`"
