"""What a timeline draws, whichever library draws it: coloured slices in lanes, and a window worth looking at."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ascendsim.models.dtypes import Array
from ascendsim.models.errors import InputError
from ascendsim.models.pipes import MTE2, MTE3, PIPES, S, V
from ascendsim.reports.intervals import coverage, mean_rate
from ascendsim.reports.lanes import WAITS, lane_slices, lay_out
from ascendsim.reports.summary import cores_used, last_core, startup_cycles
from ascendsim.sim.run import Run

Window = tuple[float, float]  # in microseconds from the start of the cores


class Look(NamedTuple):
    label: str
    colour: str
    height: float = 0.74  # as a share of the lane's


LOOKS = (
    Look("ping (buffer 0)", "#2f6fdb"),
    Look("pong (buffer 1)", "#f08c2e"),
    Look("buffer 2", "#22a387"),
    Look("buffer 3", "#a066d3"),
    Look("other work", "#64748b"),
    Look("issuing", "#94a3b8", 0.44),
    Look("start-up", "#d5dbe5", 0.44),
    Look("waiting", "#f0a8b4", 0.16),
    Look("never ends", "#d6283b", 0.3),
)
TURNS = 4  # later buffers take the colours again
OTHER, ISSUING, STARTUP, WAITING, STUCK = range(TURNS, len(LOOKS))
LANE_NAMES = ("Scalar", "MTE2 (load)", "Vector", "MTE3 (store)")

_WHOLE_RUN_SLICES = 72  # a lane with more work than this is shown in part
_WINDOW_SLICES = 24
_NO_GAP_US = 0.002


@dataclass(frozen=True)
class Slices:
    """Sorted by lane, then by time, which is in microseconds. `row` is -1 for issuing and start-up."""

    lane: Array
    start: Array
    end: Array
    look: Array
    row: Array
    sets_before: Array  # grows along a lane with each flag that it sets

    @cached_property
    def _lanes(self) -> dict[int, slice]:
        return lane_slices(self.lane)

    def within(self, core: int, pipe: int, window: Window = (0, math.inf)) -> Array:
        """The positions of a lane's slices that reach into the window."""
        part = self._lanes.get(core * len(PIPES) + pipe, slice(0, 0))
        found: Array = part.start + np.flatnonzero((self.end[part] >= window[0]) & (self.start[part] <= window[1]))
        return found

    def work(self, core: int, pipe: int) -> Array:
        found = self.within(core, pipe)
        working: Array = found[self.look[found] <= OTHER]
        return working

    def batches(self, core: int, pipe: int) -> tuple[Array, Array]:
        """The first and last position of each unbroken run of work on one buffer up to a flag: as a rule, a tile's."""
        work = self.work(core, pipe)
        earlier, later = work[:-1], work[1:]
        first = np.ones(work.size, bool)
        first[1:] = (
            (self.sets_before[later] != self.sets_before[earlier])
            | (self.look[later] != self.look[earlier])
            | (self.start[later] > self.end[earlier] + _NO_GAP_US)
        )
        return work[first], work[np.roll(first, -1)]

    def coverage(self, positions: Array, edges: Array) -> Array:
        """The share of each step between the edges that is filled by any of these slices."""
        positions = positions[np.argsort(self.start[positions], kind="stable")]
        return coverage(self.start[positions], self.end[positions], edges)


def make_slices(run: Run) -> Slices:
    trace, lanes = run.trace, lay_out(run)
    turns = trace.column("buffer_turn")
    looks = np.where(turns >= 0, turns % TURNS, np.where(trace.column("touches_data"), OTHER, ISSUING))[trace.op]
    looks[trace.of_kind(*WAITS)] = WAITING
    looks[np.isnan(trace.end)] = STUCK
    look = looks[lanes.row]
    # What never ends is drawn a little past the end of the run, so that the last wait to begin can be seen too.
    end = np.where(look == STUCK, span_us(run) * run.chip.clock_mhz, lanes.end)
    shown = (end > lanes.start) & ~trace.of_kind("set", "cross-set")[lanes.row]

    sets_before = np.cumsum(trace.of_kind("set")[lanes.row])
    started = np.flatnonzero(~np.isnan(trace.block_start))
    block_start = trace.block_start[started]
    parts = [
        (lanes.lane[shown], lanes.start[shown], end[shown], look[shown], lanes.row[shown], sets_before[shown]),
        _on_scalar_lane(run, started, block_start, block_start + startup_cycles(run)[started], STARTUP),
        _on_scalar_lane(run, *_issuing(run), ISSUING),
    ]
    lane, start, end, *rest = map(np.concatenate, zip(*parts, strict=True))
    order, mhz = np.lexsort((start, lane)), run.chip.clock_mhz
    return Slices(lane[order], start[order] / mhz, end[order] / mhz, *(column[order] for column in rest))


def _on_scalar_lane(run: Run, blocks: Array, start: Array, end: Array, look: int) -> tuple[Array, ...]:
    none = np.full(blocks.size, -1)
    return run.trace.block_core[blocks] * len(PIPES) + S, start, end, np.full(blocks.size, look), none, none


def _issuing(run: Run) -> tuple[Array, Array, Array]:
    """The block, start and end of each unbroken stretch in which the scalar unit feeds the other pipes."""
    trace = run.trace
    rows = np.flatnonzero((trace.pipe != S) & ~np.isnan(trace.issue))
    block, end = trace.block[rows], trace.issue[rows]
    start = end - trace.column("issue_cycles")[trace.op[rows]]
    first = np.ones(rows.size, bool)
    first[1:] = (start[1:] > end[:-1] + 1e-3) | (block[1:] != block[:-1])
    return block[first], start[first], end[np.roll(first, -1)]


def span_us(run: Run) -> float:
    return max(run.trace.cycles, run.startup_cycles, 1) / run.chip.clock_mhz * (1 if run.completed else 1.15)


def choose_cores(run: Run, cores: Iterable[int] | None) -> list[int]:
    """By default the first core, and the one that ends last."""
    if cores is None:
        return sorted({0, last_core(run)})
    chosen = list(dict.fromkeys(cores))
    if not chosen or not all(core in range(cores_used(run)) for core in chosen):
        raise InputError(f"cannot show cores {chosen}: this run uses cores 0 to {cores_used(run) - 1}")
    return [int(core) for core in chosen]


def choose_window(run: Run, slices: Slices, core: int, window: Window | None = None) -> Window:
    """By default the whole run if its tiles can be told apart, and otherwise a dozen or so from its middle."""
    span = span_us(run)
    if window is not None:
        if len(window) != 2 or not 0 <= window[0] < min(window[1], span):
            raise InputError(f"cannot show the window {window}: give a start and a later end, from 0 to {span:.2f} us")
        return window[0], min(window[1], span)
    # Copies mark the tiles best, since one tile may take any number of vector instructions.
    for pipe in (MTE2, MTE3, V, S):
        work = slices.work(core, pipe)
        if work.size > _WHOLE_RUN_SLICES:
            if not run.completed:
                return float(slices.start[work[-_WINDOW_SLICES]]), span
            first = (work.size - _WINDOW_SLICES) // 2
            return float(slices.start[work[first]]), float(slices.start[work[first + _WINDOW_SLICES]])
        if work.size > TURNS:
            break
    return 0.0, span


def gm_gbps(run: Run, edges: Array) -> tuple[Array, Array]:
    """The rate of all cores' loads, and of their stores, between edges given in microseconds."""
    trace, mhz = run.trace, run.chip.clock_mhz
    copies = trace.ran("copy") & (trace.end >= edges[0] * mhz) & (trace.start <= edges[-1] * mhz)
    reads, writes = (
        mean_rate(trace.start[rows], trace.end[rows], trace.column("nbytes")[trace.op[rows]], edges * mhz) * mhz / 1000
        for rows in (np.flatnonzero(copies & (trace.pipe == pipe)) for pipe in (MTE2, MTE3))
    )
    return reads, writes


ACTIVITIES = (
    Look("copying", "#c3d4f2"),
    Look("computing", "#f4bd7f"),
    Look("both", "#6c8fd6"),
    Look("idle", "#f1f3f7"),
)


def activity_image(run: Run, slices: Slices, steps: int) -> Array:
    """RGB bytes, cores by steps of time: the colours of `ACTIVITIES`, blended by the share of time that each takes."""
    edges = np.linspace(0, span_us(run), steps + 1)
    colours = np.array([list(bytes.fromhex(look.colour[1:])) for look in ACTIVITIES])
    image = np.empty((cores_used(run), steps, 3), np.uint8)
    for core in range(len(image)):
        copies, computes = (np.concatenate([slices.work(core, pipe) for pipe in two]) for two in ((MTE2, MTE3), (S, V)))
        copying, computing, either = (
            slices.coverage(some, edges) for some in (copies, computes, np.concatenate([copies, computes]))
        )
        shares = np.array([either - computing, either - copying, copying + computing - either, 1 - either])
        image[core] = np.clip(shares.T @ colours, 0, 255).round()
    return image
