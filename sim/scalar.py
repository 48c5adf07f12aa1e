"""GetValue and SetValue. The front ends make the accesses themselves and list them; a whole loop is one instruction."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ascendsim.models.footprint import Footprint, ceil_div
from ascendsim.models.instruction import COPY, WORK, Instruction, barrier, internal_sync, scalar_call
from ascendsim.models.isa.call import Call, Modes
from ascendsim.models.isa.operands import Operand
from ascendsim.models.pipes import ALL, MTE2, S
from ascendsim.models.tensors import Buffer, LocalTensor
from ascendsim.sim.data_cache import DataCache

if TYPE_CHECKING:
    from ascendsim.sim.core import Core
    from ascendsim.sim.machine import Machine

# LocalTensor::operator() gives a reference, which may be read or written.
READ, WRITE, REFERENCE = "GetValue", "SetValue", "operator()"
_UNCACHED_READ, _UNCACHED_WRITE = "ReadGmByPassDCache", "WriteGmByPassDCache"


class Touch(NamedTuple):
    """The accesses made by one call site, in order."""

    site: int
    op: str
    buffer: Buffer | None  # None for GM
    element_bytes: int
    addresses: Sequence[int]


class ScalarUnit:
    def __init__(self, machine: "Machine") -> None:
        self._chip, self._known = machine.chip, machine.scalar_instructions
        self._polling_sites = machine.polling_sites
        self.cache: DataCache[None] = DataCache(machine.chip)

    def lower(self, touches: Sequence[Touch]) -> Iterator[tuple[Instruction, int, int | None]]:
        """Each touch's instruction, site and operand."""
        for touch in _in_effect_order(touches) if len(touches) > 1 else touches:
            footprint, count = _footprint(touch), len(touch.addresses)
            operand = None
            if touch.op == _UNCACHED_READ:  # its purpose is to see other cores' writes, even if it sees one at once
                self._polling_sites.add(touch.site)
            if touch.buffer is None:
                if touch.op not in (_UNCACHED_READ, _UNCACHED_WRITE) and (misses := self._misses(footprint)):
                    yield scalar_call("DataCacheMiss", "gm_miss", misses), touch.site, None
                operand, footprint = footprint.address, footprint._replace(address=0)
            key = touch.op, touch.buffer, footprint, count
            if key not in self._known:
                self._known[key] = self._instruction(touch, footprint)
            yield self._known[key], touch.site, operand

    def _instruction(self, touch: Touch, footprint: Footprint) -> Instruction:
        count, writes = len(touch.addresses), touch.op in (WRITE, _UNCACHED_WRITE)
        if touch.buffer is None:
            cached = touch.op not in (_UNCACHED_READ, _UNCACHED_WRITE)
            cost = "gm_hit" if cached else "gm_miss"
            return Instruction(touch.op, int(S), WORK, cost, count, gm=footprint, stores=writes, cached=cached)
        instruction = Instruction(touch.op, int(S), WORK, "ub_write" if writes else "ub_read", count)
        tensor = LocalTensor(touch.buffer, footprint.address, np.dtype(np.uint8))
        operands = [Operand.of(tensor, (footprint,), alignment=1)]
        Call(touch.op, Modes(), self._chip).emit(instruction, () if writes else operands, operands if writes else ())
        return instruction

    def _misses(self, footprint: Footprint) -> int:
        lines = footprint.lines(self.cache.line_bytes)
        return len(lines) - len(self.cache.fetch(lines, None))


def _footprint(touch: Touch) -> Footprint:
    addresses, size = touch.addresses, touch.element_bytes
    first, count = addresses[0], len(addresses)
    step = addresses[1] - first if count > 1 else size
    if step >= size and (type(addresses) is range or addresses == list(range(first, first + step * count, step))):
        return Footprint.span(first, size * count) if step == size else Footprint.bursts(first, size, count, step)
    return Footprint.elements(np.array(addresses), size)


def _in_effect_order(touches: Sequence[Touch]) -> list[Touch]:
    """A loop may read what an earlier pass wrote, so reads go after the writes to their buffer.

    An update in place is the exception: it reads each element just before writing it.
    """
    first_writes = {touch.buffer: touch for touch in reversed(touches) if touch.op != READ}

    def is_deferred(touch: Touch) -> bool:
        write = first_writes.get(touch.buffer)
        return touch.op == READ and write is not None and write.addresses != touch.addresses

    return sorted(touches, key=is_deferred)


def read_tiling(core: "Core", address: int, nbytes: int, site: int) -> None:
    """GET_TILING_DATA: a copy to the start of UB, a wait for it, a scalar copy to the stack, and a full barrier."""
    load = Instruction("GetTilingData", int(MTE2), COPY, gm=Footprint.span(0, nbytes))
    core.issue(load, site, address)
    words = scalar_call("GetTilingData", "flag", ceil_div(nbytes, 8))
    for instruction in (*internal_sync(MTE2, S), words, barrier(ALL, inserted=True)):
        core.issue(instruction, site)
