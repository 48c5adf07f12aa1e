"""Which elements of a tensor an instruction covers: counts, masks and strides, as indices and footprints."""

import functools
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ascendsim.models.dtypes import Array, bits
from ascendsim.models.footprint import BLOCK_BYTES, REPEAT_BYTES, Footprint, ceil_div
from ascendsim.models.instruction import Footprints
from ascendsim.models.tensors import LocalTensor


@dataclass(frozen=True, slots=True)
class Operand:
    """Some elements of a tensor, in the order in which an instruction takes them."""

    tensor: LocalTensor
    footprints: Footprints
    index: Array | None = None  # of each element; None when they are simply the first ones
    strides: tuple[int, int] | None = None  # block and repeat, for operands that the vector unit streams
    alignment: int = BLOCK_BYTES
    end: int = 0

    @classmethod
    def of(
        cls,
        tensor: LocalTensor,
        footprints: Footprints,
        index: Array | None = None,
        strides: tuple[int, int] | None = None,
        alignment: int = BLOCK_BYTES,
    ) -> "Operand":
        end = max((footprint.end for footprint in footprints), default=tensor.address)
        return cls(tensor, footprints, index, strides, alignment, end)

    @classmethod
    def first(cls, tensor: LocalTensor, count: int, alignment: int = BLOCK_BYTES) -> "Operand":
        """The first `count` elements."""
        nbytes = ceil_div(count * bits(tensor.dtype), 8)
        return cls.of(tensor, (Footprint.span(tensor.address, nbytes),) if count > 0 else (), None, (1, 8), alignment)

    @classmethod
    def bytes(cls, tensor: LocalTensor, nbytes: int, alignment: int = BLOCK_BYTES) -> "Operand":
        """The first bytes, such as those of a bit mask."""
        return cls.first(tensor.reinterpret_cast(np.uint8), nbytes, alignment).unstreamed()

    @classmethod
    def at(cls, tensor: LocalTensor, index: Array, alignment: int = BLOCK_BYTES) -> "Operand":
        """The elements at `index`, which may have any shape."""
        size = tensor.dtype.itemsize
        footprints = (Footprint.elements(tensor.address + index * size, size),) if index.size else ()
        return cls.of(tensor, footprints, index, None, alignment)

    def unstreamed(self) -> "Operand":
        """The same elements, taken at too low a rate for bank conflicts to matter."""
        return replace(self, strides=None)

    def indices(self) -> Array:
        count = (self.end - self.tensor.address) // self.tensor.dtype.itemsize
        return np.arange(count) if self.index is None else self.index

    def load(self, ub: Array) -> Array:
        elements = ub[self.tensor.address : self.end].view(self.tensor.dtype)
        return elements if self.index is None else elements[self.index]

    def store(self, ub: Array, values: Array | np.generic | float) -> None:
        elements = ub[self.tensor.address : self.end].view(self.tensor.dtype)
        elements[slice(None) if self.index is None else self.index] = values


class Lanes(NamedTuple):
    """The active lanes of a vector instruction: `mask` in each repeat, and `last_mask` in the last."""

    repeats: int
    width: int  # lanes in a repeat
    mask: int
    last_mask: int

    @classmethod
    def counted(cls, count: int, width: int) -> "Lanes":
        return cls(ceil_div(count, width), width, (1 << width) - 1, (1 << (count - 1) % width + 1) - 1)

    @classmethod
    def masked(cls, mask: int, repeats: int, width: int) -> "Lanes":
        mask &= (1 << width) - 1
        return cls(repeats if mask else 0, width, mask, mask)

    @classmethod
    def long(cls, count: int, repeats: int, width: int) -> "Lanes":
        """For the few instructions in which counter mode gives the length of each repeat, however long."""
        return cls.masked((1 << count) - 1, repeats, max(count, width))

    @property
    def element_bits(self) -> int:
        return REPEAT_BYTES * 8 // self.width

    @property
    def total(self) -> int:
        return (self.repeats - 1) * self.mask.bit_count() + self.last_mask.bit_count() if self.repeats else 0

    def active(self) -> Array:
        """Booleans, with one row for each repeat."""
        active = np.tile(_lane_flags(self.mask, self.width), (self.repeats, 1))
        active[-1:] = _lane_flags(self.last_mask, self.width)
        return active

    def pairs(self) -> "Lanes":
        """One lane for every two, as when 4-bit elements share a byte."""
        masks = (int(f"{mask:0{self.width}b}"[1::2], 2) for mask in (self.mask, self.last_mask))
        lanes = Lanes(self.repeats, self.width // 2, *masks)
        return lanes if lanes.last_mask else lanes._replace(repeats=0)

    def operand(self, tensor: LocalTensor, block_stride: int = 1, repeat_stride: int | None = None) -> Operand:
        """The active lanes of a tensor, in order. By default the repeats follow one another with no gap."""
        packed_stride = self.width // tensor.block_elements
        repeat_stride = packed_stride if repeat_stride is None else repeat_stride
        strides = block_stride, repeat_stride
        last_is_prefix = not self.last_mask & (self.last_mask + 1)
        no_gaps = self.repeats <= 1 or self.mask.bit_count() == self.width == repeat_stride * tensor.block_elements
        if not self.repeats or (block_stride == 1 and last_is_prefix and no_gaps):
            return Operand.of(tensor, Operand.first(tensor, self.total).footprints, None, strides)
        index, footprints = _pattern(self, tensor.dtype.itemsize, block_stride, repeat_stride)
        placed = tuple(footprint._replace(address=footprint.address + tensor.address) for footprint in footprints)
        return Operand.of(tensor, placed, index, strides)


def _lane_flags(mask: int, width: int) -> Array:
    packed = np.frombuffer(mask.to_bytes(ceil_div(width, 8), "little"), np.uint8)
    return np.unpackbits(packed, count=width, bitorder="little").view(bool)


@functools.lru_cache(maxsize=512)
def _pattern(lanes: Lanes, size: int, block_stride: int, repeat_stride: int) -> tuple[Array, Footprints]:
    per_block = BLOCK_BYTES // size
    block, within = np.divmod(np.arange(lanes.width), per_block)
    in_repeat = block * block_stride * per_block + within
    index = np.arange(lanes.repeats)[:, None] * repeat_stride * per_block + in_repeat
    active, pitch = lanes.active(), repeat_stride * BLOCK_BYTES
    whole = lanes.repeats - (lanes.last_mask != lanes.mask)
    footprints = []
    if whole:
        footprints.append(Footprint.elements(in_repeat[active[0]] * size, size)._replace(repeats=whole, pitch=pitch))
    if whole < lanes.repeats:
        footprints.append(Footprint.elements(index[-1][active[-1]] * size, size))
    return index[active].astype(np.int32), tuple(footprints)
