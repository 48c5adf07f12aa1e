"""Unwritten UB, followed through every instruction and reported only when it reaches GM or the scalar unit.

UB starts as zeros. An instruction that reads suspect bytes is also computed on a twin of UB, with NaNs and then with
large numbers in their place, and whatever differs afterwards depends on unwritten data. So no instruction needs a rule
of its own for how such data spreads. The workspace passes it on as UB does.
"""

from typing import TYPE_CHECKING, Any

import numpy as np

from ascendsim.models.dtypes import Array
from ascendsim.models.footprint import BLOCK_BYTES, Footprint, align_up, bitmap
from ascendsim.models.instruction import Footprints, Instruction
from ascendsim.models.pipes import S, V
from ascendsim.models.tensors import REGISTERS, Buffer
from ascendsim.sim.findings import line
from ascendsim.sim.scalar import READ

if TYPE_CHECKING:
    from ascendsim.sim.machine import Machine

_NAN_BITS = 0x7FFF  # a NaN as half, bfloat16 or (twice over) float, and a large integer
_LARGE_BYTE = np.uint8(0x5B)  # repeated, a finite number in every type; casts and comparisons take NaN for zero


class Unwritten:
    def __init__(self, machine: "Machine", block: int, ub: Array) -> None:
        self._machine, self._block, self._ub = machine, block, ub
        self._twin = machine.twin_ub
        # The twin's bytes XOR the real ones: zero wherever the data is sound.
        self.doubt = machine.doubts[block % machine.chip.vector_cores]
        self.doubt[REGISTERS:] = 0
        size = align_up(machine.chip.ub_bytes)
        self.doubt[:size].view(np.uint16)[:] = _NAN_BITS
        self.blocks = (1 << size // BLOCK_BYTES) - 1  # those with any doubt
        self.in_registers = False

    def expose(self, buffer: Buffer) -> None:
        """The kernel has a raw pointer to this buffer, and may write through it unseen."""
        end = min(buffer.end, REGISTERS)
        if 0 <= buffer.address < end:
            self._clear((Footprint.span(buffer.address, end - buffer.address),))

    def run(self, instruction: Instruction, index: int, operand: Any) -> None:
        """Compute an instruction that may touch suspect bytes."""
        reads_doubt = bool(instruction.read_blocks & self.blocks) and any(
            self.doubt[at.selector()].any() for at in instruction.reads
        )
        if reads_doubt and (instruction.stores or instruction.op == READ):
            self._report(instruction, index)
        gm_doubt = self._workspace_doubt(instruction, index, reads_doubt) if instruction.gm else None
        if instruction.compute is None:
            if instruction.gm and instruction.stores and gm_doubt is not None:
                gm_doubt[instruction.gm.selector()] = 0
        elif gm_doubt is not None or (instruction.pipe == V and (reads_doubt or self.in_registers)):
            self._run_on_twins(instruction, operand, gm_doubt)
            return
        else:
            instruction.compute(self._ub, operand)
        # A scalar access that is not plainly a read may have written through its reference.
        self._clear(instruction.reads if instruction.pipe == S and instruction.op != READ else ())
        self._clear(instruction.writes)

    def _workspace_doubt(self, instruction: Instruction, index: int, brings_doubt: bool) -> Array | None:
        """The doubt over the GM that an instruction spans, if that is in a workspace and there is or will be any."""
        machine, address = self._machine, self._machine.program[self._block].operands[index]
        allocation = machine.arena.find(address)
        if allocation is None or not allocation.is_workspace or address < allocation.address:
            return None
        if brings_doubt and allocation not in machine.workspace_doubts:
            machine.workspace_doubts[allocation] = np.zeros(allocation.data.size, np.uint8)
        doubt = machine.workspace_doubts.get(allocation, self.doubt[:0])[address - allocation.address :]
        doubt = doubt[: instruction.gm_end]
        return doubt if doubt.size == instruction.gm_end and (brings_doubt or doubt.any()) else None

    def _run_on_twins(self, instruction: Instruction, operand: Any, gm_doubt: Array | None) -> None:
        assert instruction.compute
        ub, twin, doubt = self._ub, self._twin, self.doubt
        written = [slice(REGISTERS, None), *(slice(at.start, at.end) for at in instruction.writes)]
        touched = written + [slice(at.start, at.end) for at in instruction.reads]
        gm = operand if gm_doubt is None else operand[: gm_doubt.size]
        outcomes = []
        # A copy only moves bytes, so one twin shows all of them.
        for large in (False, True) if gm_doubt is None else (False,):
            for span in touched:
                twin[span] = np.where(doubt[span], _LARGE_BYTE, ub[span]) if large else ub[span] ^ doubt[span]
            twin_gm = gm if gm_doubt is None else gm ^ gm_doubt
            instruction.compute(twin, twin_gm)
            outcomes.append([twin[span].copy() for span in written])
        instruction.compute(ub, gm)
        for span, first, last in zip(written, outcomes[0], outcomes[-1], strict=True):
            doubt[span] = np.where(first != ub[span], first, last) ^ ub[span]
        if gm_doubt is not None:
            gm_doubt[:] = gm ^ twin_gm
        self.in_registers = bool(doubt[REGISTERS:].any())
        self._recount(instruction.writes)

    def _clear(self, footprints: Footprints) -> None:
        for footprint in footprints:
            self.doubt[footprint.selector()] = 0
            if footprint.is_contiguous and not (footprint.start | footprint.end) % BLOCK_BYTES:
                self.blocks &= ~bitmap((footprint,), BLOCK_BYTES)
            else:
                self._recount((footprint,))

    def _recount(self, footprints: Footprints) -> None:
        for footprint in footprints:
            first, end = footprint.start // BLOCK_BYTES, align_up(footprint.end) // BLOCK_BYTES
            words = self.doubt[first * BLOCK_BYTES : end * BLOCK_BYTES].view(np.uint64)
            suspect = (words != 0).view(np.uint32) != 0  # four words to a block
            found = int.from_bytes(np.packbits(suspect, bitorder="little").tobytes(), "little")
            self.blocks = self.blocks & ~((1 << end) - (1 << first)) | found << first

    def _report(self, instruction: Instruction, index: int) -> None:
        program, footprint = self._machine.program[self._block], instruction.reads[0]
        suspect = np.flatnonzero(self.doubt[footprint.selector()])
        severity, what = "warning", "reads values"
        if instruction.gm:
            address = program.operands[index]
            allocation = self._machine.arena.find(address)
            if allocation is None:
                return
            burst, within = np.divmod(suspect, instruction.gm.runs[0][1])
            offsets = address - allocation.address + burst * instruction.gm.pitch + within
            offsets = offsets[offsets < allocation.nbytes]  # the padding after a tensor is nobody's data
            if not offsets.size:
                return
            severity = "note" if allocation.is_workspace else "error"
            # Not every byte of a suspect value differs from its twin's, so the ends are rounded out.
            start, end = offsets[0] // 4 * 4, align_up(offsets[-1] + 1, 4)
            what = f"stores to bytes {start:,} to {end:,} of '{allocation.name}' values"
        buffer = instruction.buffers[0]
        message = (
            f"{instruction.op} {what} that were never written, or that were computed from such values, in the buffer "
            f"from {line(buffer.site)}; write all of them first, or shorten the access"
        )
        site = program.sites[index]
        self._machine.findings.add("uninitialized", severity, message, [site, buffer.site], self._block, index, [site])
