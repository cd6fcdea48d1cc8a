"""The stand-ins must do what the code, and users of the public classes, expect of the real names."""

import runpy
import subprocess
import sys
import typing
from types import SimpleNamespace

import pytest

from hookline.base import quick_typing

PUBLIC_NAMES_PROGRAM = """
from hookline.runtime import quick_start
import pickle, typing
from hookline import Verdict, deny, hook
from hookline.base import quick_typing
assert quick_typing.NamedTuple is not typing.NamedTuple
assert pickle.loads(pickle.dumps(deny("no"))) == deny("no")
assert tuple(typing.get_type_hints(Verdict)) == Verdict._fields
assert "on_failure" in typing.get_type_hints(hook)
"""


@pytest.mark.parametrize("is_one_shot", [True, False])
def test_a_named_tuple_has_its_fields_defaults_and_methods(monkeypatch, is_one_shot):
    monkeypatch.setitem(sys.modules, "hookline.runtime.quick_start", None)
    if not is_one_shot:
        monkeypatch.delitem(sys.modules, "hookline.runtime.quick_start")
    module = SimpleNamespace(**runpy.run_path(quick_typing.__file__))
    assert (module.Literal is typing.Literal) != is_one_shot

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
    subprocess.run([sys.executable, "-c", PUBLIC_NAMES_PROGRAM], check=True)
