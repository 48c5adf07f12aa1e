"""Tensors as a kernel sees them: typed views of a UB buffer, or of GM."""

import functools
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any

from ascendsim.models.dtypes import Array, DType, as_dtype, bits
from ascendsim.models.footprint import BLOCK_BYTES

# Each core's UB is backed by more memory than the chip has, so that a kernel which overflows it can run on.
UB_BACKING_BYTES = 1 << 20
# The vector unit's result registers (compare mask, accumulator and so on) are kept at the end of that memory.
REGISTERS = UB_BACKING_BYTES - 256


class TPosition(IntEnum):
    GM = 0
    A1 = 1
    A2 = 2
    B1 = 3
    B2 = 4
    C1 = 5
    C2 = 6
    CO1 = 7
    CO2 = 8
    VECIN = 9
    VECOUT = 10
    VECCALC = 11
    LCM = 11
    SPM = 12
    SHM = 12
    TSCM = 13
    C2PIPE2GM = 14
    C2PIPE2LOCAL = 15
    MAX = 16


VECIN, VECOUT, VECCALC = TPosition.VECIN, TPosition.VECOUT, TPosition.VECCALC
UB_POSITIONS = (VECIN, VECOUT, VECCALC)


class CacheMode(IntEnum):
    CACHE_MODE_DISABLE = 0
    CACHE_MODE_NORMAL = 1
    CACHE_MODE_LAST = 2
    CACHE_MODE_PERSISTENT = 4


@dataclass(slots=True, eq=False)
class Buffer:
    """A stretch of UB: one buffer of a queue, a TBuf, or a hand-placed tensor. Cores share equal ones."""

    address: int
    nbytes: int
    position: TPosition
    site: int  # where it was made
    turn: int | None = None  # which of its queue's buffers it is: 0 for ping, 1 for pong
    views: dict[tuple[Any, int], "LocalTensor"] = field(default_factory=dict)

    @property
    def end(self) -> int:
        return self.address + self.nbytes

    def get(self, dtype: Any, offset_bytes: int = 0) -> "LocalTensor":
        """A view of the buffer. Equal views are one object, so a call's arguments hash quickly."""
        tensor = self.views.get((dtype, offset_bytes))
        if tensor is None:
            tensor = self.views[dtype, offset_bytes] = LocalTensor(self, self.address + offset_bytes, as_dtype(dtype))
        return tensor


def _offset_bytes(at: slice, dtype: DType) -> int:
    if type(at) is not slice or at.stop is not None or at.step is not None:
        raise TypeError("a tensor is offset with tensor[start:]; use core.get_value and core.set_value for elements")
    return int(at.start or 0) * bits(dtype) // 8


@dataclass(slots=True, eq=False)
class LocalTensor:
    buffer: Buffer
    address: int
    dtype: DType

    def __getitem__(self, at: slice) -> "LocalTensor":
        return self.buffer.get(self.dtype, self.address - self.buffer.address + _offset_bytes(at, self.dtype))

    def reinterpret_cast(self, dtype: Any) -> "LocalTensor":
        return self.buffer.get(dtype, self.address - self.buffer.address)

    @property
    def size(self) -> int:
        """Elements from here to the end of the buffer."""
        return (self.buffer.end - self.address) * 8 // bits(self.dtype)

    @property
    def block_elements(self) -> int:
        return BLOCK_BYTES * 8 // bits(self.dtype)

    def view(self, ub: Array, count: int) -> Array:
        """The first `count` elements, in a core's UB."""
        return ub[self.address : self.address + count * self.dtype.itemsize].view(self.dtype)


@dataclass(frozen=True, slots=True, eq=False)
class GmKind:
    """All of a GlobalTensor but its address. This is what the instruction table sees."""

    dtype: DType
    bypass_l2: bool


@functools.cache
def gm_kind(dtype: Any, hint: int = CacheMode.CACHE_MODE_NORMAL) -> GmKind:
    return GmKind(as_dtype(dtype), hint == CacheMode.CACHE_MODE_DISABLE)


@dataclass(slots=True, eq=False)
class GlobalTensor:
    address: int
    kind: GmKind

    @property
    def dtype(self) -> DType:
        return self.kind.dtype

    def __getitem__(self, at: slice) -> "GlobalTensor":
        return GlobalTensor(self.address + _offset_bytes(at, self.kind.dtype), self.kind)

    def reinterpret_cast(self, dtype: Any) -> "GlobalTensor":
        hint = CacheMode.CACHE_MODE_DISABLE if self.kind.bypass_l2 else CacheMode.CACHE_MODE_NORMAL
        return GlobalTensor(self.address, gm_kind(dtype, hint))

    def set_l2_cache_hint(self, mode: CacheMode) -> None:
        self.kind = gm_kind(self.dtype, mode)
