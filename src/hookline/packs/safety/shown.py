"""What of a command's output reaches the model, after the rest of its pipeline."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from itertools import takewhile

from hookline import Event
from hookline.shell import Arguments, Command, Unknown, arguments

GREPS = ("grep", "egrep", "fgrep", "rg")
GREP_QUIET_FLAGS = ("-q", "-c", "-l", "-L", "--quiet", "--count", "--files-with-matches")
# With any other option, such as -A, grep is taken to print every line.
GREP_PLAIN_FLAGS = frozenset(
    """-e -i -v -w -x -E -F -P -n -h -H -s -o -m -r -R -I -a -g -u --regexp --ignore-case --invert-match --word-regexp
    --extended-regexp --fixed-strings --perl-regexp --line-number --color --recursive --include --exclude --exclude-dir
    --glob --iglob --hidden --no-ignore --no-heading""".split()  # noqa: SIM905
)
KEEP_LINES = ("cat", "sort", "uniq", "head", "tail", "less", "more")
# These print what they are given, or a part of it.
PRINTERS = (*GREPS, *KEEP_LINES, "echo", "printf", "sed", "awk", "cut", "tr", "tee", "jq", "yq", "base64", "column")
TERMINAL_TARGETS = ("2", "/dev/stderr", "/dev/tty")  # output that is redirected to these is still shown

# Scripts that keep only the name in each `NAME=value` line.
AWK_NAMES_ONLY = r'(!?/[^/]*/)?\s*\{\s*print \$1([\s,]*("[^"]*"|length\(\$2\)))*\s*}'  # {print $1 "=***"}
GREP_NAMES_ONLY = r"\^(\[(\^=|[-\w]+)]|\\w|\w)+(\*|\\?\+)=?"  # ^[A-Z_]*=
# A `sed` substitution is tried on these. It keeps only names if it leaves no 7 in any of them.
SAMPLE_SETTINGS = ("API_KEY=77a7-7/7 7=7", "S3_URL='7:7@7'", 'Z="7"')
SUBSTITUTION = r"s([/|#])(.{1,60}?)\1(.{0,60}?)\1g?"
# ${#KEY}, ${KEY:+set} and ${KEY:0:4} show a secret's length, that it is set, and its first few characters.
HARMLESS_EXPANSION = r"\$\{(#\w+|\w+:?\+[^}$]*|\w+:0?:(1[0-2]|\d))\}"
FIRST_FEW = r"(1?-)?(1[0-2]|\d)"  # as in `head -c 8` and `cut -c1-8`


def is_shown(command: Command, event: Event, as_settings: bool = False) -> bool:
    """It is not if it ends in a variable, a file or a program that uses it. Of settings, the names may be shown."""
    command = _in_line(command, event)
    if any(redirect.target in TERMINAL_TARGETS for redirect in command.redirects):
        return True
    if command.silenced or _goes_to_a_file(command, event):
        return False
    consumers = _direct_consumers(command, event)
    if not consumers:
        return not _is_assigned(command, event)
    return any(_prints_its_input(each, as_settings) and is_shown(each, event, as_settings) for each in consumers)


def lines_left(lines: Sequence[str], reader: Command, event: Event) -> list[str]:
    """Those of the lines that are left after each `grep` in the pipeline that starts with `reader`."""
    left = list(lines)
    stage = reader = _in_line(reader, event)
    while True:
        grep = as_grep(stage)
        if grep:
            left = grepped(left, grep)
        elif stage is not reader and stage.program not in KEEP_LINES:  # it may join lines, or change them
            return left
        consumers = _direct_consumers(stage, event)
        if len(consumers) != 1 or any(redirect.target in TERMINAL_TARGETS for redirect in stage.redirects):
            return left
        stage = consumers[0]


def as_grep(command: Command) -> Command | None:
    """The command if it is a grep, or the grep that does the same as `sed -n /A/p` or `awk /A/`."""
    if command.program in GREPS:
        return command
    args = arguments(command)
    script = args.operands[0] if args.operands else ""
    if isinstance(script, Unknown):
        return None
    if command.program == "sed" and args.flags == (("-n", None),) and re.fullmatch("/[^/]+/p", script):
        return command._replace(argv=("grep", "-e", script.split("/")[1]))
    if command.program == "awk" and re.fullmatch(r"/[^/]+/\s*(\{\s*print \$\d\s*})?", script):
        return command._replace(argv=("grep", "-E", "-e", script.split("/")[1]))
    return None


def grepped(lines: Sequence[str], grep: Command) -> list[str]:
    """The lines that it would print. If that is not known, all of them."""
    args = arguments(grep)
    patterns = args.values("-e", "--regexp") or args.operands[:1]
    if not GREP_PLAIN_FLAGS.issuperset(name for name, _ in args.flags):
        return _with_context(lines, grep, args)
    if any(isinstance(pattern, Unknown) or "[:" in pattern for pattern in patterns):
        return list(lines)
    regex = "|".join(_as_regex(pattern, grep.program, args) for pattern in patterns)
    if args.has("-x"):
        regex = f"^(?:{regex})$"
    if args.has("-i", "--ignore-case"):
        regex = f"(?i){regex}"
    return matching(lines, regex, invert=args.has("-v", "--invert-match"))


def matching(lines: Sequence[str], regex: str, invert: bool = False) -> list[str]:
    try:
        return [line for line in lines if bool(re.search(regex, line)) != invert]
    except re.error:  # Python does not know this syntax, so any line may match
        return list(lines)


def _with_context(lines: Sequence[str], grep: Command, args: Arguments) -> list[str]:
    """With an option such as -A, any line may be printed, but only if some line matches."""
    if args.has("-f", "--file", "-v", "--invert-match", "--passthru"):
        return list(lines)
    patterns = args.values("-e", "--regexp") or args.operands[:1]
    syntax = [name for name, value in args.flags if name in GREP_PLAIN_FLAGS and value is None]
    plain = (grep.program, "-i", *syntax, *(word for pattern in patterns for word in ("-e", pattern)))
    if grepped(lines, grep._replace(argv=plain)):
        return list(lines)
    return []


def _as_regex(pattern: str, program: str, args: Arguments) -> str:
    """The pattern in Python's syntax."""
    if program == "fgrep" or args.has("-F", "--fixed-strings"):
        return re.escape(pattern)
    if program == "grep" and not args.has("-E", "-P", "--extended-regexp", "--perl-regexp"):
        pattern = re.sub(r"\\.|[|(){}+?]", _swap_escape, pattern)
    pattern = re.sub(r"\\[<>]", r"\\b", pattern).replace("\n", "|")
    if args.has("-w", "--word-regexp"):
        return rf"\b(?:{pattern})\b"
    return pattern


def _swap_escape(found: re.Match[str]) -> str:
    """In grep's basic syntax, `|` and the like are operators with a backslash, and plain text without one."""
    text = found[0]
    if len(text) == 1:
        return "\\" + text
    if text[1] in "|(){}+?":
        return text[1]
    return text


def prints_only_names(program: str, args: Arguments) -> bool:
    """Whether the program keeps only the left side of each `NAME=value` line."""
    flags = set(args.flags)
    if program == "cut":
        return flags - {("-s", None)} == {("-d", "="), ("-f", "1")}
    if program == "awk":
        return flags == {("-F", "=")} and _has_script(args, AWK_NAMES_ONLY)
    if program == "sed":
        return flags <= {("-E", None), ("-r", None)} and _removes_values(args)
    if program in ("grep", "rg"):
        return args.has("-o") and not args.has("-e") and _has_script(args, GREP_NAMES_ONLY)
    return False


def _removes_values(sed: Arguments) -> bool:
    script = re.fullmatch(SUBSTITUTION, "".join(sed.operands[:1]))
    if not script or "=" not in script[2] or re.search(r"7|\[:|;", script[0]):
        return False
    regex = _as_regex(script[2], "egrep" if sed.flags else "grep", sed)
    replacement = script[3].replace("&", r"\g<0>")
    try:
        return not any("7" in re.sub(regex, replacement, line, count=1) for line in SAMPLE_SETTINGS)
    except re.error:
        return False


def prints_only_start(program: str, args: Arguments) -> bool:
    return program in ("head", "cut") and any(re.fullmatch(FIRST_FEW, count) for count in args.values("-c"))


def prints_only_structure(program: str, args: Arguments) -> bool:
    """As `jq '.data | keys'` does."""
    return program in ("jq", "yq") and _has_script(args, r"([^,]*\|)?\s*(keys|length)(\[])?\s*")


def _has_script(args: Arguments, regex: str) -> bool:
    return bool(args.operands and re.fullmatch(regex, args.operands[0]))


def feeds(producer: Command, consumer: Command) -> bool:
    return any(source.argv == producer.argv for source in consumer.fed_by)


def _prints_its_input(command: Command, as_settings: bool) -> bool:
    program, args = command.program, arguments(command)
    if program in GREPS and args.has(*GREP_QUIET_FLAGS):
        return False
    if prints_only_start(program, args):
        return False
    if program in ("echo", "printf"):
        return bool(re.search("[$`…]", re.sub(HARMLESS_EXPANSION, "", " ".join(command.argv))))
    if prints_only_structure(program, args):
        return False
    return program in PRINTERS and not (as_settings and prints_only_names(program, args))


def _goes_to_a_file(command: Command, event: Event) -> bool:
    """A redirection does not say which output it takes, so the line is searched for `2>FILE`."""
    for redirect in command.redirects:
        name = re.escape(os.path.basename(redirect.target))
        takes_errors = re.search(rf"(?<!\w)2>>?\s*\S*{name}", event.command)
        if redirect.writes and not redirect.target.startswith("/dev/") and not takes_errors:
            return True
    return False


def _in_line(command: Command, event: Event) -> Command:
    """A guess, such as `env` in `some-tool env`, has the output of the command that it was made from."""
    return next((each for each in event.commands if any(guess is command for guess in each.guesses)), command)


def _until_repeated(command: Command, event: Event) -> list[Command]:
    """The later commands. Those after a second run of this one get the output of that run."""
    _, after = event.around(command)
    return list(takewhile(lambda each: each.argv != command.argv, after))


def _direct_consumers(command: Command, event: Event) -> list[Command]:
    consumers = [each for each in _until_repeated(command, event) if feeds(command, each)]
    stages = [each for each in consumers if each.program not in ("export", "local", "declare", "read")]
    return [each for each in consumers if not any(feeds(stage, each) for stage in stages if stage is not each)]


def _is_assigned(command: Command, event: Event) -> bool:
    """For a line such as `TOKEN=$(gh auth token) make`."""
    values = [value for each in _until_repeated(command, event) for _, value in set(each.env) - set(command.env)]
    program = rf"\b{re.escape(command.program)}\b"
    return any(isinstance(value, Unknown) and re.search(program, value) for value in values)
