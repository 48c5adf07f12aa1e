"""What L2 holds, and which of its lines a copy touches."""

from collections import defaultdict, deque
from typing import NamedTuple

from ascendsim.models.addresses import MAX_ALLOCATION_BYTES, WINDOW_BITS, window_address
from ascendsim.models.chip import Chip
from ascendsim.models.footprint import BLOCK_BYTES, Footprint

_ABSENT, _CLEAN, _DIRTY = 0, 1, 2
_AFTER_READ = bytes.maketrans(bytes([_ABSENT]), bytes([_CLEAN]))
_AFTER_WRITE = bytes([_DIRTY]) * 256


class Pattern(NamedTuple):
    """The lines of a copy, counted from its first. They depend only on its bursts and its offset within a line."""

    slices: tuple[tuple[int, int, int], ...]  # start, stop and step; no line is in two of them
    lines: int
    span: int
    requests: float  # that the DMA engine sends


def pattern(chip: Chip, footprint: Footprint, offset: int) -> Pattern:
    line, sector = chip.l2.line_bytes, chip.l2.sector_bytes
    nbytes, count, pitch = footprint.runs[0][1], footprint.repeats, footprint.pitch
    if count == 1 or (pitch == nbytes and not nbytes % BLOCK_BYTES):
        nbytes, count, pitch = nbytes * count, 1, 0
    # With a pitch of whole lines, the first burst stands for all.
    starts = range(offset, offset + count * pitch, pitch) if pitch % line else [offset]
    bursts = [(start // line, (start + nbytes - 1) // line + 1, 1) for start in starts]
    # A burst that straddles sectors is cut up to realign it, and once more if it is also off the blocks of UB.
    misaligned = sum(1 + bool(start % BLOCK_BYTES) for start in starts if 0 < start % sector > sector - nbytes)
    requests = sum(stop - first for first, stop, _ in bursts) + misaligned * chip.dma.misaligned_requests

    span = (offset + (count - 1) * pitch + nbytes - 1) // line + 1
    width, step = bursts[0][1], pitch // line
    if pitch - nbytes < line:
        slices = [(0, span, 1)]
    elif pitch % line:
        slices = bursts
    elif width < count:
        slices = [(column, span, step) for column in range(width)]
    else:
        slices = [(row, row + width, 1) for row in range(0, span, step)]
    lines = sum(len(range(*each)) for each in slices)
    return Pattern(tuple(slices), lines, span, requests * count / len(starts))


class L2Cache:
    """The state of every line of GM, in one byte. The lines that came first leave first."""

    def __init__(self, chip: Chip) -> None:
        self._line_bytes = chip.l2.line_bytes
        self._room = int(chip.l2.usable_mib * 2**20) // chip.l2.line_bytes
        self._windows: dict[int, bytearray] = defaultdict(bytearray)
        self._fills: deque[tuple[bytearray, int, Pattern]] = deque()
        self.has_evicted = False

    def access(self, address: int, touched: Pattern, writes: bool) -> tuple[int, int]:
        """Returns how many lines were absent, and how many dirty ones left to make room for them."""
        states = self._windows[address >> WINDOW_BITS]
        first = (address - window_address(address)) // self._line_bytes
        slices, lines, span, _ = touched
        if first < 0 or first + span > len(states):
            if first < 0 or (first + span) * self._line_bytes > MAX_ALLOCATION_BYTES:
                return lines, 0  # a stray copy, outside any tensor
            states.extend(bytes(first + span - len(states)))
        absent = 0
        for start, stop, step in slices:
            where = slice(first + start, first + stop, step)
            before = states[where]
            absent += before.count(_ABSENT)
            states[where] = before.translate(_AFTER_WRITE if writes else _AFTER_READ)
        if not absent:
            return 0, 0
        self._fills.append((states, first, touched))
        self._room -= absent
        return absent, self._evict() if self._room < 0 else 0

    def _evict(self) -> int:
        self.has_evicted, dirty = True, 0
        while self._room < 0:
            states, first, touched = self._fills.popleft()
            for start, stop, step in touched.slices:
                where = slice(first + start, first + stop, step)
                before = states[where]
                self._room += len(before) - before.count(_ABSENT)
                dirty += before.count(_DIRTY)
                states[where] = bytes(len(before))
        return dirty
