import os
import shutil

import pytest

from tests.sandbox import WINDOWS, Sandbox

pytest.register_assert_rewrite("tests.agents.rig")


def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.name in ("test_real_agents.py", "test_cxas.py", "test_distribution.py"):
            item.add_marker("real")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"In CI a skip is a failure. {report.longrepr[2]}"
    return report


@pytest.fixture
def bare(tmp_path, monkeypatch):
    """A git repository and a HOME, with no trace of Hookline in either."""
    sandbox = Sandbox(tmp_path)
    monkeypatch.setenv("HOME", str(sandbox.home))
    monkeypatch.setenv("USERPROFILE", str(sandbox.home))
    yield sandbox
    sandbox.stop_workers()


@pytest.fixture(scope="session")
def template(tmp_path_factory):
    sandbox = Sandbox(tmp_path_factory.mktemp("template"))
    sandbox.hookline("init", "--host", "all")
    return sandbox


@pytest.fixture
def project(bare, template):
    """A project that is registered with every agent, has an empty config, and is served one-shot."""
    shutil.copytree(template.root, bare.root, dirs_exist_ok=True)
    bare.note_installation()
    bare.config("")
    return bare


@pytest.fixture(params=["one-shot"] if WINDOWS else ["one-shot", "warm"])
def both(project, request):
    """The same, served each way in turn: the answers must not differ."""
    project.warm = request.param == "warm"
    return project
