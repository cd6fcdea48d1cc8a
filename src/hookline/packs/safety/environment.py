"""`safety.secrets.environment`: printing variables, if one of them holds a secret.

Most lines with `echo`, `set` or `env` print none, so the code that follows a pipeline is imported only when needed.
"""

from __future__ import annotations

import os
import re

from hookline import Event, Verdict, ask, deny, find_secrets, lazy
from hookline.shell import Command, Unknown, arguments

# The variables of another machine or container cannot be seen, so these stand for them.
TYPICAL_SECRETS = ("API_KEY", "SECRET_KEY", "DB_PASSWORD", "ACCESS_TOKEN", "AWS_SECRET_ACCESS_KEY", "DATABASE_URL")
TYPICAL_VALUE = "postgres://user:password@host"
SHORTEST_SECRET = 8  # a shorter value is a switch or a number, as in MAX_TOKEN=4096
VALUE_EXPANSION = r"\$(\w+)|\$\{(\w+)(?::?[-=?][^}]*)?\}"
# In Python or JavaScript that the line gives to an interpreter. `node -p` prints its one expression.
PRINT = r"(?:^|print\(|console\.(?:log|dir|table)\()(?:json\.dumps\()?(?:dict\(|JSON\.stringify\()?"
PRINTS_ALL = rf"{PRINT}(?:os\.environ|process\.env)(?:\)|$|, ?null)"
PRINTS_EACH = r"print\(.*\bv\b.* for k, ?v in os\.environ\.items\(\)\]|in os\.environ\.items\(\):\s*print\(.*\bv\b"
SENDERS = ("curl", "wget", "http", "nc", "ncat")
# The same in other languages. jq's program is one of its arguments.
PRINTS_ALL_IN = {
    "ruby": r"\b(?:puts|pp?|print)[ (]ENV(?:\.to_h|\.to_a|\.inspect)*(?:[);]|$)|^ENV\.each\b.*\bputs\b",
    "perl": r"^print\b.*\$ENV\{\$_\}.*\bkeys %ENV;?$|^print %ENV",
    "jq": r" (?:env|\$ENV)$",
    "awk": r"\bfor ?\((\w+) in ENVIRON\)[\s{]*print[^;}]*ENVIRON\[\1\]",
    "php": r"\b(?:print_r|var_dump|var_export)\((?:getenv\(\)|\$_ENV|\$_SERVER)\)",
}
PRINTS_ONE = (
    rf"""{PRINT}(?:os\.environ\[|os\.environ\.get\(|os\.getenv\(|process\.env\.)["']?(\w+)["']?[])]*(?:$|[;\n])"""
)
SAFE_WAY = 'List only the names with `env | cut -d= -f1`, or test one with `[ -n "$NAME" ] && echo set`.'

_heredocs = lazy("hookline.packs.safety.client_input", "heredocs")
_feeds = lazy("hookline.packs.safety.shown", "feeds")
_is_shown = lazy("hookline.packs.safety.shown", "is_shown")
_lines_left = lazy("hookline.packs.safety.shown", "lines_left")


def check(event: Event) -> Verdict | None:
    for command in event.matched_commands:
        names = _names_given(command, event)
        lines = _printed_lines(command, names)
        if not any(map(_holds_secret, lines)):
            continue
        is_sent = not names and any(each.program in SENDERS and _feeds(command, each) for each in event.commands)
        if not is_sent and not _is_shown(command, event, as_settings=not command.source):
            continue
        if not names and not command.source:  # the output is `NAME=value` lines
            lines = _lines_left(lines, command, event)
        secret_lines = list(filter(_holds_secret, lines))
        if secret_lines and command.elsewhere:
            return ask(f"This prints the variables of another machine or container, which may be secrets. {SAFE_WAY}")
        if secret_lines:
            name = secret_lines[0].partition("=")[0]
            return deny(f"This would print {name}, a secret, which must not enter this conversation. {SAFE_WAY}")
    return None


def _printed_lines(command: Command, names: list[str]) -> list[str]:
    """`NAME=value` for each variable that the command prints. The model knows those that the line sets itself."""
    if not names and not _prints_all(command):
        return []
    if not command.elsewhere:
        own = dict(command.env)
        return [f"{name}={os.environ[name]}" for name in names or os.environ if name in os.environ and name not in own]
    if names:
        return [f"{name}=unknown-value" for name in names]
    if any("run" in wrapper for wrapper in command.via):  # a new container has only what the line gives it
        return []
    return [f"{name}={TYPICAL_VALUE}" for name in TYPICAL_SECRETS]


def _names_given(command: Command, event: Event) -> list[str]:
    if command.program in ("echo", "printf"):
        unknown_words = " ".join(word for word in command.argv if isinstance(word, Unknown))
        if "$" not in unknown_words:
            return _names_with_defaults(command, event.command)
        names = [plain or braced for plain, braced in re.findall(VALUE_EXPANSION, unknown_words)]
        return names + _names_with_defaults(command, event.command)
    if command.program in ("cat", "tee", "base64"):
        return [plain or braced for plain, braced in re.findall(VALUE_EXPANSION, _expanded_input(command, event))]
    if _may_read_variables(command):
        return re.findall(PRINTS_ONE, command.source)
    if command.program == "printenv" or (command.program in ("declare", "typeset") and "-p" in command.argv):
        return list(arguments(command).operands)
    return []


def _expanded_input(command: Command, event: Event) -> str:
    """Its here-strings and heredocs, if the shell puts the values of variables into them."""
    texts = []
    for redirect in command.redirects:
        if redirect.op == "<<<":
            if isinstance(redirect.target, Unknown):
                texts.append(redirect.target)
        elif redirect.op.startswith("<<") and re.search(rf"<<-?\s*{re.escape(redirect.target)}", event.command):
            texts += _heredocs(redirect.target, command, event)
    return "\n".join(texts).replace("\\$", "")


def _names_with_defaults(echo: Command, line: str) -> list[str]:
    """The shell reader gives `${KEY:-unset}` as "unset", but the shell prints the value if there is one."""
    if ":-" not in line:
        return []
    text = " ".join(echo.argv[1:])
    arguments_as_written = " ".join(re.findall(r"\b(?:echo|printf) ([^;|&\n]*)", line))
    found = re.findall(r"\$\{(\w+):-([^}]*)\}", arguments_as_written)
    return [name for name, default in found if default in text and f"{name}:-" not in text]


def _may_read_variables(command: Command) -> bool:
    return "os.environ" in command.source or "process.env" in command.source or "os.getenv" in command.source


def _prints_all(command: Command) -> bool:
    if _may_read_variables(command):
        return bool(re.search(PRINTS_ALL, command.source) or re.search(PRINTS_EACH, command.source))
    program, words = command.program, command.argv[1:]
    if program in PRINTS_ALL_IN:
        return bool(re.search(PRINTS_ALL_IN[program], command.source or " ".join(command.argv)))
    if program in ("env", "printenv"):
        return all(word in ("-0", "--null") or ("=" in word and not isinstance(word, Unknown)) for word in words)
    if command.guessed:  # no program can run the shell's own commands, so in `next export` it is a subcommand
        return False
    if program in ("export", "declare", "typeset"):
        return all(word in ("-p", "-x", "-px", "-xp") for word in words)
    return program == "set" and not words


def _holds_secret(line: str) -> bool:
    """Random text alone does not count, since many variables hold the id of a session."""
    if len(line.partition("=")[2]) < SHORTEST_SECRET:
        return False
    return any(kind != "random text" for kind in find_secrets(line, guess=True).values())
