import shutil

import pytest


@pytest.fixture(params=["dash", "bash", "bash --posix", "zsh", "busybox sh"])
def shell(request):
    words = request.param.split()
    if not shutil.which(words[0]):
        pytest.skip(f"{words[0]} is not installed")
    return words


@pytest.fixture
def warm(project):
    project.warm = True
    return project
