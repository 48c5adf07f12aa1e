"""Sorting by score. Sorted data is kept as 8-byte records: a score, then at byte 4 its index."""

from enum import IntEnum
from typing import Annotated, Any, NamedTuple

import numpy as np

from ascendsim.models.dtypes import Array, bits
from ascendsim.models.footprint import align_up, ceil_div
from ascendsim.models.instruction import Work
from ascendsim.models.isa.call import MAX_REPEATS
from ascendsim.models.isa.library.routine import Matrix, Need, Routine, column, routine, row
from ascendsim.models.isa.library.structs import I32
from ascendsim.models.isa.sorting import ranking
from ascendsim.models.isa.types import Bool, public
from ascendsim.models.tensors import LocalTensor

RECORD_BYTES = 8
_GROUP = 32  # records that one repeat sorts
_MAX_TOP_K_COLUMNS = 4096


@public
class TopKMode(IntEnum):
    TOPK_NORMAL = 0
    TOPK_NSMALL = 1


@public
class SortType(IntEnum):
    RADIX_SORT = 0
    MERGE_SORT = 1


@public
class SortConfig(NamedTuple):
    type: Annotated[int, "SortType"] = 0
    is_descend: Bool = False
    has_src_index: Bool = False
    has_dst_index: Bool = False


@public
class TopKInfo(NamedTuple):
    outter: I32 = 1
    inner: I32 = 0
    n: I32 = 0


def sort_need(count: int, score_bytes: int, index_bytes: int, reuses_source: bool, config: SortConfig) -> Need:
    """Only later chips have the radix sort, but host code that serves both asks about it all the same."""
    copied = 0 if reuses_source else score_bytes + index_bytes * (config.has_src_index or config.has_dst_index)
    nbytes = count * RECORD_BYTES if config.type == SortType.MERGE_SORT else align_up(count) * (7 + copied) + 512
    return Need.exactly(nbytes)


def top_k_need(rows: int, columns: int, has_index: bool, mode: int, is_largest: bool) -> Need:
    if mode == TopKMode.TOPK_NORMAL:
        nbytes = columns * (2 * RECORD_BYTES + 4 * (not has_index))
    else:
        nbytes = rows * columns * (RECORD_BYTES + 4 * (not has_index) + 4 * (not is_largest)) + 64
    return Need.exactly(nbytes)


def _sorting_work(score_bits: int, groups: int, is_merged: bool) -> list[Work]:
    """Groups are sorted, and then merged four at a time, with a copy after each level."""
    levels = ceil_div((groups - 1).bit_length(), 2) if is_merged else 0
    return [Work("sort", score_bits, groups), *[Work("merge", score_bits, groups), Work("simple", 16, groups)] * levels]


def _fields(records: LocalTensor, count: int) -> list[Matrix]:
    indices = Matrix(records.reinterpret_cast(np.uint32), count, 2)
    return [Matrix(records, count, 1, RECORD_BYTES // records.dtype.itemsize), indices]


@routine(
    "Sort",
    "<T, bool isFullSort>(Local<T> dst, Local<T> src, Local<uint32_t> index, Local<T> work, int32_t repeatTime)",
    work="ascendsim::or_empty(work)",
)
def _sort(
    this: Routine,
    dst: LocalTensor,
    src: LocalTensor,
    index: LocalTensor,
    work: LocalTensor,
    repeat_time: int,
    is_full_sort: bool,
) -> None:
    if not (this.takes(dst, src) and this.call.check_range("a repeat count of", repeat_time, 0, MAX_REPEATS)):
        return
    count = repeat_time * _GROUP
    shape = (1, count) if is_full_sort else (repeat_time, _GROUP)

    def meaning(scores: Array, indices: Array) -> Array:
        order = ranking(scores)
        words = scores.view(f"u{scores.itemsize}")
        return np.stack([np.take_along_axis(field, order, 1).ravel() for field in (words, indices)], axis=1)

    this.run(
        meaning,
        [Matrix(src, *shape), Matrix(index, *shape)],
        _fields(dst, count)[1:],
        _sorting_work(bits(src.dtype), repeat_time, is_full_sort),
        spoils=[row(work.reinterpret_cast(np.uint8), count * RECORD_BYTES * (is_full_sort and repeat_time > 1))],
        exact=True,
    )


@routine("Extract", "<T>(Local<T> dst, Local<uint32_t> dstIndex, Local<T> src, int32_t repeatTime)")
def _extract(this: Routine, dst: LocalTensor, dst_index: LocalTensor, src: LocalTensor, repeat_time: int) -> None:
    if this.takes(dst, src) and this.call.check_range("a repeat count of", repeat_time, 0, MAX_REPEATS):
        count = repeat_time * _GROUP
        this.run(
            lambda scores, words: (scores, words[:, 1:]),
            _fields(src, count),
            [column(dst, count), column(dst_index, count)],
            [Work("gather_mask", bits(src.dtype), repeat_time)] * 2,
            exact=True,
        )


@routine(
    "TopK",
    "<T, bool isInitIndex=false, bool isHasFinish=false, bool isReuseSource=false, TopKMode mode=TopKMode::TOPK_NORMAL>"
    "(Local<T> dst, Local<int32_t> dstIndex, Local<T> src, Local<int32_t> srcIndex, Local<bool> finished, tmp?, "
    "int32_t k, TopkTiling tiling, TopKInfo info, bool isLargest=true)",
    srcIndex="ascendsim::or_empty(srcIndex)",
    finished="ascendsim::or_empty(finished)",
)
def _top_k(
    this: Routine,
    dst: LocalTensor,
    dst_index: LocalTensor,
    src: LocalTensor,
    src_index: LocalTensor,
    finished: LocalTensor,
    k: int,
    info: TopKInfo,
    is_largest: bool,
    is_init_index: bool,
    is_has_finish: bool,
    mode: TopKMode,
    **_: Any,
) -> None:
    """The padding of a row takes part, so the kernel must have filled it with scores that lose."""
    rows, columns, unpadded = info
    is_small = mode == TopKMode.TOPK_NSMALL
    checks = [
        this.takes(dst, src),
        this.call.check_range("an outter of", rows, 1, this.call.chip.ub_bytes // _GROUP),
        this.call.check_range("an inner of", columns, _GROUP, _GROUP if is_small else _MAX_TOP_K_COLUMNS),
        this.require(not columns % _GROUP, f"has an inner of {columns}, but it must be a multiple of {_GROUP}"),
        this.call.check_range("a k of", k, 1, min(unpadded, columns)),
    ]
    if not all(checks):
        return

    def meaning(scores: Array, *given: Array) -> tuple[Array, Array]:
        order = ranking(scores if is_largest else -scores)[:, :k]
        indices = np.take_along_axis(given[0], order, 1) if is_init_index else order
        return np.take_along_axis(scores, order, 1), np.where(
            given[-1], unpadded, indices
        ) if is_has_finish else indices

    reads = [Matrix(src, rows, columns)]
    reads += [Matrix(src_index, rows if is_small else 1, columns)] * is_init_index
    reads += [column(finished, rows)] * is_has_finish
    writes = [Matrix(one, rows, k, k if is_small else align_up(k, one.block_elements)) for one in (dst, dst_index)]
    groups = (rows if is_small else 1) * columns // _GROUP
    work = _sorting_work(bits(src.dtype), groups, not is_small) + [Work("gather_mask", 32, groups)] * 2
    need = top_k_need(rows, columns, is_init_index, mode, is_largest)
    this.run(meaning, reads, writes, work * (1 if is_small else rows), need)
