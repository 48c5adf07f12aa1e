"""Cast, of tensors and of scalars, and the casts that scale by the DEQSCALE register."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ascendsim.models.dtypes import Array, DType, as_dtype, bits, name_of
from ascendsim.models.instruction import WORK, Instruction, scalar_call
from ascendsim.models.isa.call import Call, scalar_of, spelled
from ascendsim.models.isa.elementwise import MIXED_BINARY
from ascendsim.models.isa.operands import Lanes, Operand
from ascendsim.models.isa.rounding import convert
from ascendsim.models.isa.streams import forms, masked, operands, stream
from ascendsim.models.isa.table import define
from ascendsim.models.isa.types import RoundMode, VdeqInfo
from ascendsim.models.pipes import S
from ascendsim.models.tensors import LocalTensor

_ROUNDED = "RINT FLOOR CEIL ROUND TRUNC"
_PAIRS_BY_MODES = {
    "NONE": "int4>float16 int8>float16 uint8>float16 float16>float32 bfloat16>float32 int16>float32 int32>int16 "
    "int32>int64 int64>int32",
    f"NONE {_ROUNDED}": "float16>int4 float16>int8 float16>uint8 int16>float16 int32>float32",
    f"NONE {_ROUNDED} ODD": "float32>float16 int32>float16",
    _ROUNDED: "float16>int16 float16>int32 bfloat16>int32 float32>bfloat16 float32>float32 float32>int16 float32>int32 "
    "float32>int64 int64>float32",
}
CAST_MODES = {pair: modes.split() for modes, pairs in _PAIRS_BY_MODES.items() for pair in pairs.split()}


@define(
    "Cast",
    *forms("T, U", "Local<T> dst, Local<U> src, RoundMode roundMode", "UnaryRepeatParams params"),
    dtypes=" ".join(sorted(CAST_MODES)),
)
def cast(
    call: Call, dst: LocalTensor, src: LocalTensor, round_mode: int, params: Sequence[int] | None = None, **extent: Any
) -> None:
    _check_pair(call, src.dtype, dst.dtype, round_mode)
    dtype, saturates, scale = dst.dtype, call.modes.saturates_casts, half_scale(call)
    unpacks, packs = bits(src.dtype) == 4, bits(dtype) == 4
    lanes = call.lanes(max(bits(dtype), bits(src.dtype), 16), **extent)
    if (packs or unpacks) and lanes.total != 2 * lanes.pairs().total:
        call.fault("bad-operand", "covers half of a byte of int4b_t; use an even count, or mask bits in pairs")
        return
    target, source = _operand(lanes, dst, params and params[0::2]), _operand(lanes, src, params and params[1::2])
    is_scaled = (name_of(src.dtype), name_of(dtype)) == ("int32", "float16")

    def meaning(_: Any, values: Array) -> Array:
        if is_scaled:
            return (values * scale).astype(dtype)
        if unpacks:
            values = np.stack([values << 4, values], axis=-1).view(np.int8).ravel() >> 4
        result = convert(values, dtype, round_mode, saturates)
        return result[0::2] & 15 | result[1::2] << 4 if packs else result

    stream(call, lanes, target, [source], meaning)


def _operand(lanes: Lanes, tensor: LocalTensor, strides: Sequence[int] | None) -> Operand:
    if bits(tensor.dtype) == 4:
        lanes, tensor = lanes.pairs(), tensor.reinterpret_cast(np.uint8)
    return lanes.operand(tensor, *strides or ())


def _check_pair(call: Call, source: DType, result: DType, round_mode: int) -> None:
    """The chip does nothing for a cast that it lacks. We make it all the same, so that one mistake is one finding."""
    pair, mode = f"{name_of(source)}>{name_of(result)}", RoundMode(round_mode).name
    if pair not in CAST_MODES:
        others = " ".join(one.partition(">")[2] for one in CAST_MODES if one.startswith(f"{name_of(source)}>"))
        advice = f"it converts {spelled(name_of(source))} to {spelled(others) or 'nothing'}"
        call.fault("bad-operand", f"does not convert {spelled(pair)} on this chip; {advice}")
    elif mode.removeprefix("CAST_") not in CAST_MODES[pair]:
        modes = ", ".join(f"CAST_{one}" for one in CAST_MODES[pair])
        call.fault("bad-operand", f"of {spelled(pair)} does nothing with {mode} on this chip; use {modes}")


_SCALAR_FORM = "<dtype Source, dtype Result, RoundMode roundMode>(Source value) -> Result"


@define("Cast", _SCALAR_FORM)
@define("ScalarCast", _SCALAR_FORM, dtypes="float32>float16 float32>int32")
def _cast_scalar(call: Call, value: float, source: Any, result: Any, round_mode: int) -> None:
    converted = convert(scalar_of(as_dtype(source), [value]), as_dtype(result), round_mode)[0]
    call.emit(scalar_call(call.name, "flag"))
    call.answer = lambda _: converted


def half_scale(call: Call) -> np.float64:
    return np.float64(np.uint16(call.modes.deq_scale & 0xFFFF).view(np.float16))


@define("SetDeqScale set_deqscale", "(half scale)")
def _set_scale(call: Call, scale: float) -> None:
    call.modes = call.modes._replace(deq_scale=int(np.float16(scale).view(np.uint16)))


def _quantiser(scale: float, offset: int, is_signed: bool) -> int:
    """The register's layout."""
    return int(np.float32(scale).view(np.uint32)) | (offset & 0x1FF) << 37 | bool(is_signed) << 46


@define("SetDeqScale", "(float scale, int16_t offset, bool signMode)")
def _set_quantiser(call: Call, scale: float, offset: int, sign_mode: bool) -> None:
    call.modes = call.modes._replace(deq_scale=_quantiser(scale, offset, sign_mode))


@define("SetDeqScale", "<T>(Local<T> table, VdeqInfo info)")
def _set_quantisers(call: Call, table: LocalTensor, info: VdeqInfo) -> None:
    words = np.array(list(map(_quantiser, *info)), np.uint64)
    target = Operand.first(table.reinterpret_cast(np.uint64), words.size)
    stores = Instruction(call.name, int(S), WORK, "ub_write", words.size, compute=lambda ub, _: target.store(ub, words))
    call.emit(stores, writes=[target])
    call.modes = call.modes._replace(deq_table=target.tensor)


_QUANTISED = "bool isVecDeq=true, bool halfBlock=true>(Local<T> dst, Local<U> src"


@define(
    "CastDeq CastDequant",
    f"<T, U, {_QUANTISED}, uint32_t count)",
    *masked(
        f"<T, U, bool isSetMask=true, {_QUANTISED}, MASK, int32_t repeatTime, UnaryRepeatParams params)", "int32_t"
    ),
    dtypes="int16>int8 int16>uint8 int32>float16",
)
def _quantise(
    call: Call,
    dst: LocalTensor,
    src: LocalTensor,
    is_vec_deq: bool,
    half_block: bool,
    params: Any = None,
    **extent: Any,
) -> None:
    """From 16 bits, each block of the source fills one half of a block of the result."""
    table, register = call.modes.deq_table, np.array([call.modes.deq_scale], np.uint64)
    if not call.check_dtype(dst.dtype, source=src.dtype):
        return
    if bits(src.dtype) == 32:
        cast(call, dst, src, RoundMode.CAST_RINT, params, **extent)
        return
    if is_vec_deq and table is None:
        call.fault("bad-operand", "has isVecDeq set, but no table; call SetDeqScale(tensor, info), or clear isVecDeq")
        return
    lanes = call.lanes(16, **extent)
    wide, source = operands(lanes, [dst.reinterpret_cast(np.int16), src], params)
    block, lane = np.divmod(wide.indices(), src.block_elements)
    target = Operand.at(dst, block * dst.block_elements + src.block_elements * half_block + lane)
    tables = [Operand.first(table, src.block_elements).unstreamed()] if table and is_vec_deq else []

    def compute(ub: Array, _: Any) -> None:
        words = tables[0].load(ub)[lane] if tables else register
        scales = (words.astype(np.uint32) >> 13 << 13).view(np.float32)  # the chip keeps ten bits of the fraction
        offsets = (words >> 37 << 7).astype(np.int16) >> 7
        values = np.rint(source.load(ub) * scales).clip(-256, 255) + offsets
        target.store(ub, np.where(words >> 46 & 1, values.clip(-128, 127), values.clip(0, 255)).astype(np.int16))

    call.vector(compute, [source, *tables], [target], "simple", 16, lanes.repeats)


@define(
    "AddDeqRelu",
    *forms("T, U", MIXED_BINARY, "BinaryRepeatParams params"),
    dtypes="int32>float16",
)
def _add_deq_relu(
    call: Call, dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, params: Any = None, **extent: Any
) -> None:
    if call.check_dtype(dst.dtype, source=src0.dtype):
        lanes, scale = call.lanes(32, **extent), half_scale(call)
        target, *sources = operands(lanes, [dst, src0, src1], params)
        stream(call, lanes, target, sources, lambda _, a, b: np.maximum((a + b) * scale, 0), "multiply_add")
        call.steps[-1].audit = call.scratch_audit(min(4 * lanes.total, call.chip.ub_scratch_bytes))
