"""Races on UB: two accesses share a byte, one writes it, and no chain of syncs orders them."""

from collections.abc import Hashable
from dataclasses import dataclass, field

from ascendsim.models.footprint import bitmap
from ascendsim.models.instruction import Instruction
from ascendsim.models.pipes import PIPES, Pipe, S, V
from ascendsim.models.program import BlockProgram
from ascendsim.sim.checks.clocks import Clock
from ascendsim.sim.findings import Findings, line

_CHUNK_ACCESSES = 32
_MAX_CHUNKS = 16
_MAX_RIVALS = 4  # reported for one access and one pipe


@dataclass(slots=True)
class _Chunk:
    """Consecutive accesses of one pipe, and all the blocks that they touch, so that most are passed over at once."""

    reads: int = 0
    writes: int = 0
    accesses: list[tuple[int, Instruction]] = field(default_factory=list)


def remedy(first_pipe: int, first_site: int, second_pipe: int, second_site: int) -> str:
    source, target = Pipe(first_pipe).name, Pipe(second_pipe).name
    sync = f"PipeBarrier<PIPE_{source}>" if source == target else f"SetFlag/WaitFlag<HardEvent::{source}_{target}>"
    if first_site == second_site:
        return f"add {sync} between one pass of {line(first_site)} and the next"
    return f"add {sync} between {line(first_site)} and {line(second_site)}"


class UbRaces:
    def __init__(self, findings: Findings, block: int, program: BlockProgram) -> None:
        self._findings, self._block, self._program = findings, block, program
        self._history = [[_Chunk()] for _ in PIPES]
        self._unsynced_sites: set[int] = set()  # that race with another pipe, and so may race with themselves too
        self._verdicts: dict[Hashable, tuple[str, str] | None] = {}
        self._latest = [-1] * len(PIPES)

    def access(self, instruction: Instruction, index: int, clock: Clock) -> None:
        pipe, reads, writes = instruction.pipe, instruction.read_blocks, instruction.write_blocks
        rivals = 0
        for other, latest in enumerate(self._latest):
            if latest >= clock[other] and other != pipe:
                rivals += self._search(self._history[other], clock[other], instruction, index)
        # A sync with another pipe usually orders this one's own accesses too, so that is the mistake to report first.
        # The scalar unit keeps its own order.
        if pipe and not rivals and self._latest[pipe] >= clock[pipe]:
            self._search(self._history[pipe], clock[pipe], instruction, index)
        self._latest[pipe] = index
        chunks = self._history[pipe]
        chunk = chunks[-1]
        chunk.reads |= reads
        chunk.writes |= writes
        chunk.accesses.append((index, instruction))
        if len(chunk.accesses) == _CHUNK_ACCESSES:
            if len(chunks) >= _MAX_CHUNKS:
                self._compact(chunks)
            chunks.append(_Chunk())

    def _search(self, chunks: list[_Chunk], complete_before: int, instruction: Instruction, index: int) -> int:
        reads, writes = instruction.read_blocks, instruction.write_blocks
        rivals = 0
        for chunk in reversed(chunks):
            if chunk.writes & reads or chunk.writes & writes or chunk.reads & writes:
                for earlier_index, earlier in reversed(chunk.accesses):
                    if earlier_index < complete_before or rivals == _MAX_RIVALS:
                        return rivals
                    if earlier.write_blocks & reads or earlier.write_blocks & writes or earlier.read_blocks & writes:
                        rivals += self._judge(earlier, earlier_index, instruction, index)
            if chunk.accesses and chunk.accesses[0][0] < complete_before:
                break
        return rivals

    def _compact(self, chunks: list[_Chunk]) -> None:
        """Merge the older half. If one run of an instruction races, so does its latest, so only that is kept."""
        old, sites = chunks[: len(chunks) // 2], self._program.sites
        if len(old[0].accesses) > _CHUNK_ACCESSES * len(chunks):
            return  # mostly distinct accesses: let more pile up, so that merging stays linear
        merged = _Chunk()
        latest = {(made, sites[index]): (index, made) for chunk in old for index, made in chunk.accesses}
        merged.accesses = sorted(latest.values(), key=lambda access: access[0])
        for chunk in old:
            merged.reads |= chunk.reads
            merged.writes |= chunk.writes
        chunks[: len(old)] = [merged]

    def _judge(self, first: Instruction, first_index: int, second: Instruction, second_index: int) -> bool:
        """Whether two accesses that share a block race."""
        sites, operands = self._program.sites, self._program.operands
        first_site, second_site = sites[first_index], sites[second_index]
        repeats_itself = first is second and operands[first_index] == operands[second_index]
        pair = first, first_site, second, second_site, repeats_itself
        if pair not in self._verdicts:
            self._verdicts[pair] = _verdict(*pair)
        if (verdict := self._verdicts[pair]) is None:
            return False
        if first.pipe != second.pipe:
            self._unsynced_sites |= {first_site, second_site}
        elif first_site == second_site in self._unsynced_sites:
            return True
        # One missing sync shows as many pairs that have a line in common.
        event = first.pipe, second.pipe
        keys = (event, "first", first_site), (event, "second", second_site)
        self._findings.add("race", *verdict, [second_site, first_site], self._block, second_index, keys)
        return True


def _verdict(
    first: Instruction, first_site: int, second: Instruction, second_site: int, repeats_itself: bool
) -> tuple[str, str] | None:
    """The severity and the message, if two unordered accesses share a byte that one of them writes."""
    overruns = any(fault.kind == "out-of-bounds" for fault in first.faults + second.faults)
    if overruns and set(first.buffers).isdisjoint(second.buffers):
        return None  # they meet only because one has left its buffer, which is reported
    first_writes, second_writes = bitmap(first.writes, 1), bitmap(second.writes, 1)
    if shared := first_writes & bitmap(second.reads, 1):
        verbs = "writes", "reads"
    elif shared := bitmap(first.reads, 1) & second_writes:
        verbs = "reads", "writes"
    elif shared := first_writes & second_writes:
        verbs = "writes", "writes"
    else:
        return None
    # Against the rules, but to do harm the later instruction would have to overtake the earlier.
    severity = "error"
    if first.pipe == second.pipe == V and verbs[1] == "writes":
        severity = "note" if repeats_itself else "warning"
    elif first.pipe == S and verbs[0] == "reads":
        severity = "warning"
    return severity, (
        f"{second.op} on {Pipe(second.pipe).name} {verbs[1]} UB bytes {(shared & -shared).bit_length() - 1} to "
        f"{shared.bit_length()}, which {first.op} on {Pipe(first.pipe).name} {verbs[0]} at {line(first_site)}, "
        f"and nothing orders them; {remedy(first.pipe, first_site, second.pipe, second_site)}"
    )
