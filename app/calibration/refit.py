"""Fit the shipped chips to the published measurements: `python -m ascendsim.calibration.refit`."""

import argparse
import functools
import itertools
import math
from collections.abc import Callable
from statistics import mean
from typing import Any

import yaml
from tqdm import tqdm

from ascendsim.calibration.fitting import Observation, Prior, Problem, Values
from ascendsim.calibration.published import STEPS, Estimator, Measurement, measurements
from ascendsim.calibration.replay import Figures, error_percent
from ascendsim.models.chip import Chip, load_chip, shipped_chips
from ascendsim.models.files import write_text

_BASE = "910b1"
_MICRO, _GUESS = 0.2, 0.6  # how far a start is trusted: one from a microbenchmark or a data sheet, and a guess
_STRESS_WEIGHT = 0.3
_shipped = functools.cache(load_chip)

# Every number that is marked as fitted. All chips share it, unless its key starts with a chip's name.
PRIORS = {
    "gm.bandwidth_gbps": Prior(1530, _MICRO),
    "910b4:gm.bandwidth_gbps": Prior(800, _MICRO),
    "gm.latency_ns": Prior(250, _GUESS),
    "gm.load_slowdown": Prior(1.4, _MICRO),
    "gm.turnaround": Prior(0.9, _MICRO),
    "gm.same_line_read_ns": Prior(40, _GUESS),
    "gm.same_line_write_ns": Prior(40, _GUESS),
    "l2.bandwidth_gbps": Prior(5200, _MICRO),
    "l2.latency_ns": Prior(107, _MICRO),
    "l2.write_latency_ns": Prior(76, _MICRO),
    "dma.write_bytes_per_cycle": Prior(87, _MICRO),
    "dma.requests_in_flight": Prior(64, _MICRO),
    "dma.misaligned_requests": Prior(4, _MICRO),
    "vector.restart_cycles": Prior(10, _GUESS),
    "scalar.flag_hop_cycles": Prior(2, _GUESS),
    "scalar.call_cycles.queue": Prior(10, _GUESS),
    "scalar.call_cycles.call": Prior(9, _MICRO),
    "scalar.call_cycles.padded_copy": Prior(18, _MICRO),  # twice a plain copy, for twice the fields
    "scalar.call_cycles.ub_read": Prior(10, _GUESS),
    "scalar.call_cycles.ub_write": Prior(10, _GUESS),
    "launch.block_start_cycles": Prior(700, _GUESS),
    "launch.cold_start_cycles": Prior(1500, _GUESS),
    "launch.first_launch_us": Prior(5, _GUESS),
}


def owner(key: str) -> tuple[str, str]:
    """The chip whose file holds a number, and its key there."""
    chip, _, own_key = key.rpartition(":")
    return chip or _BASE, own_key


@functools.lru_cache(maxsize=8)
def _chip(name: str, values: tuple[tuple[str, float], ...]) -> Chip:
    settings = {owner(key)[1]: value for key, value in values if owner(key)[0] in (_BASE, name)}
    return load_chip(_shipped(name), settings)


def with_number(text: str, key: str, value: float) -> str:
    """A chip file with one number replaced, and its comments as they were."""
    node: Any = yaml.compose(text, yaml.BaseLoader)
    for part in key.split("."):
        node = next(item for name, item in node.value if name.value == part)
    start, end = node.start_mark.index, text.index("#", node.end_mark.index)
    return text[:start] + f"{value:g} ".ljust(end - start) + text[end:]


class Published:
    """The published measurements as a problem to fit."""

    def __init__(self, tick: Callable[[], object]) -> None:
        self._estimator = Estimator()
        # A repeat measures a kernel again, so it would only count that kernel twice.
        rows = {row.id: row for row in measurements() if row.use != "repeat"}
        observed = [(row.family, self._of_row(row)) for row in rows.values()]
        observed += [
            (rows[before].family, self._of_step(rows[before], rows[after]))
            for _, before, after in STEPS
            if before in rows and rows[before].use == "fit"
        ]
        self._families = [family for family, _ in observed]
        self.problem = Problem([observation for _, observation in observed], PRIORS, tick)

    def left_out_errors(self, solution: Values) -> dict[str, list[float]]:
        """Each family's errors in task time, after a fit to the other families."""
        errors: dict[str, list[float]] = {"fit and repeat": [], "stress": []}
        for family, rows in itertools.groupby(measurements(), lambda row: row.family):
            own = [at for at, name in enumerate(self._families) if name == family]
            values = self.problem.solve_without(own, solution) if own else solution
            for row in rows:
                error = abs(error_percent(self._predict(row, values)["task_us"], row.measured["task_us"]))
                for group in (row.kind, row.group):
                    errors.setdefault(group, []).append(error)
        return errors

    def _predict(self, row: Measurement, values: Values) -> Figures:
        return self._estimator.predict(row, _chip(row.chip, tuple(values.items())))

    def _of_row(self, row: Measurement) -> Observation:
        weight = _STRESS_WEIGHT if row.use == "stress" else 1
        return Observation(row.measured, functools.partial(self._predict, row), weight)

    def _of_step(self, before: Measurement, after: Measurement) -> Observation:
        """An optimisation's speed-up. The smaller it is, the more closely it must be met to have the right sign."""

        def predict(values: Values) -> Figures:
            return {"task_us": self._predict(before, values)["task_us"] / self._predict(after, values)["task_us"]}

        speedup = before.measured["task_us"] / after.measured["task_us"]
        return Observation({"task_us": speedup}, predict, min(0.08 / abs(math.log(speedup)), 4))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help="put the values into the chip files")
    parser.add_argument("--leave-out", action="store_true", help="also predict each family from a fit to the others")
    args = parser.parse_args()
    with tqdm(desc="fitting", unit="trial", leave=False, disable=None) as bar:
        published = Published(bar.update)
        solution = published.problem.solve()
    print(f"{'':36}{'start':>9}{'shipped':>9}{'fitted':>9}")
    for key, value in solution.items():
        chip, own_key = owner(key)
        print(f"{key:36}{PRIORS[key].value:9g}{_shipped(chip).numbers()[own_key]:9g}{value:9g}", flush=True)
        if args.write:
            path = shipped_chips()[chip]
            write_text(path, with_number(path.read_text("utf-8"), own_key, value))
    if args.leave_out:
        print(f"\n{'left out, error in task time':36}{'rows':>9}{'mean %':>9}{'worst %':>9}")
        for group, errors in published.left_out_errors(solution).items():
            print(f"{group:36}{len(errors):9}{mean(errors):9.1f}{max(errors):9.1f}")


if __name__ == "__main__":
    main()
