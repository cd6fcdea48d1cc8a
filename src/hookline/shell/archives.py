"""The files that unpacking a tar or zip archive would overwrite."""

import os
import tarfile
import zipfile

from hookline.base.globs import Unlisted

MAX_BYTES = 50_000_000  # unpacked, for a tar archive, which has to be read to its end


def overwritten(archive: str, folder: str, stripped: int) -> list[str]:
    """`stripped` is the number of folders that are cut from the start of each name."""
    if not os.path.isfile(archive) or not os.path.isdir(folder):
        return []
    names = _names_in(archive)
    if names is None:
        return [Unlisted.of(folder, folder, sure=False)]
    paths = [os.path.normpath(os.path.join(folder, *name.split("/")[stripped:])) for name in names]
    return list(filter(os.path.isfile, paths))


def _names_in(archive: str) -> list[str] | None:
    """None if the archive is too large, or cannot be read here."""
    try:
        if zipfile.is_zipfile(archive):
            with zipfile.ZipFile(archive) as zipped:
                return zipped.namelist()
        names = []
        with tarfile.open(archive) as members:
            for member in members:
                if member.offset + member.size > MAX_BYTES:
                    return None
                names.append(member.name)
        return names
    except Exception:  # each kind of compression has errors of its own
        return None
