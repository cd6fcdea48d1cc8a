"""Calls of .NET methods, such as `[IO.File]::ReadAllText("a")`."""

from __future__ import annotations

import re

from hookline.shell.translation import Word, command, environment_name, literal, only_commands, path, quoted, unread

# A pattern for `type::method` or `.method`, the command that does the same, and how many arguments are its paths.
_FILE_METHODS = [
    (r"directory]::delete|filesystem]::deletedirectory", "rm -r", 1),
    (r"file]::delete|filesystem]::deletefile", "rm", 1),
    (r"file]::(read|openread|opentext)\w*|streamreader]::new", "cat", 1),
    (r"file]::(write|append|create|open)\w*|streamwriter]::new|\.save", "tee", 1),
    (r"file]::copy", "cp", 2),
    (r"(file|directory)]::(move|replace)", "mv", 2),
]
# The same for the methods of a file object, which is their first path.
_ITEM_METHODS = {".delete": ("rm -r", 1), ".moveto": ("mv", 2), ".copyto": ("cp", 2)}
# These only work out a value.
_HARMLESS = (
    r"(math|string|datetime|guid|regex|path|convert|console)]::\w+|]::exists"
    r"|\.(trim\w*|to(string|lower|upper)|split|replace|substring|contains\w*|(starts|ends)with|(last)?indexof|pad\w+)"
    r"|\.(add(?!script|command)\w*|append\w*|insert|remove|equals|(is)?match(es)?|where|foreach|getbytes|write(line)?)"
)


def translate_call(method: str, owner: list[Word], arguments: list[Word], source: str) -> str:
    """`method` is `[type]::name` or `.name`, and `source` is the whole expression as it was written."""
    method = method.lower()
    if method in _ITEM_METHODS:
        program, count = _ITEM_METHODS[method]
        paths = owner + arguments[: count - 1]
        return f"{command(':', map(quoted, arguments[count - 1 :]))}; {command(program, map(path, paths))}"
    evaluated = command(":", map(quoted, arguments))
    for pattern, program, count in _FILE_METHODS:
        if re.search(f"(?:{pattern})$", method):
            return f"{command(':', map(quoted, arguments[count:]))}; {command(program, map(path, arguments[:count]))}"
    if method.endswith("environment]::getenvironmentvariable") and arguments and literal(arguments[0]):
        return f"printenv {environment_name(''.join(arguments[0]))}"
    if method.endswith("scriptblock]::create") and None in map(literal, arguments):
        return f"{command('eval', map(quoted, arguments))}; {unread(source)}"
    if "string]::isnullor" in method:
        return command(":", map(quoted, only_commands(arguments)))
    if method == ".downloadstring":
        return command("curl", map(quoted, arguments))
    if method == ".downloadfile" and len(arguments) == 2:
        return f"curl {quoted(arguments[0])} -o {path(arguments[1])}"
    if re.search(f"(?:{_HARMLESS})$", method):
        return evaluated
    return f"{evaluated}; {unread(source)}"
