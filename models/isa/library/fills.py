"""Routines that make data from nothing: a progression in UB, and a constant in GM."""

from typing import Any

import numpy as np

from ascendsim.models.dtypes import Array, bits
from ascendsim.models.errors import NotModelledError
from ascendsim.models.footprint import BLOCK_BYTES, REPEAT_BLOCKS, REPEAT_BYTES, Footprint, align_up, ceil_div
from ascendsim.models.instruction import COPY, Instruction, Work, scalar_call
from ascendsim.models.isa.call import MAX_REPEATS, scalar_of
from ascendsim.models.isa.library.routine import WORDS, Routine, routine, row
from ascendsim.models.pipes import MTE3, S, V
from ascendsim.models.tensors import GmKind, LocalTensor


@routine(
    "Arange ArithProgression",
    "<T>(Local<T> dst, T scalar, T step, int32_t length)",
    dtypes="float16 float32 int16 int32",
)
def _arange(this: Routine, dst: LocalTensor, step: float, length: int, **_: Any) -> None:
    """The scalar unit writes one block. Additions then make each block of a repeat, and each repeat, from the last."""
    call, block, modes = this.call, dst.block_elements, this.call.modes
    if not (this.takes(dst) and this.require(length >= 0, f"has a count of {length}, but it must not be negative")):
        return
    blocks = ceil_div(length, block)
    written = length if blocks == 1 else blocks * block
    additions = min(blocks, REPEAT_BLOCKS) + ceil_div(blocks, REPEAT_BLOCKS) - 2
    difference = scalar_of(dst.dtype, step).item()
    call.steps.append(scalar_call(call.name, "ub_write", min(length, block)))
    work = [Work("simple", bits(dst.dtype), 1)] * min(max(additions, 1), call.chip.ub_bytes // REPEAT_BYTES)
    this.run(lambda first: first + difference * np.arange(written), [], [row(dst, written)], work, scalar=dst.dtype)
    if blocks <= 1:
        call.sync(V, S)
        call.modes = modes
    elif blocks <= REPEAT_BLOCKS or length % (REPEAT_BLOCKS * block):
        # Unlike the other routines, it leaves the mask as its last addition had it.
        lanes = block if blocks <= REPEAT_BLOCKS else ((blocks - 1) % REPEAT_BLOCKS + 1) * block
        call.set_mask(lanes, REPEAT_BLOCKS * block)


@routine("Fill InitGlobalMemory", "<T>(Global<T> dst, uint64_t size, T value)", dtypes=WORDS)
@routine("InitOutput", "<T>(Global<T> dst, uint32_t size, T value=0)", dtypes=WORDS)
def _fill(this: Routine, dst: GmKind, size: int, value: float) -> None:
    """It fills some free UB, and stores that as often as it takes. Nothing waits for the stores."""
    call, source = this.call, this.tmp.reinterpret_cast(dst.dtype)
    if call.modes.atomic:
        raise NotModelledError(f"{call.name} is not modelled while an atomic mode is on")
    staged_bytes = min(this.tmp_bytes, MAX_REPEATS * (BLOCK_BYTES if call.name == "InitOutput" else REPEAT_BYTES))
    if not (this.takes(source) and this.require(staged_bytes, "finds no UB above the last InitBuffer; call it sooner")):
        return
    staged, nbytes = row(source, staged_bytes // dst.dtype.itemsize), int(size) * dst.dtype.itemsize
    work = [Work("simple", bits(dst.dtype), ceil_div(staged_bytes, REPEAT_BYTES))]
    this.run(lambda: scalar_of(dst.dtype, value), [], [staged], work)
    call.sync(V, MTE3)
    stored = row(this.tmp, min(align_up(nbytes), staged_bytes))

    def compute(ub: Array, gm: Array) -> None:
        gm[:nbytes] = np.resize(stored.view(ub), nbytes)

    if nbytes > 0:
        details: dict[str, Any] = {"gm": Footprint.span(0, nbytes), "stores": True, "bypass_l2": dst.bypass_l2}
        store = Instruction(call.name, int(MTE3), COPY, "padded_copy", estimated=True, compute=compute, **details)
        call.emit(store, reads=[stored.operand])
    if call.name == "Fill":
        call.sync(MTE3, MTE3)
