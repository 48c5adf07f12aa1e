"""An Ascend C kernel, compiled and ready to launch."""

import functools
import numbers
import tempfile
from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ascendsim.models.dtypes import as_dtype
from ascendsim.models.errors import InputError, suggest
from ascendsim.models.footprint import align_up
from ascendsim.sim.arena import Arena
from ascendsim.sim.arguments import Placed
from ascendsim.sim.ascendc import symbols
from ascendsim.sim.ascendc.child import Child, Command, Ended
from ascendsim.sim.ascendc.replay import Replay, definition
from ascendsim.sim.ascendc.source import Source, StrPath
from ascendsim.sim.ascendc.syntax import Entry
from ascendsim.sim.machine import BlockRunner, Machine
from ascendsim.sim.sites import Sites

_MAX_PRINTED_BYTES = 1 << 24
_MAX_ARGUMENT_BYTES = 1 << 15


class Parameter(NamedTuple):
    name: str
    cpp_type: str
    kind: str  # pointer, struct, or a numpy dtype's name
    size: int


def load(
    path: StrPath,
    entry: str | None = None,
    defines: Mapping[str, object] | None = None,
    include_dirs: Iterable[StrPath] = (),
    prelude: str = "",
) -> "Kernel":
    """Compile Ascend C source. `entry` may carry template arguments; `prelude` is C++ that goes before the source."""
    source = Source.read(path, defines or {}, include_dirs, prelude, own_main=False)
    name, bracket, template_arguments = (entry or "").partition("<")
    entries = {one.name: one for one in sorted(source.entries, key=lambda one: one.is_template == bool(bracket))}
    name = name.strip().rpartition("::")[2]
    if not entries:
        raise InputError(f"{path}: no __global__ function is defined here")
    if not name and len(entries) > 1:
        raise InputError(f"{path} has several entries, so name one: {', '.join(entries)}")
    chosen = entries.get(name or next(iter(entries)))
    if chosen is None:
        raise InputError(f"{path} has no entry '{name}'; {suggest(name, entries)}")
    if chosen.is_template and not bracket:
        raise InputError(f"{path}: {chosen.name} is a template, so give the entry as '{chosen.name}<ARGUMENTS>'")
    call = f"ascendsim::launch_entry(&{chosen.prefix}{chosen.name}{bracket}{template_arguments});"
    return Kernel(source, chosen, source.build(call))


class Kernel:
    shares_memory = True

    def __init__(self, source: Source, entry: Entry, executable: Path) -> None:
        self.source, self.name, self._entry, self._executable = source, entry.name, entry, executable

    def __repr__(self) -> str:
        return f"<Ascend C kernel {self._signature()}>"

    @functools.cached_property
    def parameters(self) -> list[Parameter]:
        with closing(Arena(1, shared=True)) as arena, closing(Child([self._executable], arena, None)) as child:
            return self._describe(child)

    def argument_names(self, count: int) -> list[str]:
        if count != len(self._entry.parameters):
            raise InputError(f"{self._signature()} takes {len(self._entry.parameters)} arguments, but got {count}")
        return [name for _, name in self._entry.parameters]

    def sites(self) -> Sites:
        return Sites(functools.partial(symbols.resolve, self._executable))

    @contextmanager
    def launched(self, machine: Machine, arguments: Sequence[Any]) -> Iterator[BlockRunner]:
        arena = machine.arena
        with tempfile.TemporaryFile() as printed, closing(Child([self._executable], arena, printed)) as child:
            encoded = [_encode(*pair, arena) for pair in zip(self._describe(child), arguments, strict=True)]
            packed = b"".join(one.ljust(align_up(len(one), 8), b"\0") for one in encoded)
            if len(packed) > _MAX_ARGUMENT_BYTES:
                raise InputError(f"arguments by value are limited to {_MAX_ARGUMENT_BYTES:,} bytes in all")
            for allocation in arena.allocations.values():
                child.map(allocation)
            child.tell(Command.RETURN, len(machine.program), *array("q", packed))
            self._first_words(child)  # it announces the launch
            yield Replay(child, machine).run
            printed.seek(0)
            machine.printed = printed.read(_MAX_PRINTED_BYTES).decode(errors="replace")

    def _signature(self) -> str:
        return f"{self.name}({', '.join(name for _, name in self._entry.parameters)})"

    def _first_words(self, child: Child) -> Iterator[int]:
        try:
            return iter(child.receive()[0][1:])
        except Ended:
            raise InputError(f"{self.source.path}: the process ended before the kernel could start") from None

    def _describe(self, child: Child) -> list[Parameter]:
        *_, name, found = definition(self._first_words(child))
        if name != "Arguments":
            raise InputError(f"{self.source.path}: a global object calls {name}; make it inside the kernel instead")
        declared = zip(self._entry.parameters, found[::2], found[1::2], strict=True)
        return [Parameter(name, cpp_type, kind, size) for (cpp_type, name), kind, size in declared]


def _encode(parameter: Parameter, value: Any, arena: Arena) -> bytes:
    subject, kind = f"argument '{parameter.name}' ({parameter.cpp_type})", parameter.kind
    given = "an array" if isinstance(value, Placed) else "None" if value is None else type(value).__name__
    if kind == "pointer":
        if not isinstance(value, Placed | list | None):
            raise InputError(f"{subject} is a pointer, so it takes a numpy array or None, not {given}")
        address = (
            _tensor_list(parameter.name, value, arena) if isinstance(value, list) else value.address if value else 0
        )
        return address.to_bytes(8, "little")
    if kind == "struct":
        record = value.array if isinstance(value, Placed) else value
        if not isinstance(record, np.void | np.ndarray) or record.nbytes != parameter.size:
            given = f"one of {record.nbytes}" if isinstance(record, np.void | np.ndarray) else given
            raise InputError(f"{subject} takes a numpy structured scalar of {parameter.size} bytes, not {given}")
        return record.tobytes()
    dtype = as_dtype(kind)
    is_whole = isinstance(value, numbers.Integral | np.bool_)
    if not (
        is_whole
        if dtype.kind in "iub"
        else is_whole or isinstance(value, float) or np.asarray(value).dtype in (dtype, "f2", "f4")
    ):
        raise InputError(f"{subject} takes {'a whole' if dtype.kind in 'iub' else 'a'} number, not {given}")
    if dtype.kind in "iu" and not np.iinfo(dtype).min <= value <= np.iinfo(dtype).max:
        raise InputError(f"{subject} cannot hold {value}")
    return np.asarray(value).astype(dtype).tobytes()


def _tensor_list(name: str, tensors: list[Placed], arena: Arena) -> int:
    """The runtime's layout: the offset of the pointers, each tensor's rank and shape, and then the pointers."""
    words = [0]
    for tensor in tensors:
        words += [tensor.array.ndim | len(tensors) << 32, *(tensor.array.shape or (0xFFFF_FFFF,))]
    words[0] = 8 * len(words)
    words += [tensor.address for tensor in tensors]
    allocation = arena.allocate(name, 8 * len(words))
    allocation.data[: allocation.nbytes].view(np.uint64)[:] = words
    return allocation.address
