"""Ascend C driven from Python. Run it with: python examples/load/square.py"""

from pathlib import Path

import numpy as np

import ascendsim

kernel = ascendsim.load(Path(__file__).with_name("square.cpp"), defines={"DTYPE_X": "half"})
x = np.linspace(-4, 4, 100_003).astype(np.float16)
y = np.zeros_like(x)
print(ascendsim.run(kernel, x, y, x.size, block_dim=8, expect={"y": x * x}).summary())
