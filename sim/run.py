"""A launch from start to finish: execute it, time it, and judge it."""

import gc
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace

from ascendsim.models.chip import Chip
from ascendsim.models.dtypes import Array
from ascendsim.models.errors import InputError, suggest
from ascendsim.models.program import Program
from ascendsim.models.tensors import Buffer
from ascendsim.models.timing.engine import Cache, Schedule, simulate
from ascendsim.sim.arena import Arena, ValuesNeeded
from ascendsim.sim.arguments import Arguments
from ascendsim.sim.checks.deadlock import explain_hang
from ascendsim.sim.checks.mismatch import compare
from ascendsim.sim.findings import Finding, Overdue
from ascendsim.sim.launch import Launch, Options, checked_block_dim
from ascendsim.sim.machine import BlockRunner, Machine
from ascendsim.sim.progress import Progress
from ascendsim.sim.sites import Sites
from ascendsim.sim.trace import Trace, make_trace
from ascendsim.sim.watchdog import Watchdog


@dataclass(frozen=True)
class Run:
    """A finished launch. Every report is a function of this."""

    name: str
    chip: Chip
    block_dim: int
    cache: Cache
    auto_sync: bool
    timing_only: bool
    completed: bool  # False if it hung or was stopped; its times then cover only what ran
    task_us: float
    startup_cycles: float  # of a core's first block, before its first instruction
    gm_bytes: float  # the load on GM itself, after L2
    l2_bytes: float
    trace: Trace
    sites: Sites
    buffers: list[Buffer]
    findings: list[Finding]
    verified: bool | None = None
    printed: str = ""  # by a compiled kernel
    outputs: dict[str, Array] = field(default_factory=dict)  # the arrays that it wrote, or was expected to
    tensor_names: dict[int, str] = field(default_factory=dict)  # by GM window
    program: Program = field(default_factory=list, repr=False)  # for replays


def run_launch(launch: Launch, options: Options) -> Run:
    with seldom_collecting():
        if options.timing_only:
            try:
                return _attempt(launch, options, with_values=False)
            except ValuesNeeded:
                pass
        return _attempt(launch, options, with_values=True)


@contextmanager
def seldom_collecting() -> Iterator[None]:
    """A launch makes millions of objects that stay alive, and frequent collections would only scan them again."""
    thresholds = gc.get_threshold()
    gc.set_threshold(200_000, 1000, 1000)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


def _attempt(launch: Launch, options: Options, with_values: bool) -> Run:
    kernel, chip = launch.kernel, options.chip
    blocks = checked_block_dim(launch.block_dim if options.block_dim is None else options.block_dim)
    auto_sync = launch.auto_sync if options.auto_sync is None else options.auto_sync
    with closing(Arena(min(blocks, chip.vector_cores), kernel.shares_memory)) as arena:
        given = launch.arguments if with_values else launch.unfilled_arguments
        arguments = Arguments(arena, launch.names, given, with_values)
        tensors = arguments.tensors
        for name in launch.expect.keys() - tensors.keys():
            raise InputError(f"'{name}' is expected, but is no tensor of {kernel.name}; {suggest(name, tensors)}")
        expected = {} if options.timing_only else launch.expect
        expected = {name: one.evaluated(name, tensors[name].array) for name, one in expected.items()}

        machine = Machine(chip, arena, kernel.sites(), blocks, auto_sync, with_values, not options.timing_only)
        with kernel.launched(machine, arguments.values) as runner:
            execute(machine, runner, options)
        schedule = play(machine, options)
        if options.timing_only:
            return conclude(kernel.name, machine, schedule, options)

        matches = [
            not (machine.stopped or schedule.hung) and compare(tensors[name], one, machine.program, machine.findings)
            for name, one in expected.items()
        ]
        written = {*arguments.copy_back(), *expected}
        outputs = {
            name: one.array for name, one in tensors.items() if name in written or machine.stored_to(one.allocation)
        }
        run = conclude(kernel.name, machine, schedule, options)
        return replace(run, verified=all(matches) if matches else None, outputs=outputs)


def execute(machine: Machine, runner: BlockRunner, options: Options) -> None:
    watchdog = Watchdog(machine, options.patience_s, options.max_instructions)
    try:
        with watchdog.watching():
            machine.execute(runner)
    except Overdue:
        machine.stopped = True
        sites = [machine.overdue_site] if machine.overdue_site else machine.program[machine.running].sites[-1:]
        message = f"{watchdog.reason}; look for a loop that never ends"
        machine.findings.add("limit", "error", message, sites, machine.running)
        machine.cut_short()
    machine.find_gm_races()


def play(machine: Machine, options: Options) -> Schedule:
    with closing(Progress("timing", sum(len(block.sites) for block in machine.program))) as bar:
        schedule = simulate(machine.program, machine.chip, options.cache, bar.show)
    if schedule.hung and not machine.stopped:
        explain_hang(machine.program, schedule, machine.findings)
    return schedule


def conclude(name: str, machine: Machine, schedule: Schedule, options: Options) -> Run:
    chip, program = machine.chip, machine.program
    return Run(
        name=name,
        chip=chip,
        block_dim=len(program),
        cache=options.cache,
        auto_sync=machine.auto_sync,
        timing_only=options.timing_only,
        completed=not (machine.stopped or schedule.hung),
        task_us=schedule.task_us(chip),
        startup_cycles=schedule.startup_cycles,
        gm_bytes=schedule.gm_bytes,
        l2_bytes=schedule.l2_bytes,
        trace=make_trace(program, schedule, chip),
        sites=machine.sites,
        buffers=list(machine.buffers.values()),
        findings=machine.findings.finish(program, machine.sites),
        printed=machine.printed,
        tensor_names={window: allocation.name for window, allocation in machine.arena.allocations.items()},
        program=program,
    )
