"""Runs a sweep: times every point, then checks the fastest until one passes."""

import os
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Literal

from ascendsim.models.errors import InputError, suggest
from ascendsim.models.timing.engine import Cache
from ascendsim.parallel import Workers
from ascendsim.sim.launch import Options
from ascendsim.sweeps import grid
from ascendsim.sweeps.point import Point, Setup, measure
from ascendsim.sweeps.results import Sweep, journal
from ascendsim.targets import Source, Target

_CHECKS = ("all", "winners", "best")


def sweep(
    target: Source | Target,
    params: Mapping[str, Any] | None = None,
    *,
    block_dim: Any = None,
    hw: Any = "910b2",
    settings: Mapping[str, Any] | None = None,
    cache: Cache = "cold",
    auto_sync: bool | None = None,
    check: Literal["all", "winners", "best"] = "winners",
    out: str | os.PathLike[str] | None = None,
    executor: Executor | None = None,
    jobs: int | None = None,
    progress: bool = True,
    patience_s: float = Options.patience_s,
    max_instructions: int = Options.max_instructions,
) -> Sweep:
    """Run `target` at every combination of `params`, `block_dim`, `hw` and chip `settings`: one value or several each.

    `check` says which points run with values and checks: all, the winner at each problem size, or only the best of
    all. A winner that fails gives way to the next. After Ctrl-C, the finished points are returned.
    """
    if check not in _CHECKS:
        raise InputError(f"check cannot be '{check}'; {suggest(str(check), _CHECKS)}")
    target = target if isinstance(target, Target) else Target(target)
    if executor is not None:  # its workers have another current folder
        target = replace(target, base=target.base.absolute())
    shared = {"cache": cache, "auto_sync": auto_sync, "patience_s": patience_s, "max_instructions": max_instructions}
    setups = grid.setups(params or {}, block_dim, hw, settings or {}, **shared)
    folder = None if out is None else Path(out)
    with journal(folder) as record:
        search = _Search(target, setups, Workers(executor, jobs, progress), record)
        try:
            search.run(check)
        except KeyboardInterrupt:
            return Sweep(str(target), search.finished(), len(setups), interrupted=True)
        found = Sweep(str(target), search.finished(), len(setups))
        if folder:
            found.save(folder)
    return found


class _Search:
    def __init__(self, target: Target, setups: list[Setup], workers: Workers, record: Callable[[Point], None]) -> None:
        self._target, self._setups, self._workers, self._record = target, setups, workers, record
        self._points: dict[int, Point] = {}

    def run(self, check: str) -> None:
        self._measure("sweeping", range(len(self._setups)), check == "all")
        rivals = defaultdict(list)
        for at in sorted(self._points, key=lambda at: (self._points[at].task_us, at)):
            rivals[None if check == "best" else self._points[at].shapes].append(at)
        self._find_winners(list(rivals.values()))
        if all(point.status == "refused" for point in self._points.values()):
            raise InputError(self._points[0].reason)

    def finished(self) -> list[Point]:
        return [self._points[at] for at in sorted(self._points)]

    def _find_winners(self, races: list[list[int]]) -> None:
        """Each race lists its points, fastest first. The batch doubles, to keep the workers busy if many fail."""
        points, batch = self._points, 1
        while True:
            races = [[at for at in race if points[at].status == "ok"] for race in races]
            undecided = [race for race in races if race and not points[race[0]].checked]
            if not undecided:
                break
            self._measure("checking", [at for race in undecided for at in race[:batch] if not points[at].checked], True)
            batch *= 2
        for race in filter(None, races):
            points[race[0]] = replace(points[race[0]], best=True)

    def _measure(self, label: str, positions: Sequence[int], check: bool) -> None:
        def deliver(number: int, point: Point) -> None:
            self._points[positions[number]] = point
            self._record(point)

        self._workers.run(label, [partial(measure, self._target, self._setups[at], check) for at in positions], deliver)
