"""The enumerations and parameter structs that calls take. Their C++ definitions are generated from these."""

from typing import Annotated, Any, NamedTuple, TypeVar

from ascendsim.models.pipes import HardEvent, Pipe
from ascendsim.models.tensors import CacheMode, TPosition

C = TypeVar("C", bound=type)

# By C++ name. An enumeration is an IntEnum. A struct is a NamedTuple whose fields are annotated with their C++ type,
# then with any other C++ names they have; one with a field of type T is a template.
TYPES: dict[str, Any] = {"CacheMode": CacheMode, "HardEvent": HardEvent, "TPosition": TPosition, "pipe_t": Pipe}

Bool = Annotated[bool, "bool"]
U8 = Annotated[int, "uint8_t"]
U16 = Annotated[int, "uint16_t"]
U32 = Annotated[int, "uint32_t"]


def public(kind: C) -> C:
    TYPES[kind.__name__] = kind
    return kind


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
