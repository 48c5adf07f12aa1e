"""Interleaves two vectors with the scalar unit: z[2i] = x[i], and z[2i+1] = y[i].

The queues order only the pipes. That the scalar unit waits for them is the work of auto-sync.
"""

import numpy as np

from ascendsim.kernels.inputs import sample, whole_number
from ascendsim.kernels.shares import share, tiles
from ascendsim.models.chip import Chip, load_chip
from ascendsim.models.footprint import BLOCK_BYTES, ceil_div
from ascendsim.models.isa.types import DataCopyExtParams, DataCopyPadExtParams
from ascendsim.models.tensors import VECIN, VECOUT, GlobalTensor
from ascendsim.sim.language import KernelCore, Steps
from ascendsim.sim.launch import Launch

BLOCK = 8  # floats
MAX_CORES = 8
TILING = np.dtype([("n", np.uint64), ("tile", np.uint64)])


def pack_v2(core: KernelCore, x: GlobalTensor, y: GlobalTensor, z: GlobalTensor, tiling: GlobalTensor) -> Steps:
    n, tile = core.get_tiling_data(tiling).item()
    xs = core.queue(VECIN, buffers=2, nbytes=tile * 4)
    ys = core.queue(VECIN, buffers=2, nbytes=tile * 4)
    zs = core.queue(VECOUT, buffers=2, nbytes=2 * tile * 4)
    blocks = share(ceil_div(n, BLOCK), core.block_num, core.block_idx)
    for at, count in tiles(blocks.start * BLOCK, min(blocks.stop * BLOCK, n), tile):
        a = yield xs.alloc_tensor(np.float32)
        b = yield ys.alloc_tensor(np.float32)
        for local, source in ((a, x[at:]), (b, y[at:])):
            if count % BLOCK:
                core.data_copy_pad(local, source, DataCopyExtParams(1, count * 4), DataCopyPadExtParams())
            else:
                core.data_copy(local, source, count)
        yield xs.enque(a)
        yield ys.enque(b)

        a = yield xs.deque()
        b = yield ys.deque()
        pairs = yield zs.alloc_tensor(np.float32)
        evens, odds = core.get_values(a, count), core.get_values(b, count)
        core.set_values(pairs, evens, stride=2)
        core.set_values(pairs[1:], odds, stride=2)
        yield zs.enque(pairs)
        yield xs.free_tensor(a)
        yield ys.free_tensor(b)

        pairs = yield zs.deque()
        if count % BLOCK:
            core.data_copy_pad(z[2 * at :], pairs, DataCopyExtParams(1, 2 * count * 4))
        else:
            core.data_copy(z[2 * at :], pairs, 2 * count)
        yield zs.free_tensor(pairs)


def launch(n: int = 1 << 17, chip: Chip | None = None) -> Launch:
    n, chip = whole_number("n", n), chip or load_chip()
    x, y = sample(n, np.float32, seed=1), sample(n, np.float32, seed=2)
    # Two buffers each of x and y, and two of z at twice the length: eight tiles in all.
    tile = chip.ub_host_bytes // 8 // BLOCK_BYTES * BLOCK
    cores = 1 if n <= tile else min(MAX_CORES, chip.vector_cores)
    z, tiling = np.zeros(2 * n, np.float32), np.array([(n, tile)], TILING)
    return Launch(pack_v2, x, y, z, tiling, block_dim=cores, expect={"z": lambda: np.stack([x, y], axis=1)})
