"""The process in which a compiled kernel runs, and the channel to it. runtime.cpp is the other end."""

import contextlib
import os
import select
import signal
import subprocess
from array import array
from collections.abc import Sequence
from enum import IntEnum
from pathlib import Path
from typing import IO, Any, NamedTuple

from ascendsim.sim.arena import Allocation, Arena

UB_BASE = 1 << 28  # low, since kernels keep UB pointers in 32 bits
_POLL_MS = 200  # how soon the watchdog can interrupt a read
_SIGNALS = {
    signal.SIGSEGV: "followed a bad pointer or overflowed its stack",
    signal.SIGFPE: "divided an integer by zero",
    signal.SIGABRT: "aborted or failed an assertion",
}


class Command(IntEnum):
    START = 0
    RESUME = 1
    RETURN = 2
    MAP = 3
    HIDE = 4
    UNMAP = 5


class Crash(NamedTuple):
    signal: int
    frames: tuple[int, ...]

    @property
    def cause(self) -> str:
        kind = signal.Signals(self.signal)
        return f"{_SIGNALS.get(kind, 'was stopped')} ({kind.name})"


class Ended(Exception):
    """The child has gone."""


class Child:
    def __init__(self, command: Sequence[str | Path], arena: Arena, stdout: IO[Any] | int | None) -> None:
        assert arena.fd is not None
        commands, self._commands = os.pipe()
        self._calls, calls = os.pipe()
        self._crashes, crashes = os.pipe()
        theirs = commands, calls, crashes, arena.fd
        environment = {**os.environ, "ASCENDSIM_CHANNELS": " ".join(map(str, theirs))}
        try:
            self.process = subprocess.Popen(command, pass_fds=theirs, env=environment, stdout=stdout)
        finally:
            for fd in theirs[:3]:
                os.close(fd)
        self._readable = select.poll()
        self._readable.register(self._calls, select.POLLIN)
        self._unread = bytearray()
        self.tell(Command.MAP, UB_BASE, arena.ub.size, 0)

    def map(self, allocation: Allocation) -> None:
        self.tell(Command.MAP, allocation.address, allocation.data.size, allocation.file_offset)

    def tell(self, command: Command, *words: int) -> None:
        with contextlib.suppress(BrokenPipeError):  # the next read says how it ended
            os.write(self._commands, array("q", (command, len(words), *words)))

    def receive(self) -> tuple[list[int], bool]:
        """A batch of calls, and whether the child now waits for an answer."""
        count, waits = self._read(2)
        return self._read(count), bool(waits)

    def crash(self) -> Crash | None:
        """Why the child ended, if a signal was the cause. One that is still running is stopped where it is."""
        self.process.send_signal(signal.SIGTERM)
        ready, _, _ = select.select([self._crashes], [], [], 2)
        report = array("q", os.read(self._crashes, 4096) if ready else b"")
        return Crash(report[0], tuple(report[1:])) if report else None

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        for fd in (self._commands, self._calls, self._crashes):
            os.close(fd)

    def _read(self, count: int) -> list[int]:
        unread = self._unread
        while len(unread) < 8 * count:
            if self._readable.poll(_POLL_MS):
                if not (more := os.read(self._calls, 1 << 16)):
                    raise Ended
                unread += more
        words = array("q", unread[: 8 * count]).tolist()
        del unread[: 8 * count]
        return words
