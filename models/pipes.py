"""The pipes of a vector core, and the flags between them."""

from enum import IntEnum
from typing import Any, NamedTuple


class Pipe(IntEnum):
    S = 0
    MTE2 = 1
    V = 2
    MTE3 = 3
    ALL = 4  # for barriers only
    # A cube core's pipes: sources name them, but a vector core has none.
    MTE1 = 5
    M = 6
    FIX = 7


S, MTE2, V, MTE3, ALL = Pipe.S, Pipe.MTE2, Pipe.V, Pipe.MTE3, Pipe.ALL
PIPES = (S, MTE2, V, MTE3)
PIPE_LABELS = ("scalar", "mte2", "vector", "mte3")

EVENT_IDS = 8
# The flags that the compiler and the library add get an id of their own, so that they never pair with a user's.
INTERNAL_EVENT_ID = 255


# Each member is a source pipe and a target pipe, such as HardEvent.MTE2_V.
HardEvent: Any = IntEnum(  # type: ignore[misc]
    "HardEvent", {f"{a.name}_{b.name}": a * len(Pipe) + b for a in Pipe for b in Pipe if ALL not in (a, b)}
)


def pipes_of(event: int) -> tuple[Pipe, Pipe]:
    return Pipe(event // len(Pipe)), Pipe(event % len(Pipe))


class Flag(NamedTuple):
    source: Pipe
    target: Pipe
    event_id: int

    @property
    def event(self) -> str:
        return f"{self.source.name}_{self.target.name}"

    @property
    def code(self) -> int:
        """The flag as one integer, which is quicker to look up."""
        return (self.event_id * len(PIPES) + self.source) * len(PIPES) + self.target

    def __str__(self) -> str:
        return self.event if self.event_id == INTERNAL_EVENT_ID else f"{self.event} id {self.event_id}"
