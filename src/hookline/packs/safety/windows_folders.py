"""Windows's own folders. This is loaded only for a path that has a drive, so other systems never load it."""

from __future__ import annotations

import os

from hookline import is_inside, relative_path, with_slashes

# The names are in lower case, and count on any drive.
# These are protected, and so is each folder directly inside them.
SYSTEM_PARENTS = {"/windows", "/users", "/program files", "/program files (x86)"}
SYSTEM_ROOTS = {"/", "/programdata", "/programdata/microsoft", "/boot", "/efi", "/recovery", *SYSTEM_PARENTS}
SYSTEM_ROOTS |= {"/$recycle.bin", "/system volume information"}
# In the home folder. Every program keeps its settings and working files in these.
SHARED_IN_PROFILE = {"appdata", "appdata/local", "appdata/locallow", "appdata/roaming", "appdata/local/temp"}
TEMP_ON_ANY_DRIVE = ("/Windows/Temp", "/Temp", "/tmp")
CACHES_IN_PROFILE = (
    *("AppData/Local/npm-cache", "AppData/Roaming/npm-cache", "AppData/Local/pnpm/store", "AppData/Local/pnpm-cache"),
    *("AppData/Local/NuGet/v3-cache", "AppData/Local/go-build", "AppData/Local/node-gyp", "AppData/Local/CrashDumps"),
    "AppData/Local/Microsoft/Windows/INetCache",
)


def is_system_folder(path: str, home: str) -> bool:
    on_drive = with_slashes(os.path.splitdrive(path)[1]).lower() or "/"
    if on_drive in SYSTEM_ROOTS or on_drive.rpartition("/")[0] in SYSTEM_PARENTS:
        return True
    return with_slashes(relative_path(path, home)).lower() in SHARED_IN_PROFILE


def temp_folders(path: str, home: str) -> list[str]:
    """Those that the path could be in."""
    drive, _ = os.path.splitdrive(path)
    return [os.path.join(home, "AppData", "Local", "Temp"), *(drive + folder for folder in TEMP_ON_ANY_DRIVE)]


def is_in_cache(path: str, home: str) -> bool:
    return any(is_inside(path, os.path.join(home, name)) for name in CACHES_IN_PROFILE)
