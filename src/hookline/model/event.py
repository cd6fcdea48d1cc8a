"""What happened in an agent, in words that are the same for every agent."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, Generic, TypeVar

if TYPE_CHECKING:
    from hookline.shell import Command, Files, Reading

T = TypeVar("T")

# Each event, and the decisions that a hook may take at it.
EVENTS: dict[str, tuple[str, ...]] = {
    "session-start": (),
    "pre-prompt": ("deny",),
    "pre-tool": ("deny", "ask", "allow"),
    "post-tool": ("deny",),
    "on-error": (),
    "post-response": ("deny",),
    "subagent-start": (),
    "subagent-stop": ("deny",),
    "pre-compact": (),
    "notification": (),
    "session-end": (),
}
TOOL_EVENTS = ("pre-tool", "post-tool", "on-error")
STOP_EVENTS = ("post-response", "subagent-stop")

# Tools go by Claude Code's names on every agent, because most existing hooks are written for those.
TOOL_KINDS = {
    "shell": ("Bash",),
    "read": ("Read",),
    "write": ("Write", "Edit", "MultiEdit", "NotebookEdit"),
    "search": ("Grep", "Glob", "LS"),
    "web": ("WebFetch", "WebSearch"),
    "agent": ("Agent",),
    "mcp": (),
    "other": (),
}
_KIND_OF = {tool: kind for kind, tools in TOOL_KINDS.items() for tool in tools}


class Field(Generic[T]):
    """An attribute of `Event` that is given, or else worked out on first use, or else has its default."""

    def __init__(self, default: T, keep: bool = True) -> None:
        self.default = default
        self.keep = keep

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, event: Event, owner: type | None = None) -> T:
        if event is None or self.name not in event._lazy:
            return self.default
        if self.name not in event._found or not self.keep:
            event._found[self.name] = event._lazy[self.name](event)
        value: T = event._found[self.name]
        return value


class Event:
    """One moment in an agent's session. It is read-only, and a value that the agent does not give is empty.

    Costly values, such as those that come from a transcript, are passed in `lazy` as functions of the
    event, so that only a hook that looks at them pays for them.
    """

    name: str
    host = Field("")
    session_id = Field("")
    agent_id = Field("")  # empty in the main agent
    agent_type = Field("")
    project_dir = Field("")  # the folder that holds .hookline/
    work_dir = Field("")  # the same, or its counterpart in the git worktree where the agent is working
    cwd = Field("")
    branch = Field("", keep=False)  # not kept, as it follows the command that a hook matched
    transcript_path = Field("")
    raw = Field[Mapping[str, Any]]({})

    source = Field("")  # why a session starts, compacts or ends, or the type of a notification
    prompt = Field("")
    response = Field("")
    response_tokens = Field[int | None](None)
    duration_ms = Field[int | None](None)
    repeated = Field(False)  # this stop follows one that was denied
    message = Field("")

    tool_name = Field("")
    host_tool_name = Field("")
    tool_use_id = Field("")
    tool_input = Field[Mapping[str, Any]]({})
    tool_response = Field[Any](None)
    error = Field("")
    exit_code = Field[int | None](None)
    content = Field("")  # the text that a write puts into its file
    reading: Field[Reading | None] = Field(None)
    touched: Field[tuple[Files, ...]] = Field(())  # by each of `commands`
    reads = Field[tuple[str, ...]](())
    writes = Field[tuple[str, ...]](())
    spellings = Field[Mapping[str, set[str]]]({})  # each path, as written and with its symlinks followed

    # Particular to the hook that is being called.
    matched_commands: Field[tuple[Command, ...]] = Field(())
    matched_paths = Field[tuple[str, ...]](())
    room = Field[int | None](None)  # how much more context fits in this reply; None where there is no cap
    timeout = Field(0.0)

    # Between an adapter and the engine.
    happened = Field(True)  # an adapter may have to look in the transcript to know
    rewritable = Field(True)

    _lazy: Mapping[str, Callable[[Event], Any]]
    _found: dict[str, Any]

    def __init__(self, name: str, lazy: Mapping[str, Callable[[Event], Any]] | None = None, **fields: Any) -> None:
        self.__dict__.update(fields, name=name, _lazy=lazy or {}, _found={})

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"an event is read-only, so {name} cannot be set; return rewrite(...) to change a call")

    def __repr__(self) -> str:
        given = (f"{key}={value!r}" for key, value in vars(self).items() if key[0] != "_" and key != "raw")
        return f"Event({', '.join(given)})"

    @property
    def tool_kind(self) -> str:
        name = self.tool_name
        return name and _KIND_OF.get(name, "mcp" if name.startswith("mcp__") else "other")

    @property
    def certain(self) -> bool:
        """Whether it is known to have happened, with no need to look."""
        return "happened" not in self._lazy

    @property
    def command(self) -> str:
        """The shell line as the model wrote it. `commands` has what it would execute."""
        return str(self.tool_input.get("command", "")) if self.tool_name == "Bash" else ""

    @property
    def commands(self) -> tuple[Command, ...]:
        return self.reading.commands if self.reading else ()

    def around(self, command: Command) -> tuple[tuple[Command, ...], tuple[Command, ...]]:
        """The commands before this very one, and those after it. A line may hold two that are equal."""
        place = next((n for n, each in enumerate(self.commands) if each is command), len(self.commands))
        return self.commands[:place], self.commands[place + 1 :]

    @property
    def paths(self) -> tuple[str, ...]:
        """The files that the call visibly reads or writes, as absolute paths."""
        return tuple(dict.fromkeys(self.writes + self.reads))

    def replace(self, lazy: Mapping[str, Callable[[Event], Any]] | None = None, **changes: Any) -> Event:
        """A copy with other values, whose lazy values are worked out afresh."""
        return self.view(_lazy={**self._lazy, **(lazy or {})}, _found={}, **changes)

    def view(self, **changes: Any) -> Event:
        """A copy that shares its lazy values with this event, for changes that do not bear on them."""
        copy = object.__new__(Event)
        copy.__dict__.update(self.__dict__, **changes)
        return copy
