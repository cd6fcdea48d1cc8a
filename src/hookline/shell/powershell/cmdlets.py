"""The POSIX command that does what a cmdlet does, as far as a guard is concerned."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial

from hookline.base.quick_typing import NamedTuple
from hookline.shell.powershell.parameters import Parameters, inside
from hookline.shell.powershell.signatures import SIGNATURES
from hookline.shell.powershell.values import Argument, Translation, echo, program_words, variable_name
from hookline.shell.translation import (
    UNKNOWN,
    Expansion,
    Word,
    command,
    environment_name,
    literal,
    native,
    output_of,
    path,
    quoted,
    run_program,
    written_as,
)

# Each of these is also a program: on Linux and macOS, or for `sc` and `curl` in some versions of PowerShell.
_ALSO_PROGRAMS = ("rm", "rmdir", "cp", "mv", "cat", "ls", "mkdir", "tee", "sc", "curl", "wget")
_SERVICE_VERBS = ("query", "queryex", "qc", "start", "stop", "create", "config", "delete")
_NOT_FILES = r"(?i)(hklm|hkcu|hkcr|hku|cert|wsman|function|alias|variable):|(.*\\)?registry::"


def _on_items(program: str, given: Parameters) -> Translation:
    return Translation(command(program, given.items()))


def _remove(given: Parameters) -> Translation:
    return Translation(command("rm", given.flags(recurse="-r", force="-f") + given.items()))


def _copy(program: str, given: Parameters) -> Translation:
    if given.piped and "destination" not in given and "literalpath" not in given:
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
        targets = [inside(folder, name) for folder in targets or [(".",)] for name in given.words("name")]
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
        return Translation(code, [inside(folder, pattern) for folder in folders for pattern in patterns])
    if "exclude" in given or "file" in given:
        return Translation(code)
    if "force" in given or "hidden" in given:  # Hidden files are listed too.
        return Translation(code, [inside(folder, (name,)) for folder in folders for name in ("*", ".*")])
    return Translation(code, [*given.named_items(), *(inside(folder, ("*",)) for folder in folders)])


def _same_path(given: Parameters) -> Translation:
    return echo(given.named_items() or given.piped or [UNKNOWN])


def _join_path(given: Parameters) -> Translation:
    joined = given.named_items() or [UNKNOWN]
    for child in given.words("childpath") + given.words("additionalchildpath"):
        joined = [(*parent, "/", *child) for parent in joined]
    return echo(joined)


def _split_path(given: Parameters) -> Translation:
    if given.flags(qualifier="-", noqualifier="-", leafbase="-", extension="-", isabsolute="-"):
        return echo([UNKNOWN])
    program = "basename" if "leaf" in given else "dirname"
    return echo([output_of(f"{program} {item}") for item in given.items()])


def _download(given: Parameters) -> Translation:
    words = [quoted(word) for word in given.words("uri") or given.piped or []]
    words += [f"-X {quoted(_upper(word))}" for word in given.words("method") + given.words("custommethod")]
    words += [f"--data-raw {quoted(word)}" for word in given.words("body")]
    words += [f"-o {target}" for target in given.paths("outfile")]
    words += [f"-T {source}" for source in given.paths("infile")]
    return Translation(command("curl", words))


def _upper(word: Word) -> Word:
    return tuple(part if isinstance(part, Expansion) else part.upper() for part in word)


def _set_variable(given: Parameters) -> Translation:
    values = " ".join(map(native, given.words("value") or given.piped or [UNKNOWN]))
    names = [variable_name(literal(word) or "") for word in given.words("name")]
    return Translation("; ".join(f"{name}=({values})" for name in names) or ":")


def _compress(given: Parameters) -> Translation:
    return Translation(command("zip -r", given.paths("destination") + given.items()))


def _extract(given: Parameters) -> Translation:
    return Translation(command("unzip", [*given.items(), "-d", *(given.paths("destination") or ["."])]))


def _environment(cmdlet: str, name: str, given: Parameters) -> Translation:
    """For an item of the drive `Env:`."""
    if cmdlet.startswith("get-") and "*" not in name and name:
        return Translation(f"printenv {environment_name(name)}")
    if cmdlet.startswith("get-"):
        start = name.partition("*")[0] or name.strip("*")
        return Translation(f"env | grep -i {quoted((start,))}" if start else "env")
    if cmdlet == "remove-item":
        return Translation(f"unset {environment_name(name)}")
    if "value" in given:
        return Translation(f"export {environment_name(name)}={''.join(map(quoted, given.words('value')))}")
    return Translation(":")


def _echo_value(given: Parameters) -> Translation:
    if given.piped is not None and "value" not in given:
        return Translation("cat", given.piped if given.piped != [UNKNOWN] else None)
    return echo(given.words("value"))


class Cmdlet(NamedTuple):
    name: str
    aliases: str
    positions: str
    """The parameters that may be given without their names, in order. The last takes all that is left."""
    translate: Callable[[Parameters], Translation] | None
    """None if it is known only on drives that hold no files."""


_read = partial(_on_items, "cat")
_replace = partial(_write, ">")
CMDLETS = [
    Cmdlet("remove-item", "ri rm rmdir rd del erase", "path", _remove),
    Cmdlet("get-content", "gc cat type", "path", _read),
    Cmdlet("import-csv", "ipcsv", "path delimiter", _read),
    Cmdlet("import-clixml", "", "path", _read),
    Cmdlet("format-hex", "fhx", "path", _read),
    Cmdlet("set-content", "sc", "path value", _replace),
    Cmdlet("out-file", "", "path encoding", _replace),
    Cmdlet("export-csv", "epcsv", "path delimiter", _replace),
    Cmdlet("export-clixml", "", "path", _replace),
    Cmdlet("add-content", "ac", "path value", partial(_write, ">>")),
    Cmdlet("clear-content", "clc", "path", partial(_on_items, "truncate -s 0")),
    Cmdlet("tee-object", "tee", "path", _tee),
    Cmdlet("new-item", "ni", "path", partial(_new_item, "touch")),
    Cmdlet("new-item", "mkdir md", "path", partial(_new_item, "mkdir -p")),
    Cmdlet("set-item", "si", "path value", None),
    Cmdlet("copy-item", "cpi cp copy", "path destination", partial(_copy, "cp")),
    Cmdlet("move-item", "mi mv move", "path destination", partial(_copy, "mv")),
    Cmdlet("rename-item", "rni ren", "path name", _rename),
    Cmdlet("select-string", "sls", "pattern path", _search),
    Cmdlet("get-childitem", "gci ls dir", "path filter", _list),
    Cmdlet("get-item", "gi", "path", _same_path),
    Cmdlet("resolve-path", "rvpa", "path", _same_path),
    Cmdlet("convert-path", "cvpa", "path", _same_path),
    Cmdlet("join-path", "", "path childpath", _join_path),
    Cmdlet("split-path", "", "path", _split_path),
    Cmdlet("test-path", "", "path", partial(_on_items, "test -e")),
    Cmdlet("set-location", "sl cd chdir", "path", partial(_on_items, "cd")),
    Cmdlet("push-location", "pushd", "path", partial(_on_items, "pushd")),
    Cmdlet("pop-location", "popd", "path", partial(_on_items, "popd")),
    Cmdlet("get-location", "gl pwd", "path", lambda given: Translation("pwd", [(Expansion('"$PWD"'),)])),
    Cmdlet("set-variable", "sv set new-variable nv", "name value", _set_variable),
    Cmdlet("write-output", "write echo", "value", _echo_value),
    Cmdlet("write-host", "", "value", _echo_value),
    Cmdlet("write-warning", "", "value", _echo_value),
    Cmdlet("write-error", "", "value", _echo_value),
    Cmdlet("out-null", "", "value", lambda given: Translation("cat > /dev/null")),
    Cmdlet("out-string", "", "value", _echo_value),
    Cmdlet("out-host", "oh", "value", _echo_value),
    Cmdlet("invoke-webrequest", "iwr curl wget", "uri", _download),
    Cmdlet("invoke-restmethod", "irm", "uri", _download),
    Cmdlet("compress-archive", "", "path destination", _compress),
    Cmdlet("expand-archive", "", "path destination", _extract),
]
# Where two rows have one name, it means the first.
_BY_NAME = {name: row for row in reversed(CMDLETS) for name in (row.name, *row.aliases.split())}
# The aliases of cmdlets that are left as they are, but that a rule may well name.
_OTHER_ALIASES = {
    "spps": "stop-process",
    "gps": "get-process",
    "spsv": "stop-service",
    "rp": "remove-itemproperty",
    "sp": "set-itemproperty",
    "clp": "clear-itemproperty",
    "cli": "clear-item",
}


def is_cmdlet(name: str) -> bool:
    return name in _BY_NAME or name in _OTHER_ALIASES


def translate_cmdlet(name: str, arguments: list[Argument], piped: list[Word] | None) -> Translation | None:
    """None if the name is not that of a known cmdlet."""
    words = program_words(arguments)
    if name == "kill" and (piped or any(re.fullmatch(r"(?i)-(na|id|fo)\w*", each.bare) for each in arguments)):
        name = "spps"
    if name in _OTHER_ALIASES:
        return Translation(run_program((_OTHER_ALIASES[name],), words))
    cmdlet = _BY_NAME.get(name)
    if cmdlet is None:
        return None
    given = Parameters(arguments, SIGNATURES[cmdlet.name], cmdlet.positions, piped)
    if name in _ALSO_PROGRAMS and _is_meant_as_program(name, arguments, given):
        return None
    if given.is_dry_run():
        return Translation(":")
    items = ["".join(word) for word in given.named_items()]
    if cmdlet.positions.startswith("path") and len(items) == 1 and items[0].lower().startswith("env:"):
        return _environment(cmdlet.name, items[0][4:].lstrip("\\/"), given)
    if cmdlet.name in ("get-item", "get-childitem") and _are_not_files(given.named_items()):
        return Translation(run_program((cmdlet.name,), words), given.named_items())
    if cmdlet.name == "remove-item" and not items and _are_not_files(piped or []):
        return Translation(run_program((cmdlet.name,), [*words, *(piped or [])]))
    if cmdlet.translate is None or _are_not_files(given.named_items()):
        return Translation(run_program((cmdlet.name,), words))
    translation = cmdlet.translate(given)
    return translation._replace(code=f"{translation.code}; {written_as(cmdlet.name, words)}")


def _are_not_files(items: list[Word]) -> bool:
    return bool(items) and all(re.match(_NOT_FILES, "".join(item)) for item in items)


def _is_meant_as_program(name: str, arguments: list[Argument], given: Parameters) -> bool:
    if name == "sc":
        return bool(arguments) and arguments[0].bare.lower() in _SERVICE_VERBS
    if name in ("curl", "wget") and not any(re.fullmatch(r"-[A-Za-z][a-z]{2}\w*", each.bare) for each in arguments):
        return True
    return given.has_unknown_name or any(re.fullmatch(r"--.+|-[^rRf]", each.bare) for each in arguments)
