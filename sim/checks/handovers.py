"""Cores that synchronise by polling GM. A poll comes after the writes that it has seen, and all that preceded them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence, Set

from ascendsim.models.program import Program
from ascendsim.sim.checks.gm_access import GmAccess, precedes
from ascendsim.sim.findings import Findings


class Handovers:
    def __init__(
        self, logs: Iterable[Sequence[GmAccess]], program: Program, polling: Set[int], findings: Findings
    ) -> None:
        self._polls: set[GmAccess] = set()
        # By writing and polling block: each write, and the index of the first poll that saw it.
        self._seen: dict[tuple[int, int], dict[GmAccess, int]] = defaultdict(dict)
        for log in logs if polling else ():
            writes = []
            for access in log:
                site = program[access.block].sites[access.index]
                if access.instruction.stores:
                    writes.append(access)
                elif site in polling:
                    self._polls.add(access)
                    for write in writes:
                        if write.block != access.block and _overlap(write, access):
                            self._seen[write.block, access.block].setdefault(write, access.index)
                            message = "this polls GM for another core's write; the time that it spins is not predicted"
                            findings.add("race", "note", message, [site])

    def excuse(self, first: GmAccess, second: GmAccess) -> bool:
        if first.block == second.block:
            return False
        if first in self._polls or second in self._polls:
            return True
        return any(
            polled_at < second.index and (write is first or precedes(first, first.visible_at, write, write.clock))
            for write, polled_at in self._seen.get((first.block, second.block), {}).items()
        )


def _overlap(a: GmAccess, b: GmAccess) -> bool:
    return (
        a.offset + a.footprint.start < b.offset + b.footprint.end
        and b.offset + b.footprint.start < a.offset + a.footprint.end
    )
