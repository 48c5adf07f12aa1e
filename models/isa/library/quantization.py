"""Scaling between floats and integers, with one scale for a tensor or one for each channel."""

from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from ascendsim.models.dtypes import Array, name_of
from ascendsim.models.errors import NotModelledError
from ascendsim.models.footprint import align_up
from ascendsim.models.isa.library.routine import FLOATS, Matrix, Need, Passes, Routine, routine, row
from ascendsim.models.isa.library.structs import constant
from ascendsim.models.isa.types import U32, public
from ascendsim.models.tensors import LocalTensor


@public
class AscendQuantConfig(NamedTuple):
    calc_count: U32 = 0
    offset_count: U32 = 0
    scale_count: U32 = 0
    work_local_size: U32 = 0


@public
class DeQuantMode(IntEnum):
    DEQUANT_WITH_SINGLE_ROW = 0
    DEQUANT_WITH_MULTI_ROW = 1


@public
class DequantParams(NamedTuple):
    m: U32 = 0
    n: U32 = 0
    cal_count: U32 = 0


@public
class AntiQuantShapeInfo(NamedTuple):
    offset_height: U32 = 0
    offset_width: U32 = 0
    scale_height: U32 = 0
    scale_width: U32 = 0


constant("ASCEND_QUANT_DEFAULT_CFG", AscendQuantConfig)


def quant_need(count: int) -> Need:
    return Need(max(2 * count, 512), 512)


def dequant_need(rows: int, columns: int) -> Need:
    """The scales as floats, and the rows in hand."""
    row_bytes = align_up(4 * columns)
    return Need((rows + 1) * row_bytes, 2 * row_bytes, is_estimate=True)


def anti_quant_need(count: int, gives_half: bool) -> Need:
    return Need() if gives_half else Need(max(12 * count, 1024), 1024, is_estimate=True)


def _size(tensor: LocalTensor, stated: int) -> int:
    return tensor.size if stated < 0 else stated


_QUANT = "<T, bool isReuseSource=false, AscendQuantConfig config={}>(Local<int8_t> dst, Local<T> src, tmp?"


@routine(
    "AscendQuant",
    f"{_QUANT}, float scale, float offset, count?)",
    f"{_QUANT}, Local<T> scale, T offset, uint32_t scaleCount, count)",
    f"{_QUANT}, Local<T> scale, Local<T> offset, uint32_t scaleCount, uint32_t offsetCount, count)",
)
@routine(
    "AscendQuant",
    f"{_QUANT}, Local<T> scale, T offset, count?, int64_t scaleCount=-1)",
    f"{_QUANT}, Local<T> scale, Local<T> offset, count?, int64_t scaleCount=-1)",
    scaleCount="ascendsim::stated_size(scale)",
)
def _quant(
    this: Routine, dst: LocalTensor, src: LocalTensor, scale: Any, offset: Any, count: int, **inputs: Any
) -> None:
    """The arithmetic is in half precision, whatever the source."""
    vectors = [one for one in (scale, offset) if isinstance(one, LocalTensor)]
    count = inputs["config"].calc_count or count
    columns = inputs["config"].scale_count or _size(scale, inputs["scale_count"]) if vectors else count

    def meaning(x: Array, *given: Array) -> Any:
        factor, shift = (np.asarray(one, np.float16) for one in (*given, *(scale, offset)[len(given) :]))
        return np.clip(np.nan_to_num(np.rint(x.astype(np.float16) * factor + shift)), -128, 127)

    message = f"has {count} elements, which is no multiple of its {columns} scales"
    if count and this.takes(src) and this.require(columns and not count % columns, message):
        shape = count // columns, columns
        work = Passes(3 - len(vectors), len(vectors), widens=False).over(src.dtype, columns, shape[0])
        reads = [Matrix(src, *shape), *(row(one, columns) for one in vectors)]
        this.run(meaning, reads, [Matrix(dst, *shape)], work, quant_need(count))


_DEQUANT = "<T, S, DeQuantMode mode=DeQuantMode::DEQUANT_WITH_SINGLE_ROW>(Local<T> dst, Local<int32_t> src"


@routine(
    "AscendDequant",
    f"{_DEQUANT}, Local<S> scale, tmp?, DequantParams params)",
    f"{_DEQUANT}, S scale, tmp?, DequantParams params)",
    dtypes=f"{FLOATS} bfloat16",
)
def _dequant(
    this: Routine, dst: LocalTensor, src: LocalTensor, scale: Any, params: DequantParams, mode: DeQuantMode
) -> None:
    rows, pitch, columns = params
    if not (this.takes(dst) and this.has_rows(src, columns, pitch)):
        return
    if (
        mode == DeQuantMode.DEQUANT_WITH_SINGLE_ROW
        and rows == 1
        and not (columns % dst.block_elements or pitch % columns)
    ):
        rows, pitch = pitch // columns, columns
    reads = [Matrix(src, rows, columns, pitch)]
    if isinstance(scale, LocalTensor):
        # A 64-bit scale holds a float in its low half.
        is_packed = name_of(scale.dtype) == "uint64"
        reads.append(Matrix(scale.reinterpret_cast(np.float32), columns, 1, 2) if is_packed else row(scale, columns))
    this.run(
        lambda x, factors=scale: x.astype(np.float32) * np.ravel(factors),
        reads,
        [Matrix(dst, rows, columns, align_up(pitch, dst.block_elements))],
        Passes(1 + (dst.dtype.itemsize == 2), 1).over(src.dtype, columns, rows),
        dequant_need(rows, columns),
    )


_ANTI_QUANT = "<T, U, bool isTranspose>(Local<U> dst, Local<T> src"
_ANTI_QUANT_SHAPE = "tmp?, uint32_t k, AntiQuantShapeInfo shape={}, int64_t srcCount=-1"


@routine(
    "AscendAntiQuant",
    f"{_ANTI_QUANT}, Local<U> offset?, Local<U> scale, {_ANTI_QUANT_SHAPE}, int64_t scaleCount=-1)",
    f"{_ANTI_QUANT}, U offset?, U scale, {_ANTI_QUANT_SHAPE})",
    dtypes="float16 bfloat16",
    srcCount="ascendsim::stated_size(src)",
    scaleCount="ascendsim::shaped_size(scale)",
)
def _anti_quant(
    this: Routine, dst: LocalTensor, src: LocalTensor, scale: Any, k: int, is_transpose: bool, **inputs: Any
) -> None:
    """The source is [k, n], or [n, k] when transposed. Each scale serves a group of neighbours along k."""
    if name_of(src.dtype) == "int4":
        raise NotModelledError("AscendAntiQuant of int4b_t is not modelled")
    count, offset, shape = _size(src, inputs["src_count"]), inputs.get("offset", 0), inputs["shape"]
    message = f"has {count} elements, which is no multiple of its k of {k}"
    if not (this.takes(dst) and this.call.check_dtype(src.dtype, "int8") and this.require(0 < k <= count, message)):
        return
    vectors = [one for one in (scale, offset) if isinstance(one, LocalTensor)]
    channels, groups = count // k, 1
    if vectors:
        groups = (shape.scale_height * shape.scale_width or _size(scale, inputs["scale_count"])) // channels
    if not this.require(groups and not k % groups, f"has {groups} scales for each channel, which does not divide k"):
        return

    def meaning(x: Array, *given: Array) -> Any:
        spread = [np.repeat(one, k // groups, axis=int(is_transpose)) for one in given]
        factor, shift = spread + [scale, offset][len(spread) :]
        return (x.astype(np.float32) + shift).astype(np.float16 if gives_half else np.float32) * np.float32(factor)

    def matrix(tensor: LocalTensor, length: int) -> Matrix:
        return Matrix(tensor, channels, length) if is_transpose else Matrix(tensor, length, channels)

    gives_half = name_of(dst.dtype) == "float16"
    work = Passes(3 - len(vectors), len(vectors), widens=not gives_half).over(dst.dtype, count)
    reads = [matrix(src, k), *(matrix(one, groups) for one in vectors)]
    this.run(meaning, reads, [matrix(dst, k)], work, anti_quant_need(count, gives_half))
