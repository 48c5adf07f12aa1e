"""Plays a program on a chip."""

import contextlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import simpy

from ascendsim.models.chip import Chip
from ascendsim.models.instruction import Instruction
from ascendsim.models.program import Program
from ascendsim.models.rendezvous import Rendezvous
from ascendsim.models.timing.core import BlockRun, PipeTimes, Process, Shared
from ascendsim.models.timing.costs import cost
from ascendsim.models.timing.l2 import L2Cache
from ascendsim.models.timing.memory import Memory

Cache = Literal["cold", "warm", "first-launch"]
Show = Callable[[int], None]  # is told now and then how many instructions have started
_EVENTS_BETWEEN_SHOWS = 100_000


@dataclass(frozen=True, slots=True)
class BlockTimes:
    core: int
    start: float
    end: float
    finished: bool
    pipes: list[PipeTimes]


@dataclass(frozen=True, slots=True)
class Schedule:
    """The times of a launch, in cycles. In a launch that hangs, blocks that never started are left out."""

    blocks: dict[int, BlockTimes]
    hung: bool
    startup_cycles: float  # of a core's first block, before its first instruction
    overhead_us: float  # of the task, outside the cores
    gm_bytes: float  # the load on GM itself: misses, bypassing copies and write-backs
    l2_bytes: float

    def task_us(self, chip: Chip) -> float:
        return max(block.end for block in self.blocks.values()) / chip.clock_mhz + self.overhead_us


def simulate(program: Program, chip: Chip, cache: Cache = "cold", show: Show = lambda started: None) -> Schedule:
    l2 = L2Cache(chip)
    if cache == "warm":
        Memory(chip, l2).preload(program)
        if l2.has_evicted:  # what is left then depends on timing, so play the launch before this one
            l2 = L2Cache(chip)
            _play(program, chip, cache, l2, show)
    return _play(program, chip, cache, l2, show)


def _play(program: Program, chip: Chip, cache: Cache, l2: L2Cache, show: Show) -> Schedule:
    env, memory = simpy.Environment(), Memory(chip, l2)
    distinct: set[Instruction] = set().union(*(block.instructions for block in program))
    costs = {instruction: cost(chip, instruction) for instruction in distinct}
    shared = Shared(env, chip, costs, memory, Rendezvous(len(program), max), {})
    cores = min(len(program), chip.vector_cores)
    startup_cycles = chip.launch.block_start_cycles + (0 if cache == "warm" else chip.launch.cold_start_cycles)
    running: dict[int, BlockRun] = {}
    blocks: dict[int, BlockTimes] = {}

    def core_process(core: int) -> Process:
        clock = core * chip.launch.per_core_us * chip.clock_mhz  # cores are started one after another
        for block in range(core, len(program), cores):
            run = running[block] = BlockRun(shared, block, core, program[block], clock)
            yield from run.run(startup_cycles if block == core else chip.launch.block_start_cycles)
            blocks[block] = _times(running.pop(block), finished=True)
            clock = run.end

    for core in range(cores):
        env.process(core_process(core))
    with contextlib.suppress(simpy.core.EmptySchedule):
        while True:
            for _ in range(_EVENTS_BETWEEN_SHOWS):
                env.step()
            all_times = [*(run.times for run in running.values()), *(block.pipes for block in blocks.values())]
            show(sum(len(pipe.starts) for times in all_times for pipe in times))

    blocks |= {block: _times(run, finished=False) for block, run in running.items()}
    overhead_us = chip.launch.task_us
    if cache == "first-launch":
        overhead_us += chip.launch.first_launch_us
    return Schedule(
        dict(sorted(blocks.items())), bool(running), startup_cycles, overhead_us, memory.gm_bytes, memory.l2_bytes
    )


def _times(run: BlockRun, finished: bool) -> BlockTimes:
    end = run.end if finished else max(max((*pipe.starts[-1:], *pipe.ends, run.start)) for pipe in run.times)
    return BlockTimes(run.core, run.start, end, finished, run.times)
