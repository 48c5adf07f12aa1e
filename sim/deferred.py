"""Large inputs that are made only when values are needed. Making them can take longer than a whole timing run."""

from collections.abc import Callable

import numpy as np

from ascendsim.models.dtypes import Array, DType
from ascendsim.sim.arguments import SMALL_TENSOR_BYTES

Draw = Callable[[int], Array]  # gives the next so many elements


class Deferred:
    def __init__(self) -> None:
        self._unfilled: list[tuple[Array, Draw]] = []

    def array(self, shape: int | tuple[int, ...], dtype: DType, draw: Draw) -> Array:
        """Its start is drawn at once, which completes a small tensor and shows up a `draw` that fails."""
        array = np.zeros(shape, dtype)
        start, rest = np.split(array.reshape(-1), [SMALL_TENSOR_BYTES])
        start[:] = draw(start.size)
        self._unfilled.append((rest, draw))
        return array

    def fill(self) -> None:
        for rest, draw in self._unfilled:
            for at in range(0, rest.size, SMALL_TENSOR_BYTES):
                chunk = rest[at : at + SMALL_TENSOR_BYTES]
                chunk[:] = draw(chunk.size)
        self._unfilled.clear()
