"""The files that a command visibly reads or changes."""

import os
import posixpath
from collections.abc import Callable, Iterator, Sequence
from itertools import dropwhile, takewhile
from typing import NamedTuple, TypeAlias

from hookline.shell.downloads import saves
from hookline.shell.git import checkout
from hookline.shell.model import Command, Glob, Unknown, absolute_path, same_kind
from hookline.shell.options import ALIASES, Arguments, arguments, is_option, split_arguments, workdir

_MAX_WILDCARD_ENTRIES = 5000  # Folder entries looked at for one wildcard.
_MAX_CONTENTS = 1000  # Entries listed inside the folders that one command removes or moves.
_STREAMS = ("/dev/null", "/dev/stdin", "/dev/stdout", "/dev/stderr", "/dev/tty")
_FileWords: TypeAlias = tuple[Sequence[str], Sequence[str]]
"""The words that name the files that a command reads, and those that name the files that it writes."""
_FileFinder: TypeAlias = Callable[[Command, Arguments], _FileWords]


class Files(NamedTuple):
    reads: tuple[str, ...]
    writes: tuple[str, ...]
    """Created, changed or deleted."""


_NO_FILES = Files((), ())


def files(command: Command) -> Files:
    """The absolute paths that a command's redirections and arguments name. An unknown word gives none."""
    reads: list[str] = []
    writes: list[str] = []
    for redirect in command.redirects:
        if redirect.op in ("<", "<>"):
            reads += _resolve([redirect.target], command.cwd)
        if redirect.writes:
            writes += _resolve([redirect.target], command.cwd)

    program = command.program
    finder = _FINDERS.get(ALIASES.get(program, program))
    if finder:
        given = arguments(command)
        read_words, written_words = finder(command, given)
        if read_words:
            reads += _resolve(read_words, workdir(command))
        if written_words:
            folder = workdir(command)
            writes += _resolve(written_words, folder)
            writes += _contents(_resolve(_removed_whole(program, given), folder))

    if not reads and not writes:
        return _NO_FILES
    return Files(tuple(dict.fromkeys(reads)), tuple(dict.fromkeys(writes)))


def emptied(find: Command) -> tuple[str, ...]:
    """The folders where a `find` starts, if it deletes with no test that picks some files out."""
    words = tuple(dropwhile(lambda word: word in ("-H", "-L", "-P"), find.argv[1:]))
    starts = tuple(takewhile(lambda word: not word.startswith("-"), words))
    if not _deletes_everything(iter(words[len(starts) :])):
        return ()
    return starts or (".",)


def _deletes_everything(expression: Iterator[str]) -> bool:
    """Whether the expression of a `find` deletes all files or all folders."""
    tests = {}
    deletes = False
    for word in expression:
        if word in ("-mindepth", "-maxdepth", "-type"):
            tests[word] = next(expression, "")
        elif word in ("-exec", "-execdir"):
            action = list(takewhile(lambda each: each not in (";", "+"), expression))
            if "{}" not in action or posixpath.basename(action[0]) != "rm":
                break
            deletes = True
        elif word == "-delete":
            deletes = True
        elif word not in ("-depth", "-print"):
            return False
    if tests.get("-type") == "f" and tests.get("-maxdepth") == "1":  # It leaves the subfolders alone.
        return False
    return deletes and tests.get("-type") in (None, "f", "d")


def _resolve(words: Sequence[str], cwd: str | None) -> list[str]:
    """The absolute paths that the words name, with wildcards expanded."""
    paths = []
    for word in words:
        if isinstance(word, Unknown) or word == "-":
            continue
        path = absolute_path(word, cwd)
        if not path or path in _STREAMS:
            continue
        if isinstance(word, Glob):
            paths += expand_wildcard(word, cwd) or [path]
        else:
            paths.append(path)
    return paths


def expand_wildcard(word: str, cwd: str | None) -> list[str]:
    """The paths that a wildcard matches. If there are too many entries to look at, the wildcard itself is added."""
    paths = ["/"]
    if cwd and not word.startswith("/"):
        paths = [cwd]
    entries_left = _MAX_WILDCARD_ENTRIES
    for segment in filter(None, word.split("/")):
        if set(segment).isdisjoint("*?["):
            paths = [os.path.join(folder, segment) for folder in paths]
        else:
            paths, entries_left = _matching_entries(paths, segment, entries_left)

    if word.endswith("/"):
        paths = list(filter(os.path.isdir, paths))
    matches = sorted(os.path.normpath(path) for path in paths if os.path.lexists(path))
    if entries_left < 0:
        matches += _resolve([str(word)], cwd)
    return matches


def _matching_entries(folders: list[str], segment: str, entries_left: int) -> tuple[list[str], int]:
    """The entries of the folders that match one segment of a wildcard, and how many more may be looked at."""
    from fnmatch import fnmatchcase  # Most lines have no wildcard, and need not pay for this import.

    paths: list[str] = []
    for folder in folders:
        for entry in _entries(folder):
            entries_left -= 1
            if entries_left < 0:
                return paths, entries_left
            hidden = entry.name.startswith(".") and not segment.startswith(".")
            if not hidden and fnmatchcase(entry.name, segment):
                paths.append(entry.path)
    return paths, entries_left


def _entries(folder: str) -> "Iterator[os.DirEntry[str]]":
    """The entries of a folder, or none if it cannot be listed."""
    try:
        with os.scandir(folder) as entries:
            yield from entries
    except (OSError, ValueError):
        return


def _removed_whole(program: str, given: Arguments) -> Sequence[str]:
    """The operands that are removed or moved away together with everything in them."""
    operands = given.operands
    if program == "git":  # `git rm` and `git mv`
        program, operands = operands[0], operands[1:]
    if program == "mv":
        if given.has("-t", "--target-directory"):
            return operands
        return operands[:-1]
    if program == "rm" and given.has("-r", "-R", "--recursive"):
        return operands
    return ()


def _contents(paths: list[str]) -> list[str]:
    """What is inside those of the paths that are folders, nearest first."""
    folders = [path for path in paths if not os.path.islink(path)]
    found: list[str] = []
    for folder in folders:  # The list grows as it is walked.
        for entry in _entries(folder):
            if len(found) == _MAX_CONTENTS:
                return found
            found.append(entry.path)
            if _is_real_folder(entry):
                folders.append(entry.path)
    return found


def _is_real_folder(entry: "os.DirEntry[str]") -> bool:
    try:
        return entry.is_dir(follow_symlinks=False)
    except OSError:
        return False


def _reads_operands(command: Command, given: Arguments) -> _FileWords:
    return given.operands, given.values("-o", "--output")


def _writes_operands(command: Command, given: Arguments) -> _FileWords:
    return (), given.operands


def _edits_operands(command: Command, given: Arguments) -> _FileWords:
    return given.operands, given.operands


def _chmod(command: Command, given: Arguments) -> _FileWords:
    """The first operand is a mode or an owner, unless the mode looks like a flag, as in `chmod -x`."""
    if given.has("-x", "-w", "-r", "--reference"):
        return (), given.operands
    return (), given.operands[1:]


def _filter(command: Command, given: Arguments) -> _FileWords:
    """A program that applies a pattern or a script to its input files, and may edit them in place."""
    program = ALIASES.get(command.program, command.program)
    if program == "rg" and given.has("--files"):
        return (), ()
    operands = given.operands
    if program == "sed":  # The empty word in BSD's `sed -i ''` is not a file.
        operands = tuple(filter(None, operands))
    elif program == "jq":  # Each of these options is followed by a name and a value.
        variables = [name for name, _ in given.flags if name in ("--arg", "--argjson")]
        operands = operands[2 * len(variables) :]

    script_files = given.values("-f", "--file", "--from-file")
    inline_script = program not in ("jq", "yq") and given.values("-e", "-E", "--regexp", "--expression")
    if not script_files and not inline_script:  # The first operand is the pattern or the script.
        operands = operands[1:]
    if _edits_in_place(program, given):
        return [*script_files, *operands], operands
    return [*script_files, *operands], ()


def _edits_in_place(program: str, given: Arguments) -> bool:
    if program in ("sed", "perl", "yq"):
        return given.has("-i", "--in-place", "--inplace")
    return given.values("-i") == ["inplace"]  # GNU awk


def _copy(command: Command, given: Arguments) -> _FileWords:
    """A program that takes sources and then a target, such as `cp`, `mv` or `rsync`."""
    program = command.program
    operands = (*given.operands, *given.values("-t", "--target-directory"))
    if program == "ln" and len(operands) == 1:
        operands += (".",)
    if len(operands) < 2:
        return (), ()
    *sources, target = operands
    local_sources = [word for word in sources if not _is_remote(program, word)]
    copies = _copies(command, given, sources, target)
    if program == "mv":
        return (), [*local_sources, *copies]
    if program == "ln":
        return (), copies
    return local_sources, copies


def _copies(command: Command, given: Arguments, sources: list[str], target: str) -> list[str]:
    """The local paths that the sources are copied to."""
    if _is_remote(command.program, target):
        return []
    paths = _resolve([target], command.cwd)
    # To rsync, `-T` means something else.
    if not paths or (command.program != "rsync" and given.has("-T", "--no-target-directory")):
        return paths
    written_as_folder = given.values("-t", "--target-directory") or len(sources) > 1 or target.endswith("/")
    if not written_as_folder and not os.path.isdir(paths[0]):
        return paths
    return [posixpath.join(paths[0], name) for source in sources for name in _names_in_target(command, source)]


def _names_in_target(command: Command, source: str) -> list[str]:
    """The names that a source gets in the target folder. `.` stands for names that are not known."""
    copies_contents = source.endswith("/.") or (command.program == "rsync" and source.endswith("/"))
    if copies_contents:
        return ["."]
    if _is_remote(command.program, source):
        paths = [source.partition(":")[2]]
    else:
        paths = _resolve([source], command.cwd or "/")
    return [posixpath.basename(path) for path in paths] or ["."]


def _is_remote(program: str, word: str) -> bool:
    return program in ("scp", "rsync") and ":" in word.partition("/")[0]


def _dd(command: Command, given: Arguments) -> _FileWords:
    def values(prefix: str) -> list[str]:
        return [same_kind(word, word.removeprefix(prefix)) for word in given.operands if word.startswith(prefix)]

    return values("if="), values("of=")


def _wget(command: Command, given: Arguments) -> _FileWords:
    return given.values("-i", "--post-file"), [*saves(command), *given.values("-o")]


def _curl(command: Command, given: Arguments) -> _FileWords:
    reads = []
    for value in given.values("-d", "-F", "-H", "--data", "--data-binary", "--data-urlencode", "--json", "--form"):
        if value.startswith("@") or "=@" in value:  # `@FILE` or `name=@FILE;type=…`
            reads.append(same_kind(value, value.partition("@")[2].partition(";")[0]))
    reads += given.values("-T", "--upload-file", "-K", "--config")
    return reads, [*saves(command), *given.values("-c")]


def _tar(command: Command, given: Arguments) -> _FileWords:
    argv = command.argv
    if len(argv) > 1 and argv[1].isalpha():  # `tar czf …` means `tar -czf …`.
        given = split_arguments("tar", ("tar", "-" + argv[1], *argv[2:]))
    archive = given.values("-f", "--file")
    folders = given.values("-C", "--directory")
    members = []
    if not any(isinstance(folder, Unknown) for folder in folders):
        members = [same_kind(word, posixpath.join(*folders, word)) for word in given.operands]
    if given.has("-c", "-r", "-u", "--create", "--append"):
        return members, archive
    if given.has("-x", "--extract"):
        return archive, members or folders
    return archive, ()


def _zip(command: Command, given: Arguments) -> _FileWords:
    """The words from `-x` to the next option are left out of the archive."""
    operands, excluding = [], False
    for word in command.argv[1:]:
        if is_option(word):
            excluding = word in ("-x", "--exclude")
        elif not excluding:
            operands.append(word)
    return operands[1:], operands[:1]


def _unzip(command: Command, given: Arguments) -> _FileWords:
    return given.operands[:1], given.values("-d")


def _find(command: Command, given: Arguments) -> _FileWords:
    return (), emptied(command)


def _source(command: Command, given: Arguments) -> _FileWords:
    return given.operands[:1], ()


def _git(command: Command, given: Arguments) -> _FileWords:
    subcommand, *operands = given.operands or ("",)
    if subcommand in ("add", "diff", "blame"):
        return operands, ()
    if subcommand in ("show", "cat-file"):  # `REVISION:PATH`
        return [same_kind(word, word.rpartition(":")[2]) for word in operands if ":" in word], ()
    if subcommand == "checkout":
        change = checkout(command)
        if change and change.has_separator:
            return (), change.paths
    if subcommand in ("rm", "mv", "restore"):
        index_only = given.has("--cached", "--staged", "-S") and not given.has("--worktree", "-W")
        if not index_only:
            return (), operands
    return (), ()


# Each function finds the files in the arguments of the programs beside it.
_PROGRAMS_BY_FINDER: dict[_FileFinder, str] = {
    _reads_operands: "cat tac head tail less more bat nl od xxd hexdump strings base64 wc sort uniq cut paste diff "
    "cmp zcat column comm join rev fold pr sdiff batcat",
    _writes_operands: "rm rmdir unlink shred tee touch truncate mkdir sponge",
    _edits_operands: "vi vim nvim nano ed",
    _chmod: "chmod chown chgrp",
    _filter: "grep rg ag sed perl awk jq yq",
    _copy: "cp mv ln install scp rsync",
    _curl: "curl",
    _wget: "wget",
    _dd: "dd",
    _tar: "tar",
    _zip: "zip",
    _unzip: "unzip",
    _find: "find",
    _source: "source .",
}
FILE_PROGRAMS = {program: finder for finder, programs in _PROGRAMS_BY_FINDER.items() for program in programs.split()}
"""The programs whose operands are files, and which therefore have no subcommands."""
_FINDERS: dict[str, _FileFinder] = {**FILE_PROGRAMS, "git": _git}
