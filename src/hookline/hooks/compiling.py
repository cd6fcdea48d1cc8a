"""Compile a project's Python through a cache in the state folder, since every one-shot call loads the handler files.

A cached file starts with the whole source that it was compiled from, so no edit can be missed.
"""

import marshal
import os
import sys
from contextlib import suppress
from types import CodeType

from hookline.base import paths, system


def compile_source(source: bytes, file: str) -> CodeType:
    cache = system.mirror_path(os.path.abspath(file), os.path.join(paths.root(), "compiled")) + ".cache"
    header = ascii((sys.version, sys.flags.optimize, file, len(source))).encode() + source
    # `FileChanges.recording` passes over a name in bytes. It must not take this for a file that the handler has read.
    with suppress(OSError, ValueError, EOFError, TypeError), open(os.fsencode(cache), "rb") as cache_file:
        is_own = os.fstat(cache_file.fileno()).st_uid == system.user_id()
        if is_own and cache_file.read(len(header)) == header:
            cached: CodeType = marshal.loads(cache_file.read())
            return cached

    code = compile(source, file, "exec", dont_inherit=True)
    with suppress(Exception):  # without a cache, calls are only slower
        paths.make(os.path.dirname(cache))
        system.write_atomically(cache, header + marshal.dumps(code))
        system.remove_drafts(cache)
    return code
