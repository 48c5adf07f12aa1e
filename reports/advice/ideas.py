"""The changes that are tried. To add one, write a function that yields `Advice` and list it in `IDEAS`."""

import functools
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any

from ascendsim.models.addresses import WINDOW_BITS
from ascendsim.models.chip import Chip
from ascendsim.models.footprint import BLOCK_BYTES, REPEAT_BYTES, ceil_div
from ascendsim.models.instruction import BARRIER_ALL, COPY, WAIT, WORK, Instruction, Work, barrier, internal_sync
from ascendsim.models.pipes import ALL, MTE2, S, V
from ascendsim.models.program import BlockProgram, Program
from ascendsim.models.tensors import UB_BACKING_BYTES
from ascendsim.models.timing.engine import simulate
from ascendsim.reports.advice import dataflow
from ascendsim.reports.advice.barriers import judge_barriers
from ascendsim.reports.advice.dataflow import Step
from ascendsim.reports.advice.loop import Loop, find_loop
from ascendsim.reports.advice.tiles import Resizer
from ascendsim.reports.sources import short, site_locations
from ascendsim.reports.text import size
from ascendsim.sim.run import Run
from ascendsim.sim.sites import Location

_MIN_LOOP_ELEMENTS = 16  # a scalar loop over fewer is not worth a vector instruction
_SHORT_LAUNCHES = 10  # a kernel is short if it takes less than this many times as long as starting every core
_MAX_LOCATIONS = 4
_CLOSE_ENOUGH = 1.01  # of several tile sizes, the smallest that comes this close to the best is advised
_LOAD_AHEAD = "The scalar unit waits for each tile, so issue the next tile's loads before this tile's compute."


@dataclass(frozen=True)
class Advice:
    kind: str
    title: str
    how: str
    task_us: float | None  # with this change alone; None if it cannot be made, and `how` says why
    locations: list[Location] = field(default_factory=list)
    method: str = "replay"  # or "rerun", once the kernel itself has been run with the change
    # The change, in terms that a kernel's parameters may have: factors for "tile" and "buffers", and "block_dim".
    settings: Mapping[str, float] = field(default_factory=dict)

    def gain(self, task_us: float) -> float | None:
        """The share of a task time that is saved."""
        return None if self.task_us is None else 1 - self.task_us / task_us


class Trial:
    """A run that ideas are tried on."""

    def __init__(self, run: Run) -> None:
        self.run, self.program, self.chip = run, run.program, run.chip
        self.instructions = dataflow.distinct(run.program)

    @functools.cached_property
    def loop(self) -> Loop | None:
        return find_loop(self.program)

    def timed(self, program: Program, chip: Chip | None = None) -> float | None:
        schedule = simulate(program, chip or self.chip, self.run.cache)
        return None if schedule.hung else schedule.task_us(self.chip)

    def lines_of(self, wanted: Callable[[Instruction, Any], object]) -> list[Location]:
        """The lines that most often issue such an instruction, in the longest block."""
        block, locations = max(self.program, key=lambda block: len(block.sites)), site_locations(self.run)
        issued = zip(block.instructions, block.operands, block.sites, strict=True)
        counts = Counter(
            locations[site] for instruction, operand, site in issued if site and wanted(instruction, operand)
        )
        return sorted(location for location, _ in counts.most_common(_MAX_LOCATIONS))


def vector_for_scalar(trial: Trial) -> Iterator[Advice]:
    def is_loop(one: Instruction, _: Any = None) -> bool:
        return one.pipe == S and one.kind == WORK and bool(one.reads or one.writes) and one.calls >= _MIN_LOOP_ELEMENTS

    def scatters(one: Instruction) -> bool:
        """As a histogram does. The vector unit has no such instruction."""
        return any(len(footprint.runs) > 1 or footprint.nbytes < one.calls for footprint in one.writes)

    @functools.cache
    def as_vector(accesses: tuple[Instruction, ...]) -> list[Instruction]:
        if any(map(scatters, accesses)):
            return list(accesses)
        replaced.update(accesses)
        footprints = [footprint for one in accesses for footprint in (*one.reads, *one.writes)]
        cost = "binary" if all(footprint.is_contiguous for footprint in footprints) else "gather"
        repeats = ceil_div(max(one.nbytes for one in accesses), REPEAT_BYTES)
        passes = max(sum(bool(one.reads) for one in accesses) - 1, 1)
        work = (Work(cost, max(one.nbytes * 8 // one.calls for one in accesses) or 8, repeats),) * passes
        # The flags around the loop were made for the scalar unit, so it stays in step with its stand-in.
        return [*internal_sync(S, V), Instruction("Vector", int(V), WORK, work=work), *internal_sync(V, S)]

    if not any(map(is_loop, trial.instructions)):
        return
    replaced: set[Instruction] = set()
    program = [BlockProgram() for _ in trial.program]
    for block, changed in zip(trial.program, program, strict=True):
        for looping, group in groupby(
            zip(block.instructions, block.operands, strict=True), lambda pair: is_loop(*pair)
        ):
            pairs = [(one, None) for one in as_vector(tuple(one for one, _ in group))] if looping else group
            for instruction, operand in pairs:
                changed.append(instruction, 0, operand)
    how = "The gain assumes that the elements do not depend on each other, and that a simple pass combines two sources."
    title = "Replace the scalar loop with vector instructions"
    if replaced:
        yield Advice("vectorise", title, how, trial.timed(program), trial.lines_of(lambda one, _: one in replaced))


def more_cores(trial: Trial) -> Iterator[Advice]:
    cores, blocks, loop = trial.chip.vector_cores, len(trial.program), trial.loop
    if blocks > cores and not dataflow.meets_other_cores(trial.program):
        program = [BlockProgram() for _ in range(cores)]
        for number, block in enumerate(trial.program):
            program[number % cores].instructions += [*block.instructions, barrier(ALL)]
            program[number % cores].sites += [*block.sites, 0]
            program[number % cores].operands += [*block.operands, None]
        how = f"Each of the {blocks:,} blocks pays for its start-up. Launch one for each core, and loop inside it."
        yield Advice("blocks", f"Launch {cores} blocks", how, trial.timed(program), settings={"block_dim": cores})
    elif blocks < cores and loop and loop.independent:
        tiles = loop.all_tiles()
        # Cores start one after another, so a short kernel may be quickest on some of them.
        is_short = trial.run.task_us * blocks / cores < _SHORT_LAUNCHES * cores * trial.chip.launch.per_core_us
        counts = sorted({min(max(cores // part, blocks + 1), len(tiles)) for part in ((4, 2, 1) if is_short else (1,))})
        count, task_us = _best({count: trial.timed(loop.dealt(tiles, count)) for count in counts})
        how = f"The {len(tiles):,} tiles pass each other no data in UB or GM. Share them out by GetBlockIdx()."
        yield Advice("cores", f"Use {count} cores instead of {blocks}", how, task_us, settings={"block_dim": count})
    elif blocks < cores:
        how = "No loop of independent tiles was found to share out."
        yield Advice("cores", f"Use {cores} cores instead of {blocks}", how, None, settings={"block_dim": cores})


def larger_tiles(trial: Trial) -> Iterator[Advice]:
    loop, title = trial.loop, "Use larger tiles"
    if not loop or not loop.independent:
        yield Advice("tiles", title, "No loop of independent tiles was found to merge.", None, settings={"tile": 2})
        return
    if loop.ub_bytes(2) > trial.chip.ub_bytes:
        yield Advice("tiles", title, f"Twice the size would need {size(loop.ub_bytes(2))} of UB.", None)
        return
    tiles, resizer, factor, times = loop.all_tiles(), Resizer(trial.instructions), 2, {}
    while loop.ub_bytes(factor) <= trial.chip.ub_bytes and len(grouped := resizer.grouped(tiles, 2)) < len(tiles):
        times[factor] = trial.timed(loop.dealt(grouped, len(trial.program)))
        tiles, factor = grouped, factor * 2
    if not times:
        yield Advice("tiles", title, "The tiles are not neighbours in GM.", None, settings={"tile": 2})
        return
    factor, task_us = _best(times)
    how = f"Latency and the cost of each call are then paid less often. It needs {size(loop.ub_bytes(factor))} of UB."
    yield Advice("tiles", f"Make the tiles {factor} times as large", how, task_us, settings={"tile": factor})


def _best(times: Mapping[int, float | None]) -> tuple[int, float | None]:
    known = {setting: task_us for setting, task_us in times.items() if task_us is not None}
    near = (item for item in known.items() if item[1] <= min(known.values()) * _CLOSE_ENOUGH)
    return next(near, (max(times), None))


def more_buffers(trial: Trial) -> Iterator[Advice]:
    loop = trial.loop
    if not loop or not (doubled := loop.scratch & loop.copied):
        how = "No loop was found whose tiles could take turns at buffers."
        yield Advice("buffers", "Use more buffers", how, None, settings={"buffers": 2})
        return
    buffers = loop.buffers
    if buffers > 2 or len(loop.tiles[loop.longest]) <= buffers:
        return
    title = "Use double buffering" if buffers == 1 else "Use four buffers instead of two"
    resizer = Resizer(trial.instructions)
    halved = loop.ub_bytes(1, doubled) > trial.chip.ub_bytes
    if halved and not (loop.independent and resizer.is_elementwise):
        yield Advice("buffers", title, f"It would need {size(loop.ub_bytes(1, doubled))} of UB.", None)
        return

    moved = functools.cache(lambda blocks: blocks & ~doubled | (blocks & doubled) << UB_BACKING_BYTES // BLOCK_BYTES)

    def taking_turns(bodies: list[list[Step]]) -> list[list[Step]]:
        if halved:
            bodies = [half for body in bodies for half in _halved(body, resizer)]
        for number, body in enumerate(bodies):
            if number % 2 if halved else number // buffers % 2:
                bodies[number] = [Step(*one[:2], moved(one.reads), moved(one.writes)) for one in body]
        return dataflow.loads_ahead(bodies) if ahead else bodies

    ahead = buffers == 1 and loop.stalls_scalar
    task_us = trial.timed(loop.reworked(taking_turns))
    needed = size(loop.ub_bytes(0.5 if halved else 1, doubled))
    how = f"Later tiles then load while earlier ones compute and store. It needs {needed} of UB."
    settings = {"buffers": 2, "tile": 0.5} if halved else {"buffers": 2.0}
    if ahead:  # no parameter does that
        title, how, settings = f"{title} and load one tile ahead", f"{_LOAD_AHEAD} It needs {needed} of UB.", {}
    yield Advice("buffers", title + ", with tiles of half the size" * halved, how, task_us, settings=settings)


def earlier_loads(trial: Trial) -> Iterator[Advice]:
    loop = trial.loop
    if loop and loop.buffers > 1 and loop.stalls_scalar:
        task_us = trial.timed(loop.reworked(dataflow.loads_ahead))
        lines = trial.lines_of(lambda one, _: one.kind == COPY and one.write_blocks & loop.scratch)
        yield Advice("prefetch", "Load one tile ahead", _LOAD_AHEAD, task_us, lines)


def _halved(body: list[Step], resizer: Resizer) -> tuple[list[Step], list[Step]]:
    firsts, lasts = [], []
    for one in body:
        first, last, distance = resizer.halves(one.instruction)
        firsts.append(one._replace(instruction=first))
        lasts.append(one._replace(instruction=last, operand=one.operand + distance if distance else one.operand))
    return firsts, lasts


def fewer_barriers(trial: Trial) -> Iterator[Advice]:
    removable, needed, program = judge_barriers(trial.run)
    if removable:
        title = f"Remove {len(removable)} barriers" if removable[1:] else f"Remove the barrier at {short(removable[0])}"
        how = f"The checker finds no race without {'them' if removable[1:] else 'it'}, on these inputs."
        yield Advice("barriers", title, how, trial.timed(program), sorted(removable))
    for location, race in needed.items():
        rivals = " and ".join(map(short, race.locations[:2]))
        title = f"Remove the barrier at {short(location)}"
        yield Advice("barriers", title, f"It prevents a race: {rivals}.", None, [location])


def looser_flags(trial: Trial) -> Iterator[Advice]:
    if not dataflow.ordered_by_ub_alone(trial.program):
        return
    call = dataflow.flag_call(trial.program)

    def rebuilt(block: BlockProgram) -> BlockProgram:
        return dataflow.synchronised(dataflow.work_of(block, range(len(block.sites))), call)

    longest = max(trial.program, key=lambda block: len(block.sites))
    needed = {one.flag.event for one in rebuilt(longest).instructions if one.flag}
    # A sync that a block makes only once, such as its closing barrier, is not worth naming.
    spare = {
        one
        for one, count in Counter(longest.instructions).items()
        if count > 1 and not one.inserted and (one.kind == BARRIER_ALL or (one.flag and one.flag.event not in needed))
    }
    if spare:
        names = sorted({one.flag.event if one.flag else "PipeBarrier<PIPE_ALL>" for one in spare})
        enough = ", ".join(sorted(needed)) or "none"
        how = f"More is ordered by {' and '.join(names)} than the data needs. These flags are enough: {enough}."
        lines = trial.lines_of(lambda one, _: one in spare and one.kind in (WAIT, BARRIER_ALL))
        task_us = trial.timed(list(map(rebuilt, trial.program)))
        yield Advice("flags", "Wait only for what is needed", how, task_us, lines)


def bypass_l2(trial: Trial) -> Iterator[Advice]:
    loaded: dict[int, list[tuple[int, int]]] = defaultdict(list)
    stored = set()
    for _, one, address in dataflow.gm_accesses(trial.program):
        if one.stores:
            stored.add(address >> WINDOW_BITS)
        elif one.kind == COPY and one.buffers and not one.bypass_l2:
            loaded[address >> WINDOW_BITS].append((address, one.gm_end))
    read_once = [window for window, loads in loaded.items() if window not in stored and len(set(loads)) == len(loads)]
    if not read_once:
        return

    def chosen(one: Instruction, address: Any) -> bool:
        return one.pipe == MTE2 and one.kind == COPY and address >> WINDOW_BITS in read_once

    bypassing = functools.cache(lambda one: replace(one, bypass_l2=True))

    def changed(one: Instruction, address: Any) -> Instruction:
        return bypassing(one) if chosen(one, address) else one

    program = [replace(old, instructions=list(map(changed, old.instructions, old.operands))) for old in trial.program]
    names = " and ".join(trial.run.tensor_names.get(window, "an input") for window in read_once)
    how = "Data that is read once then pushes nothing out of L2. Call SetL2CacheHint(CacheMode::CACHE_MODE_DISABLE)."
    yield Advice("l2", f"Bypass L2 for {names}", how, trial.timed(program), trial.lines_of(chosen))


def no_bank_conflicts(trial: Trial) -> Iterator[Advice]:
    ops = trial.run.trace.ops  # in the order of `trial.instructions`
    if conflicting := {one for one, op in zip(trial.instructions, ops, strict=True) if op.conflict_cycles}:
        chip = replace(trial.chip, vector=replace(trial.chip.vector, bank_conflicts=False))
        how = "Place two sources 256 bytes apart modulo 512, and the result in place or in another 64 KiB of UB."
        lines = trial.lines_of(lambda one, _: one in conflicting)
        yield Advice("banks", "Avoid UB bank conflicts", how, trial.timed(trial.program, chip), lines)


IDEAS = (
    vector_for_scalar,
    more_cores,
    larger_tiles,
    more_buffers,
    earlier_loads,
    fewer_barriers,
    looser_flags,
    bypass_l2,
    no_bank_conflicts,
)
