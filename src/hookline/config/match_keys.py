"""The match keys. A new key is a row in MATCH_KEYS and a class in engine/call_conditions.py.

A key that could never match would be a guard that never fires, so it is refused as a mistake.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import cache

from hookline import hosts
from hookline.base.errors import closest, suggest
from hookline.base.globs import Globs
from hookline.base.lazy import lazy
from hookline.base.pattern_syntax import split_pattern
from hookline.base.quick_typing import Any, Literal, NamedTuple
from hookline.engine import conditions
from hookline.engine.conditions import as_list as as_list
from hookline.engine.conditions import exceptions_in
from hookline.engine.matcher import Matcher
from hookline.engine.path_condition import PathCondition
from hookline.model.event_types import EVENTS, PROMPT_EVENTS, RESPONSE_EVENTS, TOOL_EVENTS, EventName
from hookline.model.tools import TOOL_KINDS, ToolKind, is_kind, kind_of

Mistakes = Iterator[tuple[str, str]]  # each key that is wrong, and what is wrong with it
ExampleKind = Literal[
    "shell line",
    "file",
    "changed file",
    "content",
    "tool name",
    "arguments",
    "url",
    "output",
    "prompt",
    "source",
    "set by a shell line",
    "assumed to match",
]

SESSION_SOURCES = ("startup", "resume", "clear", "compact", "fork")
_BEFORE_TOOL_EVENTS = tuple(name for name in TOOL_EVENTS if EVENTS[name].subject != "tool result")


class MatchKey(NamedTuple):
    condition: Callable[[Any, Mapping[str, Any]], conditions.Condition]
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
    shape: Literal["texts", "table", "flag"] = "texts"
    """Its value is a text or a list of them, a table of those, or true or false."""
    name_pattern: str = ""
    """For a table, a regular expression for the names that it can have."""


def _rare_condition(name: str) -> Callable[..., Any]:
    return lazy("hookline.engine.call_conditions", name)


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


@cache  # a long list may serve several hooks, and each one-shot call checks the keys of handlers
def _check_glob(value: str) -> str | None:
    has_braces = "," in value.partition("{")[2].partition("}")[0] and "\\{" not in value
    if has_braces or "|" in value or ", " in value:
        return f'"{value}" is read as one name. Give alternatives as a list, such as ["*.ts", "*.tsx"].'
    if "\\" in value and re.search(r"\w\\[\w*]|\*\\\w|^!?(~|\w:)\\", value):
        return f'"{value}" has a backslash. Write a path with / on every system.'
    if ".." in value.split("/"):
        return f'"{value}" leaves the project. Start it with / or ~/ for a path outside.'
    if value.startswith(("%", "$")) and re.match(r"(?i)%\w+%(/|$)|\$env:", value):
        return f'"{value}" has a variable, which a glob does not expand. Start it with ~/, as in "~/AppData/Local/".'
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


def _check_domain(value: str) -> str | None:
    is_ipv6 = value.count(":") > 1 and "/" not in value
    if re.search(r"[/@]", value) or (":" in value and not is_ipv6):
        return f'"{value}" is more than a host. Leave out the scheme, the port and the path, as in "example.com".'
    if value.startswith(".") or re.search(r"[|,\s^$\\{!]", value):
        return f'"{value}" is not a glob on a host. Use * for any text, and a list for alternatives.'
    return None


def _check_variable(value: str) -> str | None:
    if value.startswith(("^", ".*")) or value.endswith("$") or "|" in value:
        return f'"{value}" is a glob, and not a regular expression. Use * for any text, and a list for alternatives.'
    return None


def _check_source(value: str) -> str | None:
    if not re.fullmatch(r"[\w-]+", value):
        return f'"{value}" is not one word. Give alternatives as a list, such as ["startup", "resume"].'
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
    "source": MatchKey(
        _rare_condition("SourceCondition"),
        f"Why a session starts: {', '.join(SESSION_SOURCES)}",
        tuple(name for name, event_type in EVENTS.items() if event_type.source_key),
        "source",
        _check_source,
    ),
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
    "exists": MatchKey(
        _rare_condition("ExistsCondition"),
        "Whether the matched path is there already",
        _BEFORE_TOOL_EVENTS,
        "assumed to match",
        tool_kinds=("shell", "read", "write", "search", "mcp", "other"),
        shape="flag",
    ),
    "domain": MatchKey(
        _rare_condition("DomainCondition"),
        "A glob on the hosts that a web tool, curl or wget would reach",
        TOOL_EVENTS,
        "url",
        _check_domain,
        ("shell", "web", "mcp", "other"),
    ),
    "cwd": MatchKey(
        _rare_condition("CwdCondition"),
        "Globs on the folder where the command runs",
        tuple(EVENTS),
        "set by a shell line",
        _check_glob,
    ),
    "env": MatchKey(
        _rare_condition("EnvCondition"),
        "Globs on variables, by name: the line's own, and then the agent's",
        tuple(EVENTS),
        "set by a shell line",
        _check_variable,
        shape="table",
        name_pattern=r"[A-Za-z_]\w*",
    ),
    "input": MatchKey(
        _rare_condition("InputCondition"),
        "Regular expressions on the tool's arguments, by name; dots reach nested ones",
        TOOL_EVENTS,
        "arguments",
        _check_regex,
        shape="table",
        name_pattern=r"[^*|,\[\]]+",
    ),
    "output": MatchKey(
        _rare_condition("OutputCondition"),
        "A regular expression on the tool's result",
        tuple(name for name in TOOL_EVENTS if name not in _BEFORE_TOOL_EVENTS),
        "output",
        _check_regex,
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
    "changed": MatchKey(
        lazy("hookline.engine.changed_condition", "ChangedCondition"),
        "Globs on the files that differ since the prompt, whatever changed them",
        ("post-response", "turn-end"),
        "changed file",
        _check_glob,
    ),
    "branch": MatchKey(
        conditions.BranchCondition, "A glob on the git branch", tuple(EVENTS), "assumed to match", _check_branch
    ),
}
# `unless` has no row, since it holds a table of the other keys, or a list of such tables.
KEY_NAMES = (*MATCH_KEYS, "unless")


def keys_in(table: Mapping[str, Any]) -> dict[str, Any]:
    """The match keys of a table that has other keys too."""
    return {key: value for key, value in table.items() if key in KEY_NAMES}


def build_matcher(keys: Mapping[str, Any]) -> Matcher:
    """The matcher for keys that have no mistakes."""
    by_key = {key: row.condition(_values(row, keys[key]), keys) for key, row in MATCH_KEYS.items() if key in keys}
    if "unless" not in keys:
        return Matcher(keys, by_key, None)
    return Matcher(keys, by_key, [build_matcher(table) for table in exceptions_in(keys)])


def _values(row: MatchKey, value: Any) -> list[Any] | dict[str, list[Any]]:
    if row.shape == "table":
        return _by_dotted_name(value)
    return as_list(value)


def _by_dotted_name(table: Mapping[str, Any]) -> dict[str, list[Any]]:
    """TOML makes nested tables of `input.a.b`."""
    flat: dict[str, list[Any]] = {}
    for name, value in table.items():
        if isinstance(value, Mapping) and value:
            flat |= {f"{name}.{inner}": values for inner, values in _by_dotted_name(value).items()}
        else:
            flat[str(name)] = as_list(value)
    return flat


def check_event_name(event: object) -> Iterator[str]:
    if not isinstance(event, str) or event not in EVENTS:
        yield f'there is no event "{event}". {suggest(str(event), EVENTS)}'


def check_keys(keys: Mapping[str, Any], event: str | None) -> Mistakes:
    """The mistakes in the match keys of a hook for `event`, which is None where it is not known."""
    for key, value in keys.items():
        if key in MATCH_KEYS:
            yield from _check_key(key, value, event)
        elif key != "unless":
            yield key, f"unknown key. {suggest(key, KEY_NAMES)}"
        elif all(isinstance(table, Mapping) for table in as_list(value)):
            for table in as_list(value):
                yield from ((f"unless.{inner_key}", text) for inner_key, text in check_keys(table, event))
        else:
            yield key, 'expected a table of match keys, such as { branch = "dev" }, or a list of such tables.'


def check_all_keys(keys: Mapping[str, Any], event: str) -> Mistakes:
    """The same for all the keys of a hook, which must also be able to hold together."""
    mistakes = list(check_keys(keys, event))
    yield from mistakes or _check_combination(keys)


def _check_combination(keys: Mapping[str, Any]) -> Mistakes:
    kinds = _tool_kinds(keys)
    for key, row in MATCH_KEYS.items():
        if key in keys and kinds.isdisjoint(row.tool_kinds):
            yield key, f"can never match with this `tool`. It works with the kinds {', '.join(row.tool_kinds)}."
    for key in "path", "cwd", "changed":
        if key in keys and all(glob.startswith("!") for glob in as_list(keys[key])):
            yield key, 'it only excludes, so it matches nothing. Start the list with "**".'
    if "domain" in keys and "command" in keys and not any(map(_may_request_urls, as_list(keys["command"]))):
        yield "domain", "can never match with this `command`. Only the hosts of curl and wget are known."
    if "domain" in keys and as_list(keys.get("tool")) == ["WebSearch"]:
        yield "domain", 'can never match a search, which has no URL. Use tool = "WebFetch".'
    for table in exceptions_in(keys):
        if all(key in keys and as_list(keys[key]) == as_list(value) for key, value in table.items()):
            yield "unless", "it holds whenever the other keys do, so the hook never runs."


def _may_request_urls(pattern: str) -> bool:
    return any(program in ("curl", "wget") or "*" in program for program in split_pattern(pattern)[0])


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


def _check_key(key: str, value: Any, event: str | None) -> Mistakes:
    row = MATCH_KEYS[key]
    if event in EVENTS and event not in row.events:
        yield key, f"can never match at {event}. It works at {', '.join(row.events)}."
    elif row.shape == "table":
        yield from _check_table(key, value)
    elif row.shape == "texts":
        yield from ((key, text) for text in _check_texts(row, as_list(value)))
    elif not isinstance(value, bool):
        yield key, "expected true or false."
    if key == "source" and event == "session-start":
        for source in as_list(value):
            if source not in SESSION_SOURCES:
                yield key, f'no session starts with "{source}". {suggest(str(source), SESSION_SOURCES)}'


def _check_table(key: str, table: object) -> Mistakes:
    row = MATCH_KEYS[key]
    if not table or not isinstance(table, Mapping):
        yield key, f'expected a table that is not empty. Write it as {key}.NAME = "...".'
        return
    for name, values in _by_dotted_name(table).items():
        if not re.fullmatch(row.name_pattern, name):
            yield key, f'"{name}" is not a plain name. Give one name, without wildcards or brackets.'
        yield from ((f"{key}.{name}", text) for text in _check_texts(row, values))


def _check_texts(row: MatchKey, values: list[str]) -> Iterator[str]:
    if not values or not all(value and isinstance(value, str) for value in values):
        yield "expected a string or a list of strings, and none of them empty."
    else:
        yield from filter(None, map(row.check, values))
