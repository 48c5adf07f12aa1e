"""Routines that only move elements: broadcasts, padding and changes of layout."""

import math
from collections.abc import Callable
from enum import IntEnum
from typing import Annotated, Any, NamedTuple

import numpy as np

from ascendsim.models.dtypes import Array, bits
from ascendsim.models.errors import NotModelledError
from ascendsim.models.footprint import BLOCK_BYTES, REPEAT_BLOCKS, align_up, ceil_div
from ascendsim.models.instruction import Work
from ascendsim.models.isa.call import scalar_of
from ascendsim.models.isa.library.routine import WORDS, Matrix, Need, Passes, Routine, routine, row
from ascendsim.models.isa.library.structs import I32, ConfusionTransposeTiling, PadTiling, UnPadTiling
from ascendsim.models.isa.types import U16, public
from ascendsim.models.tensors import LocalTensor

FRACTAL = 16
_FORMATS = ("ND", "NZ", "NCHW", "NC1HWC0", "NHWC", "NCDHW", "NDC1HWC0", "FRACTAL_Z_3D")  # DataFormat in C++
_COPY = Passes(1, widens=False)
# Data that is not aligned to blocks moves by being transposed, shifted and transposed back.
_SHUFFLE = Passes(2, 4, widens=False)


@public
class PadParams(NamedTuple):
    left_pad: U16 = 0
    right_pad: U16 = 0
    pad_value: I32 = 0


@public
class UnPadParams(NamedTuple):
    left_pad: U16 = 0
    right_pad: U16 = 0


def broadcast_need(source: tuple[int, ...], target: tuple[int, ...], element_bytes: int) -> Need:
    """A column is spread over blocks first. Rows that do not fill their blocks are packed afterwards."""
    sizes, rows, columns = (math.prod(source), math.prod(target)), target[0], target[-1]
    as_halves = sum(align_up(2 * size) for size in sizes) * (element_bytes == 1)
    if sizes[0] in (1, sizes[1]):
        return Need.exactly(as_halves and as_halves + BLOCK_BYTES)
    if source[-1] != 1:
        return Need.exactly(as_halves + BLOCK_BYTES)
    element_bytes = max(element_bytes, 2)
    row_bytes = align_up(columns * element_bytes) * bool(columns * element_bytes % BLOCK_BYTES)
    least = as_halves + BLOCK_BYTES // element_bytes * (BLOCK_BYTES + row_bytes)
    return Need(max(as_halves + align_up(rows, REPEAT_BLOCKS) * BLOCK_BYTES + rows * row_bytes, least), least)


def shuffle_need(count: int) -> Need:
    return Need(2 * BLOCK_BYTES * align_up(count, FRACTAL), 2 * BLOCK_BYTES * FRACTAL, is_estimate=True)


def transpose_need(count: int, element_bytes: int) -> Need:
    return Need(max(count, FRACTAL**2) * element_bytes, FRACTAL**2 * element_bytes, is_estimate=True)


@routine(
    "Broadcast BroadCast",
    "<T, int32_t dim, int32_t axis, bool isReuseSource=false>"
    "(Local<T> dst, Local<T> src, List<uint32_t, 2> dstShape, List<uint32_t, 2> srcShape, tmp?)",
    dtypes=f"{WORDS} int8 uint8",
    dstShape="ascendsim::Items<uint32_t>{dstShape, dim}",
    srcShape="ascendsim::Items<uint32_t>{srcShape, dim}",
)
def _broadcast(
    this: Routine,
    dst: LocalTensor,
    src: LocalTensor,
    dst_shape: tuple[int, ...],
    src_shape: tuple[int, ...],
    **flags: Any,
) -> None:
    source, target, axis = (1, *src_shape)[-2:], (1, *dst_shape)[-2:], flags["axis"]
    stretched = [at for at in (0, 1) if source[at] != target[at]]
    checks = [
        this.takes(dst, src),
        this.require(
            len(src_shape) == len(dst_shape) <= 2
            and (source == (1, 1) or stretched in ([], [axis]))
            and all(source[at] == 1 for at in stretched),
            f"cannot stretch {list(src_shape)} to {list(dst_shape)} along axis {axis}",
        ),
    ]
    if all(checks) and (stretched != [0] or source == (1, 1) or this.has_rows(src, source[1], source[1])):
        work = _COPY.over(dst.dtype, target[0] * target[1])
        if stretched == [1] and source[0] > 1:
            work = [Work("simple", bits(dst.dtype), ceil_div(source[0], REPEAT_BLOCKS))]
            work += Passes(1, bool(target[1] % dst.block_elements), widens=False).over(dst.dtype, target[1], target[0])
        need = broadcast_need(source, target, dst.dtype.itemsize)
        this.run(lambda x: x, [Matrix(src, *source)], [Matrix(dst, *target)], work, need, exact=True)


@routine("Pad", "<T>(Local<T> dst, Local<T> src, PadParams params, tmp?, PadTiling tiling)", dtypes=WORDS)
def _pad(this: Routine, dst: LocalTensor, src: LocalTensor, params: PadParams, tiling: PadTiling) -> None:
    """Rows grow to whole blocks. Rows that are whole blocks already have the columns after their data overwritten."""
    rows, pitch, columns = tiling
    columns = pitch if pitch % src.block_elements else columns
    left, right, value = params
    width, padded = left + columns + right, align_up(pitch, src.block_elements)
    if this.takes(dst, src) and this.require(width <= padded, f"pads rows to {width} elements; the most is {padded}"):
        this.run(
            lambda x: np.pad(x, ((0, 0), (left, right)), constant_values=scalar_of(dst.dtype, value)),
            [Matrix(src, rows, columns, pitch)],
            [Matrix(dst, rows, width, padded)],
            _SHUFFLE.over(dst.dtype, rows * padded),
            shuffle_need(rows * pitch),
            exact=True,
        )


@routine("UnPad", "<T>(Local<T> dst, Local<T> src, UnPadParams params, tmp?, UnPadTiling tiling)", dtypes=WORDS)
def _unpad(this: Routine, dst: LocalTensor, src: LocalTensor, params: UnPadParams, tiling: UnPadTiling) -> None:
    """leftPad has no effect on this chip."""
    rows, pitch = tiling
    columns = pitch - params.right_pad
    if this.takes(dst, src) and this.has_rows(src, columns, pitch):
        reads, work = [Matrix(src, rows, columns, pitch)], _SHUFFLE.over(dst.dtype, rows * pitch)
        this.run(lambda x: x, reads, [Matrix(dst, rows, columns)], work, shuffle_need(rows * pitch), exact=True)


def _rearrange(
    this: Routine, dst: LocalTensor, src: LocalTensor, counts: tuple[int, int], meaning: Callable[[Array], Array]
) -> None:
    if this.takes(dst, src) and this.require(counts[0], "has an empty shape"):
        work, need = _SHUFFLE.over(dst.dtype, max(counts)), transpose_need(max(counts), dst.dtype.itemsize)
        this.run(lambda x: meaning(x).ravel(), [row(src, counts[0])], [row(dst, counts[1])], work, need, exact=True)


_TRANSPOSE = "<T>(Local<T> dst, Local<T> src, tmp?, TransposeType kind, ConfusionTransposeTiling tiling)"


@routine("Transpose", _TRANSPOSE, dtypes=WORDS)
@routine("ConfusionTranspose", _TRANSPOSE, dtypes=WORDS)
def _transpose(
    this: Routine, dst: LocalTensor, src: LocalTensor, kind: IntEnum, tiling: ConfusionTransposeTiling
) -> None:
    """A plain transpose, or [batch, heads, tokens, width] in fractals to [batch, tokens, heads, width] in rows."""
    shape: tuple[int, ...]
    axes: tuple[int, ...]
    if kind.name == "TRANSPOSE_ND2ND_ONLY":
        shape, axes = tiling[1:3], (1, 0)
    elif kind.name == "TRANSPOSE_NZ2ND_0213":
        _, batch, heads, width, tokens = tiling
        shape, axes = (batch, heads, width // FRACTAL, tokens, FRACTAL), (0, 3, 1, 2, 4)
    else:
        raise NotModelledError(f"{this.call.name} of type {kind.name} with a ConfusionTransposeTiling is not modelled")
    _rearrange(this, dst, src, (math.prod(shape),) * 2, lambda x: x.reshape(shape).transpose(axes))


@public
class TransDataConfig(NamedTuple):
    src_format: Annotated[int, "DataFormat"] = 0
    dst_format: Annotated[int, "DataFormat"] = 0


@routine(
    "TransData",
    "<TransDataConfig config, T, U, S>(Local<T> dst, Local<T> src, tmp?, TransDataParams<U,S> layouts)",
    dtypes="float16 bfloat16 int16 uint16",
    layouts="layouts.ncdhw()",
)
def _trans_data(
    this: Routine, dst: LocalTensor, src: LocalTensor, layouts: tuple[int, ...], config: TransDataConfig
) -> None:
    """Between NCDHW, whose planes are padded to whole blocks, and a format that has channels in groups of 16."""
    names = [_FORMATS[one] for one in config]
    packs, other = names[0] == "NCDHW", names[names[0] == "NCDHW"]
    if "NCDHW" not in names or other not in ("NDC1HWC0", "FRACTAL_Z_3D"):
        raise NotModelledError(f"TransData from {names[0]} to {names[1]} is not modelled")
    batch, channels, depth, height, width = layouts
    plane = height * width
    plain = batch, channels, depth, align_up(plane, FRACTAL)
    grouped = batch if other == "NDC1HWC0" else align_up(batch, FRACTAL), align_up(channels, FRACTAL), depth, plane
    split = grouped[0], grouped[1] // FRACTAL, FRACTAL, depth, plane
    axes = (0, 3, 1, 4, 2) if other == "NDC1HWC0" else (3, 1, 4, 0, 2)

    def resized(x: Array, shape: tuple[int, ...]) -> Array:
        result = np.zeros(shape, x.dtype)
        result[:batch, :channels, :, :plane] = x[:batch, :channels, :, :plane]
        return result

    def pack(x: Array) -> Array:
        return resized(x.reshape(plain), grouped).reshape(split).transpose(axes)

    def unpack(x: Array) -> Array:
        return resized(x.reshape([split[axis] for axis in axes]).transpose(np.argsort(axes)).reshape(grouped), plain)

    counts = math.prod(plain), math.prod(grouped)
    _rearrange(this, dst, src, counts if packs else counts[::-1], pack if packs else unpack)
