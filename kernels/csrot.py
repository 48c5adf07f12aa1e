"""A plane rotation in place: x' = c x + s y, and y' = c y - s x.

There are no queues. The two halves of UB are ping and pong, and every flag is written by hand.
"""

import numpy as np

from ascendsim.kernels.inputs import sample, whole_number
from ascendsim.kernels.shares import share, tiles
from ascendsim.models.footprint import ceil_div
from ascendsim.models.isa.types import DataCopyExtParams, DataCopyPadExtParams, UnaryRepeatParams
from ascendsim.models.pipes import MTE2, MTE3, V
from ascendsim.models.tensors import GlobalTensor
from ascendsim.sim.language import KernelCore, Steps
from ascendsim.sim.launch import Launch

TILE = 6144  # eight of these fill UB
LANES = 64


def csrot(core: KernelCore, x: GlobalTensor, y: GlobalTensor, n: int, cos: float, sin: float) -> Steps:
    buffers = [core.local_tensor(np.float32, number * TILE * 4, TILE) for number in range(8)]
    mine = share(n, core.block_num, core.block_idx)

    # Both halves start free.
    yield core.set_flag(MTE3, MTE2, 0)
    yield core.set_flag(MTE3, MTE2, 1)
    for number, (at, count) in enumerate(tiles(mine.start, mine.stop, TILE)):
        side = (number + 1) % 2
        old_x, old_y, new_x, new_y = buffers[4 * side : 4 * side + 4]
        exact, repeats = DataCopyExtParams(1, count * 4), ceil_div(count, LANES)

        yield core.wait_flag(MTE3, MTE2, side)
        core.data_copy_pad(old_x, x[at:], exact, DataCopyPadExtParams())
        yield core.set_flag(MTE2, V, 0)
        core.data_copy_pad(old_y, y[at:], exact, DataCopyPadExtParams())
        yield core.set_flag(MTE2, V, 1)

        # The terms in x are computed while y is still on its way.
        yield core.wait_flag(MTE2, V, 0)
        core.muls(new_x, old_x, cos, LANES, repeats, UnaryRepeatParams())
        core.muls(new_y, old_x, -sin, LANES, repeats, UnaryRepeatParams())
        yield core.pipe_barrier(V)
        yield core.wait_flag(MTE2, V, 1)
        core.axpy(new_x, old_y, sin, repeats * LANES)
        core.axpy(new_y, old_y, cos, repeats * LANES)
        yield core.set_flag(V, MTE3, side)

        yield core.wait_flag(V, MTE3, side)
        core.data_copy_pad(x[at:], new_x, exact)
        core.data_copy_pad(y[at:], new_y, exact)
        yield core.set_flag(MTE3, MTE2, side)
    yield core.wait_flag(MTE3, MTE2, 0)
    yield core.wait_flag(MTE3, MTE2, 1)


def launch(n: int = 1 << 18) -> Launch:
    n = whole_number("n", n)
    x, y = sample(n, np.float32, seed=1), sample(n, np.float32, seed=2)
    cos, sin = np.float32(0.6), np.float32(0.8)
    expect = {"x": lambda: cos * x + sin * y, "y": lambda: cos * y - sin * x}
    return Launch(csrot, x, y, n, cos, sin, block_dim=8, expect=expect)
