"""The published measurements that ship with the package, and the model's predictions of them."""

import csv
import functools
import importlib
from dataclasses import dataclass, replace
from importlib import resources
from typing import Any

from ascendsim.calibration.replay import FIGURES, Figures, figures, record, replay
from ascendsim.models.chip import Chip
from ascendsim.models.documents import Text, plain
from ascendsim.sim.launch import Launch, Options
from ascendsim.sim.run import Run

_KERNELS = "ascendsim.kernels.silicon"

# The optimisations that the sources describe: what changed, the row before and the row after.
STEPS = (
    ("vector for scalar code", "add_flat_48c.c0", "add_flat_48c.c1"),
    ("48 cores for 1", "add_flat_48c.c1", "add_flat_48c.c2"),
    ("tiles 4 times as large", "add_flat_48c.c2", "add_flat_48c.c3"),
    ("two buffers", "add_flat_48c.c3", "add_flat_48c.c4"),
    ("inputs past L2", "add_flat_48c.c4", "add_flat_48c.c5"),
    ("skewed banks", "add_flat_48c.c5", "add_flat_48c.c6"),
    ("8 cores for 1", "add_queue_910b4.c1_t2048", "add_queue_910b4.c8_t2048"),
    ("tiles 10 times as large", "add_queue_910b4.c8_t2048_again", "add_queue_910b4.c8_t20480"),
    ("64 bursts in a copy", "copy_gm_ub.s1", "copy_gm_ub.s2"),
    ("bursts 16 times as long", "copy_gm_ub.s2", "copy_gm_ub.s3"),
    ("aligned rows", "copy_gm_ub.s4", "copy_gm_ub.s3"),
    ("re-reading from L2", "copy_gm_ub.s5", "copy_gm_ub.s6"),
    ("cores on different lines", "copy_gm_ub.s7", "copy_gm_ub.s8"),
)


@dataclass(frozen=True)
class Measurement:
    id: str
    use: str  # fit; repeat, a second measurement of such a kernel; or stress, bound by scalar code or shared lines
    chip: str
    cache: Any
    kernel: str
    parameters: dict[str, Any]
    length: str  # the parameter that sets the kernel's length, if it is long
    short_lengths: tuple[int, ...]
    measured: Figures
    source: dict[str, str]

    @property
    def family(self) -> str:
        return self.id.partition(".")[0]

    @property
    def kind(self) -> str:
        return "stress" if self.use == "stress" else "fit and repeat"

    @property
    def group(self) -> str:
        return f"{self.family} (stress)" if self.use == "stress" else self.family

    def launch(self, **changes: Any) -> Launch:
        launch: Launch = importlib.import_module(f"{_KERNELS}.{self.kernel}").launch(**self.parameters | changes)
        return launch

    def predict(self, chip: Chip) -> Figures:
        return figures(record(self.launch(), Options(chip, cache=self.cache)))


@functools.cache
def measurements() -> tuple[Measurement, ...]:
    with (resources.files(_KERNELS) / "measurements.csv").open(encoding="utf-8") as file:
        return tuple(map(_measurement, csv.DictReader(file)))


def _measurement(row: dict[str, str]) -> Measurement:
    parameters = {name: plain(Text(text)) for name, text in (pair.split("=") for pair in row["parameters"].split())}
    length, _, short_lengths = row["quick"].partition("=")
    return Measurement(
        **{name: row[name] for name in ("id", "use", "chip", "cache", "kernel")},
        parameters=parameters,
        length=length,
        short_lengths=tuple(map(int, short_lengths.split("/"))) if length else (),
        measured={name: float(row[name]) for name in FIGURES if row[name]},
        source={name: row[name] for name in ("repository", "commit", "path", "kernel_commit", "kernel_path")},
    )


class Estimator:
    """Predicts at a fraction of the cost, and records each kernel only once.

    A long kernel is run at two short lengths, with L2 shrunk in proportion, and the line through them is extended.
    """

    def __init__(self) -> None:
        self._runs: dict[str, tuple[Run, int]] = {}
        self._latest: dict[str, tuple[Chip, Figures]] = {}  # sizes of one kernel share their short runs

    def predict(self, row: Measurement, chip: Chip) -> Figures:
        if not row.length:
            return self._time(row, chip, {}, 1)
        full, (low, high) = row.parameters[row.length], row.short_lengths
        first, second = (self._time(row, chip, {row.length: length}, length / full) for length in (low, high))
        return {name: first[name] + (second[name] - first[name]) * (full - low) / (high - low) for name in first}

    def _time(self, row: Measurement, chip: Chip, changes: dict[str, int], share: float) -> Figures:
        if changes and "short_by" in row.parameters:
            changes = {**changes, "short_by": 0, "sharing": 1}
        key = repr((row.kernel, row.cache, sorted((row.parameters | changes).items())))
        if key not in self._runs:
            launch = row.launch(**changes)
            nbytes = sum(getattr(argument, "nbytes", 0) for argument in launch.arguments)
            self._runs[key] = record(launch, Options(chip, cache=row.cache)), nbytes
        run, nbytes = self._runs[key]
        if nbytes > chip.l2.usable_mib * share * 2**20:
            chip = replace(chip, l2=replace(chip.l2, usable_mib=chip.l2.usable_mib * share))
        if key not in self._latest or self._latest[key][0] != chip:
            self._latest[key] = chip, replay(run, chip)
        return self._latest[key][1]
