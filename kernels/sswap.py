"""Swaps two vectors. A TQueBind hands each load straight to a store, and the vector pipe is never used."""

import numpy as np

from ascendsim.kernels.inputs import sample, whole_number
from ascendsim.kernels.shares import tiles
from ascendsim.models.chip import Chip, load_chip
from ascendsim.models.isa.types import DataCopyExtParams, DataCopyPadExtParams
from ascendsim.models.tensors import VECIN, VECOUT, GlobalTensor
from ascendsim.sim.language import KernelCore, Steps
from ascendsim.sim.launch import Launch

BLOCK = 8  # floats


def sswap(core: KernelCore, x: GlobalTensor, y: GlobalTensor, n: int, tile: int) -> Steps:
    xs = core.queue_bind(VECIN, VECOUT, buffers=1, nbytes=tile * 4)
    ys = core.queue_bind(VECIN, VECOUT, buffers=1, nbytes=tile * 4)
    # Every core takes the same whole blocks, and the last one also what is left over.
    per_core = n // core.block_num // BLOCK * BLOCK
    start = core.block_idx * per_core
    for at, count in tiles(start, n if core.block_idx == core.block_num - 1 else start + per_core, tile):
        whole, tail = count - count % BLOCK, count % BLOCK
        exact = DataCopyExtParams(1, tail * 4)

        a = yield xs.alloc_tensor(np.float32)
        b = yield ys.alloc_tensor(np.float32)
        if whole:
            core.data_copy(a, x[at:], whole)
            core.data_copy(b, y[at:], whole)
        if tail:
            zeros = DataCopyPadExtParams(True, 0, BLOCK - tail, 0)
            core.data_copy_pad(a[whole:], x[at + whole :], exact, zeros)
            core.data_copy_pad(b[whole:], y[at + whole :], exact, zeros)
        yield xs.enque(a)
        yield ys.enque(b)

        # Each store overwrites what the other queue loads, so both loads come first.
        a = yield xs.deque()
        b = yield ys.deque()
        if whole:
            core.data_copy(y[at:], a, whole)
            core.data_copy(x[at:], b, whole)
        if tail:
            core.data_copy_pad(y[at + whole :], a[whole:], exact)
            core.data_copy_pad(x[at + whole :], b[whole:], exact)
        yield xs.free_tensor(a)
        yield ys.free_tensor(b)


def launch(n: int = 1 << 22, chip: Chip | None = None) -> Launch:
    n, chip = whole_number("n", n), chip or load_chip()
    x, y = sample(n, np.float32, seed=1), sample(n, np.float32, seed=2)
    tile = chip.ub_host_bytes // 2 // 4 // BLOCK * BLOCK
    return Launch(sswap, x, y, n, tile, block_dim=min(n, chip.vector_cores), expect={"x": y.copy, "y": x.copy})
