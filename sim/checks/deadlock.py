"""Says why a launch hangs: which pipes wait, for what, and which set may have been meant."""

from ascendsim.models.instruction import BARRIER_ALL, CROSS_SET, CROSS_WAIT, MAILBOX, SET, WAIT
from ascendsim.models.pipes import PIPES, Pipe
from ascendsim.models.program import BlockProgram, Program
from ascendsim.models.timing.engine import BlockTimes, Schedule
from ascendsim.sim.findings import Findings, line


def explain_hang(program: Program, schedule: Schedule, findings: Findings) -> None:
    stuck = {block: _waiting(program[block], times) for block, times in schedule.blocks.items() if not times.finished}
    flag_waits = {
        block: [index for index in waits if program[block].instructions[index].kind == WAIT]
        for block, waits in stuck.items()
    }
    for block, waits in stuck.items():
        steps = program[block]
        if flag_waits[block]:
            # The cause is a wait that no set answers, or else the first in a circle of waits.
            cause = min(flag_waits[block], key=lambda index: (_has_set(steps, index), index))
            message, related = _explain_wait(steps, cause)
        elif any(flag_waits.values()):
            continue  # it only waits for a core that hangs
        else:
            cause = waits[0]
            message, related = _explain_cross_wait(program, schedule, block, cause), []
        others = [index for index in waits if index != cause and steps.instructions[index].kind != BARRIER_ALL]
        message += "".join(f"\n  {_describe(steps, index)}, as a result" for index in others)
        sites = [steps.sites[index] for index in (cause, *related, *others)]
        findings.add("deadlock", "error", message, sites, block, cause, [sites[0]])


def _waiting(program: BlockProgram, times: BlockTimes) -> list[int]:
    """The instructions that started and never ended."""
    indices: list[list[int]] = [[] for _ in PIPES]
    for index, instruction in enumerate(program.instructions):
        indices[instruction.pipe].append(index)
    return sorted(
        own[len(pipe.ends)] for own, pipe in zip(indices, times.pipes, strict=True) if len(pipe.starts) > len(pipe.ends)
    )


def _describe(program: BlockProgram, index: int) -> str:
    instruction = program.instructions[index]
    awaited = instruction.flag or f"the other cores in {instruction.op}"
    return f"{Pipe(instruction.pipe).name} waits at {line(program.sites[index])} for {awaited}"


def _matching_set(program: BlockProgram, wait: int) -> int | None:
    """The k-th wait on a flag takes its k-th set."""
    awaited = program.instructions[wait]
    sets = [at for at, one in enumerate(program.instructions) if one.kind == SET and one.flag == awaited.flag]
    earlier = sum(one.kind == WAIT and one.flag == awaited.flag for one in program.instructions[:wait])
    return sets[earlier] if earlier < len(sets) else None


def _has_set(program: BlockProgram, wait: int) -> bool:
    return _matching_set(program, wait) is not None


def _explain_wait(program: BlockProgram, wait: int) -> tuple[str, list[int]]:
    flag, opening = program.instructions[wait].flag, _describe(program, wait)
    assert flag
    match = _matching_set(program, wait)
    if match is not None:
        return (
            f"{opening}, whose set at {line(program.sites[match])} cannot run until this wait ends; "
            "set the flag once before the first wait, or move the set ahead of the wait"
        ), [match]
    likeness = {
        at: (one.flag[:2] == flag[:2]) * 2 + ({*one.flag[:2]} == {*flag[:2]}) * 2 + (one.flag.event_id == flag.event_id)
        for at, one in enumerate(program.instructions)
        if one.kind == SET and one.flag and not one.inserted
    }
    nearest = max(likeness, key=lambda at: (likeness[at], -abs(at - wait)), default=None)
    if nearest is None or likeness[nearest] < 2:
        return f"{opening}, which is never set; add SetFlag<HardEvent::{flag.event}>({flag.event_id})", []
    found, place = program.instructions[nearest].flag, line(program.sites[nearest])
    if found == flag:
        return f"{opening}, which has fewer sets than waits; the nearest set is at {place}", [nearest]
    return f"{opening}, which is never set; the nearest set, at {place}, is {found}", [nearest]


def _explain_cross_wait(program: Program, schedule: Schedule, block: int, wait: int) -> str:
    opening, awaited = _describe(program[block], wait), program[block].instructions[wait]
    assert awaited.kind == CROSS_WAIT
    if len(schedule.blocks) < len(program):
        cores = len({times.core for times in schedule.blocks.values()})
        return (
            f"{opening}, but only {cores} of the {len(program)} blocks fit on the chip at once; launch at most {cores}"
        )
    if awaited.cross_mode == MAILBOX:
        return f"{opening}, and no core that can run makes the matching call"
    waits = sum(
        one.kind == CROSS_WAIT and one.flag_code == awaited.flag_code for one in program[block].instructions[: wait + 1]
    )
    absent = [
        str(other)
        for other, steps in enumerate(program)
        if sum(one.kind == CROSS_SET and one.flag_code == awaited.flag_code for one in steps.instructions) < waits
    ]
    if not absent:
        return f"{opening}, which set the flag only after a wait of their own; set it before waiting"
    sets = [at for at, one in enumerate(program[block].instructions[:wait]) if one.kind == CROSS_SET]
    if len(absent) == len(program):
        nearest = program[block].instructions[sets[-1]].flag_code if sets else None
        hint = (
            f"the nearest set, at {line(program[block].sites[sets[-1]])}, is of flag {nearest}" if sets else "add a set"
        )
        return f"{opening}, but no core sets flag {awaited.flag_code} often enough; {hint}"
    who = (
        f"core {absent[0]} never gets"
        if len(absent) == 1
        else f"cores {', '.join(absent[:8])}{' and more' * (len(absent) > 8)} never get"
    )
    return f"{opening}, but {who} there; every core must make the same cross-core calls"
