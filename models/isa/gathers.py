"""Instructions that move elements about UB: Copy, Brcb, Gather, Gatherb and GatherMask; and CreateVecIndex."""

import functools
from collections.abc import Iterator
from typing import Any

import numpy as np

from ascendsim.models.dtypes import Array, bits
from ascendsim.models.footprint import BLOCK_BYTES, REPEAT_BLOCKS, REPEAT_BYTES, Footprint, ceil_div
from ascendsim.models.instruction import Fault, Footprints, Work, scalar_call
from ascendsim.models.isa.call import FULL_MASK, Call, scalar_of
from ascendsim.models.isa.operands import Lanes, Operand
from ascendsim.models.isa.registers import KEPT_COUNT
from ascendsim.models.isa.streams import ANY_16_OR_32_BITS, check_block_stride, masked, operands, stream
from ascendsim.models.isa.table import define
from ascendsim.models.isa.types import BrcbRepeatParams, CopyRepeatParams, GatherMaskParams, GatherRepeatParams
from ascendsim.models.pipes import S, V
from ascendsim.models.tensors import REGISTERS, UB_BACKING_BYTES, LocalTensor

# GatherMask's built-in patterns: of every so many elements, which one is kept.
_PATTERNS = {1: (2, 0), 2: (2, 1), 3: (4, 0), 4: (4, 1), 5: (4, 2), 6: (4, 3), 7: (1, 0)}


@define(
    "Copy",
    *masked("<T, bool isSetMask=true>(Local<T> dst, Local<T> src, MASK, int32_t repeatTime, CopyRepeatParams params)"),
    dtypes=ANY_16_OR_32_BITS,
)
def copy(call: Call, dst: LocalTensor, src: LocalTensor, params: CopyRepeatParams, **extent: Any) -> None:
    call.check_range("a dstRepeatSize of", params.dst_repeat_size, 0, 4095)
    call.check_range("a srcRepeatSize of", params.src_repeat_size, 0, 4095)
    if call.check_dtype(dst.dtype, ANY_16_OR_32_BITS, src.dtype):
        lanes = call.lanes(bits(dst.dtype), **extent)
        if call.modes.counter_mode:
            repeats = call.repeats(extent["repeat_time"])
            is_legal = call.check_range("a total count of", lanes.total * repeats, 0, UB_BACKING_BYTES)
            lanes = Lanes.long(lanes.total, repeats * is_legal, lanes.width)
        target, source = operands(lanes, [_as_bits(dst), _as_bits(src)], params)
        stream(call, lanes, target, [source], lambda _, values: values)


def _as_bits(tensor: LocalTensor) -> LocalTensor:
    return tensor.reinterpret_cast(f"uint{bits(tensor.dtype)}")


def _whole_blocks(call: Call, dst: LocalTensor, repeat_time: int, strides: tuple[int, int]) -> tuple[Lanes, Operand]:
    """The destination of an instruction that ignores the mask, and resets it."""
    call.modes = call.modes._replace(mask=FULL_MASK)
    lanes = Lanes.masked(FULL_MASK, call.repeats(repeat_time), REPEAT_BYTES // dst.dtype.itemsize)
    return lanes, lanes.operand(dst, strides[0] or 1, strides[1])


@define(
    "Brcb", "<T>(Local<T> dst, Local<T> src, int32_t repeatTime, BrcbRepeatParams params)", dtypes=ANY_16_OR_32_BITS
)
def fill_blocks(call: Call, dst: LocalTensor, src: LocalTensor, repeat_time: int, params: BrcbRepeatParams) -> None:
    if call.check_dtype(dst.dtype, ANY_16_OR_32_BITS, src.dtype):
        lanes, target = _whole_blocks(call, dst, repeat_time, params)
        source = Operand.first(src, lanes.repeats * REPEAT_BLOCKS).unstreamed()

        def compute(ub: Array, _: Any) -> None:
            target.store(ub, source.load(ub).repeat(dst.block_elements))

        call.vector(compute, [source], [target], "simple", lanes.element_bits, lanes.repeats)


_GATHERED = "<T>(Local<T> dst, Local<T> src, Local<uint32_t> offsets"


@define(
    "Gather",
    f"{_GATHERED}, uint32_t base, uint32_t count)",
    *masked(f"{_GATHERED}, uint32_t base, MASK, int32_t repeatTime, uint16_t dstRepStride)"),
    dtypes=ANY_16_OR_32_BITS,
)
def gather(
    call: Call,
    dst: LocalTensor,
    src: LocalTensor,
    offsets: LocalTensor,
    base: int,
    dst_rep_stride: int = 8,
    **extent: Any,
) -> None:
    if call.check_dtype(dst.dtype, ANY_16_OR_32_BITS, src.dtype):
        lanes = call.lanes(bits(dst.dtype), **extent)
        if "count" in extent:
            call.check_range("a count of", extent["count"], 0, 256 * lanes.width - 1)
        target = lanes.operand(dst, 1, dst_rep_stride)
        _gather(call, lanes, target, src, base, lanes.operand(offsets), dst.dtype.itemsize, "gather")


@define("Gatherb", f"{_GATHERED}, int32_t repeatTime, GatherRepeatParams params)", dtypes="uint16 uint32")
def _gather_blocks(
    call: Call, dst: LocalTensor, src: LocalTensor, offsets: LocalTensor, repeat_time: int, params: GatherRepeatParams
) -> None:
    if call.check_dtype(dst.dtype, source=src.dtype):
        lanes, target = _whole_blocks(call, dst, repeat_time, params)
        _gather(
            call, lanes, target, src, 0, Operand.first(offsets, lanes.repeats * REPEAT_BLOCKS), BLOCK_BYTES, "binary"
        )


def _gather(
    call: Call, lanes: Lanes, target: Operand, src: LocalTensor, base: int, offsets: Operand, unit: int, cost: str
) -> None:
    """Each offset gives the address of `unit` bytes."""
    start, units = (src.address + int(base)) % UB_BACKING_BYTES, call.chip.ub_bytes // unit
    offsets = offsets.unstreamed()

    def addresses(ub: Array) -> Array:
        return (offsets.load(ub).astype(np.int64) + start) % UB_BACKING_BYTES

    def compute(ub: Array, _: Any) -> None:
        picked = ub[: units * unit].view(f"V{unit}").take(addresses(ub) // unit, mode="clip")
        target.store(ub, picked.view(src.dtype))

    def exact(ub: Array) -> tuple[Footprints, Footprints]:
        places = np.minimum(addresses(ub) // unit, units - 1) * unit
        return (*offsets.footprints, _scattered(places.tobytes(), unit)), target.footprints

    def audit(ub: Array, _: Array) -> Iterator[Fault]:
        places = offsets.load(ub).astype(np.int64) + start
        if (stray := places[places % UB_BACKING_BYTES > (units - 1) * unit]).size:
            yield Fault("out-of-bounds", "error", f"{call.name} has the offset {stray[0] - start}, which is outside UB")
        elif (odd := places[places % unit != 0]).size:
            message = f"{call.name} has the offset {odd[0] - start}; offsets count bytes, so use multiples of {unit}"
            yield Fault("misaligned", "error", message)
        elif (beyond := places[places % UB_BACKING_BYTES >= src.buffer.end]).size:
            room = f"only {src.buffer.end - start} bytes of the source's buffer lie past the base"
            yield Fault("out-of-bounds", "warning", f"{call.name} has the offset {beyond[0] - start}, but {room}")

    if lanes.repeats:
        anywhere = Operand.bytes(src, min(src.buffer.end, units * unit) - src.address, alignment=1)
        reads = [offsets, anywhere]
        call.vector(compute, reads, [target], cost, lanes.element_bits, lanes.repeats, exact=exact, audit=audit)


@functools.lru_cache(maxsize=16)
def _scattered(addresses: bytes, nbytes: int) -> Footprint:
    """Kernels mostly gather by the same table again and again."""
    return Footprint.elements(np.frombuffer(addresses, np.int64), nbytes)


_FILTER = "bool reduceMode, uint32_t mask, GatherMaskParams params, Out<uint64_t> kept"
_VERSION = "GatherMaskMode version=GatherMaskMode::VERSION_V2"


@define(
    "GatherMask",
    f"<T, {_VERSION}>(Local<T> dst, Local<T> src, uint8_t pattern, {_FILTER})",
    f"<T, U, {_VERSION}>(Local<T> dst, Local<T> src, Local<U> pattern, {_FILTER})",
    dtypes=ANY_16_OR_32_BITS,
)
def _gather_mask(
    call: Call,
    dst: LocalTensor,
    src: LocalTensor,
    pattern: int | LocalTensor,
    reduce_mode: bool,
    mask: int,
    params: GatherMaskParams,
    version: int,
) -> None:
    call.modes = call.modes._replace(counter_mode=False, mask=int(mask))
    call.answer = kept_count
    keep(call, dst, src, pattern, mask if reduce_mode else None, params)
    if isinstance(pattern, LocalTensor):
        call.sync(V, S)


def kept_count(ub: Array) -> int:
    return int(KEPT_COUNT.view(ub, np.uint64)[0])


@define("get_rsvd_cnt", "() -> int64_t")
def _get_kept_count(call: Call) -> None:
    call.sync(V, S)
    call.answer = kept_count


def keep(
    call: Call,
    dst: LocalTensor,
    src: LocalTensor,
    pattern: int | LocalTensor,
    count: int | None,
    params: GatherMaskParams,
) -> None:
    """Pack the elements that the pattern keeps. Each repeat goes through `count` of them, or else 256 bytes."""
    width = REPEAT_BYTES // src.dtype.itemsize
    count = width if count is None else int(count)
    repeats = params.repeat_times
    if not (
        call.check_dtype(dst.dtype, ANY_16_OR_32_BITS, src.dtype)
        and call.check_range("a total count of", count * max(repeats, 1), 0, UB_BACKING_BYTES)
        and (isinstance(pattern, LocalTensor) or call.check_range("the pattern", pattern, 1, len(_PATTERNS)))
    ):
        return
    lanes = Lanes.long(count, repeats, width)
    source = lanes.operand(src, params.src0_block_stride, params.src0_repeat_stride)
    capacity = (REGISTERS - dst.address) // dst.dtype.itemsize
    details: dict[str, Any] = {}
    if isinstance(pattern, LocalTensor):
        nbytes = ceil_div(count, 8)
        rows = Lanes.long(nbytes, repeats, BLOCK_BYTES)
        choices = rows.operand(pattern.reinterpret_cast(np.uint8), 1, params.src1_repeat_stride).unstreamed()
        reads, most = [source, choices], min(lanes.total, dst.size)

        def flags(ub: Array) -> Array:
            packed = choices.load(ub).reshape(rows.repeats, nbytes)
            return np.unpackbits(packed, axis=1, count=count, bitorder="little").view(bool).ravel()

        def exact(ub: Array) -> tuple[Footprints, Footprints]:
            return (*source.footprints, *choices.footprints), Operand.first(
                dst, min(int(flags(ub).sum()), capacity)
            ).footprints

        details["exact"] = exact
    else:
        period, phase = _PATTERNS[pattern]
        fixed = np.tile(np.arange(count) % period == phase, lanes.repeats)
        reads, most = [source], int(fixed.sum())

        def flags(ub: Array) -> Array:
            return fixed

    def compute(ub: Array, _: Any) -> None:
        kept = source.load(ub)[flags(ub)]
        room = dst.view(ub, min(kept.size, capacity))
        room[:] = kept[: room.size]
        KEPT_COUNT.view(ub, np.uint64)[0] = kept.size

    passes = repeats * ceil_div(count, width)
    call.vector(
        compute, reads, [Operand.first(dst, most).unstreamed()], "gather_mask", bits(src.dtype), passes, **details
    )


@define(
    "CreateVecIndex",
    "<T>(Local<T> dst, T scalar, uint32_t count)",
    *masked("<T>(Local<T> dst, T scalar, MASK, int32_t repeatTime, uint16_t dstBlkStride, uint8_t dstRepStride)"),
    dtypes="float16 float32 int16 int32",
)
def _count_up(
    call: Call, dst: LocalTensor, scalar: None, dst_blk_stride: int = 1, dst_rep_stride: int = 8, **extent: Any
) -> None:
    """The scalar unit writes one block. Then one Adds makes each further block, and one each further repeat."""
    lanes = call.lanes(bits(dst.dtype), **extent)
    if not call.check_dtype(dst.dtype) or not lanes.repeats:
        return
    target, per_block = lanes.operand(dst, dst_blk_stride, dst_rep_stride), dst.block_elements
    check_block_stride(call, lanes, target)
    steps = np.flatnonzero(lanes.active()).astype(np.float32 if dst.dtype.kind == "f" else np.int32)
    call.emit(scalar_call(call.name, "ub_write", min(lanes.total, per_block)))
    call.sync(S, V)
    adds = ceil_div(min(lanes.total, lanes.width), per_block) + lanes.repeats - 2

    def compute(ub: Array, first: Any) -> None:
        target.store(ub, steps + scalar_of(dst.dtype, first))

    then = [Work("simple", lanes.element_bits, 1)] * (adds - 1)
    call.vector(compute, [], [target], "simple", lanes.element_bits, 1, then)
    call.sync(V, V)
