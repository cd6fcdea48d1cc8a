"""Record where Hookline is installed, so that a launcher finds it with no PATH. find_engine.sh reads the records.

A machine may have several installations. Each project keeps to one: that which ran `hookline init` there, or else
the first that answered a call. So running another, as from a temporary virtualenv, changes no project.

A project may also bring an installation, in its virtualenv or by `install` in its config. The project has chosen that
code, so it is recorded apart, where no user-level entry and no other project looks.

A record is two lines of plain data: the Python, and then the format and the path of that installation's launch.sh.
"""

import os
import sys
import time
from contextlib import suppress

from hookline.base import paths, system
from hookline.base.errors import HooklineError

FORMAT = "1"
_RUNTIME_FOLDER = os.path.dirname(os.path.abspath(__file__))
# The scripts that are saved in the state folder, and their parts. The first release's launchers source this launch.sh.
_SAVED_SCRIPTS = {"run": ["no_launcher.sh"], "launch.sh": ["answer_with.sh", "find_engine.sh"]}


def project_record(project_dir: str) -> str:
    return os.path.join(paths.project(project_dir), "engine")


def own_engine_record(project_dir: str) -> str:
    return os.path.join(paths.project(project_dir), "own-engine")


def python_of(project_dir: str) -> str | None:
    """The Python of the installation that answers the project's calls, if it has one that is still there."""
    for record in reversed(paths.copies(project_record(project_dir))):  # the launcher looks in the home folder first
        python = _python_if_installed(_read(record))
        if python:
            return python
    return None


def use_in(project_dir: str) -> None:
    """Make this installation the project's. If that cannot be saved, the launcher searches on every call."""
    with suppress(OSError, HooklineError):
        _save(project_record(project_dir), this_record())
        _save_program(replace=True)


def _save_program(replace: bool) -> None:
    """On Windows, entries have no launcher that could read a record. If the PATH has no `hookline`, they run a copy."""
    program = system.IS_WINDOWS and system.own_program()
    if program:
        copy = os.path.join(paths.root(), "bin", os.path.basename(program))
        if replace or not os.path.exists(copy):
            _save(copy, _read(program))


def use_as_own(project_dir: str) -> None:
    """Record this installation as the one that the project has brought."""
    with suppress(OSError, HooklineError):
        paths.make(paths.project(project_dir))
        # Written even if it is the same, because the launcher wants it to be newer than the config.
        system.write_atomically(own_engine_record(project_dir), this_record())
        if not os.path.exists(os.path.join(paths.root(), "run")):  # or a branch that has no hooks would be denied
            _save_script("run")


def is_own_engine(project_dir: str) -> bool:
    return _read(own_engine_record(project_dir)) == this_record()


def announce() -> None:
    """Add this installation to those that a launcher may choose from, and forget those that are gone."""
    with suppress(OSError, HooklineError):
        for name in _SAVED_SCRIPTS:
            _save_script(name)
        _save_program(replace=False)
        if system.is_inside(sys.executable, os.path.join(paths.root(), "installed")):
            return  # a project's `install` has chosen this code, so it must not answer for any other project
        folder = paths.make(os.path.join(paths.root(), "engines"))
        records = {entry.path: _read(entry.path) for entry in os.scandir(folder) if entry.name.isdigit()}
        if this_record() not in records.values():
            _save(os.path.join(folder, str(time.time_ns())), this_record())  # a launcher tries the oldest first
        for path, record in records.items():
            if not _python_if_installed(record):
                os.unlink(path)


def _save_script(name: str) -> None:
    parts = [_read(os.path.join(_RUNTIME_FOLDER, part)) for part in _SAVED_SCRIPTS[name]]
    _save(os.path.join(paths.root(), name), b"".join(parts))


def this_record() -> bytes:
    script = os.path.join(_RUNTIME_FOLDER, "launch.sh").replace(os.sep, "/")  # Git Bash reads it too
    return os.fsencode(f"{sys.executable}\n{FORMAT} {script}\n")


def files_in(record: bytes) -> list[str]:
    """The Python and the launch.sh that a record names, or nothing if it is damaged."""
    python, _, rest = os.fsdecode(record).partition("\n")
    record_format, _, script = rest.rstrip("\n").partition(" ")
    if record_format != FORMAT:
        return []
    return [python, script]


def _python_if_installed(record: bytes) -> str | None:
    files = files_in(record)
    if files and system.is_executable(files[0]) and os.path.isfile(files[1]):
        return files[0]
    return None


def _read(path: str) -> bytes:
    with suppress(OSError), open(path, "rb") as file:
        return file.read()
    return b""


def _save(path: str, data: bytes) -> None:
    if _read(path) != data:
        paths.make(os.path.dirname(path))
        system.write_atomically(path, data)
