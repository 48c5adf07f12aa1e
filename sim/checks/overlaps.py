"""Which of an allocation's accesses must be compared.

The allocation is cut into stretches of bytes that the same accesses touch. Within a stretch it is enough to compare
each access with the write before it and the write after it: if those are ordered, so are all the rest.
"""

from collections.abc import Sequence

import numpy as np

from ascendsim.models.dtypes import Array
from ascendsim.models.footprint import Footprint, ranges
from ascendsim.sim.checks.gm_access import GmAccess


def runs_of(log: Sequence[GmAccess], every_run: bool) -> tuple[Array, Array, Array]:
    """The starts and ends of runs of bytes, and the position in the log of the access that each belongs to.

    A strided region that overlaps no other can race only with its own repetitions, so its first run stands for it,
    unless `every_run` is asked for.
    """
    positions: dict[Footprint, list[int]] = {}
    for at, access in enumerate(log):
        positions.setdefault(access.footprint, []).append(at)
    offsets = np.array([access.offset for access in log])
    region_of = np.empty(len(log), np.int64)
    parts, regions = [], 0
    for footprint, owners in positions.items():
        distinct, inverse = np.unique(offsets[owners], return_inverse=True)
        region_of[owners] = regions + inverse
        regions += distinct.size
        starts, ends = (np.add.outer(distinct, edge) for edge in footprint.intervals())
        parts.append((starts.ravel(), ends.ravel(), np.full(distinct.size, starts.shape[1])))
    starts, ends, counts = map(np.concatenate, zip(*parts, strict=True))
    del parts
    firsts = np.cumsum(counts) - counts
    if not every_run:
        counts = np.where(np.logical_or.reduceat(_overlaps_another(starts, ends), firsts), counts, 1)
    runs = ranges(firsts[region_of], counts[region_of])
    return starts[runs], ends[runs], np.repeat(np.arange(len(log)), counts[region_of])


def _overlaps_another(starts: Array, ends: Array) -> Array:
    order = np.argsort(starts)
    joins_previous = starts[order[1:]] < np.maximum.accumulate(ends[order[:-1]])
    overlaps = np.zeros(order.size, bool)
    overlaps[order[1:][joins_previous]] = overlaps[order[:-1][joins_previous]] = True
    return overlaps


def neighbours(starts: Array, ends: Array, owners: Array, leaders: list[Array]) -> Array:
    """Pairs of an access and the leader just before or after it on some byte: rows of earlier, later and that byte."""
    keep = _overlaps_another(starts, ends) & (starts < ends)
    starts, ends, owners = starts[keep], ends[keep], owners[keep]
    edges = np.union1d(starts, ends)
    firsts = np.searchsorted(edges, starts)
    counts = np.searchsorted(edges, ends) - firsts
    stretch, owner = np.divmod(np.sort(ranges(firsts, counts) << 32 | np.repeat(owners, counts)), 1 << 32)
    rows, found = np.arange(owner.size), []
    for leads in leaders:
        before = np.maximum.accumulate(np.where(leads[owner], rows, -1))[:-1]
        after = np.minimum.accumulate(np.where(leads[owner], rows, rows.size)[::-1])[::-1][1:]
        for first, second in ((before, rows[1:]), (rows[:-1], after)):
            exists = (first >= 0) & (second < rows.size)
            first, second = first[exists], second[exists]
            is_pair = (stretch[first] == stretch[second]) & (owner[first] != owner[second])
            found.append(np.stack([first[is_pair], second[is_pair]]))
    first, second = np.concatenate(found, axis=1)
    _, distinct = np.unique(owner[second] << 32 | owner[first], return_index=True)
    return np.stack([owner[first[distinct]], owner[second[distinct]], edges[stretch[first[distinct]]]])
