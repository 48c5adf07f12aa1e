"""Seven float16 operators by one author: double-buffered queue kernels that load, compute and store tile by tile.

They stand as they were measured, with their slow scalar loops and, in softmax, a missing flag.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ascendsim.kernels.inputs import sample
from ascendsim.models.dtypes import Array
from ascendsim.models.isa import types
from ascendsim.models.isa.types import DataCopyExtParams, DataCopyPadExtParams
from ascendsim.models.tensors import VECIN, VECOUT, GlobalTensor, LocalTensor
from ascendsim.sim.language import KernelCore, Steps
from ascendsim.sim.launch import Expected, Launch

_TILE = 8192
_DIV_ROW, _ROW, _SOFTMAX_ROW = 256, 384, 32
_COMPARED = 128  # elements in one Compare


class Operator(NamedTuple):
    inputs: tuple[int, ...]  # elements in a tile of each input
    output: int
    compute: Callable[..., object]  # takes the core, then the output's, the inputs' and the scratch tensors
    reference: Callable[..., Array]  # takes the inputs, with a row for each tile
    output_dtype: Any = np.float16
    scratch: tuple[tuple[Any, int], ...] = ()
    enqueues_output: bool = True


def _div(core: KernelCore, y: LocalTensor, x: LocalTensor, divisors: LocalTensor) -> None:
    for row, at in enumerate(range(0, _TILE, _DIV_ROW)):
        core.duplicate(y[at:], core.get_value(divisors, row), _DIV_ROW)
        core.div(y[at:], x[at:], y[at:], _DIV_ROW)


def _equal(core: KernelCore, y: LocalTensor, a: LocalTensor, b: LocalTensor) -> None:
    for at in range(0, _TILE, _COMPARED):
        core.compare(y[at:], a[at:], b[at:], types.TYPES["CMPMODE"].EQ, _COMPARED)
        core.set_values(y[at:], np.unpackbits(core.get_values(y[at:], _COMPARED // 8), bitorder="little"))


def _softmax(
    core: KernelCore,
    y: LocalTensor,
    x: LocalTensor,
    wide: LocalTensor,
    work: LocalTensor,
    result: LocalTensor,
    scratch: LocalTensor,
) -> None:
    exact = types.TYPES["RoundMode"].CAST_NONE
    core.cast(wide, x, exact, _SOFTMAX_ROW)
    core.reduce_max(result, wide, scratch, _SOFTMAX_ROW)
    core.adds(work, wide, -core.get_value(result, 0), _SOFTMAX_ROW)
    core.exp(work, work, _SOFTMAX_ROW)
    core.reduce_sum(result, work, scratch, _SOFTMAX_ROW)
    core.muls(work, work, 1 / core.get_value(result, 0), _SOFTMAX_ROW)
    core.cast(y, work, exact, _SOFTMAX_ROW)


def _softmax_reference(x: Array) -> Array:
    powers: Array = np.exp(x.astype(np.float32))
    return powers / powers.sum(1)[:, None]  # type: ignore[no-any-return]


OPERATORS = {
    "relu": Operator((_TILE,), _TILE, lambda core, y, x: core.relu(y, x, _TILE), lambda x: np.maximum(x, 0)),
    "mul": Operator((_TILE, _TILE), _TILE, lambda core, y, a, b: core.mul(y, a, b, _TILE), np.multiply),
    "div": Operator((_TILE, _TILE // _DIV_ROW), _TILE, _div, lambda x, by: x / by.repeat(_DIV_ROW, 1)),
    "equal": Operator((_TILE, _TILE), _TILE, _equal, np.equal, np.uint8),
    "expand": Operator(
        (1,), _ROW, lambda core, y, x: core.duplicate(y, core.get_value(x, 0), _ROW), lambda x: x.repeat(_ROW, 1)
    ),
    "rowsum": Operator(
        (_ROW,),
        1,
        lambda core, y, x, scratch: core.reduce_sum(y, x, scratch, _ROW),
        lambda x: x.sum(1, np.float32),
        scratch=((np.float16, _ROW),),
    ),
    "softmax": Operator(
        (_SOFTMAX_ROW,),
        _SOFTMAX_ROW,
        _softmax,
        _softmax_reference,
        scratch=tuple((np.float32, count) for count in (_SOFTMAX_ROW, _SOFTMAX_ROW, 8, _SOFTMAX_ROW)),
        enqueues_output=False,
    ),
}


def launch(op: str = "relu", blocks: int = 20, tiles: int = 5, short_by: int = 0, sharing: int = 1) -> Launch:
    """Each block takes `tiles` tiles, except that each of the last `sharing` blocks takes `short_by` fewer."""
    operator = OPERATORS[op]
    counts = [tiles] * (blocks - sharing) + [max(tiles - short_by, 1)] * sharing
    firsts = np.cumsum([0, *counts]).astype(np.uint32)

    def kernel(core: KernelCore, tiling: GlobalTensor, y: GlobalTensor, *xs: GlobalTensor) -> Steps:
        first, end = core.get_values(tiling[core.block_idx :], 2).tolist()
        loads = [core.queue(VECIN, 2, 2 * size) for size in operator.inputs]
        stores = core.queue(VECOUT, 2, operator.output * y.dtype.itemsize)
        scratch = [core.buffer(dtype, count) for dtype, count in operator.scratch]
        for tile in range(first, end):
            for queue, x, size in zip(loads, xs, operator.inputs, strict=True):
                local = yield queue.alloc_tensor(x.dtype)
                core.data_copy_pad(local, x[tile * size :], DataCopyExtParams(1, 2 * size), DataCopyPadExtParams())
                yield queue.enque(local)

            sources = []
            for queue in loads:
                sources.append((yield queue.deque()))
            result = yield stores.alloc_tensor(y.dtype)
            operator.compute(core, result, *sources, *scratch)
            if operator.enqueues_output:
                yield stores.enque(result)
            for queue, local in zip(loads, sources, strict=True):
                yield queue.free_tensor(local)

            if operator.enqueues_output:
                result = yield stores.deque()
            stored = DataCopyExtParams(1, operator.output * y.dtype.itemsize)
            core.data_copy_pad(y[tile * operator.output :], result, stored)
            yield stores.free_tensor(result)

    def reference() -> Array:
        return operator.reference(*(x.reshape(sum(counts), -1) for x in xs)).astype(y.dtype).ravel()

    kernel.__name__ = op
    xs = [sample(sum(counts) * size, np.float16, seed) for seed, size in enumerate(operator.inputs)]
    y = np.zeros(sum(counts) * operator.output, operator.output_dtype)
    names = ["tiling", "y", "x0", "x1"][: 2 + len(xs)]
    return Launch(kernel, firsts, y, *xs, block_dim=blocks, names=names, expect={"y": Expected(reference)})
