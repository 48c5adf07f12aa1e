"""The trace of a launch, in columns: one row for each instruction, block by block in program order."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ascendsim.models.chip import Chip
from ascendsim.models.dtypes import Array
from ascendsim.models.instruction import KIND_NAMES, Instruction
from ascendsim.models.program import Program
from ascendsim.models.timing.costs import cost
from ascendsim.models.timing.engine import Schedule


class Op(NamedTuple):
    """What the rows of one distinct instruction have in common."""

    name: str
    kind: str  # wait, set, copy, work, barrier, cross-set, cross-wait or cache-flush
    pipe: int
    nbytes: int
    issue_cycles: float  # of the scalar unit
    flag: str
    inserted: bool  # by auto-sync or a library routine
    estimated: bool
    buffer_address: int  # of the UB buffer that it writes, or else reads; -1 for none
    buffer_turn: int  # which of its queue's buffers that is; -1 outside a queue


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


def make_trace(program: Program, schedule: Schedule, chip: Chip) -> Trace:
    numbers: dict[Instruction, int] = {}
    for steps in program:
        numbers.update(dict.fromkeys(steps.instructions, 0))
    numbers = {instruction: number for number, instruction in enumerate(numbers)}
    ops = [_describe(instruction, chip) for instruction in numbers]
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


def _describe(instruction: Instruction, chip: Chip) -> Op:
    buffer = instruction.buffers[0] if instruction.buffers else None
    return Op(
        instruction.op,
        KIND_NAMES[instruction.kind],
        instruction.pipe,
        instruction.nbytes,
        cost(chip, instruction).issue_cycles,
        str(instruction.flag or ""),
        instruction.inserted,
        instruction.estimated,
        buffer.address if buffer else -1,
        buffer.turn if buffer and buffer.turn is not None else -1,
    )
