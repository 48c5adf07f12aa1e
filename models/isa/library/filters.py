"""Choosing elements by a mask tensor."""

from typing import Any, NamedTuple

import numpy as np

from ascendsim.models.dtypes import Array
from ascendsim.models.footprint import align_up, ceil_div
from ascendsim.models.isa.library.routine import Matrix, Need, Passes, Routine, routine
from ascendsim.models.isa.types import U32, public
from ascendsim.models.tensors import LocalTensor

_SELECTS = [
    f"<T, U, bool isReuseMask=true>(Local<T> dst, {sources}, Local<U> mask, tmp, SelectWithBytesMaskShapeInfo info)"
    for sources in ("Local<T> src0, T scalar", "T scalar, Local<T> src1")
]


@public
class SelectWithBytesMaskShapeInfo(NamedTuple):
    first_axis: U32 = 0
    src_last_axis: U32 = 0
    mask_last_axis: U32 = 0


@public
class DropOutShapeInfo(NamedTuple):
    first_axis: U32 = 0
    src_last_axis: U32 = 0
    mask_last_axis: U32 = 0


def select_need(count: int) -> Need:
    most, least = (max(2 * align_up(length) + 512, 1024) for length in (count, min(count, 4096)))
    return Need(most, least)


def drop_out_need(count: int) -> Need:
    return Need(max(8 * count, 512), 512)


@routine("Select", *_SELECTS)
@routine("SelectWithBytesMask", *_SELECTS)
def _select(
    this: Routine, dst: LocalTensor, mask: LocalTensor, info: SelectWithBytesMaskShapeInfo, **inputs: Any
) -> None:
    """Where the mask is zero, the first source is chosen."""
    rows, columns, mask_pitch = info
    is_first = "src0" in inputs
    src = inputs["src0" if is_first else "src1"]
    if this.takes(dst, src) and this.has_rows(src, columns, columns) and this.has_rows(mask, columns, mask_pitch):
        this.run(
            lambda values, flags, scalar: np.where((flags == 0) == is_first, values, scalar),
            [Matrix(src, rows, columns), Matrix(mask, rows, columns, mask_pitch)],
            [Matrix(dst, rows, columns)],
            Passes(3, 1, widens=False).over(dst.dtype, rows * columns),
            select_need(rows * columns),
            dst.dtype,
        )


@routine(
    "DropOut",
    "<T, bool isInitBitMode=false, uint32_t dropOutMode=0>"
    "(Local<T> dst, Local<T> src, Local<uint8_t> mask, tmp?, float scalar, DropOutShapeInfo info)",
)
def _drop_out(
    this: Routine,
    dst: LocalTensor,
    src: LocalTensor,
    mask: LocalTensor,
    info: DropOutShapeInfo,
    drop_out_mode: int,
    **_: Any,
) -> None:
    """The scalar is the chance of being kept. A mask narrower than the data has one bit for each element."""
    rows, columns, mask_pitch = info
    in_bits = drop_out_mode > 2 if drop_out_mode else mask_pitch < columns
    mask_columns = ceil_div(columns, 8) if in_bits else columns

    def meaning(values: Array, flags: Array, kept: Array) -> Any:
        if in_bits:
            return np.where(np.unpackbits(flags, axis=1, count=columns, bitorder="little"), values / kept, 0)
        return values * flags / kept

    if this.takes(dst, src) and this.require(mask_columns <= mask_pitch, "has a mask that is too narrow for its data"):
        this.run(
            meaning,
            [Matrix(src, rows, columns), Matrix(mask, rows, mask_columns, mask_pitch)],
            [Matrix(dst, rows, columns)],
            Passes(1 if in_bits else 3, 1, widens=False).over(dst.dtype, rows * columns),
            drop_out_need(rows * columns),
            np.dtype(np.float32),
        )
