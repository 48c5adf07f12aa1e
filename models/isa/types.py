"""The enumerations and parameter structs that calls take. Their C++ definitions are generated from these."""

from enum import IntEnum
from typing import Annotated, Any, NamedTuple, TypeVar

from ascendsim.models.pipes import HardEvent, Pipe
from ascendsim.models.tensors import CacheMode, LocalTensor, TPosition

C = TypeVar("C", bound=type)

# By C++ name. An enumeration is an IntEnum. A struct is a NamedTuple whose fields are annotated with their C++ type,
# then with any other C++ names they have; one with a field of type T is a template.
TYPES: dict[str, Any] = {"CacheMode": CacheMode, "HardEvent": HardEvent, "TPosition": TPosition, "pipe_t": Pipe}

# Members that the vendor's structs have and the chip ignores. Kernels set them all the same.
_STRIDE_MODES = "uint32_t blockNumber = 8; bool repeatStrideMode = false, strideSizeMode = false;"
SPARE_FIELDS = {
    "UnaryRepeatParams": f"{_STRIDE_MODES} bool halfBlock = false;",
    "BinaryRepeatParams": _STRIDE_MODES,
    "BrcbRepeatParams": _STRIDE_MODES,
    "GatherRepeatParams": _STRIDE_MODES,
}

# Names whose C++ is given whole: constants, and structs that are more than their fields.
VERBATIM: dict[str, str] = {}

Bool = Annotated[bool, "bool"]
U8 = Annotated[int, "uint8_t"]
U16 = Annotated[int, "uint16_t"]
U32 = Annotated[int, "uint32_t"]


def public(kind: C) -> C:
    TYPES[kind.__name__] = kind
    return kind


def enumeration(name: str, members: str) -> Any:
    """A public enumeration whose members count up from 0."""
    return public(IntEnum(name, members, start=0, module=__name__))  # type: ignore[type-var]


RoundMode = enumeration("RoundMode", "CAST_NONE CAST_RINT CAST_FLOOR CAST_CEIL CAST_ROUND CAST_TRUNC CAST_ODD")
CMPMODE = enumeration("CMPMODE", "LT GT EQ LE GE NE")
SELMODE = enumeration("SELMODE", "VSEL_CMPMASK_SPR VSEL_TENSOR_SCALAR_MODE VSEL_TENSOR_TENSOR_MODE")
ReduceType = enumeration("ReduceType", "SUM MAX MIN")
ReduceOrder = enumeration("ReduceOrder", "ORDER_VALUE_INDEX ORDER_INDEX_VALUE ORDER_ONLY_VALUE ORDER_ONLY_INDEX")
MaskMode = enumeration("MaskMode", "NORMAL COUNTER")
SaturationMode = enumeration("SaturationMode", "FLOAT CAST")
GatherMaskMode = enumeration("GatherMaskMode", "VERSION_V1 VERSION_V2")
TransposeType = enumeration(
    "TransposeType",
    " ".join(
        f"TRANSPOSE_{name}"
        for name in "TYPE_NONE NZ2ND_0213 NZ2NZ_0213 NZ2NZ_012_WITH_N NZ2ND_012_WITH_N NZ2ND_012_WITHOUT_N "  # noqa: SIM905
        "NZ2NZ_012_WITHOUT_N ND2ND_ONLY ND_UB_GM GRAD_ND_UB_GM ND2ND_B16 NCHW2NHWC NHWC2NCHW".split()
    ),
)


@public
class UnaryRepeatParams(NamedTuple):
    dst_blk_stride: U16 = 1
    src_blk_stride: U16 = 1
    dst_rep_stride: U8 = 8
    src_rep_stride: U8 = 8


@public
class BinaryRepeatParams(NamedTuple):
    dst_blk_stride: U8 = 1
    src0_blk_stride: U8 = 1
    src1_blk_stride: U8 = 1
    dst_rep_stride: U8 = 8
    src0_rep_stride: U8 = 8
    src1_rep_stride: U8 = 8


@public
class CopyRepeatParams(NamedTuple):
    dst_stride: U16 = 0
    src_stride: U16 = 0
    dst_repeat_size: U16 = 8
    src_repeat_size: U16 = 8


@public
class BrcbRepeatParams(NamedTuple):
    dst_blk_stride: U16 = 1
    dst_rep_stride: U16 = 8


@public
class GatherRepeatParams(NamedTuple):
    dst_blk_stride: U8 = 1
    dst_rep_stride: U16 = 8


@public
class GatherMaskParams(NamedTuple):
    src0_block_stride: U8 = 1
    repeat_times: U16 = 0
    src0_repeat_stride: U16 = 8
    src1_repeat_stride: U8 = 8


@public
class DataCopyParams(NamedTuple):
    block_count: U16 = 1
    block_len: U16 = 0
    src_stride: Annotated[int, "uint16_t", "srcGap"] = 0
    dst_stride: Annotated[int, "uint16_t", "dstGap"] = 0


@public
class DataCopyExtParams(NamedTuple):
    block_count: U16 = 1
    block_len: U32 = 0
    src_stride: U32 = 0
    dst_stride: U32 = 0
    rsv: U32 = 0


@public
class DataCopyPadParams(NamedTuple):
    is_pad: Bool = False
    left_padding: U8 = 0
    right_padding: U8 = 0
    padding_value: Annotated[int, "uint64_t"] = 0  # the bits of the element


@public
class DataCopyPadExtParams(NamedTuple):
    is_pad: Bool = False
    left_padding: U8 = 0
    right_padding: U8 = 0
    padding_value: Annotated[float, "T"] = 0


@public
class SliceInfo(NamedTuple):
    start_index: U32 = 0
    end_index: U32 = 31
    stride: U32 = 0
    burst_len: U32 = 32
    shape_value: U32 = 0


@public
class Nd2NzParams(NamedTuple):
    nd_num: U16 = 0
    n_value: U16 = 0
    d_value: U16 = 0
    src_nd_matrix_stride: U16 = 0
    src_d_value: U16 = 0
    dst_nz_c0_stride: U16 = 0
    dst_nz_n_stride: U16 = 0
    dst_nz_matrix_stride: U16 = 0


@public
class Nz2NdParamsFull(NamedTuple):
    nd_num: U16 = 1
    n_value: U16 = 0
    d_value: U16 = 0
    src_nd_matrix_stride: U16 = 1
    src_n_stride: U16 = 0
    dst_d_stride: U16 = 0
    dst_nd_matrix_stride: U16 = 1


@public
class TransDataTo5HDParams(NamedTuple):
    dst_high_half: Bool = False
    src_high_half: Bool = False
    repeat_times: U8 = 1
    dst_rep_stride: U16 = 0
    src_rep_stride: U16 = 0


@public
class TransposeParamsExt(NamedTuple):
    n_size: U16 = 0
    c_size: U16 = 0
    h_size: U16 = 0
    w_size: U16 = 0
    transpose_type: Annotated[int, "TransposeType"] = TransposeType.TRANSPOSE_ND2ND_B16


@public
class MrgSort4Info(NamedTuple):
    element_lengths: Annotated[tuple[int, ...], "List<uint16_t, 4>"] = (0, 0, 0, 0)
    if_exhausted_suspension: Bool = False
    valid_bit: U16 = 0
    repeat_times: U8 = 1


@public
class MrgSortSrcList(NamedTuple):
    src1: Annotated[LocalTensor, "Local<T>"]
    src2: Annotated[LocalTensor, "Local<T>"]
    src3: Annotated[LocalTensor, "Local<T>"]
    src4: Annotated[LocalTensor, "Local<T>"]


@public
class VdeqInfo(NamedTuple):
    vdeq_scale: Annotated[tuple[float, ...], "List<float, 16>"]
    vdeq_offset: Annotated[tuple[int, ...], "List<int16_t, 16>"]
    vdeq_sign_mode: Annotated[tuple[bool, ...], "List<bool, 16>"]
