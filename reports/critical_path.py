"""The chain of instructions that sets the task time, split by cause and by source line.

    launch and start-up                 2.20 us   20%
    loads: moving bytes                 1.14 us   11%
    loads: latency and contention       2.71 us   25%
    vector: computing                   ...

Each instruction has three events: it is issued, it starts and it ends. Each event happens when it does because of one
earlier event, which the trace's times reveal. The path follows these causes back from the end of the run.
"""

from dataclasses import dataclass

import numpy as np

from ascendsim.models.dtypes import Array
from ascendsim.models.pipes import MTE2, MTE3, PIPES, S, V
from ascendsim.reports.lanes import matching_sets
from ascendsim.reports.lines import number_lines
from ascendsim.sim.run import Run
from ascendsim.sim.sites import Location

CAUSES = {
    "launch": "launch and start-up",
    "issue": "scalar: issuing calls",
    "scalar": "scalar: reading and writing elements",
    "load": "loads: moving bytes",
    "load_delay": "loads: latency and contention",
    "vector": "vector: computing",
    "bank_conflicts": "vector: bank conflicts",
    "store": "stores: moving bytes",
    "store_delay": "stores: latency and contention",
    "sync": "flags and barriers in transit",
}
_ISSUE, _START, _END = range(3)
_TIE = 1e-4  # cycles


@dataclass(frozen=True)
class CriticalPath:
    cause_us: dict[str, float]  # adds up to the task time
    line_us: dict[Location, float]  # longest first


def critical_path(run: Run) -> CriticalPath:
    """Of a run that completed."""
    trace, chip = run.trace, run.chip
    times = np.concatenate([trace.issue, trace.start, trace.end])
    events = _walk(_causes(run), _last_event(run))
    spent = times[events[:-1]] - times[events[1:]]
    later_rows, (phase, rows) = events[:-1] % max(trace.op.size, 1), np.divmod(events[1:], max(trace.op.size, 1))

    # Time after a start is that instruction's work. Otherwise it is spent issuing the later one, or on a hand-over.
    same_block = trace.block[rows] == trace.block[later_rows]
    working = (phase == _START) & trace.of_kind("copy", "work", "cache-flush")[rows] & (events[:-1] >= trace.op.size)
    issuing = ~working & same_block & ((events[:-1] < trace.op.size) | (phase == _START))
    syncing = ~working & ~issuing & (events[:-1] >= trace.op.size)
    op, pipe = trace.op[rows], trace.pipe[rows]
    on_data = trace.column("touches_data")[op]
    # A block's first call follows its start-up, which has no event of its own.
    first_calls = events[np.isin(events, np.flatnonzero((np.diff(trace.block, prepend=-1) > 0) & (trace.pipe != S)))]
    first_cycles = trace.column("issue_cycles")[trace.op[first_calls]].sum()
    cycles = {
        "issue": spent[issuing | (working & (pipe == S) & ~on_data)].sum() + first_cycles,
        "scalar": spent[working & (pipe == S) & on_data].sum(),
        "sync": spent[syncing].sum(),
    }
    nbytes = trace.column("nbytes")[op]
    for own, (part, rest), at_most in (
        (MTE2, ("load", "load_delay"), nbytes / chip.dma.read_bytes_per_cycle),
        (V, ("bank_conflicts", "vector"), trace.column("conflict_cycles")[op]),
        (MTE3, ("store", "store_delay"), nbytes / chip.dma.write_bytes_per_cycle),
    ):
        chosen = working & (pipe == own)
        cycles[part] = np.minimum(spent, at_most)[chosen].sum()
        cycles[rest] = spent[chosen].sum() - cycles[part]
    cause_us = {cause: float(cycles.get(cause, 0)) / chip.clock_mhz for cause in CAUSES}
    cause_us["launch"] = run.task_us - sum(cause_us.values())

    locations, line = number_lines(run)
    charged = line[np.where(working, rows, later_rows)]
    totals = np.bincount(charged, spent * (working | issuing | syncing), len(locations)) / chip.clock_mhz
    return CriticalPath(cause_us, {locations[at]: float(totals[at]) for at in np.argsort(-totals) if totals[at] > 0})


def _last_event(run: Run) -> int:
    ends = run.trace.end
    return _END * ends.size + int(np.argmax(ends)) if ends.size else -1


def _walk(causes: Array, event: int) -> Array:
    """From an event back to the start. A path has each event at most once, so its length is bounded."""
    path, cause_of = [], causes.data
    for _ in range(causes.size):
        if event < 0:
            break
        path.append(event)
        event = cause_of[event]
    return np.array(path, np.int64)


def _causes(run: Run) -> Array:
    """For each event, numbered phase * rows + row, the event that it waited for; -1 for the start of a core."""
    trace, size = run.trace, run.trace.op.size
    rows = np.arange(size)
    issued, started, ended = (phase * size + rows for phase in (_ISSUE, _START, _END))
    is_scalar, issue_cycles = trace.pipe == S, trace.column("issue_cycles")[trace.op]
    is_work = trace.of_kind("copy", "work")

    # The scalar unit goes on once it has issued a pipe's instruction, or has ended one of its own.
    of_issue = np.roll(np.where(is_scalar, ended, issued), 1)
    stalled = trace.issue > np.roll(np.where(is_scalar, trace.end, trace.issue), 1) + issue_cycles + _TIE
    of_start, of_end = issued.copy(), started.copy()
    blocks_its_pipe = trace.of_kind("wait", "barrier")
    for pipe in PIPES[1:]:
        own = np.flatnonzero(trace.pipe == pipe)
        depth = run.chip.scalar.queue_depth
        full = stalled[own[depth:]]
        of_issue[own[depth:][full]] = started[own[:-depth][full]]
        queued = trace.start[own[1:]] > trace.issue[own[1:]] + _TIE
        of_start[own[1:][queued]] = np.where(blocks_its_pipe, ended, started)[own[:-1][queued]]
        draining = ~is_work[own] & (trace.end[own] > trace.start[own] + _TIE)
        of_end[own[draining]] = ended[_latest(run, own, is_work[own])[draining]]

    held = trace.end > trace.start + issue_cycles * is_scalar + _TIE
    waits = np.flatnonzero(held & trace.of_kind("wait"))
    of_end[waits] = ended[matching_sets(run)[waits]]
    latest = _latest(run, rows, ~is_scalar)
    barriers = held & is_scalar & trace.of_kind("barrier")
    of_end[barriers] = ended[latest[barriers]]
    if (waits := np.flatnonzero(held & trace.of_kind("cross-wait"))).size:
        sets = np.flatnonzero(trace.of_kind("cross-set"))
        sets = sets[np.argsort(trace.end[sets], kind="stable")]
        released = trace.end[waits] - run.chip.scalar.cross_core_cycles + _TIE
        of_end[waits] = ended[sets[np.searchsorted(trace.end[sets], released) - 1]]

    # A block begins when the one before it on its core has drained.
    firsts = np.flatnonzero(np.diff(trace.block, prepend=-1))
    last_to_end = np.full(run.block_dim + run.chip.vector_cores, -1)
    last_to_end[trace.block[firsts] + run.chip.vector_cores] = ended[
        _latest(run, rows, rows >= 0)[np.roll(firsts, -1) - 1]
    ]
    of_issue[firsts] = last_to_end[trace.block[firsts]]
    return np.concatenate([of_issue, of_start, of_end])


def _latest(run: Run, rows: Array, counts: Array) -> Array:
    """For each of these rows, the one that ends last among those up to it in its block, of those that count."""
    trace = run.trace
    ends = np.where(counts, trace.end[rows], -1) + trace.block[rows] * (trace.cycles + 2)
    leads = np.diff(np.maximum.accumulate(ends), prepend=-2) > 0
    latest: Array = rows[np.maximum.accumulate(np.arange(rows.size) * leads)]
    return latest
