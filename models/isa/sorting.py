"""Sort32 and MrgSort. They order 8-byte records, a score and then an index, from the highest score down."""

from typing import Any

import numpy as np

from ascendsim.models.dtypes import Array, DType, bits
from ascendsim.models.footprint import ceil_div
from ascendsim.models.instruction import Footprints
from ascendsim.models.isa.call import Call
from ascendsim.models.isa.operands import Operand
from ascendsim.models.isa.registers import MERGED_COUNTS
from ascendsim.models.isa.streams import FLOATS
from ascendsim.models.isa.table import define
from ascendsim.models.isa.types import MrgSort4Info, MrgSortSrcList
from ascendsim.models.pipes import S, V
from ascendsim.models.tensors import LocalTensor

_GROUP = 32
_RECORD_BYTES = 8
_LISTS = {0b11: 2, 0b111: 3, 0b1111: 4}


def descending(records: Array, dtype: DType) -> Array:
    return ranking(records.astype(f"u{dtype.itemsize}").view(dtype))


def ranking(scores: Array) -> Array:
    """The order of each row: NaNs, and then from the highest down. Of equal scores, the earlier comes first."""
    return np.lexsort((-scores, ~np.isnan(scores)))


def _records(tensor: LocalTensor, count: int, alignment: int = 32) -> Operand:
    return Operand.first(tensor.reinterpret_cast(np.uint64), count, alignment).unstreamed()


@define("Sort32", "<T>(Local<T> dst, Local<T> scores, Local<uint32_t> indices, int32_t repeatTime)", dtypes=FLOATS)
def sort_groups(call: Call, dst: LocalTensor, scores: LocalTensor, indices: LocalTensor, repeat_time: int) -> None:
    if not call.check_dtype(dst.dtype, FLOATS, scores.dtype):
        return
    repeats = call.repeats(repeat_time)
    low = Operand.first(scores.reinterpret_cast(f"uint{bits(scores.dtype)}"), repeats * _GROUP).unstreamed()
    high, target = Operand.first(indices, repeats * _GROUP).unstreamed(), _records(dst, repeats * _GROUP)

    def compute(ub: Array, _: Any) -> None:
        records = (high.load(ub).astype(np.uint64) << 32 | low.load(ub)).reshape(repeats, _GROUP)
        target.store(ub, np.take_along_axis(records, descending(records, dst.dtype), axis=1).ravel())

    call.vector(compute, [low, high], [target], "sort", bits(dst.dtype), repeats)


@define("MrgSort", "<T>(Local<T> dst, MrgSortSrcList<T> src, MrgSort4Info params)", dtypes=FLOATS)
def _merge(call: Call, dst: LocalTensor, src: MrgSortSrcList, params: MrgSort4Info) -> None:
    if params.valid_bit not in _LISTS:
        call.fault("bad-operand", f"has validBit {params.valid_bit}; use 3, 7 or 15, for two, three or four lists")
        return
    lengths, stops = params.element_lengths[: _LISTS[params.valid_bit]], params.if_exhausted_suspension
    is_legal = [call.check_range("a list of length", length, 0, 4095) for length in lengths]
    repeats, total = call.repeats(params.repeat_times), sum(lengths)
    if not (call.check_dtype(dst.dtype) and all(is_legal) and repeats and total):
        return
    step = total * _RECORD_BYTES // dst.dtype.itemsize
    sources = [
        _records(tensor[repeat * step :], length, _RECORD_BYTES)
        for repeat in range(repeats)
        for tensor, length in zip(src, lengths, strict=False)
        if length
    ]
    owners = np.repeat(np.arange(len(lengths)), lengths)
    lasts = np.cumsum([length for length in lengths if length]) - 1

    def merged(ub: Array) -> tuple[Array, Array]:
        """The records that come out, and their places in the sources."""
        records = np.concatenate([source.load(ub) for source in sources]).reshape(repeats, total)
        order = descending(records, dst.dtype)
        if stops:
            order = order[:1, : np.isin(order[0], lasts).argmax() + 1]
        return np.take_along_axis(records[: len(order)], order, axis=1).ravel(), order[-1]

    def compute(ub: Array, _: Any) -> None:
        records, order = merged(ub)
        _records(dst, records.size).store(ub, records)
        MERGED_COUNTS.view(ub, np.uint16)[:] = np.bincount(owners[order], minlength=4) * stops

    def exact(ub: Array) -> tuple[Footprints, Footprints]:
        return tuple(one for source in sources for one in source.footprints), _records(
            dst, merged(ub)[0].size
        ).footprints

    target, passes = _records(dst, repeats * total), ceil_div(repeats * total, _GROUP)
    call.vector(compute, sources, [target], "merge", bits(dst.dtype), passes, exact=exact if stops else None)


@define("GetMrgSortResult", f"({', '.join(f'Out<uint16_t> taken{number}' for number in range(1, 5))})")
def _get_merged_counts(call: Call) -> None:
    call.sync(V, S)
    call.answer = lambda ub: tuple(MERGED_COUNTS.view(ub, np.uint16).tolist())
