import json
import subprocess
import sys

import numpy as np
import pytest
from random_kernels import random_launch

import ascendsim
from ascendsim import ALL
from ascendsim.kernels import BUILT_IN
from ascendsim.reports import intervals
from ascendsim.reports.critical_path import critical_path
from ascendsim.reports.summary import dispatch_us


def nanoseconds(times_us):
    return {key: round(time_us * 1000, 1) for key, time_us in times_us.items() if round(time_us, 4)}


def test_figures_of_a_schedule_worked_by_hand(by_hand):
    figures = by_hand.figures
    assert (by_hand.task_us, by_hand.core_us) == pytest.approx((0.351, 0.331), abs=1e-4)
    assert nanoseconds(by_hand.busy_us) == {"scalar": 33, "mte2": 220, "vector": 30, "mte3": 130}
    assert (figures.read_bytes, figures.written_bytes, figures.copy_hidden) == (2560, 2560, 0)
    assert figures.gm_gbps == pytest.approx(5120 / 351, rel=1e-3)
    assert (by_hand.bound, figures.busiest) == ("sync", "mte2")
    assert figures.utilisation("mte2") == pytest.approx(220 / (351 - 30), rel=1e-3)
    assert figures.limit_us == pytest.approx(0.250, abs=1e-4)


def test_overlap_is_counted_core_by_core(round_chip):
    def kernel(core, x):
        a, b = core.local_tensor(np.float32, 0, 320), core.local_tensor(np.float32, 4096, 320)
        core.data_copy(a, x, 320)  # 110 cycles
        if core.block_idx == 0:
            core.duplicate(b, 0.0, 320)  # 15 of them

    figures = ascendsim.run(kernel, np.ones(320, np.float32), hw=round_chip, block_dim=2).figures
    assert (figures.copy_hidden, figures.compute_hidden) == pytest.approx((15 / 220, 1), rel=1e-3)


def test_terminal_summary(by_hand):
    assert by_hand.summary().splitlines() == [
        "two_tiles on 910b1, 1 block, cold cache",
        "",
        "task time  0.35 us  (mean core time 0.33 us)",
        "  scalar   0.03 us   10%  ███",
        "  mte2     0.22 us   66%  ████████████████████",
        "  vector   0.03 us    9%  ███",
        "  mte3     0.13 us   39%  ████████████",
        "GM         14.6 GB/s  (2.5 KiB read, 2.5 KiB written)",
        "overlap    0% of the copying is hidden behind compute, 0% of the compute behind copying",
        "bound      sync: the pipes wait for each other; the busiest resource, loads on MTE2, is at 69% of its limit",
        "values     match the expected ones",
        "checks     nothing found",
    ]


@pytest.mark.parametrize(
    ("bound", "parameters"),
    [
        ("gm", {"cores": 48, "tile": 16384}),
        ("mte2", {"tiles": 64}),
        ("vector", {"tiles": 32, "adds": 30}),
        ("sync", {"tiles": 32, "adds": 8, "buffers": 1}),
        ("launch", {"tiles": 1, "tile": 128}),
    ],
)
def test_bound(run_add, bound, parameters):
    assert run_add(timing_only=True, **parameters).bound == bound


def test_bound_by_the_scalar_unit_and_by_stores():
    def fill(core, y):
        a = core.buffer(np.float32, 8192)
        core.duplicate(a, 1.0, 8192)
        yield core.pipe_barrier(ALL)
        for at in range(0, 1 << 20, 8192):
            core.data_copy(y[at:], a, 8192)

    assert ascendsim.run(fill, np.zeros(1 << 20, np.float32)).bound == "mte3"
    assert ascendsim.run(BUILT_IN["pack_v2"](n=8192), timing_only=True).bound == "scalar"


def test_trace_table(by_hand):
    loads = by_hand.trace.query("pipe == 'mte2' and op == 'DataCopy'")
    assert loads[["core", "start", "end", "bytes"]].round().values.tolist() == [[0, 11, 121, 1280], [0, 140, 250, 1280]]
    assert by_hand.sources[loads.file.iloc[0]][loads.line.iloc[0] - 1].strip() == "core.data_copy(a, x[at:], TILE)"


def test_line_costs(by_hand):
    costs = {cost.text: (cost.pipe, cost.calls, cost.busy_us, cost.wait_us) for cost in by_hand.line_costs}
    assert costs["core.data_copy(a, x[at:], TILE)"] == pytest.approx(("mte2", 2, 0.222, 0), abs=1e-4)
    # From its issue at 13 to 123, and from the end of the wait before it, at 212, to 252.
    assert costs["yield core.wait_flag(MTE2, V, 0)"] == pytest.approx(("vector", 2, 0.002, 0.150), abs=1e-4)


def test_critical_path_worked_by_hand(by_hand):
    path = critical_path(by_hand.run)
    expected = {"launch": 30, "issue": 1, "load": 20, "load_delay": 200, "vector": 30, "store": 10, "store_delay": 50}
    assert nanoseconds(path.cause_us) == expected | {"sync": 10}
    line, time_us = next(iter(path.line_us.items()))
    assert (line, time_us) == (by_hand.line_costs[0].location, pytest.approx(0.220, abs=1e-4))


@pytest.mark.parametrize("seed", range(12))
def test_the_critical_path_accounts_for_all_the_time_and_predicts_a_slower_flag(round_chip, seed):
    def timed(hop):
        # Awkward costs, so that no two chains tie; and ports so fast that copies do not delay each other.
        settings = {"scalar.flag_hop_cycles": hop, "vector.call_cycles": 10.37, "scalar.queue_depth": 2 + seed % 3}
        settings |= {"dma.read_bytes_per_cycle": 60_000, "dma.write_bytes_per_cycle": 60_000, "gm.latency_ns": 100.61}
        chip = ascendsim.load_chip(round_chip, settings)
        return ascendsim.run(random_launch(seed, 40, 1)[0], hw=chip, strict=False, timing_only=True).run

    run = timed(2.13)
    causes = critical_path(run).cause_us
    assert causes["launch"] == pytest.approx(dispatch_us(run) + 0.010) and min(causes.values()) > -1e-9
    assert timed(2.13 * 1.001).task_us - run.task_us == pytest.approx(causes["sync"] * 0.001, rel=0.01)


def test_the_critical_path_crosses_cores_and_rounds(round_chip):
    def kernel(core, x):
        a = core.local_tensor(np.float32, 0, 320)
        if core.block_idx == 0:
            core.data_copy(a, x, 320)
        if core.block_num == 2:
            yield core.sync_all()
        if core.block_idx == core.block_num - 1:
            core.duplicate(a, 0.0, 320)

    x = np.ones(320, np.float32)
    across = nanoseconds(critical_path(ascendsim.run(kernel, x, hw=round_chip, block_dim=2).run).cause_us)
    assert (across["load_delay"], across["sync"], across["vector"], across["launch"]) == (100, 30, 15, 30)
    later = nanoseconds(critical_path(ascendsim.run(kernel, x, hw=round_chip, block_dim=49).run).cause_us)
    assert later == {"launch": 40, "issue": 2, "load": 10, "load_delay": 100, "vector": 15}


def test_intervals_against_a_grid():
    rng = np.random.default_rng(0)
    starts = np.sort(rng.integers(0, 180, 25)).astype(float)
    ends, edges = starts + rng.integers(1, 20, 25), np.arange(0, 201, 10)
    inside = (starts[:, None] <= np.arange(200)) & (np.arange(200) < ends[:, None])
    assert intervals.union_length(starts[::-1], ends[::-1]) == inside.any(0).sum()
    assert intervals.coverage(starts, ends, edges) == pytest.approx(inside.any(0).reshape(20, 10).mean(1))
    rates = intervals.mean_rate(starts, ends, 3 * (ends - starts), edges)
    assert rates == pytest.approx(3 * inside.sum(0).reshape(20, 10).mean(1))


def test_runs_that_do_not_finish_still_report(unfinished, tmp_path):
    name = unfinished.run.name
    assert json.loads(json.dumps(unfinished.to_json(), allow_nan=False))["completed"] == (name == "empty")
    expected = {"hangs": "| yield core.wait_flag(MTE2, V, 3)", "raises": "at once", "empty": "bound      launch"}
    assert expected[name] in unfinished.summary()
    assert json.dumps(unfinished.explain().to_json(), allow_nan=False) and unfinished.explain().summary()
    unfinished.save(tmp_path)
    assert json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    assert "nan" not in (tmp_path / "PipeUtilization.csv").read_text()
    assert ascendsim.Result.load(tmp_path).summary() == unfinished.summary()
    assert ascendsim.compare(unfinished, tmp_path).plot().axes


def test_the_summary_imports_no_heavy_library():
    script = (
        "import sys, ascendsim; from ascendsim.kernels import add; result = ascendsim.run(add.launch(n=999));"
        "result.summary(); result.to_json(); print({'pandas', 'matplotlib', 'plotly'} & sys.modules.keys())"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "set()\n"
