"""The worker's end of the named pipes for one call. launch.sh has the other end.

A channel is used once and has a name of its own, so no caller can ever read another's answer:

    NAME.free   holds one newline while the worker is free. The launcher that reads it has the channel.
                The worker removes it to show that it is awake.
    NAME.in     the agent, the event and `export -p`; then the payload; then, if asked for, `env -0`.
    NAME.out    lines: perhaps `env`, empty ones if it is slow, then `=REPLY`, `file`, or `again` and the payload.
    NAME.reply  a longer reply, as shell text to be sourced: the shell's `read` takes a byte at a time.
"""

from __future__ import annotations

import fcntl
import os
import select
import termios
from collections.abc import Callable
from contextlib import suppress

PATIENCE = 5.0  # seconds after which a silent launcher is taken for dead
_SHORT = 100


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
        self._held = os.open(f"{self.name}.in", os.O_WRONLY)
        # Held, so that the launcher sees the pipe end if this process dies.
        self._out = os.open(f"{self.name}.out", os.O_RDWR | os.O_NONBLOCK)
        self._reply = os.open(f"{self.name}.reply", os.O_WRONLY | os.O_CREAT, 0o600)
        self.filed = False
        with suppress(OSError, AttributeError):  # Linux only; a large payload then needs fewer trips
            fcntl.fcntl(self.fd, fcntl.F_SETPIPE_SZ, 1 << 20)

    def offer(self) -> None:
        _send(f"{self.name}.free", b"\n")

    def withdraw(self) -> bool:
        """Take the offer back, unless a launcher has taken it."""
        with suppress(BlockingIOError):
            return bool(os.read(self._free, 1))
        return False

    def on_offer(self) -> bool:
        return _has_token(self._free)

    def called(self, within: float) -> bool:
        return bool(select.select([self.fd], [], [], within)[0])

    def acknowledge(self) -> None:
        with suppress(FileNotFoundError):
            os.unlink(f"{self.name}.free")

    def header(self) -> list[bytes]:
        """The agent, the event, the listing of the variables, and as much of the payload as has come with them."""
        os.close(self._held)  # so that the pipe ends when the launcher is done with it
        self._held = -1
        return self._read(lambda data: data.count(b"\0") >= 3).split(b"\0", 3)

    def environment(self) -> dict[str, str]:
        self._held = os.open(f"{self.name}.in", os.O_WRONLY)
        say(self.name, "env")
        # The newline after the payload may come late.
        listed = self._read(lambda data: data.endswith(b"\0\0")).lstrip().split(b"\0")
        return {name: value for name, _, value in (os.fsdecode(entry).partition("=") for entry in listed) if name}

    def reply(self, text: str) -> None:
        self.filed = _reply(text, self._out, self._reply)

    def hand_back(self, payload: bytes) -> None:
        with suppress(OSError), open(os.open(f"{self.name}.out", os.O_WRONLY | os.O_NONBLOCK), "wb") as pipe:
            os.close(self._out)  # as a reader of its own pipe, this process would wait for ever for a dead launcher
            self._out = -1
            os.set_blocking(pipe.fileno(), True)
            pipe.write(b"again\n" + payload)

    def _read(self, complete: Callable[[bytes], bool]) -> bytes:
        data = b""
        while not complete(data):
            if not (self.called(PATIENCE) and (chunk := os.read(self.fd, 1 << 16))):
                raise Gone
            data += chunk
        return data

    def close(self) -> None:
        """A reply file that has been used stays, to be removed when the launcher has had time to read it."""
        for end in ("free", "in", "out", "reply")[: 4 - self.filed]:
            with suppress(FileNotFoundError):
                os.unlink(f"{self.name}.{end}")
        for fd in self.fd, self._free, self._held, self._out, self._reply:
            if fd >= 0:
                os.close(fd)


def say(name: str, line: str) -> None:
    _send(f"{name}.out", f"{line}\n".encode())


def reply_to(name: str, text: str) -> None:
    """For the channel of a runner that has died."""
    with suppress(OSError), open(f"{name}.reply", "wb") as file:
        out = os.open(f"{name}.out", os.O_WRONLY | os.O_NONBLOCK)
        _reply(text, out, file.fileno())
        os.close(out)


def _reply(text: str, out: int, file: int) -> bool:
    """Returns whether the file was used."""
    if len(text) > _SHORT or not text.isascii():
        source = b"printf %s '" + text.encode().replace(b"'", b"'\\''") + b"'\n"
        with suppress(OSError):  # with the disk full, the pipe has to do
            if os.write(file, source) == len(source):
                os.write(out, b"file\n")
                return True
    os.write(out, f"={text}\n".encode())
    return False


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
