"""What a launch executed: each block's instructions in program order. The timing pass replays it."""

from dataclasses import dataclass, field
from typing import Any

from ascendsim.models.instruction import Instruction


@dataclass(slots=True, eq=False)
class BlockProgram:
    """Parallel columns. An instruction's position in them is its *index*."""

    instructions: list[Instruction] = field(default_factory=list)
    sites: list[int] = field(default_factory=list)
    operands: list[Any] = field(default_factory=list)

    def append(self, instruction: Instruction, site: int, operand: Any = None) -> None:
        self.instructions.append(instruction)
        self.sites.append(site)
        self.operands.append(operand)


Program = list[BlockProgram]
