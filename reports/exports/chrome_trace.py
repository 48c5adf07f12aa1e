"""trace.json, laid out as the vendor's simulator writes it, for both Perfetto and MindStudio Insight.

Perfetto drops slices that partly overlap, and Insight rounds times to nanoseconds, so each lane holds one slice at a
time, at least a nanosecond wide. Arrows end in a `t` event, since Insight has no handler for the usual `f`, and their
ids are made of digits, since Perfetto reads them as numbers.
"""

import json
import re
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
_CHUNK_ROWS = 2000
_DECIMALS = np.array([f".{ns:03}" for ns in range(1000)], object)
# Stand-ins for what varies from row to row. JSON writes them as escapes that no file name or call name can hold.
_START, _END, _WIDTH, _ID, _UNIT = (f"\0{column}" for column in range(5))
_GAP, _MAX_GAPS = re.compile(r'"\\u0000(\d)"'), 9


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

    shape = len(trace.ops) or 1, len(stacks), 2
    keys = np.ravel_multi_index((trace.op[lanes.row], trace.site[lanes.row], has_arrow), shape)
    keys, kinds = np.unique(keys, return_inverse=True)
    # A template is text and gaps in turn. Shorter ones are padded with empty text, and with gaps that stay empty.
    texts, gaps = np.full((keys.size, _MAX_GAPS + 1), "", object), np.full((keys.size, _MAX_GAPS), -1)
    for kind, (op, site, arrow) in enumerate(zip(*np.unravel_index(keys, shape), strict=True)):
        pieces = _GAP.split("".join(",\n" + _dump(event) for event in _events(trace.ops[op], stacks[site], arrow)))
        texts[kind, : len(pieces[::2])], gaps[kind, : len(pieces[1::2])] = pieces[::2], pieces[1::2]

    for lane, part in lane_slices(lanes.lane).items():
        for first in range(part.start, part.stop, _CHUNK_ROWS):
            chunk = slice(first, min(first + _CHUNK_ROWS, part.stop))
            start, end = start_ns[chunk], end_ns[chunk]
            fillings = np.full((start.size, 6), "", object)
            fillings[:, :3] = _microseconds(np.column_stack([start, end, end - start]))
            fillings[:, 3] = [f'"{number}"' for number in ids[chunk].tolist()]
            fillings[:, 4] = f'"{_unit(lane // len(PIPES))}"'
            rows = np.empty((start.size, 2 * _MAX_GAPS + 1), object)
            rows[:, ::2], rows[:, 1::2] = texts[kinds[chunk]], np.take_along_axis(fillings, gaps[kinds[chunk]], axis=1)
            yield "".join(rows.ravel().tolist())


def _microseconds(ns: Array) -> Array:
    wholes, positions = np.unique(ns // 1000, return_inverse=True)
    words: Array = wholes.astype(str).astype(object)[positions] + _DECIMALS[ns % 1000]
    return words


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


def _events(op: Op, stack: Stack, has_arrow: bool) -> list[dict[str, Any]]:
    lane, _, colour = _LANES[Pipe(op.pipe)]
    place = {"pid": _UNIT, "tid": lane}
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
