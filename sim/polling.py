"""Notices a core that spins on a word of GM, so that the core which will write that word gets its turn."""

from ascendsim.models.instruction import CACHE_FLUSH
from ascendsim.models.program import BlockProgram

_SPINS = 8
_LONGEST_PASS = 32  # instructions


class PollWatch:
    def __init__(self, program: BlockProgram, polling_sites: set[int]) -> None:
        self._program, self._polling_sites = program, polling_sites
        self._seen = self._spins = 0
        self._addresses: set[int] = set()
        self._sites: set[int] = set()

    def is_spinning(self) -> bool:
        """Asked whenever the kernel waits for values: whether it does nothing but read the same addresses."""
        program = self._program
        fresh, self._seen = range(self._seen, len(program.sites)), len(program.sites)
        steps = program.instructions
        if len(fresh) > _LONGEST_PASS or any(steps[at].stores or steps[at].work for at in fresh):
            self._addresses = set()
            return False
        reads = [at for at in fresh if steps[at].gm or steps[at].kind == CACHE_FLUSH]
        if not reads:
            return False
        addresses = {program.operands[at] for at in reads}
        if addresses != self._addresses:
            self._addresses, self._sites, self._spins = addresses, set(), 0
        self._sites.update(program.sites[at] for at in reads)
        self._spins += 1
        if self._spins < _SPINS:
            return False
        self._polling_sites |= self._sites
        return True
