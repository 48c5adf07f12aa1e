"""Flags that are set twice, or left set when the kernel ends."""

from ascendsim.models.instruction import CROSS_SET, CROSS_WAIT, MAILBOX, SET, WAIT
from ascendsim.models.program import BlockProgram
from ascendsim.sim.findings import Findings, line


def check_flags(program: BlockProgram, block: int, findings: Findings) -> None:
    surplus: dict[int, int] = {}  # sets less waits, in program order
    latest: dict[int, int] = {}
    sites = program.sites
    for index, instruction in enumerate(program.instructions):
        if instruction.kind == WAIT:
            surplus[instruction.flag_code] = surplus.get(instruction.flag_code, 0) - 1
        elif instruction.kind == SET:
            code = instruction.flag_code
            count = surplus[code] = surplus.get(code, 0) + 1
            if count > 1 and code in latest:
                earlier = sites[latest[code]]
                message = (
                    f"{instruction.flag} is set again with no wait since {line(earlier)}, which can hang the chip; "
                    "wait for it first, or use another id"
                )
                findings.add(
                    "flag-misuse",
                    "warning",
                    message,
                    [sites[index], earlier],
                    block,
                    index,
                    [code, ("at", sites[index])],
                )
            latest[code] = index
        elif instruction.kind in (CROSS_SET, CROSS_WAIT) and instruction.cross_mode != MAILBOX:
            code = ~instruction.flag_code  # apart from the core's own flags
            surplus[code] = surplus.get(code, 0) + (1 if instruction.kind == CROSS_SET else -1)
            if instruction.kind == CROSS_SET:
                latest[code] = index
    for code, count in surplus.items():
        # A misused queue leaves its flags set, and has been reported for what it is.
        if count > 0 and not (program.instructions[latest[code]].call == "queue" and findings.has("queue-misuse")):
            index = latest[code]
            message = (
                f"{program.instructions[index].flag or f'cross-core flag {~code}'} is still set when the kernel ends, "
                "and would disturb the next kernel; add the matching wait or DeQue, or drop the last set"
            )
            findings.add("flag-misuse", "warning", message, [sites[index]], block, index, [code, ("at", sites[index])])
