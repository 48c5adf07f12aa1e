"""The headline figures of a run, counted as the vendor's profiler counts them, and what bounds it."""

from dataclasses import dataclass

import numpy as np

from ascendsim.models.dtypes import Array
from ascendsim.models.pipes import MTE2, MTE3, PIPE_LABELS, PIPES, S, V
from ascendsim.reports.intervals import newly_covered, union_length
from ascendsim.sim.run import Run

# A resource bounds a run when it is in use for this share of the time after the launch cost.
SATURATED = 0.8
_SETS_THE_PACE = {"gm": SATURATED, "l2": SATURATED, "scalar": 0.9, "vector": 0.9}
RESOURCE_NAMES = {
    "gm": "GM bandwidth",
    "l2": "L2 bandwidth",
    "scalar": "the scalar unit",
    "mte2": "loads on MTE2",
    "vector": "the vector unit",
    "mte3": "stores on MTE3",
}


@dataclass(frozen=True)
class Summary:
    task_us: float
    core_us: float  # the mean over cores
    busy_us: dict[str, float]  # the mean over cores, for each pipe
    launch_us: float  # dispatch, and the mean over cores of the time until they start and of their blocks' start-up
    need_us: dict[str, float]  # how long each resource is in use; for a pipe, on the core that uses it most
    read_bytes: int
    written_bytes: int
    copy_hidden: float  # the share of the copying during which the same core also computes
    compute_hidden: float  # and the other way round

    @property
    def gm_gbps(self) -> float:
        """Bytes copied to and from GM, whether or not L2 served them, over the task time."""
        return share(self.read_bytes + self.written_bytes, self.task_us * 1000)

    def utilisation(self, resource: str) -> float:
        return min(share(self.need_us[resource], self.task_us - self.launch_us), 1.0)

    @property
    def busiest(self) -> str:
        # Copies in flight keep their pipe busy even when something else sets the pace, so that comes first.
        saturated = any(self.utilisation(name) >= level for name, level in _SETS_THE_PACE.items())
        candidates = [name for name in self.need_us if not (saturated and name in ("mte2", "mte3"))]
        return max(candidates, key=self.need_us.__getitem__)

    @property
    def bound(self) -> str:
        if self.launch_us * 2 >= self.task_us:
            return "launch"
        if self.utilisation(self.busiest) < SATURATED:
            return "sync"
        return "gm" if self.busiest == "l2" else self.busiest

    @property
    def limit_us(self) -> float:
        """The task time if the busiest resource never waited."""
        return min(self.launch_us + self.need_us[self.busiest], self.task_us)


def share(part: float, whole: float) -> float:
    return part / whole if whole > 0 else 0.0


def cores_used(run: Run) -> int:
    return min(run.block_dim, run.chip.vector_cores)


def last_core(run: Run) -> int:
    """The core that ends last; or in a run that hung, the first that is stuck."""
    trace = run.trace
    stuck = trace.block[np.isnan(trace.end) & ~np.isnan(trace.start)]
    return int(trace.block_core[stuck[0] if stuck.size else np.nanargmax(trace.block_end)])


def summarise(run: Run) -> Summary:
    trace, chip, cores = run.trace, run.chip, cores_used(run)
    copies = np.flatnonzero(trace.ran("copy"))
    copied = np.bincount(trace.pipe[copies], trace.column("nbytes")[trace.op[copies]], len(PIPES))
    core_busy_us = np.array([np.bincount(trace.block_core, row, cores) for row in busy_cycles(run)]) / chip.clock_mhz
    starting_us = np.bincount(trace.block_core, startup_cycles(run), cores) / chip.clock_mhz

    need_us = {
        "gm": run.gm_bytes / chip.gm.bandwidth_gbps / 1000,
        "l2": run.l2_bytes / chip.l2.bandwidth_gbps / 1000,
        **{PIPE_LABELS[pipe]: float((core_busy_us[pipe] - starting_us * (pipe == S)).max()) for pipe in PIPES},
    }
    computes = np.flatnonzero(trace.ran("work") & ((trace.pipe == V) | trace.column("touches_data")[trace.op]))
    copying, computing, either = (
        union_length(*blocks_apart(run, rows)) for rows in (copies, computes, np.concatenate([copies, computes]))
    )
    both = max(copying + computing - either, 0.0)
    return Summary(
        task_us=run.task_us,
        core_us=float(np.nansum(trace.block_end - trace.block_start)) / cores / chip.clock_mhz,
        busy_us={PIPE_LABELS[pipe]: float(core_busy_us[pipe].mean()) for pipe in PIPES},
        launch_us=dispatch_us(run) + float(np.mean(trace.block_start[:cores] / chip.clock_mhz + starting_us)),
        need_us=need_us,
        read_bytes=int(copied[MTE2]),
        written_bytes=int(copied[MTE3]),
        copy_hidden=share(both, copying),
        compute_hidden=share(both, computing),
    )


def dispatch_us(run: Run) -> float:
    """The part of the task time that passes outside the cores."""
    return max(run.task_us - run.trace.cycles / run.chip.clock_mhz, 0.0)


def startup_cycles(run: Run) -> Array:
    """For each block, the time before its first instruction."""
    is_first = np.arange(run.block_dim) < cores_used(run)
    cycles: Array = np.where(is_first, run.startup_cycles, run.chip.launch.block_start_cycles)
    return np.where(np.isnan(run.trace.block_start), 0.0, cycles)


def busy_cycles(run: Run) -> Array:
    """Pipes by blocks. A pipe is busy while any of its work is in flight; waits do not count."""
    trace, blocks = run.trace, run.block_dim
    issuing = np.where(np.isnan(trace.issue), 0.0, trace.column("issue_cycles")[trace.op])
    cycles = [np.bincount(trace.block, issuing, blocks) + startup_cycles(run)]
    works = trace.ran("copy", "work")
    for pipe in PIPES[1:]:
        rows = np.flatnonzero(works & (trace.pipe == pipe))
        cycles.append(np.bincount(trace.block[rows], newly_covered(*blocks_apart(run, rows)), blocks))
    return np.array(cycles, float)


def blocks_apart(run: Run, rows: Array) -> tuple[Array, Array]:
    """The rows' starts and ends, shifted so that all blocks can be counted on one line of time."""
    shift = run.trace.block[rows] * (run.trace.cycles + 1)
    return run.trace.start[rows] + shift, run.trace.end[rows] + shift
