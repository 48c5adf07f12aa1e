"""DataCopy and DataCopyPad: bursts of bytes between GM and UB."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ascendsim.models.dtypes import Array, as_dtype, bits, name_of
from ascendsim.models.footprint import BLOCK_BYTES, REPEAT_BYTES, Footprint, align_up, ceil_div
from ascendsim.models.instruction import COPY, Instruction
from ascendsim.models.isa.call import Call, scalar_of, spelled
from ascendsim.models.isa.operands import Operand
from ascendsim.models.isa.state import ATOMIC_DTYPES
from ascendsim.models.isa.table import define
from ascendsim.models.isa.types import DataCopyExtParams, DataCopyPadExtParams, DataCopyPadParams, DataCopyParams
from ascendsim.models.pipes import MTE2, MTE3
from ascendsim.models.tensors import GmKind, LocalTensor

MAX_BURSTS = 4095
MAX_BURST_BYTES = 2_097_151
_ATOMICS: dict[str, Callable[..., Array]] = {"add": np.add, "max": np.maximum, "min": np.minimum}
_DIRECTIONS = ("Local<T> dst, Global<T> src", "Global<T> dst, Local<T> src", "Local<T> dst, Local<T> src")

Tensor = LocalTensor | GmKind


class Bursts(NamedTuple):
    """One side of a copy."""

    nbytes: int
    repeats: int
    pitch: int
    offset: int = 0

    def footprint(self, address: int) -> Footprint:
        return Footprint.bursts(address + self.offset, self.nbytes, self.repeats, self.pitch)

    def operand(self, tensor: LocalTensor) -> Operand:
        return Operand.of(tensor, (self.footprint(tensor.address),))

    def rows(self, memory: Array, address: int = 0) -> Array:
        """A view with one row of bytes for each burst."""
        return np.ndarray((self.repeats, self.nbytes), np.uint8, memory, address + self.offset, (self.pitch, 1))


@define("DataCopy", *(f"<T>({tensors}, uint32_t count)" for tensors in _DIRECTIONS))
def _copy_count(call: Call, dst: Tensor, src: Tensor, count: int) -> None:
    nbytes = int(count) * bits(src.dtype) // 8
    if nbytes % BLOCK_BYTES:
        call.fault(
            "truncated-copy",
            f"of {count} elements ({nbytes} bytes) moves only {nbytes - nbytes % BLOCK_BYTES} bytes, since it rounds "
            "down to 32-byte blocks; use DataCopyPad, or round the count up",
            "warning",
        )
    copy_blocks(call, dst, src, DataCopyParams(1, nbytes // BLOCK_BYTES))


@define("DataCopy", *(f"<T>({tensors}, DataCopyParams params)" for tensors in _DIRECTIONS))
# These two are internal to the vendor's library, but operators use them.
@define("DataCopyGM2UBImpl", "<T>(Ub<T> dst, Gm<T> src, DataCopyParams params)")
@define("DataCopyUB2GMImpl", "<T>(Gm<T> dst, Ub<T> src, DataCopyParams params)")
def copy_blocks(call: Call, dst: Tensor, src: Tensor, params: DataCopyParams) -> None:
    nbytes = params.block_len * BLOCK_BYTES
    source = Bursts(nbytes, params.block_count, nbytes + params.src_stride * BLOCK_BYTES)
    target = Bursts(nbytes, params.block_count, nbytes + params.dst_stride * BLOCK_BYTES)
    if not _is_legal(call, params):
        return
    if isinstance(dst, GmKind):
        assert isinstance(src, LocalTensor)
        store(call, dst, target, src, source, gm_alignment=dst.dtype.itemsize)
    elif isinstance(src, GmKind):
        load(call, dst, target, src, source, gm_alignment=src.dtype.itemsize)
    else:

        def compute(ub: Array, _: Any) -> None:
            target.rows(ub, dst.address)[:] = source.rows(ub, src.address)

        repeats = params.block_count * ceil_div(nbytes, REPEAT_BYTES)
        call.vector(compute, [source.operand(src)], [target.operand(dst)], "simple", 16, repeats)


@define(
    "DataCopyPad",
    "<T>(Local<T> dst, Global<T> src, DataCopyExtParams params, DataCopyPadExtParams<T> padding)",
    "<T>(Local<T> dst, Global<T> src, DataCopyParams params, DataCopyPadParams padding)",
)
def load_padded(
    call: Call,
    dst: LocalTensor,
    src: GmKind,
    params: DataCopyExtParams | DataCopyParams,
    padding: DataCopyPadExtParams | DataCopyPadParams,
) -> None:
    size, nbytes = dst.dtype.itemsize, params.block_len
    left, right = padding.left_padding * size, padding.right_padding * size
    call.check_range("a left padding in bytes of", left, 0, BLOCK_BYTES)
    call.check_range("a right padding in bytes of", right, 0, BLOCK_BYTES)
    if not _is_legal(call, params):
        return
    _check_whole_elements(call, nbytes, size)
    padded = align_up(left + nbytes + right)
    source = Bursts(nbytes, params.block_count, nbytes + params.src_stride)
    target = Bursts(padded, params.block_count, padded + params.dst_stride * BLOCK_BYTES)
    if padded == nbytes:
        load(call, dst, target, src, source, call="padded_copy")
        return
    filler = np.resize(np.frombuffer(_pad_bytes(call, dst, padding), np.uint8), padded) if left or right else None

    def compute(ub: Array, gm: Array) -> None:
        rows, data = target.rows(ub, dst.address), source.rows(gm)
        # With no padding asked for, the chip fills the last block with the burst's first element.
        rows[:] = data[:, np.arange(padded) % min(size, nbytes)] if filler is None else filler
        rows[:, left : left + nbytes] = data

    load(call, dst, target, src, source, compute=compute, call="padded_copy")


@define("SetPadValue", "<dtype Dtype, TPosition position=TPosition::MAX>(Dtype value)")
def _set_pad_value(call: Call, value: float, dtype: Any, position: int) -> None:
    call.modes = call.modes._replace(pad_value=scalar_of(as_dtype(dtype), value).tobytes())


@define("set_mov_pad_val", "(uint64_t value)")
def _set_pad_bits(call: Call, value: int) -> None:
    call.modes = call.modes._replace(pad_value=(value % 2**64).to_bytes(8, "little"))


def _pad_bytes(call: Call, dst: LocalTensor, padding: DataCopyPadExtParams | DataCopyPadParams) -> bytes:
    size = dst.dtype.itemsize
    if not padding.is_pad:
        return call.modes.pad_value.ljust(size, b"\0")[:size]
    if size == 8 and padding.padding_value:
        call.fault("bad-operand", "can pad a 64-bit type only with 0")
    if isinstance(padding, DataCopyPadParams):
        return (padding.padding_value % 2**64).to_bytes(8, "little")[:size]
    return scalar_of(dst.dtype, padding.padding_value).tobytes()


@define(
    "DataCopyPad",
    "<T>(Global<T> dst, Local<T> src, DataCopyExtParams params)",
    "<T>(Global<T> dst, Local<T> src, DataCopyParams params)",
)
def store_exact(call: Call, dst: GmKind, src: LocalTensor, params: DataCopyExtParams | DataCopyParams) -> None:
    nbytes = params.block_len
    source = Bursts(nbytes, params.block_count, align_up(nbytes) + params.src_stride * BLOCK_BYTES)
    target = Bursts(nbytes, params.block_count, nbytes + params.dst_stride)
    if _is_legal(call, params):
        _check_whole_elements(call, nbytes, src.dtype.itemsize)
        store(call, dst, target, src, source, call="padded_copy")


def _check_whole_elements(call: Call, nbytes: int, size: int) -> None:
    if nbytes % size:
        message = f"has a blockLen of {nbytes}, which splits a {size}-byte element; blockLen counts bytes, not elements"
        call.fault("bad-operand", message, "warning")


def _is_legal(call: Call, params: DataCopyExtParams | DataCopyParams) -> bool:
    """Whether the copy can be made and moves anything."""
    longest = 2**16 - 1 if isinstance(params, DataCopyParams) else MAX_BURST_BYTES
    checks = [
        call.check_range("a blockCount of", params.block_count, 0, MAX_BURSTS),
        call.check_range("a blockLen of", params.block_len, 0, longest),
    ]
    return all(checks) and params.block_count > 0 and params.block_len > 0


def load(call: Call, dst: LocalTensor, target: Bursts, src: GmKind, source: Bursts, /, **details: Any) -> None:
    def compute(ub: Array, gm: Array) -> None:
        if target.repeats == 1:
            ub[dst.address : dst.address + target.nbytes] = gm[source.offset : source.offset + target.nbytes]
        else:
            target.rows(ub, dst.address)[:] = source.rows(gm)

    usual: dict[str, Any] = {"compute": compute, "gm": source.footprint(0), "bypass_l2": src.bypass_l2}
    call.emit(Instruction(call.name, int(MTE2), COPY, **usual | details), writes=[target.operand(dst)])


def store(call: Call, dst: GmKind, target: Bursts, src: LocalTensor, source: Bursts, /, **details: Any) -> None:
    atomic, dtype = call.modes.atomic, as_dtype(call.modes.atomic_dtype)
    if atomic and name_of(src.dtype) in ATOMIC_DTYPES.split() and src.dtype != dtype:
        given, chosen = spelled(name_of(src.dtype)), spelled(name_of(dtype))
        message = f"stores {given}, but the atomic {atomic} was set for {chosen}; set it for {given}, or turn it off"
        call.fault("bad-operand", message, "warning")

    def compute(ub: Array, gm: Array) -> None:
        if atomic:
            whole = target.nbytes - target.nbytes % dtype.itemsize
            old, new = target.rows(gm)[:, :whole].view(dtype), source.rows(ub, src.address)[:, :whole].view(dtype)
            old[:] = _ATOMICS[atomic](old, new)
        elif target.repeats == 1:
            gm[target.offset : target.offset + target.nbytes] = ub[src.address : src.address + target.nbytes]
        else:
            target.rows(gm)[:] = source.rows(ub, src.address)

    usual: dict[str, Any] = {
        "compute": compute,
        "gm": target.footprint(0),
        "bypass_l2": dst.bypass_l2,
        "atomic": atomic,
    }
    call.emit(Instruction(call.name, int(MTE3), COPY, stores=True, **usual | details), reads=[source.operand(src)])
