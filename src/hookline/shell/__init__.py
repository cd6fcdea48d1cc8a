"""What a shell line would execute. Nothing here runs anything, or knows about hooks.

A line flows through the package in two steps.

1. `read` turns the line into a `Reading`, a flat list of `Command`s. The `bash` package does that work: it parses
   the line and follows its variables, branches, wrappers and scripts. `powershell` and `cmd` translate lines of
   those languages for it, with `translation`. `model` defines the result.
2. The other modules answer questions about one `Command`, and do not depend on the shell's language:

       options     its operands and flags, and the folder that it works in
       pattern     whether it matches a rule's `command` pattern
       paths       the files that it reads and writes; `other_files` has the rarer programs
       listed      the files whose names it prints
       downloads   the files that `curl` or `wget` saves
       git         what a git command does
       help        whether it only prints its help
       wrappers    the command that it runs, if it is a program such as `sudo` or `uv run`

To teach the reader a new program, add a row to `options.VALUE_OPTIONS`, `wrappers.WRAPPERS` or `paths.FILE_PROGRAMS`.
"""

from hookline.base.fit import Fit
from hookline.shell.downloads import saves
from hookline.shell.git import Checkout, checkout, is_plain
from hookline.shell.languages import read
from hookline.shell.model import Command, Inside, Reading, Redirect, TooDeep, Unknown, absolute_path, join_path
from hookline.shell.options import Arguments, arguments, workdir
from hookline.shell.paths import Files, emptied, files
from hookline.shell.pattern import Pattern

__all__ = [
    "Arguments",
    "Checkout",
    "Command",
    "Files",
    "Fit",
    "Inside",
    "Pattern",
    "Reading",
    "Redirect",
    "TooDeep",
    "Unknown",
    "absolute_path",
    "arguments",
    "checkout",
    "emptied",
    "files",
    "is_plain",
    "join_path",
    "read",
    "saves",
    "workdir",
]
