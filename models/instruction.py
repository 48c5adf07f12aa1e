"""One instruction, with all that values, checks and timing need to know about it.

An instruction is built once for each distinct call and shared by every repetition. What moves from one repetition to
the next, a GM address or a scalar, is its *operand* and is recorded beside it.
"""

import functools
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, Final, NamedTuple

from ascendsim.models.dtypes import Array
from ascendsim.models.footprint import Footprint
from ascendsim.models.pipes import ALL, INTERNAL_EVENT_ID, Flag, Pipe, S
from ascendsim.models.tensors import Buffer

# Kinds of instruction. Plain integers, since the inner loops compare them.
WAIT: Final = 0
SET: Final = 1
COPY: Final = 2  # between GM and UB
WORK: Final = 3  # on the vector pipe or the scalar unit
BARRIER: Final = 4
BARRIER_ALL: Final = 5
CROSS_SET: Final = 6
CROSS_WAIT: Final = 7
CACHE_FLUSH: Final = 8
WORKING = (COPY, WORK)
# The mode of a cross-core flag that one core sets and any one core takes, such as IBSet's.
MAILBOX: Final = 3
KIND_NAMES = ("wait", "set", "copy", "work", "barrier", "barrier", "cross-set", "cross-wait", "cache-flush")


class Fault(NamedTuple):
    """What is wrong with an instruction, wherever it is issued."""

    kind: str
    severity: str
    message: str
    buffer: Buffer | None = None  # that it overruns; all such faults of one buffer are one finding


class Walk(NamedTuple):
    """How a vector operand steps through UB, in 32-byte blocks. Bank conflicts follow from it."""

    address: int
    block_stride: int
    repeat_stride: int
    writes: bool


class Work(NamedTuple):
    """One pass of the vector unit. `cost` is a key of the chip's `vector.repeat_cycles`."""

    cost: str
    bits: int
    repeats: int
    walks: tuple[Walk, ...] = ()
    sets_mask: bool = True  # False where the caller has set the mask, so that calls follow one another closely


Footprints = tuple[Footprint, ...]
# Finds the faults that depend on the data, from UB and from an array that is not zero where UB is unwritten.
Audit = Callable[[Array, Array], Iterable[Fault]]


@dataclass(slots=True, eq=False)
class Instruction:
    op: str
    pipe: int
    kind: int
    # The scalar unit's share: a key of the chip's `scalar.call_cycles`, and how many times it is paid.
    call: str = "call"
    calls: int = 1
    work: tuple[Work, ...] = ()
    estimated: bool = False  # the cost stands for a library routine whose instructions we do not know

    # Values: compute(ub, operand). For a copy, the operand is GM from the copy's address on.
    compute: Callable[[Array, Any], object] | None = None
    reads: Footprints = ()
    writes: Footprints = ()
    # Where the bytes touched depend on the data, `reads` and `writes` are bounds, and exact(ub) gives the truth.
    exact: Callable[[Array], tuple[Footprints, Footprints]] | None = None
    read_blocks: int = 0
    write_blocks: int = 0
    buffers: tuple[Buffer, ...] = ()
    faults: tuple[Fault, ...] = ()
    audit: Audit | None = None

    gm: Footprint | None = None  # relative to the operand
    stores: bool = False  # writes GM
    gm_alignment: int = 1
    bypass_l2: bool = False
    cached: bool = False  # goes through the scalar unit's cache
    atomic: str | None = None

    flag: Flag | None = None
    flag_code: int = 0  # for a cross-core flag, its id; for a cache flush, whether it is of the entire cache
    cross_mode: int = 0
    cross_blocks: int = 0  # how many blocks take part, if not all
    inserted: bool = False  # by auto-sync or a library routine

    gm_end: int = field(init=False)

    def __post_init__(self) -> None:
        self.gm_end = self.gm.end if self.gm else 0

    @property
    def nbytes(self) -> int:
        """Bytes moved to or from GM, or else written to UB, or else read from it."""
        return self.gm.nbytes if self.gm else sum(footprint.nbytes for footprint in self.writes or self.reads)


@functools.cache
def flag_pair(flag: Flag, call: str = "flag") -> tuple[Instruction, Instruction]:
    """A flag's set and its wait."""
    shared: dict[str, Any] = {"flag": flag, "flag_code": flag.code, "inserted": flag.event_id == INTERNAL_EVENT_ID}
    return (
        Instruction("SetFlag", int(flag.source), SET, call, **shared),
        Instruction("WaitFlag", int(flag.target), WAIT, call, **shared),
    )


@functools.cache
def internal_sync(source: int, target: int) -> tuple[Instruction, Instruction]:
    return flag_pair(Flag(Pipe(source), Pipe(target), INTERNAL_EVENT_ID))


@functools.cache
def barrier(pipe: Pipe, inserted: bool = False) -> Instruction:
    if pipe == ALL:
        return Instruction("PipeBarrier", int(S), BARRIER_ALL, "flag", inserted=inserted)
    return Instruction("PipeBarrier", int(pipe), BARRIER, "flag", inserted=inserted)


@functools.lru_cache(maxsize=256)
def scalar_call(op: str, call: str = "call", calls: int = 1) -> Instruction:
    """Time that the scalar unit spends on bookkeeping."""
    return Instruction(op, int(S), WORK, call, calls)
