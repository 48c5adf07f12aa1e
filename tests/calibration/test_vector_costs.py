"""Vector costs against published microbenchmarks: the vendor's bank_conflict_ub sample, and CANNBot's board facts."""

import pytest

from ascendsim.models.chip import load_chip
from ascendsim.models.instruction import WORK, Instruction, Walk, Work
from ascendsim.models.timing.costs import cost

CHIP = load_chip("910b2")


def vector(*passes, chip=CHIP):
    return cost(chip, Instruction("Op", 2, WORK, work=passes))


def add(src0, src1, dst, strides=(1, 8)):
    return Work("simple", 32, 64, (Walk(src0, *strides, False), Walk(src1, 1, 8, False), Walk(dst, 1, 8, True)))


@pytest.mark.parametrize(
    ("work", "measured", "tolerance"),
    [
        (add(0, 0x10100, 0x20000), 86, 0),
        (add(0, 0x4000, 0x10000), 150, 0),
        (add(0, 0x10000, 0x14100), 150, 0),
        (add(0, 0x10100, 0x4000), 86, 0),
        (add(0, 0x10100, 0x4020), 135, 0.02),
        (add(0, 0x10100, 0x10100), 86, 0),
        (add(0, 0x10100, 0x10100, strides=(0, 8)), 86, 0),
        (add(0, 0x10100, 0x10100, strides=(0, 1)), 129, 0.1),
    ],
)
def test_dependent_adds(work, measured, tolerance):
    found = vector(work)
    assert found.busy_cycles + found.latency_cycles == pytest.approx(measured, rel=tolerance)


@pytest.mark.parametrize(
    ("work", "measured"), [(add(0, 0x4000, 0x8000), 145), (add(0, 0x4100, 0x8100), 129), (add(0, 0x4100, 0x10000), 74)]
)
def test_streamed_adds(work, measured):
    assert vector(work).busy_cycles == pytest.approx(measured, rel=0.04)


@pytest.mark.parametrize(("stride", "cycles"), [(1, 3), (4, 3), (8, 4), (16, 8), (17, 3), (24, 4), (32, 8)])
def test_block_strides_without_a_mask_write(stride, cycles):
    walks = Walk(0, stride, 8, False), Walk(0x10000, 1, 8, True)
    assert vector(Work("simple", 16, 1, walks, sets_mask=False)).busy_cycles == cycles


def test_one_tensor_as_both_sources_is_read_once():
    assert vector(add(0, 0, 0x10000)).conflict_cycles == 0


def test_conflicts_can_be_switched_off_and_hide_behind_a_slow_operation():
    packed = add(0, 0x4000, 0x8000)
    assert vector(packed).conflict_cycles == 64
    assert vector(packed, chip=load_chip(CHIP, {"vector.bank_conflicts": "false"})).conflict_cycles == 0
    assert vector(packed._replace(cost="divide")).conflict_cycles == 0


def test_the_passes_of_a_routine_wait_for_each_other():
    found = vector(Work("transcendental", 16, 10), Work("transcendental", 32, 10))
    assert found.busy_cycles + found.latency_cycles == (40 + 22) + (20 + 22)
