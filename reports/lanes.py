"""A run laid out in lanes, one for each pipe of each core, with one thing at a time in each.

A pipe starts a copy while earlier ones are still in flight, and passes a wait while they finish. Here an instruction
begins only when all before it in its lane have ended, as the vendor's tools draw it. So the work in a lane adds up to
the pipe's busy time, and the width of a wait is the time for which the pipe really stood idle.
"""

from dataclasses import dataclass

import numpy as np

from ascendsim.models.dtypes import Array
from ascendsim.models.pipes import PIPES, S
from ascendsim.sim.run import Run

WAITS = ("wait", "barrier", "cross-wait")


@dataclass(frozen=True)
class Lanes:
    """The rows that started, lane by lane and in order of time. One that never ended lasts to the end of the run."""

    row: Array
    lane: Array  # core * len(PIPES) + pipe
    start: Array
    end: Array


def lay_out(run: Run) -> Lanes:
    trace = run.trace
    lane = (trace.block_core[trace.block] * len(PIPES) + trace.pipe).astype(np.int16)
    rows = np.argsort(lane, kind="stable")
    rows = rows[~np.isnan(trace.start[rows])]
    lane, start, end = lane[rows], trace.start[rows], np.nan_to_num(trace.end[rows], nan=trace.cycles)
    for part in lane_slices(lane).values():
        end[part] = np.maximum.accumulate(end[part])
        start[part][1:] = np.maximum(start[part][1:], end[part][:-1])
    return Lanes(rows, lane, start, end)


def lane_slices(lane: Array) -> dict[int, slice]:
    """Where each lane's entries lie in an array that is sorted by lane."""
    firsts = np.flatnonzero(np.diff(lane, prepend=-1)).tolist()
    return {int(lane[first]): slice(first, end) for first, end in zip(firsts, [*firsts[1:], lane.size], strict=False)}


def busy_and_waiting(run: Run, lanes: Lanes) -> tuple[Array, Array]:
    """For each row, the cycles for which it kept its pipe busy, and those for which it kept it idle."""
    trace = run.trace
    width = np.zeros(trace.op.size)
    width[lanes.row] = lanes.end - lanes.start
    issuing = np.minimum(trace.column("issue_cycles")[trace.op], width) * (trace.pipe == S)
    busy = np.where(trace.of_kind(*WAITS), issuing, width)
    return busy, width - busy


def matching_sets(run: Run) -> Array:
    """For each wait, the row of the set that it takes, first in, first out; -1 for all other rows."""
    trace = run.trace
    codes = trace.column("flag_code")
    flag = trace.block.astype(np.int64) * (codes.max(initial=0) + 1) + codes[trace.op]
    sets, waits = (np.flatnonzero(trace.of_kind(kind)) for kind in ("set", "wait"))
    sets, waits = (rows[np.argsort(flag[rows], kind="stable")] for rows in (sets, waits))
    turn = np.arange(waits.size) - np.searchsorted(flag[waits], flag[waits])
    at = np.searchsorted(flag[sets], flag[waits]) + turn
    found = at < np.searchsorted(flag[sets], flag[waits], side="right")
    partner = np.full(trace.op.size, -1)
    partner[waits[found]] = sets[at[found]]
    return partner
