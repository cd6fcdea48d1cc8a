import pytest

from tests.packs.tasks.trellis import Trellis


@pytest.fixture
def trellis(project):
    project.config("[packs.tasks]")
    return Trellis(project)


@pytest.fixture
def each_way(both, trellis):
    """The same project, served one-shot and then warm."""
    return trellis
