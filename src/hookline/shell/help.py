"""Whether a command only prints its help."""

from hookline.shell.model import Command, Unknown
from hookline.shell.options import arguments, may_be_a_value
from hookline.shell.wrappers import DATA_PROGRAMS, SUBCOMMAND_PROGRAMS, first_possible_command, unwrap

# Elsewhere `-h` may name a host, or ask for sizes that are easy to read.
_SHORT_HELP = "git gh kubectl oc helm docker podman npm pnpm yarn bun cargo pip pip3 uv terraform tofu cxas hookline"
_GIT_COMMANDS_WITH_OWN_H = ("grep", "ls-remote", "show-ref")


def only_shows_help(command: Command) -> bool:
    program, argv = command.program, command.argv
    if isinstance(program, Unknown) or program.endswith(".sh") or argv[0].startswith("."):
        return False  # A script may ignore its arguments.
    if argv[1:] == ("--help",):
        return True
    if program in DATA_PROGRAMS or unwrap(program, argv, None):
        return False  # On macOS, `rm -r src --help` removes `src`.
    given = arguments(command)
    if program == "aws" and given.operands[-1:] == ("help",) and len(given.operands) <= 3:  # `aws s3 rm help`
        return True
    if program not in SUBCOMMAND_PROGRAMS and program != "git":
        return argv[-1] == "--help" and given.flags == (("--help", None),)
    if first_possible_command(program, argv) < len(argv) - 1:  # The flag may be for the command that it runs.
        return False
    names = ["--help"]
    if program in _SHORT_HELP.split() and set(given.operands[:1]).isdisjoint(_GIT_COMMANDS_WITH_OWN_H):
        names += ["-h", "-help"]
    for name in names:
        if name in argv and (name, None) in given.flags and not may_be_a_value(program, argv, argv.index(name)):
            return True
    return False
