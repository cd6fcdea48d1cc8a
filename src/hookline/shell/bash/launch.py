"""Records a program, and then follows whatever that program would run."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from hookline.base.shells import SHELLS
from hookline.shell.bash.flow import launch_through, subshell
from hookline.shell.bash.output import print_output
from hookline.shell.bash.placeholders import MARK
from hookline.shell.bash.state import Context, State
from hookline.shell.git import applies_patch
from hookline.shell.model import OR_SCRIPT, WRITTEN_AS, Glob, Inside, program_name
from hookline.shell.options import before_subcommand
from hookline.shell.wrappers import first_possible_command, is_known, may_wrap, unwrap

_INTERPRETERS = {"python", "pypy", "node", "nodejs", "perl", "ruby", "php", "fish", "tsx", "ts-node"}
_INTERPRETERS |= {"lua", "luajit", "Rscript", "julia"}
_SOURCE_SUFFIXES = (".py", ".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx")
_VERSION_CHARACTERS = "0123456789."  # As in `python3.12`.
_BUILTINS_THAT_RUN_TEXT = ("eval", "trap", "source", ".")
_FIND_ACTIONS = ("-exec", "-execdir", "-ok", "-okdir")
# The programs that `programs.spellings` knows of. Of git's commands, only `subtree` is there.
_WITH_OTHER_SPELLINGS = {"hub", "git-push", "flyctl", "vc", "kubecolor", "docker", "docker-compose", "helm", "pulumi"}
_WITH_OTHER_SPELLINGS |= {"gcloud", "npm", "pnpm", "yarn", "bun", "k", "tf"}
# An alias cannot replace one of git's own commands, so git's config need not be read for these.
_GIT_COMMANDS = frozenset(
    """add am apply archive bisect blame branch cat-file check-ignore checkout cherry cherry-pick clean clone commit
    config count-objects describe diff diff-tree fetch for-each-ref format-patch fsck gc grep hash-object help init log
    ls-files ls-remote ls-tree merge merge-base merge-tree mv notes pull push range-diff rebase reflog remote reset
    restore rev-list rev-parse revert rm shortlog show show-ref stash status submodule switch symbolic-ref tag
    update-index update-ref version worktree""".split()  # noqa: SIM905
)


def launch(state: State, argv: list[str], context: Context) -> None:
    if argv[0] in (WRITTEN_AS, OR_SCRIPT):
        from hookline.shell.bash.notes import follow_note

        follow_note(state, argv, context)
        return
    index = state.record(argv, context)
    if argv[0].endswith(_SOURCE_SUFFIXES):  # As in `bun src/app.ts` or `uv run tools/x.py`. It is no shell script.
        from hookline.shell.bash.programs.interpreters import run_source_file

        run_source_file(state, "python" if argv[0].endswith(".py") else "node", argv, context, index)
        return
    if "/" in argv[0] or MARK in argv[0]:
        from hookline.shell.bash.scripts import interpreter_of, run_executable

        if run_executable(state, argv, context, index):
            return
        interpreter = interpreter_of(state, argv[0])
        if interpreter:
            from hookline.shell.bash.programs.source_files import follow_file

            follow_file(state, interpreter, [interpreter, *argv], context, index)
    program = program_name(argv[0])
    if program in _WITH_OTHER_SPELLINGS or (program == "git" and "subtree" in argv):
        from hookline.shell.bash.programs.spellings import note_usual_spelling

        note_usual_spelling(state, argv, context, index)
    if context.stdin and applies_patch(program, argv):
        state.commands[index] = state.commands[index]._replace(source=state.placeholders.render(context.stdin))
    call = unwrap(program, argv, state.wrappers)
    if call:
        from hookline.shell.bash.wrapped import run_wrapped

        subshell(state, lambda: run_wrapped(state, argv, call, context, index))
    elif program in _FOLLOWERS:
        _FOLLOWERS[program](state, argv, context, index)
    elif program == "node" and argv[1:2] == ["--run"]:
        _package_manager(state, ["npm", "run", *argv[2:]], context, index)
    elif program.rstrip(_VERSION_CHARACTERS) in _INTERPRETERS:
        from hookline.shell.bash.programs.interpreters import run_interpreter

        run_interpreter(state, program.rstrip(_VERSION_CHARACTERS), argv, context, index)
    elif program == "git" and _may_use_alias(argv):
        from hookline.shell.bash.programs.git_aliases import run_alias

        subshell(state, lambda: run_alias(state, argv, context, index))
    elif not _runs_from_path(state, argv, context, index):
        print_output(state, program, argv, context)
        if may_hide_commands(argv):
            from hookline.shell.bash.guesses import guess_from_arguments

            guess_from_arguments(state, argv, context, index)


def _runs_from_path(state: State, argv: list[str], context: Context, index: int) -> bool:
    if is_known(argv[0]) or "/" in argv[0] or MARK in argv[0] or context.elsewhere:
        return False
    from hookline.shell.bash.programs.local_scripts import run_from_path

    return run_from_path(state, argv, context, index)


def may_start_commands(argv: Sequence[str]) -> bool:
    """A quick test. If it is false, there is nothing to follow in the command."""
    program = program_name(argv[0])
    if "/" in argv[0] or program in _FOLLOWERS or program in _BUILTINS_THAT_RUN_TEXT:
        return True
    if program == "git" and _may_use_alias(argv):
        return True
    if program in _WITH_OTHER_SPELLINGS or not is_known(program):
        return True
    return may_wrap(program, argv)


def may_hide_commands(argv: Sequence[str]) -> bool:
    """A quick test. If it is false, there is nothing to guess from the command's arguments."""
    return first_possible_command(program_name(argv[0]), argv) < len(argv)


def _may_use_alias(argv: Sequence[str]) -> bool:
    if len(argv) > 1 and argv[1] in _GIT_COMMANDS:
        return False
    position = len(before_subcommand("git", argv))
    return position < len(argv) and argv[position] not in _GIT_COMMANDS


def _shell(state: State, argv: list[str], context: Context, index: int) -> None:
    from hookline.shell.bash.scripts import run_shell

    run_shell(state, argv, context, index)


def _windows_shell(state: State, argv: list[str], context: Context, index: int) -> None:
    from hookline.shell.bash.scripts import run_in_new_shell
    from hookline.shell.powershell.launchers import as_argument
    from hookline.shell.powershell.statements import to_posix

    program = program_name(argv[0])
    line = " ".join([program, *map(as_argument, argv[1:])])
    if len(argv) == 1 or argv[-1] == "-" or MARK in line:  # The text is its input, or partly unknown.
        _other_shell(state, argv, context, index)
    if context.stdin and program != "wsl" and (len(argv) == 1 or argv[-1] == "-"):
        _run_windows_input(state, program, context, index)
        return
    run_in_new_shell(state, to_posix(line, state.errors), (program,), context, index)


def _run_windows_input(state: State, program: str, context: Context, index: int) -> None:
    from hookline.shell.bash.scripts import run_in_new_shell, translate_script

    text = translate_script(state, context.input_text(), "input.cmd" if program == "cmd" else "input.ps1", ())
    run_in_new_shell(state, text, (program,), context.replace(stdin=None), index)


def _make(state: State, argv: list[str], context: Context, index: int) -> None:
    from hookline.shell.bash.programs.make import run_make

    subshell(state, lambda: run_make(state, argv, context, index))


def _package_manager(state: State, argv: list[str], context: Context, index: int) -> None:
    from hookline.shell.bash.programs.packages import run_package_script

    subshell(state, lambda: run_package_script(state, argv, context, index))


def _script_runner(state: State, argv: list[str], context: Context, index: int) -> None:
    from hookline.shell.bash.programs.packages import run_matching_scripts

    subshell(state, lambda: run_matching_scripts(state, argv, context, index))


def _workspace_runner(state: State, argv: list[str], context: Context, index: int) -> None:
    from hookline.shell.bash.programs.packages import run_workspace_tasks

    subshell(state, lambda: run_workspace_tasks(state, argv, context, index))


def _other_shell(state: State, argv: list[str], context: Context, index: int) -> None:
    """A program whose arguments or input may be command lines, in a form that is not read exactly."""
    from hookline.shell.bash.guesses import guess_from_text

    context.print_unknown()
    for text in " ".join(argv[1:]), context.stdin or "":
        guess_from_text(state, text, context, index)


def _tmux(state: State, argv: list[str], context: Context, index: int) -> None:
    context.print_unknown()
    if any(word.startswith(("send", "run", "respawn")) for word in argv):
        _other_shell(state, argv, context, index)


def _task_runner(state: State, argv: list[str], context: Context, index: int) -> None:
    from hookline.shell.bash.programs.task_files import guess_tasks

    guess_tasks(state, argv, context, index)


def _deno(state: State, argv: list[str], context: Context, index: int) -> None:
    if argv[1:2] != ["eval"] or len(argv) < 3:
        _task_runner(state, argv, context, index)
        return
    from hookline.shell.bash.programs.interpreters import run_interpreter

    run_interpreter(state, "node", [argv[0], "-e", argv[-1]], context, index)


def _with_shell_escapes(state: State, argv: list[str], context: Context, index: int) -> None:
    from hookline.shell.bash.programs.shell_escapes import guess_escapes

    context.print_unknown()
    guess_escapes(state, argv, context, index)


def _awk(state: State, argv: list[str], context: Context, index: int) -> None:
    print_output(state, program_name(argv[0]), argv, context)
    for word in argv[1:]:
        if "system(" in word or "getline" in word or 'sh"' in word:  # as in `print "ls" | "sh"`
            from hookline.shell.bash.programs.shell_escapes import guess_from_awk

            guess_from_awk(state, word, context, index)


def _applescript(state: State, argv: list[str], context: Context, index: int) -> None:
    from hookline.shell.bash.guesses import guess_from_text

    context.print_unknown()
    for text in *argv[1:], context.stdin or "":
        guess_from_text(state, text.partition(" script ")[2], context, index)  # `do shell script` or `do script`


def _run_parts(state: State, argv: list[str], context: Context, index: int) -> None:
    from hookline.shell.bash.programs.local_scripts import guess_found_scripts

    context.print_unknown()
    if "--test" not in argv and "--list" not in argv:
        listing = state.commands[index]._replace(argv=("ls", *state.render(argv[-1:])))
        guess_found_scripts(state, ["{}"], "{}", [listing], context, index)


def _fd(state: State, argv: list[str], context: Context, index: int) -> None:
    """`fd … -x COMMAND` is read as `fd … | xargs COMMAND`."""
    context.print_unknown()
    for position, word in enumerate(argv):
        if word in ("-x", "-X", "--exec", "--exec-batch"):
            search = state.commands[index]._replace(argv=state.render(argv[:position]), fed_by=())
            command = [each for each in argv[position + 1 :] if each != ";"]
            if "{}" in command:
                command = ["-I", "{}", *command]
            inner = context.replace(feeders=(search,), stdin=None)
            launch_through(state, Inside(("fd", word)), ["xargs", *command], inner)
            return


def _find(state: State, argv: list[str], context: Context, index: int) -> None:
    """Follow the command of each `-exec` and the like."""
    action = None
    command: list[str] = []
    for word in argv[1:]:
        if action is None:
            if word in _FIND_ACTIONS:
                action, command = word, []
        elif word == ";" or (word == "+" and command[-1:] == ["{}"]):
            if command:
                from hookline.shell.bash.programs.local_scripts import guess_found_scripts

                inner = context
                if program_name(command[0]) in SHELLS:  # Its commands get the files through a variable.
                    inner = context.replace(feeders=(state.commands[index]._replace(fed_by=()),))
                subshell(state, partial(_run_find_action, state, action, command, inner))
                guess_found_scripts(state, command, "{}", [state.commands[index]], context, index)
            action = None
        else:
            command.append(word)
    context.print_unknown()


def _run_find_action(state: State, action: str, command: list[str], context: Context) -> None:
    if action.endswith("dir"):  # It runs in the folder of each file that is found.
        state.change_folder(None)
    found_file = state.placeholders.add("{}")
    argv = [word if isinstance(word, Glob) else word.replace("{}", found_file) for word in command]
    launch_through(state, Inside(("find", action)), argv, context)


# The programs that run commands in a way of their own. For one that just takes a command, see `shell.wrappers`.
_FOLLOWERS: dict[str, Callable[[State, list[str], Context, int], None]] = {
    **dict.fromkeys(SHELLS, _shell),
    **dict.fromkeys(("make", "gmake"), _make),
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun"), _package_manager),
    **dict.fromkeys(("run-s", "run-p", "npm-run-all"), _script_runner),
    **dict.fromkeys(("turbo", "lerna", "nx"), _workspace_runner),
    **dict.fromkeys(("pwsh", "powershell", "cmd", "wsl"), _windows_shell),
    **dict.fromkeys(("nu", "csh", "tcsh", "xonsh", "elvish"), _other_shell),
    **dict.fromkeys(("concurrently", "hyperfine", "watchexec", "entr", "screen", "sg"), _other_shell),
    **dict.fromkeys(("adb", "ansible", "sops", "at", "batch"), _other_shell),
    **dict.fromkeys(("just", "task", "mise"), _task_runner),
    "deno": _deno,
    **dict.fromkeys(("vi", "vim", "nvim", "ex", "emacs", "sqlite3", "duckdb", "psql", "mysql"), _with_shell_escapes),
    "tmux": _tmux,
    **dict.fromkeys(("awk", "gawk"), _awk),
    "find": _find,
    **dict.fromkeys(("fd", "fdfind"), _fd),
    "run-parts": _run_parts,
    "osascript": _applescript,
}
