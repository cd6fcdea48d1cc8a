"""The worker's end of the named pipes for one call. launch.sh has the other end.

A channel is used once and has a name of its own, so no caller can ever read another's answer:

    NAME.free   holds one newline while the worker is free. The launcher that reads it has the channel.
    NAME.in     the agent, the event and `export -p`; if asked for, `env -0`; then the payload.
    NAME.out    lines: `env`, `go` or `no`; empty ones while a hook is at work; then `=REPLY` or `file`.
    NAME.reply  a longer reply, as shell text to be sourced: the shell's `read` takes a byte at a time.
"""

from __future__ import annotations

import fcntl
import os
import select
import termios
from contextlib import suppress

from hookline.runtime.payload import PATIENCE

_SHORT = 200


class Gone(Exception):
    """The launcher went away."""


class Channel:
    def __init__(self, folder: str, slot: int) -> None:
        self.name = f"{folder}/{slot}-{os.urandom(6).hex()}"
        for end in "in", "out", "free":
            os.mkfifo(f"{self.name}.{end}", 0o600)
        self._free = os.open(f"{self.name}.free", os.O_RDONLY | os.O_NONBLOCK)
        self.fd = os.open(f"{self.name}.in", os.O_RDONLY | os.O_NONBLOCK)
        # Until a launcher has come, some systems would report the end of a pipe that has no writer.
        self._held: int | None = os.open(f"{self.name}.in", os.O_WRONLY)

    def offer(self) -> None:
        _send(f"{self.name}.free", b"\n")

    def on_offer(self) -> bool:
        return _has_token(self._free)

    def called(self, within: float) -> bool:
        return bool(select.select([self.fd], [], [], within)[0])

    def fields(self, complete: int | None) -> list[bytes]:
        """NUL-terminated fields: so many, or with None those up to an empty one."""
        if self._held is not None:
            os.close(self._held)
            self._held = None
        data = b""
        while not (data.count(b"\0") >= complete if complete else data.endswith(b"\0\0")):
            if not (self.called(PATIENCE) and (chunk := os.read(self.fd, 1 << 16))):
                raise Gone
            data += chunk
        return data.split(b"\0")[:-1]

    def expect_much(self) -> None:
        with suppress(OSError, AttributeError):  # Linux only; a large payload then needs fewer trips
            fcntl.fcntl(self.fd, fcntl.F_SETPIPE_SZ, 1 << 20)

    def close(self) -> None:
        remove(self.name)
        for fd in self.fd, self._free, self._held:
            if fd is not None:
                os.close(fd)


def say(name: str, line: str) -> None:
    _send(f"{name}.out", f"{line}\n".encode())


def reply(name: str, text: str) -> str | None:
    """Returns the file that it used, if any, to be removed when the launcher has had time to read it."""
    if len(text) > _SHORT or not text.isascii():
        with suppress(OSError):
            with open(os.open(file := f"{name}.reply", os.O_WRONLY | os.O_CREAT, 0o600), "wb") as opened:
                opened.write(b"printf %s '" + text.encode().replace(b"'", b"'\\''") + b"'\n")
            say(name, "file")
            return file
    say(name, f"={text}")
    return None


def remove(name: str) -> None:
    for end in "free", "in", "out":
        with suppress(FileNotFoundError):
            os.unlink(f"{name}.{end}")


def is_on_offer(free: str) -> bool:
    with suppress(OSError), open(os.open(free, os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
        return _has_token(pipe.fileno())
    return False


def wake(folder: str) -> None:
    """Make each idle worker look up."""
    for name in os.listdir(folder):
        if name.endswith(".in"):
            _send(f"{folder}/{name}", b"\0\0\0")


def _has_token(fd: int) -> bool:
    return any(fcntl.ioctl(fd, termios.FIONREAD, bytes(4)))


def _send(pipe: str, data: bytes) -> None:
    with suppress(OSError):  # nobody is listening any more
        fd = os.open(pipe, os.O_WRONLY | os.O_NONBLOCK)
        try:
            os.write(fd, data)
        finally:
            os.close(fd)
