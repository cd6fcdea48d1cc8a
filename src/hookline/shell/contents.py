"""The files that a command changes inside a folder, without naming them."""

import os
from collections.abc import Sequence

from hookline.base.folders import listing
from hookline.base.globs import Unlisted

MAX_LISTED = 1000  # for one command


def contents(folders: Sequence[tuple[str, str]]) -> list[str]:
    """What is in each folder, nearest first. Past the limit, an `Unlisted` stands for the rest of each.

    A folder comes with the place where its contents are now, which is the folder itself unless it is a copy.
    """
    waiting = [((folder, source), folder, source) for folder, source in folders if _is_real_folder(source)]
    found: list[str] = []
    unfinished = {}
    for top, folder, source in waiting:  # The list grows as it is walked.
        room = MAX_LISTED - len(found)
        if not room:
            unfinished[top] = True
            continue
        names, subfolders = listing(source)
        found += [os.path.join(folder, name) for name in names[:room]]
        if len(names) > room:
            unfinished[top] = True
        else:
            waiting += [(top, os.path.join(folder, name), os.path.join(source, name)) for name in subfolders]
    return found + [Unlisted.of(folder, source) for folder, source in unfinished]


def _is_real_folder(path: str) -> bool:
    return os.path.isdir(path) and not os.path.islink(path)
