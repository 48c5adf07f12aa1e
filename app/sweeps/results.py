"""A finished sweep: its table, its best point, its smallest failure, and its files."""

import csv
import json
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from ascendsim.models import files
from ascendsim.reports.exports.profiler import as_text
from ascendsim.reports.text import counted, table
from ascendsim.sweeps.point import Point

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

JOURNAL = "sweep.partial.csv"
_MAX_ROWS_SHOWN, _MAX_LINES_SHOWN = 32, 8


@dataclass(frozen=True, repr=False)
class Sweep:
    name: str
    points: list[Point]  # in the grid's order
    planned: int
    interrupted: bool = False

    @cached_property
    def table(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame([point.to_row() for point in self.points])

    @cached_property
    def axes(self) -> list[str]:
        """The names whose values vary."""
        names = self.points[0].values if self.points else {}
        return [name for name in names if len({str(point.values[name]) for point in self.points}) > 1] or list(names)

    @property
    def winners(self) -> list[Point]:
        """For each problem size, the fastest point that passed the checks."""
        return [point for point in self.points if point.best]

    @property
    def best(self) -> Point | None:
        return min(self.winners, key=lambda point: point.task_us, default=None)

    @property
    def smallest_failure(self) -> Point | None:
        """The failed point with the fewest bytes in its tensors: the easiest to debug."""
        return min((one for one in self.points if one.status == "failed"), key=lambda one: one.nbytes, default=None)

    @property
    def ok(self) -> bool:
        """Whether every problem size that could be launched has a point without errors."""
        working = {point.shapes for point in self.points if point.status == "ok"}
        return bool(self.best) and all(point.shapes in working for point in self.points if point.status == "failed")

    def to_json(self) -> list[dict[str, Any]]:
        return [point.to_json() for point in self.points]

    def plot(self) -> "Figure":
        from ascendsim.sweeps.plot import draw

        return draw(self)

    def save(self, folder: str | Path) -> None:
        """Writes sweep.csv, sweep.json and sweep.png."""
        with files.replacing(Path(folder, "sweep.csv")) as path, _open_csv(path) as file:
            write = _row_writer(file)
            for point in self.points:
                write(point)
        files.write_text(Path(folder, "sweep.json"), json.dumps(self.to_json(), indent=2) + "\n")
        with files.replacing(Path(folder, "sweep.png")) as path:
            self.plot().savefig(path)
        Path(folder, JOURNAL).unlink(missing_ok=True)

    def summary(self) -> str:
        counts = Counter(point.status for point in self.points)
        checked = sum(point.checked for point in self.points)
        done = f"interrupted after {len(self.points):,} of " * self.interrupted + counted(self.planned, "point")
        tally = "".join(f", {counts[status]} {status}" for status in ("ok", "failed", "refused") if counts[status])
        heading = f"{self.name}: {done}{tally}; {checked} ran with values and checks"
        return "\n\n".join(filter(None, [heading, self._rows(), self._reasons(), self._verdict()]))

    __repr__ = summary

    def _rows(self) -> str:
        if not self.points:
            return ""
        shown = self.points
        if len(shown) > _MAX_ROWS_SHOWN:
            shown = sorted(shown, key=lambda point: point.task_us)[:_MAX_LINES_SHOWN]
        rows = [[*self.axes, "task us", "bound", ""]]
        for point in shown:
            times = [f"{point.task_us:,.2f}", point.result["bound"]] if point.status == "ok" else ["", ""]
            is_best = point.best and self._had_rivals
            remark = point.status if point.status != "ok" else "best" if is_best else ""
            rows.append([*(str(point.values[name]) for name in self.axes), *times, remark])
        rest = len(self.points) - len(shown)
        return table(rows, ">" * len(self.axes) + "><<") + f"\n  ... and {rest:,} slower or failed" * (rest > 0)

    @cached_property
    def _had_rivals(self) -> bool:
        """A sweep over sizes alone has nothing to choose between."""
        return len(self.winners) == 1 or any(point.status == "ok" and not point.best for point in self.points)

    def _reasons(self) -> str:
        failures = sorted((one for one in self.points if one.reason), key=lambda one: (one.status, one.nbytes))
        return _some([f"{point.label(self.axes)} {point.status}: {point.reason}" for point in failures])

    def _verdict(self) -> str:
        lines = []
        if self.best and len(self.winners) == 1:
            values = "values match" if self.best.result["verified"] else "no expected values to compare with"
            lines.append(
                f"Best: {self.best.label(self.axes) or self.name}  {self.best.task_us:,.2f} us  (no errors; {values})"
            )
        elif self.best and self._had_rivals:
            rows = [f"  {point.label(self.axes)}  {point.task_us:.2f} us" for point in self.winners]
            lines.append(f"Best at each of {len(rows)} problem sizes (no errors):\n{_some(rows)}")
        elif not self.best and not self.interrupted:
            lines.append("No point passed.")
        warned = [
            (point, one) for point in self.winners for one in point.result["findings"] if one["severity"] == "warning"
        ]
        if warned:
            lines.append(
                _some([f"{point.label(self.axes)} warning: {one['kind']}: {one['message']}" for point, one in warned])
            )
        worst, sizes = self.smallest_failure, {point.shapes for point in self.points if point.shapes}
        if worst and len(sizes) > 1 and (worst.checked or not self.ok):
            lines.append(f"Smallest failure: {worst.label(self.axes)}  ({' '.join(map(str, worst.shapes))})")
        return "\n".join(lines)


@contextmanager
def journal(folder: Path | None) -> Iterator[Callable[[Point], None]]:
    """Appends each point to a file as it ends, so that even a killed sweep keeps them.

    The file is begun only once some point has run, so that a mistyped command leaves the last one alone.
    """
    waiting: list[Point] = []
    write: Callable[[Point], None] | None = None

    def record(point: Point) -> None:
        nonlocal write
        waiting.append(point)
        if folder and not write and point.status != "refused":
            folder.mkdir(parents=True, exist_ok=True)
            write = _row_writer(stack.enter_context(_open_csv(folder / JOURNAL)))
        while write and waiting:
            write(waiting.pop(0))

    with ExitStack() as stack:
        yield record


def _open_csv(path: Path) -> TextIO:
    return path.open("w", buffering=1, encoding="utf-8", errors="backslashreplace", newline="")


def _row_writer(file: TextIO) -> Callable[[Point], None]:
    writer = csv.writer(file)

    def write(point: Point) -> None:
        row = point.to_row()
        if not file.tell():
            writer.writerow(map(as_text, row))
        writer.writerow(map(as_text, row.values()))

    return write


def _some(lines: list[str]) -> str:
    rest = len(lines) - _MAX_LINES_SHOWN
    return "\n".join(lines[:_MAX_LINES_SHOWN] + [f"... and {rest} more"] * (rest > 0))
