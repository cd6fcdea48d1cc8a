"""Make the imports of a one-shot call quicker. They are about half of its time.

For each module, Python searches a list of folders and file endings, and then reads a file of byte code. The modules
that every call needs are in known places, so this goes straight to their byte code. If that is missing or out of date,
Python imports as usual.

A few modules import dozens of others. Each of those gets a bundle: one file with the byte code of them all. It lies in
`__pycache__` beside the module's own byte code, so only someone who can change the installation can change it.
"""

# These are importlib's own modules, which Python has loaded already. Importing them as `importlib.*` is slow.
import _imp
import gc
import marshal
import mmap
import os
import sys
from _frozen_importlib import ModuleSpec
from _frozen_importlib_external import MAGIC_NUMBER, SourceFileLoader

TYPE_CHECKING = False  # Type checkers take this name to be true, and it saves importing `typing`.
if TYPE_CHECKING:
    from types import CodeType, ModuleType

    Stamp = tuple[int, int]  # when a file was modified, in nanoseconds, and its size
    Compiled = tuple[str, Stamp, CodeType]  # a module's source file, that file's stamp, and its code

# A bundle is loaded whole. So list only a module that brings in much the same others in every process that imports it.
_MODULES_WITH_BUNDLES = (
    *("hookline.runtime.oneshot", "hookline.runtime.launch", "hookline.runtime.spawned_child"),  # a process's first
    *("hookline.dispatch.call", "hookline.shell", "hookline.shell.powershell.statements"),
    *("hookline.base.system.windows_api", "hookline.base.system.windows_programs"),
)
_STANDARD_MODULES = (
    *("__future__", "collections", "contextlib", "copyreg", "enum", "fnmatch", "functools", "importlib", "json"),
    *("keyword", "operator", "re", "reprlib", "shlex", "types", "typing", "warnings"),
    # A usual call needs these only on Windows.
    *("_compat_pickle", "_weakrefset", "base64", "ctypes", "locale", "signal", "struct", "subprocess", "threading"),
)
# The folder that holds each top-level module or package.
_FOLDERS = dict.fromkeys(_STANDARD_MODULES, os.path.dirname(os.__file__))
_FOLDERS["hookline"] = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))

_BYTE_CODE_ENDING = f".{sys.implementation.cache_tag}.pyc"
_HEADER_SIZE = 16
# A bundle is only for the Python that made it, and only while neither that nor Hookline has been moved.
_BUNDLE_HEADER = MAGIC_NUMBER + ascii((os.__file__, __file__)).encode()
_READ_BYTES = os.O_RDONLY | getattr(os, "O_BINARY", 0)  # base/system is not imported yet

_open_bundles: "list[_Bundle]" = []  # of the modules that are being imported right now, the innermost last


def prepare() -> None:
    """Call this first, in a process that answers one call and exits."""
    gc.disable()
    sys.meta_path.insert(0, _Finder)


class _Finder:
    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        compiled = _find_code(name)
        if compiled is None:
            return None
        source, _, code = compiled
        spec = ModuleSpec(name, _Loader(name, source, code), origin=source)
        spec.has_location = True
        spec.cached = _byte_code_file(source)
        if source.endswith(f"{os.sep}__init__.py"):
            spec.submodule_search_locations = [os.path.dirname(source)]
        return spec


class _Loader(SourceFileLoader):
    def __init__(self, name: str, source: str, code: "CodeType") -> None:
        super().__init__(name, source)
        self._code = code

    def exec_module(self, module: "ModuleType") -> None:
        if self.name not in _MODULES_WITH_BUNDLES:
            exec(self._code, vars(module))
            return
        bundle = _Bundle(_byte_code_file(self.path).removesuffix(".pyc") + ".bundle.pyc")
        _open_bundles.append(bundle)
        try:
            exec(self._code, vars(module))
        finally:
            _open_bundles.remove(bundle)
        if bundle.has_grown and not sys.dont_write_bytecode:
            bundle.save()


def _find_code(name: str) -> "Compiled | None":
    if _open_bundles:
        return _open_bundles[-1].find_or_add(name)
    return _read_byte_code(name)


class _Bundle:
    """The code of the modules that one module imports. It starts empty again when any of their sources changes."""

    def __init__(self, file: str) -> None:
        self.file = file
        self.has_grown = False
        try:
            self.modules = self._read()
        except (OSError, ValueError, EOFError, TypeError):  # it is missing or damaged, or a source has been removed
            self.modules = {}

    def _read(self) -> "dict[str, Compiled]":
        with open(self.file, "rb", buffering=0) as file:
            data = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
        if data[: len(_BUNDLE_HEADER)] != _BUNDLE_HEADER:
            return {}
        modules: dict[str, Compiled] = marshal.loads(data[len(_BUNDLE_HEADER) :])
        if any(_stamp(source) != stamp for source, stamp, _ in modules.values()):
            return {}
        return modules

    def find_or_add(self, name: str) -> "Compiled | None":
        if name not in self.modules:
            compiled = _read_byte_code(name)
            if compiled is None:
                return None
            self.modules[name] = compiled
            self.has_grown = True
        return self.modules[name]

    def save(self) -> None:
        """This opens the file first, so that a call from a read-only installation gives up at once."""
        from contextlib import suppress  # here, so that it comes from a bundle too

        draft = f"{self.file}.{os.getpid()}.tmp"
        try:
            with open(draft, "xb", opener=lambda path, flags: os.open(path, flags, 0o644)) as file:
                file.write(_BUNDLE_HEADER + marshal.dumps(self.modules))
            os.replace(draft, self.file)
        except OSError:  # without a bundle, calls are only slower
            with suppress(OSError):
                os.unlink(draft)


def _read_byte_code(name: str) -> "Compiled | None":
    """The module from the file that Python has compiled it to. None if that is missing or out of date."""
    parts = name.split(".")
    if parts[0] not in _FOLDERS:
        return None
    source = os.sep.join([_FOLDERS[parts[0]], *parts])
    if os.access(source, os.F_OK):  # it is a package
        source += f"{os.sep}__init__"
    source += ".py"
    try:
        stamp = _stamp(source)
        data = _read(_byte_code_file(source))
    except OSError:
        return None
    if not data.startswith(_byte_code_header(stamp)):
        return None
    code = marshal.loads(memoryview(data)[_HEADER_SIZE:])
    # The installation may have been moved since the code was compiled.
    _imp._fix_co_filename(code, source)  # type: ignore[attr-defined]
    return source, stamp, code


def _byte_code_file(source: str) -> str:
    folder, _, name = source.rpartition(os.sep)
    return f"{folder}{os.sep}__pycache__{os.sep}{name.removesuffix('.py')}{_BYTE_CODE_ENDING}"


def _stamp(source: str) -> "Stamp":
    status = os.stat(source)
    return status.st_mtime_ns, status.st_size


def _byte_code_header(stamp: "Stamp") -> bytes:
    """How a byte code file starts if it was made from a source with this stamp. PEP 552 has the format."""
    modified, size = stamp
    seconds = modified // 1_000_000_000 & 0xFFFFFFFF
    return MAGIC_NUMBER + bytes(4) + seconds.to_bytes(4, "little") + size.to_bytes(4, "little")


def _read(path: str) -> bytes:
    """This makes half as many system calls as `open` does."""
    fd = os.open(path, _READ_BYTES)
    try:
        return os.read(fd, os.fstat(fd).st_size)
    finally:
        os.close(fd)
