"""Vector instructions in which each lane of the result depends only on the same lane of the sources."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ascendsim.models.dtypes import Array, bits
from ascendsim.models.isa.call import Call, scalar_of
from ascendsim.models.isa.table import define
from ascendsim.models.tensors import LocalTensor

FLOATS = "float16 float32"
NUMBERS = "float16 float32 int16 int32"

UNARY = "Local<T> dst, Local<T> src"
BINARY = "Local<T> dst, Local<T> src0, Local<T> src1"
WITH_SCALAR = "Local<T> dst, Local<T> src, T scalar"
FILL = "Local<T> dst, T scalar"

_STRIDES = {
    UNARY: "UnaryRepeatParams params",
    BINARY: "BinaryRepeatParams params",
    WITH_SCALAR: "UnaryRepeatParams params",
    FILL: "uint16_t dstBlockStride, uint8_t dstRepeatStride",
}


def elementwise(
    names: str,
    operands: str,
    dtypes: str,
    meaning: Callable[..., Array],
    cost: str = "simple",
    reads_dst: bool = False,
    lane_dtype: str | None = None,
) -> None:
    """Define a regular instruction. `meaning` takes dst (if it is read), the sources, then the scalar."""
    template = "<T, bool isSetMask=true>"
    masked = (f"{template}({operands}, {mask} mask, int32_t repeatTime, {_STRIDES[operands]})" for mask in MASKS)

    @define(names, f"{template}({operands}, int32_t count)", *masked, dtypes=dtypes)
    def build(call: Call, dst: LocalTensor, **inputs: Any) -> None:
        tensors = [dst, *(inputs.pop(name) for name in ("src", "src0", "src1") if name in inputs)]
        has_scalar = inputs.pop("scalar", False) is None
        strides = inputs.pop("params", None) or (inputs.pop("dst_block_stride", 1), inputs.pop("dst_repeat_stride", 8))
        if "count" in inputs:
            strides = (1,) * len(tensors) + (8,) * len(tensors)
        if not all(call.check_dtype(tensor.dtype) for tensor in tensors):
            return
        tensors = [tensor.reinterpret_cast(lane_dtype or dst.dtype) for tensor in tensors]
        dtype = tensors[0].dtype
        lanes = call.lanes(bits(dtype), **inputs)
        target, *sources = map(lanes.operand, tensors, strides, strides[len(tensors) :])
        sources = [target, *sources] if reads_dst else sources

        def compute(ub: Array, scalar: Any) -> None:
            values = [source.load(ub) for source in sources]
            target.store(ub, meaning(*values, scalar_of(dtype, scalar)) if has_scalar else meaning(*values))

        call.vector(compute, sources, [target], cost, bits(dtype), lanes.repeats)


MASKS = ("uint64_t", "Bits")

elementwise("Add", BINARY, NUMBERS, np.add)
elementwise("Sub", BINARY, NUMBERS, np.subtract)
elementwise("Mul", BINARY, NUMBERS, np.multiply)
elementwise("Div", BINARY, FLOATS, np.divide, "divide")
elementwise("Max", BINARY, NUMBERS, np.maximum)
elementwise("Min", BINARY, NUMBERS, np.minimum)
elementwise("And", BINARY, "int16 uint16 int32 uint32", np.bitwise_and, lane_dtype="int16")
elementwise("Adds", WITH_SCALAR, NUMBERS, np.add)
elementwise("Muls", WITH_SCALAR, NUMBERS, np.multiply)
elementwise("Axpy", WITH_SCALAR, FLOATS, lambda dst, src, scalar: dst + src * scalar, reads_dst=True)
elementwise("Abs", UNARY, FLOATS, np.abs)
elementwise("Exp", UNARY, FLOATS, np.exp, "transcendental")
elementwise("Relu", UNARY, "float16 float32 int32", lambda src: np.maximum(src, 0))
elementwise("Duplicate", FILL, "float16 bfloat16 float32 int16 uint16 int32 uint32", lambda scalar: scalar)
