"""Predictions beside the published measurements: the table, its statistics and the scatter plot."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from statistics import mean, median
from typing import TYPE_CHECKING, Any, NamedTuple

from ascendsim.calibration.published import STEPS, Estimator, Measurement, measurements
from ascendsim.calibration.replay import FIGURES, Figures, error_percent
from ascendsim.models.chip import load_chip
from ascendsim.models.errors import InputError, suggest
from ascendsim.parallel import Workers
from ascendsim.reports.text import table

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Prediction(NamedTuple):
    row: Measurement
    predicted: Figures

    def error(self, figure: str = "task_us") -> float:
        return error_percent(self.predicted[figure], self.row.measured[figure])


class Errors(NamedTuple):
    """Absolute errors, in percent."""

    rows: int
    mean: float
    median: float
    worst: float

    @classmethod
    def of(cls, predictions: Sequence[Prediction], figure: str = "task_us") -> "Errors":
        errors = [abs(one.error(figure)) for one in predictions if figure in one.row.measured]
        return cls(len(errors), mean(errors), median(errors), max(errors))


@dataclass(frozen=True)
class Validation:
    predictions: list[Prediction]
    quick: bool

    def task_errors(self) -> dict[str, Errors]:
        """By family, then for the two kinds of row."""
        groups: dict[str, list[Prediction]] = {}
        for label in ("group", "kind"):
            for one in self.predictions:
                groups.setdefault(getattr(one.row, label), []).append(one)
        return {name: Errors.of(members) for name, members in groups.items()}

    def other_errors(self) -> dict[str, Errors]:
        """Of the mean core time and the pipes' busy times, wherever they were published."""
        published = {figure for one in self.predictions for figure in one.row.measured}
        return {figure: Errors.of(self.predictions, figure) for figure in FIGURES[1:] if figure in published}

    def speedups(self) -> dict[str, tuple[float, float]]:
        """Measured and predicted, for each optimisation."""
        times = {one.row.id: (one.row.measured["task_us"], one.predicted["task_us"]) for one in self.predictions}
        return {
            step: (times[before][0] / times[after][0], times[before][1] / times[after][1])
            for step, before, after in STEPS
            if before in times and after in times
        }

    def to_json(self) -> dict[str, Any]:
        rows = [
            {
                **{name: getattr(one.row, name) for name in ("id", "family", "use", "chip", "cache", "parameters")},
                "measured_us": one.row.measured["task_us"],
                "predicted_us": one.predicted["task_us"],
                "error_percent": one.error(),
                "measured": one.row.measured,
                "predicted": one.predicted,
                "source": one.row.source,
            }
            for one in self.predictions
        ]
        return {
            "quick": self.quick,
            "rows": rows,
            "task_error_percent": {name: errors._asdict() for name, errors in self.task_errors().items()},
            "other_error_percent": {name: errors._asdict() for name, errors in self.other_errors().items()},
            "speedups": {step: {"measured": pair[0], "predicted": pair[1]} for step, pair in self.speedups().items()},
        }

    def summary(self) -> str:
        rows = [("kernel", "chip", "use", "measured us", "predicted us", "error", "source")]
        for one in self.predictions:
            row, times = one.row, (one.row.measured["task_us"], one.predicted["task_us"])
            source = f"{row.source['repository']}@{row.source['commit'][:7]}"
            rows.append((row.id, row.chip, row.use, *(f"{us:,.2f}" for us in times), f"{one.error():+.1f}%", source))  # type: ignore[arg-type]
        parts = [table(rows, "<<<>>><")]
        if speedups := self.speedups():
            steps = [(step, f"{pair[0]:.3f}", f"{pair[1]:.3f}") for step, pair in speedups.items()]
            parts.append(table([("speed-up from", "measured", "predicted"), *steps], "<>>"))
        for title, groups in (("other times", self.other_errors()), ("task time", self.task_errors())):
            lines = [(name, str(found.rows), *(f"{one:.1f}%" for one in found[1:])) for name, found in groups.items()]
            if lines:
                parts.append(table([(f"error in {title}", *Errors._fields), *lines], "<>>>>"))
        notes = "The shipped chips were fitted to these rows, so expect larger errors on other kernels."
        if self.quick:
            notes += "\nLong kernels were extrapolated from two short runs."
        return "\n\n".join([*parts, notes])

    def plot(self) -> "Figure":
        from ascendsim.reports.pictures.style import MUTED, RULE, new_figure, tidy

        figure = new_figure(11, 4.6)
        times, errors = (tidy(axes) for axes in figure.subplots(1, 2))
        for number, family in enumerate(dict.fromkeys(one.row.family for one in self.predictions)):
            own = [one for one in self.predictions if one.row.family == family]
            measured = [one.row.measured["task_us"] for one in own]
            look: dict[str, Any] = {"s": 24, "alpha": 0.8, "color": f"C{number}", "marker": "os^"[number % 3]}
            times.scatter(measured, [one.predicted["task_us"] for one in own], label=family, **look)
            errors.scatter(measured, [one.error() for one in own], **look)
        times.set(xscale="log", yscale="log", xlabel="measured task time (us)", ylabel="predicted task time (us)")
        times.axline((1, 1), (10, 10), color=MUTED, linewidth=0.8, zorder=0)
        times.legend(frameon=False, fontsize=8)
        errors.set(xscale="log", xlabel="measured task time (us)", ylabel="error (%); the band is 5% either way")
        errors.axhspan(-5, 5, color=RULE, alpha=0.5, linewidth=0, zorder=0)
        errors.axhline(0, color=MUTED, linewidth=0.8, zorder=0)
        return figure


def validate(patterns: Sequence[str] = (), quick: bool = False, jobs: int | None = None) -> Validation:
    """Predict the published measurements whose names match a pattern, or all of them."""
    rows = _select(patterns)
    chips = {name: load_chip(name) for name in {row.chip for row in rows}}
    predicted: dict[int, Figures] = {}
    if quick:
        estimator = Estimator()
        predicted = {at: estimator.predict(row, chips[row.chip]) for at, row in enumerate(rows)}
    else:
        tasks = [functools.partial(row.predict, chips[row.chip]) for row in rows]
        Workers(jobs=jobs).run("validating", tasks, predicted.__setitem__)
    return Validation([Prediction(row, predicted[at]) for at, row in enumerate(rows)], quick)


def _select(patterns: Sequence[str]) -> list[Measurement]:
    def matches(row: Measurement, pattern: str) -> bool:
        return fnmatchcase(row.id, pattern) or fnmatchcase(row.family, pattern)

    rows = measurements()
    for pattern in patterns:
        if not any(matches(row, pattern) for row in rows):
            raise InputError(f"no measurement matches '{pattern}'; {suggest(pattern, {row.family for row in rows})}")
    return [row for row in rows if not patterns or any(matches(row, pattern) for pattern in patterns)]
