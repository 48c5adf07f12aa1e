"""y = 2x as a Python kernel. Run it with: ascendsim run examples/python/double.py -p buffers=1"""

import numpy as np

import ascendsim
from ascendsim import VECIN, VECOUT


def double(core, x, y, n, tile, buffers):
    loads = core.queue(VECIN, buffers, nbytes=tile * 4)
    stores = core.queue(VECOUT, buffers, nbytes=tile * 4)
    for at in range(core.block_idx * tile, n, core.block_num * tile):
        count = min(tile, n - at)
        a = yield loads.alloc_tensor(np.float32)
        core.data_copy(a, x[at:], count)
        yield loads.enque(a)

        a = yield loads.deque()
        b = yield stores.alloc_tensor(np.float32)
        core.muls(b, a, 2.0, count)
        yield stores.enque(b)
        yield loads.free_tensor(a)

        b = yield stores.deque()
        core.data_copy(y[at:], b, count)
        yield stores.free_tensor(b)


def launch(n=1 << 20, tile=4096, buffers=2):
    x = np.arange(n, dtype=np.float32)
    return ascendsim.Launch(double, x, np.zeros_like(x), n, tile, buffers, block_dim=8, expect={"y": 2 * x})
