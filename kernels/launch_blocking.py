"""z = x + y on one core with double-buffered queues. The Add is repeated as often as a word in GM says.

Raising `loop` takes the kernel from copy-bound to vector-bound.
"""

import numpy as np

from ascendsim.kernels.inputs import sample, whole_number
from ascendsim.models.tensors import VECIN, VECOUT, GlobalTensor
from ascendsim.sim.language import KernelCore, Steps
from ascendsim.sim.launch import Launch

LENGTH, TILE = 2048, 256


def launch_blocking(core: KernelCore, x: GlobalTensor, y: GlobalTensor, z: GlobalTensor, loop: GlobalTensor) -> Steps:
    xs, ys, zs = [core.queue(position, buffers=2, nbytes=TILE * 2) for position in (VECIN, VECIN, VECOUT)]
    spins = core.get_value(loop, 0)
    for at in range(core.block_idx * TILE, LENGTH, core.block_num * TILE):
        a = yield xs.alloc_tensor(np.float16)
        b = yield ys.alloc_tensor(np.float16)
        core.data_copy(a, x[at:], TILE)
        core.data_copy(b, y[at:], TILE)
        yield xs.enque(a)
        yield ys.enque(b)

        a = yield xs.deque()
        b = yield ys.deque()
        total = yield zs.alloc_tensor(np.float16)
        for _ in range(spins):
            core.add(total, a, b, TILE)
        yield zs.enque(total)
        yield xs.free_tensor(a)
        yield ys.free_tensor(b)

        total = yield zs.deque()
        core.data_copy(z[at:], total, TILE)
        yield zs.free_tensor(total)


def launch(loop: int = 1) -> Launch:
    x, y = sample(LENGTH, np.float16, seed=1), sample(LENGTH, np.float16, seed=2)
    spins = np.array([whole_number("loop", loop, low=0)], np.uint64)
    return Launch(launch_blocking, x, y, np.zeros_like(x), spins, expect={"z": x + y})
