"""The timeline of one run, and of two on one axis."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba_array
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Rectangle

from ascendsim.models.dtypes import Array
from ascendsim.models.pipes import MTE2, MTE3, PIPES
from ascendsim.reports import text
from ascendsim.reports.pictures.style import BAND, INK, MUTED, RULE, Picture, new_figure, tidy
from ascendsim.reports.slices import (
    ACTIVITIES,
    LANE_NAMES,
    LOOKS,
    OTHER,
    Look,
    Slices,
    Window,
    activity_image,
    choose_cores,
    choose_window,
    gm_gbps,
    span_us,
)
from ascendsim.reports.summary import Summary, cores_used
from ascendsim.sim.run import Run

# In inches.
_WIDTH, _LEFT, _RIGHT = 11.0, 1.15, 0.3
_PLOT_WIDTH = _WIDTH - _LEFT - _RIGHT
_CHARACTER = 0.068
_STEPS = 1200  # of time, across a lane that has too many slices to draw one by one
_TIME_LABEL = "time from the start of the cores (µs)"
_COPY_NAMES: dict[int, str] = {MTE2: "load", MTE3: "store"}
_READ, _WRITE = Look("read", "#7c93c4"), Look("written", "#c5d0e6")


class Side(NamedTuple):
    label: str
    run: Run
    summary: Summary
    slices: Slices


class _Page:
    """Stacks rows of text and axes from the top down. The figure's height follows from them."""

    def __init__(self) -> None:
        self.figure = new_figure(_WIDTH, layout=None)
        self._depth = 0.0
        self._axes: list[tuple[Axes, float, float]] = []

    def axes(self, height: float, gap: float) -> Axes:
        self._depth += gap + height
        axes = self.figure.add_axes((0, 0, 1, 1))
        self._axes.append((axes, self._depth, height))
        return tidy(axes, ("bottom",))

    def finish(self, margin: float) -> Picture:
        total = self._depth + margin
        self.figure.set_size_inches(_WIDTH, total)
        for axes, depth, height in self._axes:
            axes.set_position((_LEFT / _WIDTH, 1 - depth / total, _PLOT_WIDTH / _WIDTH, height / total))
        return self.figure


def timeline(
    run: Run, summary: Summary, slices: Slices, cores: Iterable[int] | None, window_us: Window | None
) -> Picture:
    shown = choose_cores(run, cores)
    window = choose_window(run, slices, shown[0], window_us)
    page = _Page()
    heading = page.axes(0.01, gap=0.68)
    heading.set_axis_off()
    _caption(heading, run.name, rise=22, size=15, weight="bold", color=INK)
    _caption(heading, f"{text.setting(run)}   ·   {_headline(run, summary)}", rise=6, size=10, color=MUTED)

    lane_height = 0.32 if len(shown) <= 4 else 0.15
    looks: set[int] = set()
    panels = [page.axes(lane_height * len(PIPES), gap=0.3 if core == shown[0] else 0.26) for core in shown]
    for core, axes in zip(shown, panels, strict=True):
        looks |= _draw_core(axes, run, slices, core, window, labelled=len(shown) <= 4)
        _caption(axes, f"Core {core}", size=9.5, weight="bold", color=INK)
        axes.tick_params(labelbottom=False)
    _legend(panels[0], [LOOKS[look] for look in sorted(looks)])
    _draw_bandwidth(page.axes(0.95, gap=0.36), run, window)
    if cores_used(run) > len(shown) or window != (0, span_us(run)):
        _draw_overview(page.axes(min(0.25 + 0.025 * cores_used(run), 1.3), gap=0.8), run, slices, window)
    return page.finish(margin=0.55)


def side_by_side(sides: Sequence[Side], core: int | None, window_us: Window | None) -> Picture:
    """One core of each run, on one axis of time."""
    cores = [choose_cores(side.run, None if core is None else [core])[-1] for side in sides]
    spans = [span_us(side.run) for side in sides]
    longest, shortest = int(np.argmax(spans)), int(np.argmin(spans))
    window = choose_window(sides[longest].run, sides[longest].slices, cores[longest], window_us)
    if window_us is None and window != (0, spans[longest]):
        # Only a part can be shown, so take it from a time at which both are at work.
        window = choose_window(sides[shortest].run, sides[shortest].slices, cores[shortest])

    page, looks = _Page(), set[int]()
    panels = [page.axes(0.36 * len(PIPES), gap=0.7) for _ in sides]
    for (label, run, summary, slices), core, span, axes in zip(sides, cores, spans, panels, strict=True):
        looks |= _draw_core(axes, run, slices, core, window, labelled=True)
        where = f"   ·   core {core} of {cores_used(run)}" * (cores_used(run) > 1)
        _caption(axes, label, rise=20, size=13, weight="bold", color=INK)
        _caption(axes, _headline(run, summary) + where, rise=6, size=10, color=MUTED)
        axes.tick_params(labelbottom=axes is panels[-1])
        if window[0] < span < window[1] == spans[longest] and all(side.run.completed for side in sides):
            _mark_saving(axes, span, window[1])
    _legend(panels[0], [LOOKS[look] for look in sorted(looks)], rise=1.16)
    panels[-1].set_xlabel(_TIME_LABEL)
    return page.finish(margin=0.58)


def _headline(run: Run, summary: Summary) -> str:
    if not run.completed:
        return "did not finish"
    hidden = f"{summary.copy_hidden:.0%} of the copying hidden behind compute"
    return f"task time {summary.task_us:,.2f} µs   ·   bound by {summary.bound}   ·   {hidden}"


def _caption(axes: Axes, words: str, rise: float = 4, **style: Any) -> None:
    axes.annotate(words, (0, 1), (0, rise), "axes fraction", "offset points", parse_math=False, **style)


def _legend(axes: Axes, looks: Sequence[Look], more: Sequence[Line2D] = (), rise: float = 1.0) -> None:
    handles = [
        Patch(color=look.colour, label=look.label, linewidth=0)
        if look.height > 0.3
        else Line2D([], [], color=look.colour, label=look.label, linewidth=3.5, solid_capstyle="butt")
        for look in looks
    ]
    axes.legend(
        handles=[*handles, *more],
        loc="lower right",
        bbox_to_anchor=(1, rise),
        ncols=len(LOOKS),
        frameon=False,
        fontsize=8.5,
        labelcolor=MUTED,
        borderpad=0,
        borderaxespad=0.3,
        handlelength=1.2,
        handletextpad=0.45,
        columnspacing=1.2,
    )


def _draw_core(axes: Axes, run: Run, slices: Slices, core: int, window: Window, labelled: bool) -> set[int]:
    """Returns the looks that it used."""
    used: set[int] = set()
    for pipe in PIPES:
        axes.axhspan(pipe - 0.46, pipe + 0.46, color=BAND, linewidth=0, zorder=0)
        found = slices.within(core, pipe, window)
        used.update(np.unique(slices.look[found]).tolist())
        if found.size > _STEPS // 2:
            _draw_blended(axes, slices, found, pipe, window)
        else:
            firsts, lasts = slices.batches(core, pipe)
            seen = (slices.end[lasts] >= window[0]) & (slices.start[firsts] <= window[1])
            rest = found[slices.look[found] > OTHER]
            _draw_bars(axes, slices, np.append(rest, firsts[seen]), np.append(rest, lasts[seen]), pipe, window)
            if labelled:
                _label(axes, run, slices, firsts, lasts, pipe, window)
    axes.set(xlim=window, ylim=(len(PIPES) - 0.5, -0.5), yticks=PIPES, yticklabels=LANE_NAMES)
    axes.tick_params(axis="y", length=0, labelcolor=INK, labelsize=9 if labelled else 7, pad=6)
    axes.tick_params(axis="x", length=0)
    axes.spines["bottom"].set_visible(False)
    axes.grid(axis="x", color=RULE, linewidth=0.5)
    axes.ticklabel_format(axis="x", useOffset=False, style="plain")
    return used


def _draw_bars(axes: Axes, slices: Slices, firsts: Array, lasts: Array, pipe: int, window: Window) -> None:
    look, left, right = slices.look[firsts], slices.start[firsts], slices.end[lasts]
    inch = (window[1] - window[0]) / _PLOT_WIDTH
    # A hairline parts neighbouring tiles, and even the shortest slice stays visible.
    width = right - left
    right = left + np.maximum(np.where(look <= OTHER, width - np.minimum(inch / 75, width / 5), width), inch / 200)
    half = np.array([one.height for one in LOOKS])[look] / 2
    corners = np.array([[left, pipe - half], [right, pipe - half], [right, pipe + half], [left, pipe + half]])
    colours = to_rgba_array([one.colour for one in LOOKS])[look]
    axes.add_collection(PolyCollection(list(corners.transpose(2, 0, 1)), facecolors=colours, linewidths=0, zorder=2))


def _draw_blended(axes: Axes, slices: Slices, found: Array, pipe: int, window: Window) -> None:
    """Each step of time is a column, filled in proportion to the work in it."""
    edges = np.linspace(*window, _STEPS // 3 + 1)
    looks = np.unique(slices.look[found])
    heights = np.array([slices.coverage(found[slices.look[found] == at], edges) * LOOKS[at].height for at in looks])
    top = pipe - heights.sum(axis=0) / 2
    for look, height in zip(looks, heights, strict=True):
        axes.stairs(top + height, edges, baseline=top, fill=True, color=LOOKS[look].colour, linewidth=0, zorder=2)
        top = top + height


def _label(axes: Axes, run: Run, slices: Slices, firsts: Array, lasts: Array, pipe: int, window: Window) -> None:
    """Names each bar that has room, with the number of earlier ones from its line: as a rule, its tile's number."""
    trace = run.trace
    left, right = np.maximum(slices.start[firsts], window[0]), np.minimum(slices.end[lasts], window[1])
    room = (right - left) / (window[1] - window[0]) * _PLOT_WIDTH / _CHARACTER - 0.5
    sites = trace.site[slices.row[firsts]]
    for at in np.flatnonzero(room >= 1):
        number = np.count_nonzero(sites[:at] == sites[at])
        rows = slices.row[firsts[at] : lasts[at] + 1]
        names = {trace.ops[op].name for op in trace.op[rows[rows >= 0]] if trace.ops[op].touches_data}
        name = _COPY_NAMES.get(pipe) or (names.pop() if len(names) == 1 else "compute")
        label = next((words for words in (f"{name} {number}", str(number)) if len(words) <= room[at]), "")
        axes.text((left[at] + right[at]) / 2, pipe + 0.02, label, ha="center", va="center", color="white", size=8)


def _mark_saving(axes: Axes, end_us: float, other_end_us: float) -> None:
    axes.axvspan(end_us, other_end_us, color="white", linewidth=0, zorder=3)
    if other_end_us - end_us > other_end_us / 8:
        arrow = {"arrowstyle": "<|-|>", "color": INK, "linewidth": 1, "shrinkA": 4, "shrinkB": 0}
        axes.annotate("", (other_end_us, 1.7), (end_us, 1.7), arrowprops=arrow, zorder=4)
        saved = f"{other_end_us - end_us:,.1f} µs sooner"
        axes.text((end_us + other_end_us) / 2, 1.45, saved, ha="center", color=INK, size=11, weight="bold", zorder=4)


def _draw_bandwidth(axes: Axes, run: Run, window: Window) -> None:
    edges = np.linspace(*window, _STEPS // 4 + 1)
    reads, writes = gm_gbps(run, edges)
    axes.stairs(reads + writes, edges, fill=True, color=_WRITE.colour, linewidth=0)
    axes.stairs(reads, edges, fill=True, color=_READ.colour, linewidth=0)
    peak, limit = max(float((reads + writes).max()), 1.0), run.chip.gm.bandwidth_gbps
    lines = []
    if limit < peak * 3:
        label = f"GM alone, without L2: {limit:,.0f}"
        lines.append(axes.axhline(limit, color=INK, linewidth=0.8, linestyle=(0, (4, 3)), label=label))
        peak = max(peak, limit)
    axes.set(xlim=window, ylim=(0, peak * 1.08), xlabel=_TIME_LABEL, ylabel="GB/s")
    axes.grid(color=RULE, linewidth=0.5)
    axes.locator_params(axis="y", nbins=4)
    axes.ticklabel_format(useOffset=False, style="plain")
    _caption(axes, "GM bandwidth" + ", all cores" * (cores_used(run) > 1), size=9.5, weight="bold", color=INK)
    _legend(axes, [_READ, _WRITE], lines)


def _draw_overview(axes: Axes, run: Run, slices: Slices, window: Window) -> None:
    cores, span = cores_used(run), span_us(run)
    extent = (0, span, cores - 0.5, -0.5)
    axes.imshow(activity_image(run, slices, _STEPS), extent=extent, aspect="auto", interpolation="nearest")
    axes.set(yticks=sorted({0, (cores - 1) // 2, cores - 1}), xlabel=_TIME_LABEL, ylabel="core")
    axes.ticklabel_format(axis="x", useOffset=False, style="plain")
    in_part = window != (0, span)
    if in_part:
        box = Rectangle((window[0], -0.5), window[1] - window[0], cores, fill=False, color=INK, linewidth=1.3)
        axes.add_patch(box).set_clip_on(False)
    _caption(axes, "The whole run" + "; the box is shown above" * in_part, size=9.5, weight="bold", color=INK)
    _legend(axes, ACTIVITIES)
