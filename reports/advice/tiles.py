"""Tiles of another size: neighbours joined into one, or one cut in half. The instructions made here only get timed."""

import functools
from collections.abc import Iterable, Sequence
from dataclasses import replace

from ascendsim.models.footprint import BLOCK_BYTES, Footprint, align_up, ceil_div
from ascendsim.models.instruction import COPY, Instruction
from ascendsim.reports.advice.loop import Issued, Tile

_GOOD_ALIGNMENT = 512  # bytes; a copy that begins inside a line of GM is slower
_BY_ROW = ("reduce", "sort", "merge")  # how the cost classes of such work begin


class Resizer:
    """Makes each distinct instruction once, as the timing pass expects."""

    def __init__(self, instructions: Iterable[Instruction]) -> None:
        # Otherwise a tile is a row or a list. Several can be copied at once, but each needs its own vector calls.
        self.is_elementwise = not any(map(_works_by_row, instructions))
        self._joined = functools.cache(_joined)
        self.halves = functools.cache(_halves)

    def grouped(self, tiles: Sequence[Tile], factor: int) -> list[Tile]:
        """Up to `factor` tiles as one, wherever their first loads are neighbours in GM."""
        groups: list[Tile] = []
        members = factor
        for tile in tiles:
            if members < factor and len(self._join(groups[-1][0], tile[0])) == 1:
                groups[-1] = [self._join(*places) for places in zip(groups[-1], tile, strict=True)]
                members += 1
            else:
                groups.append(tile)
                members = 1
        return groups

    def _join(self, first: list[Issued], second: list[Issued]) -> list[Issued]:
        (a, a_operand), (b, b_operand) = first[-1], second[0]
        joined = self._joined(a, b, b_operand - a_operand if a.gm else 0) if a.gm or self.is_elementwise else None
        return [*first[:-1], (joined, a_operand), *second[1:]] if joined else first + second


def _works_by_row(instruction: Instruction) -> bool:
    reads_a_scalar = not instruction.pipe and bool(instruction.reads) and instruction.calls == 1
    return reads_a_scalar or any(work.cost.startswith(_BY_ROW) for work in instruction.work)


def _joined(a: Instruction, b: Instruction, distance: int) -> Instruction | None:
    if a.gm and a.kind != COPY:
        return None
    if a.gm and b.gm:
        nbytes, other_nbytes = a.gm.runs[0][1], b.gm.runs[0][1]
        same_pitch = a.gm.pitch == b.gm.pitch
        if distance == nbytes and a.gm.repeats == b.gm.repeats and (same_pitch or a.gm.repeats == 1):
            return replace(a, gm=Footprint.bursts(0, nbytes + other_nbytes, a.gm.repeats, a.gm.pitch))
        if distance == a.gm.repeats * a.gm.pitch and nbytes == other_nbytes and same_pitch:
            return replace(a, gm=a.gm._replace(repeats=a.gm.repeats + b.gm.repeats))
        return None
    if [work.cost for work in a.work] != [work.cost for work in b.work]:
        return None
    work = tuple(one._replace(repeats=one.repeats + other.repeats) for one, other in zip(a.work, b.work, strict=True))
    return replace(a, work=work, calls=a.calls if a.pipe else a.calls + b.calls)


def _halves(whole: Instruction) -> tuple[Instruction, Instruction, int]:
    """Two instructions for one, and how much further on in GM the second begins."""
    if not whole.gm:
        work = tuple(one._replace(repeats=ceil_div(one.repeats, 2)) for one in whole.work)
        half = replace(whole, work=work, calls=whole.calls if whole.pipe else ceil_div(whole.calls, 2))
        return half, half, 0
    gm, nbytes = whole.gm, whole.gm.runs[0][1]
    if gm.repeats > 1:
        rows = gm.repeats // 2
        parts, distance = (gm._replace(repeats=rows), gm._replace(repeats=gm.repeats - rows)), rows * gm.pitch
    elif nbytes > BLOCK_BYTES:
        distance = align_up(nbytes // 2, _GOOD_ALIGNMENT if nbytes >= 4 * _GOOD_ALIGNMENT else BLOCK_BYTES)
        parts = Footprint.span(0, distance), Footprint.span(0, nbytes - distance)
    else:
        return whole, whole, 0
    return replace(whole, gm=parts[0]), replace(whole, gm=parts[1]), distance
