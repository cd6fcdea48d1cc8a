"""The files in the arguments of an unknown tool. One counts as written unless the tool is named to only read."""

import os
import re
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Any

from hookline.base import system
from hookline.model.unknown_tools import lines, names
from hookline.model.unknown_tools.names import ToolName, word_set, words

_LONGEST_PATH = 4096
# The last word of a key that holds a path.
_PATH_KEYS = word_set(
    "path paths file files filename filenames filepath filepaths pathname dir dirs dirname dirpath directory "
    "directories folder folders outfile infile outdir fname fpath"
)
_PATH_KEY_ENDINGS = word_set("name names list in to a b")  # as in file_name and pathInProject
# The same for keys that often hold something else, so the value has to look like a path too.
_DOUBTFUL_KEYS = word_set(
    "source sources src destination dest dst target targets from to input inputs output out location uri uris "
    "document notebook image attachment attachments"
)
# With one of these before it, `path` is not a file that the tool uses: `urlPath`, `exclude_paths`.
_NEVER_PATHS = word_set("x url uri api route request http endpoint remote cookie exclude excluded ignore ignored")
# With one of these, it is one only if it looks like it: `json_path` may be `a.b` or `data/a.json`.
_OTHER_PATHS = word_set("json xml key name field property query import module class node object secret")
_TEXT_KEYS = word_set(
    "content contents text string str query pattern patterns regex glob search replace replacement old new title "
    "body message description data value line lines exclude ignore command cmd args"
)
_FILE_VERBS = word_set("read write edit update save delete remove move copy open view cat append")
_SOURCE_WORDS = word_set("source sources src from input inputs infile template")
_OUTPUT_WORDS = word_set("output out outfile outdir save download dest destination dst")
_MOVING_VERBS = word_set("move mv rename delete remove rm")
_FILE_WORDS = word_set("file files filesystem fs directory dir folder")
# Tools whose paths are on a server, unless the key says that they are local.
_SERVICES = word_set("github gitlab bitbucket gitea gdrive dropbox onedrive sharepoint")
_HTTP_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD")
_PATCHED_FILE = r"(?m)^(?:\*\*\* (?:Add File|Update File|Delete File|Move to): *|(?:\+\+\+|---) [ab]/)([^\t\r\n]+)"


def files(tool_name: str, arguments: Mapping[str, Any], cwd: str) -> dict[str, bool]:
    """The absolute path of each file, and whether it is written."""
    name = ToolName(tool_name)
    runs_commands = bool(lines.shell_line(tool_name, arguments))
    if not runs_commands:  # or else `cwd` is already the folder of the commands
        cwd = system.absolute_path(os.path.expanduser(names.folder(arguments, runs_commands)), cwd)
    named = list(_named(name, arguments, cwd, runs_commands))
    only_reads = _only_reads(name, arguments)
    # A copy leaves its source as it is.
    has_destination = any(_SOURCE_WORDS.isdisjoint(key) for key, _ in named)
    keeps_source = has_destination and _MOVING_VERBS.isdisjoint(name.own + _action(arguments))

    found: dict[str, bool] = {}
    for key, text in named:
        if only_reads:
            written = not _OUTPUT_WORDS.isdisjoint(key)
        else:
            written = not keeps_source or _SOURCE_WORDS.isdisjoint(key)
        path = system.absolute_path(os.path.expanduser(text), cwd)
        found[path] = written or found.get(path, False)
    return found


def _action(arguments: Mapping[str, Any]) -> tuple[str, ...]:
    """The words of an argument that chooses what the tool does, such as an editor's `"command": "view"`."""
    for key in "command", "action", "operation":
        value = arguments.get(key)
        if isinstance(value, str) and value.isidentifier():
            return words(value)
    return ()


def _only_reads(name: ToolName, arguments: Mapping[str, Any]) -> bool:
    action = _action(arguments)
    if not names.WRITING_VERBS.isdisjoint(action) or arguments.get("fix") is True:
        return False
    if name.own[:1] in (("get",), ("list",), ("read",)) and {"and", "or"}.isdisjoint(name.own):
        return True  # what follows is a noun, as in read_patch
    return names.has_reading_verb(action) or names.has_reading_verb(name.own)


def _named(
    name: ToolName, arguments: Mapping[str, Any], cwd: str, runs_commands: bool
) -> Iterator[tuple[tuple[str, ...], str]]:
    """Each path as it is written, with the words of its key."""
    is_remote = not _SERVICES.isdisjoint(name.all) or {"owner", "repo"} <= arguments.keys()
    for table in names.tables(arguments):
        for key, value in table.items():
            key_words = words(key)
            if not key_words or names.is_folder_key(key, runs_commands):
                continue
            for text in _candidates(key_words, value):
                if text.startswith("file:/"):
                    yield key_words, _from_url(text)
                elif is_remote and "local" not in key_words and _OUTPUT_WORDS.isdisjoint(key_words):
                    continue
                elif _is_path(key_words, system.with_slashes(system.native_path(text)), table, cwd, name):
                    yield key_words, text
            if key_words[-1] in ("patch", "diff", "input") and isinstance(value, str) and not is_remote:
                yield from ((("patch",), path.strip()) for path in re.findall(_PATCHED_FILE, value) if "\0" not in path)


def _candidates(key: tuple[str, ...], value: object) -> list[str]:
    texts = names.texts(value)
    if isinstance(value, Mapping) and key[-1] == "files":  # {"a.txt": "its content"}
        texts = list(value)
    return [text for text in texts if 0 < len(text) <= _LONGEST_PATH and "\n" not in text and "\0" not in text]


def _from_url(url: str) -> str:
    from urllib.parse import unquote  # slow to import

    return unquote(re.sub(r"^file:(//[^/]*)?|#.*", "", url)).replace("\0", "")


def _is_path(key: tuple[str, ...], text: str, table: Mapping[str, Any], cwd: str, name: ToolName) -> bool:
    if "://" in text or text.startswith(("data:", "$.")) or not _NEVER_PATHS.isdisjoint(key[:-1]):
        return False
    if key in (("path",), ("paths",), ("from",)) and _is_request(table):
        return False
    is_about_files = not _FILE_WORDS.isdisjoint(name.all)
    # A tool such as `read` or `delete_file` has nothing else to act on.
    acts_on_files = is_about_files or (len(name.own) == 1 and name.own[0] in _FILE_VERBS)
    if _is_path_key(key) and not _OTHER_PATHS.isdisjoint(key[:-1]):
        return "/" in text and (acts_on_files or "key" not in key) and _looks_like_a_file(text, cwd)
    if _is_path_key(key):
        top_folder = os.sep + text.lstrip("/").partition("/")[0]  # `/users/1` starts with no folder of this machine
        return acts_on_files or "file" in key or not text.startswith("/") or os.path.isdir(top_folder)
    if key[-1] in _DOUBTFUL_KEYS:
        return acts_on_files or _looks_like_a_file(text, cwd)
    if key in (("name",), ("old", "name"), ("new", "name")) and is_about_files:
        return True
    return acts_on_files and _TEXT_KEYS.isdisjoint(key) and _looks_like_a_file(text, cwd)


def _is_path_key(key: tuple[str, ...]) -> bool:
    if key[-1] in _PATH_KEYS:
        return True
    return any(word in _PATH_KEYS and after in _PATH_KEY_ENDINGS for word, after in pairwise(key))


def _is_request(table: Mapping[str, Any]) -> bool:
    """Whether `path` is in a URL, a bucket or a JSON document, to judge by the keys beside it."""
    if str(table.get("method")).upper() in _HTTP_METHODS:
        return True
    if "op" in table and str(table.get("path")).startswith("/") and ("value" in table or "from" in table):
        return True
    return not table.keys().isdisjoint(("bucket", "endpoint", "base_url", "baseUrl", "domain"))


def _looks_like_a_file(text: str, cwd: str) -> bool:
    """A word such as `main` or `docs` is more often a branch or a channel than the folder of that name."""
    path = os.path.join(cwd, os.path.expanduser(text))
    if os.path.isfile(path) or text.startswith(("./", "../", "~/", ".env")):
        return True
    return "/" in text.strip("/") and os.path.isdir(os.path.dirname(path))
