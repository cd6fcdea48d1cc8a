"""Guesses what a task of just, Task, mise or Deno runs. Their files have templates and conditions that are not read."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeAlias

from hookline.base.errors import HooklineError
from hookline.shell.bash.expand import with_arguments
from hookline.shell.bash.flow import subshell
from hookline.shell.bash.guesses import guess, guess_from_arguments
from hookline.shell.bash.placeholders import UNKNOWN_TEXT
from hookline.shell.bash.programs.workspaces import folders_upward
from hookline.shell.bash.scripts import load_file, run_in_new_shell, with_step_limit
from hookline.shell.bash.state import Context, State
from hookline.shell.model import program_name

_Tasks: TypeAlias = dict[str, tuple[list[str], list[str]]]
"""For each task, the names of those that it depends on, and its shell lines."""
_MISE_SCRIPT_FOLDERS = ("mise-tasks", ".mise-tasks", ".mise/tasks", "mise/tasks", ".config/mise/tasks")


def guess_tasks(state: State, argv: list[str], context: Context, index: int) -> None:
    context.print_unknown()
    guess_from_arguments(state, argv, context, index)
    if not {"--list", "--dry-run", "--dry", "--show", "--summary", "--help"}.isdisjoint(argv):
        return
    program = program_name(argv[0])
    names = [word for word in argv[1:] if not word.startswith("-")]
    if program == "deno" and names[:1] != ["task"]:
        return
    follow = partial(_follow, state, program, names, context.replace(stdout=None), index)
    guess(state, index, partial(with_step_limit, state, index, follow))


def _follow(state: State, program: str, names: list[str], context: Context, index: int) -> None:
    tasks = _nearest_tasks(state, program)
    if not names and program == "just":
        names = list(tasks)[:1]
    pending = names or ["default"]
    for name in pending:  # The list grows as it is walked.
        needs, lines = tasks.get(name, ([], []))
        pending += [each for each in dict.fromkeys(needs) if each not in pending]
        if program == "mise" and name not in tasks and name != "run":
            lines = _mise_scripts(state, name)
        for line in lines:
            text = re.sub(r"\{\{.*?}}", UNKNOWN_TEXT, line)
            state.texts.append(text)
            subshell(state, partial(run_in_new_shell, state, text, (program, name), context, index))


def _nearest_tasks(state: State, program: str) -> _Tasks:
    """Go up to the program's nearest file, and give its tasks."""
    file_names, parse = _FILES[program]
    for folder in folders_upward(state):
        for name in file_names:
            text = load_file(state, posixpath.join(folder, name))
            if text is None:
                continue
            state.change_folder(folder)
            try:
                return parse(text.lstrip("\ufeff").replace("\r\n", "\n"))
            except (HooklineError, ValueError, TypeError, AttributeError):  # The program would refuse the file too.
                return {}
    return {}


def _mise_scripts(state: State, name: str) -> list[str]:
    """A task of mise may also be a script: `db:reset` is `mise-tasks/db/reset`."""
    paths = [state.path(f"{folder}/{name.replace(':', '/')}") for folder in _MISE_SCRIPT_FOLDERS]
    return [with_arguments("", [path]) for path in paths if path and load_file(state, path)]


def _just(text: str) -> _Tasks:
    tasks: _Tasks = {}
    for name, needs, body in re.findall(r"(?m)^@?([\w-]+)[^:\n]*:(?!=)(.*)((?:\n(?:[ \t].*)?$)*)", text):
        tasks[name] = re.findall(r"[\w-]+", needs.partition("#")[0]), [re.sub(r"(?m)^[ \t]+[@-]*", "", body)]
    for alias, name in re.findall(r"(?m)^alias +([\w-]+) *:= *([\w-]+)", text):
        tasks[alias] = [name], []
    return tasks


def _taskfile(text: str) -> _Tasks:
    """Any line or list item in a task's block may be a command, or the name of another task."""
    section = re.search(r"(?ms)^tasks:[^\n]*\n(?:\s*#[^\n]*\n|\n)*( +)(.*?)(?=^\w|\Z)", text)
    if not section:
        return {}
    indent, rest = section.groups()
    tasks: _Tasks = {}
    for block in re.split(rf"\n{indent}(?=[^\s#])", rest):
        name, *body = re.split(r":(?=\s|$)", block, maxsplit=1)
        items = re.findall(r"(?m)^\s*(?:- +)?(?:(?:cmd|task|deps|defer): *)?(.+)", "".join(body))
        lines = [re.sub(r"""^(['"])(.*)\1$""", r"\2", item) for item in items if not re.match(r"\w+:( |$)", item)]
        needs = [word for line in lines if " " not in line or line[0] == "[" for word in re.findall(r"[\w:-]+", line)]
        tasks[name.strip("'\"")] = needs, lines
    return tasks


def _mise(text: str) -> _Tasks:
    import tomllib  # It is slow to import, and only mise needs it.

    return _from_table(tomllib.loads(text).get("tasks", {}), "depends", "run")


def _deno(text: str) -> _Tasks:
    from hookline.base import jsonc

    return _from_table(jsonc.parse(text).root.value.get("tasks", {}), "dependencies", "command")


def _from_table(table: dict[str, Any], needs_key: str, lines_key: str) -> _Tasks:
    tasks: _Tasks = {}
    for name, task in table.items():
        if isinstance(task, dict):
            tasks[name] = _strings(task.get(needs_key, [])), _strings(task.get(lines_key, []))
        else:
            tasks[name] = [], _strings(task)
    return tasks


def _strings(value: str | list[object]) -> list[str]:
    if isinstance(value, str):
        return [value]
    return [item for item in value if isinstance(item, str)]


_FILES: dict[str, tuple[Sequence[str], Callable[[str], _Tasks]]] = {
    "just": (("justfile", "Justfile", ".justfile"), _just),
    "task": (("Taskfile.yml", "Taskfile.yaml", "taskfile.yml", "taskfile.yaml"), _taskfile),
    "mise": (("mise.toml", ".mise.toml", ".config/mise.toml"), _mise),
    "deno": (("deno.json", "deno.jsonc"), _deno),
}
