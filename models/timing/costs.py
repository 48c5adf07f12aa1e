"""What an instruction costs on a chip, worked out once for each distinct instruction."""

from typing import NamedTuple

from ascendsim.models.chip import Chip
from ascendsim.models.instruction import WAIT, Instruction, Work
from ascendsim.models.pipes import V
from ascendsim.models.timing.banks import access_cycles


class Cost(NamedTuple):
    issue_cycles: float  # on the scalar unit
    busy_cycles: float = 0  # until the vector pipe can start another; for a wait, what it adds to the next one
    latency_cycles: float = 0  # from then until the result is there
    conflict_cycles: float = 0  # the part of `busy_cycles` that is lost to bank conflicts


def cost(chip: Chip, instruction: Instruction) -> Cost:
    vector = chip.vector
    issue_cycles = chip.scalar.call_cycles[instruction.call] * instruction.calls
    if instruction.kind == WAIT and instruction.pipe == V and instruction.call == "queue":
        return Cost(issue_cycles, vector.restart_cycles)

    busy = latency = conflicts = 0.0
    for work in instruction.work:
        rate = _rate(chip, work)
        cycles = rate * work.repeats
        if vector.bank_conflicts and work.walks and work.repeats:
            lost = max(access_cycles(chip.ub_banks, work.walks, work.repeats) - max(rate, 1), 0) * work.repeats
            cycles, conflicts = cycles + lost, conflicts + lost
        # Setting the mask overlaps the pipeline's filling: it slows a stream of calls, but not one call alone.
        occupied = max(cycles + vector.call_cycles * work.sets_mask, vector.min_cycles)
        busy += latency + occupied  # each pass of a routine needs the one before
        latency = max(cycles + vector.call_cycles + vector.latency_cycles - occupied, 0)
    return Cost(issue_cycles, busy, latency, conflicts)


def _rate(chip: Chip, work: Work) -> float:
    rates = chip.vector.repeat_cycles
    return rates[work.cost] if work.cost in rates else rates[f"{work.cost}_{16 if work.bits <= 16 else 32}"]
