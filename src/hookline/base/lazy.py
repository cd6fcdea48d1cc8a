"""Import code by name when it is first needed. Imports are about half of the time of a one-shot call."""

from __future__ import annotations

import sys
from collections.abc import Callable

from hookline.base.quick_typing import Any


def import_name(module: str, name: str) -> Any:
    """What `from module import name` would give."""
    __import__(module)  # `importlib` would be one more import, and brings `warnings` with it
    return getattr(sys.modules[module], name)


def lazy(module: str, name: str) -> Callable[..., Any]:
    """A stand-in for the function `name` in `module`, which imports the module when it is called."""

    function = None

    def call(*arguments: Any, **keywords: Any) -> Any:
        nonlocal function
        if function is None:
            function = import_name(module, name)
        return function(*arguments, **keywords)

    call.__module__ = module  # a hook from outside Hookline is known by its module, and is called with more care
    return call
