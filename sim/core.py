"""One block as it executes. Both front ends make their calls here, and they become its program."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ascendsim.models.addresses import WINDOW_BITS
from ascendsim.models.dtypes import Array
from ascendsim.models.instruction import CACHE_FLUSH, COPY, CROSS_WAIT, WORKING, Instruction
from ascendsim.models.isa.call import Modes, Plan, lower
from ascendsim.models.isa.table import Form
from ascendsim.models.tensors import Buffer
from ascendsim.sim.arena import ValuesNeeded
from ascendsim.sim.autosync import AutoSync
from ascendsim.sim.effects import Effects
from ascendsim.sim.findings import Held, Stop, line
from ascendsim.sim.queues import TPipe
from ascendsim.sim.scalar import ScalarUnit, Touch

if TYPE_CHECKING:
    from ascendsim.sim.machine import Machine

_MAX_PLANS = 200_000


class Core:
    def __init__(self, machine: "Machine", block: int, slot: int) -> None:
        self.machine, self.block, self.slot = machine, block, slot
        self.ub: Array = machine.arena.ub[slot]
        self.program = machine.program[block]
        self.effects = Effects(machine, block, self.ub) if machine.with_values else None
        self.freed: dict[Buffer, int] = {}  # queue buffers that the kernel does not hold, and where it freed them
        self.tpipe = TPipe(self)
        self.at_cross_wait = False
        self._last_address = 0
        self._auto_sync = AutoSync(self.program) if machine.auto_sync else None
        self._scalar = ScalarUnit(machine)
        self.set_modes(Modes())

    def set_modes(self, modes: Modes) -> None:
        self.modes = modes
        self._plans = self.machine.plans[modes]

    def perform(self, form: Form, inputs: tuple[Any, ...], operand: Any, site: int) -> Plan:
        """Issue a call of the instruction table."""
        plan = self._plans.get((form, inputs))
        if plan is None:
            if len(self._plans) >= _MAX_PLANS:
                self._plans.clear()
            plan = self._plans[form, inputs] = lower(form, inputs, self.modes, self.machine.chip)
        for instruction in plan.steps:
            self.issue(instruction, site, operand)
        if plan.modes:
            self.set_modes(plan.modes)
        return plan

    def issue(self, instruction: Instruction, site: int, operand: Any = None) -> None:
        kind, auto_sync, program = instruction.kind, self._auto_sync, self.program
        if kind in WORKING:
            if auto_sync:
                if instruction.pipe:
                    auto_sync.before_work(instruction, site, operand)
                elif instruction.buffers or instruction.gm:
                    auto_sync.before_scalar(instruction, site, operand)
            if kind == COPY and operand != self._last_address:
                self._last_address = operand
                self.machine.progress += 1
            if self.effects:
                if not self.freed.keys().isdisjoint(instruction.buffers):
                    self._used_after_free(instruction, site)
            elif instruction.stores and kind == COPY:
                self.machine.arena.stale.add(operand >> WINDOW_BITS)
        elif kind == CROSS_WAIT:
            self.at_cross_wait = True
        elif kind == CACHE_FLUSH:
            self._scalar.cache.invalidate(None if instruction.flag_code else operand)
        elif auto_sync:
            auto_sync.observe(instruction)
        program.instructions.append(instruction)
        program.sites.append(site)
        program.operands.append(operand)

    def touch(self, touches: Sequence[Touch]) -> None:
        """Issue the scalar unit's reads and writes since the last call of another kind."""
        for instruction, site, operand in self._scalar.lower(touches):
            self.issue(instruction, site, operand)

    def settle(self) -> bool:
        """Apply all that has been issued. False if the scalar unit is held at a wait."""
        self.at_cross_wait = False
        return self.effects.settle() if self.effects else True

    def settled_ub(self) -> Array:
        """UB as the scalar unit would see it now."""
        if not self.effects:
            raise ValuesNeeded
        if not self.settle():
            raise Held
        return self.ub

    def report(self, kind: str, severity: str, message: str, *sites: int) -> None:
        self.machine.findings.add(kind, severity, message, sites, self.block)

    def stop(self, kind: str, message: str, *sites: int) -> Stop:
        self.report(kind, "error", message, *sites)
        return Stop()

    def _used_after_free(self, instruction: Instruction, site: int) -> None:
        freed_at = next(self.freed[buffer] for buffer in instruction.buffers if buffer in self.freed)
        if self.machine.with_checks:
            message = f"{instruction.op} uses a tensor that was freed at {line(freed_at)}; free it after its last use"
            self.report("queue-misuse", "error", message, site, freed_at)
