"""Import code by name when it is first needed. Imports are about a third of the time of a one-shot call."""

from collections.abc import Callable
from importlib import import_module
from typing import Any


def import_name(module: str, name: str) -> Any:
    """What `from module import name` would give."""
    return getattr(import_module(module), name)


def lazy(module: str, name: str) -> Callable[..., Any]:
    """A stand-in for the function `name` in `module`, which imports the module when it is called."""

    def call(*arguments: Any, **keywords: Any) -> Any:
        return import_name(module, name)(*arguments, **keywords)

    return call
