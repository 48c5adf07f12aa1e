"""The HTML report: one file that needs no network. The page draws the timeline itself, from packed columns."""

import base64
import io
import zlib
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import jinja2
import numpy as np
from matplotlib.image import imsave
from plotly.offline import get_plotlyjs

from ascendsim.models.dtypes import Array
from ascendsim.models.pipes import PIPE_LABELS, Pipe
from ascendsim.models.tensors import Buffer
from ascendsim.reports import diagnosis, text
from ascendsim.reports import slices as drawn
from ascendsim.reports.critical_path import CriticalPath, critical_path
from ascendsim.reports.lanes import matching_sets
from ascendsim.reports.lines import LineCost
from ascendsim.reports.roofline import roofline
from ascendsim.reports.sources import Sources, short, site_locations, text_at
from ascendsim.reports.summary import Summary, cores_used, share
from ascendsim.sim.run import Run
from ascendsim.sim.sites import Location

if TYPE_CHECKING:
    from ascendsim.reports.advice.ideas import Advice

_OVERVIEW_STEPS = 1100
_BANDWIDTH_STEPS = (600, 60_000)
_CONTEXT_LINES = 5
_MAX_BUFFERS_OF_A_LINE = 64


def write_page(
    path: Path,
    run: Run,
    summary: Summary,
    sources: Sources,
    costs: Sequence[LineCost],
    slices: drawn.Slices,
    advice: Sequence["Advice"] | None,
) -> None:
    """`advice` is None if none was sought."""
    files = {file: number for number, file in enumerate(sources)}

    def anchor(location: Location) -> str:
        return f"line-{files.get(location.file, '')}-{location.line}"

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {
        "anchor": anchor,
        "short": short,
        "size": text.size,
        "source": lambda location: text_at(sources, location),
        "us": "{:,.2f}".format,
        "percent": lambda part, digits=0: f"{part:.{digits}%}",
    }
    path_found = critical_path(run) if run.completed else None
    page = environment.get_template("page.html").render(
        run=run,
        summary=summary,
        text=text,
        share=share,
        causes=diagnosis.main_causes(path_found) if path_found else [],
        advice=None if advice is None else diagnosis.sorted_out(advice, summary),
        listings=_listings(run, sources, costs, path_found),
        ub_map=_ub_map(run),
        looks=drawn.LOOKS,
        used_looks=np.unique(slices.look).tolist(),
        activities=drawn.ACTIVITIES,
        overview=_png(drawn.activity_image(run, slices, _OVERVIEW_STEPS)),
        data=_timeline_data(run, slices, sources, anchor) | {"roofline": roofline(run, summary)},
        plotly=get_plotlyjs(),
    )
    path.write_text(page, encoding="utf-8", errors="backslashreplace")


def _packed(column: Array, dtype: str) -> str:
    return base64.b64encode(zlib.compress(column.astype(dtype).tobytes(), 1)).decode()


def _png(image: Array) -> str:
    file = io.BytesIO()
    imsave(file, image, format="png")
    return base64.b64encode(file.getvalue()).decode()


def _timeline_data(run: Run, slices: drawn.Slices, sources: Sources, anchor: Any) -> dict[str, Any]:
    """Slices that differ only in time share one entry of `kinds`, which holds what their hover text says."""
    trace, locations = run.trace, site_locations(run)
    # Row -1, for a slice that is no instruction or a wait that has no set, finds the extra entry at the end.
    op, site, end = np.append(trace.op, [len(trace.ops)]), np.append(trace.site, [0]), np.append(trace.end, np.nan)
    sets = np.append(matching_sets(run), -1)[slices.row]
    shape = len(trace.ops) + 1, len(locations), len(locations), len(drawn.LOOKS)
    keys = np.ravel_multi_index((op[slices.row], site[slices.row], site[sets], slices.look), shape)
    keys, kinds = np.unique(keys, return_inverse=True)

    def describe(op: int, site: int, set_site: int, look: int) -> dict[str, Any]:
        if op == len(trace.ops):
            return {"look": look, "name": drawn.LOOKS[look].label.capitalize(), "details": []}
        one, details = trace.ops[op], []
        if one.nbytes:
            details.append(text.size(one.nbytes) + f", UB buffer at {one.buffer_address}" * (one.buffer_address >= 0))
        if one.conflict_cycles:
            details.append(f"{one.conflict_cycles:,.0f} cycles of bank conflicts")
        if one.flag:
            details.append(f"for {one.flag}" + f", set at {short(locations[set_site])}" * bool(set_site))
        details += ["added by the compiler or a library"] * one.inserted + ["estimated cost"] * one.estimated
        if site:
            details.append(f"{short(locations[site])}  {text.clipped(text_at(sources, locations[site]))}")
        source = int(Pipe[one.flag.partition("_")[0]]) if one.flag else None
        return {"look": look, "name": one.name, "details": details, "anchor": anchor(locations[site]), "from": source}

    span, cores = drawn.span_us(run), drawn.choose_cores(run, None)
    steps = int(np.clip(np.count_nonzero(trace.of_kind("copy")) * 4 // cores_used(run), *_BANDWIDTH_STEPS))
    reads, writes = drawn.gm_gbps(run, np.linspace(0, span, steps + 1))
    lanes = np.searchsorted(slices.lane, np.arange(cores_used(run) * len(PIPE_LABELS) + 1))
    return {
        "span": span,
        "clockMhz": run.chip.clock_mhz,
        "gmLimit": run.chip.gm.bandwidth_gbps,
        "cores": cores,
        "coreCount": cores_used(run),
        "window": drawn.choose_window(run, slices, cores[0]),
        "laneNames": drawn.LANE_NAMES,
        "laneStarts": lanes.tolist(),
        "looks": [look._asdict() for look in drawn.LOOKS],
        "kinds": [describe(*key) for key in np.column_stack(np.unravel_index(keys, shape)).tolist()],
        "columns": {
            "start": _packed(slices.start, "<f8"),
            "width": _packed(slices.end - slices.start, "<f4"),
            "kind": _packed(kinds, "<u4"),
            "sinceSet": _packed(slices.end - end[sets] / run.chip.clock_mhz, "<f4"),
            "reads": _packed(reads, "<f4"),
            "writes": _packed(writes, "<f4"),
        },
    }


def _listings(run: Run, sources: Sources, costs: Sequence[LineCost], path: CriticalPath | None) -> list[dict[str, Any]]:
    """For each file, busiest first, the stretches around the lines that take time or that the page links to."""
    by_line = {cost.location: cost for cost in costs}
    flagged = {location: one.severity for one in reversed(run.findings) for location in one.locations}
    callers = [location for stack in run.sites.stacks() for location in stack]
    shown: dict[str, set[int]] = defaultdict(set)
    for file, line in (*by_line, *flagged, *callers):
        first, last = max(line - _CONTEXT_LINES, 1), min(line + _CONTEXT_LINES, len(sources.get(file, ())))
        shown[file].update(range(first, last + 1))
    longest = max((cost.busy_us + cost.wait_us for cost in costs), default=0)

    def row(at: Location) -> dict[str, Any]:
        return {
            "at": at,
            "text": sources[at.file][at.line - 1],
            "cost": by_line.get(at),
            "critical_us": path.line_us.get(at) if path else None,
            "severity": flagged.get(at, ""),
            "after_gap": at.line > 1 and at.line - 1 not in shown[at.file],
        }

    return [
        {"file": file, "longest_us": longest, "rows": [row(Location(file, line)) for line in sorted(lines)]}
        for file, lines in shown.items()
        if lines
    ]


def _ub_map(run: Run) -> dict[str, Any]:
    """The buffers that each line makes, and how much of UB they cover together."""
    locations = site_locations(run)
    lines: dict[Location, list[Buffer]] = defaultdict(list)
    used = reached = 0
    own = [buffer for buffer in run.buffers if buffer.site]  # not the one for all of UB that raw pointers use
    for buffer in sorted(own, key=lambda buffer: buffer.address):
        lines[locations[buffer.site]].append(buffer)
        used += max(buffer.end - max(buffer.address, reached), 0)
        reached = max(reached, buffer.end)
    return {
        "lines": {location: buffers[:_MAX_BUFFERS_OF_A_LINE] for location, buffers in lines.items()},
        "used": used,
        "extent": max(reached, run.chip.ub_bytes),
    }
