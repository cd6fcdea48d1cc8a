"""A scratch project and HOME, driven as a user and an agent would drive them."""

import json
import os
import re
import subprocess
import sys
import textwrap
import time
from pathlib import Path
from unittest import mock

from hookline import hosts
from hookline.base import jsonc, paths, system
from hookline.runtime import DENIED_STATUS, engines

WINDOWS = sys.platform == "win32"
if WINDOWS:
    import _winapi
else:
    from hookline.runtime import channel, worker_pool

HOOKLINE = Path(sys.executable).with_name("hookline.exe" if WINDOWS else "hookline")
# A prefix for a command. root can read and write anything, unless it gives up that right.
WITHOUT_ROOTS_RIGHTS = ()
if not WINDOWS and os.geteuid() == 0:
    WITHOUT_ROOTS_RIGHTS = ("setpriv", "--bounding-set=-dac_override,-dac_read_search")
POWERSHELL, CMD = ("pwsh", "-NoProfile", "-NonInteractive"), ("cmd",)
SHELL_TOOLS = {"gemini": "run_shell_command", "cursor": "Shell"}


def wait_for(condition, seconds=20):
    give_up = time.monotonic() + seconds
    while True:
        late = time.monotonic() > give_up  # before the look, so that a stall is always followed by one more
        if found := condition():
            return found
        assert not late, "it never happened"
        time.sleep(0.01)


def is_running(pid):
    if WINDOWS:
        try:
            process = _winapi.OpenProcess(_winapi.SYNCHRONIZE, False, int(pid))
        except OSError:
            return False
        return _winapi.WaitForSingleObject(process, 0) == _winapi.WAIT_TIMEOUT
    return bool((state := os.popen(f"ps -o stat= -p {pid}").read().strip()) and not state.startswith("Z"))


class Reply:
    """What an agent gets back, read in whichever dialect it is in."""

    def __init__(self, done):
        self.code, self.stdout, self.stderr = done.returncode, done.stdout.decode(), done.stderr.decode()
        self.json = json.loads(self.stdout or "{}")
        said = self.json | self.json.get("hookSpecificOutput", {})

        if isinstance(said.get("decision"), dict):  # the answer to a permission request
            said |= {"decision": said["decision"]["behavior"], "reason": said["decision"].get("message", "")}

        def first(*keys):
            return next((said[key] for key in keys if key in said), "")

        self.decision = first("permissionDecision", "permission", "decision").replace("block", "deny")
        self.reason = first("permissionDecisionReason", "reason", "user_message", "followup_message")
        self.context = first("additionalContext", "additional_context")
        self.warning = first("systemMessage")
        self.input = first("updatedInput", "tool_input", "updated_input", "modifiedArgs")
        if "followup_message" in said or said.get("continue") is False:
            self.decision = "deny"
        if self.code == 2:
            self.decision, self.reason = "deny", self.stderr

    @property
    def silent(self):
        return (self.code, self.json, self.stderr) == (0, {}, "")

    def __repr__(self):
        return f"Reply({self.code}, {self.stdout!r}, {self.stderr!r})"


class Sandbox:
    def __init__(self, base, name="project"):
        self.base = base = base.resolve()
        self.root, self.home = base / name, base / "home"
        self.root.mkdir(exist_ok=True)
        self.home.mkdir(exist_ok=True)
        self.warm = False
        self.env = {"HOME": str(self.home), "PATH": "/usr/bin:/bin"}  # as bare as a desktop app's
        if WINDOWS:  # there is no git under Wine
            self.env = dict(os.environ, HOME=str(self.home), USERPROFILE=str(self.home))
            self.write(".git/HEAD", "ref: refs/heads/main\n")
        else:
            self.git("init", "-q", "-b", "main")

    def write(self, name, text, mode=None):
        file = self.root / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text if isinstance(text, bytes) else textwrap.dedent(text).lstrip("\n").encode())
        if mode:
            file.chmod(mode)
        return file

    def read(self, name):
        return (self.root / name).read_text("utf-8")

    def config(self, text):
        file = self.write(".hookline/config.toml", text)
        if not text:
            os.utime(file, (0, 0))  # a config that has only just been emptied is taken for one that is being saved
        return file

    def script(self, name, body):
        return self.write(f".hookline/hooks/{name}", f"#!/bin/sh\n{textwrap.dedent(body).strip()}\n", 0o755)

    def handlers(self, body, name="guards"):
        return self.write(f".hookline/{name}.py", f"from hookline import *\n{textwrap.dedent(body)}")

    def record(self, *events):
        """Keep what scripts are given at these events, for `recorded`."""
        for event in events:
            self.script(f"{event}/00-record.sh", f'cat >> "{self.base}/recorded.jsonl"')

    def recorded(self, event=None):
        file = self.base / "recorded.jsonl"
        rows = map(json.loads, file.read_text().splitlines() if file.exists() else ())
        return [row for row in rows if event in (None, row["event"])]

    def git(self, *arguments, cwd=None):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        argv = ["git", *identity, *map(str, arguments)]
        return subprocess.run(
            argv, cwd=cwd or self.root, env=self.env, check=True, capture_output=True, text=True
        ).stdout

    def hookline(self, *arguments, code=0, cwd=None, env=None):
        done = subprocess.run(
            [HOOKLINE, *map(str, arguments)],
            cwd=cwd or self.root,
            env=self.env | (env or {}),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
        )
        assert done.returncode == code, done.stdout + done.stderr
        assert "Traceback" not in done.stderr
        return done

    def hookline_json(self, *arguments, **options):
        return json.loads(self.hookline(*arguments, "--json", **options).stdout)

    def registered(self, host, native, user=False):
        """The command that `init` put in the agent's settings."""
        own = hosts.load(host).settings
        settings = jsonc.parse(self.read(self.home / own.user_file if user else own.file)).root.value
        entry = settings["hooks"][native][-1]
        handler = entry.get("hooks", [entry])[0]
        if WINDOWS and own.windows_key:
            return handler[own.windows_key]
        return handler.get("command") or handler["bash"]

    def start(self, host, native, *, user=False, cwd=None, env=None, shell=None, stdin=subprocess.PIPE):
        """The process that an agent would start.

        On Windows it is `hookline launch` itself unless a `shell` is given, since PowerShell is slow to start.
        """
        command = self.registered(host, native, user)
        argv = [*(shell or ["/bin/sh"]), "-c", command]
        if WINDOWS and not shell:
            argv = [HOOKLINE, *re.search(r"hookline (launch[\w .]+)", command)[1].split()]
        elif WINDOWS and shell == CMD:
            argv = f'cmd /d /s /c "{command}"'
        own = {"CLAUDE_PROJECT_DIR": str(cwd or self.root), "HOOKLINE_WORKER": str(int(self.warm))}
        return subprocess.Popen(
            argv,
            cwd=cwd or self.root,
            env=self.env | own | (env or {}),
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            creationflags=subprocess.CREATE_NO_WINDOW if WINDOWS and shell else 0,  # or Wine's pwsh prints nothing
        )

    def run(self, host, native, payload, **options):
        data = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
        with self.start(host, native, **options) as process:
            try:
                stdout, stderr = process.communicate(data, timeout=60)
            finally:
                process.kill()
        status = process.returncode
        if WINDOWS and not options.get("shell") and status == DENIED_STATUS:
            status = 2
        return Reply(subprocess.CompletedProcess([], status, stdout, stderr))

    def send(self, host, native, payload, **options):
        """Like `run`, but in a warm project it makes sure that a worker is what answers."""
        if not self.warm:
            return self.run(host, native, payload, **options)
        runners = self.warm_up(user=options.get("user", False))
        reply = self.run(host, native, payload, **options)
        wait_for(lambda: self.workers() != runners)
        return reply

    def payload(self, host, native, **fields):
        own = {"cursor_version": "3.0.0", "conversation_id": "s1"} if host == "cursor" else {"session_id": "s1"}
        return {"hook_event_name": native, "cwd": str(self.root), **own, **fields}

    def event(self, native, host="claude", options=None, **fields):
        return self.send(host, native, self.payload(host, native, **fields), **options or {})

    def tool(self, name, tool_input, host="claude", event="pre-tool", **fields):
        native = next(key for key, value in hosts.load(host).events.items() if value == event)
        return self.event(native, host, tool_name=name, tool_input=tool_input, **fields)

    def shell(self, line, host="claude", **fields):
        return self.tool(SHELL_TOOLS.get(host, "Bash"), {"command": line}, host, **fields)

    def edit(self, name, content="", **fields):
        return self.tool("Write", {"file_path": str(self.root / name), "content": content}, **fields)

    def prompt(self, text="go", **fields):
        return self.event("UserPromptSubmit", prompt=text, **fields)

    def _at_home(self):
        return mock.patch.dict(os.environ, {"HOME": str(self.home), system.HOME_VARIABLE: str(self.home)})

    def note_installation(self):
        with self._at_home():
            engines.announce()
            engines.use_in(str(self.root))

    def uninstall_engine(self):
        """Leave the records of the installation as they would be if it had been deleted."""
        state = self.home / ".local/state/hookline"
        for record in *state.glob("engines/*"), *state.glob("projects/**/@/engine"):
            record.write_text(record.read_text().replace("launch.sh", "gone.sh"))

    @property
    def worker_folder(self):
        return Path(f"{self.home}/.local/state/hookline/projects{self.root}/@/project-workers")

    @property
    def log(self):
        with self._at_home():
            return Path(paths.log(str(self.root))).read_text("utf-8")

    def journal(self, count, *arguments):
        """The first records that `hookline log` shows, once there are so many: they are written after the reply."""

        def shown():
            records = list(map(json.loads, self.hookline("log", "--json", *arguments).stdout.splitlines()))
            return len(records) >= count and [records]

        return wait_for(shown)[0]

    def workers(self):
        with self._at_home():
            return worker_pool.status(str(self.root))

    def worker_is_free(self, user=False):
        folder = self.worker_folder.with_name("user-workers") if user else self.worker_folder
        return folder.is_dir() and channel.any_on_offer(str(folder))

    def warm_up(self, env=None, user=False):
        if not any((each["entry"] == "user") == user for each in self.workers()):
            env = {"HOOKLINE_WORKER": "1", **(env or {})}
            self.run("claude", "Stop", {"hook_event_name": "WarmUp"}, env=env, user=user)
        wait_for(lambda: self.worker_is_free(user) and all("pid" in each for each in self.workers()))
        return self.workers()

    def stop_workers(self):
        if WINDOWS:
            return
        top = self.home / ".local/state/hookline/projects"
        with self._at_home():
            for folder in list(top.glob("**/@/*-workers")):
                worker_pool.stop(f"/{folder.parent.parent.relative_to(top)}")
