"""What to run, and how."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, Protocol, get_args, runtime_checkable

from ascendsim.models.chip import Chip
from ascendsim.models.errors import InputError, suggest
from ascendsim.models.timing.engine import Cache
from ascendsim.sim.arguments import Workspace
from ascendsim.sim.checks.mismatch import Expected
from ascendsim.sim.deferred import Deferred
from ascendsim.sim.machine import BlockRunner, Machine
from ascendsim.sim.python_kernel import PythonKernel
from ascendsim.sim.sites import Sites

__all__ = ["Expected", "FrontEnd", "Launch", "Options", "Workspace"]

MAX_BLOCKS = 65_535


@runtime_checkable
class FrontEnd(Protocol):
    """A kernel in either language."""

    name: str
    shares_memory: bool  # with a child process

    def argument_names(self, count: int) -> list[str]: ...

    def sites(self) -> Sites: ...

    def launched(self, machine: Machine, arguments: Sequence[Any]) -> AbstractContextManager[BlockRunner]: ...


class Launch:
    """A kernel with its arguments, and optionally the outputs that it should give.

    `expect` maps an argument's name to an array, to a function of no arguments that returns one, or to an `Expected`.
    Functions are called before the kernel runs, and only when values are checked. `names` replaces the kernel's own
    names for its arguments. `auto_sync` is what the kernel's build sets, if that is known.
    """

    def __init__(
        self,
        kernel: FrontEnd | Callable[..., Any],
        *arguments: Any,
        block_dim: int = 1,
        expect: Mapping[str, Any] | None = None,
        names: Sequence[str] | None = None,
        auto_sync: bool = True,
        deferred: Deferred | None = None,
    ) -> None:
        self.kernel: FrontEnd = kernel if isinstance(kernel, FrontEnd) else PythonKernel(kernel)
        self.unfilled_arguments, self.block_dim, self.auto_sync = arguments, block_dim, auto_sync
        self._deferred = deferred or Deferred()
        own_names = self.kernel.argument_names(len(arguments))
        self.names = list(names or own_names)
        self.expect = {
            name: one if isinstance(one, Expected) else Expected(one) for name, one in (expect or {}).items()
        }

    @property
    def arguments(self) -> tuple[Any, ...]:
        self._deferred.fill()
        return self.unfilled_arguments


@dataclass(frozen=True)
class Options:
    chip: Chip
    block_dim: int | None = None  # None leaves it to the launch
    cache: Cache = "cold"
    auto_sync: bool | None = None  # None leaves it to the launch
    timing_only: bool = False
    patience_s: float = 20  # without a copy, before the kernel counts as stuck
    max_instructions: int = 30_000_000

    def __post_init__(self) -> None:
        if self.cache not in get_args(Cache):
            raise InputError(f"cache cannot be '{self.cache}'; {suggest(str(self.cache), get_args(Cache))}")


def checked_block_dim(block_dim: Any) -> int:
    if not hasattr(block_dim, "__index__") or not 1 <= block_dim <= MAX_BLOCKS:
        raise InputError(f"block_dim must be a whole number from 1 to {MAX_BLOCKS:,}, not {block_dim!r}")
    return int(block_dim)
