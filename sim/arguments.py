"""A kernel's arguments: numpy arrays placed in GM, and copied back afterwards."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib.array_utils import byte_bounds

from ascendsim.models.dtypes import Array, name_of
from ascendsim.models.errors import InputError
from ascendsim.sim.arena import Allocation, Arena

# A run without values still holds tensors up to this size: tiling records and the like.
SMALL_TENSOR_BYTES = 1 << 16
_CHUNK_BYTES = 1 << 22


@dataclass(frozen=True)
class Workspace:
    """Scratch GM, filled with zeros, whose contents nobody needs afterwards."""

    nbytes: int


@dataclass(slots=True, eq=False)
class Placed:
    """An array's place in GM."""

    name: str
    array: Array
    allocation: Allocation
    offset: int = 0

    @property
    def address(self) -> int:
        return self.allocation.address + self.offset

    def contents(self) -> Array:
        raw = self.allocation.data[self.offset : self.offset + self.array.nbytes]
        return raw.view(self.array.dtype).reshape(self.array.shape)


class Arguments:
    """`values` has a `Placed` for each array, a list of them for each tensor list, and the rest as it was given."""

    def __init__(self, arena: Arena, names: Sequence[str], arguments: Sequence[Any], with_values: bool) -> None:
        self._arena = arena
        arrays: dict[str, Array] = {}
        for name, argument in zip(names, arguments, strict=True):
            if isinstance(argument, list):
                arrays |= {f"{name}[{at}]": item for at, item in enumerate(argument)}
            elif isinstance(argument, np.ndarray):
                arrays[name] = argument
        self.tensors = self._place(arrays)
        for placed in self.tensors.values():
            if with_values or placed.allocation.nbytes <= SMALL_TENSOR_BYTES:
                placed.contents()[...] = placed.array
            else:
                arena.stale.add(placed.allocation.window)
        self.values = [self._value(name, argument) for name, argument in zip(names, arguments, strict=True)]

    def _value(self, name: str, argument: Any) -> Any:
        if isinstance(argument, Workspace):
            return Placed(name, np.empty(0, np.uint8), self._arena.allocate(name, argument.nbytes, is_workspace=True))
        if isinstance(argument, list):
            return [self.tensors[f"{name}[{at}]"] for at in range(len(argument))]
        return self.tensors.get(name, argument)

    def _place(self, arrays: dict[str, Array]) -> dict[str, Placed]:
        for name, array in arrays.items():
            if not isinstance(array, np.ndarray) or array.dtype.hasobject or not array.dtype.isnative:
                raise InputError(f"argument '{name}' must be a numpy array of numbers, in this machine's byte order")
            if name_of(array.dtype) == "int4":
                raise InputError(f"argument '{name}': pass int4 data packed two to a byte, as uint8")
        placed: dict[str, Placed] = {}
        for group in _overlapping(arrays):
            bounds = [byte_bounds(arrays[name]) for name in group]
            if all(arrays[name].flags.c_contiguous for name in group):
                low = min(low for low, _ in bounds)
                offsets, nbytes = [start - low for start, _ in bounds], max(high for _, high in bounds) - low
            elif all(arrays[name] is arrays[group[0]] for name in group):
                offsets, nbytes = [0] * len(group), arrays[group[0]].nbytes
            else:
                raise InputError(f"arguments {' and '.join(group)} overlap but are not contiguous; pass copies")
            allocation = self._arena.allocate(group[0], nbytes)
            placed |= {
                name: Placed(name, arrays[name], allocation, at) for name, at in zip(group, offsets, strict=True)
            }
        return placed

    def copy_back(self) -> list[str]:
        """Update the arrays that the kernel changed, and return their names."""
        changed = [placed for placed in self.tensors.values() if not same_bytes(placed.array, placed.contents())]
        for placed in changed:
            if not placed.array.flags.writeable:
                raise InputError(f"the kernel writes to '{placed.name}', which is a read-only array")
        for placed in changed:
            placed.array[...] = placed.contents()
        return [placed.name for placed in changed]


def same_bytes(first: Array, second: Array) -> bool:
    a, b = (np.ascontiguousarray(array).reshape(-1).view(np.uint8) for array in (first, second))
    return all(
        np.array_equal(a[at : at + _CHUNK_BYTES], b[at : at + _CHUNK_BYTES]) for at in range(0, a.size, _CHUNK_BYTES)
    )


def _overlapping(arrays: dict[str, Array]) -> list[list[str]]:
    """The names in groups that share memory, in the order of the arguments."""
    groups: list[list[str]] = []
    for name, array in arrays.items():
        joined = [group for group in groups if any(np.shares_memory(array, arrays[other]) for other in group)]
        if not joined:
            groups.append([name])
            continue
        for group in joined[1:]:
            joined[0] += group
            groups.remove(group)
        joined[0].append(name)
    return groups
