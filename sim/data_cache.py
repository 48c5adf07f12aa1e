"""Which lines of GM a core's scalar cache holds. The oldest leave first."""

import itertools
from collections import OrderedDict
from collections.abc import Sequence
from typing import Generic, TypeVar

from ascendsim.models.chip import Chip

T = TypeVar("T")


class DataCache(Generic[T]):
    """Each line keeps a stamp from when it was fetched."""

    def __init__(self, chip: Chip) -> None:
        self.line_bytes = chip.scalar.cache_line_bytes
        self._capacity = max(chip.scalar.cache_bytes // self.line_bytes, 1)
        self.lines: OrderedDict[int, T] = OrderedDict()

    def fetch(self, numbers: Sequence[int], stamp: T) -> dict[int, T]:
        """Returns the lines that were there already."""
        lines = self.lines
        hits = {number: lines[number] for number in numbers if number in lines}
        misses = (number for number in reversed(numbers) if number not in hits)
        lines.update(dict.fromkeys(reversed(list(itertools.islice(misses, self._capacity))), stamp))
        while len(lines) > self._capacity:
            lines.popitem(last=False)
        return hits

    def invalidate(self, address: int | None) -> None:
        """One line, or all of them."""
        if address is None:
            self.lines.clear()
        else:
            self.lines.pop(address // self.line_bytes, None)
