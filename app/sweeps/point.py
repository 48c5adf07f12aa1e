"""One point of a sweep: how it is run, and the little that is kept of it."""

import math
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from ascendsim.models.errors import InputError
from ascendsim.models.pipes import PIPE_LABELS, PIPES
from ascendsim.outcome import Shape
from ascendsim.sim.launch import Options
from ascendsim.targets import Target

_BUSY_COLUMNS = {f"{PIPE_LABELS[pipe]}_us": PIPE_LABELS[pipe] for pipe in PIPES}
_FIGURES = ("task_us", "core_us", "busy_us", "bound", "verified")
_NO_RESULT: dict[str, Any] = {"ok": False, **dict.fromkeys(_FIGURES), "findings": []}
# A parameter with one of these names gets the column `p.NAME`.
RESERVED = {"status", "reason", "checked", "best", *_NO_RESULT, *_BUSY_COLUMNS}


@dataclass(frozen=True)
class Setup:
    """A point before it is run."""

    values: dict[str, Any]  # its place on every axis
    params: dict[str, Any]
    options: Options


@dataclass(frozen=True)
class Point:
    values: dict[str, Any]
    status: Literal["ok", "failed", "refused"]  # failed: a finding is an error; refused: it could not be launched
    reason: str = ""
    checked: bool = False  # whether it ran with values and checks
    best: bool = False  # the fastest at its problem size that passed them
    shapes: tuple[Shape, ...] = ()
    result: dict[str, Any] = field(default_factory=lambda: dict(_NO_RESULT), repr=False)  # as `run --json` prints it

    @property
    def task_us(self) -> float:
        """Infinite unless the point is fine, since a run that stopped early would look fast."""
        return float(self.result["task_us"]) if self.status == "ok" else math.inf

    @property
    def nbytes(self) -> int:
        return sum(shape.nbytes for shape in self.shapes)

    def label(self, names: list[str]) -> str:
        return " ".join(f"{name}={self.values[name]}" for name in names)

    def to_json(self) -> dict[str, Any]:
        values = {name: _simple(value) for name, value in self.values.items()}
        verdict = {"status": self.status, "reason": self.reason, "checked": self.checked, "best": self.best}
        return values | verdict | self.result | values

    def to_row(self) -> dict[str, Any]:
        """Flat, for a table. A point that failed has no times, so that no sorting can make it the winner."""
        times = self.result if self.status == "ok" else {}
        return {
            **{name: _simple(value) for name, value in self.values.items()},
            "status": self.status,
            "ok": self.status == "ok",
            **{name: times.get(name) for name in ("task_us", "core_us", "bound")},
            **{column: times["busy_us"][pipe] if times else None for column, pipe in _BUSY_COLUMNS.items()},
            "checked": self.checked,
            "verified": self.result["verified"],
            "best": self.best,
            "reason": self.reason,
        }


def measure(target: Target, setup: Setup, check: bool) -> Point:
    try:
        outcome = target.run(setup.params, replace(setup.options, timing_only=not check))
    except InputError as error:
        return Point(setup.values, "refused", str(error))
    except Exception as error:  # from a launch function that rejects the point, or for want of memory
        return Point(setup.values, "refused", f"{type(error).__name__}: {error}")
    status: Literal["ok", "failed"] = "ok" if outcome.ok else "failed"
    return Point(setup.values, status, outcome.failure, check, shapes=outcome.shapes, result=outcome.to_json())


def _simple(value: Any) -> Any:
    if value is None or isinstance(value, int | str) or (isinstance(value, float) and math.isfinite(value)):
        return value
    return getattr(value, "__name__", str(value))
