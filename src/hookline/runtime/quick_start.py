"""Make the imports of a one-shot call quicker. They are about half of its time.

For each module, Python searches a list of folders and file endings. The modules that every call needs are in known
places, so this goes straight to their byte code. If that is missing or out of date, Python imports as usual.
"""

# These are importlib's own modules, which Python has loaded already. Importing them as `importlib.*` is slow.
import _imp
import gc
import marshal
import os
import sys
from _frozen_importlib import ModuleSpec
from _frozen_importlib_external import MAGIC_NUMBER, SourceFileLoader

TYPE_CHECKING = False  # Type checkers take this name to be true, and it saves importing `typing`.
if TYPE_CHECKING:
    from types import CodeType

_STANDARD_MODULES = (
    *("__future__", "collections", "contextlib", "copyreg", "enum", "fnmatch", "functools", "importlib", "json"),
    *("keyword", "operator", "re", "reprlib", "types", "typing", "warnings"),
)
# The folder that holds each top-level module or package.
_FOLDERS = dict.fromkeys(_STANDARD_MODULES, os.path.dirname(os.__file__))
_FOLDERS["hookline"] = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))

_BYTE_CODE_ENDING = f".{sys.implementation.cache_tag}.pyc"
_HEADER_SIZE = 16
_READ_BYTES = os.O_RDONLY | getattr(os, "O_BINARY", 0)  # base/system is not imported yet


def prepare() -> None:
    """Call this first, in a process that answers one call and exits."""
    gc.disable()
    sys.meta_path.insert(0, _Finder)


class _Finder:
    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        parts = name.split(".")
        if parts[0] not in _FOLDERS:
            return None
        parts.insert(0, _FOLDERS[parts[0]])
        is_package = os.access(os.sep.join(parts), os.F_OK)
        stem = "__init__" if is_package else parts.pop()
        folder = os.sep.join(parts)
        source = f"{folder}{os.sep}{stem}.py"
        cached = f"{folder}{os.sep}__pycache__{os.sep}{stem}{_BYTE_CODE_ENDING}"
        try:
            data = _read(cached)
            if not data.startswith(_header_for(source)):
                return None
        except OSError:
            return None
        spec = ModuleSpec(name, _Loader(name, source, data), origin=source)
        spec.has_location = True
        spec.cached = cached
        if is_package:
            spec.submodule_search_locations = [folder]
        return spec


def _read(path: str) -> bytes:
    """This makes half as many system calls as `open` does."""
    fd = os.open(path, _READ_BYTES)
    try:
        return os.read(fd, os.fstat(fd).st_size)
    finally:
        os.close(fd)


def _header_for(source: str) -> bytes:
    """How a byte code file starts if it was made from this source as it is now. PEP 552 has the format."""
    status = os.stat(source)
    modified = int(status.st_mtime) & 0xFFFFFFFF
    return MAGIC_NUMBER + bytes(4) + modified.to_bytes(4, "little") + status.st_size.to_bytes(4, "little")


class _Loader(SourceFileLoader):
    def __init__(self, name: str, source: str, data: bytes) -> None:
        super().__init__(name, source)
        self._data = data

    def get_code(self, fullname: str) -> "CodeType | None":
        data, self._data = self._data, b""  # so that its memory is used again
        if not data:
            return super().get_code(fullname)
        code: CodeType = marshal.loads(memoryview(data)[_HEADER_SIZE:])
        # The installation may have been moved since the code was compiled.
        _imp._fix_co_filename(code, self.path)  # type: ignore[attr-defined]
        return code
