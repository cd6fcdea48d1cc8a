"""The names from `typing` that the modules of a usual call need. Importing `typing` would slow each one-shot call.

Only a one-shot call gets the small stand-ins below. Type checkers, the worker and the commands get the real names.
A module that a usual call does not import uses `typing` itself. So must a type that msgspec reads during a call.
"""

import sys

TYPE_CHECKING = False  # type checkers take this name to be true
_IS_ONE_SHOT = "hookline.runtime.quick_start" in sys.modules

if TYPE_CHECKING or not _IS_ONE_SHOT:
    from typing import Any as Any
    from typing import Generic as Generic
    from typing import Literal as Literal
    from typing import NamedTuple as NamedTuple
    from typing import NoReturn as NoReturn
    from typing import Self as Self
    from typing import TypeAlias as TypeAlias
    from typing import TypeVar as TypeVar
    from typing import cast as cast
    from typing import get_args as get_args
else:
    from collections import namedtuple
    from types import GenericAlias

    Any = NoReturn = Self = TypeAlias = object

    class Generic:
        __class_getitem__ = classmethod(GenericAlias)

    class Literal:
        def __class_getitem__(cls, values):
            # The values stay in one tuple, or `typing.get_type_hints` would take each text for the name of a type.
            return GenericAlias(cls, (values,))

    def TypeVar(name, bound=object):
        return bound

    def cast(kind, value):
        return value

    def get_args(literal):
        """Only for a `Literal` from this module, with several values."""
        return literal.__args__[0]

    class _NamedTupleMaker(type):
        """Turns `class Point(NamedTuple)` into a `collections.namedtuple` with the same fields and methods."""

        def __new__(cls, name, bases, body):
            # Since Python 3.14, only a finished class has the annotations.
            fields = body.get("__annotations__") or type(name, (), body).__annotations__
            defaults = [body[field] for field in fields if field in body]
            made = namedtuple(name, fields, defaults=defaults)
            for key, value in body.items():
                if key not in fields:
                    setattr(made, key, value)
            return made

    NamedTuple = type.__new__(_NamedTupleMaker, "NamedTuple", (), {})
