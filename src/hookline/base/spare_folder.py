"""A private folder under /tmp that stands in for the state folder, where the home folder cannot be written to."""

import os

from hookline.base import system


def candidates(home_dir: str) -> list[tuple[str, str]]:
    """Each private folder, with the state folder inside it. find_engine.sh builds them too."""
    found: list[tuple[str, str]] = []
    if not system.SHARED_TEMP_FOLDER:
        return found
    # /tmp comes before $TMPDIR, which may differ between an agent and the terminal where `hookline approve` is run.
    for temp_folder in filter(os.path.isabs, (system.SHARED_TEMP_FOLDER, os.environ.get("TMPDIR", ""))):
        private = os.path.join(temp_folder, f"hookline-{system.user_id()}")
        found.append((private, os.path.join(system.mirror_path(home_dir, private), "@")))
    return found


def is_ours(private: str) -> bool:
    """Anybody can create a folder or a link of this name first."""
    return os.path.isdir(private) and not os.path.islink(private) and system.make_private(private)


def create(home_dir: str) -> str | None:
    """The state folder to use, or None if there is nowhere to write."""
    for private, state_folder in candidates(home_dir):
        try:
            os.makedirs(private, 0o700, exist_ok=True)
            if is_ours(private):
                os.makedirs(state_folder, 0o700, exist_ok=True)
                return state_folder
        except OSError:
            continue
    return None


def existing(home_dir: str) -> list[str]:
    """The spare state folders that some process has used."""
    return [folder for private, folder in candidates(home_dir) if os.path.isdir(folder) and is_ours(private)]
