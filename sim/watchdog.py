"""Stops a launch that makes no progress or outgrows the limit, and shows how far a long one has come.

It watches from a thread, so the paths that a kernel's calls take pay nothing for it.
"""

import ctypes
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from ascendsim.sim.findings import Overdue
from ascendsim.sim.machine import Machine
from ascendsim.sim.progress import Progress

_TICK_S = 0.2


class Watchdog:
    def __init__(self, machine: Machine, patience_s: float, max_instructions: int) -> None:
        self._machine, self._patience_s, self._max_instructions = machine, patience_s, max_instructions
        self._lock, self._finished = threading.Lock(), threading.Event()
        self.reason = ""

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Raises `Overdue` inside the calling thread, wherever it then is."""
        thread = threading.Thread(target=self._watch, args=(threading.get_ident(),), daemon=True)
        thread.start()
        try:
            yield
        finally:
            with self._lock:
                self._finished.set()
            thread.join()

    def _watch(self, thread_id: int) -> None:
        machine, bar = self._machine, Progress("executing")
        progress, idle_s = machine.progress, 0.0
        while not self.reason and not self._finished.wait(_TICK_S):
            # Counting ticks, not the clock, keeps a suspended laptop from looking like a stuck kernel.
            progress, idle_s = machine.progress, idle_s + _TICK_S if machine.progress == progress else 0.0
            count = sum(len(block.sites) for block in machine.program)
            if count > self._max_instructions:
                self._interrupt(thread_id, f"the kernel has issued over {self._max_instructions:,} instructions")
            elif idle_s >= self._patience_s:
                self._interrupt(
                    thread_id, f"the kernel has run for {self._patience_s:g} s without copying any new data"
                )
            bar.show(count)
        bar.close()

    def _interrupt(self, thread_id: int, reason: str) -> None:
        with self._lock:
            if not self._finished.is_set():
                self.reason = reason
                ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread_id), ctypes.py_object(Overdue))
