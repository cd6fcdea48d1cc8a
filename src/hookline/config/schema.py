"""The shape of config.toml. Both its checks and its JSON Schema come from these types."""

from typing import Annotated, Any, Literal

import msgspec
from msgspec import UNSET, Meta, Struct, UnsetType

from hookline.model.event import EVENTS

Text = Annotated[str, Meta(min_length=1)]
Choices = Text | Annotated[list[Text], Meta(min_length=1)] | UnsetType
Saying = str | bool | UnsetType


def _doc(text: str, **more: Any) -> Meta:
    return Meta(description=text, extra_json_schema=more or None)


class Match(Struct, kw_only=True, forbid_unknown_fields=True):
    """Which events a hook is for. All the keys must hold; a list gives alternatives."""

    tool: Annotated[Choices, _doc("shell, read, write, search, web, agent, mcp, other, or a glob on the name")] = UNSET
    command: Annotated[Choices, _doc("A program, its subcommands, then flags: git push --force|-f")] = UNSET
    path: Annotated[Choices, _doc("Globs as in .gitignore")] = UNSET
    content: Annotated[Choices, _doc("A regular expression on the text being written")] = UNSET
    prompt: Annotated[Choices, _doc("A regular expression on the prompt")] = UNSET
    branch: Annotated[Choices, _doc("A glob on the git branch")] = UNSET
    host: Annotated[Choices, _doc("The agent")] = UNSET
    unless: "Match | UnsetType" = UNSET


class HookOptions(Match, kw_only=True, forbid_unknown_fields=True):
    """Options for one hook. A match key here takes the place of the same key in the hook."""

    timeout: Annotated[float, Meta(gt=0, le=560), _doc("Seconds")] = 30
    on_failure: Literal["deny", "warn"] = "deny"
    background: Annotated[bool, _doc("Do not wait for it; it cannot block")] = False


class Rule(HookOptions, kw_only=True, forbid_unknown_fields=True):
    """A hook that needs no code."""

    name: Text
    on: Annotated[str, _doc("The event", enum=list(EVENTS))] = "pre-tool"
    deny: Annotated[Saying, _doc("Block, with this reason")] = UNSET
    ask: Annotated[Saying, _doc("Put the call to the user, with this reason")] = UNSET
    allow: Annotated[Saying, _doc("Skip the agent's own permission prompt")] = UNSET
    context: Annotated[Text | UnsetType, _doc("Tell the model this")] = UNSET
    warn: Annotated[Text | UnsetType, _doc("Tell the user this")] = UNSET
    run: Annotated[Text | UnsetType, _doc("A shell line whose failure is a denial; {paths} are the files")] = UNSET
    matches: Annotated[list[str], _doc("Examples that `hookline test` expects to match")] = []
    ignores: Annotated[list[str], _doc("Examples that `hookline test` expects not to match")] = []


class Imported(Struct, forbid_unknown_fields=True):
    """A hook that `hookline import` took over. Its matcher and exit codes mean what they do in Claude Code."""

    name: Text
    on: Annotated[str, _doc("The event", enum=list(EVENTS))]
    command: Text
    matcher: str = ""
    timeout: Annotated[float, Meta(gt=0, le=560), _doc("Seconds")] = 560
    on_failure: Literal["deny", "warn"] = "warn"
    background: bool = False


class Deploy(Struct, forbid_unknown_fields=True):
    """Guards for a tool that pushes a folder somewhere."""

    name: Text
    push: Annotated[Text | Annotated[list[Text], Meta(min_length=1)], _doc("A command pattern for the push")]
    folder: Annotated[Text, _doc("What it pushes, relative to the project")]
    lint: Annotated[Text | UnsetType, _doc("A shell line that must succeed first; {dir} is the folder")] = UNSET
    pull: Annotated[Text | UnsetType, _doc("A shell line that copies what is deployed into {dir}")] = UNSET
    target: Annotated[Text | UnsetType, _doc("An argument that the push must have, or a flag and its value")] = UNSET
    ignore: Annotated[list[Text], _doc("Globs for what is not deployed, relative to the folder")] = []
    timeout: Annotated[float, Meta(gt=0, le=560), _doc("Seconds")] = 120


class Wrapper(Struct, forbid_unknown_fields=True):
    """A program that runs the command given after its own options."""

    values: Annotated[list[Text], _doc("Its options that take a value")] = []
    operands: Annotated[int, Meta(ge=0), _doc("How many operands come before the command")] = 0


class Config(Struct, forbid_unknown_fields=True):
    """Hookline's .hookline/config.toml."""

    version: Literal[1] = 1
    disabled: Annotated[list[Text], _doc("Hooks to switch off, by the names that `hookline list` shows")] = []
    rule: list[Rule] = []
    deploy: list[Deploy] = []
    imported: list[Imported] = []
    hook: dict[str, HookOptions] = {}
    packs: dict[str, dict[str, Any]] = {}
    wrappers: dict[str, Wrapper] = {}


def json_schema() -> dict[str, Any]:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **msgspec.json.schema(Config)}
