"""Races on GM: between pipes, between cores, and through the scalar unit's cache.

The log of each allocation is cut into stretches of bytes that the same accesses touch. Within a stretch it is enough to
compare each access with the write before it and the write after it: if those are ordered, so are all the rest.
"""

from collections.abc import Iterator, Mapping, Sequence, Set

import numpy as np

from ascendsim.models.dtypes import Array
from ascendsim.models.footprint import Footprint
from ascendsim.models.pipes import Pipe
from ascendsim.models.program import Program
from ascendsim.sim.arena import Allocation
from ascendsim.sim.checks.gm_access import GmAccess, precedes
from ascendsim.sim.checks.handovers import Handovers
from ascendsim.sim.checks.ub_races import remedy
from ascendsim.sim.findings import Findings, line


def find_gm_races(
    logs: Mapping[Allocation, Sequence[GmAccess]],
    line_bytes: int,
    program: Program,
    polling: Set[int],
    findings: Findings,
) -> None:
    handovers = Handovers(logs.values(), program, polling, findings)
    for allocation, log in logs.items():
        _search(allocation, log, line_bytes, _Judge(allocation, program, handovers, findings))


def _search(allocation: Allocation, log: Sequence[GmAccess], line_bytes: int, judge: "_Judge") -> None:
    writes = np.array([access.instruction.stores for access in log], bool)
    if not writes.any():
        return
    starts, ends, owners = _intervals(log)
    ends = np.minimum(ends, allocation.nbytes)
    # Atomics of one kind commute, so they conflict only with accesses of another kind.
    atomics = [access.instruction.atomic for access in log]
    leaders = [writes & np.array([atomic is None for atomic in atomics])]
    for kind in sorted({atomic for atomic in atomics if atomic}):
        is_kind = np.array([atomic == kind for atomic in atomics])
        leaders += [is_kind, ~is_kind]
    for first, second, offset in _neighbours(starts, ends, owners, leaders):
        if (writes[first] or writes[second]) and not (atomics[first] and atomics[first] == atomics[second]):
            judge.same_bytes(log[first], log[second], offset)

    cached = writes & np.array([access.instruction.cached for access in log])
    if cached.any():
        starts = np.where(cached[owners], starts // line_bytes * line_bytes, starts)
        ends = np.where(cached[owners], -(-ends // line_bytes) * line_bytes, ends)
        keep = writes[owners]
        for first, second, offset in _neighbours(starts[keep], ends[keep], owners[keep], [writes, cached]):
            if cached[first] or cached[second]:
                judge.same_line(log[first], log[second], offset, line_bytes)


def _intervals(log: Sequence[GmAccess]) -> tuple[Array, Array, Array]:
    """Every run of bytes, and the position in the log of the access that it belongs to."""
    positions: dict[Footprint, list[int]] = {}
    for at, access in enumerate(log):
        positions.setdefault(access.footprint, []).append(at)
    offsets = np.array([access.offset for access in log])
    parts = []
    for footprint, owners in positions.items():
        starts, ends = (np.add.outer(offsets[owners], edge).ravel() for edge in footprint.intervals())
        parts.append((starts, ends, np.repeat(owners, starts.size // len(owners))))
    starts, ends, owned_by = map(np.concatenate, zip(*parts, strict=True))
    return starts, ends, owned_by


def _neighbours(starts: Array, ends: Array, owners: Array, leaders: list[Array]) -> Iterator[tuple[int, int, int]]:
    """Pairs of an access and the leader just before or after it on some byte, earlier one first, with that byte."""
    order = np.argsort(starts, kind="stable")
    order = order[starts[order] < ends[order]]
    starts, ends, owners = starts[order], ends[order], owners[order]
    if not (starts[1:] < np.maximum.accumulate(ends)[:-1]).any():
        return
    edges = np.union1d(starts, ends)
    firsts = np.searchsorted(edges, starts)
    counts = np.searchsorted(edges, ends) - firsts
    stretch = np.arange(counts.sum()) + np.repeat(firsts - (np.cumsum(counts) - counts), counts)
    owner = np.repeat(owners, counts)
    order = np.lexsort((owner, stretch))
    stretch, owner, rows = stretch[order], owner[order], np.arange(order.size)
    pairs = []
    for leads in leaders:
        before = np.maximum.accumulate(np.where(leads[owner], rows, -1))[:-1]
        after = np.minimum.accumulate(np.where(leads[owner], rows, rows.size)[::-1])[::-1][1:]
        for first, second in ((before, rows[1:]), (rows[:-1], after)):
            exists = (first >= 0) & (second < rows.size)
            first, second = first[exists], second[exists]
            pairs.append(np.stack([first, second])[:, (stretch[first] == stretch[second])])
    first, second = np.concatenate(pairs, axis=1)
    _, distinct = np.unique(owner[second].astype(np.int64) << 32 | owner[first], return_index=True)
    first, second = first[distinct], second[distinct]
    found = zip(owner[first].tolist(), owner[second].tolist(), edges[stretch[first]].tolist(), strict=True)
    yield from (pair for pair in found if pair[0] != pair[1])


class _Judge:
    def __init__(self, allocation: Allocation, program: Program, handovers: Handovers, findings: Findings) -> None:
        self._handovers = handovers
        self._name, self._program, self._findings = allocation.name, program, findings

    def same_bytes(self, first: GmAccess, second: GmAccess, offset: int) -> None:
        if precedes(first, first.visible_at, second, second.cached_clock or second.clock) or self._handovers.excuse(
            first, second
        ):
            return
        sites = self._sites(first, second)
        severity = "warning"
        if not precedes(first, first.index, second, second.clock):
            severity, problem = "error", "nothing orders them; "
            if first.block == second.block:
                problem += remedy(first.instruction.pipe, sites[1], second.instruction.pipe, sites[0])
            else:
                problem += "give each core its own bytes, or put SyncAll between them"
        elif not precedes(first, first.visible_at, second, second.clock):
            problem = (
                f"that write may still be in the scalar cache; call DataCacheCleanAndInvalid after {line(sites[1])}"
            )
        else:
            problem = f"the scalar cache may hold an older copy; call DataCacheCleanAndInvalid before {line(sites[0])}"
        doer = f"core {first.block}" if first.block != second.block else Pipe(first.instruction.pipe).name
        message = (
            f"{second.instruction.op} on {Pipe(second.instruction.pipe).name} {_verb(second)} byte {offset:,} of "
            f"'{self._name}', which {first.instruction.op} on {doer} {_verb(first)} at {line(sites[1])}, and {problem}"
        )
        self._findings.add("race", severity, message, sites, second.block, second.index, [frozenset(sites)])

    def same_line(self, first: GmAccess, second: GmAccess, offset: int, line_bytes: int) -> None:
        if (
            first.block == second.block
            or precedes(first, first.visible_at, second, second.clock)
            or self._handovers.excuse(first, second)
        ):
            return
        sites = self._sites(first, second)
        message = (
            f"{second.instruction.op} writes to the {line_bytes}-byte line at byte {offset - offset % line_bytes:,} of "
            f"'{self._name}', as core {first.block} does at {line(sites[1])}. The scalar cache writes back whole "
            "lines, so one core can erase the other's data; give each core its own lines, or store with DataCopyPad"
        )
        self._findings.add("race", "error", message, sites, second.block, second.index, [frozenset(sites)])

    def _sites(self, first: GmAccess, second: GmAccess) -> list[int]:
        return [self._program[access.block].sites[access.index] for access in (second, first)]


def _verb(access: GmAccess) -> str:
    return "writes" if access.instruction.stores else "reads"
