"""The worker's end of the named pipes for one call. launch.sh has the other end.

A channel is used once and has a name of its own, so no caller can ever read another's answer. The name ends with the
kind of standard input that the worker can read by itself: any, pipe or none. It has four files:

    NAME.free   holds one newline while the channel is on offer. The launcher that reads it has claimed the channel.
                The worker then marks the file as executable, to show that it is awake.
    NAME.in     from the launcher: the agent, the event, its process id, "yes" if it sends the payload, the output of
                `export -p`, and where there is no /proc that of `umask` and `ulimit -a`, each ended by a NUL; then
                the payload, unless the worker reads that itself; then, if the worker asks for them, the variables,
                each ended by a NUL, and "ok" if that worked, and two NULs.
    NAME.out    from the worker, in lines:
                    send      send the payload after all
                    env       send the environment
                    (empty)   a heartbeat: the call is slow, but the worker is alive
                    =REPLY    the reply
                    !REPLY    the reply, which is a denial
                    file      the reply is in NAME.reply
                    again     take this call to another worker or the one-shot path; the payload follows
                    declined  the same, but the worker has not read the payload
                    lost      the call cannot be finished
    NAME.reply  a longer reply, as shell text to be sourced, because the shell's `read` takes one byte at a time.

The launcher has the agent's standard input as descriptor 3, NAME.in as 4 and 5, and NAME.out as 6 and 7. It opens 4
and 7 first, and both ways, only so that opening 5 and 6 never blocks.
"""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import suppress

from hookline.base import system
from hookline.base.quick_typing import TYPE_CHECKING
from hookline.base.system import posix_state, posix_worker

if TYPE_CHECKING:
    from hookline.base.system.posix_input import Reach
    from hookline.dispatch.reply import Reply

LAUNCHER_TIMEOUT = 5.0  # seconds after which a launcher that sends nothing counts as dead
_CLAIM_TIMEOUT = 1.0  # the same for one that has claimed a channel, and has not opened its pipes
_MAX_REPLY_IN_PIPE = 100  # characters; a longer reply goes into the file
_HEADER_FIELDS = 6
LAUNCHER_INPUT_FD = 3  # the agent's payload. Descriptor 0 is something else while the launcher waits for the answer
_LAUNCHER_OUTPUT_FD = 6  # under which the launcher has NAME.out open


class NoCaller(Exception):
    """There is no call to answer: the launcher has gone, or the worker was only woken up."""


class Header:
    """What the launcher sends before the payload."""

    def __init__(self, data: bytes) -> None:
        host, native, pid, sends_payload, exports, shell_settings, payload_start = data.split(b"\0", _HEADER_FIELDS)
        self.host = host.decode()
        self.native = native.decode()  # the agent's name for the event
        self.pid = int(pid or 0)
        self.sends_payload = bool(sends_payload)
        self.shell_settings = os.fsdecode(shell_settings)
        self.exports = exports  # the output of `export -p`
        self.payload_start = payload_start  # as much of the payload as came in the same read


class Channel:
    def __init__(self, folder: str, slot: int, reach: Reach) -> None:
        self.name = os.path.join(folder, f"{slot}-{os.urandom(6).hex()}_{reach}")
        self.used_reply_file = False
        for suffix in "in", "out", "free":
            posix_worker.make_pipe(f"{self.name}.{suffix}")
        self._free_fd = posix_worker.open_reader(f"{self.name}.free")
        self.input_fd = posix_worker.open_reader(f"{self.name}.in")
        # Some systems report the end of a pipe that has no writer, so the worker is one until a launcher has come.
        self._input_writer_fd: int | None = posix_worker.open_writer(f"{self.name}.in")
        # This stays open, so that the launcher sees the pipe end if this process dies.
        self._output_fd: int | None = posix_worker.open_both_ends(f"{self.name}.out")
        self._reply_fd = os.open(f"{self.name}.reply", os.O_WRONLY | os.O_CREAT, 0o600)
        posix_worker.enlarge_pipe(self.input_fd)

    def descriptors(self) -> list[int]:
        every = [self.input_fd, self._free_fd, self._input_writer_fd, self._output_fd, self._reply_fd]
        return [fd for fd in every if fd is not None]

    def offer(self) -> None:
        """Let one launcher claim the channel."""
        _send(f"{self.name}.free", b"\n")

    def withdraw(self) -> bool:
        """Take the offer back. Returns False if a launcher has already claimed the channel."""
        try:
            return bool(os.read(self._free_fd, 1))
        except BlockingIOError:
            return False

    def wait_for_input(self, timeout: float) -> bool:
        """Returns whether a launcher has started to send its call."""
        return system.wait_readable(self.input_fd, timeout)

    def wait_if_claimed(self) -> bool:
        """Returns whether a launcher has claimed the channel, even if it then sends nothing.

        It may have died, or may be about to open the pipes. Reading before it has would find them at their end.
        """
        if posix_worker.has_data(self._free_fd):
            return False
        self.wait_for_input(_CLAIM_TIMEOUT)
        return True

    def acknowledge(self) -> None:
        """Show the launcher that the worker is awake, so that it need not start its timer."""
        posix_worker.mark_executable(self._free_fd)  # several times as quick as removing the file

    def read_header(self) -> Header:
        self._let_input_end()
        header = Header(self._read_until(lambda data: data.count(b"\0") >= _HEADER_FIELDS))
        if not header.host:  # see `wake`
            raise NoCaller
        return header

    def is_held_by(self, pid: int) -> bool:
        """Whether the launcher is the process that has this id here. In another container, it is not."""
        try:
            return posix_state.has_open(pid, _LAUNCHER_OUTPUT_FD, f"{self.name}.out")
        except OSError:
            return False

    def request_payload(self) -> None:
        """Have the launcher send the payload, although it has left that to the worker."""
        self._hold_input_open()
        _send_line(self.name, "send")
        system.wait_readable(self.input_fd, LAUNCHER_TIMEOUT)
        self._let_input_end()

    def request_environment(self) -> dict[str, str] | None:
        """The launcher's variables, or None if it cannot list them. The payload must have been read first."""
        self._hold_input_open()
        _send_line(self.name, "env")
        listing = self._read_until(lambda data: data.endswith(b"\0\0"))
        listing = listing.lstrip()  # the newline after the payload may have come late
        *assignments, outcome = listing.removesuffix(b"\0\0").split(b"\0")
        if outcome != b"ok":
            return None
        variables = {}
        for assignment in assignments:
            name, _, value = os.fsdecode(assignment).partition("=")
            if name:
                variables[name] = value
        return variables

    def reply(self, reply: Reply) -> None:
        assert self._output_fd is not None
        self.used_reply_file = _write_reply(reply, self._output_fd, self._reply_fd)

    def decline(self) -> None:
        """Like `hand_back`, for a call whose payload is still in the launcher's standard input."""
        _send_line(self.name, "declined")

    def hand_back(self, payload: bytes) -> None:
        """Return the call to the launcher, which then tries the next worker, or else the one-shot path."""
        with suppress(OSError), open(posix_worker.open_writer(f"{self.name}.out"), "wb") as pipe:
            # As a reader of its own pipe, this process would wait for ever if the launcher had died.
            _close(self._output_fd)
            self._output_fd = None
            posix_worker.set_blocking(pipe.fileno())
            pipe.write(b"again\n" + payload)

    def close(self) -> None:
        """Remove the channel. A reply file that has been used stays, since the launcher may not have read it yet."""
        for suffix in "free", "in", "out":
            _remove(f"{self.name}.{suffix}")
        if not self.used_reply_file:
            remove_reply_file(self.name)
        for fd in self.descriptors():
            os.close(fd)

    def _hold_input_open(self) -> None:
        self._input_writer_fd = posix_worker.open_writer(f"{self.name}.in")

    def _let_input_end(self) -> None:
        """From now on, the pipe ends when the launcher is done with it."""
        _close(self._input_writer_fd)
        self._input_writer_fd = None

    def _read_until(self, is_complete: Callable[[bytes], bool]) -> bytes:
        data = b""
        while not is_complete(data):
            if not system.wait_readable(self.input_fd, LAUNCHER_TIMEOUT):
                raise NoCaller
            chunk = os.read(self.input_fd, 1 << 16)
            if not chunk:
                raise NoCaller
            data += chunk
        return data


# For a process that has only the channel's name: the supervisor, or a runner that takes over from one that died.


def send_heartbeat(name: str) -> None:
    _send_line(name, "")


def send_lost(name: str) -> None:
    _send_line(name, "lost")


def send_reply(name: str, reply: Reply) -> None:
    with suppress(OSError), open(f"{name}.reply", "wb") as file:
        output_fd = posix_worker.open_writer(f"{name}.out")
        _write_reply(reply, output_fd, file.fileno())
        os.close(output_fd)


def remove_reply_file(name: str) -> None:
    _remove(f"{name}.reply")


# For all the channels in a workers' folder.


def any_on_offer(folder: str, slot: int | None = None) -> bool:
    """Whether the worker in this slot is free, or with no slot, whether any is."""
    for path in _pipes(folder, slot, ".free"):
        with suppress(OSError), open(posix_worker.open_reader(path), "rb") as pipe:
            if posix_worker.has_data(pipe.fileno()):
                return True
    return False


def wake(folder: str, slot: int) -> None:
    """Send an idle worker an empty header, so that it checks at once whether it should exit."""
    for path in _pipes(folder, slot, ".in"):
        _send(path, b"\0" * _HEADER_FIELDS)


def _pipes(folder: str, slot: int | None, suffix: str) -> list[str]:
    prefix = "" if slot is None else f"{slot}-"
    names = [name for name in os.listdir(folder) if name.startswith(prefix) and name.endswith(suffix)]
    return [os.path.join(folder, name) for name in names]


def _write_reply(reply: Reply, output_fd: int, reply_fd: int) -> bool:
    """Returns whether the reply went into the file."""
    if reply.denial or len(reply.text) > _MAX_REPLY_IN_PIPE or not reply.text.isascii():
        script = _as_shell_script(reply)
        with suppress(OSError):  # if the disk is full, the reply goes through the pipe after all
            if os.write(reply_fd, script) == len(script):
                os.write(output_fd, b"file\n")
                return True
    mark = "!" if reply.denial else "="
    os.write(output_fd, f"{mark}{reply.text}\n".encode())
    return False


def _as_shell_script(reply: Reply) -> bytes:
    script = f"printf %s {_quoted(reply.text)}\n"
    if reply.denial:
        # The registered command has a trap that keeps an accidental status 2 from blocking a prompt.
        script += f"printf %s {_quoted(reply.denial)} >&2\ntrap - EXIT\nexit 2\n"
    return script.encode()


def _quoted(text: str) -> str:
    return "'" + text.replace("'", "'\\''") + "'"


def _send_line(name: str, line: str) -> None:
    _send(f"{name}.out", f"{line}\n".encode())


def _send(pipe: str, data: bytes) -> None:
    with suppress(OSError):  # nobody is listening any more
        fd = posix_worker.open_writer(pipe)
        try:
            os.write(fd, data)
        finally:
            os.close(fd)


def _remove(path: str) -> None:
    with suppress(FileNotFoundError):
        os.unlink(path)


def _close(fd: int | None) -> None:
    if fd is not None:
        os.close(fd)
