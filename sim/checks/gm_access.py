"""A block's accesses to GM: checked for bounds at once, and logged for the search for races at the end."""

import zlib
from collections import defaultdict
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from ascendsim.models.dtypes import Array
from ascendsim.models.footprint import Footprint, ranges
from ascendsim.models.instruction import Instruction
from ascendsim.sim.arena import Allocation
from ascendsim.sim.checks.clocks import REMOTE, Clock
from ascendsim.sim.data_cache import DataCache

if TYPE_CHECKING:
    from ascendsim.sim.machine import Machine

NEVER = 1 << 62


@dataclass(slots=True, eq=False)
class GmAccess:
    block: int
    index: int
    instruction: Instruction
    offset: int  # of the footprint, in the allocation
    footprint: Footprint
    clock: Clock
    remotes: list[Array | None]
    # The index at which others can see it. For a scalar write, that is the flush of its cache line.
    visible_at: int
    cached_clock: Clock | None = None  # for a scalar read served by the cache: the clock when the line was fetched
    digest: int | None = None  # of what a contiguous store wrote


def precedes(first: GmAccess, index: int, second: GmAccess, clock: Clock) -> bool:
    """Whether the instruction at `index` on the first access's pipe is complete when the second has this clock."""
    pipe = first.instruction.pipe
    if first.block != second.block:
        remote = second.remotes[clock[REMOTE]]
        return remote is not None and bool(index < remote[first.block, pipe])
    return index < clock[pipe] if pipe else not second.instruction.pipe or index < second.index


class GmAccesses:
    def __init__(self, machine: "Machine", block: int, remotes: list[Array | None]) -> None:
        self._machine, self._block, self._remotes, self._log = machine, block, remotes, machine.gm_log
        self._cache: DataCache[Clock] = DataCache(machine.chip)
        # By line: the scalar writes to it that are not flushed, each with all of its unflushed lines.
        self._dirty: dict[int, list[tuple[GmAccess, set[int]]]] = defaultdict(list)

    def access(
        self, instruction: Instruction, index: int, address: int, allocation: Allocation | None, clock: Clock
    ) -> None:
        footprint = instruction.gm
        assert footprint
        offset = address - allocation.address if allocation else -1
        if allocation is None or offset < 0 or offset + instruction.gm_end > allocation.nbytes:
            self._out_of_bounds(instruction, index, address, allocation)
            if allocation is None or offset < 0 or offset >= allocation.nbytes:
                return
        if address % instruction.gm_alignment:
            message = f"starts at byte {offset} of '{allocation.name}', in the middle of an element; use DataCopyPad"
            self._report("misaligned", "error", instruction, index, message)
        access = GmAccess(self._block, index, instruction, offset, footprint, clock, self._remotes, index)
        if not instruction.cached:
            self._log[allocation].append(access)
        else:
            self._log[allocation] += self._through_cache(access, footprint._replace(address=address))

    def stored(self, instruction: Instruction, allocation: Allocation, gm: Array) -> None:
        """Note what the latest access wrote: cores that all clear one place race, but cannot change the outcome."""
        log = self._log[allocation]
        if log and log[-1].instruction is instruction and log[-1].footprint.is_contiguous and not instruction.atomic:
            log[-1].digest = zlib.crc32(gm[: instruction.gm_end].data)

    def flush(self, index: int, address: int | None) -> None:
        """Write back and forget one line of the scalar cache, or all of them."""
        self._cache.invalidate(address)
        for number in list(self._dirty) if address is None else [address // self._cache.line_bytes]:
            for access, lines in self._dirty.pop(number, ()):
                lines.remove(number)
                if not lines:
                    access.visible_at = index

    def _through_cache(self, access: GmAccess, footprint: Footprint) -> list[GmAccess]:
        """A read is split by the age of the lines that serve it."""
        lines = footprint.lines(self._cache.line_bytes)
        hits = self._cache.fetch(lines, access.clock)
        if access.instruction.stores:
            access.visible_at = NEVER
            write = access, set(lines)
            for number in lines:
                self._dirty[number].append(write)
            return [access]
        older: dict[Clock, list[int]] = defaultdict(list)
        for number, clock in hits.items():
            if clock != access.clock:
                older[clock].append(number)
        parts = [access]
        for clock, numbers in older.items():
            part = access.footprint
            if len(numbers) < len(lines):
                starts, ends = footprint.intervals()
                addresses = ranges(starts, ends - starts)
                served = addresses[np.isin(addresses // self._cache.line_bytes, numbers)]
                part = Footprint.elements(served - footprint.address, 1)
            parts.append(replace(access, footprint=part, cached_clock=clock))
        return parts

    def _out_of_bounds(self, instruction: Instruction, index: int, address: int, allocation: Allocation | None) -> None:
        verb = "writes" if instruction.stores else "reads"
        if allocation is None:
            place = "a null pointer" if 0 <= address < 1 << 32 else "an address that is in no GM tensor"
            message = f"{verb} through {place}; check the SetGlobalBuffer call and the offset"
            self._report("out-of-bounds", "error", instruction, index, message)
            return
        start = address - allocation.address
        end = start + instruction.gm_end
        message = f"{verb} bytes {start:,} to {end:,} of '{allocation.name}', which has {allocation.nbytes:,}"
        if start >= 0 and end <= allocation.data.size:
            message += "; that stays in the allocator's padding, so it is safe unless the tensor is a view into another"
            self._report("out-of-bounds", "note", instruction, index, message)
        else:
            message += "; check the offset, and shorten the last tile"
            self._report("out-of-bounds", "error", instruction, index, message)

    def _report(self, kind: str, severity: str, instruction: Instruction, index: int, message: str) -> None:
        site = self._machine.program[self._block].sites[index]
        self._machine.findings.add(
            kind, severity, f"{instruction.op} {message}", [site], self._block, index, [("gm", site)]
        )
