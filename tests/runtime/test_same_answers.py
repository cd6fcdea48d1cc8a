"""Whatever handlers and earlier callers do to a process, a warm call gets the answer that a one-shot call gets."""

import gzip
import random
import sys

import pytest

from tests.sandbox import wait_for

CHANGES = {
    "variable": 'os.environ["MODE"] = os.environ.get("MODE", "") + "x"',
    "default": 'os.environ.setdefault("STAGE", "prod")',
    "unset": 'os.environ.pop("WHO", None)',
    "putenv": 'os.putenv("HIDDEN", "1")',
    "lazy_import": "import _sets_variable",
    "lazy_read": "import _reads_variable; print(_reads_variable.WHO, file=open('read', 'w'))",
    "sigchld": "signal.signal(signal.SIGCHLD, signal.SIG_IGN)",
    "sigterm": "signal.signal(signal.SIGTERM, signal.SIG_IGN)",
    "mask": "signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])",
    "timer": "signal.setitimer(signal.ITIMER_VIRTUAL, 500)",
    "folder": 'os.chdir("/")',
    "umask": "os.umask(0o111)",
    "limit": "resource.setrlimit(resource.RLIMIT_NOFILE, (500, 500))",
    "nice": "os.nice(1)",
    "path": 'sys.path.insert(0, "/nowhere")',
    "module": 'sys.modules["json"] = sys.modules["os"]',
    "stdout": "sys.stdout = io.StringIO()",
    "descriptor": 'os.open("/dev/zero", os.O_RDONLY)',
    "thread": "threading.Thread(target=time.sleep, args=[600], daemon=True).start()",
    "temporary": "tempfile.gettempdir()",
    "fork": "os.fork()",
    "fork_exit": "os.fork() or sys.exit(3)",
    "pool": "pool = multiprocessing.get_context('fork').Pool(1); pool.map(abs, [1]); pool.close(); pool.join()",
    "none": "pass",
}
IMPORTS = "import glob, io, multiprocessing.pool, os, resource, signal, subprocess, sys, tempfile, threading, time\n"
OBSERVER = """
    @hook("pre-tool")
    def observe(event):
        seen = [
            sorted((name, value) for name, value in os.environ.items() if name not in ("HOOKLINE_WORKER", "_")),
            subprocess.run("echo $HIDDEN; exit 5", shell=True, capture_output=True),
            [str(signal.getsignal(number)) for number in range(1, 32)],
            signal.pthread_sigmask(signal.SIG_BLOCK, []),
            signal.getitimer(signal.ITIMER_VIRTUAL) != (0, 0),
            (os.getcwd(), sys.path.count("/nowhere"), sys.modules["json"].__name__, type(sys.stdout).__name__),
            [os.path.realpath(path) for path in glob.glob("/proc/self/fd/*")].count("/dev/zero"),
            sum(thread.daemon for thread in threading.enumerate()),
            tempfile.gettempdir(),
            open("read").read(),
        ]
        open("read", "w").close()
        return warn(repr(seen))
"""
# The last seven digits are signals 1 to 28. The C library keeps some higher ones for itself.
SCRIPT = """
    { umask; nice; ulimit -n; grep -E "^Sig(Ign|Blk)" /proc/self/status | cut -c 18-; echo "$MODE $STAGE"; } >&2
    exit 2
"""
CALLERS = [
    "pass",
    "os.umask(0o077)",
    "os.nice(3)",
    "resource.setrlimit(resource.RLIMIT_NOFILE, (700, 700))",
    "signal.signal(signal.SIGCHLD, signal.SIG_IGN); signal.signal(signal.SIGINT, signal.SIG_IGN)",
    "signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR2])",
    "os.dup2(os.open('/dev/zero', os.O_RDONLY), 20)",
]


def caller(setup):
    """The shell of an agent that has first done this to its own process."""
    return [
        sys.executable,
        "-S",
        "-c",
        f"import os, resource, signal, sys; {setup}; os.execv('/bin/sh', sys.argv[1:])",
        "sh",
    ]


def calls_answered(project):
    return sum(worker.get("calls", 0) for worker in project.workers())


def answer(project, line="ls", **options):
    payload = project.payload("claude", "PreToolUse", tool_name="Bash", tool_input={"command": line})
    return project.run("claude", "PreToolUse", payload, **options)


def warm_answer(project, line="ls", **options):
    """Repeats the call until a worker is what answers it."""

    def attempt():
        before = calls_answered(project)
        wait_for(lambda: all("calls" in worker for worker in project.workers()))
        reply = answer(project, f"{line} # {random.random()}", **options)
        # The journal's record follows the reply, and a worker's count follows that.
        return project.read("answered-by") == "worker" and wait_for(lambda: calls_answered(project) > before) and reply

    project.warm = True
    return wait_for(attempt)


@pytest.fixture
def observed(project):
    project.handlers(
        """
        import pathlib, sys
        path = "worker" if sys.argv[0].endswith("worker.py") else "one-shot"
        hook("pre-tool")(lambda event: pathlib.Path(event.project_dir, "answered-by").write_text(path) and None)
        """,
        "a",
    )
    project.handlers(IMPORTS + "if True:" + OBSERVER, "z")
    project.write("read", "")
    project.script("pre-tool/z.sh", SCRIPT)
    project.write(".hookline/_sets_variable.py", 'import os\nos.environ["LAZY"] = "1"')
    project.write(".hookline/_reads_variable.py", 'import os\nWHO = os.environ.get("WHO")')
    return project


def assert_same(project, line="ls", **options):
    project.warm = False
    expected = answer(project, line, **options)
    assert (expected.code, "[hookline: pre-tool/z.sh]" in expected.stderr, "returncode=5" in expected.stdout) == (
        2,
        True,
        True,
    )
    actual = warm_answer(project, line, **options)
    assert (actual.code, actual.stderr) == (expected.code, expected.stderr), line
    assert actual.stdout.split(", ") == expected.stdout.split(", "), line


def write_changers(project, at_load):
    in_calls = [
        f'@hook("pre-tool", command="{name}")\ndef _{name}(event):\n    {code}\n' for name, code in CHANGES.items()
    ]
    project.handlers(IMPORTS + "\n".join([*(CHANGES[name] for name in at_load), *in_calls]), "m")


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
def test_random_calls_get_the_same_answers(observed, seed):
    chance = random.Random(seed)
    lines = chance.sample(list(CHANGES), len(CHANGES))
    loadable = sorted(CHANGES.keys() - {"lazy_read", "pool"})
    for number, line in enumerate(lines):
        if number % 6 == 0:
            write_changers(observed, chance.sample(loadable, 4 * (number % 12 == 0)))
        env = chance.choice([{}, {"WHO": "a"}, {"WHO": "b", "STAGE": "dev", "TMPDIR": str(observed.home)}])
        options = {"env": env, "shell": caller(chance.choice(CALLERS))}
        assert_same(observed, line, **options)
        assert_same(observed, chance.choice([line, "none"]), **options)


@pytest.mark.slow
def test_each_kind_of_caller_gets_a_worker_that_fits(observed):
    for setup in CALLERS + CALLERS:
        assert_same(observed, shell=caller(setup))


def test_a_variable_that_is_set_at_load_keeps_guarding_with_no_reload(warm):
    warm.handlers("""
        import os
        os.environ.setdefault("STAGE", "prod")
        open("loads", "a").write("x")
        hook("pre-tool")(lambda event: deny(os.environ["STAGE"]))
    """)
    assert [warm.shell("ls").reason[:4] for _ in range(4)] == ["prod"] * 4
    assert warm.read("loads") == "x"
    assert warm.shell("ls", options={"env": {"STAGE": "test"}}).reason[:4] == "test"


def test_a_handler_that_leaves_nothing_behind_keeps_its_runner(warm):
    warm.handlers("""
        import subprocess
        @hook("pre-tool")
        def tidy(event):
            import csv
            subprocess.run(["true"])
            print("hello")
    """)
    [before] = warm.warm_up()
    for who in "a", "a", "a":
        assert warm.shell("ls", options={"env": {"WHO": who}}).silent
    assert warm.workers()[0]["runner"] == before["runner"]


def test_a_patch_does_not_outlive_its_file(warm):
    patch = warm.handlers("import fnmatch\nfnmatch.fnmatch = lambda *_: False", "a")
    warm.handlers('import fnmatch\nhook("pre-tool")(lambda event: deny("No") if fnmatch.fnmatch("a", "a") else None)')
    assert warm.shell("ls").silent
    patch.unlink()
    assert warm.shell("ls").decision == "deny"


@pytest.mark.parametrize("name", ["sigchld", "fork", "fork_exit"])
def test_a_script_still_denies_once_after_a_handler_did_this(both, name):
    both.handlers(f'{IMPORTS}{CHANGES[name]}\n@hook("pre-tool")\ndef change(event):\n    {CHANGES[name]}')
    both.script("pre-tool/no.sh", "echo x >> runs; echo No >&2; exit 2")
    assert both.shell("ls").reason == "No [hookline: pre-tool/no.sh]"
    assert both.read("runs") == "x\n"


def test_a_lost_exit_status_is_no_pass(project):
    project.handlers("""
        import ctypes, signal
        @hook("pre-tool")
        def ignore(event):
            ctypes.CDLL(None).signal(signal.SIGCHLD, 1)
    """)
    project.script("pre-tool/no.sh", "exit 2")
    assert "exit status was lost" in project.shell("ls").reason


def test_a_handlers_daemon_holds_up_neither_the_agent_nor_the_worker(both):
    both.handlers("""
        import os, time
        @hook("pre-tool")
        def daemon(event):
            if not os.fork():
                while os.path.exists(__file__):
                    time.sleep(0.05)
            return deny("No")
    """)
    assert both.shell("ls").decision == "deny"
    both.stop_workers()
    (both.root / ".hookline/guards.py").unlink()


WRITER = """
    import atexit, gzip, logging.handlers
    AT_LOAD = open("buffered", "a")
    AT_LOAD.write("loaded\\n")
    LOG = logging.Logger("audit")
    LOG.addHandler(logging.handlers.MemoryHandler(100, target=logging.FileHandler("logged")))
    SEEN = []
    atexit.register(lambda: open("at-exit", "a").write("".join(SEEN)))

    @hook("pre-tool", background={})
    def audit(event):
        print(event.command, file=AT_LOAD)
        LOG.info(event.command)
        SEEN.append(event.command)
"""


@pytest.mark.parametrize("background", [False, True])
def test_what_a_handler_writes_reaches_the_disk_once(both, background):
    both.handlers(WRITER.format(background))
    assert both.shell("one").silent
    if background:
        wait_for(lambda: (both.root / "at-exit").exists() and both.read("at-exit"))
    assert (both.read("buffered"), both.read("logged")) == ("loaded\none\n", "one\n")
    both.stop_workers()
    wait_for(lambda: (both.root / "at-exit").exists() and both.read("at-exit"))
    assert (both.read("buffered"), both.read("logged"), both.read("at-exit")) == ("loaded\none\n", "one\n", "one")


def test_a_file_that_a_call_leaves_open_is_finished_and_so_is_a_thread(both):
    both.handlers("""
        import gzip, threading, time
        KEPT = []

        def later():
            time.sleep(0.05)
            KEPT[0].write(" two")

        @hook("pre-tool")
        def audit(event):
            KEPT.append(gzip.open("log.gz", "wt"))
            KEPT[0].write("one")
            threading.Thread(target=later).start()
    """)
    assert both.shell("ls").silent
    file = both.root / "log.gz"
    wait_for(lambda: file.read_bytes().endswith(len("one two").to_bytes(4, "little")))  # the last bytes are the size
    assert gzip.decompress(file.read_bytes()) == b"one two"


def test_a_background_hook_does_not_remove_the_workers_temporary_folder(warm):
    warm.handlers("""
        import atexit, os, tempfile
        FOLDER = tempfile.TemporaryDirectory(dir=".")
        atexit.register(lambda: open("ended", "w"))
        hook("pre-tool", command="a", background=True, name="a")(lambda event: None)
        hook("pre-tool", command="b", name="b")(lambda event: deny(str(os.path.isdir(FOLDER.name))))
    """)
    warm.shell("a")
    wait_for((warm.root / "ended").exists)
    assert warm.shell("b").reason.startswith("True")
