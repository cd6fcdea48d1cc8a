"""The shape of config.toml. Both its checks and its JSON Schema come from these types."""

from types import GenericAlias
from typing import Annotated, Any, Literal

import msgspec
from msgspec import UNSET, Meta, Struct, UnsetType

from hookline.base.lazy import import_name
from hookline.base.quick_typing import get_args
from hookline.config.match_keys import MATCH_KEYS
from hookline.config.values import DEFAULT_EVENT, PACK_SECTIONS
from hookline.engine.hook import DEFAULT_MAX_DENIALS, DEFAULT_TIMEOUT, MAX_TIMEOUT, Mode, OnFailure
from hookline.model.event_types import EVENTS

# In a one-shot call these two are stand-ins, and msgspec understands only the `Literal` of `typing` itself.
_Mode: Any = Literal[get_args(Mode)]
_OnFailure: Any = Literal[get_args(OnFailure)]

Text = Annotated[str, Meta(min_length=1)]
Choices = Text | Annotated[list[Text], Meta(min_length=1)] | UnsetType
Reason = str | bool | UnsetType
_TYPE_BY_SHAPE: dict[str, Any] = {"texts": Choices, "table": dict[str, Any] | UnsetType, "flag": bool | UnsetType}


def _doc(text: str, **more: Any) -> Meta:
    return Meta(description=text, extra_json_schema=more or None)


Seconds = Annotated[float, Meta(gt=0, le=MAX_TIMEOUT), _doc("Seconds")]
OneEvent = Annotated[str, _doc("The event", enum=list(EVENTS))]
Budget = Annotated[int, Meta(ge=1)]
MaxDenials = Annotated[int, Meta(ge=1), _doc("How many stops in a row it may deny")]


class _NoOtherKeys(Struct, kw_only=True, forbid_unknown_fields=True):
    """Which events a hook is for. All the keys must hold; a list gives alternatives."""


class _HookOptions(Struct, kw_only=True, forbid_unknown_fields=True):
    """Options for one hook. A match key here takes the place of the same key in the hook."""

    timeout: Seconds = DEFAULT_TIMEOUT
    on_failure: _OnFailure = "deny"
    background: Annotated[bool, _doc("Do not wait for it; it cannot block")] = False
    max_denials: MaxDenials = DEFAULT_MAX_DENIALS
    mode: _Mode = "enforce"
    locked: Annotated[bool, _doc("No other config can change it or switch it off")] = False


class _Rule(_HookOptions, kw_only=True, forbid_unknown_fields=True):
    """A hook that needs no code."""

    name: Text
    on: OneEvent | Annotated[list[OneEvent], Meta(min_length=1)] = DEFAULT_EVENT
    deny: Annotated[Reason, _doc("Block, with this reason")] = UNSET
    ask: Annotated[Reason, _doc("Ask the user to approve the call, with this reason")] = UNSET
    allow: Annotated[Reason, _doc("Skip the agent's own permission prompt")] = UNSET
    halt: Annotated[Reason, _doc("End the agent's run, with this reason")] = UNSET
    redact: Annotated[Choices, _doc("Hide what this regular expression matches in the tool's result")] = UNSET
    rewrite: Annotated[Text | UnsetType, _doc("Replace the words that `command` matched with these")] = UNSET
    context: Annotated[Text | UnsetType, _doc("Tell the model this")] = UNSET
    warn: Annotated[Text | UnsetType, _doc("Tell the user this; beside `run`, only if that fails")] = UNSET
    run: Annotated[Text | UnsetType, _doc("A shell line whose failure is a denial; {paths} are the files")] = UNSET
    per_package: Annotated[Choices | bool, _doc("Do `run` in each package with a match; true, or its manifests")] = (
        UNSET
    )
    budget: Annotated[Budget | UnsetType, _doc("It acts only after so many matches in a session")] = UNSET
    matches: Annotated[str | list[str], _doc("Examples that `hookline test` expects to match")] = []
    ignores: Annotated[str | list[str], _doc("Examples that `hookline test` expects not to match")] = []


def _with_match_keys(name: str, base: type[Struct]) -> Any:
    fields: list[Any] = [
        (key, Annotated[_TYPE_BY_SHAPE[row.shape], _doc(row.description)], UNSET) for key, row in MATCH_KEYS.items()
    ]
    fields.append(("unless", "Match | list[Match] | UnsetType", UNSET))
    return msgspec.defstruct(
        name, fields, bases=(base,), module=__name__, namespace={"__doc__": base.__doc__}, kw_only=True
    )


Match = _with_match_keys("Match", _NoOtherKeys)
HookOptions = _with_match_keys("HookOptions", _HookOptions)
Rule = _with_match_keys("Rule", _Rule)


class Imported(Struct, forbid_unknown_fields=True):
    """A hook that `hookline import` took over. Its matcher, input and replies are those of its own agent."""

    name: Text
    on: OneEvent
    command: Text
    matcher: str = ""
    timeout: Seconds = MAX_TIMEOUT
    on_failure: _OnFailure = "warn"
    background: bool = False
    max_denials: MaxDenials | UnsetType = UNSET
    agent: Literal["claude", "gemini", "codex", "cursor", "copilot"] = "claude"
    event: Annotated[Text | UnsetType, _doc("That agent's name for the event")] = UNSET
    plugin: Annotated[Text | UnsetType, _doc("The folder of the Claude Code plugin that it is from")] = UNSET
    instead_of: Annotated[Text | UnsetType, _doc("It runs only in its own agent, and in place of this hook")] = UNSET
    only_if: Annotated[Text | UnsetType, _doc("A permission rule of Claude Code that the call must match")] = UNSET
    cwd: Annotated[Text | UnsetType, _doc("The folder that it runs in")] = UNSET
    env: dict[str, str] = {}


class Wrapper(Struct, forbid_unknown_fields=True):
    """A program that runs the command given after its own options."""

    values: Annotated[list[Text], _doc("Its options that take a value")] = []
    operands: Annotated[int, Meta(ge=0), _doc("How many operands come before the command")] = 0


class ProgramOptions(Struct, forbid_unknown_fields=True):
    """The options of a program, or of one of its subcommands, besides those that Hookline knows."""

    values: Annotated[list[Text], _doc("Its options that take a value")] = []
    switches: Annotated[list[Text], _doc("Its options that take no value")] = []
    chdir: Annotated[list[Text], _doc("Its options whose value is the folder that it works in")] = []


class Extends(Struct, forbid_unknown_fields=True):
    """A shared policy, which `hookline update` copies into .hookline/shared/."""

    git: Annotated[Text, _doc("The URL or path of its repository")]
    ref: Annotated[Text, _doc("A tag, a branch or a commit")] = "HEAD"
    path: Annotated[str, _doc("Its folder in that repository")] = ""
    name: Annotated[Text | UnsetType, _doc("The name of the copy's folder")] = UNSET


class CoreConfig(Struct, forbid_unknown_fields=True):
    """The keys of the config that do not belong to a pack."""

    version: Literal[1] = 1
    requires: Annotated[Text | UnsetType, _doc('The versions of Hookline that it is for, such as ">=0.2"')] = UNSET
    install: Annotated[str, _doc("What pip or uv installs on a machine that has no Hookline")] = ""
    extends: list[Extends] = []
    disabled: Annotated[list[Text], _doc("Hooks to switch off, by the names that `hookline list` shows")] = []
    rule: list[Rule] = []  # type: ignore[valid-type]
    imported: list[Imported] = []
    hook: dict[str, HookOptions] = {}  # type: ignore[valid-type]
    packs: dict[str, dict[str, Any]] = {}
    wrappers: dict[str, Wrapper] = {}
    options: dict[str, ProgramOptions] = {}


def pack_section_shape(name: str) -> Any:
    return import_name(PACK_SECTIONS[name], "SHAPE")


Config = msgspec.defstruct(
    "Config",
    [(name, GenericAlias(list, pack_section_shape(name)), []) for name in PACK_SECTIONS],
    bases=(CoreConfig,),
    namespace={"__doc__": "Hookline's .hookline/config.toml."},
    module=__name__,
    forbid_unknown_fields=True,
)


def json_schema() -> dict[str, Any]:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **msgspec.json.schema(Config)}
