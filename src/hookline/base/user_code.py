"""Keep track of handlers, which are other people's code in Hookline's process, and end that process as Python would.

Hookline's processes end with `os._exit`, which flushes no file and calls no `atexit` function. This module does.
"""

from __future__ import annotations

import _thread
import atexit
import gc
import io
import sys
from contextlib import suppress

from hookline.base.quick_typing import Any

loaded = False  # whether this process has loaded a handler file, or a pack that does not come with Hookline
called = False  # whether such a handler has run since the worker last looked
imported_in_call = False  # whether one has imported a module other than Hookline's as it ran
opened_for_writing = False  # whether a file has been, since the last search for outputs; file_changes.py sees that

_FILE_TYPE: Any = io.IOBase.__base__  # every file is one, and it is much quicker to test for than the abstract class
_outputs: list[Any] = []  # the files and logging handlers that may hold something unwritten


def find_outputs() -> None:
    """Look for open files and logging handlers, if there may be any new ones. Searching takes up to a millisecond."""
    global opened_for_writing
    if loaded and (opened_for_writing or "logging" in sys.modules):
        opened_for_writing = False
        _search()


def _search() -> None:
    """This sees only the objects that are newer than the last `gc.freeze`."""
    kinds = (_FILE_TYPE, getattr(sys.modules.get("logging"), "Handler", _FILE_TYPE))
    found = [each for each in gc.get_objects() if issubclass(type(each), kinds)]
    by_id = {id(each): each for each in [*_outputs, *found] if _is_open_for_writing(each)}
    _outputs[:] = by_id.values()


def flush() -> None:
    """Write out what is waiting in the outputs that have been found."""
    for output in _outputs:
        try:
            output.flush()
        except Exception as error:
            if _is_open_for_writing(output):
                print(f"could not write to {output!r}: {error}", file=sys.stderr)


def has_quick_exit_work() -> bool:
    """Whether there are `atexit` functions, and no thread that they would have to wait for."""
    return loaded and atexit._ncallbacks() > 0 and _thread._count() == 0


def finish(is_copy: bool = False) -> None:
    """Wait for threads, call the `atexit` functions and flush. A forked copy leaves its parent's things in place."""
    if not loaded:
        return
    _search()
    flush()  # first too, in case a thread never ends
    if "threading" in sys.modules:
        sys.modules["threading"]._shutdown()
    if is_copy and "weakref" in sys.modules:
        for finalizer in list(sys.modules["weakref"].finalize._registry):  # such as a temporary folder's
            finalizer.atexit = False
    atexit._run_exitfuncs()
    _search()
    flush()
    if not is_copy:
        _close_wrappers()


def _close_wrappers() -> None:
    """A class such as GzipFile writes its last bytes only when it is closed."""
    for output in _outputs:
        if type(output).__module__ != "_io" and not isinstance(output, io.FileIO):
            with suppress(Exception):
                output.close()
    flush()


def _is_open_for_writing(output: Any) -> bool:
    if not isinstance(output, _FILE_TYPE):
        return True
    try:
        return not output.closed and bool(output.writable())
    except Exception:
        return False
