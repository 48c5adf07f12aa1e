"""Tiling structs, which host code fills and a kernel hands to a routine.

Each has the vendor's size. Where the routine's inner loops are not modelled, only the leading fields have names.
"""

from typing import Annotated, Any, NamedTuple, get_args

from ascendsim.models.isa.signature import camel_case
from ascendsim.models.isa.types import TYPES, U32, VERBATIM

I32 = Annotated[int, "int32_t"]
F32 = Annotated[float, "float"]


def tiling(name: str, kind: Any, words: int) -> None:
    """One C++ struct serves as the host's class, with its accessors, and as the kernel's plain struct."""
    fields = {camel_case(field): get_args(hint)[1] for field, hint in kind.__annotations__.items()}
    members = "".join(
        f"{cpp} {field} = 0; void set_{field}({cpp} value) {{ {field} = value; }} "
        f"{cpp} get_{field}() const {{ return {field}; }} "
        for field, cpp in fields.items()
    )
    members += f"uint32_t unmodelled[{words - len(fields)}] = {{}};" * (words > len(fields))
    members += " static constexpr size_t GetDataSize() { return " + f"{4 * words}; }}"
    puts = "".join(f", value.{field}" for field in fields)
    TYPES[name] = kind
    VERBATIM[name] = (
        f"namespace AscendC::tiling {{ struct {name} {{ {members} }}; "
        f'inline void put_argument(const {name}& value) {{ ascendsim::put_struct("{name}"{puts}); }} }} '
        + "".join(f"namespace {scope} {{ using AscendC::tiling::{name}; }} " for scope in ("AscendC", "optiling"))
        + f"using AscendC::tiling::{name}; "
    )


def constant(name: str, kind: type, arguments: str = "") -> None:
    VERBATIM[name] = f"namespace AscendC {{ constexpr {kind.__name__} {name}{{{arguments}}}; }} "


class SoftMaxTiling(NamedTuple):
    src_m: U32 = 0
    src_k: U32 = 0
    src_size: U32 = 0
    out_max_m: U32 = 0
    out_max_k: U32 = 0
    out_max_size: U32 = 0
    split_m: U32 = 0
    split_k: U32 = 0
    split_size: U32 = 0
    reduce_m: U32 = 0
    reduce_k: U32 = 0
    reduce_size: U32 = 0
    range_m: U32 = 0
    tail_m: U32 = 0
    tail_split_size: U32 = 0
    tail_reduce_size: U32 = 0


class LayerNormTiling(NamedTuple):
    b_length: U32 = 0
    s_length: U32 = 0
    h_length: U32 = 0
    original_h_length: U32 = 0


class LayerNormGradTiling(NamedTuple):
    stack_buffer_size: U32 = 0
    b_length: U32 = 0
    s_length: U32 = 0
    h_length: U32 = 0
    original_h_length: U32 = 0


class LayerNormSeparateTiling(NamedTuple):
    a_length: U32 = 0
    r_length: U32 = 0


class RmsNormTiling(NamedTuple):
    b_length: U32 = 0
    s_length: U32 = 0
    h_length: U32 = 0
    original_h_length: U32 = 0
    reciprocal_of_h_length: F32 = 0
    main_bsh_length: U32 = 0
    main_bs_length: U32 = 0
    main_bs_length_align: U32 = 0
    loop_round: U32 = 0
    input_tail_pos: U32 = 0
    tail_bsh_length: U32 = 0
    tail_bs_length: U32 = 0


class PadTiling(NamedTuple):
    src_height: U32 = 0
    src_width: U32 = 0
    src_ori_width: U32 = 0


class UnPadTiling(NamedTuple):
    src_height: U32 = 0
    src_width: U32 = 0


class TopkTiling(NamedTuple):
    tmp_local_size: I32 = 0


class ConfusionTransposeTiling(NamedTuple):
    param0: U32 = 0  # elements in a block; the shape follows
    param1: U32 = 0
    param2: U32 = 0
    param3: U32 = 0
    param4: U32 = 0


tiling("SoftMaxTiling", SoftMaxTiling, 16)
tiling("LogSoftMaxTiling", SoftMaxTiling, 16)
tiling("LayerNormTiling", LayerNormTiling, 26)
tiling("DeepNormTiling", LayerNormTiling, 26)
tiling("LayerNormGradTiling", LayerNormGradTiling, 30)
tiling("LayerNormGradBetaTiling", LayerNormGradTiling, 20)
tiling("LayerNormSeparateTiling", LayerNormSeparateTiling, 26)
tiling("RmsNormTiling", RmsNormTiling, 12)
tiling("PadTiling", PadTiling, 26)
tiling("UnPadTiling", UnPadTiling, 8)
tiling("TopkTiling", TopkTiling, 28)
tiling("ConfusionTransposeTiling", ConfusionTransposeTiling, 18)
