"""The instruction table. Importing a module adds its rows to `table.ROWS`."""

from ascendsim.models.isa import copies, elementwise, state, sync

__all__ = ["copies", "elementwise", "state", "sync"]
