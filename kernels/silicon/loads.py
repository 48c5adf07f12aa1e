"""The vendor's study of copies from GM to UB: 48 cores walk a float16 matrix in tiles, and do nothing with them."""

from typing import Literal

import numpy as np

from ascendsim.models.isa.types import DataCopyExtParams, DataCopyPadExtParams
from ascendsim.models.pipes import ALL
from ascendsim.models.tensors import CacheMode, GlobalTensor
from ascendsim.sim.language import KernelCore, Steps
from ascendsim.sim.launch import Launch

_CORES = 48


def launch(
    height: int = 64,
    width: int = 1024,
    rows: int = 12288,
    columns: int = 12288,
    passes: int = 1,
    groups: int = 1,
    readers: Literal["one", "all", "all-rotated"] = "one",
) -> Launch:
    """Tiles are `height` x `width`. Each of `groups` groups of columns is walked `passes` times before the next.

    With one reader for each row, a core has a band to itself. Otherwise every core reads everything, past L2, starting
    either at the top or at a band of its own.
    """

    def loads(core: KernelCore, x: GlobalTensor) -> Steps:
        tile, padding = core.local_tensor(x.dtype, 0, height * width), DataCopyPadExtParams()
        first = 0 if readers == "all" else core.block_idx * rows // _CORES
        if readers != "one":
            x.set_l2_cache_hint(CacheMode.CACHE_MODE_DISABLE)
        tops = [(first + row) % rows for row in range(0, rows // _CORES if readers == "one" else rows, height)]
        for group in range(groups):
            lefts = range(group * columns // groups, (group + 1) * columns // groups, width)
            widths = (min(width, lefts.stop - left) for left in lefts)
            shapes = [DataCopyExtParams(height, 2 * each, 2 * (columns - each)) for each in widths]
            for top in tops * passes:
                for left, shape in zip(lefts, shapes, strict=True):
                    core.data_copy_pad(tile, x[top * columns + left :], shape, padding)
        yield core.pipe_barrier(ALL)

    return Launch(loads, np.zeros(rows * columns, np.float16), block_dim=_CORES)
