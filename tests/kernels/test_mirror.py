from pathlib import Path

import numpy as np
import pytest

import ascendsim
from ascendsim.kernels import add

SOURCE = Path(__file__).parents[2] / "benchmarks/add.cpp"


@pytest.mark.parametrize("timing_only", [False, True])
def test_both_languages_give_one_trace(each_compiler, timing_only):
    tiles, tile = 301, 208
    python = add.launch(n=tiles * tile, tile=tile)
    x, y = python.arguments[:2]
    options = {"block_dim": 7, "timing_only": timing_only}
    native = ascendsim.run(
        ascendsim.load(SOURCE), x, y, np.zeros_like(x), tiles, tile, expect={"zAddr": x + y}, **options
    )
    columns = ["core", "pipe", "op", "start", "end", "bytes"]
    assert native.trace[columns].equals(ascendsim.run(python, **options).trace[columns])
