"""Have Linux report changes to files (inotify), so that one system call can stand for a `stat` of each."""

import ctypes
import os
import sys

# From <sys/inotify.h>.
_MODIFY, _ATTRIB, _CLOSE_WRITE = 0x2, 0x4, 0x8
_MOVED_FROM, _MOVED_TO, _CREATE, _DELETE = 0x40, 0x80, 0x100, 0x200
_DELETE_SELF, _MOVE_SELF = 0x400, 0x800
_MASK_ADD = 0x20000000

_GONE = _DELETE_SELF | _MOVE_SELF
_FILE_EVENTS = _GONE | _ATTRIB | _MODIFY | _CLOSE_WRITE
_FOLDER_EVENTS = _GONE | _ATTRIB | _MOVED_FROM | _MOVED_TO | _CREATE | _DELETE
_WRITES_AND_MOVES = _GONE | _ATTRIB | _MODIFY | _MOVED_FROM | _MOVED_TO | _DELETE

# From <linux/magic.h>. On others, such as NFS or a folder that a virtual machine shares, changes can go unreported.
_LOCAL_FILE_SYSTEMS = {
    0xEF53: "ext4",
    0x58465342: "xfs",
    0x9123683E: "btrfs",
    0xF2F52010: "f2fs",
    0x01021994: "tmpfs",
    0x794C7630: "overlay",
}
_STATFS_WORDS = 32  # more than `struct statfs` has on any machine


class Watch:
    """Raises OSError where there is no inotify, or the user's share of it is used up."""

    def __init__(self) -> None:
        if sys.platform != "linux":
            raise OSError("only Linux has inotify")
        self._libc = ctypes.CDLL(None)
        self._descriptor: int = self._libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
        if self._descriptor < 0:
            raise OSError("inotify is not available")

    def add(self, path: str) -> bool:
        """Watch a file or folder that exists. Returns whether each change to it is sure to be reported."""
        if os.path.realpath(path) != path or not self._is_local(path):  # a link could be pointed elsewhere
            return False
        if not self._add(path, _FOLDER_EVENTS if os.path.isdir(path) else _FILE_EVENTS):
            return False
        while path != os.path.dirname(path):
            path = os.path.dirname(path)
            if not self._add(path, _GONE):
                return False
        return True

    def add_files_in(self, folder: str) -> bool:
        """Watch the files in a folder, on any file system. Returns whether the watch could be set."""
        return self._add(folder, _WRITES_AND_MOVES)

    def has_events(self) -> bool:
        try:
            os.read(self._descriptor, 1 << 16)
        except BlockingIOError:
            return False
        return True

    def close(self) -> None:
        os.close(self._descriptor)

    def _add(self, path: str, events: int) -> bool:
        return bool(self._libc.inotify_add_watch(self._descriptor, os.fsencode(path), events | _MASK_ADD) >= 0)

    def _is_local(self, path: str) -> bool:
        status = (ctypes.c_ulong * _STATFS_WORDS)()
        return self._libc.statfs(os.fsencode(path), status) == 0 and status[0] in _LOCAL_FILE_SYSTEMS
