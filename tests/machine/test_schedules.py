"""Schedules worked out by hand, on a chip of round numbers.

Every call takes the scalar unit 1 cycle, and a flag 2 cycles to arrive. A tile is 1,280 bytes: 10 cycles on the port,
then 100 until a load has arrived or 50 until a store has. Muls on a tile takes 10 + 5 cycles.
"""

import numpy as np
import pytest

import ascendsim
from ascendsim import ALL, MTE2, MTE3, VECIN, VECOUT, S, V

TILE = 320
ROUND_NUMBERS = {
    "clock_mhz": 1000,
    "gm": {
        "bandwidth_gbps": 1e6,
        "latency_ns": 100,
        "load_slowdown": 0,
        "same_line_read_ns": 0,
        "same_line_write_ns": 0,
    },
    "l2": {"bandwidth_gbps": 1e6, "latency_ns": 100, "write_latency_ns": 50},
    "dma": {
        "read_bytes_per_cycle": 128,
        "write_bytes_per_cycle": 128,
        "issue_cycles": 1,
        "requests_in_flight": 60_000,
        "misaligned_requests": 0,
    },
    "vector": {"call_cycles": 10, "latency_cycles": 0, "restart_cycles": 0, "bank_conflicts": "false"},
    "scalar": {"flag_hop_cycles": 2, "cross_core_cycles": 30},
    "scalar.call_cycles": {"flag": 1, "queue": 1, "call": 1, "init_buffer": 0, "ub_read": 4},
    "launch": {"task_us": 0, "per_core_us": 0, "block_start_cycles": 0, "cold_start_cycles": 0},
}


def run(kernel, settings=None, **options):
    flat = {
        f"{section}.{key}" if key else section: value
        for section, values in ROUND_NUMBERS.items()
        for key, value in (values if isinstance(values, dict) else {"": values}).items()
    }
    chip = ascendsim.load_chip("910b1", flat | (settings or {}))
    x = np.ones(64 * TILE, np.float32)
    return ascendsim.run(kernel, x, np.zeros_like(x), hw=chip, **options)


def spans(result, op=None):
    rows = result.trace if op is None else result.trace[result.trace.op == op]
    return [(round(start, 1), round(end, 1)) for start, end in zip(rows.start, rows.end, strict=True)]


def test_one_tile_through_all_three_pipes():
    def kernel(core, x, y):
        a = core.local_tensor(np.float32, 0, TILE)
        core.data_copy(a, x, TILE)
        yield core.set_flag(MTE2, V, 0)
        yield core.wait_flag(MTE2, V, 0)
        core.muls(a, a, 2.0, TILE)
        yield core.set_flag(V, MTE3, 0)
        yield core.wait_flag(V, MTE3, 0)
        core.data_copy(y, a, TILE)

    result = run(kernel)
    assert spans(result) == [(1, 111), (11, 111), (3, 113), (113, 128), (128, 128), (6, 130), (130, 190)]
    assert result.task_us == pytest.approx(0.190)
    assert result.busy_us == pytest.approx({"scalar": 0.007, "mte2": 0.110, "vector": 0.015, "mte3": 0.060})


@pytest.mark.parametrize(("fenced", "second"), [(False, (11, 121)), (True, (111, 221))])
def test_queued_copies_overlap_their_latency_unless_a_barrier_parts_them(fenced, second):
    def kernel(core, x, y):
        a = core.local_tensor(np.float32, 0, 2 * TILE)
        core.data_copy(a, x, TILE)
        if fenced:
            yield core.pipe_barrier(MTE2)
        core.data_copy(a[TILE:], x[TILE:], TILE)

    assert spans(run(kernel), "DataCopy") == [(1, 111), second]


@pytest.mark.parametrize(("buffers", "second_load"), [(1, (130, 240)), (2, (11, 121))])
def test_overlap_comes_from_the_second_buffer(buffers, second_load):
    """With one buffer, the second load waits for the Muls that ends at 128. With two, it follows the first at once."""

    def kernel(core, x, y):
        loads, stores = core.queue(VECIN, buffers, 4 * TILE), core.queue(VECOUT, 2, 4 * TILE)
        for at in (0, TILE):
            a = yield loads.alloc_tensor(np.float32)
            core.data_copy(a, x[at:], TILE)
            yield loads.enque(a)
            a = yield loads.deque()
            b = yield stores.alloc_tensor(np.float32)
            core.muls(b, a, 2.0, TILE)
            yield loads.free_tensor(a)
            yield stores.free_tensor(b)

    assert spans(run(kernel), "DataCopy") == [(1, 111), second_load]


def test_a_full_queue_stalls_the_scalar_unit():
    """Two instructions may wait. The fourth is issued when the second starts, at 16."""

    def kernel(core, x, y):
        for number in range(5):
            core.duplicate(core.local_tensor(np.float32, 4 * TILE * number, TILE), 0.0, TILE)

    assert run(kernel, {"scalar.queue_depth": 2}).run.trace.issue.tolist() == [1, 2, 3, 16, 31]


def test_auto_sync_makes_the_scalar_unit_wait_and_costs_time():
    def kernel(core, x, y):
        a = core.local_tensor(np.float32, 0, TILE)
        core.data_copy(a, x, TILE)
        core.get_value(a, 0)

    result = run(kernel)
    assert list(result.trace.op) == ["DataCopy", "SetFlag", "WaitFlag", "GetValue"]
    assert spans(result, "GetValue") == [(113, 117)]
    assert spans(run(kernel, auto_sync=False, strict=False), "GetValue") == [(1, 5)]


def test_cores_share_gm():
    """At 64 bytes a cycle, each 1,024 bytes hold GM for 16 cycles, and the cores are served in turn."""

    def kernel(core, x, y):
        core.data_copy(core.local_tensor(np.float32, 0, 256), x[256 * core.block_idx :], 256)

    assert spans(run(kernel, {"gm.bandwidth_gbps": 64}, block_dim=3)) == [(1, 117), (1, 133), (1, 149)]


def test_blocks_beyond_the_cores_run_in_later_rounds():
    def kernel(core, x, y):
        core.duplicate(core.local_tensor(np.float32, 0, TILE), 0.0, TILE)

    result = run(kernel, {"vector_cores": 2}, block_dim=5)
    assert spans(result) == [(1, 16), (1, 16), (17, 32), (17, 32), (33, 48)]
    assert list(result.trace.core) == [0, 1, 0, 1, 0]


def test_sync_all_waits_for_the_slowest_core():
    """Core 1 drains at 16, its set is issued at 17, and the news takes 30 cycles."""

    def kernel(core, x, y):
        if core.block_idx:
            core.duplicate(core.local_tensor(np.float32, 0, TILE), 0.0, TILE)
        yield core.sync_all()

    assert run(kernel, block_dim=2).run.trace.block_end.tolist() == [47, 47]


def test_waits_on_every_pipe_do_not_keep_the_scalar_unit_from_setting_their_flags():
    def kernel(core, x, y):
        for pipe in (MTE2, V, MTE3):
            yield core.pipe_barrier(pipe)
            yield core.wait_flag(S, pipe, 0)
            yield core.pipe_barrier(pipe)
        for pipe in (MTE2, V, MTE3):
            yield core.set_flag(S, pipe, 0)
        yield core.pipe_barrier(ALL)

    assert run(kernel, {"scalar.queue_depth": 1}).task_us == pytest.approx(0.014)
