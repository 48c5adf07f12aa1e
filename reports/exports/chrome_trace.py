"""trace.json, laid out as the vendor's simulator writes it, for both Perfetto and MindStudio Insight.

Perfetto drops slices that partly overlap, and Insight rounds times to nanoseconds, so each lane holds one slice at a
time, at least a nanosecond wide. Arrows end in a `t` event, since Insight has no handler for the usual `f`, and their
ids are made of digits, since Perfetto reads them as numbers.
"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ascendsim.models.dtypes import Array
from ascendsim.models.pipes import PIPES, Pipe
from ascendsim.reports.lanes import Lanes, lane_slices, lay_out, matching_sets
from ascendsim.reports.slices import gm_gbps, span_us
from ascendsim.reports.summary import cores_used
from ascendsim.sim.run import Run
from ascendsim.sim.sites import Stack
from ascendsim.sim.trace import Op

# For each pipe: the lane's name, its place in the order of lanes, and its colour.
_LANES = {
    Pipe.S: ("SCALAR", 1, "startup"),
    Pipe.MTE2: ("MTE2", 6, "thread_state_iowait"),
    Pipe.V: ("VECTOR", 7, "cq_build_failed"),
    Pipe.MTE3: ("MTE3", 8, "rail_response"),
}
_NAMES_IN_FLAGS = {"S": "SCALAR", "V": "VEC"}
_THROUGHPUT_STEPS = 500
_CHUNK_ROWS = 20_000
# Stand-ins for the numbers in a template. JSON writes them as escapes that no file name or call name can hold.
_START, _END, _WIDTH, _ID = (f"\0{number}" for number in range(4))


def write_chrome_trace(path: Path, run: Run) -> None:
    with path.open("w", encoding="ascii") as file:
        # Insight looks for the profiling type before the first bracket.
        file.write('{"displayTimeUnit":"ns","profilingType":"op","schemaVersion":2,"traceEvents":[\n')
        file.write(",\n".join(map(_dump, [*_order_events(run), *_throughput_events(run)])))
        file.writelines(_slice_events(run))
        file.write("\n]}\n")


def _unit(core: int) -> str:
    return f"core{core // 2}.veccore{core % 2}"


def _dump(event: dict[str, Any]) -> str:
    return json.dumps(event, separators=(",", ":"))


def _order_events(run: Run) -> Iterator[dict[str, Any]]:
    for core in range(cores_used(run)):
        order = {"ph": "M", "pid": _unit(core)}
        yield order | {"name": "process_sort_index", "tid": "NA", "args": {"sort_index": core // 2 * 3 + 2 + core % 2}}
        for lane, index, _ in _LANES.values():
            yield order | {"name": "thread_sort_index", "tid": lane, "args": {"sort_index": index}}


def _throughput_events(run: Run) -> Iterator[dict[str, Any]]:
    edges = np.linspace(0, span_us(run), _THROUGHPUT_STEPS + 1)
    for name, gbps in zip(("GM_TO_UB", "UB_TO_GM"), gm_gbps(run, edges), strict=True):
        for at_us, rate in zip(edges.round(3).tolist(), [*gbps.tolist(), 0], strict=True):
            args = {"throughput(MB/s)": round(rate * 1000)}
            yield {"name": name, "ph": "C", "pid": "MTE Throughput", "tid": 0, "ts": at_us, "args": args}


def _slice_events(run: Run) -> Iterator[str]:
    """There may be millions, so each distinct kind of row has a template, and a chunk of rows is filled in at once."""
    trace, lanes, stacks = run.trace, lay_out(run), run.sites.stacks()
    position = np.full(trace.op.size + 1, -1)  # of each row in the lanes; the last entry answers for row -1
    position[lanes.row] = np.arange(lanes.row.size)
    sets = position[matching_sets(run)[lanes.row]]
    waits = np.flatnonzero((sets >= 0) & ~np.isnan(trace.end[lanes.row]))
    sets = sets[waits]
    start_ns, end_ns = _whole_nanoseconds(run, lanes, sets, waits)

    ids, has_arrow = np.arange(1, lanes.row.size + 1), np.zeros(lanes.row.size, bool)
    ids[waits] = ids[sets]
    has_arrow[waits] = has_arrow[sets] = end_ns[sets] <= end_ns[waits]
    numbers = np.column_stack([start_ns, end_ns, end_ns - start_ns, ids])

    shape = len(trace.ops) or 1, len(stacks), 2
    keys = np.ravel_multi_index((trace.op[lanes.row], trace.site[lanes.row], has_arrow), shape)
    keys, kinds = np.unique(keys, return_inverse=True)
    made = [
        _template(trace.ops[op], stacks[site], arrow)
        for op, site, arrow in zip(*np.unravel_index(keys, shape), strict=True)
    ]
    templates = np.array([template for template, _ in made], object)
    # For each kind of row, the column of `numbers` that each gap takes; -1 past its last gap.
    gaps = np.full((len(made), max((len(order) for _, order in made), default=0)), -1)
    for kind, (_, order) in enumerate(made):
        gaps[kind, : len(order)] = order

    for lane, part in lane_slices(lanes.lane).items():
        for first in range(part.start, part.stop, _CHUNK_ROWS):
            chunk = slice(first, min(first + _CHUNK_ROWS, part.stop))
            wanted = gaps[kinds[chunk]]
            values, is_time = np.take_along_axis(numbers[chunk], wanted, axis=1)[wanted >= 0], wanted[wanted >= 0] < 3
            parts = np.column_stack([np.where(is_time, values // 1000, values), values % 1000])
            filling = parts[np.column_stack([np.ones_like(is_time), is_time])]
            text = "".join(templates[kinds[chunk]]) % tuple(filling.tolist())
            yield text.replace("\1", _unit(lane // len(PIPES)))


def _whole_nanoseconds(run: Run, lanes: Lanes, sets: Array, waits: Array) -> tuple[Array, Array]:
    start, end = (np.rint(cycles * 1000 / run.chip.clock_mhz).astype(np.int64) for cycles in (lanes.start, lanes.end))
    is_set = run.trace.of_kind("set")[lanes.row]
    start[is_set] = end[is_set]
    parts = lane_slices(lanes.lane).values()
    for _ in range(3):  # a set that is pushed along pushes its wait, and so the sets behind that
        end[waits] = np.maximum(end[waits], end[sets])
        for part in parts:
            steps = np.arange(part.stop - part.start)
            end[part] = np.maximum.accumulate(np.maximum(end[part], start[part] + 1) - steps) + steps
    for part in parts:
        start[part][1:] = np.maximum(start[part][1:], end[part][:-1])
    return start, end


def _template(op: Op, stack: Stack, has_arrow: bool) -> tuple[str, list[int]]:
    """The events of one row with gaps for its numbers, and which number goes in each gap."""
    text = "".join(",\n" + _dump(event) for event in _events(op, stack, has_arrow)).replace("%", "%%")
    first, *rest = text.split('"\\u0000')
    order = [int(piece[0]) for piece in rest]
    filled = [('"%d"' if number == 3 else "%d.%03d") + piece[2:] for number, piece in zip(order, rest, strict=True)]
    return (first + "".join(filled)).replace('"pid":""', '"pid":"\1"'), order


def _events(op: Op, stack: Stack, has_arrow: bool) -> list[dict[str, Any]]:
    lane, _, colour = _LANES[Pipe(op.pipe)]
    place = {"pid": "", "tid": lane}
    args = {"code": "\n".join(map(str, stack))}
    if op.kind not in ("set", "wait"):
        args["detail"] = f"UB_ADDR:{op.buffer_address}," if op.buffer_address >= 0 else ""
        args |= {"process_bytes": str(op.nbytes)} if op.nbytes else {}
        name = "BAR" if op.kind == "barrier" else op.name
        return [{"name": name, "ph": "X", **place, "ts": _START, "dur": _WIDTH, "cname": colour, "args": args}]

    event, _, event_id = op.flag.partition(" id ")
    source, target = event.split("_")
    ends = [_NAMES_IN_FLAGS.get(pipe, pipe) for pipe in (source, target)]
    args["detail"] = f"PIPE:{ends[0]},TRIGGERPIPE:{ends[1]},FLAGID:{event_id or 'AUTO'},"
    name, colour, phase = ("SET_FLAG", "black", "s") if op.kind == "set" else ("WAIT_FLAG", "yellow", "t")
    direction = f"{_LANES[Pipe[source]][0]}To{_LANES[Pipe[target]][0]}"
    arrow = {"name": "flow", "ph": phase, **place, "ts": _END, "id": _ID, "cat": direction}
    return [
        {"name": name, "ph": "B", **place, "ts": _START, "id": _ID, "cname": colour, "args": args},
        *([arrow] if has_arrow else []),  # before the slice ends, so that Perfetto ties the arrow to it
        {"name": name, "ph": "E", **place, "ts": _END, "id": _ID},
    ]
