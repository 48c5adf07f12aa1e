"""Time by source line.

    line        pipe     calls   busy us  wait us
    add.py:34   mte2        64     17.52     0.00  core.data_copy(a, x[at:], count)
    add.py:39   vector      64      0.00    15.31  a = yield xs.deque()

Calls and times are means over cores. A line is charged for the calls that it makes itself, not through wrappers.
"""

from typing import NamedTuple

import numpy as np

from ascendsim.models.dtypes import Array
from ascendsim.models.pipes import PIPE_LABELS, PIPES, S
from ascendsim.reports.lanes import busy_and_waiting, lay_out
from ascendsim.reports.sources import Sources, site_locations, text_at
from ascendsim.reports.summary import cores_used
from ascendsim.sim.run import Run
from ascendsim.sim.sites import Location


class LineCost(NamedTuple):
    file: str
    line: int
    text: str
    calls: float
    busy_us: float  # on its pipe, and on the scalar unit to issue it
    wait_us: float  # for which its waits and barriers keep a pipe idle
    pipe: str  # where most of that time goes

    @property
    def location(self) -> Location:
        return Location(self.file, self.line)


def number_lines(run: Run) -> tuple[list[Location], Array]:
    """The distinct lines, and for each row the position of its line among them."""
    numbers: dict[Location, int] = {}
    of_site = [numbers.setdefault(location, len(numbers)) for location in site_locations(run)]
    return list(numbers), np.array(of_site)[run.trace.site]


def line_costs(run: Run, sources: Sources) -> list[LineCost]:
    """Busiest first."""
    trace, cores = run.trace, cores_used(run)
    locations, line = number_lines(run)
    busy, waiting = busy_and_waiting(run, lay_out(run))
    issued = ~np.isnan(trace.issue)
    busy += trace.column("issue_cycles")[trace.op] * (issued & (trace.pipe != S))

    def by_pipe(weights: Array) -> Array:
        sums = np.bincount(line * len(PIPES) + trace.pipe, weights, len(locations) * len(PIPES))
        return sums.reshape(-1, len(PIPES)) / cores

    own, inserted = (by_pipe(issued & (trace.column("inserted") == one)[trace.op]).sum(1) for one in (False, True))
    calls = np.where(own > 0, own, inserted)
    busy_us, wait_us = by_pipe(busy) / run.chip.clock_mhz, by_pipe(waiting) / run.chip.clock_mhz
    costs = [
        LineCost(
            *location,
            text_at(sources, location),
            float(calls[at]),
            float(busy_us[at].sum()),
            float(wait_us[at].sum()),
            PIPE_LABELS[int(np.argmax(busy_us[at] + wait_us[at]))],
        )
        for at, location in enumerate(locations)
        if calls[at]
    ]
    return sorted(costs, key=lambda cost: -cost.busy_us)
