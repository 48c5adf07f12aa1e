"""Races on GM: between pipes, between cores, and through the scalar unit's cache."""

from collections.abc import Iterator, Mapping, Sequence, Set

import numpy as np

from ascendsim.models.dtypes import Array
from ascendsim.models.pipes import Pipe
from ascendsim.models.program import Program
from ascendsim.sim.arena import Allocation
from ascendsim.sim.checks.clocks import REMOTE
from ascendsim.sim.checks.gm_access import GmAccess, precedes
from ascendsim.sim.checks.handovers import Handovers
from ascendsim.sim.checks.overlaps import neighbours, runs_of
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
    cached = writes & np.array([access.instruction.cached for access in log])
    starts, ends, owners = runs_of(log, every_run=cached.any())
    ends = np.minimum(ends, allocation.nbytes)
    # Atomics of one kind commute, so they conflict only with accesses of another kind.
    atomics = np.array([access.instruction.atomic or "" for access in log])
    leaders = [writes & (atomics == "")]
    for kind in np.unique(atomics[atomics != ""]):
        leaders += [atomics == kind, atomics != kind]
    pairs = first, second, _ = neighbours(starts, ends, owners, leaders)
    conflict = (writes[first] | writes[second]) & ((atomics[first] == "") | (atomics[first] != atomics[second]))
    for earlier, later, offset in _not_parted_by_sync(log, pairs[:, conflict]):
        judge.same_bytes(earlier, later, offset)

    if cached.any():
        starts = np.where(cached[owners], starts // line_bytes * line_bytes, starts)
        ends = np.where(cached[owners], -(-ends // line_bytes) * line_bytes, ends)
        keep = writes[owners]
        pairs = first, second, _ = neighbours(starts[keep], ends[keep], owners[keep], [writes, cached])
        for earlier, later, offset in _not_parted_by_sync(log, pairs[:, cached[first] | cached[second]]):
            judge.same_line(earlier, later, offset, line_bytes)


def _not_parted_by_sync(log: Sequence[GmAccess], pairs: Array) -> Iterator[tuple[GmAccess, GmAccess, int]]:
    """Cores that exchange data make millions of pairs, so those that a cross-core sync orders are dropped in bulk."""
    if pairs.shape[1] > len(log):
        known = [access.remotes[(access.cached_clock or access.clock)[REMOTE]] for access in log]
        if tables := {id(table): table for table in known if table is not None}:
            numbers = {key: number for number, key in enumerate(tables)}
            table = np.array([numbers.get(id(one), -1) for one in known])[pairs[1]]
            positions = np.array([(one.block, one.instruction.pipe, one.visible_at) for one in log])
            block, pipe, visible_at = positions[pairs[0]].T
            pairs = pairs[:, (table < 0) | (visible_at >= np.stack(list(tables.values()))[table, block, pipe])]
    return ((log[first], log[second], offset) for first, second, offset in zip(*pairs.tolist(), strict=True))


class _Judge:
    def __init__(self, allocation: Allocation, program: Program, handovers: Handovers, findings: Findings) -> None:
        self._handovers = handovers
        self._reported: set[frozenset[int]] = set()  # pairs of sites that race on the very same bytes
        self._name, self._program, self._findings = allocation.name, program, findings

    def same_bytes(self, first: GmAccess, second: GmAccess, offset: int) -> None:
        is_ordered = precedes(first, first.visible_at, second, second.cached_clock or second.clock)
        if is_ordered or self._handovers.excuse(first, second):
            return
        self._reported.add(frozenset(self._sites(first, second)))
        sites = self._sites(first, second)
        severity = "warning"
        if not precedes(first, first.index, second, second.clock):
            is_same = _write_the_same(first, second)
            severity = "warning" if is_same else "error"
            problem = "nothing orders them" + ", though they write the same values" * is_same + "; "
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
        self._add(severity, message, first, second)

    def same_line(self, first: GmAccess, second: GmAccess, offset: int, line_bytes: int) -> None:
        one_core = first.block == second.block
        if (one_core and first.instruction.pipe == second.instruction.pipe) or _write_the_same(first, second):
            return
        if precedes(first, first.visible_at, second, second.clock) or self._handovers.excuse(first, second):
            return
        sites = self._sites(first, second)
        if one_core and frozenset(sites) in self._reported:
            return
        doer = first.instruction.op if one_core else f"core {first.block}"
        repair = "store all of it with DataCopyPad" if one_core else "give each core its own lines, or use DataCopyPad"
        message = (
            f"{second.instruction.op} writes to the {line_bytes}-byte line at byte {offset - offset % line_bytes:,} of "
            f"'{self._name}', as {doer} does at {line(sites[1])}. The scalar cache writes back whole lines, so one "
            f"write can erase the other; {repair}"
        )
        self._add("warning" if one_core else "error", message, first, second)

    def _add(self, severity: str, message: str, first: GmAccess, second: GmAccess) -> None:
        sites = self._sites(first, second)
        # Between cores and within one, the same two lines need different repairs.
        key = frozenset(sites), first.block == second.block
        self._findings.add("race", severity, message, sites, second.block, second.index, [key])

    def _sites(self, first: GmAccess, second: GmAccess) -> list[int]:
        return [self._program[access.block].sites[access.index] for access in (second, first)]


def _write_the_same(first: GmAccess, second: GmAccess) -> bool:
    return first.digest is not None and (first.digest, first.offset) == (second.digest, second.offset)


def _verb(access: GmAccess) -> str:
    return "writes" if access.instruction.stores else "reads"
