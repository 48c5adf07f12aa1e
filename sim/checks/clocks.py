"""Vector clocks.

A clock has one entry for each pipe of its block: instructions on that pipe with a smaller index are known to be
complete. Its last entry picks the table that says the same of other blocks, which changes only at cross-core waits.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ascendsim.models.dtypes import Array
from ascendsim.models.pipes import PIPES

Clock = tuple[int, ...]
REMOTE = len(PIPES)
START: Clock = (0,) * (len(PIPES) + 1)


def advanced(clock: Clock, pipe: int, index: int) -> Clock:
    entries = list(clock)
    entries[pipe] = index
    return tuple(entries)


class Published(NamedTuple):
    """What a cross-core set tells the other blocks."""

    block: int
    clock: Clock
    remote: Array | None  # blocks by pipes


def join_published(blocks: int, sets: Sequence[Published]) -> Published:
    table = np.zeros((blocks, len(PIPES)), np.int64)
    table[[one.block for one in sets]] = [one.clock[:REMOTE] for one in sets]
    for remote in {id(one.remote): one.remote for one in sets}.values():
        if remote is not None:
            np.maximum(table, remote, out=table)
    return Published(-1, START, table)
