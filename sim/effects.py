"""Applies a block's instructions in an order that its syncs allow, and keeps the vector clocks that judge races.

That order is program order, except that work behind a wait whose flag is not yet set stays behind it.
"""

from collections import defaultdict, deque
from typing import TYPE_CHECKING, Any

import numpy as np

from ascendsim.models.addresses import WINDOW_BITS
from ascendsim.models.dtypes import Array
from ascendsim.models.instruction import (
    BARRIER,
    BARRIER_ALL,
    CACHE_FLUSH,
    CROSS_SET,
    SET,
    WAIT,
    WORKING,
    Instruction,
)
from ascendsim.models.pipes import PIPES, S
from ascendsim.sim.checks.block import BlockChecks
from ascendsim.sim.checks.clocks import REMOTE, START, Clock, Published, advanced

if TYPE_CHECKING:
    from ascendsim.sim.machine import Machine

# A copy that strays outside its tensor is made on a stand-in, if one of this size is enough.
_MAX_STAND_IN_BYTES = 1 << 26
_STRETCH = 4096  # a backlog is applied this many instructions at a time, so that the watchdog sees progress


class Effects:
    def __init__(self, machine: "Machine", block: int, ub: Array) -> None:
        self._machine, self._block, self._ub = machine, block, ub
        self._program, self._allocations = machine.program[block], machine.arena.allocations
        self._remotes: list[Array | None] = [None]
        self.checks = BlockChecks(machine, block, ub, self._remotes) if machine.with_checks else None
        self._applied = 0
        self._clocks: list[Clock] = [START] * len(PIPES)
        self._fired: dict[int, deque[Clock]] = defaultdict(deque)
        # For each pipe, an unmet wait and all behind it: indices, and what the scalar unit had learnt in between.
        self._held: list[deque[int | Clock]] = [deque() for _ in PIPES]
        self.any_held = False

    def settle(self) -> bool:
        """Apply the instructions issued so far. False if the scalar unit is held."""
        while len(self._program.instructions) - self._applied > _STRETCH:
            if not self._settle_to(self._applied + _STRETCH):
                return False
            self._machine.progress += 1
        return self._settle_to(len(self._program.instructions))

    def _settle_to(self, end: int) -> bool:
        instructions, held, apply = self._program.instructions, self._held, self._apply
        for index in range(self._applied, end):
            instruction = instructions[index]
            if self.any_held and held[instruction.pipe]:
                held[instruction.pipe].append(index)
            elif not apply(instruction, index):
                if instruction.pipe == S:
                    self._applied = index
                    return False
                held[instruction.pipe].append(index)
                self.any_held = True
            elif self.any_held and instruction.kind == SET:
                self._release()
        self._applied = end
        return True

    def _release(self) -> None:
        moved = True
        while moved:
            moved = False
            for pipe, held in enumerate(self._held):
                while held:
                    item = held[0]
                    if isinstance(item, tuple):
                        self._clocks[pipe] = tuple(map(max, self._clocks[pipe], item))
                    elif not self._apply(self._program.instructions[item], item):
                        break
                    held.popleft()
                    moved = True
        self.any_held = any(self._held)

    def _apply(self, instruction: Instruction, index: int) -> bool:
        kind, pipe, clocks = instruction.kind, instruction.pipe, self._clocks
        if kind == WAIT:
            sets = self._fired[instruction.flag_code]
            if not sets:
                return False
            if pipe:
                clocks[pipe] = tuple(map(max, clocks[pipe], sets.popleft()))
            else:
                self._scalar_learns(sets.popleft())
        elif kind == SET:
            self._fired[instruction.flag_code].append(advanced(clocks[pipe], pipe, index))
        elif kind in WORKING:
            self._work(instruction, index)
        elif kind == BARRIER:
            clocks[pipe] = advanced(clocks[pipe], pipe, index)
        elif kind == BARRIER_ALL:
            if self.any_held:
                return False
            self._scalar_learns((index,) * len(PIPES) + (0,))
        elif kind == CACHE_FLUSH:
            if self.checks:
                self.checks.gm.flush(index, None if instruction.flag_code else self._program.operands[index])
        elif kind == CROSS_SET:
            # The scalar unit has made its own accesses by the time that it issues the set.
            clock = advanced(advanced(clocks[pipe], pipe, index), S, index)
            published = Published(self._block, clock, self._remotes[clock[REMOTE]])
            self._machine.unpark(self._machine.rendezvous.arrive(self._block, instruction, published))
        else:
            return self._cross_wait(self._machine.rendezvous.released(self._block, instruction))
        return True

    def _cross_wait(self, released: deque[Published]) -> bool:
        if not released:
            return False
        known, news = self._remotes[-1], released.popleft().remote
        assert news is not None
        self._remotes.append(news if known is None or (news >= known).all() else np.maximum(known, news))
        self._scalar_learns((*news[self._block].tolist(), len(self._remotes) - 1))
        return True

    def _scalar_learns(self, clock: Clock) -> None:
        """What the scalar unit has waited for also precedes all that it issues from now on."""
        for pipe, held in enumerate(self._held):
            if held:
                held.append(clock)
            else:
                self._clocks[pipe] = tuple(map(max, self._clocks[pipe], clock))

    def _work(self, instruction: Instruction, index: int) -> None:
        operand, checks = self._program.operands[index], self.checks
        if not instruction.gm:
            self._compute(instruction, index, operand)
            return
        allocation = self._allocations.get(operand >> WINDOW_BITS)
        offset = operand - allocation.address if allocation else -1
        if checks:
            checks.gm.access(instruction, index, operand, allocation, self._clocks[instruction.pipe])
        if allocation is None or not 0 <= offset <= allocation.data.size - instruction.gm_end:
            self._stray(instruction, index, allocation.data if allocation else self._ub[:0], offset)
            return
        gm = allocation.data[offset:]
        self._compute(instruction, index, gm)
        if checks and instruction.stores:
            checks.gm.stored(instruction, allocation, gm)

    def _compute(self, instruction: Instruction, index: int, operand: Any) -> None:
        if self.checks:
            self.checks.run(instruction, index, operand, self._clocks[instruction.pipe])
        elif instruction.compute:
            instruction.compute(self._ub, operand)

    def _stray(self, instruction: Instruction, index: int, data: Array, offset: int) -> None:
        """Make the part of an access that lies inside its allocation. The rest reads as zeros and writes nothing."""
        if instruction.gm_end > _MAX_STAND_IN_BYTES:
            return
        stand_in = np.zeros(instruction.gm_end, np.uint8)
        inside = data[max(offset, 0) : max(offset + stand_in.size, 0)]
        window = stand_in[max(-offset, 0) :][: inside.size]
        window[:] = inside
        self._compute(instruction, index, stand_in)
        if instruction.stores:
            inside[:] = window
