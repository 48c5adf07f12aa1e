"""The execute pass: runs every block of a launch in a fixed order, and records its program."""

import functools
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator

import numpy as np

from ascendsim.models.chip import Chip
from ascendsim.models.dtypes import Array
from ascendsim.models.errors import NotModelledError
from ascendsim.models.instruction import Instruction
from ascendsim.models.isa.call import Modes, Plan
from ascendsim.models.program import BlockProgram
from ascendsim.models.rendezvous import Rendezvous
from ascendsim.models.tensors import REGISTERS, UB_BACKING_BYTES, UB_POSITIONS, Buffer, TPosition
from ascendsim.sim.arena import Allocation, Arena
from ascendsim.sim.checks.clocks import join_published
from ascendsim.sim.checks.flags import check_flags
from ascendsim.sim.checks.gm_access import GmAccess
from ascendsim.sim.checks.gm_races import find_gm_races
from ascendsim.sim.core import Core
from ascendsim.sim.findings import Findings, Held, Overdue, Stop
from ascendsim.sim.sites import Sites

# Runs the kernel on a core. It yields True when it is held at a cross-core wait, and False to let others go first.
BlockRunner = Callable[[Core], Iterator[bool]]
_RUNAWAY_INSTRUCTIONS = 100_000


class Machine:
    """All that the blocks of one launch share."""

    def __init__(
        self, chip: Chip, arena: Arena, sites: Sites, blocks: int, auto_sync: bool, with_values: bool, with_checks: bool
    ) -> None:
        self.chip, self.arena, self.sites = chip, arena, sites
        self.auto_sync, self.with_values, self.with_checks = auto_sync, with_values, with_checks
        self.program = [BlockProgram() for _ in range(blocks)]
        self.findings = Findings()
        self.stopped = False  # by a finding that it could not go on from
        self.running = 0  # the block
        self.overdue_site = 0  # where it was when it passed a limit
        self.printed = ""
        self.polling_sites: set[int] = set()
        self.progress = 0  # blocks finished, and copies to or from a new address
        self.plans: dict[Modes, dict[Hashable, Plan]] = defaultdict(dict)
        self.scalar_instructions: dict[Hashable, Instruction] = {}
        self.buffers: dict[Hashable, Buffer] = {}
        self.rendezvous = Rendezvous(blocks, functools.partial(join_published, blocks))
        self.gm_log: dict[Allocation, list[GmAccess]] = defaultdict(list)
        self.twin_ub = np.zeros(UB_BACKING_BYTES, np.uint8)
        self.doubts: dict[int, Array] = defaultdict(lambda: np.zeros(UB_BACKING_BYTES, np.uint8))  # by core
        self.workspace_doubts: dict[Allocation, Array] = {}
        self._ready: deque[tuple[Core, Iterator[bool]]] = deque()
        self._parked: dict[int, tuple[Core, Iterator[bool]]] = {}

    def buffer(self, address: int, nbytes: int, position: TPosition, site: int, turn: int | None = None) -> Buffer:
        if position not in UB_POSITIONS:
            raise NotModelledError(f"a buffer at TPosition::{position.name} needs a cube core, which is not modelled")
        key = address, nbytes, position, site, turn
        if key not in self.buffers:
            self.buffers[key] = Buffer(*key)
        return self.buffers[key]

    def unpark(self, blocks: Iterable[int]) -> None:
        self._ready.extend(self._parked.pop(block) for block in blocks if block in self._parked)

    def execute(self, runner: BlockRunner) -> None:
        cores = min(len(self.program), self.chip.vector_cores)
        self._ready.extend(self._start(runner, block, block) for block in range(cores))
        self.arena.is_reused = True
        with np.errstate(all="ignore"):
            while self._ready:
                core, steps = self._ready.popleft()
                self.running = core.block
                try:
                    is_held = next(steps, None)
                    if is_held:
                        self._parked[core.block] = core, steps
                    elif is_held is not None:
                        self._ready.append((core, steps))
                    elif self._finish(core) and core.block + cores < len(self.program):
                        self._ready.append(self._start(runner, core.block + cores, core.slot))
                except Overdue:
                    raise
                except Stop as stop:
                    core.settle()  # an earlier fault may explain the one that stopped the launch
                    self.stopped = not isinstance(stop, Held)
                    return

    def find_gm_races(self) -> None:
        line_bytes = self.chip.scalar.cache_line_bytes
        find_gm_races(self.gm_log, line_bytes, self.program, self.polling_sites, self.findings)

    def stored_to(self, allocation: Allocation) -> bool:
        return any(access.instruction.stores for access in self.gm_log.get(allocation, ()))

    def cut_short(self) -> None:
        """Keep only the start of a program that ran away: it may be huge, and may end in the middle of a row."""
        for steps in self.program:
            size = min(len(steps.operands), _RUNAWAY_INSTRUCTIONS // len(self.program))
            del steps.instructions[size:], steps.sites[size:], steps.operands[size:]
        self.gm_log.clear()

    def _start(self, runner: BlockRunner, block: int, slot: int) -> tuple[Core, Iterator[bool]]:
        core = Core(self, block, slot)
        if self.with_values and (block != slot or self.arena.is_reused):
            core.ub[: self.chip.ub_bytes] = core.ub[REGISTERS:] = 0
        return core, runner(core)

    def _finish(self, core: Core) -> bool:
        """False if the block hangs."""
        self.progress += 1
        if not core.settle() or (core.effects and core.effects.any_held):
            return False
        if self.with_checks:
            check_flags(core.program, core.block, self.findings)
        return True
