"""The softmax family. Each works along rows, and keeps a row's maximum or sum as a whole block of equal values."""

from enum import IntEnum
from typing import Annotated, Any, NamedTuple

import numpy as np

from ascendsim.models.dtypes import Array
from ascendsim.models.errors import NotModelledError
from ascendsim.models.footprint import BLOCK_BYTES, REPEAT_BYTES, ceil_div
from ascendsim.models.isa.library.routine import Matrix, Need, Passes, Routine, routine
from ascendsim.models.isa.library.structs import F32, SoftMaxTiling, constant
from ascendsim.models.isa.registers import ADJUSTED
from ascendsim.models.isa.types import U32, Bool, public
from ascendsim.models.pipes import S, V
from ascendsim.models.tensors import LocalTensor

_LANES = 64  # floats in a repeat
_PARTS = 8  # into which SoftmaxFlashV3 splits a row


@public
class SoftmaxMode(IntEnum):
    SOFTMAX_NORMAL = 0
    SOFTMAX_OUTPUT_WITHOUT_BRC = 1


@public
class SoftmaxConfig(NamedTuple):
    is_check_tiling: Bool = True
    ori_src_m: U32 = 0
    ori_src_k: U32 = 0
    mode: Annotated[int, "SoftmaxMode"] = 0


@public
class SoftMaxShapeInfo(NamedTuple):
    src_m: U32 = 0
    src_k: U32 = 0
    ori_src_m: U32 = 0
    ori_src_k: U32 = 0


@public
class SoftMaxParams(NamedTuple):
    src_m: U32 = 0
    src_k: U32 = 0
    ori_src_m: U32 = 0
    ori_src_k: U32 = 0
    loop_cnt: U32 = 1
    split_mean_cnt: U32 = _PARTS
    alpha: F32 = 0.9375


constant("SOFTMAX_DEFAULT_CFG", SoftmaxConfig)


def softmax_need(name: str, rows: int, columns: int, element_bytes: int) -> Need:
    """For each row in hand: a repeat, some blocks, and some copies of the row, all as floats."""
    blocks, copies = {
        "SoftmaxGrad": (2, 3 if element_bytes == 2 else 1),
        "SoftmaxGradFront": (2, 3) if element_bytes == 2 else (1, 1),
        "SoftmaxFlashV2": (2, 1) if element_bytes == 2 else (1, 0),
        "SoftmaxFlashV3": (5, 2),
    }.get(name, (1, 1))
    row_bytes = 4 * (_LANES + blocks * BLOCK_BYTES // element_bytes + copies * columns)
    return Need(rows * row_bytes, row_bytes, is_estimate=name not in ("SoftMax", "SoftmaxGrad", "SoftmaxGradFront"))


class _Rows:
    """The shape of one call. Padding is computed like the rest of its row, but takes no part in the reductions."""

    def __init__(self, this: Routine, src: LocalTensor, inputs: dict[str, Any]) -> None:
        if inputs.get("is_nz"):
            raise NotModelledError(f"{this.call.name} on data in the NZ format is not modelled")
        shape: SoftMaxShapeInfo = inputs["shape"]
        tiling: SoftMaxTiling = inputs.get("tiling") or SoftMaxTiling()
        self._this, self._dtype, self._config = this, src.dtype, inputs.get("config") or SoftmaxConfig()
        self.rows, self.pitch = shape[:2] if shape.src_m and shape.src_k else tiling[:2]
        self.columns = self._config.ori_src_k or shape.ori_src_k or self.pitch
        tensors = [value for value in inputs.values() if isinstance(value, LocalTensor)]
        self.are_legal = this.takes(src, *tensors) and this.has_rows(src, self.columns, self.pitch)

    def data(self, tensor: LocalTensor) -> Matrix:
        return Matrix(tensor, self.rows, self.pitch)

    def statistic(self, tensor: LocalTensor) -> Matrix:
        return Matrix(tensor, self.rows, 1 if self._config.mode else tensor.block_elements)

    def max(self, x: Array) -> Any:
        return x[:, : self.columns].max(axis=1, keepdims=True)

    def sum(self, x: Array) -> Any:
        return x[:, : self.columns].sum(axis=1, keepdims=True)

    def run(self, meaning: Any, reads: list[Matrix], writes: list[Matrix], passes: Passes) -> None:
        if self.are_legal:
            need = softmax_need(self._this.call.name, self.rows, self.pitch, self._dtype.itemsize)
            self._this.run(meaning, reads, writes, passes.over(self._dtype, self.pitch, self.rows), need)


_FLAGS = "bool isReuseSource=false, bool isBasicBlock=false, bool isNz=false, SoftmaxConfig config={}"
_SHAPED = "SoftMaxTiling tiling, SoftMaxShapeInfo shape={}"


def _in_both_precisions(template: str, tensors: str) -> list[str]:
    """Statistics, marked S, have the data's type, or are floats beside half data."""
    same, mixed = tensors.replace("<S>", "<T>"), tensors.replace("<T>", "<half>").replace("<S>", "<float>")
    return [f"<T, {template}>({parameters}, tmp?, {_SHAPED})" for parameters in (same, mixed)]


@routine(
    "SoftMax",
    *_in_both_precisions(_FLAGS, "Local<T> dst, Local<S> sums, Local<S> maxima, Local<T> src"),
    f"<T, {_FLAGS.replace(' bool isNz=false,', '')}>(Local<T> dst, Local<T> src, tmp?, {_SHAPED})",
)
@routine(
    "LogSoftMax",
    "<T, bool isReuseSource=false, bool isNz=false>"
    "(Local<T> dst, Local<T> sums, Local<T> maxima, Local<T> src, tmp, LogSoftMaxTiling tiling, "
    "SoftMaxShapeInfo shape={})",
)
def _softmax(this: Routine, src: LocalTensor, **inputs: Any) -> None:
    """LogSoftMax takes logarithms to base 10, as the vendor's does."""
    rows, is_log = _Rows(this, src, inputs), this.call.name == "LogSoftMax"

    def meaning(x: Array) -> tuple[Array, ...]:
        powers = np.exp(x - (peak := rows.max(x)))
        shares = powers / (total := rows.sum(powers))
        return np.log10(shares) if is_log else shares, total, peak

    writes = [rows.data(inputs["dst"]), *(rows.statistic(inputs[key]) for key in ("sums", "maxima") if key in inputs)]
    rows.run(meaning, [rows.data(src)], writes, Passes(is_log, 1, 1, 1 + is_log, reductions=2))


@routine("SimpleSoftMax", *_in_both_precisions(_FLAGS, "Local<T> dst, Local<S> sums, Local<S> maxima, Local<T> src"))
def _simple(this: Routine, src: LocalTensor, **inputs: Any) -> None:
    rows = _Rows(this, src, inputs)
    rows.run(
        lambda x, total, peak: np.exp(x - peak[:, :1]) / total[:, :1],
        [rows.data(src), rows.statistic(inputs["sums"]), rows.statistic(inputs["maxima"])],
        [rows.data(inputs["dst"])],
        Passes(0, 1, 1, 1),
    )


_GRADIENT = "Local<T> dst, Local<T> grad, Local<T> src, tmp?, SoftMaxTiling tiling"


@routine(
    "SoftmaxGrad",
    f"<T, bool isReuseSource=false, bool isNz=false>({_GRADIENT}, bool isFront=false, SoftMaxShapeInfo shape={{}})",
)
@routine("SoftmaxGradFront", f"<T, bool isBasicBlock=false, bool isNz=false>({_GRADIENT}, SoftMaxShapeInfo shape={{}})")
def _gradient(this: Routine, src: LocalTensor, is_front: bool = True, **inputs: Any) -> None:
    rows = _Rows(this, src, inputs)
    rows.run(
        lambda grad, y: rows.sum(grad * y) if is_front else (grad - rows.sum(grad * y)) * y,
        [rows.data(inputs["grad"]), rows.data(src)],
        [(rows.statistic if is_front else rows.data)(inputs["dst"])],
        Passes(0, 1 if is_front else 3, reductions=1),
    )


_FLASH = "Local<S> sums, Local<S> maxima, Local<T> src, Local<T> expMax"
_UNUSED_AT_FIRST = {name: f"ascendsim::or_empty({name})" for name in ("expMax", "inSums", "inMaxima", "inMeans")}


@routine(
    "SoftmaxFlashV2",
    *_in_both_precisions(
        f"bool isUpdate=false, {_FLAGS}", f"Local<T> dst, {_FLASH}, Local<S> inSums, Local<S> inMaxima"
    ),
    **_UNUSED_AT_FIRST,
)
def _flash_v2(this: Routine, src: LocalTensor, is_update: bool, **inputs: Any) -> None:
    """One tile of an online softmax. The result is not yet divided by the sum."""
    rows = _Rows(this, src, inputs)

    def meaning(x: Array, *earlier: Array) -> tuple[Array, ...]:
        old_total, old_peak = (one[:, :1] for one in earlier) if earlier else (0, -np.inf)
        peak = np.maximum(rows.max(x), old_peak)
        powers, decay = np.exp(x - peak), np.exp(old_peak - peak)
        return powers, rows.sum(powers) + decay * old_total, peak, decay

    reads = [rows.data(src), *(rows.statistic(inputs[key]) for key in ("in_sums", "in_maxima") if is_update)]
    writes = [rows.statistic(inputs[key]) for key in ("sums", "maxima", "exp_max")[: 2 + is_update]]
    rows.run(meaning, reads, [rows.data(inputs["dst"]), *writes], Passes(0, 1, 0, 1, reductions=2))


@routine(
    "SoftmaxFlashV3",
    f"<T, S, bool isUpdate=false, {_FLAGS}>(Local<T> dst, Local<S> means, {_FLASH}, Local<S> inMeans, "
    "Local<S> inSums, Local<S> inMaxima, tmp?, SoftMaxTiling tiling, SoftMaxParams shape)",
    **_UNUSED_AT_FIRST,
)
def _flash_v3(this: Routine, src: LocalTensor, is_update: bool, **inputs: Any) -> None:
    """As V2, after each eighth of a row is shifted by how far its mean lies from the row's."""
    rows, params = _Rows(this, src, inputs), inputs["shape"]
    head = _PARTS * _LANES
    rows.are_legal &= this.require(
        rows.pitch >= head and not rows.pitch % _LANES and params.split_mean_cnt == _PARTS and params.alpha != 1,
        f"needs rows of {head} or more elements, in {_LANES}s, a splitMeanCnt of {_PARTS} and an alpha below 1",
    )

    def meaning(x: Array, *earlier: Array) -> tuple[Array, ...]:
        gain, width = params.alpha / (1 - params.alpha), rows.pitch // _PARTS
        # The first 512 elements are summed by block, and the rest are added to those sums lane by lane.
        lanes = x[:, :head].reshape(len(x), _LANES, _PARTS).sum(axis=2)
        lanes += x[:, head:].reshape(len(x), rows.pitch // _LANES - _PARTS, _LANES).sum(axis=1)
        part_means = lanes.reshape(len(x), _PARTS, _PARTS).sum(axis=2) / width
        row_mean = part_means.mean(axis=1, keepdims=True)
        x = x - np.repeat((row_mean - part_means) * gain, width, axis=1)
        old_mean, old_total, old_peak = (one[:, :1] for one in earlier) if earlier else (row_mean, 0, -np.inf)
        mean = old_mean + (row_mean - old_mean) / params.loop_cnt
        shift, old_peak = (row_mean - mean) * gain, old_peak + (old_mean - mean) * gain
        peak = np.maximum(rows.max(x) + shift, old_peak)
        powers, decay = np.exp(x - (peak - shift)), np.exp(old_peak - peak)
        return powers, mean, rows.sum(powers) + decay * old_total, peak, decay

    reads = [rows.statistic(inputs[key]) for key in ("in_means", "in_sums", "in_maxima") if is_update]
    writes = [rows.statistic(inputs[key]) for key in ("means", "sums", "maxima", "exp_max")[: 3 + is_update]]
    rows.run(meaning, [rows.data(src), *reads], [rows.data(inputs["dst"]), *writes], Passes(0, 2, 0, 1, reductions=3))


@routine(
    "AdjustSoftMaxRes",
    "<T, U, bool isNz=false, uint8_t stepSizeMode=0>"
    "(Local<T> dst, Local<U> maxima, uint32_t wantedBits, T scalar, SoftMaxShapeInfo shape) -> bool",
)
def _adjust(this: Routine, dst: LocalTensor, wanted_bits: int, step_size_mode: int, **inputs: Any) -> None:
    """Rows whose maximum has the wanted bits are overwritten. Returns whether there were any."""
    rows, maxima = _Rows(this, dst, inputs), inputs["maxima"]
    this.call.answer = lambda ub: bool(ADJUSTED.view(ub, bool)[0])
    if not rows.are_legal:
        return
    words = maxima.reinterpret_cast(f"uint{8 * maxima.dtype.itemsize}")
    peaks = Matrix(words, rows.rows, 1, 1 if step_size_mode else words.block_elements)
    wanted = np.array(wanted_bits).astype(words.dtype)

    def look(ub: Array, _: Any) -> None:
        ADJUSTED.view(ub, bool)[:] = (peaks.view(ub) == wanted).any()

    this.call.vector(
        look,
        [peaks.operand],
        [],
        "reduce_repeat",
        32,
        ceil_div(peaks.operand.end - words.address, REPEAT_BYTES),
        estimated=True,
    )
    this.call.sync(V, S)
    this.run(
        lambda x, peak, scalar: np.where(peak == wanted, scalar, x),
        [rows.data(dst), peaks],
        [rows.data(dst)],
        Passes(1, widens=False).over(maxima.dtype, rows.rows * peaks.pitch),
        scalar=dst.dtype,
    )
