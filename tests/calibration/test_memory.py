"""Copies on a chip with round numbers, worked by hand, and L2 against a line-by-line model."""

import random

import pytest

from ascendsim.kernels.silicon import add_ladder
from ascendsim.models.addresses import allocation_address
from ascendsim.models.chip import load_chip
from ascendsim.models.footprint import Footprint
from ascendsim.models.instruction import COPY, Instruction
from ascendsim.models.timing import engine
from ascendsim.models.timing.l2 import L2Cache, pattern
from ascendsim.models.timing.memory import Memory
from ascendsim.sim.launch import Options
from ascendsim.sim.run import run_launch

X, Y = allocation_address(0), allocation_address(1)
MIB = 1 << 20
# At 1000 MHz a nanosecond is a cycle, and a GB/s is a byte per cycle.
ROUND = {
    "clock_mhz": 1000,
    "gm.bandwidth_gbps": 1024,
    "gm.latency_ns": 400,
    "gm.load_slowdown": 0,
    "gm.turnaround": 0,
    "gm.same_line_read_ns": 50,
    "l2.usable_mib": 1,
    "l2.bandwidth_gbps": 4096,
    "l2.latency_ns": 100,
    "l2.write_latency_ns": 80,
    "dma.read_bytes_per_cycle": 128,
    "dma.write_bytes_per_cycle": 64,
    "dma.issue_cycles": 9,
    "dma.requests_in_flight": 50,
    "dma.misaligned_requests": 5,
}


def memory(settings=None):
    chip = load_chip("910b1", ROUND | (settings or {}))
    return Memory(chip, L2Cache(chip))


def copy(nbytes, bursts=1, pitch=0, **details):
    return Instruction("DataCopy", 1, COPY, gm=Footprint.bursts(0, nbytes, bursts, pitch), **details)


def test_a_miss_is_held_by_requests_in_flight_and_a_hit_by_the_port():
    gm = memory()
    assert gm.copy(0, 0, copy(8192), X) == (16 * 400 / 50, 128 + 400)
    assert gm.copy(1000, 0, copy(8192), X) == (1000 + 8192 / 128, 1064 + 100)


def test_queued_copies_overlap_their_latency():
    gm = memory()
    free, first_done = gm.copy(0, 0, copy(256), X)
    assert gm.copy(free, 0, copy(256), X + 512)[1] == first_done + 9


def test_loads_and_stores_share_a_cores_port():
    gm = memory()
    assert gm.copy(0, 0, copy(8192, stores=True), Y) == (128, 208)
    assert gm.copy(0, 0, copy(8192), X)[0] == 128 + 64
    assert gm.copy(0, 1, copy(8192), X + 8192)[0] == 128


def test_many_cores_queue_for_gm():
    gm = memory()
    frees = [gm.copy(0, core, copy(8192), X + core * 8192)[0] for core in range(48)]
    assert frees == [max(128, 8 * (core + 1)) for core in range(48)]


def test_a_miss_fetches_whole_lines_but_a_bypass_only_its_bytes_and_keeps_none():
    gm = memory()
    gm.copy(0, 0, copy(64, 4, 1024, bypass_l2=True), X)
    assert gm.gm_bytes == 256
    gm.copy(0, 0, copy(64, 4, 1024), X)
    assert gm.gm_bytes == 256 + 2048


@pytest.mark.parametrize(
    ("offset", "nbytes", "requests"), [(0, 512, 1), (128, 512, 2), (32, 512, 7), (2, 512, 12), (32, 96, 1)]
)
def test_requests_of_a_burst(offset, nbytes, requests):
    assert memory().copy(0, 0, copy(nbytes, 10, 4096), X + offset)[0] == 10 * requests * 400 / 50


def test_cores_take_turns_at_one_line():
    gm = memory()
    frees = [gm.copy(0, core, copy(32), X + 32 * core)[0] for core in range(4)]
    assert frees == [9, 50, 100, 150]
    assert gm.copy(150, 3, copy(32), X)[0] == 159


def test_latency_grows_with_the_square_of_the_load():
    gm = memory({"gm.load_slowdown": 2, "gm.load_window_us": 1})
    gm.copy(0, 0, copy(512_000), X)  # half of what GM moves in the window
    free, done = gm.copy(0, 1, copy(512), Y)
    assert done - free == 400 * (1 + 2 * 0.5**2)


def test_stores_cost_gm_nothing_until_they_overflow_l2():
    gm = memory()
    for at in range(0, 3 * MIB, MIB // 4):
        gm.copy(0, 0, copy(MIB // 4, stores=True), Y + at)
        assert gm.gm_bytes == max(at + MIB // 4 - MIB, 0)


def test_a_stray_copy_is_timed_as_a_miss():
    gm = memory()
    gm.copy(0, 0, copy(512), X - 4096)
    gm.copy(0, 0, copy(512, 4000, 2**32), X)
    assert gm.gm_bytes == 512 * 4001


def test_l2_agrees_with_a_set_of_lines():
    chip, draw = load_chip("910b1"), random.Random(1)
    l2, present = L2Cache(chip), set()
    for _ in range(400):
        nbytes, address = draw.choice([2, 96, 512, 700, 5000]), draw.randrange(1 << 22)
        pitch = draw.choice([nbytes, nbytes + draw.randrange(1500), 5120, 8192])
        footprint = Footprint.bursts(0, nbytes, draw.randint(1, 12), pitch)
        lines = set(footprint._replace(address=address).lines(512))
        touched = pattern(chip, footprint, address % 512)
        assert touched.lines == len(lines)
        assert l2.access(X + address, touched, draw.random() < 0.5) == (len(lines - present), 0)
        present |= lines


@pytest.mark.parametrize("usable_mib", [1, 160])
def test_a_warm_launch_is_the_second_of_two_and_never_outruns_gm(usable_mib):
    chip = load_chip("910b1", {"l2.usable_mib": usable_mib, "gm.bandwidth_gbps": 200})
    program = run_launch(add_ladder.launch(tile=4096, rows=96), Options(chip, timing_only=True)).program
    l2 = L2Cache(chip)
    first, second = (engine._play(program, chip, "warm", l2, lambda started: None) for _ in range(2))
    assert engine.simulate(program, chip, "warm").task_us(chip) == second.task_us(chip)
    assert (second.gm_bytes == 0) == (usable_mib == 160)
    for schedule in (first, second):
        assert schedule.gm_bytes <= 200_000 * schedule.task_us(chip)
