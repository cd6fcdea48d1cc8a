import os
import shutil

import pytest

from tests.sandbox import WINDOWS, Sandbox

if not WINDOWS:
    import fcntl

pytest.register_assert_rewrite("tests.agents.rig")


def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.name in ("test_real_agents.py", "test_cxas.py", "test_distribution.py"):
            item.add_marker("real")
    # A test that runs alone goes first. Later on, it might have to wait a minute for the test of another process.
    items.sort(key=lambda item: not item.get_closest_marker("alone"))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"In CI a skip is a failure. {report.longrepr[2]}"
    return report


@pytest.fixture(autouse=True)
def take_turns(request, tmp_path_factory):
    """In a parallel run, tests share one lock, and a test marked `alone` has it to itself."""
    if WINDOWS or not hasattr(request.config, "workerinput"):  # pytest-xdist sets it in each of its processes
        yield
        return
    mode = fcntl.LOCK_EX if request.node.get_closest_marker("alone") else fcntl.LOCK_SH
    folder = tmp_path_factory.getbasetemp().parent
    with open(folder / "machine.lock", "a") as machine:
        # Without a queue, new tests would keep taking the shared lock while the one that runs alone waits for it.
        with open(folder / "queue.lock", "a") as queue:
            fcntl.flock(queue, fcntl.LOCK_EX)
            fcntl.flock(machine, mode)
        yield
        fcntl.flock(machine, fcntl.LOCK_UN)  # closing is not enough, if the test has left a forked process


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
