"""Copilot lets a hook's allow override `--deny-tool` and `--deny-url`, and tells the hook of neither.

So they are read from its command line. If one may cover a call, the allow is left out, and Copilot decides.
"""

import re
from collections.abc import Iterator

from hookline.base import system
from hookline.base.system.processes import command_lines_with
from hookline.model.event import Event

_OPTIONS = ("--deny-tool", "--deny-url")
_SHELL_PATTERN = re.compile(r"shell\(([\w.-]+)(?:[ :][^()]*)?\)")


def may_deny(call: Event) -> bool:
    """A warm worker is no child of the agent, so this looks at every process that works in the project."""
    for folder, arguments in command_lines_with("--deny-"):
        is_here = system.is_inside(folder, call.project_dir) or system.is_inside(folder, call.work_dir or call.cwd)
        if is_here and any(_may_cover(pattern, call) for pattern in _patterns(arguments)):
            return True
    return False


def _patterns(arguments: list[str]) -> Iterator[str]:
    """Each of the options takes all the words up to the next option."""
    option = ""
    for word in arguments:
        if word.startswith("-"):
            option, _, word = word.partition("=")
        if word and option in _OPTIONS:
            yield word


def _may_cover(pattern: str, call: Event) -> bool:
    """Only a pattern for one program, such as `shell(git push)`, is known to leave other calls alone."""
    for_program = _SHELL_PATTERN.fullmatch(pattern)
    if not for_program:
        return True
    texts = [call.command, *(command.program for command in call.commands)]
    return any(for_program[1].lower() in text.lower() for text in texts)
