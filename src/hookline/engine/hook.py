"""A hook as the engine sees it, whichever way it was written."""

from collections.abc import Callable, Hashable, Iterable, Mapping

from hookline.base.problems import Problem
from hookline.base.quick_typing import Any, Literal, NamedTuple
from hookline.engine.matcher import MATCH_EVERYTHING, Matcher
from hookline.engine.sources import PROJECT, Source
from hookline.model.event import Event, HookEvent
from hookline.model.event_types import EVENTS, EventName
from hookline.model.verdict import Verdict

HookKind = Literal["rule", "pack", "handler", "script"]
OnFailure = Literal["deny", "warn"]
Mode = Literal["enforce", "audit"]

DEFAULT_TIMEOUT = 30
MAX_TIMEOUT = 560
DEFAULT_MAX_DENIALS = 3


class Hook(NamedTuple):
    name: str
    event: EventName
    kind: HookKind
    run: Callable[[HookEvent], Verdict]
    file: str
    """What to edit when it fails."""
    matcher: Matcher = MATCH_EVERYTHING
    timeout: float = float(DEFAULT_TIMEOUT)
    on_failure: OnFailure = "deny"
    background: bool = False
    mode: Mode = "enforce"
    """In audit mode, what it says is recorded and has no effect."""
    program_options: Mapping[str, Any] = {}
    """The `[options]` of its config."""
    together: bool = False
    """It runs in parallel with its neighbours that have this set too."""
    pure: bool = False
    """It only looks at the event, so it can be replayed."""
    source: Source = PROJECT
    project_dir: str = ""
    """Set if it belongs to a project around the one that the agent is working in, or to a package."""
    enabled: bool = True
    disabled_by: str = ""
    """The config that has switched it off, if one has."""
    replaced_by: str = ""
    """Set if it is off because a shared policy runs the very same hook, which has this name."""
    locked: bool = False
    """Only the config of its own source can change it or switch it off."""
    problem: Problem | None = None
    """Why it could not be loaded."""
    matches: tuple[str, ...] = ()
    ignores: tuple[str, ...] = ()
    redacts: tuple[str, ...] = ()
    """A rule's `redact`, which its examples are tried on."""
    max_denials: int | None = None
    """How many stops in a row it may deny, if that has been set."""
    group: str = ""
    """The group of its pack that it is in, if its name does not show that."""
    imported_as: Callable[[Event], Hashable] | None = None
    """Set if it was written for an agent's own hook system, and so keeps that system's ways.

    It runs whatever other hooks have said, sees the call as the model made it, and its allow is for the whole call.
    The function says which run this would be: of hooks that give the same value during one call, only the first runs.
    """

    @property
    def config_names(self) -> list[str]:
        """What a config may call it: its pack or handler file, then its group in the pack, then its own name."""
        prefix = self.source.prefix  # a package's may have dots in it
        parts = self.name.removeprefix(prefix).split(".")
        if self.kind == "pack":
            names = [prefix + ".".join(parts[:count]) for count in range(1, len(parts) + 1)]
            if self.group:
                names.insert(1, f"{names[0]}.{self.group}")
            return names
        if self.kind == "handler" and len(parts) > 1:
            return [prefix + parts[0], self.name]
        return [self.name]


def broken_hooks(
    name: str, kind: HookKind, file: str, problem: Problem, events: Iterable[EventName] = EVENTS
) -> list[Hook]:
    """Hooks that always fail. They stand in for what could not be loaded, so that it never passes for "no hooks"."""

    def fail(event: HookEvent) -> Verdict:
        raise problem.as_error()

    return [Hook(name, event, kind, fail, file, problem=problem) for event in events]
