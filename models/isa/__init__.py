"""The instruction table. Importing a module adds its rows to `table.ROWS`."""

from ascendsim.models.isa import (
    casts,
    compare,
    copies,
    elementwise,
    gathers,
    layouts,
    reductions,
    sorting,
    state,
    sync,
    transposes,
)

# isort: split
# These come last, since they build on the rows above.
from ascendsim.models.isa import intrinsics, library

__all__ = [
    "casts",
    "compare",
    "copies",
    "elementwise",
    "gathers",
    "intrinsics",
    "layouts",
    "library",
    "reductions",
    "sorting",
    "state",
    "sync",
    "transposes",
]
