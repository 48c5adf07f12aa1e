"""What an instruction costs on a chip, worked out once for each distinct instruction."""

from typing import NamedTuple

from ascendsim.models.chip import Chip
from ascendsim.models.instruction import Instruction, Work


class Cost(NamedTuple):
    issue_cycles: float  # on the scalar unit
    busy_cycles: float  # on the vector pipe


def cost(chip: Chip, instruction: Instruction) -> Cost:
    issue_cycles = chip.scalar.call_cycles[instruction.call] * instruction.calls
    return Cost(issue_cycles, sum(_work_cycles(chip, work) for work in instruction.work))


def _work_cycles(chip: Chip, work: Work) -> float:
    rates = chip.vector.repeat_cycles
    rate = rates[work.cost] if work.cost in rates else rates[f"{work.cost}_{16 if work.bits <= 16 else 32}"]
    return chip.vector.call_cycles + rate * work.repeats
