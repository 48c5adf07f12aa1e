"""Cross-core flags: counters that go up on every core of a group once all of them have set the flag."""

from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from ascendsim.models.instruction import MAILBOX, Instruction

T = TypeVar("T")


class Rendezvous(Generic[T]):
    """Each set carries a value (a time, or a vector clock), and a wait receives the join of its group's values."""

    def __init__(self, blocks: int, join: Callable[[Sequence[T]], T]) -> None:
        self._blocks, self._join = blocks, join
        self._arrived: dict[tuple[range, int], dict[int, deque[T]]] = defaultdict(dict)
        self._released: dict[tuple[int, int], deque[T]] = defaultdict(deque)

    def arrive(self, block: int, instruction: Instruction, value: T) -> Sequence[int]:
        """Returns the blocks whose counters went up."""
        if instruction.cross_mode == MAILBOX:
            self.released(block, instruction).append(self._join([value]))
            return range(self._blocks)
        pair = block - block % 2
        everyone = range(instruction.cross_blocks or self._blocks)
        group = everyone if instruction.cross_mode == 0 else range(pair, min(pair + 2, self._blocks))
        if block not in group:
            return ()
        arrived = self._arrived[group, instruction.flag_code]
        arrived.setdefault(block, deque()).append(value)
        if len(arrived) < len(group):
            return ()
        joined = self._join([arrived[member].popleft() for member in group])
        for member in group:
            self._released[member, instruction.flag_code].append(joined)
            if not arrived[member]:
                del arrived[member]
        return group

    def released(self, block: int, instruction: Instruction) -> deque[T]:
        """The values that this block's waits have yet to take."""
        return self._released[-1 if instruction.cross_mode == MAILBOX else block, instruction.flag_code]
