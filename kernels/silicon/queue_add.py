"""The profiler's samples: a single-buffered float16 add on queues, with a contiguous share for each core."""

import numpy as np

from ascendsim.kernels.inputs import sample
from ascendsim.models.tensors import VECIN, VECOUT, GlobalTensor
from ascendsim.sim.language import KernelCore, Steps
from ascendsim.sim.launch import Launch


def queue_add(core: KernelCore, x: GlobalTensor, y: GlobalTensor, z: GlobalTensor, tiles: int, tile: int) -> Steps:
    xs, ys, zs = (core.queue(position, 1, 2 * tile) for position in (VECIN, VECIN, VECOUT))
    first = core.block_idx * tiles * tile
    for at in range(first, first + tiles * tile, tile):
        a = yield xs.alloc_tensor(x.dtype)
        b = yield ys.alloc_tensor(x.dtype)
        core.data_copy(a, x[at:], tile)
        core.data_copy(b, y[at:], tile)
        yield xs.enque(a)
        yield ys.enque(b)

        a = yield xs.deque()
        b = yield ys.deque()
        c = yield zs.alloc_tensor(x.dtype)
        core.add(c, a, b, tile)
        yield zs.enque(c)
        yield xs.free_tensor(a)
        yield ys.free_tensor(b)

        c = yield zs.deque()
        core.data_copy(z[at:], c, tile)
        yield zs.free_tensor(c)


def launch(cores: int = 8, tile: int = 2048, tiles: int = 5120) -> Launch:
    """Each core takes `tiles` tiles."""
    x, y = (sample(cores * tiles * tile, np.float16, seed) for seed in (1, 2))
    z = np.zeros(x.size, x.dtype)
    return Launch(queue_add, x, y, z, tiles, tile, block_dim=cores, expect={"z": lambda: x + y})
