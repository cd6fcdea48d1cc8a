"""`safety.files`: a recursive delete in the program text of `python -c`, `node -e` and the like."""

from __future__ import annotations

import os
import re

from hookline import Event
from hookline.packs.safety import deletes, folders, places
from hookline.packs.safety.judges import any_command
from hookline.shell import Command

# The calls that delete a whole folder in Python, Node, Perl and Ruby. Node's `rm` does so with `recursive`.
DELETE_CALL = (
    r"\b(?:rmtree|remove_tree|rm_rf|rm_r|remove_dir|remove_entry(?:_secure)?|removeSync|emptyDirSync|rimraf(?:\.sync|Sync)?"
    r"|(?:rm|rmdir)(?:Sync)?(?=\([^;\n]{0,300}recursive))\b[( ]\s*(?P<rest>[^;\n]{1,300})"
)
# Ways to write a folder, with the path that each stands for.
KNOWN_FOLDERS = {
    r"(?:pathlib\.)?Path\.home\(\)|(?:os|require\(['\"](?:node:)?os['\"]\))\.homedir\(\)|Dir\.home": "~",
    r"os\.environ\[['\"]HOME['\"]\]|os\.(?:getenv|environ\.get)\(['\"]HOME['\"]\)|process\.env\.HOME": "~",
    r"\$ENV\{['\"]?HOME['\"]?\}|ENV\[['\"]HOME['\"]\]": "~",
    r"os\.getcwd\(\)|(?:pathlib\.)?Path\.cwd\(\)|process\.cwd\(\)|Dir\.pwd": ".",
}
# These calls only join or convert the paths that they are given.
PATH_CALL = r"(?:[\w.]*\.)?(?:expanduser|expand_path|abspath|realpath|resolve|join|Path|str|glob)\(\s*"
STRING = r"""r?(?P<quote>['"`])(?P<text>[^'"`{}$]*)(?P=quote)"""


@any_command
def deletes_lasting_folder(command: Command, event: Event) -> bool:
    for call in re.finditer(DELETE_CALL, command.source):
        if _is_text(command.source[: call.start()]):
            continue
        word = _path_at_start(call["rest"], command.source)
        if not word:
            continue
        for path, _ in deletes.paths_of([word], command, event):
            if deletes.describe_if_protected(path, event) or folders.is_worth_keeping(path, command, event):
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
            return re.sub("^~(?=/|$)", lambda _: places.home(), os.sep.join(parts))
