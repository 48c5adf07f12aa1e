"""OpBasicInfo.csv and PipeUtilization.csv, with the columns that `msprof op` writes on an Atlas A2."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from ascendsim.models.pipes import MTE2, MTE3, PIPES, S, V
from ascendsim.reports.summary import busy_cycles, share
from ascendsim.sim.run import Run

_MISSING = "NA"
_CUBE_COLUMNS = """time(us) total_cycles cube_time(us) cube_ratio mte1_time(us) mte1_ratio mte2_time(us) mte2_ratio
    mte3_time(us) mte3_ratio mte3_active_bw(GB/s) fixpipe_time(us) fixpipe_ratio fixpipe_active_bw(GB/s)
    icache_miss_rate scalar_time(us) scalar_ratio scalar_single_time(us) scalar_dual_time(us)
    scalar_mte1_stall_time(us) scalar_mte2_stall_time(us) scalar_mte3_stall_time(us) scalar_cube_stall_time(us)
    scalar_wait_ib_time(us) scalar_wait_time(us)"""
_VECTOR_COLUMNS = """time(us) total_cycles vec_time(us) vec_ratio mte2_time(us) mte2_ratio mte2_active_bw(GB/s)
    mte3_time(us) mte3_ratio mte3_active_bw(GB/s) icache_miss_rate scalar_time(us) scalar_ratio
    scalar_single_time(us) scalar_dual_time(us) scalar_mte2_stall_time(us) scalar_mte3_stall_time(us)
    scalar_stall_by_ub_time(us) scalar_vector_stall_time(us) scalar_wait_ib_time(us) scalar_wait_time(us)"""
_PIPE_NAMES = {S: "scalar", MTE2: "mte2", V: "vec", MTE3: "mte3"}


def as_text(cell: object) -> object:
    """A cell that a spreadsheet will not take for a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(("=", "+", "-", "@", "\t", "\r")) else cell


def write_basic_info(path: Path, run: Run) -> None:
    clock = f"{run.chip.clock_mhz:g}"
    row = {
        "Op Name": as_text(run.name),
        "Op Type": "vector",
        "Task Duration(us)": f"{run.task_us:.6f}" if run.completed else _MISSING,
        "Block Dim": run.block_dim,
        "Mix Block Dim": _MISSING,
        "Device Id": 0,
        "Pid": _MISSING,
        "Current Freq": clock,
        "Rated Freq": clock,
    }
    _write(path, list(row), [row])


def write_pipe_utilization(path: Path, run: Run) -> None:
    """A row for each block. Counters that the model does not have are NA."""
    trace, mhz, busy = run.trace, run.chip.clock_mhz, busy_cycles(run)
    copies = np.flatnonzero(trace.ran("copy"))
    where = trace.block[copies] * len(PIPES) + trace.pipe[copies]
    copied = np.bincount(where, trace.column("nbytes")[trace.op[copies]], run.block_dim * len(PIPES))

    def row(block: int) -> dict[str, object]:
        cells: dict[str, object] = {"block_id": block, "sub_block_id": "vector0"}
        cycles = trace.block_end[block] - trace.block_start[block]
        if np.isnan(cycles):
            return cells
        figures = {"time(us)": cycles / mhz}
        for pipe, name in _PIPE_NAMES.items():
            busy_us = busy[pipe, block] / mhz
            figures |= {f"{name}_time(us)": busy_us, f"{name}_ratio": share(busy[pipe, block], cycles)}
            if pipe in (MTE2, MTE3):
                figures[f"{name}_active_bw(GB/s)"] = share(copied[block * len(PIPES) + pipe], busy_us * 1000)
        return (
            cells | {"aiv_total_cycles": round(cycles)} | {f"aiv_{key}": f"{one:.6f}" for key, one in figures.items()}
        )

    columns = ["block_id", "sub_block_id"]
    columns += [f"aic_{name}" for name in _CUBE_COLUMNS.split()] + [f"aiv_{name}" for name in _VECTOR_COLUMNS.split()]
    _write(path, columns, map(row, range(run.block_dim)))


def _write(path: Path, columns: Sequence[str], rows: Iterable[dict[str, object]]) -> None:
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
        writer = csv.DictWriter(file, columns, restval=_MISSING, lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)
