"""The trace as a pandas table."""

import numpy as np
import pandas as pd

from ascendsim.models.dtypes import Array
from ascendsim.models.pipes import PIPE_LABELS
from ascendsim.reports.sources import site_locations
from ascendsim.sim.run import Run


def trace_table(run: Run) -> pd.DataFrame:
    """One row for each instruction, block by block in program order. Times are cycles."""
    trace, locations = run.trace, site_locations(run)

    def labels(names: Array, positions: Array) -> Array:
        # Plain strings, since a categorical column would bring empty groups into every groupby.
        column: Array = names.astype(object)[positions]
        return column

    return pd.DataFrame(
        {
            "core": trace.block_core[trace.block],
            "block": trace.block,
            "pipe": labels(np.array(PIPE_LABELS), trace.pipe),
            "op": labels(trace.column("name"), trace.op),
            "kind": labels(trace.column("kind"), trace.op),
            "issue": trace.issue,
            "start": trace.start,
            "end": trace.end,
            "bytes": trace.column("nbytes")[trace.op],
            "flag": labels(trace.column("flag"), trace.op),
            "buffer": trace.column("buffer_address")[trace.op],
            "turn": trace.column("buffer_turn")[trace.op],
            "inserted": trace.column("inserted")[trace.op],
            "file": labels(np.array([location.file for location in locations]), trace.site),
            "line": np.array([location.line for location in locations])[trace.site],
        }
    )
