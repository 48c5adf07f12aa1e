"""One block on one core: the scalar unit and each pipe are SimPy processes.

Each process keeps its own clock and runs ahead of SimPy's. It yields only when it needs a time that another process has
yet to work out (a flag, an instruction, room in a queue), or before it uses the shared memory, which must see all
cores' copies in order of time. A process's clock is never behind SimPy's when it starts a copy.
"""

from array import array
from collections import defaultdict, deque
from collections.abc import Generator
from dataclasses import dataclass
from typing import Any

import simpy

from ascendsim.models.chip import Chip
from ascendsim.models.instruction import (
    BARRIER,
    BARRIER_ALL,
    COPY,
    CROSS_SET,
    CROSS_WAIT,
    SET,
    WAIT,
    WORK,
    Instruction,
)
from ascendsim.models.pipes import PIPES, S
from ascendsim.models.program import BlockProgram
from ascendsim.models.rendezvous import Rendezvous
from ascendsim.models.timing.costs import Cost
from ascendsim.models.timing.memory import Memory

Process = Generator[simpy.Event, Any, None]


class Alarm(simpy.Event):
    """An event that one process sleeps on again and again."""

    def __init__(self, env: simpy.Environment) -> None:
        super().__init__(env)
        self._ok, self._value = True, None

    def arm(self) -> "Alarm":
        self.callbacks = []
        return self

    def ring(self, at: float) -> None:
        env = self.env
        delay = at - env.now
        env.schedule(self, delay=delay if delay > 0 else 0)


@dataclass(frozen=True, slots=True)
class Shared:
    """What all the blocks of a launch have in common."""

    env: simpy.Environment
    chip: Chip
    costs: dict[Instruction, Cost]
    memory: Memory
    rendezvous: Rendezvous[float]
    cross_sleepers: dict[int, Alarm]


class PipeTimes:
    """When each of a pipe's instructions was issued, started and ended, in cycles."""

    __slots__ = ("ends", "issues", "starts")

    def __init__(self) -> None:
        self.issues, self.starts, self.ends = array("d"), array("d"), array("d")


class BlockRun:
    def __init__(self, shared: Shared, block: int, core: int, program: BlockProgram, start: float) -> None:
        self.shared, self.block, self.core, self.program = shared, block, core, program
        self.start = self.end = start
        self.times = [PipeTimes() for _ in PIPES]
        self._alarms = [Alarm(shared.env) for _ in PIPES]
        self._queues: list[deque[int]] = [deque() for _ in PIPES]
        self._done = [start] * len(PIPES)  # when all that a pipe has started will be complete
        self._fired: dict[int, deque[float]] = defaultdict(deque)
        self._flag_sleepers: dict[int, Alarm] = {}
        self._idle: set[int] = set()  # pipes that sleep because their queues are empty
        self._scalar_awaits: int | None = None  # the pipe that the scalar unit sleeps on

    def run(self, startup_cycles: float) -> Process:
        """The scalar unit. It ends when all pipes have drained."""
        shared = self.shared
        for pipe in range(1, len(PIPES)):
            shared.env.process(self._pipe(pipe))
        instructions, costs, depth = self.program.instructions, shared.costs, shared.chip.scalar.queue_depth
        queues, idle, alarms, times = self._queues, self._idle, self._alarms, self.times
        own = times[S]
        clock = self.start + startup_cycles
        for index, instruction in enumerate(instructions):
            pipe = instruction.pipe
            if not pipe:
                own.issues.append(clock)
                own.starts.append(clock)
                clock += costs[instruction][0]
                if instruction.kind != WORK:
                    clock = yield from self._scalar_sync(instruction, clock)
                own.ends.append(clock)
                continue
            clock += costs[instruction][0]
            issues = times[pipe].issues
            ahead = len(issues) - depth
            if ahead >= 0:  # there is room once the instruction `depth` earlier has started
                starts = times[pipe].starts
                while len(starts) <= ahead:
                    self._scalar_awaits = pipe
                    yield alarms[S].arm()
                if starts[ahead] > clock:
                    clock = starts[ahead]
            issues.append(clock)
            queues[pipe].append(index)
            if idle and pipe in idle:
                idle.remove(pipe)
                alarms[pipe].ring(0)
        self.end = yield from self._drain(clock)

    def _scalar_sync(self, instruction: Instruction, clock: float) -> Generator[simpy.Event, Any, float]:
        shared, kind, code = self.shared, instruction.kind, instruction.flag_code
        if kind == SET:
            self._fire(code, clock)
        elif kind == WAIT:
            while not self._fired[code]:
                self._flag_sleepers[code] = self._alarms[S]
                yield self._alarms[S].arm()
            clock = max(clock, self._fired[code].popleft())
        elif kind == BARRIER_ALL:
            clock = yield from self._drain(clock)
        elif kind == CROSS_WAIT:
            released = shared.rendezvous.released(self.block, instruction)
            while not released:
                shared.cross_sleepers[self.block] = self._alarms[S]
                yield self._alarms[S].arm()
            clock = max(clock, released.popleft() + shared.chip.scalar.cross_core_cycles)
        return clock

    def _drain(self, clock: float) -> Generator[simpy.Event, Any, float]:
        for pipe in PIPES[1:]:
            while pipe not in self._idle:
                self._scalar_awaits = pipe
                yield self._alarms[S].arm()
        return max(clock, *self._done)

    def _fire(self, code: int, at: float) -> None:
        at += self.shared.chip.scalar.flag_hop_cycles
        self._fired[code].append(at)
        if code in self._flag_sleepers:
            self._flag_sleepers.pop(code).ring(at)

    def _wake_scalar(self) -> None:
        self._scalar_awaits = None
        self._alarms[S].ring(0)

    def _await_scalar(self, pipe: int) -> Process:
        """Sleep on a flag that the scalar unit sets. Like an empty queue, that must keep the scalar unit awake."""
        self._idle.add(-pipe)
        if self._scalar_awaits:
            self._wake_scalar()
        yield self._alarms[pipe].arm()
        self._idle.remove(-pipe)

    def _pipe(self, pipe: int) -> Process:
        shared, core = self.shared, self.core
        env, costs, copy = shared.env, shared.costs, shared.memory.copy
        instructions, operands = self.program.instructions, self.program.operands
        queue, idle, alarm, fired = self._queues[pipe], self._idle, self._alarms[pipe], self._fired
        issues = iter(self.times[pipe].issues)
        record_start, record_end = self.times[pipe].starts.append, self.times[pipe].ends.append
        clock = done = self.start
        last_wait: Instruction | None = None  # since the last vector instruction
        while True:
            if not queue:
                self._done[pipe] = max(clock, done)
                idle.add(pipe)
                if self._scalar_awaits:
                    self._wake_scalar()
                yield alarm.arm()
            index = queue.popleft()
            instruction = instructions[index]
            issued = next(issues)
            if issued > clock:
                clock = issued
            record_start(clock)
            # While every pipe has work, the scalar unit can sleep on and work out its past later.
            if idle and self._scalar_awaits == pipe:
                self._wake_scalar()
            kind = instruction.kind
            if kind == WAIT:
                sets = fired[instruction.flag_code]
                if not sets:
                    self._flag_sleepers[instruction.flag_code] = alarm
                    if instruction.flag and instruction.flag.source == S:
                        yield from self._await_scalar(pipe)
                    else:
                        yield alarm.arm()
                released = sets.popleft()
                if released > clock:
                    clock = released
                last_wait = instruction
                record_end(clock)
            elif kind == SET:
                end = done if done > clock else clock
                self._fire(instruction.flag_code, end)
                record_end(end)
            elif kind == COPY:
                if clock > env.now:
                    alarm.arm().ring(clock)
                    yield alarm
                clock, end = copy(clock, core, instruction, operands[index])
                if end > done:
                    done = end
                record_end(end)
            elif kind == WORK:
                _, busy, latency, _ = costs[instruction]
                if last_wait:
                    busy += costs[last_wait][1]
                    last_wait = None
                clock += busy
                if clock + latency > done:
                    done = clock + latency
                record_end(done)
            else:
                end = max(clock, done)
                record_end(end)
                if kind == BARRIER:
                    clock = end
                elif kind == CROSS_SET:
                    for block in shared.rendezvous.arrive(self.block, instruction, end):
                        if block in shared.cross_sleepers:
                            shared.cross_sleepers.pop(block).ring(0)
