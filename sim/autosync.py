"""The syncs that the vendor's compiler adds: V after V, and the scalar unit with any pipe in either direction.

Dependencies are judged by 32-byte block. One rule is coarser, as timings from silicon show it to be: a scalar access to
UB waits for all earlier vector work, whatever that touches.
"""

from dataclasses import dataclass

from ascendsim.models.addresses import WINDOW_BITS
from ascendsim.models.instruction import BARRIER, BARRIER_ALL, SET, WAIT, Instruction, barrier, internal_sync
from ascendsim.models.pipes import PIPES, S, V
from ascendsim.models.program import BlockProgram

_VECTOR = int(V)
_INSERTED_BARRIER = barrier(V, inserted=True)


@dataclass(slots=True)
class _Pending:
    """What one pipe has touched that another is not yet known to have waited for."""

    reads: int = 0
    writes: int = 0
    closing_flag: int | None = None  # a flag that was set after all of it

    def conflicts(self, reads: int, writes: int) -> bool:
        return bool(self.writes & reads or self.writes & writes or self.reads & writes)

    def add(self, reads: int, writes: int) -> None:
        self.reads |= reads
        self.writes |= writes
        self.closing_flag = None

    def clear(self) -> None:
        self.reads = self.writes = 0


class AutoSync:
    def __init__(self, program: BlockProgram) -> None:
        self._program = program
        self._to_scalar = [_Pending() for _ in PIPES]
        self._from_scalar = [_Pending() for _ in PIPES]
        self._unfenced = _Pending()
        self._stored: dict[int, int] = {}  # GM window, and the pipe that stored to it
        self._scalar_has_touched = False

    def before_work(self, instruction: Instruction, site: int, operand: int) -> None:
        pipe, reads, writes = instruction.pipe, instruction.read_blocks, instruction.write_blocks
        if self._scalar_has_touched and self._from_scalar[pipe].conflicts(reads, writes):
            self._insert(S, pipe, site)
        if pipe == _VECTOR:
            if self._unfenced.conflicts(reads, writes):
                self._program.append(_INSERTED_BARRIER, site)
                self._unfenced.clear()
            self._unfenced.add(reads, writes)
        elif instruction.stores:
            self._stored[operand >> WINDOW_BITS] = pipe
        self._to_scalar[pipe].add(reads, writes)

    def before_scalar(self, instruction: Instruction, site: int, operand: int) -> None:
        if instruction.gm:
            # The compiler sees GlobalTensor::GetValue, but not SetValue.
            if not instruction.stores and operand >> WINDOW_BITS in self._stored:
                self._insert(self._stored[operand >> WINDOW_BITS], S, site)
            return
        reads, writes = instruction.read_blocks, instruction.write_blocks
        self._scalar_has_touched = True
        for pipe in PIPES[1:]:
            pending = self._to_scalar[pipe]
            if pending.conflicts(reads, writes) or (pipe == V and (pending.reads or pending.writes)):
                self._insert(pipe, S, site)
            self._from_scalar[pipe].add(reads, writes)

    def observe(self, instruction: Instruction) -> None:
        """Take note of a sync that the kernel made itself."""
        kind, flag = instruction.kind, instruction.flag
        if kind == BARRIER and instruction.pipe == V:
            self._unfenced.clear()
        elif kind == BARRIER_ALL:
            for pending in (*self._to_scalar, *self._from_scalar, self._unfenced):
                pending.clear()
            self._stored.clear()
        elif flag and S in flag[:2]:
            pending = self._from_scalar[flag.target] if flag.source == S else self._to_scalar[flag.source]
            if kind == SET:
                pending.closing_flag = instruction.flag_code
            elif kind == WAIT and pending.closing_flag == instruction.flag_code:
                pending.clear()
                self._stored = {window: pipe for window, pipe in self._stored.items() if pipe != flag.source}

    def _insert(self, source: int, target: int, site: int) -> None:
        for instruction in internal_sync(source, target):
            self._program.append(instruction, site)
            self.observe(instruction)
