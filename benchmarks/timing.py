"""Time whole processes, side by side."""

import json
import os
import random
import socket
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass, field

FLOOR = "cat >/dev/null"


def _socket_pair():
    return [end.detach() for end in socket.socketpair()]


@dataclass
class Case:
    name: str
    command: str
    env: dict
    cwd: object
    payload: Callable[[int], object] = lambda n: ""  # for the nth call
    check: Callable[[int, str], bool] = lambda code, output: code == 0
    every: int = 1  # a slow case may skip rounds
    beside: tuple = ()  # other commands that get the same payload at the same time
    times: list = field(default_factory=list)

    def call(self, n):
        """As Claude Code does it, over sockets: start a shell, write the payload, read all the output, and wait."""
        payload = self.payload(n)
        data = (payload if isinstance(payload, str) else json.dumps(payload) + "\n").encode()
        os.chdir(self.cwd)
        commands = [self.command, *self.beside]
        inputs, (result, stdout) = [_socket_pair() for _ in commands], _socket_pair()
        started, pids = time.perf_counter(), []
        for command, (stdin, feed) in zip(commands, inputs, strict=True):
            moves = [(os.POSIX_SPAWN_DUP2, old, new) for old, new in ((stdin, 0), (stdout, 1), (stdout, 2))]
            pids.append(os.posix_spawn("/bin/sh", ["sh", "-c", command], self.env, file_actions=moves))
            os.write(feed, data)
            os.close(feed)
        os.close(stdout)
        output = bytearray()
        while chunk := os.read(result, 1 << 16):
            output += chunk
        status = max(os.waitpid(pid, 0)[1] for pid in pids)
        elapsed = time.perf_counter() - started
        for fd in result, *(stdin for stdin, _ in inputs):
            os.close(fd)
        if not self.check(os.waitstatus_to_exitcode(status), output.decode()):
            raise SystemExit(f"{self.name} gave a wrong answer to {data[:400]}: status {status}, {output[:600]}")
        return elapsed * 1000

    @property
    def median(self):
        return statistics.median(self.times)

    @property
    def p99(self):
        return statistics.quantiles(self.times, n=100, method="inclusive")[-1]


def race(cases, rounds, pause=0.003, warm_ups=3):
    """Each round calls every case once, in a new order, so that none gains from a warm cache or a quiet moment."""
    here, chance = os.getcwd(), random.Random(0)
    for n in range(-warm_ups, rounds):
        for case in chance.sample(cases, len(cases)):
            if n < 0 or n % case.every == 0:
                time.sleep(pause)  # for whatever the last call left to do in the background
                elapsed = case.call(n + warm_ups)
                case.times += [elapsed] * (n >= 0)
    os.chdir(here)


def table(head, rows):
    for row in head, ["---"] + ["---:"] * (len(head) - 1), *rows:
        print("|", " | ".join(f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in row), "|")


def against_floor(floor, cases, rounds):
    race([floor, *cases], rounds)
    rows = [[case.name, case.median, case.median / floor.median] for case in (floor, *cases)]
    table(["", "median ms", "times the floor"], rows)
