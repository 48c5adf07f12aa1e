import numpy as np
import pytest

import ascendsim
from ascendsim.kernels import BUILT_IN

AWKWARD = [1, 7, 8, 9, 385, 6145, 49_153, 100_003]


def assert_clean(result):
    assert result.verified
    assert [str(finding) for finding in result.findings if finding.severity != "note"] == []


@pytest.mark.parametrize("n", AWKWARD)
@pytest.mark.parametrize("name", ["add", "bitwise_and", "csrot", "pack_v2", "sswap"])
def test_any_length_verifies(name, n):
    assert_clean(ascendsim.run(BUILT_IN[name](n=n)))


@pytest.mark.parametrize("block_dim", [1, 3, 100])
@pytest.mark.parametrize("name", BUILT_IN)
def test_any_block_count_verifies(name, block_dim):
    parameters = {} if name == "launch_blocking" else {"n": 70_001}
    assert_clean(ascendsim.run(BUILT_IN[name](**parameters), block_dim=block_dim))


@pytest.mark.parametrize("dtype", ["float16", "float32", "int16", "int32"])
@pytest.mark.parametrize(("tile", "buffers"), [(100, 1), (333, 3)])
def test_add_in_every_shape(dtype, tile, buffers):
    assert_clean(ascendsim.run(BUILT_IN["add"](n=5000, tile=tile, buffers=buffers, dtype=dtype, adds=2), block_dim=2))


def test_the_spin_count_comes_from_gm():
    once, often = (ascendsim.run(BUILT_IN["launch_blocking"](loop=loop)) for loop in (1, 50))
    assert (often.trace.op == "Add").sum() == 50 * (once.trace.op == "Add").sum() == 400
    assert often.bound == "vector"


def test_a_spin_count_of_zero_stores_unwritten_data():
    result = ascendsim.run(BUILT_IN["launch_blocking"](loop=0), strict=False)
    assert {finding.kind for finding in result.findings} == {"uninitialized", "mismatch"}


def test_pack_depends_on_auto_sync():
    result = ascendsim.run(BUILT_IN["pack_v2"](n=20_000), block_dim=1, auto_sync=False, strict=False)
    assert {finding.kind for finding in result.findings} == {"race"}


@pytest.mark.parametrize("name", BUILT_IN)
def test_timing_only_gives_the_same_time_and_leaves_the_arrays(name):
    parameters = {} if name == "launch_blocking" else {"n": 70_001}
    launch = BUILT_IN[name](**parameters)
    arrays = [argument for argument in launch.arguments if isinstance(argument, np.ndarray)]
    before = [array.tobytes() for array in arrays]
    quick = ascendsim.run(launch, timing_only=True)
    assert [array.tobytes() for array in arrays] == before
    assert quick.verified is None
    assert quick.trace.equals(ascendsim.run(launch).trace)
