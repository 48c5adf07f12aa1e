"""The headline figures of a run, counted as the vendor's profiler counts them."""

import numpy as np

from ascendsim.models.dtypes import Array
from ascendsim.models.pipes import PIPE_LABELS, PIPES, S
from ascendsim.sim.run import Run


def core_us(run: Run) -> float:
    """The mean over cores of the time from their start to the end of their last block."""
    cycles = np.nansum(run.trace.block_end - run.trace.block_start)
    return float(cycles) / cores_used(run) / run.chip.clock_mhz


def cores_used(run: Run) -> int:
    return min(run.block_dim, run.chip.vector_cores)


def busy_us(run: Run) -> dict[str, float]:
    """Mean busy time per core. A pipe is busy while any of its work is in flight; waits do not count."""
    trace, cores = run.trace, cores_used(run)
    issued = np.bincount(trace.op[~np.isnan(trace.issue)], minlength=len(trace.ops))
    later_blocks = max(int(np.count_nonzero(~np.isnan(trace.block_start))) - cores, 0)
    starting = cores * run.startup_cycles + later_blocks * run.chip.launch.block_start_cycles
    cycles = {S: float(issued @ np.array([op.issue_cycles for op in trace.ops])) + starting}
    works = np.array([op.kind in ("copy", "work") for op in trace.ops], bool)[trace.op] & ~np.isnan(trace.end)
    for pipe in PIPES[1:]:
        rows = np.flatnonzero(works & (trace.pipe == pipe))
        # Shifted apart, all blocks can be counted as one line of time.
        shift = trace.block[rows] * np.nanmax(trace.block_end)
        cycles[pipe] = _union_length(trace.start[rows] + shift, trace.end[rows] + shift)
    return {PIPE_LABELS[pipe]: value / cores / run.chip.clock_mhz for pipe, value in cycles.items()}


def _union_length(starts: Array, ends: Array) -> float:
    """Of intervals that are sorted by start."""
    covered_to = np.maximum.accumulate(np.append(0.0, ends))[:-1]
    return float(np.maximum(ends - np.maximum(starts, covered_to), 0).sum())
