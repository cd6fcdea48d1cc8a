"""What happened in an agent, in terms that are the same for every agent."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from hookline.base import git
from hookline.base.lazy import lazy
from hookline.base.quick_typing import TYPE_CHECKING, Any, Generic, Literal, Self, TypeVar
from hookline.model import tool_arguments
from hookline.model.event_types import EVENTS, EventName, EventType
from hookline.model.tools import ToolKind, kind_of

if TYPE_CHECKING:
    from hookline.shell import Command, Files, Reading

T = TypeVar("T")
LazyFields = Mapping[str, Callable[["Event"], Any]]

_result_text: Callable[[Any], str] = lazy("hookline.model.tool_results", "text_of")  # few one-shot calls need it


class Field(Generic[T]):
    """An attribute of `Event`. It has the value that was given, or else a lazy value, or else its default.

    Python looks in the instance first, so `__get__` runs only for a value that was not given.
    """

    def __init__(self, default: T, cached: bool = True) -> None:
        self.default = default
        self.cached = cached

    def __set_name__(self, owner: type[Event], name: str) -> None:
        self.name = name
        owner.field_names = owner.field_names | {name}

    def __get__(self, event: Event, owner: type | None = None) -> T:
        if event is None or self.name not in event._lazy:
            return self.default
        if self.name not in event._computed or not self.cached:
            event._computed[self.name] = event._lazy[self.name](event)
        value: T = event._computed[self.name]
        return value


class _FromInput(Field[str]):
    """A value that follows from the tool's name and input, unless it was given."""

    def __init__(self, compute: Callable[[str, Mapping[str, Any]], str]) -> None:
        super().__init__("")
        self.compute = compute

    def __get__(self, event: Event, owner: type | None = None) -> str:
        if event is None:
            return self.default
        if self.name not in event._computed:
            event._computed[self.name] = self.compute(event.tool_name, event.tool_input)
        return str(event._computed[self.name])


class Event:
    """One moment in an agent's session. It is read-only, and a value that the agent does not give is empty.

    Costly values, such as those that come from a transcript, are passed in `lazy` as functions of the
    event, so that only a hook that looks at them pays for them.
    """

    field_names: frozenset[str] = frozenset()  # each Field adds its own

    name: EventName
    tool_kind: ToolKind | Literal[""]  # it follows from `tool_name`
    host = Field("")
    session_id = Field("")
    agent_id = Field("")  # empty in the main agent
    agent_type = Field("")
    project_dir = Field("")  # the folder that holds .hookline/
    work_dir = Field("")  # the same, or its counterpart in the git worktree where the agent is working
    cwd = Field("")
    branch = Field("", cached=False)  # it depends on the command that a hook matched, so it differs between hooks
    transcript_path = Field("")
    environment = Field[Mapping[str, str]]({})  # the agent's variables
    raw = Field[Mapping[str, Any]]({})

    source = Field("")  # why a session starts, compacts or ends, or the type of a notification
    prompt = Field("")
    response = Field("")
    response_tokens = Field[int | None](None)
    duration_ms = Field[int | None](None)
    repeated = Field(False)  # this stop follows one that was denied
    denials = Field(0)  # how many stops in a row have been denied before this one
    changed_paths = Field[tuple[str, ...]](())  # at a stop, the files that differ since the prompt
    message = Field("")
    only_for_imported = Field(False)  # the agent sent it, but it is no event of its own in Hookline's terms

    tool_name = Field("")
    host_tool_name = Field("")
    tool_use_id = Field("")
    tool_input = Field[Mapping[str, Any]]({})
    tool_response = Field[Any](None)
    is_result_replaced = Field(False)  # by an earlier hook
    error = Field("")
    exit_code = Field[int | None](None)
    content = Field("")  # the text that a write puts into its file
    command = _FromInput(tool_arguments.shell_line)  # the line as the model wrote it; `commands` has what it executes
    shell_language = _FromInput(tool_arguments.shell_language)  # of `command`: "posix", "powershell" or "cmd"
    reading: Field[Reading | None] = Field(None)  # what the shell reader found in `command`
    touched: Field[tuple[Files, ...]] = Field(())  # the files of each of `commands`
    named_files = Field[Mapping[str, bool]]({})  # the files in a tool's arguments or a prompt, and if each is written
    reads = Field[tuple[str, ...]](())
    writes = Field[tuple[str, ...]](())
    named_urls = Field[tuple[str, ...]](())  # the URLs in a tool's arguments
    urls = Field[tuple[str, ...]](())  # those, and the ones that its commands request
    spellings = Field[Mapping[str, set[str]]]({})  # each path, as written and with its symlinks followed

    _lazy: LazyFields
    _computed: dict[str, Any]

    def __init__(self, name: EventName, lazy: LazyFields | None = None, **fields: Any) -> None:
        self._check_names(fields)
        self.__dict__.update(fields, name=name, _lazy=lazy or {}, _computed={})
        self._note_tool_kind()

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"an event is read-only, so {name} cannot be set; return rewrite(...) to change a call")

    def __repr__(self) -> str:
        shown = [key for key in vars(self) if not key.startswith("_") and key not in ("raw", "tool_kind")]
        given = (f"{key}={getattr(self, key)!r}" for key in shown)
        return f"Event({', '.join(given)})"

    @property
    def event_type(self) -> EventType:
        return EVENTS[self.name]

    @property
    def commands(self) -> tuple[Command, ...]:
        reading = self.reading
        if reading is None:
            return ()
        return reading.commands

    @property
    def paths(self) -> tuple[str, ...]:
        """The files that the call visibly reads or writes, as absolute paths."""
        return tuple(dict.fromkeys(self.writes + self.reads))

    @property
    def output(self) -> str:
        """The text of the tool's result."""
        if self.tool_response is None:
            return self.error
        return _result_text(self.tool_response)

    @property
    def input(self) -> Mapping[str, Any]:
        """The fields that `rewrite` changes."""
        field = self.event_type.rewrites
        if field in ("prompt", "response"):
            return {field: getattr(self, field)}
        return self.tool_input

    def with_input(self, new_input: Mapping[str, Any]) -> Self:
        if self.event_type.rewrites in ("prompt", "response"):
            return self.replace(**new_input)
        return self.replace(tool_input=new_input)

    def with_result(self, result: Any) -> Self:
        """The text of an error repeats the result, so it changes too."""
        error = self.error and _result_text(result)
        return self.replace(tool_response=result, error=error, is_result_replaced=True)

    def around(self, command: Command) -> tuple[tuple[Command, ...], tuple[Command, ...]]:
        """The commands before this one, and those after it. It is found by identity, as a line may repeat a command."""
        commands = self.commands
        for position, candidate in enumerate(commands):
            if candidate is command:
                return commands[:position], commands[position + 1 :]
        return commands, ()

    def branch_in(self, folder: str) -> str:
        """The branch that is checked out in a folder. A branch that was given, as in a test, holds everywhere."""
        given: str | None = self.__dict__.get("branch", self.__dict__.get("_checked_out"))
        if given is not None:
            return given
        return git.branch(folder)

    def replace(self, lazy: LazyFields | None = None, name: EventName | None = None, **changes: Any) -> Self:
        """A copy with other values. Its lazy values are computed again."""
        self._check_names(changes)
        if "tool_input" in changes and "tool_name" not in changes:
            changes["tool_input"] = tool_arguments.rewritten(self.tool_name, self.tool_input, changes["tool_input"])
        copy = object.__new__(type(self))
        copy.__dict__.update(self.__dict__, **changes)
        copy.__dict__.update(name=name or self.name, _lazy={**self._lazy, **(lazy or {})}, _computed={})
        copy._note_tool_kind()
        return copy

    def _note_tool_kind(self) -> None:
        """It is not a property, because a call asks for it more than a dozen times."""
        self.__dict__["tool_kind"] = self.tool_name and kind_of(self.tool_name)

    def _check_names(self, fields: Mapping[str, Any]) -> None:
        if not self.field_names.issuperset(fields):
            raise TypeError(f"an event has no field {', '.join(sorted(fields.keys() - self.field_names))}")


class HookEvent(Event):
    """An event as one hook is given it, with what is particular to that hook. Users import it as `hookline.Event`."""

    matched_commands: Field[tuple[Command, ...]] = Field(())
    matched_paths = Field[tuple[str, ...]](())
    room = Field[int | None](None)  # how much more context fits in this reply; None where there is no cap
    timeout = Field(0.0)

    @classmethod
    def of(
        cls,
        event: Event,
        matched_commands: tuple[Command, ...],
        matched_paths: tuple[str, ...],
        timeout: float,
        room: int | None = None,
    ) -> HookEvent:
        """The lazy values are shared with `event`, so each is computed once for all hooks."""
        hook_event = object.__new__(cls)
        hook_event.__dict__.update(
            event.__dict__,
            matched_commands=matched_commands,
            matched_paths=matched_paths,
            timeout=timeout,
            room=room,
            tool_input=dict(event.tool_input),  # a handler that changes it must not affect the next hook
        )
        if matched_commands and "branch" in event.__dict__:
            # A given branch is the one that is checked out. The matched command may switch, or push to another.
            hook_event.__dict__["_checked_out"] = hook_event.__dict__.pop("branch")
        return hook_event
