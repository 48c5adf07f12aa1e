"""z = x & y on int32, shared between big and small cores.

And works on 16-bit lanes, so the tensors are reinterpreted. The last block is moved whole, even if that reaches into
the allocator's padding.
"""

import numpy as np

from ascendsim.kernels.inputs import sample, whole_number
from ascendsim.kernels.shares import share, tiles
from ascendsim.models.chip import Chip, load_chip
from ascendsim.models.footprint import BLOCK_BYTES, ceil_div
from ascendsim.models.tensors import VECIN, VECOUT, GlobalTensor
from ascendsim.sim.language import KernelCore, Steps
from ascendsim.sim.launch import Launch

BLOCK = 8  # int32 values
TILING = np.dtype([("blocks", np.uint64), ("tile", np.uint64)])


def bitwise_and(core: KernelCore, x: GlobalTensor, y: GlobalTensor, z: GlobalTensor, tiling: GlobalTensor) -> Steps:
    blocks, tile = core.get_tiling_data(tiling).item()
    xs, ys, zs = [core.queue(position, buffers=2, nbytes=tile * 4) for position in (VECIN, VECIN, VECOUT)]
    mine = share(blocks, core.block_num, core.block_idx)
    for at, count in tiles(mine.start * BLOCK, mine.stop * BLOCK, tile):
        a = yield xs.alloc_tensor(np.int32)
        b = yield ys.alloc_tensor(np.int32)
        core.data_copy(a, x[at:], count)
        core.data_copy(b, y[at:], count)
        yield xs.enque(a)
        yield ys.enque(b)

        a = yield xs.deque(np.int16)
        b = yield ys.deque(np.int16)
        both = yield zs.alloc_tensor(np.int16)
        core.and_(both, a, b, 2 * count)
        yield zs.enque(both)
        yield xs.free_tensor(a)
        yield ys.free_tensor(b)

        both = yield zs.deque(np.int32)
        core.data_copy(z[at:], both, count)
        yield zs.free_tensor(both)


def launch(n: int = 1_000_000, chip: Chip | None = None) -> Launch:
    n, chip = whole_number("n", n), chip or load_chip()
    x, y = sample(n, np.int32, seed=1), sample(n, np.int32, seed=2)
    tile, blocks = chip.ub_host_bytes // BLOCK_BYTES // 6 * BLOCK, ceil_div(n, BLOCK)
    cores = 1 if n <= tile else min(chip.vector_cores, blocks)
    tiling = np.array([(blocks, tile)], TILING)
    return Launch(bitwise_and, x, y, np.zeros_like(x), tiling, block_dim=cores, expect={"z": lambda: x & y})
