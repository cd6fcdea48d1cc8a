"""The shell lines that an editor, awk or a database client is told to run, as in `vim -c '!make'`."""

from __future__ import annotations

import re
from functools import partial

from hookline.shell.bash.guesses import guess, guess_from_text
from hookline.shell.bash.scripts import run_in_new_shell
from hookline.shell.bash.state import Context, State
from hookline.shell.model import program_name

_VIM = (
    r"(?m)^[+:\s]*(?:sil(?:ent)?!? +)?(?:%|r(?:ead)? ?|w(?:rite)? )?!(.+)",
    r"(?m)^[+:\s]*term(?:inal)? (.+)",
    r"""\bsystem(?:list)?\(["'](.+?)["']\)""",
)
_AWK = r'(?s)system\(.*|"[^"]*" *\| *getline|"[^"]*"[^;{}|]*\| *"(?:ba)?sh"'
_SQLITE = (r"(?m)^\s*\.(?:shell|system) (.+)",)
# For each program, regular expressions whose group is a shell line. They are tried on each argument, and on the input.
_ESCAPES = {
    **dict.fromkeys(("vi", "vim", "nvim", "ex"), _VIM),
    **dict.fromkeys(("sqlite3", "duckdb"), _SQLITE),
    "emacs": (r'\((?:async-)?shell-command(?:-to-string)? "(.+?)"',),
    "psql": (r"\\!(.+)", r"(?i)\b(?:to|from) program '([^']+)'"),
    "mysql": (r"(?m)(?:\\!|^\s*system )(.+)",),
}


def guess_escapes(state: State, argv: list[str], context: Context, index: int) -> None:
    program = program_name(argv[0])
    inner = context.replace(stdin=None, stdout=None)
    for text in *argv[1:], context.stdin or "":
        for regex in _ESCAPES[program]:
            for line in re.findall(regex, text):
                guess(state, index, partial(_follow, state, line, program, inner))


def guess_from_awk(state: State, program: str, context: Context, index: int) -> None:
    for call in re.findall(_AWK, program):
        guess_from_text(state, call, context, index)


def _follow(state: State, line: str, program: str, context: Context) -> None:
    run_in_new_shell(state, line, (program,), context, state.record((), context))
