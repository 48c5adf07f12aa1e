"""The loop over tiles, found again in a recorded program, so that it can be cut up differently.

A tile is a stretch of work that repeats: the same pipes and the same GM tensors in the same order, from a load on.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Any

from ascendsim.models.addresses import WINDOW_BITS
from ascendsim.models.footprint import BLOCK_BYTES
from ascendsim.models.instruction import COPY, WORK, Instruction, barrier
from ascendsim.models.pipes import ALL, MTE2
from ascendsim.models.program import BlockProgram, Program
from ascendsim.reports.advice.dataflow import Step, as_many_flags, flag_call, ordered_by_ub_alone, synchronised, work_of

Issued = tuple[Instruction, Any]  # with its operand
Tile = list[list[Issued]]  # what is issued at each place in the loop's body

_MAX_LOADS_OF_A_TENSOR = 64  # in one tile
_MIN_SHARE = 0.8  # of all the bytes that the kernel handles


@dataclass(frozen=True)
class Loop:
    program: Program
    tiles: list[list[list[int]]]  # for each block and each of its tiles, the indices of the tile's work
    # In UB blocks:
    touched: int  # by anything at all
    scratch: int  # written by each tile before it reads them
    copied: int
    independent: bool  # no tile uses what another computed, and nor does the code after the loop

    @property
    def count(self) -> int:
        return sum(map(len, self.tiles))

    @property
    def longest(self) -> int:
        return max(range(len(self.tiles)), key=lambda block: len(self.tiles[block]))

    @property
    def buffers(self) -> int:
        """How many places in UB the tiles take turns at."""
        instructions = self.program[self.longest].instructions
        return len({instructions[tile[0]].writes[0].address for tile in self.tiles[self.longest]})

    @property
    def stalls_scalar(self) -> bool:
        """Whether the scalar unit waits for each tile's data, and so cannot issue the next tile's loads ahead."""
        block, (tile, *_) = self.program[self.longest], self.tiles[self.longest]
        return any(one.reads and not one.instruction.pipe for one in work_of(block, range(tile[0], tile[-1] + 1)))

    def ub_bytes(self, scale: float = 1, doubled: int = 0) -> float:
        """What UB must hold if the tiles are scaled, and the blocks in `doubled` are there twice."""
        growing = self.scratch.bit_count() + doubled.bit_count()
        return (growing * scale + (self.touched & ~self.scratch).bit_count()) * BLOCK_BYTES

    def all_tiles(self) -> list[Tile]:
        """In order of their first GM address."""
        tiles = [
            [[(block.instructions[at], block.operands[at])] for at in tile]
            for block, own in zip(self.program, self.tiles, strict=True)
            for tile in own
        ]
        return sorted(tiles, key=lambda tile: tile[0][0][1])

    def dealt(self, tiles: Sequence[Tile], blocks: int) -> Program:
        """A program in which the blocks take turns at these tiles, each with the longest block's own syncs."""
        blocks, call = min(blocks, len(tiles)), flag_call(self.program)
        program = [self._filled(tiles[block::blocks]) for block in range(blocks)]
        for number, (block, own) in enumerate(zip(self.program, self.tiles, strict=True)):
            rest = work_of(block, range(own[-1][-1] + 1 if own else 0, len(block.instructions)))
            if any(one.writes or one.reads for one in rest):
                tail, target = synchronised(rest, call), program[number % blocks]
                for instruction, operand in zip(
                    [barrier(ALL), *tail.instructions], [None, *tail.operands], strict=True
                ):
                    target.append(instruction, 0, operand)
        return program

    def reworked(self, change: Callable[[list[list[Step]]], list[list[Step]]]) -> Program:
        """The program with the work of each block's tiles changed, and its syncs made anew."""
        program, call = [], flag_call(self.program)
        for block, tiles in zip(self.program, self.tiles, strict=True):
            edges = [0, *(tile[0] for tile in tiles), tiles[-1][-1] + 1 if tiles else 0, len(block.sites)]
            before, *bodies, after = (work_of(block, range(*stretch)) for stretch in pairwise(edges))
            changed = change(bodies)
            steps = list(chain(before, *changed, after))
            program.append(as_many_flags(synchronised(steps, call), block, len(changed) / max(len(bodies), 1)))
        return program

    def _filled(self, tiles: Sequence[Tile]) -> BlockProgram:
        model, places = self.program[self.longest], self.tiles[self.longest][: len(tiles)]
        issued = {
            at: work
            for indices, tile in zip(places, tiles, strict=True)
            for at, work in zip(indices, tile, strict=True)
        }
        block = BlockProgram()
        for at in range(places[-1][-1] + 1):
            for instruction, operand in issued.get(at) or [(model.instructions[at], model.operands[at])]:
                block.append(instruction, model.sites[at], operand)
        return block


def find_loop(program: Program) -> Loop | None:
    """None unless one loop does most of the kernel's work, and no data passes between its tiles through GM."""
    work = [[at for at, one in enumerate(block.instructions) if _is_work(one)] for block in program]
    shapes = [[_shape(block, at) for at in indices] for block, indices in zip(program, work, strict=True)]
    body = _body(max(shapes, key=len))
    if not body or not ordered_by_ub_alone(program):
        return None
    tiles = [
        [indices[at : at + len(body)] for at in _repeats(own, body)] for indices, own in zip(work, shapes, strict=True)
    ]

    bodies: dict[tuple[Instruction, ...], int] = {}
    everything: dict[Instruction, int] = {}
    afterwards: list[Instruction] = []
    for block, indices, own in zip(program, work, tiles, strict=True):
        for tile in own:
            key = tuple(block.instructions[at] for at in tile)
            bodies[key] = bodies.get(key, 0) + 1
        for at in indices:
            everything[block.instructions[at]] = everything.get(block.instructions[at], 0) + 1
        afterwards += block.instructions[own[-1][-1] + 1 :] if own else []
    in_loop = sum(one.nbytes * count for instructions, count in bodies.items() for one in instructions)
    if in_loop < _MIN_SHARE * sum(one.nbytes * count for one, count in everything.items()):
        return None
    if not all(instructions[0].writes for instructions in bodies):
        return None

    inherited = written = copied = touched = 0
    for instructions in bodies:
        inherited |= _inherited(instructions)
        for one in instructions:
            written |= one.write_blocks
            copied |= (one.read_blocks | one.write_blocks) * (one.kind == COPY)
    for one in everything:
        touched |= one.read_blocks | one.write_blocks
    independent = not written & (inherited | _inherited(afterwards))
    return Loop(program, tiles, touched, written & ~inherited, copied, independent)


def _is_work(instruction: Instruction) -> bool:
    """As opposed to syncs, and the scalar unit's bookkeeping."""
    return instruction.kind in (COPY, WORK) and bool(instruction.pipe or instruction.buffers or instruction.gm)


def _shape(block: BlockProgram, at: int) -> tuple[int, int]:
    instruction = block.instructions[at]
    return instruction.pipe, block.operands[at] >> WINDOW_BITS if instruction.gm else 0


def _body(shapes: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """The stretch from one load of a tensor to a later one whose repeats cover the most."""
    loads: dict[tuple[int, int], list[int]] = {}
    for at, shape in enumerate(shapes):
        if shape[0] == MTE2:
            loads.setdefault(shape, []).append(at)
    best: list[tuple[int, int]] = []
    covered = 0
    for first, *later in loads.values():
        for end in later[:_MAX_LOADS_OF_A_TENSOR]:
            body = shapes[first:end]
            if best and body == best * (len(body) // len(best)):
                continue
            repeats = len(_repeats(shapes, body))
            if repeats > 1 and repeats * len(body) > covered:
                best, covered = body, repeats * len(body)
    return best


def _repeats(shapes: list[tuple[int, int]], body: list[tuple[int, int]]) -> range:
    """Where the body stands, again and again, from the first load of its tensor on."""
    first = end = shapes.index(body[0]) if body[0] in shapes else len(shapes)
    while shapes[end : end + len(body)] == body:
        end += len(body)
    return range(first, end, len(body))


def _inherited(instructions: Sequence[Instruction]) -> int:
    """The UB blocks that these instructions read before they have written them."""
    inherited = written = 0
    for instruction in instructions:
        inherited |= instruction.read_blocks & ~written
        written |= instruction.write_blocks
    return inherited
