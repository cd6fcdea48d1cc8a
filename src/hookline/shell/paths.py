"""The files that a command visibly reads or changes."""

import os
from collections.abc import Callable, Sequence
from itertools import dropwhile, takewhile
from typing import NamedTuple, TypeAlias

from .fetchers import saves
from .git import checkout
from .model import Command, Glob, Unknown
from .options import ALIASES, Arguments, arguments, is_option, workdir
from .state import absolute

_MAX_ENTRIES = 5000  # Folder entries looked at for one wildcard.
_MAX_BENEATH = 1000  # Entries listed inside the folders that one command removes or moves.
_STREAMS = ("/dev/null", "/dev/stdin", "/dev/stdout", "/dev/stderr", "/dev/tty")
_Words: TypeAlias = tuple[Sequence[str], Sequence[str]]
_Use: TypeAlias = Callable[[Command, Arguments], _Words]


class Files(NamedTuple):
    reads: tuple[str, ...]
    writes: tuple[str, ...]
    """Created, changed or deleted."""


_NONE = Files((), ())


def files(command: Command) -> Files:
    """The absolute paths that a command's redirections and arguments name. An unknown word gives none."""
    program = ALIASES.get(command.program, command.program)
    use = _git if program == "git" else USES.get(program)
    read, written = use(command, arguments(command)) if use else ((), ())
    if not (read or written or command.redirects):
        return _NONE
    folder = workdir(command)
    reads = _resolve([r.target for r in command.redirects if r.op in ("<", "<>")], command.cwd) + _resolve(read, folder)
    writes = _resolve([r.target for r in command.redirects if r.writes], command.cwd) + _resolve(written, folder)
    if written and program in ("rm", "mv", "git"):
        writes += _beneath(_resolve(_removed(program, arguments(command)), folder))
    return Files(tuple(dict.fromkeys(reads)), tuple(dict.fromkeys(writes)))


def emptied(find: Command) -> tuple[str, ...]:
    """The folders where a `find` starts, if it deletes with no test that picks some files out."""
    words = tuple(dropwhile(lambda word: word in ("-H", "-L", "-P"), find.argv[1:]))
    starts = tuple(takewhile(lambda word: not word.startswith("-"), words))
    rest, tests, deletes = iter(words[len(starts) :]), {}, False
    for word in rest:
        if word in ("-mindepth", "-maxdepth", "-type"):
            tests[word] = next(rest, "")
        elif word in ("-exec", "-execdir"):
            action = list(takewhile(lambda each: each not in (";", "+"), rest))
            if "{}" not in action or os.path.basename(action[0]) != "rm":
                break
            deletes = True
        elif word == "-delete":
            deletes = True
        elif word not in ("-depth", "-print"):
            return ()
    some = tests.get("-type", "f") not in ("f", "d") or (tests.get("-type") == "f" and tests.get("-maxdepth") == "1")
    return (starts or (".",)) if deletes and not some else ()


def _resolve(words: Sequence[str], cwd: str | None) -> list[str]:
    paths = []
    for word in words:
        path = None if isinstance(word, Unknown) or word == "-" else absolute(word, cwd)
        if path and path not in _STREAMS:
            paths += (isinstance(word, Glob) and expand_wildcard(word, cwd)) or [path]
    return paths


def expand_wildcard(word: str, cwd: str | None) -> list[str]:
    """The matches of a wildcard. Past the bound, the wildcard itself stands for the rest."""
    from fnmatch import fnmatchcase

    found, left = ["/" if word.startswith("/") else cwd or "/"], _MAX_ENTRIES
    for piece in filter(None, word.split("/")):
        folders, found = found, []
        for folder in folders:
            if not set(piece) & set("*?["):
                found.append(os.path.join(folder, piece))
                continue
            try:
                with os.scandir(folder) as entries:
                    for entry in entries:
                        if (left := left - 1) < 0:
                            break
                        if (entry.name[0] != "." or piece[0] == ".") and fnmatchcase(entry.name, piece):
                            found.append(entry.path)
            except (OSError, ValueError):
                continue
    exists = os.path.isdir if word.endswith("/") else os.path.lexists
    matches = sorted(os.path.normpath(path) for path in found if exists(path))
    return matches + _resolve([str(word)], cwd) if left < 0 else matches


def _removed(program: str, found: Arguments) -> Sequence[str]:
    """The operands that go from where they are, with all that is in them."""
    program, *operands = found.operands if program == "git" else (program, *found.operands)
    if program == "mv":
        return operands if found.has("-t", "--target-directory") else operands[:-1]
    return operands if program == "rm" and found.has("-r", "-R", "--recursive") else ()


def _beneath(paths: list[str]) -> list[str]:
    """What is inside those of the paths that are folders, nearest first."""
    folders = [path for path in paths if not os.path.islink(path)]
    found: list[str] = []
    for folder in folders:  # The list grows as it is walked.
        try:
            with os.scandir(folder) as entries:
                for entry in entries:
                    if len(found) == _MAX_BENEATH:
                        return found
                    found.append(entry.path)
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(entry.path)
        except (OSError, ValueError):
            continue
    return found


def _reader(command: Command, found: Arguments) -> _Words:
    return found.operands, found.values("-o", "--output")


def _writer(command: Command, found: Arguments) -> _Words:
    return (), found.operands


def _setter(command: Command, found: Arguments) -> _Words:
    """The first operand is a mode or an owner, unless the mode looks like a flag, as in `chmod -x`."""
    return (), found.operands[0 if found.has("-x", "-w", "-r", "--reference") else 1 :]


def _filter(command: Command, found: Arguments) -> _Words:
    """The first operand is a pattern or a program, unless an option gave that."""
    program, scripts = ALIASES.get(command.program, command.program), found.values("-f", "--file", "--from-file")
    given = scripts or (program not in ("jq", "yq") and found.values("-e", "-E", "--regexp", "--expression"))
    if program == "rg" and found.has("--files"):
        return (), ()
    operands = [word for word in found.operands if word or program != "sed"]  # The '' of BSD's `sed -i ''`.
    if program == "jq":  # These take a name and a value.
        operands = operands[2 * sum(name in ("--arg", "--argjson") for name, _ in found.flags) :]
    inputs = operands if given else operands[1:]
    in_place = program in ("sed", "perl", "yq") and found.has("-i", "--in-place", "--inplace")
    return [*scripts, *inputs], inputs if in_place or found.values("-i") == ["inplace"] else ()


def _copier(command: Command, found: Arguments) -> _Words:
    program, folders = command.program, found.values("-t", "--target-directory")
    operands = (*found.operands, *folders)
    if program == "ln" and len(operands) == 1:
        operands += (".",)
    if len(operands) < 2:
        return (), ()
    *sources, target = operands
    remote = {word for word in operands if program in ("scp", "rsync") and ":" in word.partition("/")[0]}
    local = [word for word in sources if word not in remote]
    paths = [] if target in remote else _resolve([target], command.cwd)
    into = paths and (folders or len(sources) > 1 or target.endswith("/") or os.path.isdir(paths[0]))
    if into and not (program != "rsync" and found.has("-T", "--no-target-directory")):
        names = []
        for word in sources:
            contents = word.endswith("/.") or (program == "rsync" and word.endswith("/"))
            named = [word.partition(":")[2]] if word in remote else _resolve([word], command.cwd or "/")
            names += [os.path.basename(name) for name in named] if named and not contents else ["."]
        paths = [f"{paths[0]}/{name}" for name in names]
    return local if program not in ("ln", "mv") else (), [*local, *paths] if program == "mv" else paths


def _dd(command: Command, found: Arguments) -> _Words:
    read, written = ([type(w)(w[3:]) for w in found.operands if w.startswith(key)] for key in ("if=", "of="))
    return read, written


def _download(command: Command, found: Arguments) -> _Words:
    if command.program == "wget":
        return found.values("-i", "--post-file"), [*saves(command), *found.values("-o")]
    sent = found.values("-d", "-F", "-H", "--data", "--data-binary", "--data-urlencode", "--json", "--form")
    attached = [
        type(value)(value.partition("@")[2].partition(";")[0]) for value in sent if value[:1] == "@" or "=@" in value
    ]
    return [*attached, *found.values("-T", "--upload-file", "-K", "--config")], [*saves(command), *found.values("-c")]


def _tar(command: Command, found: Arguments) -> _Words:
    if command.argv[1:] and command.argv[1].isalpha():  # `tar czf …`
        found = arguments(command._replace(argv=("tar", "-" + command.argv[1], *command.argv[2:])))
    archive, folders = found.values("-f", "--file"), found.values("-C", "--directory")
    members = [type(word)(os.path.join(*folders, word)) for word in found.operands]
    if any(isinstance(folder, Unknown) for folder in folders):
        members = []
    if found.has("-c", "-r", "-u", "--create", "--append"):
        return members, archive
    return archive, (members or folders) if found.has("-x", "--extract") else ()


def _zip(command: Command, found: Arguments) -> _Words:
    """The words from `-x` to the next option are left out of the archive."""
    operands, excluding = [], False
    for word in command.argv[1:]:
        if is_option(word):
            excluding = word in ("-x", "--exclude")
        elif not excluding:
            operands.append(word)
    return operands[1:], operands[:1]


def _git(command: Command, found: Arguments) -> _Words:
    subcommand, *operands = found.operands or ("",)
    if subcommand in ("add", "diff", "blame"):
        return operands, ()
    if subcommand in ("show", "cat-file"):  # `REVISION:PATH`
        return [type(word)(word.rpartition(":")[2]) for word in operands if ":" in word], ()
    if subcommand == "checkout":
        change = checkout(command)
        if change and change.has_separator:
            return (), change.paths
        return (), ()
    only_index = found.has("--cached", "--staged", "-S") and not found.has("--worktree", "-W")
    return (), operands if subcommand in ("rm", "mv", "restore") and not only_index else ()


_PROGRAMS: dict[_Use, str] = {
    _reader: "cat tac head tail less more bat nl od xxd hexdump strings base64 wc sort uniq cut paste diff cmp zcat "
    "column comm join rev fold pr sdiff batcat",
    _writer: "rm rmdir unlink shred tee touch truncate mkdir sponge",
    _setter: "chmod chown chgrp",
    _filter: "grep rg ag sed perl awk jq yq",
    _copier: "cp mv ln install scp rsync",
    _download: "curl wget",
    _dd: "dd",
    _tar: "tar",
    lambda command, found: ((), emptied(command)): "find",
    lambda command, found: (found.operands[:1], ()): "source .",
    _zip: "zip",
    lambda command, found: (found.operands[:1], found.values("-d")): "unzip",
    lambda command, found: (found.operands, found.operands): "vi vim nvim nano ed",
}
USES = {program: use for use, programs in _PROGRAMS.items() for program in programs.split()}
