"""Where a run stands under the limits of its cores and of the memory."""

from typing import Any

import numpy as np

from ascendsim.reports.summary import Summary, cores_used
from ascendsim.sim.run import Run


def roofline(run: Run, summary: Summary) -> dict[str, Any] | None:
    """An operation is one element of one vector pass. None for a run without both vector work and copies.

    The peak is one repeat in every cycle on each core in use, at the run's own mix of element widths.
    """
    trace, chip, cores = run.trace, run.chip, cores_used(run)
    counts = np.bincount(trace.op[trace.ran("work")], minlength=len(trace.ops))
    operations, repeats = (float(counts @ trace.column(field)) for field in ("elements", "repeats"))
    nbytes = summary.read_bytes + summary.written_bytes
    if not (operations and nbytes):
        return None
    slopes = {"GM": chip.gm.bandwidth_gbps, "L2": chip.l2.bandwidth_gbps}
    ports_gbps = cores * chip.dma.read_bytes_per_cycle * chip.clock_mhz / 1000
    if ports_gbps < chip.l2.bandwidth_gbps:
        slopes = {name: gbps for name, gbps in slopes.items() if gbps < ports_gbps} | {"DMA of the cores": ports_gbps}
    return {
        "intensity": operations / nbytes,
        "gops": operations / run.task_us / 1000,
        "peak_gops": operations / repeats * cores * chip.clock_mhz / 1000,
        "slopes_gbps": slopes,
    }
