"""z = x + y, with tiles dealt round-robin to the cores. Every part of it can be tuned."""

from typing import Any

import numpy as np

from ascendsim.kernels.inputs import sample, whole_number
from ascendsim.models.chip import Chip, load_chip
from ascendsim.models.dtypes import as_dtype, name_of
from ascendsim.models.errors import InputError
from ascendsim.models.footprint import BLOCK_BYTES, ceil_div
from ascendsim.models.isa.table import ROWS
from ascendsim.models.isa.types import DataCopyExtParams, DataCopyPadExtParams
from ascendsim.models.tensors import VECIN, VECOUT, GlobalTensor
from ascendsim.sim.deferred import Deferred
from ascendsim.sim.language import KernelCore, Steps
from ascendsim.sim.launch import Launch


def add(
    core: KernelCore, x: GlobalTensor, y: GlobalTensor, z: GlobalTensor, n: int, tile: int, buffers: int, adds: int
) -> Steps:
    dtype = x.dtype
    xs = core.queue(VECIN, buffers, tile * dtype.itemsize)
    ys = core.queue(VECIN, buffers, tile * dtype.itemsize)
    zs = core.queue(VECOUT, buffers, tile * dtype.itemsize)
    for at in range(core.block_idx * tile, n, core.block_num * tile):
        count = min(tile, n - at)
        ragged = DataCopyExtParams(1, count * dtype.itemsize) if count * dtype.itemsize % BLOCK_BYTES else None

        a = yield xs.alloc_tensor(dtype)
        b = yield ys.alloc_tensor(dtype)
        if ragged:
            core.data_copy_pad(a, x[at:], ragged, DataCopyPadExtParams())
            core.data_copy_pad(b, y[at:], ragged, DataCopyPadExtParams())
        else:
            core.data_copy(a, x[at:], count)
            core.data_copy(b, y[at:], count)
        yield xs.enque(a)
        yield ys.enque(b)

        a = yield xs.deque()
        b = yield ys.deque()
        c = yield zs.alloc_tensor(dtype)
        for _ in range(adds):
            core.add(c, a, b, count)
        yield zs.enque(c)
        yield xs.free_tensor(a)
        yield ys.free_tensor(b)

        c = yield zs.deque()
        if ragged:
            core.data_copy_pad(z[at:], c, ragged)
        else:
            core.data_copy(z[at:], c, count)
        yield zs.free_tensor(c)


def launch(
    n: int = 1 << 20,
    tile: int = 4096,
    buffers: int = 2,
    dtype: Any = "float16",
    adds: int = 1,
    chip: Chip | None = None,
) -> Launch:
    n, tile = whole_number("n", n), whole_number("tile", tile)
    buffers, adds = whole_number("buffers", buffers, high=255), whole_number("adds", adds)
    if name_of(as_dtype(dtype)) not in ROWS["Add"].dtypes.split():
        raise InputError(f"dtype must be one of {ROWS['Add'].dtypes.replace(' ', ', ')}, not {dtype}")
    deferred = Deferred()
    x, y = sample(n, dtype, 1, deferred), sample(n, dtype, 2, deferred)
    blocks = min(ceil_div(n, tile), (chip or load_chip()).vector_cores)
    z = np.zeros(n, as_dtype(dtype))
    return Launch(
        add, x, y, z, n, tile, buffers, adds, block_dim=blocks, expect={"z": lambda: x + y}, deferred=deferred
    )
