"""The match keys. A new key is a row in MATCH_KEYS and a class in engine/conditions.py.

A key that could never match would be a guard that never fires, so it is refused as a mistake.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Literal, NamedTuple

from hookline import hosts
from hookline.base.errors import closest, suggest
from hookline.base.globs import Globs
from hookline.base.pattern_syntax import split_pattern
from hookline.engine import conditions
from hookline.engine.matcher import Matcher
from hookline.engine.path_condition import PathCondition
from hookline.model.event_types import EVENTS, PROMPT_EVENTS, RESPONSE_EVENTS, TOOL_EVENTS, EventName
from hookline.model.tools import TOOL_KINDS, ToolKind, is_kind, kind_of

Mistakes = Iterator[tuple[str, str]]  # each key that is wrong, and what is wrong with it
ExampleKind = Literal["shell line", "file", "content", "tool name", "prompt", "assumed to match"]


class MatchKey(NamedTuple):
    condition: type[conditions.Condition]
    description: str
    """For the JSON Schema."""
    events: tuple[EventName, ...]
    """Where it can match."""
    example: ExampleKind
    """What `hookline test` takes a hook's `matches` and `ignores` to be."""
    check: Callable[[str], str | None] = lambda value: None
    """What is wrong with one of its values, if anything."""
    tool_kinds: tuple[ToolKind, ...] = tuple(TOOL_KINDS)
    """The kinds of tool whose calls it can match."""


def _check_host(value: str) -> str | None:
    if value not in hosts.NAMES:
        return f'there is no agent "{value}". {suggest(value, hosts.NAMES)}'
    return None


def _check_tool(value: str) -> str | None:
    if value.isalpha() and value.lower() not in TOOL_KINDS and kind_of(value) == "other":
        kind = closest(value, TOOL_KINDS, cutoff=0.8)
        if kind:
            return f'there is no kind of tool "{value}". Did you mean "{kind}"?'
    if "|" in value or "," in value:
        return f'"{value}" is not the name of a tool. Give alternatives as a list, such as ["Write", "Edit"].'
    return None


def _check_command(value: str) -> str | None:
    try:
        split_pattern(value)
    except ValueError as error:
        return str(error)
    return None


def _check_glob(value: str) -> str | None:
    has_braces = "," in value.partition("{")[2].partition("}")[0] and "\\{" not in value
    if has_braces or "|" in value or ", " in value:
        return f'"{value}" is read as one name. Give alternatives as a list, such as ["*.ts", "*.tsx"].'
    if "\\" in value and re.search(r"\w\\[\w*]|\*\\\w", value):
        return f'"{value}" has a backslash. Write a path with / on every system.'
    if ".." in value.split("/"):
        return f'"{value}" leaves the project. Start it with / or ~/ for a path outside.'
    if value.startswith(("^", "$HOME", "${")) or value.endswith("$"):
        return f'"{value}" is a glob, and not a regular expression or a variable. Write it as in .gitignore.'
    if "[" not in value:  # only a set of characters can be invalid, and compiling a glob is slow
        return None
    try:
        Globs([value]).match("/file", "/")
    except re.error as error:
        return f'"{value}" is not a valid glob: {error}.'
    return None


def _check_branch(value: str) -> str | None:
    if value.startswith("refs/heads/"):
        return f'"{value}" is a ref. Give the name of the branch, "{value.removeprefix("refs/heads/")}".'
    if re.search(r"[|\s^~:\\]|\{.*,.*\}|\.\*$", value) and not re.search(r"\d\.\*$", value):
        return f'"{value}" is not a glob on a branch. Use * for any text, and a list for alternatives.'
    return None


def _check_regex(value: str) -> str | None:
    try:
        re.compile(value)
    except re.error as error:
        return f'"{value}" is not a valid regular expression: {error}.'
    return None


# In the order in which they are tested, the cheapest first.
MATCH_KEYS = {
    "host": MatchKey(conditions.HostCondition, "The agent", tuple(EVENTS), "assumed to match", _check_host),
    "tool": MatchKey(
        conditions.ToolCondition,
        f"{', '.join(TOOL_KINDS)}, or a glob on the name",
        TOOL_EVENTS,
        "tool name",
        _check_tool,
    ),
    "command": MatchKey(
        conditions.CommandCondition,
        "A program, its subcommands, then flags: git push --force|-f",
        TOOL_EVENTS,
        "shell line",
        _check_command,
        ("shell", "mcp", "other"),
    ),
    "path": MatchKey(
        PathCondition,
        "Globs as in .gitignore",
        (*TOOL_EVENTS, "pre-prompt"),
        "file",
        _check_glob,
        ("shell", "read", "write", "search", "mcp", "other"),
    ),
    "prompt": MatchKey(
        conditions.PromptCondition, "A regular expression on the prompt", PROMPT_EVENTS, "prompt", _check_regex
    ),
    "content": MatchKey(
        conditions.ContentCondition,
        "A regular expression on the text being written",
        TOOL_EVENTS + RESPONSE_EVENTS,
        "content",
        _check_regex,
        ("shell", "write", "mcp", "other"),
    ),
    "branch": MatchKey(
        conditions.BranchCondition, "A glob on the git branch", tuple(EVENTS), "assumed to match", _check_branch
    ),
}
# `unless` has no row, since it holds a table of the other keys.
KEY_NAMES = (*MATCH_KEYS, "unless")


def keys_in(table: Mapping[str, Any]) -> dict[str, Any]:
    """The match keys of a table that has other keys too."""
    return {key: value for key, value in table.items() if key in KEY_NAMES}


def build_matcher(keys: Mapping[str, Any]) -> Matcher:
    """The matcher for keys that have no mistakes."""
    by_key = {key: row.condition(as_list(keys[key]), keys) for key, row in MATCH_KEYS.items() if key in keys}
    if keys.get("unless"):
        return Matcher(keys, by_key, build_matcher(keys["unless"]))
    return Matcher(keys, by_key, None)


def as_list(value: Any) -> list[str]:
    if isinstance(value, list | tuple):
        return list(value)
    return [value]


def check_event_name(event: object) -> Iterator[str]:
    if not isinstance(event, str) or event not in EVENTS:
        yield f'there is no event "{event}". {suggest(str(event), EVENTS)}'


def check_keys(keys: Mapping[str, Any], event: str | None) -> Mistakes:
    """The mistakes in the match keys of a hook for `event`, which is None where it is not known."""
    for key, value in keys.items():
        if key in MATCH_KEYS:
            yield from ((key, text) for text in _check_values(MATCH_KEYS[key], as_list(value), event))
        elif key != "unless":
            yield key, f"unknown key. {suggest(key, KEY_NAMES)}"
        elif isinstance(value, Mapping):
            yield from ((f"unless.{inner_key}", text) for inner_key, text in check_keys(value, event))
        else:
            yield key, 'expected a table of match keys, such as { branch = "dev" }.'


def check_all_keys(keys: Mapping[str, Any], event: str) -> Mistakes:
    """The same for all the keys of a hook, which must also be able to hold together."""
    mistakes = list(check_keys(keys, event))
    yield from mistakes or _check_combination(keys)


def _check_combination(keys: Mapping[str, Any]) -> Mistakes:
    kinds = _tool_kinds(keys)
    for key, row in MATCH_KEYS.items():
        if key in keys and kinds.isdisjoint(row.tool_kinds):
            yield key, f"can never match with this `tool`. It works with the kinds {', '.join(row.tool_kinds)}."
    if "path" in keys and all(glob.startswith("!") for glob in as_list(keys["path"])):
        yield "path", 'it only excludes, so it matches nothing. Start the list with "**".'
    unless = keys.get("unless")
    if unless and all(key in keys and as_list(keys[key]) == as_list(value) for key, value in unless.items()):
        yield "unless", "it holds whenever the other keys do, so the hook never runs."


def _tool_kinds(keys: Mapping[str, Any]) -> set[str]:
    """The kinds of tool that the key `tool` lets through."""
    if "tool" not in keys:
        return set(TOOL_KINDS)
    kinds = set()
    for value in as_list(keys["tool"]):
        if is_kind(value):
            kinds.add(value.lower())
        else:
            kinds.add(kind_of(value))  # "other" for a glob or an agent's own name, and that goes with every key
    if "path" in keys and not kinds.isdisjoint(("read", "write")):  # these then cover shell lines too
        kinds.add("shell")
    return kinds


def is_probably_meant_for_output(keys: Mapping[str, Any], event: EventName) -> bool:
    """After a shell line, `content` sees only a line that writes a file. Users expect it to see what was printed."""
    if "content" not in keys or "path" in keys or EVENTS[event].subject != "tool result":
        return False
    return "command" in keys or "write" not in _tool_kinds(keys) or event == "on-error"


def _check_values(row: MatchKey, values: list[str], event: str | None) -> Iterator[str]:
    if not values or not all(value and isinstance(value, str) for value in values):
        yield "expected a string or a list of strings, and none of them empty."
    elif event in EVENTS and event not in row.events:
        yield f"can never match at {event}. It works at {', '.join(row.events)}."
    else:
        yield from filter(None, map(row.check, values))
