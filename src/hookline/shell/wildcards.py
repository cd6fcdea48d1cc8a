"""Match a word with wildcards against the file system, as the shell would."""

import os
from fnmatch import filter as matching_names

from hookline.base import system
from hookline.base.folders import Reader, TooManyEntries
from hookline.shell.model import WindowsGlob, absolute_path


def expand(word: str, cwd: str | None) -> tuple[list[str], bool]:
    """The paths that match, and whether those are all. They are not if there was too much to look at."""
    takes_dot_names = isinstance(word, WindowsGlob)
    paths = ["/"]
    if cwd and not word.startswith("/"):
        paths = [cwd]
    if system.IS_WINDOWS:
        start, word = _start_on_windows(word, cwd)
        paths = [start]
    reader = Reader()
    segments = word.split("/")
    try:
        for position, segment in enumerate(segments, start=1):
            if segment == "**" and position < len(segments):
                paths = _with_subfolders(paths, reader)
            elif has_wildcard(segment):
                paths = [path for folder in paths for path in _matches_in(folder, segment, reader, takes_dot_names)]
            elif segment:
                paths = [os.path.join(folder, segment) for folder in paths]
    except TooManyEntries:
        return [], False

    if word.endswith("/"):
        paths = list(filter(os.path.isdir, paths))
    elif not has_wildcard(segments[-1]):
        paths = list(filter(os.path.lexists, paths))
    return sorted(map(os.path.normpath, paths)), True


def _start_on_windows(word: str, cwd: str | None) -> tuple[str, str]:
    """The folder before the first wildcard, and the rest of the word. A drive can be written in many ways."""
    folder, rest = "", system.with_slashes(word)
    while "/" in rest and not has_wildcard(rest.partition("/")[0]):
        name, _, rest = rest.partition("/")
        folder += name + "/"
    return absolute_path(word[: len(folder)] or ".", cwd) or "/", rest


def has_wildcard(text: str) -> bool:
    return not set(text).isdisjoint("*?[")


def _matches_in(folder: str, segment: str, reader: Reader, takes_dot_names: bool) -> list[str]:
    names, _ = reader.listing(folder)
    names = matching_names(names, segment.replace("[^", "[!"))
    if not takes_dot_names and not segment.startswith("."):
        names = [name for name in names if not name.startswith(".")]
    return [os.path.join(folder, name) for name in names]


def _with_subfolders(tops: list[str], reader: Reader) -> list[str]:
    """`**/` goes to any depth in zsh, and in bash with `globstar`."""
    folders = list(tops)
    for folder in folders:  # The list grows as it is walked.
        _, subfolders = reader.listing(folder)
        folders += [os.path.join(folder, name) for name in subfolders if not name.startswith(".")]
    return folders
