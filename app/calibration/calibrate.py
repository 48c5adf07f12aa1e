"""Fit a chip to a user's own profiles, and write it as a chip file."""

import functools
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import yaml
from tqdm.auto import tqdm

from ascendsim.benchmark.suite import MAX_CASES, Case
from ascendsim.calibration.fitting import Observation, Prior, Problem, Values
from ascendsim.calibration.profiles import Profile, read_profile
from ascendsim.calibration.refit import PRIORS, owner
from ascendsim.calibration.replay import Figures, error_percent, record, replay
from ascendsim.models import documents
from ascendsim.models.chip import Chip, load_chip
from ascendsim.models.errors import InputError, suggest
from ascendsim.models.timing.engine import Cache
from ascendsim.reports.text import table
from ascendsim.sim.launch import Options
from ascendsim.sim.run import Run
from ascendsim.targets import Target

FORMAT_VERSION = 1
HEADING = "# Written by `ascendsim calibrate`.\n"
_SPREAD = 0.3  # how far a user's card is expected to be from the chip that it starts from


class Profiled(NamedTuple):
    """A launch, and where its profile is."""

    name: str
    target: Target
    params: Mapping[str, Any]
    options: Options
    profile: Path
    op_name: str | None = None
    cache: Cache | None = None  # None takes it from the kind of profile


@dataclass(frozen=True, kw_only=True)
class _Case(Case):
    profile: str
    op_name: str | None = None


@dataclass(frozen=True)
class _CasesFile:
    cases: dict[str, _Case]


def read_cases(path: Path) -> list[Profiled]:
    data = documents.read_versioned(path, FORMAT_VERSION)
    if "cases" not in data:
        raise InputError(f"{path}: has no 'cases'; to calibrate on a single launch, give its --profile")
    cases = documents.build(_CasesFile, data, str(path)).cases
    if not 1 <= len(cases) <= MAX_CASES:
        raise InputError(f"{path}: must have from 1 to {MAX_CASES:,} cases, not {len(cases):,}")
    found = []
    for name, case in cases.items():
        given = data["cases"][name]
        for key in given:
            if key in ("hw", "set", "tolerance_percent", "timing_only"):
                raise InputError(f"{key.place}: a profiled case takes no '{key}'; --hw and --set choose the chip")
        target, options = case.runnable(path.parent)
        cache = case.cache if "cache" in given else None
        found.append(Profiled(name, target, case.params, options, path.parent / case.profile, case.op_name, cache))
    return found


class Fitted(NamedTuple):
    name: str
    cache: Cache
    measured: Figures
    before: Figures
    after: Figures


@dataclass(frozen=True)
class Calibration:
    start: Chip  # at the profiles' clock
    values: Values
    cases: list[Fitted]

    def chip_file(self, hw: str, settings: Mapping[str, str], folder: Path) -> str:
        """The text of a file in `folder` that extends `hw`."""
        parent = os.path.relpath(hw, folder) if Path(hw).is_file() else hw
        numbers = {key: (value, "given") for key, value in settings.items()}
        numbers.setdefault("clock_mhz", (f"{self.start.clock_mhz:g}", "as profiled"))
        numbers |= {key: (f"{value:g}", f"fitted; was {self._was(key):g}") for key, value in self.values.items()}
        lines, opened = [HEADING + yaml.safe_dump({"extends": parent}, allow_unicode=True).rstrip()], set()
        for key in sorted(numbers.keys() - {"name"}, key=lambda key: ("." in key, key)):
            *sections, last = key.split(".")
            for depth, section in enumerate(sections):
                if (path := tuple(sections[: depth + 1])) not in opened:
                    opened.add(path)
                    lines.append(f"{'  ' * depth}{section}:")
            value, note = numbers[key]
            lines.append(f"{'  ' * len(sections) + f'{last}: {value}':31} # {note}")
        return "\n".join(lines) + "\n"

    def to_json(self) -> dict[str, Any]:
        values = {key: {"before": self._was(key), "after": value} for key, value in self.values.items()}
        return {"clock_mhz": self.start.clock_mhz, "values": values, "cases": [case._asdict() for case in self.cases]}

    def summary(self) -> str:
        times = [("case", "cache", "measured us", "error before", "error after")]
        for case in self.cases:
            us = case.measured["task_us"]
            before, after = (f"{error_percent(one['task_us'], us):+.1f}%" for one in (case.before, case.after))
            times.append((case.name, case.cache, f"{us:,.2f}", before, after))
        values = [(key, f"{self._was(key):g}", f"{value:g}") for key, value in self.values.items()]
        note = "These are the errors on the fitted launches. Check the chip on a launch that is not among them."
        return "\n\n".join([table(times, "<<>>>"), table([("number", "before", "after"), *values], "<>>"), note])

    def _was(self, key: str) -> Any:
        return self.start.numbers()[key]


def calibrate(cases: Sequence[Profiled], chip: Chip, keys: Sequence[str] = (), held: Sequence[str] = ()) -> Calibration:
    """Fit `keys`; by default, those fitted numbers that the profiles say something about and that are not `held`."""
    numbers = chip.numbers()
    for key in keys:
        if key not in numbers:
            raise InputError(f"--fit {key}: a chip has no such number; {suggest(key, numbers)}")
        if type(numbers[key]) is not float or numbers[key] <= 0 or key == "clock_mhz":
            raise InputError(f"--fit {key}: only a time, a rate or a cost can be fitted, and it must start above 0")
    profiles = [read_profile(case.profile, chip.vector_cores, case.op_name) for case in cases]
    clocks = sorted({profile.clock_mhz for profile in profiles if profile.clock_mhz})
    if clocks and "clock_mhz" not in held:
        if len(clocks) > 1:
            raise InputError(f"the profiles ran at {clocks[0]:g} and {clocks[-1]:g} MHz; calibrate on one clock")
        chip = load_chip(chip, {"clock_mhz": clocks[0]})
    runs = [_record(case, profile, chip) for case, profile in zip(cases, profiles, strict=True)]

    def predict(run: Run, values: Values) -> Figures:
        return replay(run, load_chip(chip, values))

    def problem(keys: Sequence[str]) -> Problem:
        return Problem(observations, {key: Prior(numbers[key], _SPREAD) for key in keys}, bar.update)

    pairs = list(zip(profiles, runs, strict=True))
    observations = [Observation(profile.measured, functools.partial(predict, run)) for profile, run in pairs]
    with tqdm(desc="fitting", unit="trial", leave=False, disable=None) as bar:
        if not keys:
            usual = dict.fromkeys(owner(key)[1] for key in PRIORS)
            keys = problem([key for key in usual if key not in held and numbers[key]]).informed_keys()
        if not keys:
            raise InputError("these launches depend too little on any of the fitted numbers; name one with --fit")
        values = problem(keys).solve()
    fitted = [
        Fitted(case.name, run.cache, profile.measured, predict(run, {}), predict(run, values))
        for case, (profile, run) in zip(cases, pairs, strict=True)
    ]
    return Calibration(chip, values, fitted)


def _record(case: Profiled, profile: Profile, chip: Chip) -> Run:
    with case.target.launched(case.params, chip) as launch:
        run = record(launch, replace(case.options, chip=chip, cache=case.cache or profile.cache))
    if profile.block_dim not in (None, run.block_dim):
        raise InputError(
            f"{case.profile}: was measured with {profile.block_dim} blocks, but {case.name} launches {run.block_dim}; "
            "give the parameters and the block count that were profiled"
        )
    return run
