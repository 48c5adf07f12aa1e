"""Runs a suite, and compares it with its baseline or rewrites that."""

import os
from collections.abc import Sequence
from concurrent.futures import Executor
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path

from ascendsim.benchmark.baseline import Measurement, Record, measurement, read_baseline, write_baseline
from ascendsim.benchmark.report import BenchReport
from ascendsim.benchmark.suite import Case, Suite, read_suite
from ascendsim.benchmark.verdict import Verdict, judge
from ascendsim.models.errors import InputError, suggest
from ascendsim.parallel import Workers


def bench(
    suite: str | os.PathLike[str],
    *,
    update: bool = False,
    cases: Sequence[str] = (),
    tolerance_percent: float | None = None,
    executor: Executor | None = None,
    jobs: int | None = None,
    progress: bool = True,
) -> BenchReport:
    """Run the suite's cases, or those that match a pattern in `cases`. The report's `ok` is the gate.

    `update` rewrites the baseline, unless a case has an error. `tolerance_percent` replaces that of every case.
    """
    found = read_suite(Path(suite))
    names = _chosen(found, [cases] if isinstance(cases, str) else cases)
    try:
        baseline = read_baseline(found.baseline_path)
    except InputError as error:
        if not update or cases:
            raise InputError(f"{error}\n--update on the whole suite writes the baseline anew") from None
        baseline = {}

    measured: dict[int, Measurement | str] = {}
    folder = found.path.parent.absolute() if executor else found.path.parent
    tasks = [partial(_measure, found.cases[name], folder) for name in names]
    Workers(executor, jobs, progress).run("benchmarking", tasks, measured.__setitem__)

    verdicts, records = [], dict[str, Record]()
    for at, name in enumerate(names):
        now = measured[at]
        if isinstance(now, str):
            verdicts.append(Verdict(name, "unusable", "cannot be run", [f"{found.places[name]}: {now}"]))
            continue
        tolerance = found.cases[name].tolerance_percent if tolerance_percent is None else tolerance_percent
        verdicts.append(judge(name, now, baseline.get(name), tolerance))
        records[name] = now.record
    updated = update and not any(verdict.status in ("error", "unusable") for verdict in verdicts)
    if updated:
        records = baseline | records
        write_baseline(found.baseline_path, {name: records[name] for name in found.cases if name in records})
    dropped = [name for name in baseline if name not in found.cases]
    return BenchReport(found.path, found.baseline_path, verdicts, dropped, update, updated)


def _chosen(suite: Suite, patterns: Sequence[str]) -> list[str]:
    chosen: set[str] = set()
    for pattern in patterns or ["*"]:
        matching = {name for name in suite.cases if name == pattern or fnmatchcase(name, pattern)}
        if not matching:
            raise InputError(f"{suite.path}: no case matches '{pattern}'; {suggest(pattern, suite.cases)}")
        chosen |= matching
    return [name for name in suite.cases if name in chosen]


def _measure(case: Case, folder: Path) -> Measurement | str:
    """The measurement, or why there is none."""
    try:
        target, options = case.runnable(folder)
        outcome = target.run(case.params, options)
    except InputError as error:
        return str(error)
    return measurement(outcome) if outcome.results or not outcome.ok else f"{target} launches no kernel"
