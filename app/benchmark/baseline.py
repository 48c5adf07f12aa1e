"""What is kept of a case, and the file that keeps it.

    cases:
      add:
        task_us: 7.912
        busy_us: {scalar: 1.811, mte2: 2.703, vector: 0.161, mte3: 0.901}
        lines:
          'add.py: core.add(c, a, b, count)': {pipe: vector, calls: 5.33, busy_us: 0.187}

A line is known by its text and not by its number, so that edits elsewhere in the source leave the file alone.
"""

from collections import Counter
from dataclasses import asdict, dataclass, field
from pathlib import Path

import yaml

from ascendsim.models import documents, files
from ascendsim.models.documents import within
from ascendsim.outcome import Outcome
from ascendsim.reports.sources import NOWHERE, short, site_locations, text_at
from ascendsim.sim.sites import Location

FORMAT_VERSION = 1
_HEADING = "# Simulated times, written by `ascendsim bench --update`. Those of pipes and lines are means over cores.\n"
_LEAST_SHARE = 0.005  # of the task time, for a line to be worth keeping
_ROOM = 20  # a baseline is this much longer than its suite


@dataclass(frozen=True)
class Line:
    pipe: str = ""
    calls: float = 0.0
    busy_us: float = 0.0
    wait_us: float = 0.0
    buffers: int = 0  # in the queue that it makes


@dataclass(frozen=True)
class Record:
    task_us: float = within(0, 10**12)
    bound: str = ""
    blocks: int = 0
    copy_hidden_percent: int = 0
    busy_us: dict[str, float] = field(default_factory=dict)
    findings: dict[str, int] = field(default_factory=dict)  # how many of each kind there are at each line
    lines: dict[str, Line] = field(default_factory=dict)


@dataclass(frozen=True)
class Measurement:
    """A record, and what only the present run can tell about its keys."""

    record: Record
    errors: list[str]
    places: dict[str, str]  # the file and number of each line
    messages: dict[str, str]  # of each finding


@dataclass(frozen=True)
class _BaselineFile:
    cases: dict[str, Record]


def read_baseline(path: Path) -> dict[str, Record]:
    if not path.exists():
        return {}
    return documents.build(_BaselineFile, documents.read_versioned(path, FORMAT_VERSION, _ROOM), str(path)).cases


def write_baseline(path: Path, records: dict[str, Record]) -> None:
    def brief(pairs: list[tuple[str, object]]) -> dict[str, object]:
        return {name: value for name, value in pairs if value or name == "task_us"}

    data = {
        "version": FORMAT_VERSION,
        "cases": {name: asdict(one, dict_factory=brief) for name, one in records.items()},
    }
    text = yaml.safe_dump(data, sort_keys=False, default_flow_style=None, allow_unicode=True, width=1000)
    files.write_text(path, _HEADING + text)


def measurement(outcome: Outcome) -> Measurement:
    totals = outcome.to_json()
    lines, places = _lines(outcome, totals["task_us"] * _LEAST_SHARE)
    findings = [
        (f"{one.severity} {one.kind} at {_key(one.locations[0] if one.locations else NOWHERE, result.sources)}", one)
        for result in outcome.results
        for one in result.findings
    ]
    record = Record(
        task_us=round(totals["task_us"], 3),
        bound=totals["bound"] or "",
        blocks=totals.get("block_dim", 0),
        copy_hidden_percent=round(100 * totals.get("copy_hidden", 0)),
        busy_us={pipe: round(busy_us, 3) for pipe, busy_us in totals["busy_us"].items()},
        findings=dict(Counter(key for key, _ in findings)),
        lines=lines,
    )
    errors = [str(one) for _, one in findings if one.severity == "error"] or [outcome.failure] * (not outcome.ok)
    return Measurement(record, errors, places, {key: str(one) for key, one in findings})


def _lines(outcome: Outcome, least_us: float) -> tuple[dict[str, Line], dict[str, str]]:
    """In the order of the source, summed over a program's launches."""
    sources = {file: text for result in outcome.results for file, text in result.sources.items()}
    found: dict[Location, Line] = {}
    buffers: dict[Location, int] = {}
    for result in outcome.results:
        for cost in result.line_costs:
            old = found.get(cost.location, Line())
            sums = old.calls + cost.calls, old.busy_us + cost.busy_us, old.wait_us + cost.wait_us
            found[cost.location] = Line(cost.pipe, *sums)
        locations = site_locations(result.run)
        for buffer in result.run.buffers:
            if buffer.turn is not None:
                buffers[locations[buffer.site]] = max(buffers.get(locations[buffer.site], 0), buffer.turn + 1)
    lines, places, seen = {}, {}, Counter[str]()
    for location in sorted(found.keys() | buffers.keys()):
        line, key = found.get(location, Line()), _key(location, sources)
        seen[key] += 1
        key += f" ({seen[key]})" if seen[key] > 1 else ""
        if line.busy_us + line.wait_us >= least_us or location in buffers:
            times = round(line.calls, 2), round(line.busy_us, 3), round(line.wait_us, 3)
            lines[key], places[key] = Line(line.pipe, *times, buffers.get(location, 0)), short(location)
    return lines, places


def _key(location: Location, sources: dict[str, list[str]]) -> str:
    return (
        f"{Path(location.file).name}: {' '.join(text_at(sources, location).split())[:90]}"
        if location.file
        else "no line"
    )
