"""Judges one case against its baseline, and says what grew.

add: slower by 19.2% (31.20 to 37.19 us; the tolerance is 1%)
  add.py:21 makes 1 buffer, not 2: xs = core.queue(VECIN, buffers, tile * dtype.itemsize)
  the share of the copying that is hidden behind compute fell from 71% to 0%
  mte2 waits 12.31 us longer
  add.py:28 (mte2) waits 12.02 us longer: a = yield xs.alloc_tensor(dtype)
"""

from collections import Counter
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Literal

from ascendsim.benchmark.baseline import Line, Measurement, Record
from ascendsim.reports.text import counted

Status = Literal["ok", "faster", "slower", "new finding", "no baseline", "error", "unusable"]

_SHOWN = 3  # causes of each kind
_LEAST_SHARE = 0.1  # of the slowdown, for a cause to be named
_LEAST_HIDDEN_POINTS = 5


@dataclass(frozen=True)
class Verdict:
    name: str
    status: Status
    message: str = ""
    causes: list[str] = field(default_factory=list)
    task_us: float | None = None
    baseline_us: float | None = None

    @property
    def ok(self) -> bool:
        return self.status in ("ok", "faster")

    @property
    def change_percent(self) -> float | None:
        return 100 * (self.task_us / self.baseline_us - 1) if self.task_us is not None and self.baseline_us else None

    def __str__(self) -> str:
        details = [f"  {line}" for cause in self.causes for line in cause.splitlines()]
        return "\n".join([f"{self.name}: {self.message or self.status}", *details])


def judge(name: str, now: Measurement, old: Record | None, tolerance_percent: float) -> Verdict:
    new = now.record
    if now.errors:
        return Verdict(name, "error", "the kernel has an error", now.errors, None, old.task_us if old else None)
    if old is None:
        return Verdict(name, "no baseline", "has no baseline; run with --update, and commit the file", [], new.task_us)
    times, allowed_us = (new.task_us, old.task_us), old.task_us * tolerance_percent / 100
    findings = [now.messages[key] for key in Counter(new.findings) - Counter(old.findings)]
    percent = f" by {abs(new.task_us / old.task_us - 1):.1%}" if old.task_us else ""
    moved = f"{percent} ({old.task_us:,.2f} to {new.task_us:,.2f} us; the tolerance is {tolerance_percent:g}%)"
    if new.task_us > old.task_us + allowed_us:
        return Verdict(name, "slower", f"slower{moved}", _causes(now, old) + findings, *times)
    if findings:
        return Verdict(name, "new finding", f"has {counted(len(findings), 'new finding')}", findings, *times)
    if new.task_us < old.task_us - allowed_us:
        return Verdict(name, "faster", f"faster{moved}; run with --update to hold on to the gain", [], *times)
    return Verdict(name, "ok", "", [], *times)


def _causes(now: Measurement, old: Record) -> list[str]:
    new, before = now.record, _earlier_lines(now.record, old)
    least_us = (new.task_us - old.task_us) * _LEAST_SHARE

    def largest(growth: list[tuple[float, str, str]]) -> list[str]:
        ranked = sorted((one for one in growth if one[0] >= least_us), key=lambda one: -one[0])
        return [f"{subject} {us:,.2f} us longer{rest}" for us, subject, rest in ranked[:_SHOWN]]

    causes = [f"it runs {counted(new.blocks, 'block')}, not {old.blocks}"] * (new.blocks != old.blocks)
    causes += [
        f"{now.places[key]} makes {counted(line.buffers, 'buffer')}, not {before[key].buffers}{_text(key)}"
        for key, line in new.lines.items()
        if 0 < line.buffers < before[key].buffers
    ][:_SHOWN]
    if new.copy_hidden_percent <= old.copy_hidden_percent - _LEAST_HIDDEN_POINTS:
        fall = f"from {old.copy_hidden_percent}% to {new.copy_hidden_percent}%"
        causes.append(f"the share of the copying that is hidden behind compute fell {fall}")
    causes += [f"the bound is now {new.bound}, not {old.bound}"] * (new.bound != old.bound)

    pipes = [(us - old.busy_us.get(pipe, 0), f"{pipe} is busy", "") for pipe, us in new.busy_us.items()]
    pipes += [(_waiting_us(new, pipe) - _waiting_us(old, pipe), f"{pipe} waits", "") for pipe in new.busy_us]
    lines = []
    for key, line in new.lines.items():
        was, subject = before[key], f"{now.places[key]} ({line.pipe})"
        calls = f", in {line.calls:,g} calls where there were {was.calls:,g}" * (0 < was.calls != line.calls)
        lines.append((line.busy_us - was.busy_us, f"{subject} is busy", calls + _text(key)))
        lines.append((line.wait_us - was.wait_us, f"{subject} waits", calls + _text(key)))
    return causes + largest(pipes) + largest(lines) or [
        "no pipe or line grew on the mean core; the launch or one core did"
    ]


def _earlier_lines(new: Record, old: Record) -> dict[str, Line]:
    """For each line, its figures in the baseline. An edited line is paired with the most similar one that has gone."""
    gone = [key for key in old.lines if key not in new.lines]
    earlier = {}
    for key in new.lines:
        match = key if key in old.lines else next(iter(get_close_matches(key, gone, n=1, cutoff=0.75)), key)
        if match in gone:
            gone.remove(match)
        earlier[key] = old.lines.get(match, Line())
    return earlier


def _waiting_us(record: Record, pipe: str) -> float:
    return sum(line.wait_us for line in record.lines.values() if line.pipe == pipe)


def _text(key: str) -> str:
    _, colon, text = key.partition(": ")
    return colon + text
