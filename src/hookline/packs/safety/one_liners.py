"""Deleting a folder, emptying a database or reading a secret, in the program text of `python -c` and the like."""

from __future__ import annotations

import re
from collections.abc import Iterator

from hookline import Event
from hookline.packs.safety import databases, deletes, folders, places, secrets, sql
from hookline.packs.safety.judges import any_command
from hookline.shell import Command, files

# The calls that delete a whole folder in Python, Node, Perl and Ruby. In Node, Deno, R and Julia they say `recursive`.
DELETE_CALL = (
    r"\b(?:rmtree|remove_tree|rm_rf|rm_r|remove_dir|remove_entry(?:_secure)?|removeSync|emptyDirSync|rimraf(?:\.sync|Sync)?"
    r"|(?:rm|rmdir|remove|unlink)(?:Sync)?(?=\([^;\n]{0,300}recursive))\b[( ]\s*(?P<rest>[^;\n]{1,300})"
)
# The calls that read a file. pathlib's come after the path.
READ_CALL = r"\b(?:open|read(?:Text)?File(?:Sync)?|File\.read)\(\s*(?P<rest>[^;\n]{1,300})"
PATH_THEN_READ = r"\b(?P<rest>(?:pathlib\.)?Path\b[^;\n]{1,300}?)\.read_(?:text|bytes)\("
WRITE_MODE = r"""[^;\n]*?, ?(mode ?= ?)?['"][wax]b?['"]"""
# Ways to write a folder, with the path that each stands for.
KNOWN_FOLDERS = {
    r"(?:pathlib\.)?Path\.home\(\)|(?:os|require\(['\"](?:node:)?os['\"]\))\.homedir\(\)|\bhomedir\(\)|Dir\.home": "~",
    r"os\.environ\[['\"]HOME['\"]\]|os\.(?:getenv|environ\.get)\(['\"]HOME['\"]\)|process\.env\.HOME": "~",
    r"\$ENV\{['\"]?HOME['\"]?\}|ENV\[['\"]HOME['\"]\]": "~",
    r"os\.getcwd\(\)|(?:pathlib\.)?Path\.cwd\(\)|process\.cwd\(\)|Dir\.pwd": ".",
}
# These calls only join or convert the paths that they are given.
PATH_CALL = r"(?:[\w.]*\.)?(?:expanduser|expand_path|abspath|realpath|resolve|join|Path|str|glob)\(\s*"
STRING = r"""r?(?P<quote>['"`])(?P<text>[^'"`{}$]*)(?P=quote)"""
# A call that sends SQL which is written out, in a database driver or an ORM.
SQL_CALL = (
    r"(?s)(?:\.|->|::)\$?(?:execute\w*|exec|query|run|raw|sql|do|statement)\(\s*(?:text\()?f?"
    r"""(?P<quote>"{3}|'{3}|['"`])(?P<text>.*?)(?P=quote)(?!\s*[+.])"""
)
# `exec` and `run` also start programs, and one program has the name of an SQL verb.
SHELL_COMMAND = r"truncate\s+-|update-"
# The calls that empty a table or a database in Django, SQLAlchemy, Rails, Laravel, Prisma, MongoDB and Redis.
EMPTYING_CALL = (
    r"\.objects\.all\(\)\.delete\(|\.drop_all\(|\b[A-Z]\w*(?:\.all)?\.(?:delete|destroy)_all\b|::truncate\(|"
    r"\.(?:deleteMany|delete_many)\(\s*(?:\{\s*\}\s*)?\)|\.(?:dropDatabase|drop_database|flushall|flushdb)\("
)
# The argument that names the database, as in `sqlite3.connect("shop.db")`.
CONNECT_CALL = r"""\b(?:connect|create_engine|Database|DatabaseSync)\(\s*['"]([^'"]*)['"]"""


@any_command
def empties_database(command: Command, event: Event) -> bool:
    code = _program_text(command)
    names = re.findall(CONNECT_CALL, code)
    if "duckdb.connect()" in code:  # it is in memory
        names.append(":memory:")
    if names and all(_is_throwaway_database(name, command, event) for name in names):
        return False
    statements = [call["text"] for call in _calls(SQL_CALL, code) if not re.match(SHELL_COMMAND, call["text"])]
    if not any(_calls(EMPTYING_CALL, code)) and not any(sql.losses(";\n".join(statements))):
        return False
    return not databases.is_throwaway(command, event)


def _program_text(command: Command) -> str:
    """A framework's console gets its code as an argument, as in `rails runner CODE`."""
    return command.source or "\n".join(command.argv[1:])


def _is_throwaway_database(name: str, command: Command, event: Event) -> bool:
    """It is judged as it would be if a client's arguments named it."""
    if "://" in name:
        argv = (command.program, "--url", name)
    else:
        argv = ("sqlite3", "--", name)
    return databases.is_throwaway(command._replace(argv=argv), event)


def _calls(regex: str, code: str) -> Iterator[re.Match[str]]:
    return (call for call in re.finditer(regex, code) if not _is_text(code[: call.start()]))


@any_command
def deletes_lasting_folder(command: Command, event: Event) -> bool:
    for call in _calls(DELETE_CALL, command.source):
        word = _path_at_start(call["rest"], command.source)
        if not word:
            continue
        for path, _ in deletes.paths_of([word], command, event):
            if deletes.describe_if_protected(path, event) or folders.is_worth_keeping(path, command, event):
                return True
    return False


@any_command
def reads_secret_file(command: Command, event: Event) -> bool:
    """For a path that is built from parts. `safety.secrets` sees one that is written out in the call."""
    for call in *_calls(READ_CALL, command.source), *_calls(PATH_THEN_READ, command.source):
        word = _path_at_start(call["rest"], command.source)
        if not word or re.match(WRITE_MODE, call["rest"]):
            continue
        paths = files(Command(("cat", "--", word), command.cwd)).reads
        if any(
            path not in event.reads and secrets.SECRETS.match(path) and secrets.holds_secrets(path) for path in paths
        ):
            return True
    return False


def _is_text(before: str) -> bool:
    """Whether what follows this much of the program is in a string or a comment."""
    if before.count('"""') % 2 or before.count("'''") % 2:
        return True
    line = re.sub(r"""'[^']*'|"[^"]*\"""", "", before.rpartition("\n")[2])
    return any(mark in line for mark in ("'", '"', "#", "//"))


def _path_at_start(code: str, source: str) -> str | None:
    """The path that the code starts with, if it is written out there or in the one assignment of a variable."""
    variable = re.match(r"(\$?\w+)\s*(?:[,)]|$)", code)
    if variable:
        values = re.findall(rf"(?<![\w.]){re.escape(variable[1])}\s*=\s*([^;\n]+)", source)
        if len(values) != 1:
            return None
        code = values[0]
    for regex, folder in KNOWN_FOLDERS.items():
        code = re.sub(regex, f"'{folder}'", code)
    separator = r"\)*\s*[/+]\s*"
    if re.match(rf"(?:{PATH_CALL})*[\w.]*(?:join|resolve|Path)\(", code):
        separator = r"\)*\s*[/+,]\s*"
    parts = []
    while True:
        found = re.match(rf"(?:{PATH_CALL})*{STRING}(?P<more>{separator})?", code)
        if not found:
            return None
        parts.append(found["text"])
        code = code[found.end() :]
        if not found["more"] or re.match(r"\{|\w+\s*=", code):  # the call's options follow
            return re.sub("^~(?=/|$)", lambda _: places.home(), "/".join(parts))
