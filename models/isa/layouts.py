"""The forms of DataCopy that change a layout: slices, ND to NZ and NZ to ND. The library makes them of plain copies."""

import itertools
from collections.abc import Sequence
from typing import Any

from ascendsim.models.dtypes import Array
from ascendsim.models.errors import NotModelledError
from ascendsim.models.footprint import BLOCK_BYTES, align_up
from ascendsim.models.isa.call import Call
from ascendsim.models.isa.copies import Bursts, Tensor, load, store
from ascendsim.models.isa.table import define
from ascendsim.models.isa.types import Nd2NzParams, Nz2NdParamsFull, SliceInfo
from ascendsim.models.tensors import GmKind, LocalTensor

_FRACTAL = 16  # elements along each side
_MAX_SLICES = 1536
_SLICED = "List<SliceInfo, dimValue> dstSlices, List<SliceInfo, dimValue> srcSlices, uint32_t dimValue=1"


@define("DataCopy", f"<T>(Local<T> dst, Global<T> src, {_SLICED})", f"<T>(Global<T> dst, Local<T> src, {_SLICED})")
def _copy_slices(
    call: Call,
    dst: Tensor,
    src: Tensor,
    dst_slices: Sequence[SliceInfo],
    src_slices: Sequence[SliceInfo],
    dim_value: int,
) -> None:
    if not call.check_range("a dimValue of", dim_value, 1, min(len(dst_slices), len(src_slices), 8)):
        return
    size, nbytes = dst.dtype.itemsize, src_slices[0].burst_len * BLOCK_BYTES
    targets, sources = _starts(dst_slices[:dim_value], size), _starts(src_slices[:dim_value], size)
    if len(targets) != len(sources) or len(sources) > _MAX_SLICES:
        counts = f"{len(sources)} slices in its source and {len(targets)} in its destination"
        call.fault("bad-operand", f"has {counts}; they must be equally many, and at most {_MAX_SLICES}")
        return
    whole = Bursts(nbytes, 1, nbytes)
    for target, source in zip(targets, sources, strict=True) if nbytes else ():
        if isinstance(dst, LocalTensor) and isinstance(src, GmKind):
            load(call, dst[target:], whole, src, whole._replace(offset=source * size), call="padded_copy")
        elif isinstance(dst, GmKind) and isinstance(src, LocalTensor):
            store(call, dst, whole._replace(offset=target * size), src[source:], whole, call="padded_copy")


def _starts(slices: Sequence[SliceInfo], size: int) -> list[int]:
    """The first element of each burst. The first dimension is the innermost."""
    if len(slices) > 1 and not slices[0].shape_value:
        raise NotModelledError("DataCopy of slices is modelled only where each SliceInfo has its shapeValue")
    starts, pitch = [0], 1
    for axis, one in enumerate(slices):
        length = 1 if axis else max(one.burst_len * BLOCK_BYTES // size, 1)
        places = range(one.start_index, one.end_index + 2 - length, length + one.stride)[: _MAX_SLICES + 1]
        starts = [place * pitch + start for place in places for start in starts][: _MAX_SLICES + 1]
        pitch *= one.shape_value
    return starts


@define("DataCopy", "<T>(Local<T> dst, Global<T> src, Nd2NzParams params)")
def _load_fractals(call: Call, dst: LocalTensor, src: GmKind, params: Nd2NzParams) -> None:
    """Each strip of columns becomes a column of blocks, filled out with zeros."""
    size, width, rows = dst.dtype.itemsize, max(dst.block_elements, _FRACTAL), params.n_value
    if not (rows and call.check_range("a size in bytes of", params.nd_num * rows * params.d_value * size, 0, 1 << 20)):
        return
    for matrix, column in itertools.product(range(params.nd_num), range(0, params.d_value, width)):
        nbytes = min(width, params.d_value - column) * size
        source = Bursts(nbytes, rows, params.src_d_value * size, (matrix * params.src_nd_matrix_stride + column) * size)
        target = Bursts(align_up(nbytes), rows, params.dst_nz_n_stride * BLOCK_BYTES)
        strip = dst[
            matrix * params.dst_nz_matrix_stride + column // width * params.dst_nz_c0_stride * dst.block_elements :
        ]

        def compute(ub: Array, gm: Array, at: int = strip.address, sides: Any = (target, source)) -> None:
            blocks, data = sides[0].rows(ub, at), sides[1].rows(gm)
            blocks[:] = 0
            blocks[:, : data.shape[1]] = data

        load(call, strip, target, src, source, compute=compute, call="padded_copy")


@define("DataCopy", "<T>(Global<T> dst, Local<T> src, Nz2NdParamsFull params)")
def _store_fractals(call: Call, dst: GmKind, src: LocalTensor, params: Nz2NdParamsFull) -> None:
    size, rows = src.dtype.itemsize, params.n_value
    if not (rows and call.check_range("a size in bytes of", params.nd_num * rows * params.d_value * size, 0, 1 << 20)):
        return
    for matrix, column in itertools.product(range(params.nd_num), range(0, params.d_value, _FRACTAL)):
        nbytes = min(_FRACTAL, params.d_value - column) * size
        target = Bursts(
            nbytes, rows, params.dst_d_stride * size, (matrix * params.dst_nd_matrix_stride + column) * size
        )
        strip = src[matrix * params.src_nd_matrix_stride * _FRACTAL**2 + column * params.src_n_stride :]
        store(call, dst, target, strip, Bursts(nbytes, rows, align_up(nbytes)), call="padded_copy")
