"""The stand-ins must do what the code, and users of the public classes, expect of the real names."""

import pickle
import typing

import pytest

from hookline import Verdict, deny, hook
from hookline.base import quick_typing


@pytest.mark.parametrize("module", [typing, quick_typing])
def test_a_named_tuple_has_its_fields_defaults_and_methods(module):
    class Point(module.NamedTuple):
        """A place."""

        x: int
        y: module.Literal[1, 2] | None = 1

        @property
        def total(self):
            return self.x + self.y

        def __str__(self):
            return "point"

    point = Point(4)
    assert (point, point._replace(y=2).total, str(point), repr(point)) == ((4, 1), 6, "point", "Point(x=4, y=1)")
    assert (Point.__doc__, Point.__module__, Point.__bases__) == ("A place.", __name__, (tuple,))
    with pytest.raises(AttributeError):
        point.x = 5
    with pytest.raises(TypeError):
        Point()


def test_public_names_can_be_pickled_and_have_their_hints_read():
    assert pickle.loads(pickle.dumps(deny("no"))) == deny("no")
    assert tuple(typing.get_type_hints(Verdict)) == Verdict._fields
    assert "on_failure" in typing.get_type_hints(hook)
