"""Whether a name in a line means the usual program, in the shell that the agent starts."""

import glob
import os
import re
import shlex
import shutil
from collections.abc import Mapping
from contextlib import suppress

from hookline import is_inside
from hookline.packs.readonly.refusal import NotApproved

_START_UP_FILES = (".bashrc", ".bash_aliases", ".bash_profile", ".profile", ".zshenv", ".zprofile", ".zshrc")
_SUFFIXES = ("", ".exe", ".cmd", ".bat")
# Each of these changes what a program does with the same words.
_VARIABLES = {
    "cd": "CDPATH",
    "gh": "GH_DEBUG",
    "python3": "PYTHONPATH",
    "rg": "RIPGREP_CONFIG_PATH",
    **dict.fromkeys(("grep", "egrep", "fgrep"), "GREP_OPTIONS"),
}
# With these, `cd` to a folder that is not there may lead to another one.
_CD_GUESSES = re.compile(r"(?i)cdable_?vars|cdspell|cdpath\+?=|zoxide.*--cmd[ =]cd")
_SYSTEM_PYTHONS = ("/usr/bin/python3", "/bin/python3", "/usr/local/bin/python3", "/opt/homebrew/bin/python3")
_PYTHON_MODULE = re.compile(r"(?i).*\.(py[cwd]?|so)|org")  # up to 3.11, Python looks for Jython's package `org`


class Surroundings:
    def __init__(self, environment: Mapping[str, str], project: str) -> None:
        self.environment, self.project = environment, project
        self.start_up_text = _start_up_text(environment)

    def check_name(self, name: str, cwd: str) -> None:
        word = re.escape(name)
        function = rf"(?m)(^|[\s;])(function\s+{word}[\s({{]|{word}\s*\(\s*\))"
        if f"BASH_FUNC_{name}%%" in self.environment or re.search(function, self.start_up_text):
            raise NotApproved(f"`{name}` is a function in your shell")
        variable = _VARIABLES.get(name)
        if variable and (self.environment.get(variable) or f"{variable}=" in self.start_up_text):
            raise NotApproved(f"{variable} is set, which changes what `{name}` does")
        if name == "cd" and _CD_GUESSES.search(self.start_up_text):
            raise NotApproved("your shell lets `cd` guess the folder")
        for entry in self.environment.get("PATH", "").split(os.pathsep):
            folder = os.path.join(cwd, entry)
            is_in_project = not os.path.isabs(entry) or is_inside(os.path.realpath(folder), self.project)
            if is_in_project and any(os.path.isfile(os.path.join(folder, name + suffix)) for suffix in _SUFFIXES):
                raise NotApproved(f"the PATH has a `{name}` of the project's, in {folder}")

    def check_python(self, cwd: str) -> None:
        """`python3 -m` imports from the current folder first. A shim or a virtualenv can load a project's code too."""
        if shutil.which("python3", path=self.environment.get("PATH", "")) not in _SYSTEM_PYTHONS:
            raise NotApproved("`python3` is not the system's")
        for name in os.listdir(cwd) if os.path.isdir(cwd) else ():
            if _PYTHON_MODULE.fullmatch(name) or glob.glob("__init__.*", root_dir=os.path.join(cwd, name)):
                raise NotApproved(f"Python could import {name} from the current folder")

    def alias_options(self, name: str) -> list[list[str]]:
        """The options that each alias of this name adds, as in `ls='ls --color=auto'`. Any other alias is refused."""
        added = []
        for line in re.findall(rf"\balias\s(?:.*\s)?['\"]?{re.escape(name)}['\"]?=.*", self.start_up_text):
            value = re.search(rf"""\s{re.escape(name)}=(['"]){re.escape(name)}((?: +-[\w=-]+)*)\1(\s|;|$)""", line)
            if not value:
                raise NotApproved(f"`{name}` is an alias in your shell")
            added.append(shlex.split(value[2]))
        return added


def _start_up_text(environment: Mapping[str, str]) -> str:
    """The usual start-up files, without their comments. The files that they load are not followed."""
    home = os.path.expanduser("~")
    files = [
        os.path.join(folder, name) for folder in {home, environment.get("ZDOTDIR", home)} for name in _START_UP_FILES
    ]
    lines: list[str] = []
    for file in (*files, environment.get("BASH_ENV", "")):
        with suppress(OSError), open(file, encoding="utf-8-sig", errors="replace") as text:
            lines += (line for line in text if not line.lstrip().startswith("#"))
            lines.append("\n")
    return "".join(lines)
