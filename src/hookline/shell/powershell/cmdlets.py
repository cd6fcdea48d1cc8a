"""The POSIX command that does what a cmdlet does, as far as a guard is concerned."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from hookline.shell.powershell.values import (
    UNKNOWN,
    Argument,
    Expansion,
    Translation,
    Word,
    command,
    echo,
    literal,
    output_of,
    path,
    quoted,
    with_slashes,
)

# The parameters that take no value, and then those that take one. A name may be cut short, and the first fit counts.
_SWITCHES = (
    "recurse force whatif confirm verbose debug raw append noclobber nonewline passthru wait file directory hidden "
    "quiet simplematch casesensitive notmatch allmatches list nonewwindow usebasicparsing notypeinformation "
    "asbytestream"
)
_VALUE_PARAMETERS = (
    "path literalpath filepath destination destinationpath value name newname itemtype pattern filter include exclude "
    "encoding erroraction errorvariable warningaction outvariable totalcount tail head first last depth delimiter "
    "context inputobject childpath uri outfile infile method body headers contenttype argumentlist workingdirectory "
    "verb windowstyle target width foregroundcolor"
)
_PARAMETER_ALIASES = {"ea": "erroraction", "lp": "literalpath", "args": "argumentlist", "type": "itemtype"}
_SAME_AS = {"filepath": "path", "destinationpath": "destination", "newname": "name", "inputobject": "value"}
# On Linux and macOS these names are the programs, and not aliases.
_ALSO_PROGRAMS = ("rm", "rmdir", "cp", "mv", "cat", "ls", "mkdir", "tee")


class Parameters:
    """The arguments of one call, by the name of their parameter."""

    def __init__(
        self, arguments: list[Argument], positions: list[str], piped: list[Word] | None, own: bool = False
    ) -> None:
        """`positions` names the parameters that need no name. With `own`, they are the only ones that exist."""
        self.values: dict[str, list[Word]] = {}
        self.piped = piped  # What the pipeline gives it, or None if it is the first command.
        self.has_unknown_name = False
        self._takes_value = positions if own else _VALUE_PARAMETERS.split()
        self._names = positions if own else _SWITCHES.split() + self._takes_value
        unnamed = self._take_named(arguments)
        if "literalpath" in self.values:
            self.values.setdefault("path", [])
        free = [name for name in positions if name not in self.values] or ["rest"]
        for number, argument in enumerate(unnamed):
            self.values.setdefault(free[min(number, len(free) - 1)], []).extend(argument.words)

    def _take_named(self, arguments: list[Argument]) -> list[Argument]:
        unnamed = []
        remaining = iter(arguments)
        for argument in remaining:
            found = re.fullmatch(r"-([A-Za-z]\w*)(:?)", argument.bare)
            if not found:
                unnamed.append(argument)
                continue
            name = self._full_name(found[1].lower())
            words: list[Word] = []
            if found[2] or name in self._takes_value:
                words = next(remaining, Argument([])).words
            if words != [("false",)] or name in self._takes_value:  # `-Recurse:$false`
                self.values[_SAME_AS.get(name, name)] = list(words)
        return unnamed

    def _full_name(self, given: str) -> str:
        given = _PARAMETER_ALIASES.get(given, given)
        if given in self._names:
            return given
        for name in self._names:
            if name.startswith(given):
                return name
        self.has_unknown_name = True
        return given

    def __contains__(self, name: str) -> bool:
        return name in self.values

    def words(self, name: str) -> list[Word]:
        return self.values.get(name, [])

    def paths(self, name: str = "path") -> list[str]:
        paths = [path(word) for word in self.words(name)]
        if name == "path":
            paths += [quoted(with_slashes(word)) for word in self.words("literalpath")]
        return paths

    def named_items(self) -> list[Word]:
        return self.words("path") + self.words("literalpath")

    def items(self) -> list[str]:
        """The files that it works on: those that it names or is piped, narrowed by `-Filter` or `-Include`."""
        patterns = self.words("filter") + self.words("include")
        if patterns:
            return [path(_inside(folder, pattern)) for folder in self.named_items() for pattern in patterns]
        return self.paths() or [path(word) for word in self.piped or []]

    def flags(self, **by_switch: str) -> list[str]:
        return [flag for switch, flag in by_switch.items() if switch in self]


def _inside(folder: Word, name: Word) -> Word:
    if folder and re.search(r"(^|[\\/])\*$", folder[-1]) and not isinstance(folder[-1], Expansion):
        return (*folder[:-1], folder[-1].removesuffix("*"), *name)
    return (*folder, "/", *name)


def _on_items(program: str, given: Parameters) -> Translation:
    return Translation(command(program, given.items()))


def _remove(given: Parameters) -> Translation:
    return Translation(command("rm", given.flags(recurse="-r", force="-f") + given.items()))


def _copy(program: str, given: Parameters) -> Translation:
    if given.piped and "destination" not in given:
        words = [path(word) for word in given.piped] + given.paths()
    else:
        words = given.items() + (given.paths("destination") or ["."])
    return Translation(command(program, given.flags(recurse="-r") + words))


def _rename(given: Parameters) -> Translation:
    """The new name is in the folder of the old one."""
    renames = [f'mv {old} "$(dirname {old})"/{new}' for old in given.items() for new in given.paths("name")]
    return Translation("; ".join(renames) or ":")


def _write(op: str, given: Parameters) -> Translation:
    if "append" in given:
        op = ">>"
    source = echo(given.words("value")).code
    if given.piped is not None and "value" not in given:
        source = "cat"
    return Translation(command(source, [f"{op} {target}" for target in given.paths() or given.items()]))


def _tee(given: Parameters) -> Translation:
    return Translation(command("tee", given.flags(append="-a") + given.paths()))


def _new_item(program: str, given: Parameters) -> Translation:
    targets = given.named_items()
    if "name" in given:
        targets = [_inside(folder, name) for folder in targets or [(".",)] for name in given.words("name")]
    if any((literal(kind) or "").lower().startswith("d") for kind in given.words("itemtype")):
        program = "mkdir -p"
    elif "value" in given:
        return Translation(command(echo(given.words("value")).code, [f"> {path(word)}" for word in targets]))
    return Translation(command(program, map(path, targets)))


def _search(given: Parameters) -> Translation:
    patterns = [f"-e {quoted(word)}" for word in given.words("pattern")]
    if given.piped == [UNKNOWN]:  # It searches the text that it is piped.
        given.piped = []
    return Translation(command("grep", given.flags(quiet="-q") + patterns + given.items()))


def _list(given: Parameters) -> Translation:
    folders = given.named_items() or [(".",)]
    patterns = given.words("filter") + given.words("include")
    code = command("ls", given.paths() + given.paths("filter"))
    if "recurse" in given:
        patterns = [("**/", *pattern) for pattern in patterns]
    if patterns:
        return Translation(code, [_inside(folder, pattern) for folder in folders for pattern in patterns])
    if "exclude" in given or "file" in given:
        return Translation(code)
    if "force" in given or "hidden" in given:  # Hidden files are listed too.
        return Translation(code, [_inside(folder, (name,)) for folder in folders for name in ("*", ".*")])
    return Translation(code, [*given.named_items(), *(_inside(folder, ("*",)) for folder in folders)])


def _same_path(given: Parameters) -> Translation:
    return echo(given.named_items() or given.piped or [UNKNOWN])


def _join_path(given: Parameters) -> Translation:
    joined = given.named_items() or [UNKNOWN]
    for child in given.words("childpath"):
        joined = [(*parent, "/", *child) for parent in joined]
    return echo(joined)


def _split_path(given: Parameters) -> Translation:
    program = "basename" if "leaf" in given else "dirname"
    return echo([output_of(f"{program} {item}") for item in given.items()])


def _download(given: Parameters) -> Translation:
    words = [quoted(word) for word in given.words("uri")]
    words += [f"-X {quoted(word)}" for word in given.words("method")]
    words += [f"--data-raw {quoted(word)}" for word in given.words("body")]
    words += [f"-o {target}" for target in given.paths("outfile")]
    words += [f"-T {source}" for source in given.paths("infile")]
    return Translation(command("curl", words))


def _compress(given: Parameters) -> Translation:
    return Translation(command("zip -r", given.paths("destination") + given.items()))


def _extract(given: Parameters) -> Translation:
    return Translation(command("unzip", [*given.items(), "-d", *(given.paths("destination") or ["."])]))


class Cmdlet(NamedTuple):
    names: str
    positions: str
    """The parameters that may be given without their names, in order. The last takes all that is left."""
    translate: Callable[[Parameters], Translation]


CMDLETS = [
    Cmdlet("remove-item ri rm rmdir rd del erase", "path", _remove),
    Cmdlet("get-content gc cat type import-csv format-hex", "path", partial(_on_items, "cat")),
    Cmdlet("set-content sc out-file export-csv export-clixml", "path value", partial(_write, ">")),
    Cmdlet("add-content ac", "path value", partial(_write, ">>")),
    Cmdlet("clear-content clc", "path", partial(_on_items, "truncate -s 0")),
    Cmdlet("tee-object tee", "path", _tee),
    Cmdlet("new-item ni", "path", partial(_new_item, "touch")),
    Cmdlet("mkdir md", "path", partial(_new_item, "mkdir -p")),
    Cmdlet("copy-item cpi cp copy", "path destination", partial(_copy, "cp")),
    Cmdlet("move-item mi mv move", "path destination", partial(_copy, "mv")),
    Cmdlet("rename-item rni ren", "path name", _rename),
    Cmdlet("select-string sls", "pattern path", _search),
    Cmdlet("get-childitem gci ls dir", "path filter", _list),
    Cmdlet("get-item gi resolve-path rvpa convert-path", "path", _same_path),
    Cmdlet("join-path", "path childpath", _join_path),
    Cmdlet("split-path", "path", _split_path),
    Cmdlet("test-path", "path", partial(_on_items, "test -e")),
    Cmdlet("set-location sl cd chdir", "path", partial(_on_items, "cd")),
    Cmdlet("push-location pushd", "path", partial(_on_items, "pushd")),
    Cmdlet("pop-location popd", "path", partial(_on_items, "popd")),
    Cmdlet("get-location gl pwd", "path", lambda given: Translation("pwd", [(Expansion('"$PWD"'),)])),
    Cmdlet(
        "write-output write echo write-host write-warning write-error",
        "value",
        lambda given: echo(given.words("value")),
    ),
    Cmdlet("out-null", "value", lambda given: Translation("cat > /dev/null")),
    Cmdlet("out-string out-host", "value", lambda given: Translation("cat")),
    Cmdlet("invoke-webrequest iwr invoke-restmethod irm", "uri", _download),
    Cmdlet("compress-archive", "path destination", _compress),
    Cmdlet("expand-archive", "path destination", _extract),
]
_BY_NAME = {name: cmdlet for cmdlet in CMDLETS for name in cmdlet.names.split()}


def translate_cmdlet(name: str, arguments: list[Argument], piped: list[Word] | None) -> Translation | None:
    """None if the name is not that of a known cmdlet."""
    cmdlet = _BY_NAME.get(name)
    if cmdlet is None:
        return None
    given = Parameters(arguments, cmdlet.positions.split(), piped)
    has_posix_option = any(re.fullmatch(r"--.*|-[beimtu]", argument.bare) for argument in arguments)
    if name in _ALSO_PROGRAMS and (given.has_unknown_name or has_posix_option):
        return None
    if "whatif" in given:
        return Translation(":")
    return cmdlet.translate(given)
