"""Find the files that git may call unchanged although the commit lacks their bytes.

Git converts line ends, and a filter can leave things out, such as a notebook's outputs.
"""

import os

from hookline.checkpoints.records import Base
from hookline.checkpoints.repository import Committed, Listing, Repository

MAX_FILES = 5000  # that are read because of their line ends

Files = dict[str, Committed]


def converted_files(repository: Repository, listing: Listing, commit: str, earlier: Base | None) -> tuple[Base, Files]:
    """What a save notes about the commit, and the files to read. `earlier` is from the save that is compared with."""
    if earlier:
        base = earlier
    else:
        may_convert = repository.is_on("core.autocrlf") or listing.has_attributes()
        base = Base(commit, is_exact=may_convert or repository.has_attributes_elsewhere())
    if not base.is_exact and repository.filters <= {"lfs"}:
        return base, {}

    tracked = repository.files_of(commit)
    filters = repository.filters_of(tracked)
    plain = {name: committed for name, committed in tracked.items() if name not in filters}
    # Git LFS keeps the bytes of its files itself.
    filtered = {name: tracked[name] for name, program in filters.items() if program != "lfs"}
    if not base.is_exact:
        return base, filtered
    if len(plain) <= MAX_FILES:
        return base, filtered | plain

    resized = {name: committed for name, committed in plain.items() if _has_other_size(repository, name, committed)}
    if earlier or len(resized) <= MAX_FILES:
        return base, filtered | resized
    # This is a checkout with CRLF, as on Windows. A restore converts files in the same way, but for the exceptions.
    return Base(commit, is_exact=False, unconverted=[name for name in plain if name not in resized]), filtered


def _has_other_size(repository: Repository, name: str, committed: Committed) -> bool:
    """Other line ends give another size. Git itself reports a file that is gone."""
    try:
        return os.lstat(f"{repository.folder}/{name}").st_size != committed.size
    except OSError:
        return False
