"""Least squares over a few of a chip's numbers, in logarithms, so that every error is relative."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ascendsim.calibration.replay import Figures
from ascendsim.models.dtypes import Array

Values = dict[str, float]

# The relative error that counts as one unit. The profiler's busy times are less repeatable, and matter less.
_TOLERANCES = {"task_us": 0.02, "core_us": 0.05, "mte2_us": 0.1, "vector_us": 0.1, "scalar_us": 0.2, "mte3_us": 0.3}
_STEP = 0.05  # wide enough to step over the small jumps that a change in the order of events makes
_REACH = np.log(10)
_MAX_ROUNDS, _MAX_STEPS, _REWEIGHTINGS = 3, 3, 50
# Beyond this many units the loss grows only linearly, so that a kernel the model cannot follow does not bend the rest.
_OUTLIER = 2


class Observation(NamedTuple):
    measured: Figures
    predict: Callable[[Values], Figures]
    weight: float = 1


class Prior(NamedTuple):
    """What is believed before the fit. It holds a number that the measurements say nothing about."""

    value: float
    spread: float  # relative


class Problem:
    def __init__(
        self,
        observations: Sequence[Observation],
        priors: Mapping[str, Prior],
        tick: Callable[[], object] = lambda: None,
    ) -> None:
        self._observations, self._keys, self._tick = observations, list(priors), tick
        self._start, self._spreads = np.array(list(priors.values()), float).T
        self._slopes: dict[int, Array] = {}  # the latest of each observation
        self._known: dict[tuple[int, bytes], Array] = {}

    def solve(self) -> Values:
        point = np.zeros(len(self._keys))
        for _ in range(_MAX_ROUNDS):
            self._measure_slopes(point)
            point, before = self._descend(point, range(len(self._observations))), point
            if np.abs(point - before).max() < _STEP:
                break
        return self._values(point)

    def solve_without(self, left_out: Collection[int], solution: Values) -> Values:
        """The fit to the other observations, along the slopes that were found at `solution`."""
        kept = [at for at in range(len(self._observations)) if at not in left_out]
        point = np.log(np.array(list(solution.values())) / self._start)
        # The first step is taken whatever it gains, so that what only the left-out rows knew returns to its prior.
        return self._values(self._descend(point + self._step(point, kept), kept))

    def informed_keys(self) -> list[str]:
        """The numbers about which the measurements say more than the priors do."""
        self._measure_slopes(np.zeros(len(self._keys)))
        evidence = np.linalg.norm(np.vstack(list(self._slopes.values())), axis=0) * self._spreads
        return [key for key, amount in zip(self._keys, evidence, strict=True) if amount > 1]

    def _descend(self, point: Array, kept: Sequence[int]) -> Array:
        """Gauss-Newton steps along the latest slopes. A step costs one replay, and new slopes one for each number."""

        def loss(point: Array) -> float:
            errors, strain = np.concatenate([self._errors(at, point) for at in kept]), point / self._spreads
            return float(2 * _OUTLIER * np.hypot(_OUTLIER, errors).sum() + strain @ strain)

        for _ in range(_MAX_STEPS):
            step = self._step(point, kept)
            better = next((trial for trial in (point + step, point + step / 2) if loss(trial) < loss(point)), None)
            if better is None:
                break
            point = better
        return point

    def _step(self, point: Array, kept: Sequence[int]) -> Array:
        """The move that would minimise the loss if the slopes held, by reweighted least squares."""
        errors = np.concatenate([self._errors(at, point) for at in kept])
        slopes, pull = np.vstack([self._slopes[at] for at in kept]), self._spreads**-2
        step = np.zeros(point.size)
        for _ in range(_REWEIGHTINGS):
            weighted = slopes.T * _OUTLIER / np.hypot(_OUTLIER, errors + slopes @ step)
            step = -np.linalg.solve(weighted @ slopes + np.diag(pull), weighted @ errors + pull * point)
        within_reach: Array = np.clip(point + step, -_REACH, _REACH)
        return within_reach - point

    def _measure_slopes(self, point: Array) -> None:
        columns = []
        for step in _STEP * np.eye(point.size):
            changes = [
                self._errors(at, point + step) - self._errors(at, point) for at in range(len(self._observations))
            ]
            columns.append(changes)
            self._tick()
        self._slopes = {at: np.array(changes).T / _STEP for at, changes in enumerate(zip(*columns, strict=True))}

    def _values(self, point: Array) -> Values:
        values = self._start * np.exp(point)
        return {key: float(f"{value:.4g}") for key, value in zip(self._keys, values, strict=True)}

    def _errors(self, at: int, point: Array) -> Array:
        key = at, point.tobytes()
        if key not in self._known:
            measured, predict, weight = self._observations[at]
            predicted = predict(self._values(point))
            ratios = [predicted[name] / us if predicted[name] > 0 else 1 for name, us in measured.items()]
            self._known[key] = weight * np.log(ratios) / [_TOLERANCES[name] for name in measured]
        return self._known[key]
