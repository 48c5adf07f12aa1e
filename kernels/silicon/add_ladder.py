"""The vendor's tuning ladder for z = x + y over 8192 x 8192 float16, with hand-placed buffers and hand-written flags.

Its steps are: a scalar loop, one Add per tile, 48 cores, larger tiles, two buffers, inputs past L2, skewed banks.
"""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from ascendsim.kernels.inputs import sample
from ascendsim.models.footprint import BLOCK_BYTES
from ascendsim.models.isa.types import DataCopyParams
from ascendsim.models.pipes import ALL, MTE2, MTE3, V
from ascendsim.models.tensors import CacheMode, GlobalTensor
from ascendsim.sim.language import KernelCore, Steps
from ascendsim.sim.launch import Launch

COLUMNS = 8192
_COLUMN_BANDS = 8
# The UB addresses of x, y and z in each buffer set.
_PACKED = ((0, 32768, 65536), (98304, 131072, 163840))
_SKEWED = ((0, 32512, 131072), (65536, 98048, 163584))

Piece = tuple[int, int, int]  # a copy's first element in GM, its rows, and the elements in a row


def band(total: int, parts: int, part: int) -> range:
    """One of `parts` contiguous shares. The first ones take one more."""
    size, extra = divmod(total, parts)
    first = part * size + min(part, extra)
    return range(first, first + size + (part < extra))


def _flat_tiles(core: KernelCore, rows: int, tile: int) -> Iterator[list[Piece]]:
    own = band(rows, core.block_num, core.block_idx)
    for at in range(own.start * COLUMNS, own.stop * COLUMNS, tile):
        yield [(at, 1, min(tile, own.stop * COLUMNS - at))]


def _grid_tiles(core: KernelCore, rows: int, tile: int, tail_by_row: bool) -> Iterator[list[Piece]]:
    width = COLUMNS // _COLUMN_BANDS
    own = band(rows, core.block_num // _COLUMN_BANDS, core.block_idx // _COLUMN_BANDS)
    for row in own[:: tile // width]:
        at, height = row * COLUMNS + core.block_idx % _COLUMN_BANDS * width, min(tile // width, own.stop - row)
        if tail_by_row and height < tile // width:
            yield [(at + each * COLUMNS, 1, width) for each in range(height)]
        else:
            yield [(at, height, width)]


def _bursts(height: int, width: int, stores: bool) -> DataCopyParams:
    gap = (COLUMNS - width) * 2 // BLOCK_BYTES if height > 1 else 0
    return DataCopyParams(height, width * 2 // BLOCK_BYTES, *((0, gap) if stores else (gap, 0)))


def launch(
    cores: int = 48,
    tile: int = 16384,
    buffers: int = 2,
    sync: Literal["chain", "split"] = "chain",
    bypass: bool = False,
    skewed: bool = False,
    scalar: bool = False,
    grid: bool = False,
    rows: int = 8192,
) -> Launch:
    """With `chain`, loads wait for their buffer set's last store; with `split`, only for its last Add.

    `grid` is an earlier revision, which reads its sizes from GM and gives each core a rectangle of the matrix.
    """
    reuse = [(MTE3, MTE2)] if sync == "chain" else [(V, MTE2), (MTE3, V)]

    def add_ladder(core: KernelCore, x: GlobalTensor, y: GlobalTensor, z: GlobalTensor, tiling: GlobalTensor) -> Steps:
        if grid:
            core.get_values(tiling, 2)
        if bypass:
            x.set_l2_cache_hint(CacheMode.CACHE_MODE_DISABLE)
            y.set_l2_cache_hint(CacheMode.CACHE_MODE_DISABLE)
        layout = (_SKEWED if skewed else _PACKED)[:buffers]
        sets = [[core.local_tensor(x.dtype, address, tile) for address in addresses] for addresses in layout]
        for turn in range(buffers):
            for event in reuse:
                yield core.set_flag(*event, turn)

        tiles = _grid_tiles(core, rows, tile, skewed) if grid and cores > 1 else _flat_tiles(core, rows, tile)
        for number, pieces in enumerate(tiles):
            turn = number % buffers
            a, b, c = sets[turn]
            count = sum(height * width for _, height, width in pieces)

            yield core.wait_flag(*reuse[0], turn)
            for local, source in ((a, x), (b, y)):
                for row, (at, height, width) in enumerate(pieces):
                    core.data_copy(local[row * width :], source[at:], _bursts(height, width, stores=False))
            yield core.set_flag(MTE2, V, turn)

            yield core.wait_flag(MTE2, V, turn)
            if sync == "split":
                yield core.wait_flag(MTE3, V, turn)
            if scalar:
                core.set_values(c, core.get_values(a, count) + core.get_values(b, count))
            else:
                core.add(c, a, b, count)
            if sync == "split":
                yield core.set_flag(V, MTE2, turn)
            yield core.set_flag(V, MTE3, turn)

            yield core.wait_flag(V, MTE3, turn)
            for row, (at, height, width) in enumerate(pieces):
                core.data_copy(z[at:], c[row * width :], _bursts(height, width, stores=True))
            yield core.set_flag(*reuse[-1], turn)

        for turn in range(buffers):
            for event in reuse:
                yield core.wait_flag(*event, turn)
        yield core.pipe_barrier(ALL)

    x, y = (sample(rows * COLUMNS, np.float16, seed) for seed in (1, 2))
    z, tiling = np.zeros(x.size, x.dtype), np.array([rows, COLUMNS], np.uint32)
    return Launch(add_ladder, x, y, z, tiling, block_dim=cores, expect={"z": lambda: x + y})
