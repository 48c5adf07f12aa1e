"""Sizes and test data for the built-in kernels."""

from typing import Any

import numpy as np

from ascendsim.models.addresses import MAX_ALLOCATION_BYTES
from ascendsim.models.dtypes import Array, as_dtype
from ascendsim.models.errors import InputError
from ascendsim.sim.deferred import Deferred

# A prime, so that no tile size lines up with the repeats and hides a wrong offset.
_PERIOD = 65_521


def whole_number(name: str, value: Any, low: int = 1, high: int = MAX_ALLOCATION_BYTES // 8) -> int:
    if not isinstance(value, int | np.integer) or not low <= value <= high:
        raise InputError(f"{name} must be a whole number from {low:,} to {high:,}, not {value!r}")
    return int(value)


def sample(n: int, dtype: Any, seed: int, deferred: Deferred | None = None) -> Array:
    """Random values. Long arrays repeat them, since drawing them all would take longer than the simulation."""
    dtype, generator, count = as_dtype(dtype), np.random.default_rng(seed), min(n, _PERIOD)
    if dtype.kind in "iu":
        values = generator.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, count, dtype, endpoint=True)
    else:
        values = generator.uniform(-4, 4, count).astype(dtype)

    def draw(size: int) -> Array:
        nonlocal values
        drawn, values = np.tile(values, -(-size // count))[:size], np.roll(values, -size)
        return drawn

    return deferred.array(n, dtype, draw) if deferred else draw(n)
