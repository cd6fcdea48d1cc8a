"""What an adapter is: a `Host`, which decodes an `Incoming` call into events and encodes a verdict into a reply."""

from collections.abc import Callable, Collection, Iterable, Mapping

from hookline.base import system
from hookline.base.lazy import import_name
from hookline.base.quick_typing import TYPE_CHECKING, Any, Literal, NamedTuple
from hookline.base.store import Store
from hookline.model.event import Event
from hookline.model.event_types import ON_DEMAND_EVENTS, EventName
from hookline.model.verdict import Verdict

if TYPE_CHECKING:
    from hookline.hosts import Settings

Json = dict[str, Any]
TIMEOUT = 600  # the seconds that agents are told to wait for Hookline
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
        """A value of the payload, or "" if it is missing or is not a string."""
        value = self.payload.get(key)
        if isinstance(value, str):
            return value
        return ""

    @property
    def cwd(self) -> str:
        return system.native_path(self.text("cwd")) or self.project_dir

    def event(self, name: EventName, **fields: Any) -> Event:
        """An event with these fields, and with those that every payload has."""
        common: Json = {
            "host": self.host,
            "project_dir": self.project_dir,
            "session_id": self.session_id,
            "cwd": self.cwd,
            "transcript_path": self.text("transcript_path"),
            "agent_id": self.text("agent_id"),
            "agent_type": self.text("agent_type"),
            "raw": self.payload,
        }
        return Event(name, **(common | fields))

    def mentioned_files(self, prompt: str) -> dict[str, bool]:
        """The `named_files` of a prompt, on an agent that replaces `@path` with the file."""
        if "@" not in prompt:
            return {}
        from hookline.hosts import mentions  # most one-shot calls do not need it

        return mentions.files(prompt, self.cwd)


class Decoded:
    """The events that one call stands for. The reply is for the first. With no events, the call is ignored.

    `rewritable` is false if a changed input cannot be handed back, as when the events are the files of a patch.
    `only_if` has a test for each event that may not have happened. A test can be slow, as it may read a
    transcript, so it is run only if there is a hook for that event.
    `implied` has the tool calls that the agent makes as a part of this one, and sends no event for.
    """

    def __init__(
        self,
        *events: Event,
        rewritable: bool = True,
        only_if: Mapping[EventName, Callable[[Event], bool]] | None = None,
        implied: Iterable[Event] = (),
    ) -> None:
        self.events = events
        self.implied = tuple(implied)
        self.rewritable = rewritable
        self.only_if = only_if or {}

    def is_certain(self, event: Event) -> bool:
        return event.name not in self.only_if

    def happened(self, event: Event) -> bool:
        return self.is_certain(event) or self.only_if[event.name](event)


class Tool(NamedTuple):
    """One of an agent's tools, in Claude Code's terms."""

    name: str  # Claude Code's name for it, which decides its kind; empty to keep the agent's name
    renames: Mapping[str, str] = {}  # the agent's names for its arguments, and Claude Code's
    folder_keys: tuple[str, ...] = ()  # arguments that say where the call runs, which becomes the event's cwd
    path_keys: tuple[str, ...] = ("file_path",)  # arguments, after renaming, that are made absolute from that cwd
    shell: Literal["posix", "powershell", None] = None  # the language of its `command`, if it runs one
    windows_shell: str | Callable[[], str] = ""  # that language on Windows, if it is another; or a function for it
    background: bool = False  # it leaves the command running, so its result has no exit code
    patch_key: str = ""  # the argument that holds a patch, which becomes one event for each file
    text_is_patch: bool = False  # its whole input is a patch, when that is a string and not an object
    only_with: str = ""  # the row applies only to calls that have this argument
    # For a tool of no kind: what it does to the files that it names. Unless it is "unknown", it runs no shell line.
    effect: Literal["unknown", "reads", "none"] = "unknown"
    resolve: Callable[[Event], list[Event]] | None = None  # the calls that one amounts to, as the agent reads its input


BY_ARGUMENTS = Tool("")  # also the row for a tool that is in no table
READER = Tool("", effect="reads")


def harmless(names: str) -> dict[str, Tool]:
    """Rows for tools that run no shell line and touch none of the user's files, whatever their arguments say."""
    return dict.fromkeys(names.split(), Tool("", effect="none"))


class Tools:
    """An agent's tools.

    `rows` has them under the names that hooks are given. `hook_names` has that name for each tool that the model knows
    by another, and "" for one that fires no hook. `mcp_names` is asked about a tool that has no row. For a call to an
    MCP server it gives Claude Code's name, `mcp__SERVER__TOOL`, or each that is possible.
    """

    def __init__(
        self,
        rows: Mapping[str, Tool],
        hook_names: Mapping[str, str] | None = None,
        mcp_names: Callable[[Incoming], list[str]] = lambda incoming: [],
    ) -> None:
        self.rows = rows
        self.hook_names = hook_names or {}
        self.mcp_names = mcp_names

    def row(self, incoming: Incoming) -> Tool:
        tool = self.rows.get(incoming.text("tool_name"), BY_ARGUMENTS)
        if tool.only_with and not dig(incoming.payload, "tool_input", tool.only_with):
            return BY_ARGUMENTS
        return tool

    def names(self, incoming: Incoming) -> list[str]:
        """Claude Code's name for the tool, or each that it may have."""
        native_name = incoming.text("tool_name")
        if native_name in self.rows:
            return [self.row(incoming).name or native_name]
        return self.mcp_names(incoming) or [native_name]

    def has_exit_code(self, incoming: Incoming) -> bool:
        """Whether the call is to a shell tool that waits for its command to end."""
        tool = self.row(incoming)
        return tool.shell is not None and not tool.background


def utf16_length(text: str) -> int:
    """The length that JavaScript gives a string."""
    if text.isascii():
        return len(text)
    return len(text.encode("utf-16-le", "replace")) // 2


class Host(NamedTuple):
    name: str
    title: str
    verified: str  # the version that the tests run, if it can be run
    events: Mapping[str, EventName]  # the agent's events that are handled, and the main event that each stands for
    tools: Tools
    decode: Callable[[Incoming], Decoded]
    encode: Callable[[Incoming, Event, Verdict], Json]  # only builds the reply, and writes nothing
    context_caps: Mapping[str, int]  # the agent's events that take context, and how much
    # Adds what a payload lacks to say which session it belongs to.
    complete_payload: Callable[[Json], Json] = lambda payload: payload
    # Writes whatever has to go with a reply, such as a note that a later `decode` needs.
    before_reply: Callable[[Incoming, Event, Verdict], None] = lambda incoming, event, verdict: None
    size: Callable[[str], int] = utf16_length  # how it measures a text against its caps
    asks: bool = False  # an ask reaches the user if there is one, and is a denial if not
    allows: bool = False
    rewrites: bool = True
    response_event: str = ""  # its name for "pre-response", if it has that event
    also_rewrites: tuple[EventName, ...] = ()  # besides "pre-tool"
    halts_at: tuple[str, ...] = ()  # its own events at which a reply can end the run
    replaces_output: Callable[[str, Event], bool] = lambda native, event: False  # at this event of its own
    exports: bool = False  # variables from session start reach the agent's shell
    names_subagents: bool = True  # a sub-agent's tool calls carry its id
    resumes_subagents: bool = True  # a denied stop keeps a sub-agent working; if not, the main agent gets the reason
    warns: bool = True  # it can show the user a message
    lacks: tuple[str, ...] = ()  # events and kinds of tool that it does not have
    headless_gaps: tuple[EventName, ...] = ()  # these do not fire; for "post-response", a denial does not hold
    denies_by_status: tuple[EventName, ...] = ()  # where exit status 2 denies, even if the JSON cannot be read
    reads_json_of_denial: bool = True  # with that status it still reads the JSON, and not only standard error
    start_races_prompt: bool = False  # it sends the first prompt without waiting for the session's start
    hook_shell: str = ""  # what it starts a hook with, if not sh; "login" is the account's shell, "$NAME" a variable
    silence: str = ""  # the reply that means no objection
    session_keys: tuple[str, ...] = ("session_id",)
    session_variable: str = ""  # has the session's id, in the agent's shell
    # What a second entry for the same event has in common with this one, once the agent has applied the reply.
    identity: Callable[[Json, Json], object] = lambda payload, reply: payload
    shares_entries_of: str = ""  # the agent whose entries it runs, if it can have none of its own
    # A further test that a payload is from this agent, once it has a key that `hosts.BORROWERS` names.
    sent: Callable[[Mapping[str, Any]], bool] = lambda payload: True

    def event_for(self, native: str) -> EventName | None:
        if native and native == self.response_event:
            return "pre-response"
        return self.events.get(native)

    def natives_to_register(self, on_demand: Collection[EventName] = ()) -> list[str]:
        """Its events that get an entry, given those of the ON_DEMAND_EVENTS that are in use."""
        unused = [None, *(event for event in ON_DEMAND_EVENTS if event not in on_demand)]
        return [native for native in (*self.events, self.response_event) if self.event_for(native) not in unused]

    @property
    def settings(self) -> "Settings":
        """Imported on first use, because a usual hook call does not need it."""
        settings: Settings = import_name(f"hookline.hosts.settings.{self.name}", "SETTINGS")
        return settings


def dig(value: Any, *keys: str) -> Any:
    """`value[a][b]`, or None: the agents do not promise that their formats stay as they are."""
    for key in keys:
        if not isinstance(value, dict):
            return None
        value = value.get(key)
    return value


def present(**fields: Any) -> Json:
    """An object of the fields that have a value."""
    return {key: value for key, value in fields.items() if value}


def if_given(**fields: Any) -> Json:
    """The same, where an empty value counts as one."""
    return {key: value for key, value in fields.items() if value is not None}


def joined(texts: Iterable[str]) -> str:
    return "\n\n".join(texts)
