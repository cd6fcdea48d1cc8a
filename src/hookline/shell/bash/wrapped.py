"""Follows the command that a wrapper such as `sudo`, `env` or `xargs` runs."""

from __future__ import annotations

import re
import shlex
from contextlib import suppress

from hookline.shell.bash.expand import small_number, with_arguments
from hookline.shell.bash.flow import launch_through
from hookline.shell.bash.output import print_output
from hookline.shell.bash.placeholders import MARK, UNKNOWN_TEXT
from hookline.shell.bash.state import Context, State
from hookline.shell.model import program_name
from hookline.shell.options import Arguments
from hookline.shell.wrappers import DATA_PROGRAMS, SUBCOMMAND_PROGRAMS, WrapperCall

_TEXT_TOOLS = ("cat", "grep", "egrep", "rg", "sed", "awk", "cut", "tr", "sort", "head", "tail", "xargs", "jq", "yq")


def run_wrapped(state: State, argv: list[str], call: WrapperCall, context: Context, index: int) -> None:
    program, wrapper, own = program_name(argv[0]), call.wrapper, call.own
    if own.has(*wrapper.runs_nothing.split()):
        print_output(state, program, argv, context)
        return
    for folder in own.values(*wrapper.chdir.split()):
        state.change_folder(state.path(folder))
    if wrapper.elsewhere:
        state.change_folder(None)
        context = context.replace(elsewhere=True)
    start, context = _take_assignments(state, argv, call.command_start, context)
    prefix, command = tuple(argv[:start]), argv[start:]
    if wrapper.stands_for:
        command = [wrapper.stands_for, *command]
    command = own.values("--entrypoint") + command

    lines = _shell_lines(program, call, command)
    if lines or (not command and _opens_a_shell(program, own)):
        _run_in_shell(state, program, lines, context, index)
    elif command and program == "xargs":
        from hookline.shell.bash.programs.local_scripts import guess_found_scripts

        for each in _xargs_commands(state, own, command, context.stdin):
            launch_through(state, prefix, each, context.replace(stdin=None))
        marker = next(iter(_xargs_markers(own)), "{}")
        guess_found_scripts(state, [*command, marker], marker, context.feeders, context, index)
    elif command:
        launch_through(state, prefix, command, context)
        if wrapper.options_first and own.operands[-2:-1] == ("run",):
            _guess_from_image(state, own.operands[-1], command, context, index)
    if _may_start_with_a_value(call, prefix, command):
        from hookline.shell.bash.guesses import guess_from_arguments

        guess_from_arguments(state, ["", *command[1:]], context, index)


def _guess_from_image(state: State, image: str, words: list[str], context: Context, index: int) -> None:
    """An image such as `hashicorp/terraform:1.9` starts the program that it is named after."""
    program = image.rpartition("/")[2].partition(":")[0].partition("@")[0].removesuffix("-cli")
    if program in SUBCOMMAND_PROGRAMS or program == "git":
        from hookline.shell.bash.guesses import guess

        guess(state, index, lambda: launch_through(state, (image,), [program, *words], context))


def _may_start_with_a_value(call: WrapperCall, prefix: tuple[str, ...], command: list[str]) -> bool:
    """In `sudo --new-option test git push`, `test` may be the option's value. Other names are guessed from anyway."""
    option = prefix[-1]
    if not option.startswith("--") or option == "--" or "=" in option or option in call.wrapper.starts_after.split():
        return False
    return len(command) > 1 and command[0] in DATA_PROGRAMS


def _take_assignments(state: State, argv: list[str], start: int, context: Context) -> tuple[int, Context]:
    """Take the `NAME=value` words before the command. Return where the command starts, and the context for it."""
    is_env = program_name(argv[0]) == "env"
    while start < len(argv):
        assignment = re.match(r"(?s)(\w+)=(.*)", argv[start])
        if assignment:
            context = context.replace(env=(*context.env, (assignment[1], assignment[2])))
        elif not is_env or start == len(argv) - 1 or not _is_file_text(state, argv[start]):
            break
        start += 1
    return start, context


def _is_file_text(state: State, word: str) -> bool:
    """Whether a word is text from a file. In `env $(cat .env | xargs) make`, that is variables and not a program."""
    unknown = state.placeholders.only(word)
    if unknown is None or not (unknown.feeders or unknown.file):
        return False
    return all(feeder.program in _TEXT_TOOLS for feeder in unknown.feeders)


def _shell_lines(program: str, call: WrapperCall, command: list[str]) -> list[str]:
    """The lines that the wrapper gives to a shell. There are none if it starts its command directly."""
    lines = call.own.values(*call.wrapper.shell_line.split())
    if lines:
        return [with_arguments(line, command) for line in lines]
    if not command or not call.wrapper.joins_words:
        return []
    if program == "tmux" and len(command) > 1:  # tmux uses a shell only for a single word.
        return []
    if program == "parallel":
        return _parallel_lines(command)
    return [" ".join(command)]


def _parallel_lines(command: list[str]) -> list[str]:
    """One line for each word after `:::`. With input from elsewhere, or several lists, the values are unknown."""
    if command.count(":::") != 1:
        return [" ".join(word.replace("{}", UNKNOWN_TEXT) for word in command if word != ":::")]
    position = command.index(":::")
    template, values = " ".join(command[:position]), command[position + 1 :]
    if not template:
        return values
    if "{}" not in template:
        template += " {}"
    return [template.replace("{}", with_arguments("", [value]).strip()) for value in values]


def _opens_a_shell(program: str, own: Arguments) -> bool:
    """Whether the wrapper, given no command, starts a shell that reads its standard input."""
    return program in ("su", "ssh") or (program == "sudo" and own.has("-s", "-i"))


def _run_in_shell(state: State, program: str, lines: list[str], context: Context, index: int) -> None:
    """Follow each line in a shell of its own. With no lines, follow a shell that reads its standard input."""
    from hookline.shell.bash.scripts import run_in_new_shell, run_shell

    if not lines:
        run_shell(state, ["sh"], context, index)
    for line in lines:
        run_in_new_shell(state, line, (program,), context, index)


def _xargs_commands(state: State, own: Arguments, command: list[str], stdin: str | None) -> list[list[str]]:
    """The commands that xargs makes from its input."""
    markers = _xargs_markers(own)
    lines = _xargs_lines(own, stdin or UNKNOWN_TEXT, state.placeholders.add(next(iter(markers), "…")))
    if markers:
        return [[word.replace(markers[0], " ".join(line)) for word in command] for line in lines]
    if own.has("-L"):
        return [command + line for line in lines]
    return [command + batch for batch in _xargs_batches(own, [item for line in lines for item in line])] or [command]


def _xargs_markers(own: Arguments) -> list[str]:
    markers = own.values("-I", "-J", "--replace")
    if own.has("-i", "--replace"):
        markers.append("{}")
    return markers


def _xargs_lines(own: Arguments, stdin: str, unknown: str) -> list[list[str]]:
    """The items in each line of the input. `unknown` stands for any that are not known."""
    if own.has("-0", "--null", "-a", "--arg-file"):
        return [[unknown]]
    delimiters = own.values("-d", "--delimiter")
    if delimiters:
        pieces = stdin.removesuffix("\n").split(delimiters[0].replace("\\n", "\n") or "\n")
        lines = [[piece] for piece in pieces if piece]
    else:
        lines = [_xargs_items(line) for line in stdin.split("\n") if line.strip()]
    return [[unknown if MARK in item else item for item in line] for line in lines]


def _xargs_items(line: str) -> list[str]:
    if not set(line).isdisjoint("'\"\\"):
        with suppress(ValueError):  # A quote is not closed. xargs still runs the command on what came before it.
            return shlex.split(line)
    return line.split()


def _xargs_batches(own: Arguments, items: list[str]) -> list[list[str]]:
    size = small_number(next(iter(own.values("-n", "--max-args")), ""), max_digits=8)
    if size is None:
        size = len(items)
    return [items[start : start + size] for start in range(0, len(items), size or 1)]
