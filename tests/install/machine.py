"""A machine whose /etc can be changed. The changes go to a scratch folder, and are seen only in private namespaces."""

import json
import subprocess

import pytest

from hookline import hosts
from hookline.hosts.registration import managed_command
from tests.agents.rig import can_seal, sealed
from tests.sandbox import HOOKLINE, Reply


class Machine:
    def __init__(self, sandbox):
        if not can_seal():
            pytest.skip("/etc is changed only where `unshare` can make a private mount namespace")
        self.sandbox = sandbox
        self.etc, work = sandbox.base / "etc", sandbox.base / "overlay"
        self.etc.mkdir()
        work.mkdir()
        mount = 'mount -t overlay overlay -o "lowerdir=/etc,upperdir=$0,workdir=$1" /etc && shift && exec "$@"'
        self.through = ["sh", "-c", mount, self.etc, work]  # for `Agent.run`

    def run(self, *argv, env=None, stdin=b""):
        variables = [f"{name}={value}" for name, value in (self.sandbox.env | (env or {})).items()]
        argv = sealed(*self.through, "env", *variables, *argv)
        return subprocess.run(argv, cwd=self.sandbox.root, input=stdin, capture_output=True)

    def hookline(self, *arguments, code=0):
        done = self.run(HOOKLINE, *arguments)
        output = (done.stdout + done.stderr).decode()
        assert done.returncode == code, output
        assert "Traceback" not in output
        return done.stdout.decode() if "--json" in arguments else output

    def write(self, name, content):
        return self.sandbox.write(self.etc / name, content if isinstance(content, str) else json.dumps(content))

    def send(self, native, install="managed", host="claude", env=None, **fields):
        if install == "managed":
            command = managed_command(hosts.load(host), native)
        else:
            command = self.sandbox.registered(host, native, user=install == "user")
        payload = json.dumps(self.sandbox.payload(host, native, **fields)).encode()
        return Reply(self.run("sh", "-c", command, env={"HOOKLINE_WORKER": "0", **(env or {})}, stdin=payload))

    def shell(self, line, install="managed", **options):
        return self.send("PreToolUse", install, tool_name="Bash", tool_input={"command": line}, **options)
