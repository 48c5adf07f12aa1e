"""The exact bytes that an instruction touches."""

import functools
import itertools
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ascendsim.models.dtypes import Array

BLOCK_BYTES = 32
REPEAT_BLOCKS = 8
REPEAT_BYTES = BLOCK_BYTES * REPEAT_BLOCKS


def ceil_div(value: int, divisor: int) -> int:
    return -(-value // divisor)


def align_up(value: int, multiple: int = BLOCK_BYTES) -> int:
    return ceil_div(value, multiple) * multiple


def ranges(firsts: Array, counts: Array) -> Array:
    """`count` consecutive numbers from each first, all in one array."""
    numbers: Array = np.arange(counts.sum()) + np.repeat(firsts - (np.cumsum(counts) - counts), counts)
    return numbers


class Footprint(NamedTuple):
    """Sorted, non-empty runs of bytes, repeated `repeats` times, each time `pitch` bytes further on."""

    address: int
    runs: tuple[tuple[int, int], ...]  # offset from the address, and length
    repeats: int = 1
    pitch: int = 0

    @classmethod
    def span(cls, address: int, nbytes: int) -> "Footprint":
        return cls(address, ((0, nbytes),))

    @classmethod
    def bursts(cls, address: int, nbytes: int, count: int, pitch: int) -> "Footprint":
        return cls(address, ((0, nbytes),), count, pitch)

    @classmethod
    def elements(cls, addresses: Array, nbytes: int) -> "Footprint":
        """Elements of `nbytes` each, at byte addresses in any order."""
        starts = np.unique(addresses).astype(np.int64)
        offsets = starts - starts[0]
        breaks = np.flatnonzero(np.diff(offsets) > nbytes)
        firsts, lasts = offsets[np.append(0, breaks + 1)], offsets[np.append(breaks, -1)]
        return cls(int(starts[0]), tuple(zip(firsts.tolist(), (lasts - firsts + nbytes).tolist(), strict=True)))

    @property
    def start(self) -> int:
        return self.address + self.runs[0][0]

    @property
    def end(self) -> int:
        offset, nbytes = self.runs[-1]
        return self.address + (self.repeats - 1) * self.pitch + offset + nbytes

    @property
    def nbytes(self) -> int:
        return self.repeats * sum(nbytes for _, nbytes in self.runs)

    @property
    def is_contiguous(self) -> bool:
        return len(self.runs) == 1 and (self.repeats == 1 or self.pitch <= self.runs[0][1])

    def intervals(self) -> tuple[Array, Array]:
        """The start and end of every run."""
        if self.is_contiguous:
            return np.array([self.start]), np.array([self.end])
        offsets, lengths = np.fromiter(itertools.chain.from_iterable(self.runs), np.int64).reshape(-1, 2).T
        starts = (self.address + self.pitch * np.arange(self.repeats))[:, None] + offsets
        return starts.ravel(), (starts + lengths).ravel()

    def lines(self, line_bytes: int) -> Sequence[int]:
        """The numbers of the cache lines that are touched, in order."""
        if self.is_contiguous:
            return range(self.start // line_bytes, ceil_div(self.end, line_bytes))
        starts, ends = self.intervals()
        firsts = starts // line_bytes
        lines: list[int] = np.unique(ranges(firsts, -(-ends // line_bytes) - firsts)).tolist()
        return lines

    def selector(self) -> slice | Array:
        """Selects these bytes from an array of bytes."""
        return slice(self.start, self.end) if self.is_contiguous else self.start + np.flatnonzero(_cover(self, 1))


def _cover(footprint: Footprint, unit: int) -> Array:
    """For each unit from the footprint's first to its last, whether it is touched."""
    starts, ends = footprint.intervals()
    first = footprint.start // unit
    size = ceil_div(footprint.end, unit) - first + 1
    edges = np.bincount(starts // unit - first, minlength=size) - np.bincount(-(-ends // unit) - first, minlength=size)
    return np.cumsum(edges[:-1]) > 0


@functools.lru_cache(maxsize=4096)
def _bitmap(footprint: Footprint, unit: int) -> int:
    first = footprint.start // unit
    if footprint.is_contiguous:
        return (1 << ceil_div(footprint.end, unit)) - (1 << first)
    return int.from_bytes(np.packbits(_cover(footprint, unit), bitorder="little").tobytes(), "little") << first


def bitmap(footprints: Iterable[Footprint], unit: int) -> int:
    """One bit for each `unit` bytes of UB, set where a footprint touches. Two bitmaps overlap if `a & b`."""
    union = 0
    for footprint in footprints:
        union = union | _bitmap(footprint, unit) if union else _bitmap(footprint, unit)
    return union
