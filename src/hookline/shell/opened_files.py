"""The files that a program in the line, such as that of `python -c`, opens by a name that is written out."""

import re

_NAME = r"""\(\s*["'](?P<name>[^"'\n]{1,300})["']\s*"""
_OPEN = rf"""\bopen{_NAME}(?:\)|,\s*(?:(?:mode\s*=\s*)?["'](?P<mode>[rwaxbt+]+)["'])?)"""
_READS = (
    rf"\bPath{_NAME}\)\.read_",
    rf"\b(?:read(?:Text)?File(?:Sync)?|createReadStream|Bun\.file|(?:File|IO)\.(?:read|readlines|foreach)){_NAME}[,)]",
    rf"\b(?:readfile|file_get_contents|readLines){_NAME}[,)]",
    r"""\bopen\(? ?(?:my )?\$?\w+, ?(?:["']<["'], ?)?["']<? ?(?P<name>[^"'\n<>|]{1,300})["']""",  # Perl
)
_WRITES = (
    rf"\bPath{_NAME}\)\.(?:write_|unlink)",
    rf"\b(?:(?:writeFile|appendFile|unlink|rm)(?:Sync)?|File\.write|os\.remove|rmtree){_NAME}[,)]",
)


def opened_by(source: str) -> tuple[list[str], list[str]]:
    """The names that it reads, and those that it writes."""
    reads = [found["name"] for regex in _READS for found in re.finditer(regex, source)]
    writes = [found["name"] for regex in _WRITES for found in re.finditer(regex, source)]
    for found in re.finditer(_OPEN, source):
        if set(found["mode"] or "").isdisjoint("wax+"):
            reads.append(found["name"])
        else:
            writes.append(found["name"])
    return reads, writes
