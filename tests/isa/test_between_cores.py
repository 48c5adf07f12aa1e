import numpy as np
import pytest

import ascendsim
from ascendsim import ALL


def append_digit(core, y, local):
    core.data_copy(local, y, 8)
    yield core.pipe_barrier(ALL)
    core.muls(local, local, 10, 8)
    core.adds(local, local, core.block_idx + 1, 8)
    yield core.pipe_barrier(ALL)
    core.data_copy(y, local, 8)


def backwards(core, y, flags, last_sets=True):
    local = core.buffer(np.int32, 8)
    if core.block_idx < 2:
        yield core.ib_wait(flags, local, core.block_idx + 1, 0)
    yield from append_digit(core, y, local)
    if last_sets:
        yield core.ib_set(flags, local, core.block_idx, 0)


def in_turn(core, y, flags):
    turn = flags, core.buffer(np.int32, 8), core.block_idx, core.block_num
    yield core.init_determine_compute_workspace(*turn)
    for _ in range(2):
        yield core.wait_pre_block(*turn)
        yield from append_digit(core, y, turn[1])
        yield core.notify_next_block(*turn)


@pytest.mark.parametrize(("kernel", "digits"), [(backwards, 321), (in_turn, 123123)])
def test_blocks_hand_over_in_order(kernel, digits):
    y = np.zeros(8, np.int32)
    result = ascendsim.run(kernel, y, np.zeros(64, np.int32), block_dim=3)
    assert (y[0], result.findings) == (digits, [])
    adds = result.trace.query("op == 'Adds'").sort_values("start")
    assert "".join(str(core + 1) for core in adds.core) == str(digits)


def test_a_wait_that_nobody_answers():
    result = ascendsim.run(backwards, np.zeros(8, np.int32), np.zeros(64, np.int32), False, block_dim=3, strict=False)
    (finding,) = result.findings
    assert finding.kind == "deadlock"
    assert "no core that can run makes the matching call" in finding.message


@pytest.mark.parametrize(("operation", "expected"), [("add", 7), ("max", 3), ("min", 1)])
def test_atomics(operation, expected):
    def kernel(core, y):
        local = core.buffer(np.float32, 8)
        core.duplicate(local, core.block_idx + 1, 8)
        yield core.pipe_barrier(ALL)
        getattr(core, f"set_atomic_{operation}")("float32")
        core.data_copy(y, local, 8)
        core.disable_dma_atomic()

    y = np.ones(8, np.float32)
    assert not ascendsim.run(kernel, y, block_dim=3).findings
    assert y.tolist() == [expected] * 8


@pytest.mark.parametrize(
    ("dtype", "nbytes", "message"),
    [("float16", 32, "stores float, but the atomic add was set for half"), ("float32", 6, "splits a 4-byte element")],
)
def test_stores_that_mistake_their_type(dtype, nbytes, message):
    def kernel(core, y):
        local = core.buffer(np.float32, 8)
        core.duplicate(local, 1, 8)
        yield core.pipe_barrier(ALL)
        core.set_atomic_add(dtype)
        core.data_copy_pad(y, local, ascendsim.DataCopyExtParams(1, nbytes))
        core.set_atomic_none()

    (finding,) = ascendsim.run(kernel, np.zeros(8, np.float32)).findings
    assert finding.severity == "warning"
    assert message in finding.message
