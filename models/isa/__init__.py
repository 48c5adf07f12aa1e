"""The instruction table. Importing a module adds its rows to `table.ROWS`."""

from ascendsim.models.isa import casts, compare, copies, elementwise, gathers, reductions, state, sync

__all__ = ["casts", "compare", "copies", "elementwise", "gathers", "reductions", "state", "sync"]
