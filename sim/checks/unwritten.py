"""Unwritten UB, followed through every instruction and reported only when it reaches GM or the scalar unit.

UB starts as zeros, and a twin of it as NaNs. An instruction that reads suspect bytes is computed on both, and whatever
differs afterwards depends on unwritten data. So no instruction needs a rule of its own for how such data spreads.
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
        """Compute an instruction that touches suspect bytes."""
        doubt = self.doubt
        reads_doubt = instruction.read_blocks & self.blocks and any(
            doubt[at.selector()].any() for at in instruction.reads
        )
        if instruction.compute and instruction.pipe == V and (reads_doubt or self.in_registers):
            self._run_both(instruction, operand)
            return
        if reads_doubt and (instruction.stores or instruction.op == READ):
            self._report(instruction, index)
        if instruction.compute:
            instruction.compute(self._ub, operand)
        # A scalar access that is not plainly a read may have written through its reference.
        self._clear(instruction.reads if instruction.pipe == S and instruction.op != READ else ())
        self._clear(instruction.writes)

    def _run_both(self, instruction: Instruction, operand: Any) -> None:
        assert instruction.compute
        ub, twin, doubt = self._ub, self._twin, self.doubt
        registers = slice(REGISTERS, None)
        for span in (registers, *(slice(at.start, at.end) for at in instruction.reads + instruction.writes)):
            np.bitwise_xor(ub[span], doubt[span], out=twin[span])
        instruction.compute(ub, operand)
        instruction.compute(twin, operand)
        for span in (registers, *(slice(at.start, at.end) for at in instruction.writes)):
            np.bitwise_xor(ub[span], twin[span], out=doubt[span])
        self.in_registers = bool(doubt[registers].any())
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
        severity, what = "warning", f"reads {suspect.size} bytes"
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
            what = f"stores to '{allocation.name}', from byte {offsets[0]} on, {offsets.size} bytes"
        buffer = instruction.buffers[0]
        message = (
            f"{instruction.op} {what} that were never written, or that were computed from such bytes, in the buffer "
            f"from {line(buffer.site)}; write all of them first, or shorten the access"
        )
        site = program.sites[index]
        self._machine.findings.add("uninitialized", severity, message, [site, buffer.site], self._block, index, [site])
