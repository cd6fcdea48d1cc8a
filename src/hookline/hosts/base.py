"""What an adapter is, and the parts that adapters share."""

import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from hookline.base.errors import HooklineError
from hookline.base.problems import Problem
from hookline.base.store import Store
from hookline.model.event import Event
from hookline.model.verdict import Verdict

Json = dict[str, Any]
TIMEOUT = 600  # seconds
PROBE = "hookline_probe"  # the key of a payload from `hookline doctor`, whose value is sent back in a denial


class Incoming(NamedTuple):
    """One call from an agent."""

    native: str  # the agent's own name for the event
    payload: Json
    host: str
    project_dir: str
    session_id: str
    memory: Store  # lasts for the session

    def text(self, key: str) -> str:
        value = self.payload.get(key)
        return value if isinstance(value, str) else ""

    def event(self, name: Any, **fields: Any) -> Event:
        common: Json = {
            "host": self.host,
            "project_dir": self.project_dir,
            "session_id": self.session_id,
            "cwd": self.text("cwd") or self.project_dir,
            "transcript_path": self.text("transcript_path"),
            "agent_id": self.text("agent_id"),
            "agent_type": self.text("agent_type"),
            "raw": self.payload,
        }
        return Event(name, **(common | fields))

    def remember(self, key: str, value: Any) -> None:
        with self.memory.edit() as memory:
            memory[key] = value

    def take(self, key: str, item: str) -> bool:
        """Remove `item` from the remembered list `key`, and say whether it was there."""
        if item not in self.memory.read().get(key, ()):
            return False
        with self.memory.edit() as memory:
            if found := item in memory.get(key, ()):
                memory[key].remove(item)
        return found

    def put(self, key: str, item: object) -> None:
        with self.memory.edit() as memory:
            memory[key] = [*memory.get(key, ()), item][-50:]


class Settings(NamedTuple):
    """How Hookline is registered with an agent."""

    file: str
    user_file: str  # relative to the home folder
    programs: tuple[str, ...]  # finding one on the PATH means that the agent is in use
    next_steps: str  # what only the user can do
    user_steps: str = ""  # the same after a user-level install
    handler: Callable[[str, str], Json] = lambda native, command: {}  # the entry for one of the agent's events
    plugin: Callable[[Mapping[str, str]], str] | None = None  # or else a whole file, from each event's command
    marks: tuple[str, ...] = ()  # paths that show that the agent is in use, if not the folder of `file`
    grouped: bool = True  # handlers sit in {"hooks": [...]} groups
    local_file: str = ""  # a second file that is not committed
    also_reads: tuple[str, ...] = ()  # other files that can add hooks or switch them off
    required: Mapping[str, Any] = {}  # top-level keys without which the file is not valid
    start: str = "."  # shell text for the folder that the agent was started in
    user_start: str = ""  # the same for a user-level entry, if it differs
    # Whether the agent will run the hooks in a settings file of this project, or with None the user's; None if unknown.
    trusted: Callable[[str | None, str], bool | None] = lambda project_dir, file: None
    timeout_unit: str = "seconds"
    anchor: str = ""  # shell text for the project's root, if the agent may run a hook elsewhere
    unset: tuple[str, ...] = ()  # variables that hooks copied from another agent rely on, and this one does not set
    chokes_on: tuple[str, ...] = ()  # of "comment", "trailing comma" and "BOM"
    faults: Callable[[Json], Iterable[Problem]] = lambda settings: ()  # what else in the file disables hooks


class Host(NamedTuple):
    name: str
    title: str
    verified: str  # the version that the tests run, if it can be run
    events: Mapping[str, str]  # the agent's events that are handled, and the main event that each stands for
    decode: Callable[[Incoming], list[Event]]  # the reply goes to the first; any others happen along with it
    encode: Callable[[Incoming, Event, Verdict], Json]
    context_caps: Mapping[str, int]  # the agent's events that take context, and how much
    settings: Settings
    size: Callable[[str], int] = lambda text: (
        len(text) if text.isascii() else len(text.encode("utf-16-le", "replace")) // 2
    )
    asks: bool = False  # an ask reaches the user if there is one, and is a denial if not
    allows: bool = False
    rewrites: bool = True
    exports: bool = False  # variables from session start reach the agent's shell
    names_subagents: bool = True  # a sub-agent's tool calls carry its id
    warns: bool = True  # it can show the user a message
    lacks: tuple[str, ...] = ()  # events and kinds of tool that it does not have
    headless_gaps: tuple[str, ...] = ()  # "session-end" does not fire, or a denial at "post-response" does not hold
    silence: str = ""  # the reply that means no objection
    session_keys: tuple[str, ...] = ("session_id",)
    session_variable: str = ""  # has the session's id, in the agent's shell
    # What a second entry for the same event has in common with this one, once the agent has applied the reply.
    identity: Callable[[Json, Json], object] = lambda payload, reply: payload
    sent: Callable[[Mapping[str, Any]], bool] = lambda payload: False  # this payload can only be from this agent


class Tool(NamedTuple):
    """One of an agent's tools, in Claude Code's terms."""

    name: str
    renames: Mapping[str, str] = {}  # the agent's keys, and Claude Code's for them
    folder_keys: tuple[str, ...] = ()  # where the call runs, which becomes the event's cwd


def tool_event(incoming: Incoming, name: str, tools: Mapping[str, Tool], **fields: Any) -> Event:
    native, given = incoming.text("tool_name"), incoming.payload.get("tool_input")
    if not native:
        raise HooklineError("the payload names no tool")
    tool = tools.get(native) or Tool(native)
    given = given if isinstance(given, dict) else {} if given is None else {"input": given}
    tool_input = {tool.renames.get(key, key): value for key, value in given.items() if key not in tool.folder_keys}
    if tool.name == "Bash" and not isinstance(tool_input.get("command"), str):
        raise HooklineError("the payload of a shell call holds no command line")
    cwd = fields.pop("cwd", "") or incoming.text("cwd") or incoming.project_dir
    for folder in filter(None, map(given.get, tool.folder_keys)):
        cwd = os.path.normpath(os.path.join(cwd, folder))
    if isinstance(path := tool_input.get("file_path"), str) and not path.startswith(("/", "~")):
        tool_input["file_path"] = os.path.normpath(os.path.join(cwd, path))
    own = {"tool_name": tool.name, "host_tool_name": native, "tool_use_id": incoming.text("tool_use_id")}
    return incoming.event(name, **own | {"tool_input": tool_input, "cwd": cwd} | fields)


def native_input(incoming: Incoming, tools: Mapping[str, Tool], new: Mapping[str, Any]) -> Json:
    """A rewritten input, back in the agent's own terms."""
    tool = tools.get(incoming.text("tool_name")) or Tool("")
    given = incoming.payload.get("tool_input") or {}
    back = {ours: theirs for theirs, ours in tool.renames.items()}
    folders = {key: given[key] for key in tool.folder_keys if key in given}
    return folders | {back.get(key, key): value for key, value in new.items()}


def before_tool(*calls: Event) -> list[Event]:
    """A call that starts a sub-agent is also that sub-agent's start, so its context can go into its prompt."""
    events = []
    for call in calls:
        events.append(call)
        if call.tool_name == "Agent" and isinstance(prompt := call.tool_input.get("prompt"), str):
            kind = str(call.tool_input.get("subagent_type") or "")
            events.append(call.replace(name="subagent-start", prompt=prompt, agent_type=kind, agent_id=""))
    return events


def after_tool(*calls: Event) -> list[Event]:
    failed = {"happened": lambda event: bool(event.error or event.exit_code)}
    return [event for call in calls for event in (call, call.replace(name="on-error", lazy=failed))]


def shell_error(code: int | None, output: object) -> str:
    """In Claude Code's words; empty if the command did not fail."""
    return f"Exit code {code}\n{output}" if code else ""


def shell_response(output: str) -> Json:
    return {"stdout": output, "stderr": "", "interrupted": False}


def note_spawn(incoming: Incoming, event: Event, verdict: Verdict) -> None:
    """For agents whose own sub-agent event follows the spawn call: it is not to be handled a second time."""
    if event.name == "pre-tool" and verdict.decision != "deny" and len(before_tool(event)) > 1:
        incoming.put("spawned", "sub-agent")


def unless_spawned(incoming: Incoming) -> list[Event]:
    """The agent's own sub-agent event, which counts for one that was started in some other way, as by a skill."""
    return [] if incoming.take("spawned", "sub-agent") else [incoming.event("subagent-start")]


def forget_spawns(incoming: Incoming) -> None:
    """At a new prompt. A spawn call that the user refused must not stand for the next sub-agent."""
    while incoming.take("spawned", "sub-agent"):
        pass


def unless_feedback(incoming: Incoming, prompt: str) -> list[Event]:
    """Some agents pass the reason for a denied stop through their prompt event, as if the user had typed it."""
    return [] if prompt.strip() in feedback(incoming) else [incoming.event("pre-prompt", prompt=prompt)]


def feedback(incoming: Incoming) -> list[str]:
    return list(_for_all_installs(incoming).memory.read().get("feedback", ()))


def note_feedback(incoming: Incoming, reason: str) -> None:
    _for_all_installs(incoming).put("feedback", reason.strip())


def _for_all_installs(incoming: Incoming) -> Incoming:
    return incoming._replace(memory=Store(f"{os.path.dirname(incoming.memory.path)}/feedback.json"))


def compaction(incoming: Incoming, **fields: Any) -> list[Event]:
    """For agents that do not start the session anew after a compaction, although the model has lost its context."""
    return [
        incoming.event("pre-compact", source=incoming.text("trigger"), **fields),
        incoming.event("session-start", source="compact", **fields),
    ]


def present(**fields: Any) -> Json:
    """An object of the fields that have a value."""
    return {key: value for key, value in fields.items() if value}


def joined(texts: Iterable[str]) -> str:
    return "\n\n".join(texts)
