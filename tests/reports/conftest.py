import numpy as np
import pytest

import ascendsim
from ascendsim import MTE2, MTE3, V
from ascendsim.kernels import add

TILE = 320
# A call takes the scalar unit 1 cycle, and a flag 2 to arrive. A tile is 1,280 bytes: 10 cycles on the port, then 100
# until a load has arrived or 50 until a store has. Muls on a tile takes 10 + 5 cycles. A cycle is a nanosecond.
ROUND_NUMBERS = """clock_mhz=1000 gm.bandwidth_gbps=1e6 gm.latency_ns=100 gm.load_slowdown=0 gm.same_line_read_ns=0
    gm.same_line_write_ns=0 l2.bandwidth_gbps=1e6 l2.latency_ns=100 l2.write_latency_ns=50 dma.read_bytes_per_cycle=128
    dma.write_bytes_per_cycle=128 dma.issue_cycles=1 dma.requests_in_flight=60000 vector.call_cycles=10
    vector.latency_cycles=0 vector.restart_cycles=0 vector.bank_conflicts=false scalar.flag_hop_cycles=2
    scalar.cross_core_cycles=30 scalar.call_cycles.flag=1 scalar.call_cycles.call=1 launch.task_us=0.02
    launch.per_core_us=0 launch.block_start_cycles=10 launch.cold_start_cycles=0"""


@pytest.fixture(scope="session")
def round_chip():
    return ascendsim.load_chip("910b1", dict(setting.split("=") for setting in ROUND_NUMBERS.split()))


def two_tiles(core, x, y):
    """Both tiles go through one buffer, so the second load waits for the first Muls."""
    a, b = core.local_tensor(np.float32, 0, TILE), core.local_tensor(np.float32, 4096, TILE)
    for at in (0, TILE):
        core.data_copy(a, x[at:], TILE)
        yield core.set_flag(MTE2, V, 0)
        yield core.wait_flag(MTE2, V, 0)
        core.muls(b, a, 2.0, TILE)
        yield core.set_flag(V, MTE2, 0)
        yield core.set_flag(V, MTE3, 0)
        yield core.wait_flag(V, MTE3, 0)
        core.data_copy(y[at:], b, TILE)
        yield core.set_flag(MTE3, V, 0)
        yield core.wait_flag(MTE3, V, 0)
        yield core.wait_flag(V, MTE2, 0)


@pytest.fixture(scope="session")
def by_hand(round_chip):
    """Loads at 11-121 and 140-250, Muls at 123-138 and 252-267, stores at 140-210 and 269-329. It ends at 331.

    The second load and the first store ask for the port at the same time, so the store is 10 cycles late.
    """
    x = np.ones(2 * TILE, np.float32)
    return ascendsim.run(two_tiles, x, np.zeros_like(x), hw=round_chip, expect={"y": 2 * x})


@pytest.fixture(scope="session")
def run_add():
    def run(cores=1, tiles=8, timing_only=False, **parameters):
        parameters = {"tile": 4096, "n": parameters.get("tile", 4096) * tiles * cores} | parameters
        return ascendsim.run(add.launch(**parameters), block_dim=cores, timing_only=timing_only)

    return run


def hangs(core, x):
    a = core.local_tensor(np.float32, 0, 64)
    core.data_copy(a, x, 64)
    yield core.wait_flag(MTE2, V, 3)
    core.muls(a, a, 2.0, 64)


def raises(core, x):
    raise RuntimeError("at once")


def empty(core, x):
    pass


@pytest.fixture(params=[hangs, raises, empty])
def unfinished(request):
    """More blocks than cores, so that some never start."""
    return ascendsim.run(request.param, np.ones(64, np.float32), block_dim=50, strict=False)
