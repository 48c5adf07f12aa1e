"""The compiler's own intrinsics. Each is an instruction of the table, taking raw pointers and the mask as it stands."""

import functools
from collections.abc import Callable
from typing import Any

from ascendsim.models.dtypes import CPP_NAMES, as_dtype
from ascendsim.models.errors import NotModelledError
from ascendsim.models.isa import casts, compare, copies, gathers, reductions, transposes
from ascendsim.models.isa.call import Call
from ascendsim.models.isa.table import ROWS, define
from ascendsim.models.isa.types import (
    CMPMODE,
    SELMODE,
    BrcbRepeatParams,
    CopyRepeatParams,
    DataCopyExtParams,
    DataCopyPadParams,
    DataCopyParams,
    GatherMaskParams,
    ReduceType,
    RoundMode,
    enumeration,
)
from ascendsim.models.tensors import GmKind, LocalTensor

enumeration("Order_t", "VALUE_INDEX INDEX_VALUE ONLY_VALUE ONLY_INDEX")

_UNARY_STRIDES = ("dstBlock", "srcBlock", "dstRepeat", "srcRepeat")
_BINARY_STRIDES = ("dstBlock", "src0Block", "src1Block", "dstRepeat", "src0Repeat", "src1Repeat")


def _streamed(
    name: str, head: str, builder: Callable[..., None], dtypes: str = "", tail: str = "", **fixed: Any
) -> None:
    """`head` is the signature as far as the repeat count. The strides that follow become the builder's `params`."""
    strides = ", ".join(f"uint16_t {one}Stride" for one in (_BINARY_STRIDES if "src1" in head else _UNARY_STRIDES))

    @define(name, f"{head}, int32_t repeatTime, {strides}{tail})", dtypes=dtypes)
    def build(call: Call, **inputs: Any) -> None:
        params = tuple(inputs.pop(key) for key in list(inputs) if key.endswith("_stride"))
        builder(call, params=params, **inputs, **fixed)


_UNARY, _BINARY = "<T>(Ub<T> dst, Ub<T> src", "<T>(Ub<T> dst, Ub<T> src0, Ub<T> src1"
_REGULAR = {
    _BINARY: "vadd:Add vsub:Sub vmul:Mul vdiv:Div vmax:Max vmin:Min vand:And vor:Or vaddrelu:AddRelu vsubrelu:SubRelu "
    "vmadd:FusedMulAdd vmaddrelu:MulAddRelu",
    "<T, U>(Ub<T> dst, Ub<U> src0, Ub<U> src1": "vmla:MulAddDst",
    f"{_UNARY}, T scalar": "vadds:Adds vmuls:Muls vmaxs:Maxs vmins:Mins vlrelu:LeakyRelu "
    "vshl:ShiftLeft vshr:ShiftRight",
    "<T, U>(Ub<T> dst, Ub<U> src, U scalar": "vaxpy:Axpy",
    _UNARY: "vabs:Abs vrelu:Relu vnot:Not vexp:Exp vln:Ln vsqrt:Sqrt vrsqrt:Rsqrt vrec:Reciprocal",
}
for _head, _pairs in _REGULAR.items():
    for _name, _row in ((pair.split(":")[0], ROWS[pair.split(":")[1]]) for pair in _pairs.split()):
        _tail = ", bool roundEn=false" if _name == "vshr" else ""
        _streamed(_name, _head, _row.forms[-1].builder, _row.dtypes, _tail, is_set_mask=False)


def _fill(call: Call, params: tuple[int, ...], **inputs: Any) -> None:
    ROWS["Duplicate"].forms[-1].builder(call, params=params[0::2], is_set_mask=False, **inputs)


def _copy(call: Call, params: tuple[int, ...], **inputs: Any) -> None:
    gathers.copy(call, params=CopyRepeatParams(*params), is_set_mask=False, **inputs)


_streamed("vector_dup", "<T>(Ub<T> dst, T scalar", _fill, ROWS["Duplicate"].dtypes)
_streamed("vcopy", _UNARY, _copy)

_SUFFIXES = {"NONE": "", "RINT": "r", "FLOOR": "f", "CEIL": "c", "ROUND": "a", "TRUNC": "z", "ODD": "o"}
for _pair, _modes in casts.CAST_MODES.items():
    _source, _result = _pair.split(">")
    _stem = _pair.replace("uint", "u").replace("int", "s").replace("float", "f").replace(">", "2")
    _head = f"(Ub<{CPP_NAMES[_result]}> dst, Ub<{CPP_NAMES[_source]}> src"
    for _mode in _modes if "int4" not in _pair and _pair != "int32>float16" else ():
        _rounding = RoundMode[f"CAST_{_mode}"]
        _streamed(f"vconv_{_stem}{_SUFFIXES[_mode]}", _head, casts.cast, round_mode=_rounding, is_set_mask=False)
_streamed("vconv_deq", "(Ub<half> dst, Ub<int32_t> src", casts.cast, round_mode=RoundMode.CAST_NONE, is_set_mask=False)


def _compare_once(call: Call, repeat_time: int, **inputs: Any) -> None:
    compare.compare_to_register(call, is_set_mask=False, **inputs)


for _test in CMPMODE:
    _ending, _head = _test.name.lower(), "<T>(Ub<uint8_t> dst, Ub<T> src0"
    _streamed(f"vcmpv_{_ending}", f"{_head}, Ub<T> src1", compare.compare, mode=_test)
    _streamed(f"vcmpvs_{_ending}", f"{_head}, T scalar", compare.compare, mode=_test)
    _streamed(f"vcmp_{_ending}", "<T>(Ub<T> src0, Ub<T> src1", _compare_once, mode=_test)


def _select(call: Call, src1: LocalTensor, mode: int, **inputs: Any) -> None:
    if mode == SELMODE.VSEL_TENSOR_SCALAR_MODE:
        compare.select_scalar_in_register(call, sel_mask=src1, **inputs)
    else:
        compare.select_by_register(call, src1=src1.reinterpret_cast(inputs["dst"].dtype), mode=mode, **inputs)


_streamed("vsel", "<T, U>(Ub<T> dst, Ub<T> src0, Ub<U> src1", _select, tail=", uint8_t mode=0")
define("set_cmpmask", "<T>(Ub<T> src)")(compare.set_compare_mask)
define("vtranspose", "<T>(Ub<T> dst, Ub<T> src)")(transposes.transpose_square)


def _reduction(name: str, group: str, kind: int, tail: str = "") -> None:
    strides = "uint16_t dstRepStride, uint16_t srcBlkStride, uint16_t srcRepStride"

    @define(name, f"{_UNARY}, int32_t repeatTime, {strides}{tail})")
    def build(call: Call, to_register: bool = False, **inputs: Any) -> None:
        if to_register:
            raise NotModelledError("vcadd into the accumulator is not modelled; use ReduceSum")
        reductions.reduce_groups(call, group=group, kind=kind, is_set_mask=False, **inputs)


_reduction("vcadd", "repeat", ReduceType.SUM, ", bool toRegister=false")
_reduction("vcmax", "repeat", ReduceType.MAX, ", Order_t order=VALUE_INDEX")
_reduction("vcmin", "repeat", ReduceType.MIN, ", Order_t order=VALUE_INDEX")
_reduction("vcgadd", "block", ReduceType.SUM)
_reduction("vcgmax", "block", ReduceType.MAX)
_reduction("vcgmin", "block", ReduceType.MIN)
_reduction("vcpadd", "pair", ReduceType.SUM)


@define("vbrcb", f"{_UNARY}, uint16_t blockStride, uint16_t repeatStride, int32_t repeatTime)")
def _fill_blocks(call: Call, block_stride: int, repeat_stride: int, **inputs: Any) -> None:
    gathers.fill_blocks(call, params=BrcbRepeatParams(block_stride, repeat_stride), **inputs)


@define("vgather", "<T>(Ub<T> dst, Ub<uint32_t> offsets, uint32_t base, uint16_t dstRepStride, int32_t repeatTime)")
def _gather(call: Call, dst: LocalTensor, **inputs: Any) -> None:
    src = call.whole_ub().get(dst.dtype)
    gathers.gather(call, dst, src, is_set_mask=False, **inputs)


@define(
    "vreducev2",
    "<T>(Ub<T> dst, Ub<T> src0, Ub<void> src1, uint16_t repeats, uint8_t blockStride, uint8_t pattern, "
    "uint16_t repeatStride, uint8_t src1Stride)",
)
def _keep(call: Call, dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, pattern: int, **steps: int) -> None:
    params = GatherMaskParams(steps["block_stride"], steps["repeats"], steps["repeat_stride"], steps["src1_stride"])
    count = call.modes.mask & 0xFFFF_FFFF if call.modes.counter_mode else None
    gathers.keep(call, dst, src0, pattern or src1, count, params)


_BURSTS = "uint8_t sid, uint16_t count, uint32_t length"
_GAPS = "uint32_t srcGap, uint32_t dstGap"
_ROUTES = {
    "gm_to_ubuf": "Ub<T> dst, Gm<U> src",
    "ubuf_to_gm": "Gm<T> dst, Ub<U> src",
    "ubuf_to_ubuf": "Ub<T> dst, Ub<U> src",
}


def _copy_blocks(call: Call, dst: copies.Tensor, src: copies.Tensor, sid: int, **bursts: int) -> None:
    copies.copy_blocks(call, dst, src, DataCopyParams(*bursts.values()))


def _copy_bytes(call: Call, dst: Any, src: Any, sid: int, left: int, right: int, dtype: str, **bursts: int) -> None:
    params = DataCopyExtParams(*bursts.values())
    if isinstance(dst, GmKind):
        copies.store_exact(call, dst, src, params)
    else:
        copies.load_padded(
            call, dst.reinterpret_cast(as_dtype(dtype)), src, params, DataCopyPadParams(False, left, right)
        )


for _route, _tensors in _ROUTES.items():
    define(f"copy_{_route}", f"<T, U>({_tensors}, {_BURSTS}, {_GAPS})")(_copy_blocks)
    for _width in (8, 16, 32) if "Gm" in _tensors else ():
        _signature = f"<T, U>({_tensors}, {_BURSTS}, uint8_t left, uint8_t right, {_GAPS})"
        define(f"copy_{_route}_align_b{_width}", _signature)(functools.partial(_copy_bytes, dtype=f"uint{_width}"))
