"""The text that a database client is given: in its arguments, a heredoc, a pipe or a file."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from hookline import Event, ask
from hookline.shell import Command, files

MAX_READ = 20_000_000  # characters of one file
MAX_FILES = 200
FILE_OPTIONS = ("-f", "--file", "-i", "--input-file", "--queries-file", "--filename", "-init", "-InputFile")
OUTPUT_OPTIONS = ("-o", "--output", "-L", "--log-file", "--tee", "--result-file")
SCRIPT_SUFFIXES = (".sql", ".cql", ".ddl", ".js")
INCLUDES = r"""(?im)(?:^|;)\s*(?:\\ir?|\\include|\\\.|\.read|source|:r)\s+['"]?([^\s;'"]+)"""
TOO_LONG = ask("This gives a database client more text than Hookline can check. Take a dump of the database first.")


class TooLong(Exception):
    """A file has more than `MAX_READ` characters, or there are more than `MAX_FILES`."""


def texts(command: Command, event: Event) -> Iterator[str]:
    given = [*_arguments(command), *piped(command, event)]
    yield from given
    included = [name for text in given for name in re.findall(INCLUDES, text)]
    if not command.elsewhere:
        for name in _limited([*_script_names(command), *included]):
            yield from _file_texts(name, command, event)


def piped(command: Command, event: Event) -> Iterator[str]:
    """What reaches its standard input."""
    yield from _redirected(command, event)
    for feeder in command.fed_by:
        yield from _printed(feeder, event)
        if feeder.program not in ("echo", "printf"):
            for path in _limited(files(feeder).reads):
                yield from _file_texts(path, feeder, event)


def _arguments(command: Command) -> Iterator[str]:
    """Each argument, without the option that it is joined to in `--command=TEXT` or `-eTEXT`."""
    for word in command.argv[1:]:
        yield re.sub(r"^--\w[\w-]*=|^-[a-zA-Z](?=\S)", "", word)


def _script_names(command: Command) -> Iterator[str]:
    for before, word, value in zip(command.argv, command.argv[1:], _arguments(command), strict=False):
        option = word.partition("=")[0]
        if before in OUTPUT_OPTIONS or option in OUTPUT_OPTIONS:
            continue
        if before in FILE_OPTIONS or option in FILE_OPTIONS or value.lower().endswith(SCRIPT_SUFFIXES):
            yield value.removeprefix("@")


def _printed(command: Command, event: Event) -> Iterator[str]:
    if command.program in ("echo", "printf"):
        words = [word.replace("\\n", "\n") for word in command.argv[1:] if word not in ("-e", "-n")]
        yield " ".join(words)
    yield from _inline_input(command, event)


def _redirected(command: Command, event: Event) -> Iterator[str]:
    yield from _inline_input(command, event)
    for redirect in command.redirects:
        if redirect.op == "<":
            yield from _file_texts(redirect.target, command, event)


def _inline_input(command: Command, event: Event) -> Iterator[str]:
    for redirect in command.redirects:
        if redirect.op == "<<<":
            yield redirect.target
        elif redirect.op.startswith("<<"):
            yield from heredocs(redirect.target, command, event)


def heredocs(delimiter: str, command: Command, event: Event) -> list[str]:
    """A `Redirect` has only the delimiter. Where several heredocs share it, those whose line has the program count."""
    end = re.escape(delimiter)
    pattern = rf"""(?m)^(.*<<-?[ \t]*['"\\]?{end}(?!\w).*)\n((?s:.*?))(?:^\t*{end}\b|\Z)"""
    sources = event.reading.texts if event.reading else ()
    found = [heredoc for text in sources for heredoc in re.findall(pattern, text)]
    words = [command.program, *(os.path.basename(each.target) for each in command.redirects if each.writes)]
    own = [body for line, body in found if all(word in line for word in words)]
    return own or [body for _, body in found]


def _file_texts(name: str, reader: Command, event: Event) -> Iterator[str]:
    """What the line writes to the file, and what it holds now."""
    paths = list(files(Command(("cat", "--", name), reader.cwd)).reads)
    if "*" in name and reader.cwd:  # in `for f in *.sql; do psql -f "$f"; done`, it has not been expanded
        paths = [os.path.join(reader.cwd, found) for found in glob.glob(name, root_dir=reader.cwd)]
    for path in _limited(paths):
        for writer in event.commands:
            if writer.program in ("cat", "echo", "printf", "tee") and path in files(writer).writes:
                for source in writer, *writer.fed_by:
                    yield from _printed(source, event)
        if os.path.isfile(path):  # reading a pipe could wait for ever
            with suppress(OSError), open(path, encoding="utf-8-sig", errors="replace") as file:
                text = file.read(MAX_READ + 1)
                if len(text) > MAX_READ:
                    raise TooLong
                yield text.replace("\0", "")  # without its NULs, the keywords in UTF-16 can be read too


def _limited(names: Sequence[str]) -> Sequence[str]:
    if len(names) > MAX_FILES:
        raise TooLong
    return names
