"""Follows the scripts of a package.json."""

from __future__ import annotations

from collections.abc import Callable
from fnmatch import fnmatchcase
from functools import partial

from hookline.shell.bash.expand import with_arguments
from hookline.shell.bash.flow import follow_call, launch_through, subshell
from hookline.shell.bash.guesses import guess
from hookline.shell.bash.placeholders import MARK
from hookline.shell.bash.programs import workspaces
from hookline.shell.bash.scope import CWD
from hookline.shell.bash.scripts import run_in_new_shell, with_step_limit
from hookline.shell.bash.state import Context, State
from hookline.shell.model import program_name
from hookline.shell.options import Arguments, split_arguments

# The scripts that npm runs without `run`.
_NPM_SHORTHANDS = {"test": "test", "t": "test", "tst": "test", "start": "start", "stop": "stop", "restart": "restart"}
# pnpm, yarn and bun run any script without `run`, unless its name is one of their own commands.
_OWN_COMMANDS = ("install", "i", "add", "remove", "update", "publish", "why", "list", "ls", "info", "init", "link")
# The scripts that a package manager's own command runs.
_LIFECYCLE_SCRIPTS = {
    "version": "preversion version postversion",
    "publish": "prepublishOnly prepack prepare postpack publish postpublish",
    "pack": "prepack prepare postpack",
    **dict.fromkeys(("install", "i", "ci"), "preinstall install postinstall prepare"),
}
_ALL_PACKAGES = ("-r", "--recursive", "--workspaces", "--ws")


def run_package_script(state: State, argv: list[str], context: Context, index: int) -> None:
    """Follow `npm run NAME`, or the same with pnpm, yarn or bun."""
    program = program_name(argv[0])
    context.print_unknown()
    argv = ["--workspaces" if word == "-ws" else word for word in argv]
    given = split_arguments(program, argv)
    for folder in given.values("-C", "--prefix", "--dir", "--cwd"):
        state.change_folder(state.path(folder))
    if program == "bun" and given.has("-e", "--eval"):
        launch_through(state, (program,), ["node", *argv[1:]], context)
        return
    if program == "yarn" and given.operands[:1] in (("workspace",), ("workspaces",)):
        _run_yarn_workspaces(state, argv, context, index)
        return
    _guess_lifecycle_scripts(state, program, given, context, index)
    name, script_arguments = _script_and_operands(program, given)
    if not name or (given.has("--help") and program == "npm"):
        return
    own = given
    if program != "npm":  # npm keeps the flags before `--` for itself. The others pass on all that follows the name.
        position = argv.index(name, 1)
        own = split_arguments(program, argv[:position])
        script_arguments = [word for word in argv[position + 1 :] if word != "--"]

    run = partial(_run_named, state, argv, name, script_arguments, context, index)
    filters = own.values("-w", "--workspace", "-F", "--filter", "--filter-prod")
    if filters or own.has(*_ALL_PACKAGES):
        _in_packages(state, filters, run, index)
        return
    if program == "pnpm" and own.has("-w", "--workspace-root"):
        state.change_folder(workspaces.root_and_globs(state)[0])
    run()


def _guess_lifecycle_scripts(state: State, program: str, given: Arguments, context: Context, index: int) -> None:
    """As when `npm version patch` runs a `postversion` that pushes. A setting can switch these scripts off."""
    action, *rest = given.operands or ("",)
    if action not in _LIFECYCLE_SCRIPTS or given.has("--ignore-scripts", "-g", "--global", "-h", "--help"):
        return
    if bool(rest) != (action == "version"):  # `npm install NAME` runs none, and `npm version` only prints.
        return

    def follow() -> None:
        scripts = _nearest_scripts(state) or {}
        for name in _LIFECYCLE_SCRIPTS[action].split():
            _run_script(state, (program, "run", name), scripts.get(name), [], context, index)

    guess(state, index, follow)


def _run_named(state: State, argv: list[str], name: str, words: list[str], context: Context, index: int) -> None:
    """Follow the script `name` of the package that the current folder is in."""
    program = program_name(argv[0])
    scripts = _nearest_scripts(state)
    if scripts is None:
        state.mark_unread(index)
        scripts = {}
    if name in scripts:
        for key, arguments in ((f"pre{name}", []), (name, words), (f"post{name}", [])):
            _run_script(state, (program, "run", key), scripts.get(key), arguments, context, index)
    elif program != "npm":  # The others fall back on a program of that name.
        position = argv.index(name, 1)
        launch_through(state, tuple(argv[:position]), argv[position:], context)


def _in_packages(state: State, filters: list[str], run: Callable[[], None], index: int) -> None:
    """Follow `run` in each package that the filters select. If that is not known, it is a guess in each package."""
    folders, is_exact = workspaces.selected(state, filters)

    def run_in(folder: str | None) -> None:
        state.change_folder(folder)
        run()

    def run_in_each() -> None:
        for folder in folders:
            subshell(state, partial(run_in, folder))

    if not folders:
        subshell(state, partial(run_in, None))
    elif is_exact:
        run_in_each()
    else:
        guess(state, index, run_in_each)


def _run_yarn_workspaces(state: State, argv: list[str], context: Context, index: int) -> None:
    """`yarn workspace NAME …`, `yarn workspaces run …` or `yarn workspaces foreach …`."""
    given = split_arguments("yarn", argv, ("--include", "--exclude", "--from", "-j", "--jobs"))
    kind, *operands = given.operands
    filters = given.values("--include")
    if kind == "workspace":
        filters, operands = operands[:1], operands[1:]
    elif operands[:1] == ["foreach"]:
        operands = operands[1:]
    if operands:
        command = ["yarn", *argv[argv.index(operands[0], 2) :]]
        _in_packages(state, filters, partial(launch_through, state, ("yarn", kind), command, context), index)


def run_workspace_tasks(state: State, argv: list[str], context: Context, index: int) -> None:
    """Follow turbo, lerna or nx, which run the scripts of a name in some or all packages."""
    program = program_name(argv[0])
    context.print_unknown()
    given = split_arguments(program, argv, ("-F", "--filter", "--scope", "-p", "--projects", "-t", "--target"))
    if given.has("-h", "--help", "--dry", "--dry-run"):
        return
    filters = given.values("-F", "--filter", "--scope", "-p", "--projects")
    tasks = [word for word in given.operands if word != "run"]
    if program == "lerna" and len(tasks) > 1 and tasks[0] == "exec":
        command = argv[argv.index(tasks[1]) :]
        _in_packages(state, filters, partial(launch_through, state, (program, "exec"), command, context), index)
        return
    if program == "nx":
        tasks, filters = _nx_tasks(given, filters)
    for task in tasks:
        package, _, name = task.rpartition("#")  # turbo's `web#build`
        run = partial(_run_named, state, ["npm"], name, [], context, index)
        _in_packages(state, [package] if package else filters, run, index)


def _nx_tasks(given: Arguments, filters: list[str]) -> tuple[list[str], list[str]]:
    """The tasks and the packages in `nx run-many -t TASK`, `nx run PACKAGE:TASK` or `nx TASK PACKAGE`."""
    targets = given.values("-t", "--target", "--targets")
    if targets:
        return ",".join(targets).split(","), [name for each in filters for name in each.split(",")]
    if len(given.operands) > 1 and given.operands[0] == "run":
        package, _, task = given.operands[1].partition(":")
        return [task], [package]
    return list(given.operands[:1]), list(given.operands[1:2])


def _script_and_operands(program: str, given: Arguments) -> tuple[str, list[str]]:
    """The name of the script that is asked for, which is empty if there is none, and the operands after it."""
    name, *rest = given.operands or ("",)
    if name in ("run", "run-script", "rum", "urn") and rest:
        return rest[0], rest[1:]
    if program == "npm":
        return _NPM_SHORTHANDS.get(name, ""), rest
    if name in _OWN_COMMANDS:
        return "", []
    return name, rest


def _run_script(
    state: State, step: tuple[str, str, str], text: object, words: list[str], context: Context, index: int
) -> None:
    """Follow one script, if it is there. `step` is its entry in `via`, which ends with its name."""
    if not isinstance(text, str):
        return
    name = step[-1]
    state.texts.append(text)
    line = with_arguments(text.replace(MARK, ""), words)
    run = partial(run_in_new_shell, state, line, step, context, index)
    with_step_limit(state, index, partial(follow_call, state, (state.scope.text(CWD), name), [name], run))


def run_matching_scripts(state: State, argv: list[str], context: Context, index: int) -> None:
    """Follow `run-s` or the like. Each operand is a script's name or a glob on names, with any arguments after it."""
    scripts = _nearest_scripts(state)
    if scripts is None:
        state.mark_unread(index)
        return
    if "--" in argv:
        argv = argv[: argv.index("--")]
    given = split_arguments(program_name(argv[0]), argv)
    if given.has("-h", "--help"):
        return
    for task in given.operands:
        glob, *rest = task.split() or [""]
        for name in scripts:
            if _name_matches(name, glob):
                subshell(state, partial(run_package_script, state, ["npm", "run", name, *rest], context, index))


def _name_matches(name: str, glob: str) -> bool:
    """`**` can match a colon, but `*` cannot."""
    return fnmatchcase(name, glob) and ("**" in glob or name.count(":") == glob.count(":"))


def _nearest_scripts(state: State) -> dict[str, object] | None:
    """Go up to the nearest package.json, as npm does, and give its scripts. None if they cannot be read."""
    if not state.scope.text(CWD):
        return None
    for folder in workspaces.folders_upward(state):
        try:
            content = workspaces.manifest(state, folder)
            if content is not None:
                state.change_folder(folder)
                return dict(content.get("scripts", {}))
        except (ValueError, TypeError):
            return None
    return {}
