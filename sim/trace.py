"""The trace of a launch, in columns: one row for each instruction, block by block in program order."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, get_type_hints

import numpy as np

from ascendsim.models.addresses import WINDOW_BITS
from ascendsim.models.chip import Chip
from ascendsim.models.dtypes import Array
from ascendsim.models.footprint import REPEAT_BYTES
from ascendsim.models.instruction import COPY, KIND_NAMES, Instruction
from ascendsim.models.program import Program
from ascendsim.models.timing.costs import cost
from ascendsim.models.timing.engine import Schedule

# Copies of one tensor that go to more places in UB than this are filling a buffer piece by piece, not taking turns.
_MAX_TURNS = 4


class Op(NamedTuple):
    """What the rows of one distinct instruction have in common."""

    name: str
    kind: str  # wait, set, copy, work, barrier, cross-set, cross-wait or cache-flush
    pipe: int
    nbytes: int
    issue_cycles: float  # of the scalar unit
    flag: str
    flag_code: int  # a set and its wait have the same one
    inserted: bool  # by auto-sync or a library routine
    estimated: bool
    touches_data: bool  # as opposed to syncs and bookkeeping
    repeats: int  # of the vector unit
    elements: int  # that those repeats can hold
    conflict_cycles: float  # lost to UB bank conflicts
    buffer_address: int  # of the UB buffer that it writes, or else reads; -1 for none
    buffer_turn: int  # 0 for ping, 1 for pong; -1 for a buffer that takes no turns


_OP_TYPES = get_type_hints(Op)


@dataclass(frozen=True)
class Trace:
    """Times are cycles from the start of the cores. An instruction that never started or ended has NaN there."""

    ops: list[Op]
    op: Array  # position in `ops`
    block: Array
    pipe: Array
    site: Array
    issue: Array  # when it entered its pipe's queue
    start: Array
    end: Array
    # One entry for each block:
    block_core: Array
    block_start: Array
    block_end: Array

    @property
    def cycles(self) -> float:
        """When the last core ends."""
        return float(np.nanmax(self.block_end))

    def column(self, field: str) -> Array:
        """One field of every op. Index it with `op` to get it for every row."""
        if field not in self._columns:
            self._columns[field] = np.array([getattr(op, field) for op in self.ops], _OP_TYPES[field])
        return self._columns[field]

    @cached_property
    def _columns(self) -> dict[str, Array]:
        return {}

    def of_kind(self, *kinds: str) -> Array:
        """For each row, whether it is of one of these kinds."""
        mask: Array = np.isin(self.column("kind"), kinds)[self.op]
        return mask

    def ran(self, *kinds: str) -> Array:
        """For each row, whether it is of one of these kinds and came to its end."""
        mask: Array = self.of_kind(*kinds) & ~np.isnan(self.end)
        return mask


def make_trace(program: Program, schedule: Schedule, chip: Chip) -> Trace:
    operands: dict[Instruction, Any] = {}  # each distinct instruction, with one of its operands
    for steps in program:
        operands.update(zip(steps.instructions, steps.operands, strict=False))
    numbers = {instruction: number for number, instruction in enumerate(operands)}
    turns = _hand_placed_turns(operands)
    ops = [_describe(instruction, chip, turns) for instruction in numbers]
    pipe_of_op = np.array([op.pipe for op in ops], np.int8)

    sizes = [len(steps.instructions) for steps in program]
    op, site = np.empty((2, sum(sizes)), np.int32)
    times = np.full((3, op.size), np.nan)
    spans = np.full((2, len(program)), np.nan)
    first = 0
    for block, steps in enumerate(program):
        rows = slice(first, first + sizes[block])
        op[rows] = np.fromiter(map(numbers.__getitem__, steps.instructions), np.int32, sizes[block])
        site[rows] = steps.sites
        if played := schedule.blocks.get(block):
            spans[:, block] = played.start, played.end
            pipes = pipe_of_op[op[rows]]
            for pipe, own in enumerate(played.pipes):
                at = first + np.flatnonzero(pipes == pipe)
                for column, values in zip(times, (own.issues, own.starts, own.ends), strict=True):
                    column[at[: len(values)]] = values
        first = rows.stop
    blocks = np.arange(len(program), dtype=np.int32)
    issue, start, end = times
    cores = blocks % chip.vector_cores
    return Trace(ops, op, np.repeat(blocks, sizes), pipe_of_op[op], site, issue, start, end, cores, spans[0], spans[1])


def _hand_placed_turns(operands: dict[Instruction, Any]) -> list[int]:
    """The UB blocks of ping, of pong and so on, judged by where the copies of each GM tensor go in turn."""
    places: dict[tuple[int, bool], dict[int, int]] = defaultdict(dict)
    for copy, address in operands.items():
        if copy.kind == COPY and (footprints := copy.writes or copy.reads) and copy.buffers[0].turn is None:
            blocks, place = places[address >> WINDOW_BITS, copy.stores], footprints[0].address
            blocks[place] = blocks.get(place, 0) | copy.write_blocks | copy.read_blocks
    turns = [0] * _MAX_TURNS
    for blocks in places.values():
        if len(blocks) <= _MAX_TURNS:
            for turn, touched in enumerate(blocks.values()):
                turns[turn] |= touched
    return turns


def _turn(instruction: Instruction, hand_placed: list[int]) -> int:
    for buffer in instruction.buffers:
        if buffer.turn is not None:
            return buffer.turn
    touched = instruction.write_blocks | instruction.read_blocks
    return next((turn for turn, blocks in enumerate(hand_placed) if blocks & touched), -1)


def _describe(instruction: Instruction, chip: Chip, hand_placed: list[int]) -> Op:
    costs = cost(chip, instruction)
    return Op(
        instruction.op,
        KIND_NAMES[instruction.kind],
        int(instruction.pipe),
        int(instruction.nbytes),
        float(costs.issue_cycles),
        str(instruction.flag or ""),
        int(instruction.flag_code),
        instruction.inserted,
        instruction.estimated,
        bool(instruction.buffers or instruction.gm),
        int(sum(work.repeats for work in instruction.work)),
        int(sum(work.repeats * REPEAT_BYTES * 8 // work.bits for work in instruction.work)),
        float(costs.conflict_cycles),
        int(instruction.buffers[0].address) if instruction.buffers else -1,
        _turn(instruction, hand_placed),
    )
