"""The files that a command visibly reads or changes.

The modules that look into folders are imported inside functions, because most lines need none of them.
"""

import os
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from hookline.base import system
from hookline.base.fit import Fit
from hookline.base.globs import UNKNOWN_FOLDER, PossiblePath, Unlisted
from hookline.base.quick_typing import NamedTuple, TypeAlias
from hookline.shell.downloads import saves
from hookline.shell.git import applies_patch, checkout
from hookline.shell.model import Command, Glob, Unknown, absolute_path, same_kind, shows_expansion
from hookline.shell.options import ALIASES, Arguments, is_option, split_arguments, workdir
from hookline.shell.wrappers import unwrap

_STREAMS = ("/dev/null", "/dev/stdin", "/dev/stdout", "/dev/stderr", "/dev/tty")
_EXPANSION = r"\$\w+|\$[@*$]|\$\{[^{}]*\}|\$\((?:[^()]|\([^()]*\))*\)|`[^`]*`|\{\}"
_FED_WORDS = ("…", "${…}", "{}", "%", "$(", "`")  # How a word starts that stands for the output of another command.
_RECURSIVE = ("-r", "-R", "--recursive")
_LONG_OPTIONS = ("--recursive", "--in-place", "--target-directory", "--no-target-directory", "--archive", "--output")
_GNU_PROGRAMS = ("cat", "head", "tail", "rm", "cp", "mv", "ln", "find", "tar", "grep")  # Homebrew has `grm` and so on.
_CHANGE_NO_FILES = ("cd", "ls", "echo", "printf", "test", "[", "[[", "export", "set", "sleep", "which", "xargs")
_FileWords: TypeAlias = tuple[Sequence[str], Sequence[str]]
"""The words that name the files that a command reads, and those that name the files that it writes."""
_FileFinder: TypeAlias = Callable[[Command, Arguments], _FileWords]


class Files(NamedTuple):
    reads: tuple[str, ...]
    writes: tuple[str, ...]
    """Created, changed or deleted."""

    @property
    def is_partial(self) -> bool:
        """Whether a folder stands for files in it that were too many to list."""
        return any(isinstance(path, Unlisted) for path in self.reads + self.writes)


_NO_FILES = Files((), ())


def files(command: Command) -> Files:
    """The absolute paths that a command's redirections and arguments name, and what it changes inside those.

    What is unknown in a word becomes `…`, so `$DIR/.env` gives `/…/.env`. A wholly unknown word gives nothing.
    """
    reads: list[str] = []
    writes: list[str] = []
    for redirect in command.redirects:
        if redirect.op in ("<", "<>"):
            reads += _resolve([redirect.target], command.cwd)
        if redirect.writes:
            writes += _resolve([redirect.target], command.cwd)

    program = _program(command)
    finder = _FINDERS.get(program)
    if finder:
        given = _arguments(program, command)
        read_words, written_words = finder(command, given)
        if read_words:
            reads += _resolve(read_words, workdir(command))
            if command.fed_by:
                reads += _read_after_find(command, read_words)
        if written_words:
            writes += _resolve(written_words, workdir(command))
            writes += _changed_inside(program, command, given)
            if command.fed_by:
                writes += _changed_after_listing(command)
    if program not in FILE_PROGRAMS and _may_have_other_files(program, command.argv):
        other = _other_files(command)
        reads += other.reads
        writes += other.writes
    if command.source and not applies_patch(program, command.argv):
        from hookline.shell.opened_files import opened_by

        read_words, written_words = opened_by(command.source)
        reads += map(PossiblePath, _resolve(read_words, command.cwd))
        writes += map(PossiblePath, _resolve(written_words, command.cwd))

    if not reads and not writes:
        return _NO_FILES
    return Files(_each_once(reads), _each_once(writes))


def _may_have_other_files(program: str, argv: tuple[str, ...]) -> bool:
    """A quick test. If it is false, `other_files` finds nothing."""
    if program == "git":
        return applies_patch(program, argv)
    return len(argv) > 1 and program not in _CHANGE_NO_FILES


def _other_files(command: Command) -> Files:
    from hookline.shell.other_files import changed_by, possible_outputs, read_by

    folder = workdir(command)
    words = changed_by(command)
    paths = _resolve(words, folder) + list(map(PossiblePath, _resolve(possible_outputs(command), folder)))
    if command.fed_by and any(map(_is_fed, words)):
        paths += _listed_before(command)
    return Files(tuple(_resolve(read_by(command), folder)), tuple(paths))


def _each_once(paths: list[str]) -> tuple[str, ...]:
    """A folder and the `Unlisted` for it are the same text, and both are kept."""
    if len(paths) < 2:
        return tuple(paths)
    return tuple({(path, type(path)): path for path in paths}.values())


def _program(command: Command) -> str:
    program = command.program
    program = ALIASES.get(program, program)
    if program not in _FINDERS and program.startswith("g") and program[1:] in _GNU_PROGRAMS:
        return program[1:]
    return program


def _arguments(program: str, command: Command) -> Arguments:
    """The command's operands and flags, with each shortened long option, such as `--recur`, written out."""
    argv = command.argv
    if program != "git" and "--" in "".join(argv):
        argv = tuple(map(_written_out, argv))
    given = split_arguments(program, argv)
    if program == "sed" and not all(map(str.isdecimal, given.values("-l"))):  # On BSD it takes no value.
        return split_arguments(program, [word for word in argv if word != "-l"])
    if program == "cp" and len(given.operands) == 1 and given.has("-S"):  # On macOS it takes no value.
        return split_arguments(program, [word for word in argv if word != "-S"])
    return given


def _written_out(word: str) -> str:
    if not word.startswith("--") or len(word) < len("--rec"):
        return word
    name, equals, value = word.partition("=")
    for option in _LONG_OPTIONS:
        if option.startswith(name):
            return same_kind(word, option + equals + value)
    return word


def emptied(find: Command) -> tuple[str, ...]:
    """The folders where a `find` starts, if it deletes with no test that picks some files out."""
    from hookline.shell.find import Find

    parsed = Find(find.argv)
    if not parsed.deletes_everything():
        return ()
    return parsed.starts


def _resolve(words: Iterable[str], cwd: str | None) -> list[str]:
    """The absolute paths that the words name, with wildcards expanded."""
    paths: list[str] = []
    for word in words:
        if isinstance(word, PossiblePath | Unlisted):  # It is a path already.
            paths.append(word)
            continue
        if word in ("-", ""):
            continue
        path = absolute_path(word, cwd)
        if not path or isinstance(word, Unknown):
            paths += _partly_known(word, cwd) + _in_folder_from_environment(word)
        elif isinstance(word, Glob):
            paths += _wildcard_matches(word, path, cwd)
        elif path not in _STREAMS:
            paths.append(path)
    return paths


def _partly_known(word: str, cwd: str | None) -> list[str]:
    """The word's path with `…` for each unknown piece, and without its stars, unless nothing of it is known."""
    text = re.sub(_EXPANSION, "…", system.with_slashes(word)).replace("*", "")
    is_masked = "…" in text and not shows_expansion(text.replace("…", ""))
    if not text.strip("…/.") or (isinstance(word, Unknown) and not is_masked):
        return []
    first, slash, rest = text.partition("/")
    if slash and first.startswith("…"):
        text, cwd = rest.lstrip("/"), None
    path = absolute_path(text, cwd or UNKNOWN_FOLDER)
    if not path or "…" not in path or path == UNKNOWN_FOLDER:  # `..` has led out of what is unknown
        return []
    return [PossiblePath(path)]


def _in_folder_from_environment(word: str) -> list[str]:
    """`$CODEX_HOME/config.toml` is probably in the folder that the agent's own variable names."""
    variable, _, rest = system.with_slashes(word).partition("/")
    name = variable.strip("${}")
    if not variable.startswith("$") or not name.isidentifier() or shows_expansion(rest):
        return []
    folder = os.environ.get(name, "")
    if not os.path.isabs(folder) or not os.path.isdir(folder):
        return []
    return [PossiblePath(system.absolute_path(rest.lstrip("/"), folder))]


def _wildcard_matches(word: str, path: str, cwd: str | None) -> list[str]:
    from hookline.shell import wildcards

    matches, is_complete = wildcards.expand(word, cwd)
    if is_complete:
        return matches or [path]
    folder = path
    while wildcards.has_wildcard(folder):
        folder = os.path.dirname(folder)
    return [Unlisted.of(folder, folder, sure=False)]


def expand_wildcard(word: str, cwd: str | None) -> list[str]:
    """The paths that a wildcard matches. If there are too many entries to look at, it is the wildcard itself."""
    from hookline.shell import wildcards

    matches, is_complete = wildcards.expand(word, cwd)
    if not is_complete:
        return _resolve([str(word)], cwd)
    return matches


def _changed_inside(program: str, command: Command, given: Arguments) -> list[str]:
    """What a command changes inside the folders that it removes, moves, copies or goes through."""
    if program == "git" and given.operands[0] in ("checkout", "restore"):  # Only git knows which files differ.
        paths = _resolve(_git(command, given)[1], workdir(command))
        return [Unlisted.of(path, path, sure=False) for path in paths if os.path.isdir(path)]
    folders = [(path, path) for path in _resolve(_changed_whole(program, command, given), workdir(command))]
    if program in ("mv", "ditto") or (program in ("cp", "rsync", "scp") and given.has(*_RECURSIVE, "-a", "--archive")):
        copies = _copies(command, given)
        folders += copies
        if any(name.startswith("--del") for name, _ in given.flags):  # rsync removes what the source lacks.
            folders += [(copy, copy) for copy, _ in copies]
    if not folders:
        return []
    from hookline.shell.contents import contents

    return contents(folders)


def _changed_whole(program: str, command: Command, given: Arguments) -> Sequence[str]:
    """The operands that are removed, moved away or changed together with everything in them."""
    operands = given.operands
    if program == "git" and operands[0] in ("rm", "mv"):
        program, operands = operands[0], operands[1:]
    if program == "mv" and not given.has("-t", "--target-directory"):
        return operands[:-1]
    if program in ("mv", "trash", "trash-put", "rimraf") or (program == "rm" and given.has(*_RECURSIVE)):
        return operands
    if program in ("chmod", "chown", "chgrp") and given.has("-R", "--recursive"):
        return operands
    if program == "find":
        return emptied(command)
    return ()


def _reads_operands(command: Command, given: Arguments) -> _FileWords:
    """An option such as `--from-file=NAME` names a file that is read too."""
    named = [value for name, value in given.flags if value and name.endswith(("file", "-from", "input"))]
    outputs = given.values("-o", "--output")
    if command.program == "uniq" and len(given.operands) == 2 and not given.operands[0].isdecimal():
        return given.operands[:1], given.operands[1:]
    return [*given.operands, *named], outputs


def _writes_operands(command: Command, given: Arguments) -> _FileWords:
    return (), given.operands


def _edits_operands(command: Command, given: Arguments) -> _FileWords:
    return given.operands, given.operands


def _chmod(command: Command, given: Arguments) -> _FileWords:
    """The first operand is a mode or an owner, unless the mode looks like a flag, as in `chmod -x`."""
    if given.has("-x", "-w", "-r", "-N", "--reference"):
        return (), given.operands
    return (), given.operands[1:]


def _filter(command: Command, given: Arguments) -> _FileWords:
    """A program that applies a pattern or a script to its input files, and may edit them in place."""
    program = _program(command)
    if program == "rg" and given.has("--files"):
        return (), ()
    operands = given.operands
    if program == "sed" and given.has("-i", "-I"):  # The empty word in BSD's `sed -i ''` is not a file.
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
    if program == "sed" and given.has("-I"):  # BSD
        return True
    if program in ("sed", "perl", "yq"):
        return given.has("-i", "--in-place", "--inplace")
    return given.values("-i") == ["inplace"]  # GNU awk


def _copy(command: Command, given: Arguments) -> _FileWords:
    """A program that takes sources and then a target, such as `cp`, `mv` or `rsync`."""
    program = _program(command)
    if program == "install" and given.has("-d", "--directory"):
        return (), given.operands
    sources = [word for word in _copy_operands(program, given)[:-1] if not _is_remote(program, word)]
    copies = [copy for copy, _ in _copies(command, given)]
    if program == "mv":
        return (), [*sources, *copies]
    if program == "ln":
        return (), copies
    if given.has("--remove-source-files"):
        return sources, [*sources, *copies]
    return sources, copies


def _copy_operands(program: str, given: Arguments) -> tuple[str, ...]:
    """The sources, and then the target."""
    operands = (*given.operands, *given.values("-t", "--target-directory"))
    if program == "ln" and len(operands) == 1:
        return (*operands, ".")
    return operands


def _copies(command: Command, given: Arguments) -> list[tuple[str, str]]:
    """The local path that each source is copied to, with the source's own path if that is local and known."""
    program = _program(command)
    if program == "rsync" and given.has("-n", "--dry-run"):
        return []
    operands = _copy_operands(program, given)
    copies = _copies_into_last(command, given, operands)
    # In `rsync a b --option c`, the last word may be the value of an option that is not known here.
    if len(operands) > 2 and operands[-1] is command.argv[-1] and is_option(command.argv[-2]):
        copies += _copies_into_last(command, given, operands[:-1])
    return copies


def _copies_into_last(command: Command, given: Arguments, operands: Sequence[str]) -> list[tuple[str, str]]:
    program = _program(command)
    if len(operands) < 2 or _is_remote(program, operands[-1]):
        return []
    *sources, target = operands
    targets = _resolve([target], command.cwd)
    if not targets:
        return []
    path = targets[0]
    is_folder = given.values("-t", "--target-directory") or len(sources) > 1 or target.endswith("/")
    # To rsync, `-T` means something else.
    replaces_target = program == "ditto" or (program != "rsync" and given.has("-T", "--no-target-directory"))
    goes_inside = not replaces_target and (is_folder or os.path.isdir(path))
    copies = []
    for source in sources:
        copies_contents = source.endswith("/.") or source == "." or (program == "rsync" and source.endswith("/"))
        for name, original in _originals(command, source):
            copy = path
            if goes_inside and name and not copies_contents:
                copy = os.path.join(path, name)
                if isinstance(path, PossiblePath):
                    copy = PossiblePath(copy)
            copies.append((copy, original))
    return copies


def _originals(command: Command, source: str) -> list[tuple[str, str]]:
    """The name and the local path of each file that a source stands for. What is not known is empty."""
    if _is_remote(command.program, source):
        return [(posixpath.basename(source.partition(":")[2]), "")]
    return [(os.path.basename(path), path) for path in _resolve([source], command.cwd)] or [("", "")]


def _is_remote(program: str, word: str) -> bool:
    return program in ("scp", "rsync") and ":" in word.partition("/")[0] and not os.path.isabs(word)


def _dd(command: Command, given: Arguments) -> _FileWords:
    def values(prefix: str) -> list[str]:
        return [same_kind(word, word.removeprefix(prefix)) for word in given.operands if word.startswith(prefix)]

    return values("if="), values("of=")


def _wget(command: Command, given: Arguments) -> _FileWords:
    return given.values("-i", "--post-file", "--body-file"), [*saves(command), *given.values("-o")]


def _curl(command: Command, given: Arguments) -> _FileWords:
    reads = []
    for value in given.values("-d", "-F", "-H", "--data", "--data-binary", "--data-urlencode", "--json", "--form"):
        if value.startswith("@") or "=@" in value:  # `@FILE` or `name=@FILE;type=…`
            reads.append(same_kind(value, value.partition("@")[2].partition(";")[0]))
    reads += given.values("-T", "--upload-file", "-K", "--config")
    reads += [same_kind(url, url.removeprefix("file://")) for url in given.operands if url.startswith("file://")]
    return reads, [*saves(command), *given.values("-c")]


def _tar(command: Command, given: Arguments) -> _FileWords:
    argv = command.argv
    if len(argv) > 1 and argv[1].isalpha():  # `tar cfz …` means `tar -czf …`.
        letters = sorted(argv[1], key=lambda letter: letter == "f")
        given = split_arguments("tar", ("tar", "-" + "".join(letters), *argv[2:]))
    archive = given.values("-f", "--file")
    folders = given.values("-C", "--directory")
    members = []
    if not any(isinstance(folder, Unknown) for folder in folders):
        members = [same_kind(word, posixpath.join(*folders, word)) for word in given.operands]
    if given.has("-c", "-r", "-u", "--create", "--append"):
        return members, archive
    if given.has("-x", "--extract"):
        if members or given.has("-O", "--to-stdout"):
            return archive, members or folders
        stripped = [int(value) for value in given.values("--strip-components") if value.isdecimal()]
        return archive, [*folders, *_unpacked(command, archive, folders, sum(stripped))]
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
    archive, folders = given.operands[:1], given.values("-d")
    if len(given.operands) > 1 or given.has("-l", "-t", "-p", "-c", "-v", "-Z", "-n", "-j"):
        return archive, folders
    return archive, [*folders, *_unpacked(command, archive, folders)]


def _unpacked(command: Command, archive: Sequence[str], folders: Sequence[str], stripped: int = 0) -> list[str]:
    """The files that are there now, and that unpacking the archive into the last of `folders` would overwrite."""
    from hookline.shell.archives import overwritten

    targets = _resolve(folders[-1:] or ["."], command.cwd)
    archives = _resolve(archive, command.cwd)
    return [path for target in targets for file in archives for path in overwritten(file, target, stripped)]


def _find(command: Command, given: Arguments) -> _FileWords:
    if set(command.argv).isdisjoint(("-delete", "-exec", "-execdir", "-ok", "-okdir")):
        return (), ()
    return (), emptied(command) or list(_changed_by_find(command))


def _changed_by_find(command: Command, in_place_of_print: tuple[str, ...] = ()) -> Iterator[str]:
    """The files that a `find` picks out, if it deletes them or gives them to a command that changes them."""
    from hookline.base.folders import TooManyEntries
    from hookline.shell.contents import contents
    from hookline.shell.find import Find, command_of, deletes

    find = Find(command.argv)
    if in_place_of_print:
        find.replace_printing(in_place_of_print)
    actions = [term for term in find.terms if deletes(term) or _changes_found_file(command_of(term))]
    if not actions:
        return
    found: list[str] = []
    for start in find.starts:
        for top in _resolve([start], command.cwd):
            try:
                for path, fit in find.reached(start, top, actions):
                    found.append(path if fit is Fit.YES else PossiblePath(path))
            except TooManyEntries:
                yield Unlisted.of(top, top, sure=False)
    yield from found
    if any(deletes(term) and command_of(term) for term in actions):
        yield from contents([(path, path) for path in found if not isinstance(path, PossiblePath)])


def _is_fed(word: str) -> bool:
    """Whether the word stands for another command's output. A variable may, as in `ls | while read name`."""
    return isinstance(word, Unknown) and (word.startswith(_FED_WORDS) or _is_variable(word))


def _is_variable(word: str) -> bool:
    return word.startswith("$") and word.strip("${}[@]").replace("_", "").isalnum()


def _listed_before(command: Command) -> list[str]:
    from hookline.shell.listed import listed_by

    return listed_by(command.fed_by)


def _read_after_find(command: Command, words: Sequence[str]) -> list[str]:
    """As in `cat $(find …)`."""
    if command.fed_by[0].program == "find" and any(_is_fed(word) and word[0] in "$`" for word in words):
        return _listed_before(command)
    return []


def _changed_after_listing(command: Command) -> list[str]:
    """`find … | xargs rm` and `rm $(find …)` change the same files as `find … -exec rm {} +`."""
    feeders = [feeder for feeder in command.fed_by if feeder.program != "xargs"]
    fed_words = list(filter(_is_fed, command.argv))
    if not feeders or not fed_words:
        return []
    if _FINDERS[_program(command)] is _copy:  # In `cp "$name" "$folder"`, only the first comes from the list.
        fed_words = fed_words[:1]
    action = ["{}" if word in fed_words else word for word in command.argv]
    is_direct = len(feeders) == 1 and not any(map(_is_variable, fed_words))  # Nothing can leave a file out.
    if is_direct and feeders[0].program == "find" and "-exec" not in feeders[0].argv:
        return list(_changed_by_find(feeders[0], in_place_of_print=("-exec", *action)))
    if not _changes_found_file(action):
        return []
    paths = _listed_before(command)
    if _changed_whole(_program(command), command, _arguments(_program(command), command)):
        paths += [Unlisted.of(path, path, sure=False) for path in paths if os.path.isdir(path)]
    return paths


def _changes_found_file(argv: Sequence[str]) -> bool:
    if "{}" not in argv or argv[0] == "find":
        return False
    found = posixpath.join(UNKNOWN_FOLDER, "file")
    return found in files(Command(tuple(found if word == "{}" else word for word in argv), None)).writes


def _source(command: Command, given: Arguments) -> _FileWords:
    return given.operands[:1], ()


def _xargs(command: Command, given: Arguments) -> _FileWords:
    call = unwrap("xargs", command.argv, None)
    assert call
    return call.own.values("-a", "--arg-file"), ()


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
    "cmp zcat column comm join rev fold pr sdiff batcat gzcat bzcat xzcat zless base32 expand unexpand fmt shuf look "
    "colordiff diff3 vis",
    _writes_operands: "rm rmdir unlink shred tee touch truncate mkdir sponge trash trash-put rimraf",
    _edits_operands: "vi vim nvim nano ed",
    _chmod: "chmod chown chgrp chflags chattr",
    _filter: "grep zgrep rg ag ack sed perl awk jq yq",
    _copy: "cp mv ln install scp rsync ditto",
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
_FINDERS: dict[str, _FileFinder] = {**FILE_PROGRAMS, "git": _git, "xargs": _xargs}
