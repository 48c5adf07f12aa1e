"""Sums, maxima and minima: of pairs, of blocks, of repeats and of whole tensors. Sums add neighbours, as a tree."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from ascendsim.models.dtypes import Array, as_dtype, bits
from ascendsim.models.footprint import BLOCK_BYTES, REPEAT_BLOCKS, ceil_div
from ascendsim.models.instruction import Work, scalar_call
from ascendsim.models.isa.call import Call
from ascendsim.models.isa.operands import Lanes, Operand
from ascendsim.models.isa.registers import EXTREME_INDEX, EXTREME_VALUE, SUM
from ascendsim.models.isa.streams import FLOATS, masked
from ascendsim.models.isa.table import define
from ascendsim.models.isa.types import ReduceOrder, ReduceType
from ascendsim.models.pipes import MTE3, S, V
from ascendsim.models.tensors import LocalTensor

_NEUTRAL = {ReduceType.SUM: 0.0, ReduceType.MAX: -np.inf, ReduceType.MIN: np.inf}
_NAMES = {"Sum": ReduceType.SUM, "Max": ReduceType.MAX, "Min": ReduceType.MIN}
_MAX_LOOPED_REPEATS = 2**16 - 1  # where the library loops over instructions; UB holds far fewer


def _rows(lanes: Lanes, source: Operand, kind: int) -> Callable[[Array], Array]:
    """Loads one row for each repeat, with a neutral value in the lanes that are masked off."""
    if lanes.total == lanes.repeats * lanes.width:
        return lambda ub: source.load(ub).reshape(-1, lanes.width)
    active = lanes.active()

    def load(ub: Array) -> Array:
        rows = np.full(active.shape, _NEUTRAL[kind], source.tensor.dtype)
        rows[active] = source.load(ub)
        return rows

    return load


def _reduce(values: Array, kind: int) -> Array:
    """Along the last axis, whose length is a power of two."""
    if kind != ReduceType.SUM:
        return np.asarray(values.max(axis=-1) if kind == ReduceType.MAX else values.min(axis=-1))
    while values.shape[-1] > 1:
        values = values[..., 0::2] + values[..., 1::2]
    return values[..., 0]


def _extremes(ub: Array, rows: Array, active: Array, kind: int) -> tuple[Array, Array, int]:
    """Each row's extreme and its first lane, and the row with the extreme of all, which also goes to the registers."""
    best = _reduce(rows, kind)
    lanes = (active & ((rows == best[:, None]) | (rows != rows))).argmax(axis=1)
    row = int(best.argmax() if kind == ReduceType.MAX else best.argmin())
    EXTREME_VALUE.view(ub, rows.dtype)[0] = best[row]
    EXTREME_INDEX.view(ub, np.uint32)[0] = row * rows.shape[1] + lanes[row]
    return best, lanes, row


def _codes(values: Array) -> Array:
    """An index is stored as the bits of an element, so values that go beside one are handled as bits too."""
    return values.view(f"u{values.dtype.itemsize}")


def reduce_groups(
    call: Call,
    dst: LocalTensor,
    src: LocalTensor,
    dst_rep_stride: int,
    src_blk_stride: int,
    src_rep_stride: int,
    group: str,
    kind: int,
    order: int = ReduceOrder.ORDER_ONLY_VALUE,
    dst_blk_stride: int = 0,  # has no effect
    **extent: Any,
) -> None:
    """One result for each pair, block or repeat that has an active lane."""
    if group == "pair" and kind != ReduceType.SUM:
        call.fault("bad-operand", "can only add; use ReduceType::SUM")
    if not call.check_dtype(dst.dtype, FLOATS, src.dtype):
        return
    lanes, size = call.lanes(bits(src.dtype), **extent), src.dtype.itemsize
    if not lanes.repeats:
        return
    source = lanes.operand(src, src_blk_stride, src_rep_stride)
    load, active = _rows(lanes, source, kind), lanes.active()
    results = {"pair": lanes.width // 2, "block": REPEAT_BLOCKS, "repeat": 1}[group]
    is_written = active.reshape(lanes.repeats, results, -1).any(axis=2)
    is_extreme = group == "repeat" and kind != ReduceType.SUM
    if is_extreme and order == ReduceOrder.ORDER_ONLY_INDEX:
        size = 4
    elif is_extreme and order != ReduceOrder.ORDER_ONLY_VALUE:
        results, is_written = 2, is_written.repeat(2, axis=1)
    index = np.arange(lanes.repeats)[:, None] * dst_rep_stride * results + np.arange(results)
    target = Operand.at(dst.reinterpret_cast(f"uint{8 * size}"), index[is_written], min(results * size, BLOCK_BYTES))

    def compute(ub: Array, _: Any) -> None:
        if is_extreme:
            best, places, _row = _extremes(ub, load(ub), active, kind)
            columns = ([_codes(best), places], [places, _codes(best)], [_codes(best)], [places])[order]
            target.store(ub, np.stack(columns, axis=1).ravel())
        else:
            target.store(ub, _codes(_reduce(load(ub).reshape(lanes.repeats, results, -1), kind)[is_written]))

    cost = {"pair": "simple", "block": "reduce_block", "repeat": "reduce_repeat"}[group]
    call.vector(compute, [source], [target], cost, lanes.element_bits, lanes.repeats)


def _by_group(names: str, template: str, parameters: str, group: str, **fixed: Any) -> None:
    source = "U" if template.endswith("U") else "T"
    signature = f"<{template}, bool isSetMask=true>(Local<T> dst, Local<{source}> src, {parameters})"
    define(names, *masked(signature, "int32_t"), dtypes=FLOATS)(functools.partial(reduce_groups, group=group, **fixed))


_STRIDES = "int32_t dstRepStride, int32_t srcBlkStride, int32_t srcRepStride"
_MASK_FIRST, _MASK_SECOND = f"MASK, int32_t repeatTime, {_STRIDES}", f"int32_t repeatTime, MASK, {_STRIDES}"
_ORDERED = f"{_MASK_FIRST}, ReduceOrder order=ReduceOrder::ORDER_VALUE_INDEX"

for _name, _kind in _NAMES.items():
    _by_group(f"WholeReduce{_name}", "T", _MASK_FIRST if _kind == ReduceType.SUM else _ORDERED, "repeat", kind=_kind)
    _by_group(f"BlockReduce{_name}", "T", _MASK_SECOND, "block", kind=_kind)
_by_group("PairReduceSum", "T", _MASK_SECOND, "pair", kind=ReduceType.SUM)
_by_group(
    "RepeatReduceSum",
    "T",
    "int32_t repeatTime, MASK, int32_t dstBlkStride, int32_t srcBlkStride, int32_t dstRepStride, int32_t srcRepStride",
    "repeat",
    kind=ReduceType.SUM,
)
_by_group("ReduceRepeat", "ReduceType kind, T, U", _ORDERED, "repeat")
_by_group("ReduceDataBlock", "ReduceType kind, T, U", _MASK_FIRST, "block")
_by_group("ReducePairElem", "ReduceType kind, T, U", _MASK_FIRST, "pair")

_WHOLE = "Local<T> dst, Local<T> src, Local<T> work"
_LOOPED = "MASK, int32_t repeatTime, int32_t srcRepStride"


@define(
    "ReduceSum",
    f"<T, bool isSetMask=true>({_WHOLE}, int32_t count)",
    *masked(f"<T>({_WHOLE}, {_LOOPED})", "int32_t"),
    dtypes=FLOATS,
)
def _sum_all(
    call: Call, dst: LocalTensor, src: LocalTensor, work: LocalTensor, src_rep_stride: int = 8, **extent: Any
) -> None:
    """With a count, the repeats' sums are added in turn. With a mask, they go to `work` and are added as a tree."""
    lanes = call.lanes(bits(src.dtype), max_repeats=_MAX_LOOPED_REPEATS, **extent)
    if not call.check_dtype(dst.dtype, FLOATS, src.dtype) or not lanes.repeats:
        return
    source, target = lanes.operand(src, 1, src_rep_stride), Operand.first(dst, 1, dst.dtype.itemsize)
    load, in_turn = _rows(lanes, source, ReduceType.SUM), "count" in extent
    partial = Operand.first(work, 0 if in_turn else lanes.repeats, work.dtype.itemsize)
    padding = (1 << (lanes.repeats - 1).bit_length()) - lanes.repeats

    def compute(ub: Array, _: Any) -> None:
        sums = _reduce(load(ub), ReduceType.SUM)
        if in_turn:
            total = SUM.view(ub, sums.dtype)[0] = np.add.accumulate(sums)[-1]
        else:
            total = _reduce(np.pad(sums, (0, padding)), ReduceType.SUM)
            partial.store(ub, sums)
        target.store(ub, total)

    then = [] if in_turn else _later_passes(lanes, 1)
    call.vector(compute, [source], [target, partial], "reduce_repeat", lanes.element_bits, lanes.repeats, then)
    if len(then) < 2:
        _store_by_scalar_unit(call)


def _extreme_of_all(
    call: Call,
    dst: LocalTensor,
    src: LocalTensor,
    work: LocalTensor,
    cal_index: bool,
    kind: int,
    src_rep_stride: int = 8,
    **extent: Any,
) -> None:
    lanes = call.lanes(bits(src.dtype), max_repeats=_MAX_LOOPED_REPEATS, **extent)
    if not call.check_dtype(dst.dtype, FLOATS, src.dtype) or not lanes.repeats:
        return
    source, size = lanes.operand(src, 1, src_rep_stride), src.dtype.itemsize
    load, active = _rows(lanes, source, kind), lanes.active()
    is_direct = cal_index and lanes.repeats == 1
    has_tail = lanes.repeats > 1 and lanes.last_mask != lanes.mask
    target = Operand.first(dst.reinterpret_cast(f"uint{8 * size}"), 1 + cal_index, size * (1 + is_direct))
    # The library leaves a value and an index for each whole repeat in `work`.
    kept = 0 if is_direct else lanes.repeats - has_tail
    partial = Operand.first(work.reinterpret_cast(target.tensor.dtype), 2 * kept, 2 * size)

    def compute(ub: Array, _: Any) -> None:
        best, places, row = _extremes(ub, load(ub), active, kind)
        partial.store(ub, np.stack([_codes(best), places], axis=1)[:kept].ravel())
        result = [_codes(best)[row], row * src_rep_stride * src.block_elements + places[row]]
        target.store(ub, np.array(result[: 1 + cal_index]))

    single = Work("reduce_repeat", lanes.element_bits, 1)
    then = ([*_later_passes(lanes, 2)[:1], single] if kept > 1 else []) + [single] * 2 * has_tail
    call.vector(compute, [source], [target, partial], "reduce_repeat", lanes.element_bits, lanes.repeats, then)
    for _ in range(0 if is_direct else 3 if has_tail else 1):
        _store_by_scalar_unit(call)


for _name in ("Max", "Min"):
    define(
        f"Reduce{_name}",
        f"<T>({_WHOLE}, int32_t count, bool calIndex=false)",
        *masked(f"<T>({_WHOLE}, {_LOOPED}, bool calIndex=false)", "int32_t"),
        dtypes=FLOATS,
    )(functools.partial(_extreme_of_all, kind=_NAMES[_name]))


def _later_passes(lanes: Lanes, results_per_repeat: int) -> list[Work]:
    passes, repeats = [], lanes.repeats
    while repeats > 1:
        repeats = ceil_div(repeats * results_per_repeat, lanes.width)
        passes.append(Work("reduce_repeat", lanes.element_bits, repeats))
    return passes


def _store_by_scalar_unit(call: Call) -> None:
    """The scalar unit waits for the result and stores it, so all later work waits too."""
    call.sync(V, S)
    call.emit(scalar_call(call.name, "ub_write"))
    call.sync(S, V)
    call.sync(S, MTE3)


@define("GetAccVal GetReduceRepeatSumSpr", "<dtype Dtype>() -> Dtype", dtypes=FLOATS)
def _get_sum(call: Call, dtype: Any) -> None:
    call.sync(V, S)
    call.answer = lambda ub: SUM.view(ub, as_dtype(dtype))[0]


@define(
    "GetReduceMaxMinCount GetReduceRepeatMaxMinSpr", "<dtype Dtype>(Out<Dtype> value, Out<Dtype> index)", dtypes=FLOATS
)
def _get_extreme(call: Call, dtype: Any) -> None:
    call.sync(V, S)
    call.answer = lambda ub: tuple(one.view(ub, as_dtype(dtype))[0] for one in (EXTREME_VALUE, EXTREME_INDEX))
