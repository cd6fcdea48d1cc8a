"""The names from `typing` that the modules of a usual call need. Importing `typing` would slow each one-shot call.

Type checkers see the real names, and the running program gets the small stand-ins below. Any module that a usual call
does not import uses `typing` itself. So must a type that is read while the program runs, as by msgspec.
"""

TYPE_CHECKING = False  # type checkers take this name to be true

if TYPE_CHECKING:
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
