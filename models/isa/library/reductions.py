"""Sums and other reductions along one axis of a matrix."""

from collections.abc import Callable
from enum import IntEnum
from typing import Annotated, Any, NamedTuple

import numpy as np

from ascendsim.models.dtypes import Array, bits
from ascendsim.models.errors import NotModelledError
from ascendsim.models.footprint import BLOCK_BYTES, REPEAT_BYTES, align_up, ceil_div
from ascendsim.models.instruction import Work
from ascendsim.models.isa.library.functions import COPIES, Copies
from ascendsim.models.isa.library.routine import FLOATS, Matrix, Need, Passes, Routine, column, routine, row
from ascendsim.models.isa.library.structs import constant
from ascendsim.models.isa.types import U32, Bool, public
from ascendsim.models.tensors import LocalTensor

_TRANSPOSED_ROWS = 16


@public
class ReducePattern(IntEnum):
    """R is the axis that is reduced, and A the one that stays."""

    AR = 0
    RA = 1
    R = 2  # only host code can name this one


@public
class SumParams(NamedTuple):
    outter: U32 = 1
    inner: U32 = 0
    n: U32 = 0


@public
class MeanParams(NamedTuple):
    outter: U32 = 1
    inner: U32 = 0
    n: U32 = 0


@public
class CumSumAlgorithm(IntEnum):
    CUMSUM_ALGORITHM_LINEBYLINE = 0
    CUMSUM_ALGORITHM_SKLANSKY = 1


@public
class CumSumConfig(NamedTuple):
    is_last_axis: Bool = True
    is_reuse_source: Bool = False
    output_last_row: Bool = False
    algorithm: Annotated[int, "CumSumAlgorithm"] = 0


@public
class CumSumInfo(NamedTuple):
    outter: U32 = 0
    inner: U32 = 0


constant("defaultCumSumConfig", CumSumConfig, "true, false, true")
COPIES["ReduceXorSum"] = Copies(3, 3)


def sum_need(columns: int, element_bytes: int) -> Need:
    """One partial sum for each repeat of a row."""
    nbytes = align_up(ceil_div(columns * element_bytes, REPEAT_BYTES) * element_bytes)
    return Need.exactly(nbytes)


def axis_need(name: str, rows: int, columns: int, element_bytes: int, pattern: int, reuses_source: bool) -> Need:
    """The first step folds the axis onto the largest power of two below its length."""
    row_bytes = columns * element_bytes
    if reuses_source:
        nbytes = 0
    elif pattern != ReducePattern.AR:
        nbytes = _power_of_two_below(rows) * align_up(row_bytes)
    elif name in ("ReduceSum", "ReduceMean", "ReduceProd"):
        nbytes = rows * _power_of_two_below(columns) * element_bytes * (row_bytes > REPEAT_BYTES)
    else:
        nbytes = rows * (REPEAT_BYTES if row_bytes >= REPEAT_BYTES else BLOCK_BYTES * (row_bytes > BLOCK_BYTES))
    return Need(nbytes, nbytes, is_estimate=name in ("ReduceProd", "ReduceAny", "ReduceAll"))


def cum_sum_need(rows: int, columns: int, element_bytes: int, is_last_axis: bool) -> Need:
    """Rows are transposed, 16 at a time, so that they add up as columns do."""
    if not is_last_axis:
        return Need.exactly(4 * rows * columns * (element_bytes == 2))
    row_bytes = columns * (6 if element_bytes == 2 else 8)
    return Need(align_up(rows, _TRANSPOSED_ROWS) * row_bytes, _TRANSPOSED_ROWS * row_bytes)


def _power_of_two_below(length: int) -> int:
    return 1 << max((int(length) - 1).bit_length() - 1, 0)


@routine(
    "Sum",
    "<T, int32_t reduceDim=-1, bool isReuseSource=false, bool isBasicBlock=false>"
    "(Local<T> dst, Local<T> src, tmp?, SumParams params)",
)
@routine(
    "Mean",
    "<T, dtype Accumulator=T, bool isReuseSource=false, bool isBasicBlock=false, int32_t reduceDim=-1>"
    "(Local<T> dst, Local<T> src, tmp?, MeanParams params)",
)
def _sum(this: Routine, dst: LocalTensor, src: LocalTensor, params: SumParams | MeanParams, **_: Any) -> None:
    rows, pitch, columns = params
    divisor = columns if this.call.name == "Mean" else 1
    if this.takes(dst, src) and this.has_rows(src, columns, pitch):
        repeats = rows * ceil_div(columns * src.dtype.itemsize, REPEAT_BYTES)
        stages = (repeats, rows) if repeats > rows else (rows,)
        this.run(
            lambda x: x.sum(axis=1, keepdims=True) / divisor,
            [Matrix(src, rows, columns, pitch)],
            [column(dst, rows)],
            [Work("reduce_repeat", bits(src.dtype), length) for length in stages],
            sum_need(columns, src.dtype.itemsize)._replace(is_estimate=repeats == rows or divisor > 1),
        )


def along_axis(name: str, meaning: Callable[..., Any], dtypes: str) -> None:
    @routine(
        name,
        "<T, Pattern, bool isReuseSource=false>(Local<T> dst, Local<T> src, tmp?, List<uint32_t, 2> shape, "
        "bool isPadded, int32_t pattern=0)",
        dtypes=dtypes,
        pattern="Pattern::pattern",
    )
    def build(
        this: Routine,
        dst: LocalTensor,
        src: LocalTensor,
        shape: tuple[int, int],
        is_padded: bool,
        pattern: int,
        is_reuse_source: bool,
        **_: Any,
    ) -> None:
        rows, columns = shape
        pitch = align_up(columns, src.block_elements) if is_padded else columns
        if not (this.takes(dst, src) and this.has_rows(src, columns, pitch) and this.require(rows, "has no rows")):
            return
        if not this.require(pattern in (ReducePattern.AR, ReducePattern.RA), "takes only the patterns AR and RA"):
            return
        source = Matrix(src, rows, columns, pitch)
        if pattern == ReducePattern.AR:
            target, work = column(dst, rows), Passes(reductions=1, widens=False).over(src.dtype, columns, rows)
        else:
            halves = [ceil_div(rows, 2 << level) for level in range(max((rows - 1).bit_length(), 1))]
            target = row(dst, columns)
            work = [one for half in halves for one in Passes(binary=1, widens=False).over(src.dtype, half * pitch)]
        need = axis_need(name, rows, columns, src.dtype.itemsize, pattern, is_reuse_source)
        spoils = [source] * is_reuse_source
        this.run(lambda x: meaning(x, axis=1 - pattern, keepdims=True), [source], [target], work, need, spoils=spoils)


along_axis("ReduceSum", np.sum, "float32")
along_axis("ReduceMean", np.mean, "float32")
along_axis("ReduceProd", np.prod, "float32")
along_axis("ReduceMax", np.max, FLOATS)
along_axis("ReduceMin", np.min, FLOATS)
along_axis("ReduceAny", np.max, "uint8 float32")
along_axis("ReduceAll", np.min, "uint8 float32")


@routine(
    "ReduceXorSum",
    "<T, bool isReuseSource=false>(Local<T> dst, Local<T> src0, Local<T> src1, tmp?, count)",
    dtypes="int16",
)
def _xor_sum(this: Routine, dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int, **_: Any) -> None:
    if this.takes(dst, src0, src1):
        this.run(
            lambda a, b: np.clip((a ^ b).sum(), -(2**15), 2**15 - 1),
            [row(src0, count), row(src1, count)],
            [row(dst, 1)],
            Passes(1, 3, reductions=1).over(dst.dtype, count),
            COPIES["ReduceXorSum"].need(count, 2),
        )


_CUM_SUM = "(Local<T> dst, Local<T> lastRow, Local<T> src, tmp?, CumSumInfo info)"


@routine("CumSum", f"<T>{_CUM_SUM}", f"<T, CumSumConfig config>{_CUM_SUM}", lastRow="ascendsim::or_empty(lastRow)")
def _cum_sum(
    this: Routine,
    dst: LocalTensor,
    last_row: LocalTensor,
    src: LocalTensor,
    info: CumSumInfo,
    config: CumSumConfig | None = None,
) -> None:
    rows, columns = info
    config = config or CumSumConfig(output_last_row=True)
    if config.algorithm:
        raise NotModelledError("CumSum with the Sklansky algorithm is not modelled")

    def meaning(x: Array) -> tuple[Array, Array]:
        sums = np.cumsum(x, axis=int(config.is_last_axis))
        return sums, sums[-1]

    if this.takes(dst, src) and this.has_rows(src, columns, columns) and this.require(rows, "has no rows"):
        # Each line is added to the next by an instruction of its own.
        lines, length = (columns, rows) if config.is_last_axis else (rows, columns)
        work = Passes(2 * config.is_last_axis).over(src.dtype, rows * columns)
        work += Passes(binary=min(lines - 1, this.call.chip.ub_bytes)).over(np.dtype(np.float32), length)
        writes = [Matrix(dst, rows, columns), *[row(last_row, columns)] * config.output_last_row]
        need = cum_sum_need(rows, columns, src.dtype.itemsize, config.is_last_axis)
        this.run(meaning, [Matrix(src, rows, columns)], writes, work, need)
