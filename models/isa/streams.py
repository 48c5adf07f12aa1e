"""Instructions that stream their operands through the vector unit lane by lane, and the rules on their overlap."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ascendsim.models.dtypes import Array, DType, bits, name_of
from ascendsim.models.footprint import REPEAT_BYTES, ceil_div
from ascendsim.models.isa.call import Call
from ascendsim.models.isa.operands import Lanes, Operand
from ascendsim.models.tensors import LocalTensor

FLOATS = "float16 float32"
ANY_16_OR_32_BITS = "float16 bfloat16 float32 int16 uint16 int32 uint32"

_LARGEST = {"float16": 65504.0, "bfloat16": float.fromhex("0x1.fep127")}


def masked(signature: str, lane_count_type: str = "uint64_t") -> tuple[str, str]:
    """A signature with MASK for its mask, as one form that takes a count of lanes and one that takes their bits."""
    return signature.replace("MASK", f"{lane_count_type} mask"), signature.replace("MASK", "Bits mask")


def forms(types: str, operands: str, strides: str, count_has_option: bool = False) -> tuple[str, ...]:
    """The three regular forms of an instruction. Few have isSetMask with a count; there, it may mean another call.

    The vendor's repeatTime is a uint8_t. Ours is wider, so that a count which the chip would cut short is seen.
    """
    template = f"<{types}, bool isSetMask=true>"
    counted = f"{template if count_has_option else f'<{types}>'}({operands}, int32_t count)"
    return counted, *masked(f"{template}({operands}, MASK, int32_t repeatTime, {strides})")


def operands(lanes: Lanes, tensors: Sequence[LocalTensor], strides: Sequence[int] | None) -> list[Operand]:
    """`strides` has each tensor's block stride, and then each one's repeat stride. None means no gaps."""
    if strides is None:
        return [lanes.operand(tensor) for tensor in tensors]
    return list(map(lanes.operand, tensors, strides, strides[len(tensors) :]))


def stream(
    call: Call,
    lanes: Lanes,
    target: Operand,
    sources: Sequence[Operand],
    meaning: Callable[..., Array],
    cost: str = "simple",
    accumulator: Operand | None = None,
) -> None:
    """Emit target = meaning(scalar, *sources). Only the `accumulator` may read what an earlier repeat wrote."""
    check_block_stride(call, lanes, target)
    is_chained = [check_overlap(call, lanes, target, source, source is accumulator) for source in sources]
    if call.modes.saturates_floats:
        meaning = _saturating(meaning, target.tensor.dtype)

    def compute(ub: Array, scalar: Any) -> None:
        target.store(ub, meaning(scalar, *[source.load(ub) for source in sources]))

    def compute_in_turn(ub: Array, scalar: Any) -> None:
        for part, *parts in repeats:
            part.store(ub, meaning(scalar, *[source.load(ub) for source in parts]))

    repeats = list(zip(*(_by_repeat(lanes, one) for one in (target, *sources)), strict=True)) if any(is_chained) else ()
    element_bits = max(bits(operand.tensor.dtype) for operand in (target, *sources))
    passes = lanes.repeats * ceil_div(lanes.width * element_bits, 8 * REPEAT_BYTES)
    call.vector(compute_in_turn if repeats else compute, sources, [target], cost, element_bits, passes)


def check_block_stride(call: Call, lanes: Lanes, target: Operand) -> None:
    if target.strides and not target.strides[0] and lanes.repeats and lanes.mask >> target.tensor.block_elements:
        call.fault("bad-operand", "has a destination block stride of 0, which is undefined; use 1 or more", "warning")


def check_overlap(call: Call, lanes: Lanes, target: Operand, source: Operand, is_allowed: bool = False) -> bool:
    """Whether a repeat reads what an earlier one wrote. The pipeline does not wait for that, with few exceptions."""
    start, other_start = target.tensor.address, source.tensor.address
    if lanes.repeats < 2 or target.end <= other_start or source.end <= start or target.end > call.chip.ub_bytes:
        return False
    if target.index is None and source.index is None and start <= other_start and target.end <= source.end:
        return False  # the writes never get ahead of the reads
    written_by = np.full(target.end - start, lanes.repeats, np.int32)
    addresses, repeats = _bytes(lanes, target)
    written_by[addresses[::-1] - start] = repeats[::-1]
    addresses, repeats = _bytes(lanes, source)
    inside = (start <= addresses) & (addresses < target.end)
    addresses, repeats = addresses[inside], repeats[inside]
    late = np.flatnonzero(written_by[addresses - start] < repeats)
    if late.size and not is_allowed:
        address = addresses[late[0]]
        call.fault(
            "race",
            f"reads UB address {address} in repeat {repeats[late[0]]}, after writing it in repeat "
            f"{written_by[address - start]}, and the chip may give the old value or the new; make the source and the "
            "destination coincide exactly, or keep them apart",
            "warning",
        )
    return bool(late.size)


def _per_repeat(lanes: Lanes, operand: Operand) -> int:
    """Elements in a full repeat. It is less than the lanes where they share bytes."""
    return lanes.mask.bit_count() * operand.indices().size // lanes.total


def _bytes(lanes: Lanes, operand: Operand) -> tuple[Array, Array]:
    """The address of each byte, and the repeat that touches it."""
    index, size = operand.indices(), operand.tensor.dtype.itemsize
    addresses = (operand.tensor.address + index[:, None].astype(np.int64) * size + np.arange(size)).ravel()
    return addresses, np.arange(addresses.size) // (_per_repeat(lanes, operand) * size)


def _by_repeat(lanes: Lanes, operand: Operand) -> list[Operand]:
    index, step = operand.indices(), _per_repeat(lanes, operand)
    return [replace(operand, index=index[at : at + step]) for at in range(0, index.size, step)]


def saturated(values: Array, dtype: DType) -> Array:
    """A half or bfloat16 result in saturation mode: infinities become the largest number, and NaN becomes 0."""
    largest = _LARGEST.get(name_of(dtype))
    return values if largest is None else np.nan_to_num(values.astype(np.float32)).clip(-largest, largest).astype(dtype)


def _saturating(meaning: Callable[..., Array], dtype: DType) -> Callable[..., Array]:
    return lambda *values: saturated(meaning(*values), dtype)
