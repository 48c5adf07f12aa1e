"""Compare, which gives one bit for each lane, and Select, which chooses by such bits."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ascendsim.models.dtypes import Array, bits, name_of
from ascendsim.models.footprint import REPEAT_BYTES, Footprint, ceil_div
from ascendsim.models.isa.call import FULL_MASK, Call, scalar_of
from ascendsim.models.isa.operands import Lanes, Operand
from ascendsim.models.isa.registers import COMPARE_MASK
from ascendsim.models.isa.streams import FLOATS, check_block_stride, check_overlap, forms, masked, operands
from ascendsim.models.isa.table import define
from ascendsim.models.isa.types import CMPMODE, SELMODE
from ascendsim.models.pipes import V
from ascendsim.models.tensors import UB_BACKING_BYTES, LocalTensor

_TESTS = (np.less, np.greater, np.equal, np.less_equal, np.greater_equal, np.not_equal)  # in the order of CMPMODE
_BINARY = "BinaryRepeatParams params"
_COMPARED = f"{FLOATS} int32"


@define(
    "Compare", *forms("T, U", "Local<U> dst, Local<T> src0, Local<T> src1, CMPMODE mode", _BINARY), dtypes=_COMPARED
)
@define(
    "CompareScalar Compares",
    *forms("T, U", "Local<U> dst, Local<T> src0, T scalar, CMPMODE mode", "UnaryRepeatParams params"),
    dtypes=_COMPARED,
)
def compare(
    call: Call,
    dst: LocalTensor,
    src0: LocalTensor,
    mode: int,
    src1: LocalTensor | None = None,
    count: int | None = None,
    repeat_time: int = 0,
    params: Sequence[int] | None = None,
    **_ignored_mask: Any,
) -> None:
    """Only whole repeats are compared, whatever the mask."""
    if not _can_compare(call, src0, mode):
        return
    width = REPEAT_BYTES // src0.dtype.itemsize
    if count is not None and count % width:
        call.fault(
            "bad-operand",
            f"of {count} elements compares only {count - count % width}, since it rounds down to 256-byte groups; "
            f"round the count up to a multiple of {width}",
            "warning",
        )
    lanes = Lanes.masked(FULL_MASK, call.repeats(repeat_time) if count is None else max(count, 0) // width, width)
    _, *sources = operands(lanes, [src0, src0, src1] if src1 else [src0, src0], params)
    target = Operand.bytes(dst, lanes.total // 8)

    def compute(ub: Array, scalar: Any) -> None:
        other = sources[1].load(ub) if src1 else scalar_of(src0.dtype, scalar)
        target.store(ub, np.packbits(_TESTS[mode](sources[0].load(ub), other), bitorder="little"))

    call.sets_mask = False
    call.vector(compute, sources, [target], "simple", lanes.element_bits, lanes.repeats)


@define("Compare", *masked(f"<T, bool isSetMask=true>(Local<T> src0, Local<T> src1, CMPMODE mode, MASK, {_BINARY})"))
def compare_to_register(
    call: Call, src0: LocalTensor, src1: LocalTensor, mode: int, params: Sequence[int], **extent: Any
) -> None:
    if not call.check_dtype(src0.dtype, FLOATS):
        return
    lanes = call.lanes(bits(src0.dtype), repeat_time=1, **extent)
    lanes = Lanes.masked(lanes.last_mask if lanes.repeats == 1 else lanes.mask, min(lanes.repeats, 1), lanes.width)
    _, first, second = operands(lanes, [src0, src0, src1], params)
    active = np.flatnonzero(lanes.active())

    def compute(ub: Array, _: Any) -> None:
        flags = np.zeros(COMPARE_MASK.nbytes * 8, bool)
        flags[active] = _TESTS[mode](first.load(ub), second.load(ub))
        COMPARE_MASK.view(ub, np.uint8)[:] = np.packbits(flags, bitorder="little")

    call.vector(compute, [first, second], [], "simple", lanes.element_bits, lanes.repeats)


def _can_compare(call: Call, source: LocalTensor, mode: int) -> bool:
    if name_of(source.dtype) == "int32" and mode != CMPMODE.EQ:
        call.fault(
            "bad-operand", f"of int32_t tests for equality even with CMPMODE::{CMPMODE(mode).name}; cast to float"
        )
    return call.check_dtype(source.dtype, _COMPARED)


@define("SetCmpMask", "<T>(Local<T> src)")
def set_compare_mask(call: Call, src: LocalTensor) -> None:
    source = Operand.bytes(src, COMPARE_MASK.nbytes)
    call.vector(
        lambda ub, _: np.copyto(COMPARE_MASK.view(ub, np.uint8), source.load(ub)), [source], [], "simple", 16, 1
    )


@define("GetCmpMask", "<T>(Local<T> dst)")
def _get_compare_mask(call: Call, dst: LocalTensor) -> None:
    target = Operand.bytes(dst, COMPARE_MASK.nbytes, alignment=COMPARE_MASK.nbytes)
    call.vector(lambda ub, _: target.store(ub, COMPARE_MASK.view(ub, np.uint8)), [], [target], "simple", 16, 1)


_SELECTED = "Local<T> dst, Local<U> selMask, Local<T> src0"


@define(
    "Select",
    *forms("T, U", f"{_SELECTED}, Local<T> src1, SELMODE mode", _BINARY),
    *forms("T, U", f"{_SELECTED}, T scalar, SELMODE mode", _BINARY),
    dtypes=FLOATS,
)
def _select(
    call: Call,
    dst: LocalTensor,
    sel_mask: LocalTensor,
    src0: LocalTensor,
    mode: int,
    src1: LocalTensor | None = None,
    params: Sequence[int] | None = None,
    scalar: None = None,
    is_set_mask: bool = True,  # reserved: these forms always set it
    **extent: Any,
) -> None:
    if not call.check_dtype(dst.dtype):
        return
    if (mode == SELMODE.VSEL_TENSOR_SCALAR_MODE) != (src1 is None):
        advice = "VSEL_TENSOR_TENSOR_MODE or VSEL_CMPMASK_SPR" if src1 else "VSEL_TENSOR_SCALAR_MODE"
        given = "a tensor" if src1 else "a scalar"
        call.fault("bad-operand", f"is given {given} to choose, but the mode {SELMODE(mode).name}; use {advice}")
    lanes = call.lanes(bits(dst.dtype), **extent)
    positions = _bit_positions(lanes, mode)
    choices = Operand.bytes(sel_mask, _bytes_for(positions))
    # The library first loads the compare mask register: with the bits, or else by way of the scratch area.
    scratch = [] if mode == SELMODE.VSEL_CMPMASK_SPR else [call.scratch_audit(32 * (4 if src1 else dst.dtype.itemsize))]
    for audit in (*scratch, None):
        call.vector(None, [], [], "simple", lanes.element_bits, 1, call="flag", audit=audit)
        call.sync(V, V)
    tensors, other = [dst, src0, src1 or src0], None if src1 else lambda _, scalar: scalar_of(dst.dtype, scalar)
    _choose(call, lanes, tensors, params, choices.load, positions, [choices], other)
    if src1 and params is None:
        call.sync(V, V)


@define("Select", f"<T, U>({_SELECTED}, int32_t repeatTime, {_BINARY})")
def select_scalar_in_register(
    call: Call, dst: LocalTensor, sel_mask: LocalTensor, src0: LocalTensor, repeat_time: int, params: Sequence[int]
) -> None:
    if call.check_dtype(dst.dtype, FLOATS):
        lanes = call.lanes(bits(dst.dtype), repeat_time=repeat_time, is_set_mask=False)
        positions = _bit_positions(lanes, SELMODE.VSEL_TENSOR_SCALAR_MODE)
        choices = Operand.bytes(sel_mask, _bytes_for(positions))

        def other(ub: Array, _: Any) -> Array:
            return COMPARE_MASK.view(ub, dst.dtype)[:1]

        _choose(call, lanes, [dst, src0, src0], params, choices.load, positions, [choices], other)


@define("Select", f"<T, SELMODE mode>(Local<T> dst, Local<T> src0, Local<T> src1, int32_t repeatTime, {_BINARY})")
def select_by_register(
    call: Call, dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, repeat_time: int, params: Any, mode: int
) -> None:
    """The compare mask register holds the bits, or in mode 2 their address."""
    if not call.check_dtype(dst.dtype, FLOATS):
        return
    lanes = call.lanes(bits(dst.dtype), repeat_time=repeat_time, is_set_mask=False)
    positions = _bit_positions(lanes, mode)
    if mode == SELMODE.VSEL_CMPMASK_SPR:
        _choose(call, lanes, [dst, src0, src1], params, lambda ub: COMPARE_MASK.view(ub, np.uint8), positions)
        return

    def span(ub: Array) -> Footprint:
        address = int(COMPARE_MASK.view(ub, np.uint32)[0]) % UB_BACKING_BYTES % call.chip.ub_bytes
        return Footprint.span(address, max(_bytes_for(positions), 1))

    _choose(call, lanes, [dst, src0, src1], params, lambda ub: ub[span(ub).selector()], positions)
    made = call.steps[-1]
    if made.compute:
        made.exact = lambda ub: ((*made.reads, span(ub)), made.writes)


def _bit_positions(lanes: Lanes, mode: int) -> Array:
    """Which bit each active lane chooses by."""
    positions = np.flatnonzero(lanes.active()).astype(np.int32)
    return positions % lanes.width if mode == SELMODE.VSEL_CMPMASK_SPR else positions


def _bytes_for(positions: Array) -> int:
    return ceil_div(int(positions.max(initial=-1)) + 1, 8)


def _choose(
    call: Call,
    lanes: Lanes,
    tensors: Sequence[LocalTensor],
    params: Sequence[int] | None,
    load_bits: Callable[[Array], Array],
    positions: Array,
    also_read: Sequence[Operand] = (),
    scalar_side: Callable[[Array, Any], Array] | None = None,
) -> None:
    target, *sources = operands(lanes, tensors, params)
    sources = sources[:1] if scalar_side else sources
    check_block_stride(call, lanes, target)
    for source in sources:
        check_overlap(call, lanes, target, source)

    def compute(ub: Array, scalar: Any) -> None:
        flags = np.unpackbits(load_bits(ub), bitorder="little")[positions]
        other = scalar_side(ub, scalar) if scalar_side else sources[1].load(ub)
        target.store(ub, np.where(flags, sources[0].load(ub), other))

    call.vector(compute, [*sources, *also_read], [target], "simple", lanes.element_bits, lanes.repeats)
