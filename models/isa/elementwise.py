"""Vector instructions in which each lane of the result depends only on the same lane of the sources."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ascendsim.models.dtypes import Array, bits, name_of
from ascendsim.models.isa.call import Call, scalar_of
from ascendsim.models.isa.rounding import convert
from ascendsim.models.isa.streams import ANY_16_OR_32_BITS, FLOATS, forms, masked, operands, stream
from ascendsim.models.isa.table import define
from ascendsim.models.tensors import LocalTensor

NUMBERS = "float16 float32 int16 int32"
INTEGERS = "int16 uint16 int32 uint32"
WIDENING = "float16 float32 float16>float32"
NARROWING = "float32>float16 float16>int8 int16>int8"

UNARY = "Local<T> dst, Local<T> src"
BINARY = "Local<T> dst, Local<T> src0, Local<T> src1"
WITH_SCALAR = "Local<T> dst, Local<T> src, T scalar"
FILL = "Local<T> dst, T scalar"
MIXED_BINARY = "Local<T> dst, Local<U> src0, Local<U> src1"
MIXED_WITH_SCALAR = "Local<T> dst, Local<U> src, U scalar"


def elementwise(
    names: str,
    parameters: str,
    dtypes: str,
    meaning: Callable[..., Array],
    cost: str = "simple",
    reads_dst: bool = False,
    lane_dtype: str | None = None,
    accumulates: bool = False,
) -> Callable[..., None]:
    """Define a regular instruction. `meaning` takes dst (if it is read), the sources, then the scalar.

    One that `accumulates` may chain its repeats through its second source, if that or dst has a repeat stride of 0.
    """
    template = "T, U" if "<U>" in parameters else "T"
    strides = f"{'Binary' if 'src1' in parameters else 'Unary'}RepeatParams params"
    strides = "uint16_t dstBlockStride, uint8_t dstRepeatStride" if parameters == FILL else strides

    @define(names, *forms(template, parameters, strides, parameters == WITH_SCALAR), dtypes=dtypes)
    def build(call: Call, dst: LocalTensor, function: Callable[..., Array] = meaning, **inputs: Any) -> None:
        tensors = [dst, *(inputs.pop(name) for name in ("src", "src0", "src1") if name in inputs)]
        has_scalar, strides = inputs.pop("scalar", False) is None, inputs.pop("params", None)
        if "dst_block_stride" in inputs:
            strides = inputs.pop("dst_block_stride"), inputs.pop("dst_repeat_stride")
        if not all(call.check_dtype(dst.dtype, source=tensor.dtype) for tensor in tensors[1:] or tensors):
            return
        tensors = [tensor.reinterpret_cast(lane_dtype) for tensor in tensors] if lane_dtype else tensors
        result, dtype = tensors[0].dtype, tensors[-1].dtype
        lanes = call.lanes(max(bits(result), bits(dtype)), **inputs)
        target, *sources = operands(lanes, tensors, strides)
        may_chain = accumulates and strides and name_of(dtype) != "int16" and 0 in (strides[3], strides[5])

        def plain(scalar: Any, *values: Array) -> Array:
            return function(*values, scalar_of(dtype, scalar)) if has_scalar else function(*values)

        def mixed(scalar: Any, *values: Array) -> Array:
            wide = np.dtype(np.int32 if dtype.kind == "i" else np.float32)
            exact = plain(scalar, *[one.astype(wide) for one in values])
            return exact if result == wide else convert(exact, result)

        read = [target, *sources] if reads_dst else sources
        stream(call, lanes, target, read, plain if result == dtype else mixed, cost, sources[-1] if may_chain else None)

    return build


def _relu(values: Array) -> Array:
    return np.maximum(values, 0)


def _shift_left(values: Array, shift: Array) -> Array:
    """A signed number keeps its sign bit."""
    sign = values.dtype.type(np.iinfo(values.dtype).min)
    return np.asarray(values << shift & ~sign | values & sign)


elementwise("Add", BINARY, NUMBERS, np.add, accumulates=True)
elementwise("Sub", BINARY, NUMBERS, np.subtract, accumulates=True)
elementwise("Mul", BINARY, NUMBERS, np.multiply, accumulates=True)
elementwise("Div", BINARY, FLOATS, np.divide, "divide")
elementwise("Max", BINARY, NUMBERS, np.maximum, accumulates=True)
elementwise("Min", BINARY, NUMBERS, np.minimum, accumulates=True)
elementwise("And", BINARY, INTEGERS, np.bitwise_and, lane_dtype="int16")
elementwise("Or", BINARY, INTEGERS, np.bitwise_or, lane_dtype="int16")
elementwise("AddRelu", BINARY, "float16 float32 int16", lambda a, b: _relu(a + b), accumulates=True)
elementwise("SubRelu", BINARY, "float16 float32 int16", lambda a, b: _relu(a - b), accumulates=True)
elementwise("FusedMulAdd", BINARY, FLOATS, lambda dst, a, b: a * dst + b, "multiply_add", reads_dst=True)
elementwise(
    "MulAddRelu FusedMulAddRelu", BINARY, FLOATS, lambda dst, a, b: _relu(a * dst + b), "multiply_add", reads_dst=True
)
elementwise("MulAddDst", MIXED_BINARY, WIDENING, lambda dst, a, b: a * b + dst, "multiply_add", reads_dst=True)
elementwise("MulCast", MIXED_BINARY, "float16>int8 float16>uint8", np.multiply)
elementwise("AddReluCast", MIXED_BINARY, NARROWING, lambda a, b: _relu(a + b))
elementwise("SubReluCast", MIXED_BINARY, NARROWING, lambda a, b: _relu(a - b))

elementwise("Adds", WITH_SCALAR, NUMBERS, np.add)
elementwise("Muls", WITH_SCALAR, NUMBERS, np.multiply)
elementwise("Maxs", WITH_SCALAR, NUMBERS, np.maximum)
elementwise("Mins", WITH_SCALAR, NUMBERS, np.minimum)
elementwise("LeakyRelu", WITH_SCALAR, FLOATS, lambda src, slope: np.where(src < 0, src * slope, src))
elementwise("ShiftLeft", WITH_SCALAR, INTEGERS, _shift_left)
_shift_right = elementwise("ShiftRight", WITH_SCALAR, INTEGERS, np.right_shift)
elementwise("Axpy", MIXED_WITH_SCALAR, WIDENING, lambda dst, src, scalar: dst + src * scalar, reads_dst=True)

elementwise("Abs", UNARY, FLOATS, np.abs)
elementwise("Relu", UNARY, "float16 float32 int32", _relu)
elementwise("Not", UNARY, "int16 uint16", np.invert)
elementwise("Exp", UNARY, FLOATS, np.exp, "transcendental")
elementwise("Ln", UNARY, FLOATS, np.log, "transcendental")
elementwise("Sqrt", UNARY, FLOATS, np.sqrt, "transcendental")
elementwise("Rsqrt", UNARY, FLOATS, lambda src: 1 / np.sqrt(src.astype(np.float32)))
elementwise("Reciprocal", UNARY, FLOATS, np.reciprocal)

elementwise("Duplicate", FILL, ANY_16_OR_32_BITS, lambda scalar: scalar)


@define(
    "ShiftRight",
    *masked(
        f"<T, bool isSetMask=true>({WITH_SCALAR}, MASK, int32_t repeatTime, UnaryRepeatParams params, bool roundEn)"
    ),
)
def _shift_right_rounding(call: Call, round_en: bool, **inputs: Any) -> None:
    def rounded(src: Array, shift: Array) -> Array:
        return (src >> shift) + (src >> shift - 1 & 1) * (shift > 0)  # type: ignore[no-any-return]

    _shift_right(call, function=rounded if round_en and inputs["dst"].dtype.kind == "i" else np.right_shift, **inputs)
