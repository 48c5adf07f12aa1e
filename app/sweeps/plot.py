"""A sweep's picture: one panel for each axis, with the task time against it.

With few combinations of the other axes, each is a line. With many, they are dots, and a line joins the fastest.
Points that failed are crosses above the panel's data, and the best is a star.
"""

from typing import TYPE_CHECKING, Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter, NullLocator, StrMethodFormatter

from ascendsim.reports.pictures.style import INK, MUTED, RULE, new_figure, tidy
from ascendsim.reports.text import counted
from ascendsim.sweeps.point import Point

if TYPE_CHECKING:
    from ascendsim.sweeps.results import Sweep

_COLOURS = ("#2563eb", "#f59e0b", "#059669", "#9333ea", "#0891b2", "#78716c")
_RED = "#dc2626"
_COLUMNS, _MAX_TICKS, _MAX_MARKERS = 2, 9, 60
_WIDE_RANGE = 8  # the ratio from which a scale is logarithmic


def draw(sweep: "Sweep") -> Figure:
    counts = {name: len({str(point.values[name]) for point in sweep.points}) for name in sweep.axes}
    names = sorted(counts, key=lambda name: -counts[name])
    if len(names) == 2 and counts[names[1]] <= len(_COLOURS):
        names = names[:1]  # the lines already show the other axis
    columns = min(max(len(names), 1), _COLUMNS)
    rows = max(-(-len(names) // columns), 1)
    figure = new_figure(8 if columns == 1 else 11, 4.4 if rows == 1 else 3.4 * rows)
    first = None
    for number, name in enumerate(names, 1):
        axes = tidy(figure.add_subplot(rows, columns, number, sharey=first))
        _panel(axes, sweep, name)
        first = first or axes
    title = f"{sweep.name}, {counted(len(sweep.points), 'point')}"
    if sweep.best and len(sweep.winners) == 1:
        title += f"\nbest: {sweep.best.label(sweep.axes)}, {sweep.best.task_us:,.2f} us"
    figure.suptitle(_literal(title), x=0.01, ha="left", color=INK, fontsize=11)
    return figure


def _panel(axes: Axes, sweep: "Sweep", name: str) -> None:
    x = _lay_out_axis(axes, [point.values[name] for point in sweep.points])
    others = [other for other in sweep.axes if other != name]
    passed = sorted((one for one in sweep.points if one.status == "ok"), key=lambda one: x[str(one.values[name])])

    def mark(points: list[Point], *form: str, **style: Any) -> None:
        axes.plot([x[str(point.values[name])] for point in points], [point.task_us for point in points], *form, **style)

    series: dict[str, list[Point]] = {point.label(others): [] for point in sweep.points}
    for point in passed:
        series[point.label(others)].append(point)
    form = "o-" if len(x) <= _MAX_MARKERS else "-"
    if len(series) <= len(_COLOURS):
        for colour, (label, points) in zip(_COLOURS, series.items(), strict=False):
            mark(points, form, color=colour, markersize=4, label=_literal(label))
    else:
        fastest = {str(point.values[name]): point for point in sorted(passed, key=lambda point: -point.task_us)}
        mark(passed, "o", color=MUTED, alpha=0.3, markersize=4, markeredgewidth=0)
        mark([one for one in passed if fastest[str(one.values[name])] is one], form, color=_COLOURS[0], label="fastest")
    if sweep.best and len(sweep.winners) == 1:
        mark([sweep.best], "*", color=INK, markersize=13, markeredgecolor="white", label="best")
    for status, colour in (("failed", _RED), ("refused", MUTED)):
        if places := sorted({x[str(point.values[name])] for point in sweep.points if point.status == status}):
            label = f"{'some ' if others else ''}{status}"
            style: dict[str, Any] = {"color": colour, "label": label, "clip_on": False, "markersize": 5}
            axes.plot(places, [1.02] * len(places), "x", transform=axes.get_xaxis_transform(), **style)

    times = [point.task_us for point in passed]
    if times and max(times) > _WIDE_RANGE * min(times) > 0:
        axes.set_yscale("log")
        axes.yaxis.set(major_locator=LogLocator(subs=(1, 2, 5)), minor_formatter=NullFormatter())
    else:
        axes.set_ylim(0, 1.1 * max(times, default=1) or 1)
    axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,.10g}"))
    axes.set(xlabel=_literal(name), ylabel="task time (us)")
    axes.grid(axis="y", color=RULE, linewidth=0.6)
    if axes.get_legend_handles_labels()[0]:
        axes.legend(fontsize=8, labelcolor=INK, edgecolor=RULE, loc="best" if len(passed) < 2000 else "upper right")


def _lay_out_axis(axes: Axes, values: list[Any]) -> dict[str, float]:
    """Sets the ticks, and returns where each value lies."""
    distinct = {str(value): value for value in values}
    if not all(type(value) in (int, float) for value in values):
        axes.set_xticks(range(len(distinct)), map(_literal, distinct))
        axes.set_xlim(-0.5, len(distinct) - 0.5)
        return {text: position for position, text in enumerate(distinct)}
    ordered = sorted(distinct.values())
    if ordered[-1] >= _WIDE_RANGE * ordered[len(ordered) // 4] > 0 and ordered[0] > 0:
        axes.set_xscale("log", base=2)
    elif all(isinstance(value, int) for value in ordered):
        axes.xaxis.set_major_locator(MaxNLocator(_MAX_TICKS, integer=True))
    along = axes.xaxis.get_transform().transform(ordered)
    if len(ordered) <= _MAX_TICKS and all((along[1:] - along[:-1]) * 14 >= along[-1] - along[0]):
        axes.set_xticks(ordered)
    axes.xaxis.set(major_formatter=StrMethodFormatter("{x:,.10g}"), minor_locator=NullLocator())
    return distinct


def _literal(text: str) -> str:
    """Dollar signs would start mathematics."""
    return text.replace("$", r"\$")
