"""UB bank conflicts, from the addresses and strides of a vector instruction's operands.

UB has 48 banks in 16 groups. Consecutive 32-byte blocks go to consecutive groups, and each 64 KiB has its own bank in
every group. In one cycle a group serves one read and one write, and a bank serves one or the other.
"""

import functools
from collections import Counter

from ascendsim.models.chip import UbBanks
from ascendsim.models.footprint import BLOCK_BYTES, REPEAT_BLOCKS
from ascendsim.models.instruction import Walk


def access_cycles(ub: UbBanks, walks: tuple[Walk, ...], repeats: int) -> float:
    """The cycles that the banks need for the average repeat."""
    # Rows matter only where operands share blocks, so a loop that slides along its buffers needs one answer.
    row_bytes = ub.groups * BLOCK_BYTES
    rows = sorted({walk.address // row_bytes for walk in walks})
    placed = tuple((*divmod(walk.address, row_bytes), *walk[1:]) for walk in walks)
    shape = tuple((row // ub.rows, rows.index(row), *rest) for row, *rest in placed)
    return _average(ub, shape, min(repeats, ub.groups))  # the pattern recurs


@functools.lru_cache(maxsize=4096)
def _average(ub: UbBanks, shape: tuple[tuple[int, ...], ...], repeats: int) -> float:
    def blocks(repeat: int, written: bool) -> set[tuple[int, int, int]]:
        return {
            (bank, row, offset // BLOCK_BYTES + repeat * repeat_stride + block * block_stride)
            for bank, row, offset, block_stride, repeat_stride, writes in shape
            if writes == written
            for block in range(_width(block_stride, repeat_stride))
        }

    def banks(repeat: int, written: bool) -> set[tuple[int, int]]:
        return {(bank, block % ub.groups) for bank, _, block in blocks(repeat, written)}

    def fullest_group(repeat: int, written: bool) -> int:
        return max(Counter(block % ub.groups for *_, block in blocks(repeat, written)).values(), default=1)

    total = 0.0
    for repeat in range(repeats):
        # A repeat's result is written while the next one's sources are read, so operands that line up never clash.
        clashes = bool(banks(repeat, False) & banks(repeat - 1, True))
        total += max(fullest_group(repeat, False), fullest_group(repeat, True), 1 + ub.read_write_cycles * clashes)
    return total / repeats


def _width(block_stride: int, repeat_stride: int) -> int:
    """Blocks in a repeat. A packed operand of a narrower type, as in a cast, has fewer than eight."""
    return repeat_stride if block_stride == 1 and 0 < repeat_stride < REPEAT_BLOCKS else REPEAT_BLOCKS
