"""The vector unit's result registers. They are kept past the end of UB, so they are saved and traced along with it."""

from typing import Any, NamedTuple

from ascendsim.models.dtypes import Array, as_dtype
from ascendsim.models.tensors import REGISTERS


class Register(NamedTuple):
    offset: int
    nbytes: int

    def view(self, ub: Array, dtype: Any) -> Array:
        start = REGISTERS + self.offset
        return ub[start : start + self.nbytes].view(as_dtype(dtype))


COMPARE_MASK = Register(0, 16)
SUM = Register(16, 4)
EXTREME_VALUE = Register(20, 4)
EXTREME_INDEX = Register(24, 4)
KEPT_COUNT = Register(32, 8)  # by GatherMask
MERGED_COUNTS = Register(40, 8)  # by MrgSort, from each of its four lists
ADJUSTED = Register(255, 1)  # whether AdjustSoftMaxRes found a row to change
