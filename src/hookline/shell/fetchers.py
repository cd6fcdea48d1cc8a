"""Where `curl` and `wget` save what they download."""

import os

from .model import Command, Unknown
from .options import Arguments, arguments


def saves(command: Command) -> list[str]:
    """The files that the options of a `curl` or `wget` make it save, as they are written. Other programs give none."""
    if command.program not in ("curl", "wget"):
        return []
    found = arguments(command)
    if command.program == "curl":
        names, folders = found.values("-o", "--output"), found.values("--output-dir")
        names += _remote_names(found) if found.has("-O", "--remote-name", "--remote-name-all") else []
    elif names := found.values("-O", "--output-document"):
        folders = []
    else:
        names = [] if found.has("--spider") else _remote_names(found)
        folders = found.values("-P", "--directory-prefix")
    return [_inside(folders[-1], name) if folders else name for name in names if name != "-"]


def _remote_names(found: Arguments) -> list[str]:
    names = []
    for url in found.operands:
        _, slash, name = url.partition("?")[0].split("://")[-1].rpartition("/")
        if slash and name:
            names.append(Unknown(name) if isinstance(url, Unknown) and not set(name).isdisjoint("$`)}…") else name)
    return names


def _inside(folder: str, name: str) -> str:
    path = os.path.join(folder, name)
    return Unknown(path) if isinstance(folder, Unknown) or isinstance(name, Unknown) else path
