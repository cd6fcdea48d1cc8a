"""The words in the name of a tool and in the keys of its arguments."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any

from hookline.model.tools import MCP_PREFIX


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


READING_VERBS = word_set(
    "read get list ls search find view show cat grep glob head tail stat describe inspect query lookup look fetch "
    "check lint analyze analyse explain validate verify count diff compare preview info status log logs blame tree "
    "overview outline hover definition references diagnostics exists open load scan summarize parse help history "
    "upload attach test tests"
)
WRITING_VERBS = word_set(
    "write create update edit replace delete remove rm move mv rename copy cp insert append patch apply save set put "
    "add fix format overwrite modify clear truncate export download generate sync"
)
_FOLDER_KEYS = word_set(
    "cwd workdir work_dir working_dir working_directory working_folder work_folder current_directory chdir "
    "root root_dir root_path base_dir base_path project_root project_dir project_path project_directory repo_path "
    "repo_root repo_dir repository_path workspace_root workspace_path workspace_folder"
)
_ARGUMENT_TABLES = ("params", "parameters", "arguments", "args", "input")  # some tools take these as JSON text
_FOLDER_KEYS_OF_COMMANDS = word_set("directory dir folder dir_path path")


@lru_cache(maxsize=1024)
def words(name: str) -> tuple[str, ...]:
    """`filePath`, `file_path` and `FILE-PATH` all give ("file", "path")."""
    return tuple(word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name))


class ToolName:
    def __init__(self, name: str) -> None:
        own_name = name
        if name.startswith(MCP_PREFIX):
            own_name = name.rpartition("__")[2]
        self.own = words(own_name)  # without the server's name
        self.all = frozenset(words(name.replace("PowerShell", "powershell").replace("GitHub", "github")))


def has_reading_verb(verbs: tuple[str, ...]) -> bool:
    if verbs[:1] == ("log",) and len(verbs) > 1:  # `log_message` writes, unlike `git_log`
        return False
    return not READING_VERBS.isdisjoint(verbs) and WRITING_VERBS.isdisjoint(verbs)


def tables(arguments: Mapping[str, Any]) -> Iterator[Mapping[str, Any]]:
    """The arguments, and every object inside them."""
    pending: list[object] = [arguments]
    for value in pending:  # it grows as it is read, so that no depth is too much
        if isinstance(value, Mapping):
            yield value
            pending += _without_scalars(value.values())
            if not value.keys().isdisjoint(_ARGUMENT_TABLES):
                pending += [_from_json(value[key]) for key in _ARGUMENT_TABLES if isinstance(value.get(key), str)]
        elif isinstance(value, list):
            pending += _without_scalars(value)


def _without_scalars(values: Iterable[object]) -> list[object]:
    """Testing whether each of many values is a `Mapping` would be slow."""
    return [value for value in values if not isinstance(value, (str, int, float))]


def _from_json(text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def texts(value: object) -> list[str]:
    """A string, or the strings of a list."""
    if isinstance(value, str):
        return [value]
    if isinstance(value, list):
        return [item for item in value if isinstance(item, str)]
    return []


@lru_cache(maxsize=1024)
def is_folder_key(key: str, runs_commands: bool) -> bool:
    """Whether the argument says where the call runs, and so names nothing that it reads or writes."""
    name = "_".join(words(key))
    return name in _FOLDER_KEYS or (runs_commands and name in _FOLDER_KEYS_OF_COMMANDS)


def folder(arguments: Mapping[str, Any], runs_commands: bool) -> str:
    """Where the call runs, as it is written. Empty if the arguments do not say."""
    candidates = [*arguments.items()]
    if isinstance(arguments.get("options"), Mapping):
        candidates += arguments["options"].items()
    for with_weaker_keys in False, runs_commands:
        for key, value in candidates:
            if isinstance(value, str) and value and "\0" not in value and is_folder_key(key, with_weaker_keys):
                return value
    return ""
