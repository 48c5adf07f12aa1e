"""A block's syncs, made anew from what its instructions read and write."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise, takewhile
from typing import Any, NamedTuple

from ascendsim.models.addresses import WINDOW_BITS
from ascendsim.models.footprint import BLOCK_BYTES
from ascendsim.models.instruction import (
    COPY,
    CROSS_SET,
    CROSS_WAIT,
    SET,
    WAIT,
    WORK,
    Instruction,
    barrier,
    flag_pair,
    scalar_call,
)
from ascendsim.models.pipes import MTE2, PIPES, Flag, S, V
from ascendsim.models.program import BlockProgram, Program
from ascendsim.models.tensors import REGISTERS

_UNRECORDED = 1 << REGISTERS // BLOCK_BYTES  # a UB block that stands for accesses that the program does not list


class Step(NamedTuple):
    """An instruction, with the UB blocks that it would touch: a what-if may move them to another buffer."""

    instruction: Instruction
    operand: Any
    reads: int
    writes: int


def work_of(block: BlockProgram, indices: Iterable[int]) -> list[Step]:
    """These instructions, less the syncs among them."""
    steps = []
    for at in indices:
        one, operand = block.instructions[at], block.operands[at]
        if one.op == "GetTilingData":  # a load, and then a scalar read of it
            steps.append(Step(one, operand, 0, _UNRECORDED))
        elif one.kind in (COPY, WORK):
            steps.append(Step(one, operand, one.read_blocks, one.write_blocks))
        elif one.kind == WAIT and one.flag and one.flag[:2] == (V, S):  # perhaps for a result register
            steps.append(Step(scalar_call("ReadRegister", "flag", 0), None, _UNRECORDED, 0))
    return steps


def distinct(program: Program) -> list[Instruction]:
    return list(dict.fromkeys(instruction for block in program for instruction in dict.fromkeys(block.instructions)))


def gm_accesses(program: Program) -> Iterator[tuple[int, Instruction, int]]:
    """The block, instruction and address of each."""
    for number, block in enumerate(program):
        for instruction, address in zip(block.instructions, block.operands, strict=True):
            if instruction.gm:
                yield number, instruction, address


def flag_call(program: Program) -> str:
    """The kind of call that the kernel makes its flags with, so that new ones cost what its own do."""
    calls = Counter(one.call for one in distinct(program) if one.kind == SET and not one.inserted)
    return calls.most_common(1)[0][0] if calls else "flag"


def meets_other_cores(program: Program) -> bool:
    return any(instruction.kind in (CROSS_SET, CROSS_WAIT) for instruction in distinct(program))


def uses_raw_pointers(program: Program) -> bool:
    """Their accesses are not recorded, so nobody can tell which syncs they need."""
    return any(instruction.op == "GetPhyAddr" for instruction in distinct(program))


def ordered_by_ub_alone(program: Program) -> bool:
    """Whether no data passes through GM: a tensor that is both read and written is only updated in place."""
    if meets_other_cores(program) or uses_raw_pointers(program):
        return False
    windows: dict[int, list[tuple[int, int, bool, int]]] = defaultdict(list)
    for number, instruction, address in gm_accesses(program):
        windows[address >> WINDOW_BITS].append((address, instruction.gm_end, instruction.stores, number))
    for accesses in windows.values():
        if len({stores for _, _, stores, _ in accesses}) == 1:
            continue
        reached, loaded = 0, None
        for address, nbytes, stores, number in sorted(accesses, key=lambda access: access[0]):
            if address < reached and not (stores and loaded == (address, number)):
                return False
            reached, loaded = max(reached, address + nbytes), None if stores else (address, number)
    return True


def synchronised(steps: Sequence[Step], call: str) -> BlockProgram:
    """The steps, with a flag or barrier wherever one depends on an earlier one that is not yet known to be complete."""
    # known[p][q] is the last step of pipe q that is known to be complete before pipe p's next step starts.
    known = [[-1] * len(PIPES) for _ in PIPES]
    known_at: list[list[int]] = []
    touched: list[dict[tuple[int, int], int]] = [{} for _ in PIPES]  # the last step with each footprint, oldest first
    loads: dict[int, int] = {}
    before: dict[int, list[Instruction]] = defaultdict(list)
    after: dict[int, list[Instruction]] = defaultdict(list)
    last = [-1] * len(PIPES)

    for at, (instruction, operand, reads, writes) in enumerate(steps):
        pipe = instruction.pipe
        needed = [_last_conflict(touched[other], known[pipe][other], reads, writes) for other in PIPES]
        if instruction.stores and operand in loads:  # an update in place
            needed.append(loads[operand])
        if pipe == S and (reads or writes):  # as auto-sync has it, whatever the vector unit is working on
            needed.append(last[V])
        for source in sorted(needed, reverse=True):
            other = steps[source].instruction.pipe
            if source <= known[pipe][other] or pipe == other == S:
                continue
            if other == pipe:
                before[at].append(barrier(PIPES[pipe]))
                source = last[pipe]
            else:
                sets, waits = flag_pair(Flag(PIPES[other], PIPES[pipe], 0), call)
                after[source].append(sets)
                before[at].append(waits)
            for learner in PIPES if pipe == S else (pipe,):  # the scalar unit issues all that follows
                known[learner] = list(map(max, known[learner], known_at[source]))
                known[learner][other] = max(known[learner][other], source)
        known_at.append(known[pipe])
        last[pipe] = at
        if reads or writes:
            touched[pipe].pop((reads, writes), None)
            touched[pipe][reads, writes] = at
        if instruction.gm and not instruction.stores:
            loads[operand] = at

    block = BlockProgram()
    for at, (instruction, operand, _, _) in enumerate(steps):
        for one in (*before.get(at, ()), instruction, *after.get(at, ())):
            block.append(one, 0, operand)
    return block


def as_many_flags(block: BlockProgram, model: BlockProgram, scale: float) -> BlockProgram:
    """The block with each flag repeated, so that it has `scale` times the model's flags of that event.

    Queues spend a flag on each tensor where one would do for all, and a kernel keeps them when it gains buffers.
    """

    def sets(of: BlockProgram) -> Counter[str]:
        return Counter(one.flag.event for one in of.instructions if one.flag and one.kind == SET)

    theirs = sets(model)
    copies = {event: max(round(theirs[event] * scale / count), 1) for event, count in sets(block).items()}
    padded = BlockProgram()
    for instruction, operand in zip(block.instructions, block.operands, strict=True):
        for _ in range(copies[instruction.flag.event] if instruction.flag else 1):
            padded.append(instruction, 0, operand)
    return padded


def loads_ahead(bodies: list[list[Step]]) -> list[list[Step]]:
    """Each tile's loads, moved before the compute of the tile before it, unless that uses their UB blocks."""
    moved = [list(body) for body in bodies]
    for earlier, body in pairwise(moved):
        loads = list(takewhile(lambda one: one.instruction.pipe == MTE2, body))
        at = len(list(takewhile(lambda one: one.instruction.pipe == MTE2, earlier)))
        if not any(load.writes & (one.reads | one.writes) for load in loads for one in earlier[at:]):
            earlier[at:at] = loads
            del body[: len(loads)]
    return moved


def _last_conflict(touched: dict[tuple[int, int], int], complete_to: int, reads: int, writes: int) -> int:
    for (their_reads, their_writes), at in reversed(touched.items()):
        if at <= complete_to:
            break
        if their_writes & reads or their_writes & writes or their_reads & writes:
            return at
    return -1
