"""The checks that watch one block as its instructions are applied."""

from typing import TYPE_CHECKING, Any

from ascendsim.models.dtypes import Array
from ascendsim.models.footprint import BLOCK_BYTES, bitmap
from ascendsim.models.instruction import Instruction
from ascendsim.sim.checks.clocks import Clock
from ascendsim.sim.checks.gm_access import GmAccesses
from ascendsim.sim.checks.ub_races import UbRaces
from ascendsim.sim.checks.unwritten import Unwritten

if TYPE_CHECKING:
    from ascendsim.sim.machine import Machine


class BlockChecks:
    def __init__(self, machine: "Machine", block: int, ub: Array, remotes: list[Array | None]) -> None:
        self._findings, self._block, self._ub = machine.findings, block, ub
        self._sites = machine.program[block].sites
        self._workspace_doubts = machine.workspace_doubts
        self._races = UbRaces(machine.findings, block, machine.program[block])
        self.unwritten = Unwritten(machine, block, ub)
        self.gm = GmAccesses(machine, block, remotes)

    def run(self, instruction: Instruction, index: int, operand: Any, clock: Clock) -> None:
        """Check an instruction, and compute its values."""
        faults = instruction.faults
        if instruction.audit:
            faults += tuple(instruction.audit(self._ub, self.unwritten.doubt))
        for kind, severity, message, buffer in faults:
            site = self._sites[index]
            keys = [site, ("buffer", buffer.site)] if buffer else [site]
            self._findings.add(kind, severity, message, [site], self._block, index, keys)
        if instruction.exact:
            instruction = _made_exact(instruction, self._ub)
        if instruction.buffers:
            self._races.access(instruction, index, clock)
        unwritten = self.unwritten
        in_ub = instruction.read_blocks & unwritten.blocks or instruction.write_blocks & unwritten.blocks
        if in_ub or unwritten.in_registers or (instruction.gm and self._workspace_doubts):
            unwritten.run(instruction, index, operand)
        elif instruction.compute:
            instruction.compute(self._ub, operand)


def _made_exact(bound: Instruction, ub: Array) -> Instruction:
    assert bound.exact
    reads, writes = bound.exact(ub)
    exact = Instruction(bound.op, bound.pipe, bound.kind, compute=bound.compute, buffers=bound.buffers)
    exact.reads, exact.read_blocks = reads, bitmap(reads, BLOCK_BYTES)
    exact.writes, exact.write_blocks = writes, bitmap(writes, BLOCK_BYTES)
    return exact
