"""Two runs side by side."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ascendsim.reports import changes, text
from ascendsim.result import Result

if TYPE_CHECKING:
    from ascendsim.reports.pictures.style import Picture


@dataclass(frozen=True, repr=False)
class Comparison:
    a: Result
    b: Result
    labels: Sequence[str]

    @cached_property
    def lines(self) -> list[changes.LineChange]:
        """The lines whose time changed, largest change first."""
        return changes.line_changes(self.a.line_costs, self.b.line_costs, self.a.sources, self.b.sources)

    def summary(self) -> str:
        a, b = self.a, self.b
        heads = [
            f"{letter}: {f'{label}: ' * (label != letter)}{text.title(one.run)}"
            + f" ({text.checks(one.run)})" * (not one.ok)
            for letter, label, one in zip("AB", self.labels, (a, b), strict=True)
        ]
        finished = a.run.completed and b.run.completed
        verdict = (
            changes.verdict(a.figures, b.figures) if finished else "A run did not finish; its times cover what ran"
        )
        parts = "\n".join(heads), verdict, changes.figures_text(a.figures, b.figures), changes.lines_text(self.lines)
        return "\n\n".join(parts)

    def to_json(self) -> dict[str, Any]:
        a, b = self.a, self.b
        return {
            "a": a.to_json(),
            "b": b.to_json(),
            "change": {
                "task_us": b.task_us - a.task_us,
                "busy_us": {pipe: b.busy_us[pipe] - a.busy_us[pipe] for pipe in a.busy_us},
            },
            "lines": [{"a": old and old._asdict(), "b": new and new._asdict()} for old, new in self.lines],
        }

    def plot(self, core: int | None = None, window_us: tuple[float, float] | None = None) -> "Picture":
        """The two timelines on one axis. By default each shows its core that ends last."""
        from ascendsim.reports.pictures.timeline import Side, side_by_side

        runs = [
            Side(label, one.run, one.figures, one.slices)
            for label, one in zip(self.labels, (self.a, self.b), strict=True)
        ]
        return side_by_side(runs, core, window_us)

    def _repr_html_(self) -> str:
        from ascendsim.reports.html.notebook import picture_with_text

        return picture_with_text(self.summary(), self.plot())

    def __repr__(self) -> str:
        return self.summary()


def compare(
    a: Result | str | os.PathLike[str], b: Result | str | os.PathLike[str], labels: Sequence[str] = ("A", "B")
) -> Comparison:
    """Each is a result, or a folder that one was saved in."""
    first, second = (one if isinstance(one, Result) else Result.load(one) for one in (a, b))
    return Comparison(first, second, labels)
