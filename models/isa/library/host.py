"""What host code asks about routines: how much temporary space they need, and their tiling structs.

A function's answer is a Need, a tiling struct, or plain numbers; its signature says which parts host code receives.
Platform, Shape and DataType stand for the toolkit's host classes.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from ascendsim.models.footprint import BLOCK_BYTES, REPEAT_BYTES, align_up, ceil_div
from ascendsim.models.isa.library import filters, layouts, normalization, quantization, reductions, sorting, structs
from ascendsim.models.isa.library.functions import COPIES, power_copies, power_need
from ascendsim.models.isa.library.routine import Need
from ascendsim.models.isa.library.softmax import softmax_need
from ascendsim.models.isa.signature import Signature

Shape = tuple[int, ...]


class HostFunction(NamedTuple):
    name: str
    signature: Signature
    answer: Callable[..., Any]  # takes the inputs in order, but for the platform


FUNCTIONS: list[HostFunction] = []

_BOTH = "Out<uint32_t> most, Out<uint32_t> least"
_USUAL = "Shape shape, uint32_t size, bool reuse"
_FACTORS = "Out<uint32_t> copies, Out<uint32_t> extra"


def host(names: str, signature: str, answer: Callable[..., Any]) -> None:
    FUNCTIONS.extend(HostFunction(name, Signature.parse(signature), answer) for name in names.split())


def sizes(stems: str, inputs: str, need: Callable[..., Need], trailing: str = "") -> None:
    """The three ways to ask for a routine's temporary space."""
    for stem in stems.split():
        host(f"Get{stem}MaxMinTmpSize", f"({inputs}, {_BOTH}{trailing}) -> bool", lambda *given: (*need(*given)[:2], 1))
        host(f"Get{stem}MaxTmpSize", f"({inputs}{trailing}) -> uint32_t", lambda *given: need(*given).most)
        host(f"Get{stem}MinTmpSize", f"({inputs}{trailing}) -> uint32_t", lambda *given: need(*given).least)


def tiling(names: str, inputs: str, struct: str, fill: Callable[..., Any], trailing: str = "") -> None:
    host(names, f"({inputs}, Out<{struct}> tiling{trailing}) -> bool", lambda *given: (fill(*given), 1))


def _matrix(shape: Shape) -> tuple[int, int]:
    return math.prod(shape[:-1]), shape[-1]


def _elementwise(name: str) -> None:
    copies, stem = COPIES[name], {"ClampMin": "Clamp"}.get(name, name)
    platform = "Platform platform, " * (name == "Round")
    inputs = _USUAL if name not in ("Gelu", "SwiGLU") else "Shape shape, uint32_t size"
    trailing = ", bool reuse" * (name == "SwiGLU")
    sizes(stem, platform + inputs, lambda shape, size, *_: copies.need(math.prod(shape), size), trailing)
    host(
        f"Get{stem}TmpBufferFactorSize",
        f"({platform}uint32_t size, {_FACTORS})",
        lambda size: (math.ceil(copies.factor(size)), 0),
    )


for _name in COPIES:
    _elementwise(_name)
host("GetSiluTmpSize GetSwishTmpSize", f"({_USUAL}, {_BOTH})", lambda *_: (0, 0))
host("GetArangeMaxMinTmpSize GetArithProgressionMaxMinTmpSize", f"({_BOTH})", lambda: (0, 0))
sizes(
    "Power",
    "Shape base, Shape exponent, bool isInteger, uint32_t size, bool reuse",
    lambda base, exponent, is_integer, size, _: power_need(
        max(math.prod(base), math.prod(exponent)), size, is_integer, (1,) in (base, exponent)
    ),
)
host(
    "GetPowerTmpBufferFactorSize",
    f"(bool baseIsTensor, bool exponentIsTensor, bool isInteger, uint32_t size, {_FACTORS})",
    lambda base, exponent, is_integer, size: (
        int(power_copies(is_integer, not (base and exponent)).factor(size)),
        REPEAT_BYTES * (not is_integer),
    ),
)


def _softmax_tiling(name: str, shape: Shape, size: int, room: int) -> structs.SoftMaxTiling:
    """The rows in hand are as many as fit, in eights where they can be."""
    (rows, columns), block = _matrix(shape), BLOCK_BYTES // size
    held = min(room // softmax_need(name, rows, columns, size).least, rows)
    held -= held % 8 * (8 < held < rows)
    rounds, tail = divmod(rows, held) if held else (0, 0)
    parts = [(height, width, height * width) for height in (rows, held) for width in (columns, block)]
    fields = [field for part in parts for field in part]
    return structs.SoftMaxTiling._make([*fields, rounds, tail, tail * columns, tail * block])


def _softmax(name: str, stem: str, types: str, size_flags: str, tiling_flags: str) -> None:
    inputs, extra = f"Shape shape, {types}", types.count(",")
    sizes(stem, inputs, lambda shape, size, *_: softmax_need(name, *_matrix(shape), size), size_flags)
    tiling(
        f"{stem}TilingFunc",
        f"{inputs}, uint32_t room",
        "LogSoftMaxTiling" if name == "LogSoftMax" else "SoftMaxTiling",
        lambda shape, size, *rest: _softmax_tiling(name, shape, size, rest[extra]),
        tiling_flags,
    )


_FLASH_FLAGS = ", bool isUpdate, bool isBasicBlock=false, bool isSpread=false"
_softmax("SoftMax", "SoftMax", "uint32_t size", ", bool reuse", "")
_softmax("LogSoftMax", "LogSoftMax", "uint32_t size", ", bool reuse", "")
_softmax("SoftmaxGrad", "SoftMaxGrad", "uint32_t size", ", bool isFront, bool reuse", ", bool isFront=false")
_softmax("SoftmaxFlashV2", "SoftMaxFlashV2", "uint32_t size, uint32_t sumSize", _FLASH_FLAGS, _FLASH_FLAGS)
_softmax("SoftmaxFlashV3", "SoftMaxFlashV3", "uint32_t size, uint32_t sumSize", _FLASH_FLAGS, _FLASH_FLAGS)
host(
    "IsBasicBlockInSoftMax",
    "(SoftMaxTiling tiling, uint32_t size=2) -> bool",
    lambda tiling, size: not (tiling.tail_m or tiling.src_k % 64) and REPEAT_BYTES // size <= tiling.src_k < 2048,
)


def _norm(stem: str, inputs: str, trailing: str = "") -> None:
    """A shape is [a, r], or [b, s, h] and perhaps the unpadded h."""
    sizes(stem, inputs, lambda shape, *_: normalization.norm_need(stem, *_matrix(shape[:3])), trailing)


def _rms_norm_tiling(shape: Shape, original: Shape, room: int, size: int, _: bool) -> structs.RmsNormTiling:
    rows, columns = _matrix(shape)
    held = min(max((room - BLOCK_BYTES) // (columns * (8 if size == 2 else 4) + 4), 1), rows)
    rounds, tail = divmod(rows, held)
    main = held * columns, held, align_up(held, 8), rounds, (rows - tail) * columns, tail * columns, tail
    return structs.RmsNormTiling(shape[0], shape[1], columns, original[2], 1 / original[2], *main)


_ROOMY = "Shape shape, uint32_t room, uint32_t size, bool reuse"
for _name in ("LayerNorm", "LayerNormGrad", "LayerNormGradBeta"):
    _norm(_name, _USUAL)
_norm("LayerNorm", f"{_USUAL}, bool givesRstd, bool isOnlyOutput")
_norm("DeepNorm", f"{_USUAL}, bool isBasicBlock")
_norm("RmsNorm", "Shape shape, uint32_t size", ", bool isBasicBlock=false")
_norm("Normalize", "Shape shape, uint32_t weightSize, uint32_t size, bool reuse, bool givesRstd, bool isOnlyOutput")
tiling(
    "GetLayerNormNDTilingInfo GetLayerNormNDTillingInfo",
    _ROOMY,
    "LayerNormTiling",
    lambda shape, *_: structs.LayerNormTiling._make((*shape[:3], shape[-1])),
)
tiling(
    "GetLayerNormNDTilingInfo",
    f"{_ROOMY}, bool givesRstd",
    "LayerNormSeparateTiling",
    lambda shape, *_: structs.LayerNormSeparateTiling(*_matrix(shape)),
)
for _name in ("LayerNormGrad", "LayerNormGradBeta"):
    tiling(
        f"Get{_name}NDTilingInfo",
        _ROOMY,
        f"{_name}Tiling",
        lambda shape, room, *_: structs.LayerNormGradTiling._make((room, *shape[:3], shape[-1])),
    )
tiling(
    "GetDeepNormTilingInfo",
    "Shape shape, Shape original, uint32_t room, uint32_t size, bool reuse, bool isBasicBlock",
    "DeepNormTiling",
    lambda shape, original, *_: structs.LayerNormTiling._make((*shape[:3], original[2])),
)
tiling(
    "GetRmsNormTilingInfo",
    "Shape shape, Shape original, uint32_t room, uint32_t size",
    "RmsNormTiling",
    _rms_norm_tiling,
    ", bool isBasicBlock=false",
)
sizes(
    "WelfordUpdate",
    "Shape shape, uint32_t size, uint32_t sumSize, bool reuse, bool isInplace",
    lambda shape, *_: normalization.welford_need(math.prod(shape)),
)
sizes("WelfordFinalize", _USUAL, lambda shape, *_: normalization.welford_need(math.prod(shape)))


def _along_axis(name: str) -> None:
    sizes(
        name,
        "Shape shape, DataType type, ReducePattern pattern, bool isPadded, bool reuse",
        lambda shape, size, pattern, _, reuse: reductions.axis_need(name, *_matrix(shape), size, pattern, reuse),
    )


for _name in ("Sum", "Mean", "Prod", "Max", "Min", "Any", "All"):
    _along_axis(f"Reduce{_name}")
sizes("Sum", "uint32_t n, uint32_t size, bool reuse", lambda n, size, _: reductions.sum_need(n, size))
sizes(
    "Mean",
    "uint32_t n, uint32_t size, uint32_t sumSize, bool reuse",
    lambda n, size, sum_size, _: Need.exactly(
        reductions.sum_need(n, sum_size).most + align_up(4 * n) * (sum_size > size)
    ),
)
sizes(
    "CumSum",
    "Shape shape, uint32_t size, bool isLastAxis, bool reuse",
    lambda shape, size, is_last_axis, _: reductions.cum_sum_need(*_matrix(shape), size, is_last_axis),
)

_SORTED = "(Platform platform, uint32_t count, uint32_t size) -> uint32_t"
host("GetSortTmpSize", _SORTED, lambda count, _: count * sorting.RECORD_BYTES)
host("GetConcatTmpSize", _SORTED, lambda *_: 0)
sizes(
    "TopK",
    "Platform platform, int32_t inner, int32_t outter, bool reuse, bool hasIndex, TopKMode mode, bool isLargest, "
    "uint32_t size",
    lambda columns, rows, _, *flags: sorting.top_k_need(rows, columns, *flags[:3]),
)
tiling(
    "TopKTilingFunc",
    "Platform platform, int32_t inner, int32_t outter, int32_t k, uint32_t size, bool hasIndex, TopKMode mode, "
    "bool isLargest",
    "TopkTiling",
    lambda columns, rows, _, size, *flags: structs.TopkTiling(sorting.top_k_need(rows, columns, *flags).most // size),
)

sizes("DropOut", _USUAL, lambda shape, *_: filters.drop_out_need(math.prod(shape)))
sizes(
    "Select SelectWithBytesMask",
    "Shape first, Shape second, uint32_t size, Shape mask, uint32_t maskSize, bool reuse",
    lambda first, second, *_: filters.select_need(max(math.prod(first), math.prod(second))),
)

sizes("AscendQuant", "Shape shape, uint32_t size", lambda shape, _: quantization.quant_need(math.prod(shape)))
sizes("AscendDequant", "Shape shape, uint32_t size", lambda shape, _: quantization.dequant_need(*_matrix(shape)))
sizes(
    "AscendAntiQuant",  # the output type comes as its code, and not as its size; half is 1
    "Shape shape, Shape scales, bool isTranspose, DataType input, int32_t output",
    lambda shape, *rest: quantization.anti_quant_need(math.prod(shape), gives_half=rest[-1] == 1),
)


def _transpose_tiling(shape: Shape, _: int, size: int, kind: int) -> structs.ConfusionTransposeTiling:
    if kind == 1:  # NZ2ND_0213
        shape = *shape[:2], *(ceil_div(length, layouts.FRACTAL) * layouts.FRACTAL for length in (shape[3], shape[2]))
    return structs.ConfusionTransposeTiling(BLOCK_BYTES // size, *shape[:4])


sizes(
    "BroadCast Broadcast",
    "Platform platform, Shape source, Shape target, uint32_t size, bool reuse",
    lambda source, target, size, _: layouts.broadcast_need(source, target, size),
)
sizes("Pad", "Shape shape, uint32_t size", lambda shape, _: layouts.shuffle_need(math.prod(shape)))
sizes("UnPad", "Platform platform, Shape shape, uint32_t size", lambda shape, _: layouts.shuffle_need(math.prod(shape)))
tiling(
    "PadTilingFunc",
    "Shape shape, Shape original, uint32_t room, uint32_t size",
    "PadTiling",
    lambda shape, original, *_: structs.PadTiling(*_matrix(shape), original[-1]),
)
tiling(
    "UnPadTilingFunc",
    "Shape shape, uint32_t room, uint32_t size",
    "UnPadTiling",
    lambda shape, *_: structs.UnPadTiling(*_matrix(shape)),
)
sizes(
    "Transpose ConfusionTranspose",
    "Shape shape, uint32_t size, uint32_t kind",
    lambda shape, size, _: layouts.transpose_need(math.prod(shape), size),
)
tiling(
    "GetTransposeTilingInfo GetConfusionTransposeTilingInfo",
    "Shape shape, uint32_t room, uint32_t size, uint32_t kind",
    "ConfusionTransposeTiling",
    _transpose_tiling,
)
host(
    "GetSortMaxMinTmpSize",
    f"(Shape shape, DataType type, DataType indexType, bool reuse, SortConfig config, {_BOTH})",
    lambda shape, size, index_size, reuse, config: sorting.sort_need(math.prod(shape), size, index_size, reuse, config)[
        :2
    ],
)
