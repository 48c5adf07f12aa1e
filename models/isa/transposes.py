"""Transpose and TransDataTo5HD."""

import functools
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from ascendsim.models.dtypes import Array, DType, as_dtype, bits
from ascendsim.models.errors import NotModelledError
from ascendsim.models.footprint import BLOCK_BYTES, Footprint, ceil_div
from ascendsim.models.instruction import Fault, Footprints, Work
from ascendsim.models.isa.call import Call
from ascendsim.models.isa.operands import Operand
from ascendsim.models.isa.table import define
from ascendsim.models.isa.types import TransDataTo5HDParams, TransposeParamsExt, TransposeType
from ascendsim.models.tensors import UB_BACKING_BYTES, LocalTensor

_ROWS = 16
_16_BITS = "float16 int16 uint16"
_ANY_WIDTH = f"int8 uint8 {_16_BITS} float32 int32 uint32"


@define("Transpose", "<T>(Local<T> dst, Local<T> src)", dtypes=_16_BITS)
def transpose_square(call: Call, dst: LocalTensor, src: LocalTensor) -> None:
    if call.check_dtype(dst.dtype, _16_BITS, src.dtype):
        _swap_axes(call, dst, src, (1, _ROWS, _ROWS), [], [])


@define("Transpose", "<T>(Local<T> dst, Local<T> src, Local<uint8_t> work, TransposeParamsExt params)")
def _transpose_image(
    call: Call, dst: LocalTensor, src: LocalTensor, work: LocalTensor, params: TransposeParamsExt
) -> None:
    images, channels, pixels, kind = params.n_size, params.c_size, params.h_size * params.w_size, params.transpose_type
    if kind == TransposeType.TRANSPOSE_ND2ND_B16:
        transpose_square(call, dst, src)
        return
    if kind not in (TransposeType.TRANSPOSE_NCHW2NHWC, TransposeType.TRANSPOSE_NHWC2NCHW):
        raise NotModelledError(f"Transpose with {TransposeType(kind).name} is not modelled")
    if not call.check_dtype(dst.dtype, _ANY_WIDTH, src.dtype):
        return
    if pixels % dst.block_elements:
        call.fault("bad-operand", f"has hSize * wSize = {pixels}, which must be a multiple of {dst.block_elements}")
    to_nhwc = kind == TransposeType.TRANSPOSE_NCHW2NHWC
    shape = (images, channels, pixels) if to_nhwc else (images, pixels, channels)
    tiles = channels + 2 if to_nhwc else 2 * channels + 1
    scratch = Operand.bytes(work, tiles * _ROWS * BLOCK_BYTES * (2 if bits(dst.dtype) == 8 else 1))
    # The library turns each strip twice, with a copy in between.
    strips = images * ceil_div(pixels, _ROWS * dst.block_elements)
    then = [Work(cost, bits(dst.dtype), channels) for cost in ("transpose", "binary")] * strips
    _swap_axes(call, dst, src, shape, [scratch], then)


def _swap_axes(
    call: Call, dst: LocalTensor, src: LocalTensor, shape: tuple[int, int, int], used: list[Operand], then: list[Work]
) -> None:
    count = shape[0] * shape[1] * shape[2]
    source, target = Operand.first(src, count).unstreamed(), Operand.first(dst, count).unstreamed()

    def compute(ub: Array, _: Any) -> None:
        target.store(ub, source.load(ub).reshape(shape).swapaxes(1, 2).flatten())

    repeats = ceil_div(count, _ROWS * dst.block_elements)
    call.vector(compute, [source], [target, *used], "transpose", bits(dst.dtype), repeats, then, estimated=bool(then))


class _Side(NamedTuple):
    """The sources or the destinations of TransDataTo5HD: sixteen blocks, or half blocks, in each repeat."""

    starts: tuple[int, ...]
    nbytes: int
    repeats: int
    pitch: int

    @classmethod
    def of(cls, addresses: Sequence[int], dtype: DType, high_half: bool, repeats: int, stride: int) -> "_Side":
        nbytes, pitch = BLOCK_BYTES // 2 if bits(dtype) == 8 else BLOCK_BYTES, stride * BLOCK_BYTES
        # With a single repeat, the chip adds the stride before it and not after.
        offset = (BLOCK_BYTES - nbytes) * high_half + pitch * (repeats == 1)
        return cls(tuple(int(address) % UB_BACKING_BYTES + offset for address in addresses), nbytes, repeats, pitch)

    def footprints(self) -> Footprints:
        return tuple(Footprint.bursts(start, *self[1:]) for start in self.starts)

    def operands(self, tensors: Sequence[LocalTensor]) -> list[Operand]:
        return [Operand.of(tensor, (one,)) for tensor, one in zip(tensors, self.footprints(), strict=True)]


@functools.lru_cache(maxsize=256)
def _rows(side: _Side) -> Array:
    """The number of each piece, if UB is cut into pieces of this side's size."""
    addresses = np.arange(side.repeats)[:, None] * side.pitch + side.starts
    return addresses % UB_BACKING_BYTES // side.nbytes


def _turn(ub: Array, target: _Side, source: _Side, size: int) -> None:
    """The j-th elements of the sixteen sources go to the j-th destination, or for 32 bits, to the j-th two."""
    pieces = ub.view(f"u{size}").reshape(-1, source.nbytes // size)
    pieces[_rows(target)] = pieces[_rows(source)].swapaxes(1, 2).reshape(source.repeats, _ROWS, -1)


def _sides(dst: Sequence[int], src: Sequence[int], dtype: DType, params: TransDataTo5HDParams) -> tuple[_Side, _Side]:
    repeats = params.repeat_times % 256
    return (
        _Side.of(dst, dtype, params.dst_high_half, repeats, params.dst_rep_stride),
        _Side.of(src, dtype, params.src_high_half, repeats, params.src_rep_stride),
    )


_PARAMS = "TransDataTo5HDParams params"


@define("TransDataTo5HD", f"<T>(List<Local<T>, 16> dst, List<Local<T>, 16> src, {_PARAMS})", dtypes=_ANY_WIDTH)
def _turn_tensors(
    call: Call, dst: Sequence[LocalTensor], src: Sequence[LocalTensor], params: TransDataTo5HDParams
) -> None:
    dtype = dst[0].dtype
    lengths = [call.check_range("a list of length", len(one), _ROWS, _ROWS) for one in (dst, src)]
    if not (call.check_dtype(dtype) and all(lengths) and call.repeats(params.repeat_times)):
        return
    target, source = _sides([one.address for one in dst], [one.address for one in src], dtype, params)

    def compute(ub: Array, _: Any) -> None:
        _turn(ub, target, source, dtype.itemsize)

    call.vector(compute, source.operands(src), target.operands(dst), "transpose", bits(dtype), source.repeats)


@define("TransDataTo5HD", f"<dtype Dtype>(List<uint64_t, 16> dst, List<uint64_t, 16> src, {_PARAMS})")
def _turn_addresses(
    call: Call, dst: Sequence[int], src: Sequence[int], params: TransDataTo5HDParams, dtype: Any
) -> None:
    whole = call.whole_ub()
    dst_list, src_list = ([whole.get(dtype, address % UB_BACKING_BYTES) for address in one] for one in (dst, src))
    _turn_tensors(call, dst_list, src_list, params)


@define("TransDataTo5HD", f"<dtype Dtype>(Local<uint64_t> dst, Local<uint64_t> src, {_PARAMS})")
def _turn_stored_addresses(
    call: Call, dst: LocalTensor, src: LocalTensor, params: TransDataTo5HDParams, dtype: Any
) -> None:
    dtype, lists = as_dtype(dtype), [Operand.first(one, _ROWS).unstreamed() for one in (dst, src)]
    if not (call.check_dtype(dtype) and call.repeats(params.repeat_times)):
        return

    def sides(ub: Array) -> tuple[_Side, _Side]:
        return _sides(lists[0].load(ub).tolist(), lists[1].load(ub).tolist(), dtype, params)

    def exact(ub: Array) -> tuple[Footprints, Footprints]:
        writes, reads = (tuple(one for one in side.footprints() if one.end <= call.chip.ub_bytes) for side in sides(ub))
        return (*reads, *lists[0].footprints, *lists[1].footprints), writes

    def compute(ub: Array, _: Any) -> None:
        _turn(ub, *sides(ub), dtype.itemsize)

    def audit(ub: Array, _: Array) -> Iterator[Fault]:
        for side in sides(ub):
            if any(one.end > call.chip.ub_bytes for one in side.footprints()):
                yield Fault("out-of-bounds", "error", f"{call.name} has an address that leads outside UB")
            elif any(start % side.nbytes for start in side.starts):
                yield Fault("misaligned", "error", f"{call.name} has an address that is not a multiple of 32 bytes")

    anywhere = Operand.bytes(call.whole_ub().get(np.uint8), call.chip.ub_bytes)
    call.vector(compute, lists, [anywhere], "transpose", bits(dtype), params.repeat_times, exact=exact, audit=audit)
