"""Where `curl` and `wget` save what they download."""

from __future__ import annotations

import posixpath

from hookline.shell.model import Command, Unknown, shows_expansion
from hookline.shell.options import Arguments, arguments


def saves(command: Command) -> list[str]:
    """The files that the options of a `curl` or `wget` make it save, as they are written. Other programs give none."""
    if command.program == "curl":
        return _curl(arguments(command))
    if command.program == "wget":
        return _wget(arguments(command))
    return []


def _curl(given: Arguments) -> list[str]:
    names = given.values("-o", "--output")
    if given.has("-O", "--remote-name", "--remote-name-all"):
        names += _remote_names(given)
    return _saved_in(given.values("--output-dir"), names)


def _wget(given: Arguments) -> list[str]:
    names = given.values("-O", "--output-document")
    if names:
        return _saved_in([], names)
    if given.has("--spider"):
        return []
    return _saved_in(given.values("-P", "--directory-prefix"), _remote_names(given))


def _remote_names(given: Arguments) -> list[str]:
    """The file name at the end of each URL that has one."""
    names = []
    for url in given.operands:
        host_and_path = url.partition("?")[0].split("://")[-1]
        _, slash, name = host_and_path.rpartition("/")
        if not slash or not name:
            continue
        if isinstance(url, Unknown) and shows_expansion(name):
            name = Unknown(name)
        names.append(name)
    return names


def _saved_in(folders: list[str], names: list[str]) -> list[str]:
    """The paths of the files in the last of the folders, if there is one. `-` is standard output and not a file."""
    names = [name for name in names if name != "-"]
    if not folders:
        return names
    return [_join(folders[-1], name) for name in names]


def _join(folder: str, name: str) -> str:
    path = posixpath.join(folder, name)
    if isinstance(folder, Unknown) or isinstance(name, Unknown):
        return Unknown(path)
    return path
