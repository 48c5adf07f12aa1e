"""Compare, Select and the gathers."""

import operator

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from ascendsim import (
    CMPMODE,
    SELMODE,
    BinaryRepeatParams,
    BrcbRepeatParams,
    GatherMaskParams,
    GatherRepeatParams,
    V,
)


def packed(flags):
    return np.array([sum(int(flag) << at for at, flag in enumerate(eight)) for eight in flags.reshape(-1, 8)], np.uint8)


@pytest.mark.parametrize("mode", CMPMODE)
def test_compare(on_ub, rng, mode):
    a, b = rng.choice([-1, 0, -0.0, 1, np.nan, np.inf], (2, 256)).astype(np.float16)
    test = getattr(operator, mode.name.lower())

    def body(core, y, z, a, b):
        core.compare(y, a, b, mode, 256)
        core.compares(z, a, 1.0, mode, 256)

    ran = on_ub(body, np.zeros(32, np.uint8), np.zeros(32, np.uint8), a, b)
    assert_array_equal(ran.out, packed(test(a, b)))
    assert_array_equal(ran.arrays[1], packed(test(a, 1)))


def test_compare_drops_a_partial_repeat(on_ub):
    arrays = np.zeros(32, np.uint8), np.zeros(128, np.float32)
    ran = on_ub(lambda core, y, x: core.compare(y, x, x, CMPMODE.EQ, 100), *arrays, findings=["bad-operand"])
    assert ran.out.tolist() == [255] * 8 + [0] * 24
    assert ran.messages[0].startswith("Compare of 100 elements compares only 64")


def test_int32_compares_only_for_equality(on_ub):
    arrays = np.zeros(8, np.uint8), np.zeros(64, np.int32)
    assert on_ub(lambda core, y, x: core.compare(y, x, x, CMPMODE.EQ, 64), *arrays).out.tolist() == [255] * 8
    on_ub(lambda core, y, x: core.compare(y, x, x, CMPMODE.LT, 64), *arrays, findings=["bad-operand"])


@pytest.mark.parametrize("mode", SELMODE)
def test_select(on_ub, rng, mode):
    flags, (a, b) = rng.random(256) < 0.5, rng.random((2, 150), np.float32)
    is_scalar = mode == SELMODE.VSEL_TENSOR_SCALAR_MODE
    out = on_ub(
        lambda core, y, bits, a, b: core.select(y, bits, a, 7.0 if is_scalar else b, mode, 150),
        0 * a,
        packed(flags),
        a,
        b,
    ).out
    used = np.resize(flags[:64], 150) if mode == SELMODE.VSEL_CMPMASK_SPR else flags[:150]
    assert_array_equal(out, np.where(used, a, 7 if is_scalar else b))


def test_select_uses_a_bit_for_every_lane_even_if_masked_off(on_ub):
    def body(core, y, bits, x):
        core.select(y, bits, x, 0.0, SELMODE.VSEL_TENSOR_SCALAR_MODE, 2, 2, BinaryRepeatParams())

    out = on_ub(body, np.full(128, 9, "f4"), np.array([0b01, 0b10], np.uint64), np.ones(128, "f4")).out
    assert out[[0, 1, 2, 64, 65]].tolist() == [1, 0, 9, 0, 1]


def test_the_compare_mask_register(on_ub, rng):
    def body(core, y, bits, a, b):
        core.compare(a, b, CMPMODE.GT, 64, BinaryRepeatParams())
        yield core.pipe_barrier(V)
        core.select(y, a, b, 1, BinaryRepeatParams(), SELMODE.VSEL_CMPMASK_SPR)
        core.get_cmp_mask(bits)

    a, b = rng.random((2, 64), np.float32)
    ran = on_ub(body, 0 * a, np.zeros(16, np.uint8), a, b)
    assert_array_equal(ran.out, np.maximum(a, b))
    assert_array_equal(ran.arrays[1][:8], packed(a > b))


def test_select_needs_no_barrier_after_compare(on_ub):
    def body(core, y, bits, x):
        core.compare_scalar(bits, x, 0.0, CMPMODE.GT, 64)
        core.select(y, bits, x, 0.0, SELMODE.VSEL_TENSOR_SCALAR_MODE, 64)

    x = np.arange(-32, 32, dtype=np.float32)
    assert_array_equal(on_ub(body, x, np.zeros(8, np.uint8), x, auto_sync=False).out, x.clip(0))


@pytest.mark.parametrize(("written", "findings"), [(False, []), (True, ["ub-overflow"])])
def test_select_overwrites_the_scratch_area(on_ub, written, findings):
    def body(core, x, bits):
        core.duplicate(core.local_tensor("float32", 188_416 - 256, 128), 1.0, 128 if written else 64)
        core.select(x, bits, x, 0.0, SELMODE.VSEL_TENSOR_SCALAR_MODE, 64)

    on_ub(body, np.zeros(64, "f4"), np.zeros(8, np.uint8), findings=findings)


def test_brcb(on_ub):
    x = np.arange(16, dtype=np.float16)
    out = on_ub(lambda core, y, x: core.brcb(y, x, 2, BrcbRepeatParams(2, 1)), np.zeros((16, 16), "f2"), x).out
    assert_array_equal(out, x.reshape(2, 8).T.reshape(16, 1).repeat(16, axis=1))


@pytest.mark.parametrize("dtype", ["float16", "int32"])
def test_gather(on_ub, rng, dtype):
    x, picks = np.arange(300).astype(dtype), rng.integers(0, 290, 200)
    offsets = (picks * x.itemsize).astype(np.uint32)
    out = on_ub(lambda core, y, x, at: core.gather(y, x, at, 10 * x.dtype.itemsize, 200), x[:200], x, offsets).out
    assert_array_equal(out, picks + 10)


def test_gather_reads_only_what_its_offsets_name(on_ub):
    def body(core, y, offsets):
        half_written = core.buffer("float32", 16)
        core.duplicate(half_written, 5.0, 8)
        core.gather(y, half_written, offsets, 0, 2)

    assert on_ub(body, np.zeros(2, "f4"), np.array([0, 28], np.uint32)).out.tolist() == [5, 5]
    on_ub(body, np.zeros(2, "f4"), np.array([0, 32], np.uint32), findings=["uninitialized"])
    on_ub(body, np.zeros(2, "f4"), np.array([0, 64], np.uint32), findings=["uninitialized", "out-of-bounds"])
    ran = on_ub(body, np.zeros(2, "f4"), np.array([0, 1], np.uint32), findings=["misaligned"])
    assert ran.messages == ["Gather has the offset 1; offsets count bytes, so use multiples of 4"]
    on_ub(body, np.zeros(2, "f4"), np.array([0, 400_000], np.uint32), findings=["out-of-bounds", "uninitialized"])


def test_gatherb(on_ub):
    x, offsets = np.arange(64, dtype=np.uint32).reshape(8, 8), np.arange(7, -1, -1, dtype=np.uint32) * 32
    assert_array_equal(
        on_ub(lambda core, *tensors: core.gatherb(*tensors, 1, GatherRepeatParams()), x, x, offsets).out, x[::-1]
    )


@pytest.mark.parametrize(("pattern", "kept"), [(1, np.s_[0::2]), (2, np.s_[1::2]), (5, np.s_[2::4]), (7, np.s_[:])])
def test_gather_mask_patterns(on_ub, pattern, kept):
    x = np.arange(128, dtype=np.float32)
    ran = on_ub(lambda core, y, x: core.gather_mask(y, x, pattern, False, 0, GatherMaskParams(1, 2, 8, 0)), 0 * x, x)
    assert ran.answer == x[kept].size
    assert_array_equal(ran.out[: ran.answer], x[kept])


def test_gather_mask_by_bits_in_counter_mode(on_ub, rng):
    x, flags = np.arange(192, dtype=np.int32).reshape(2, 96), rng.random((2, 256)) < 0.3
    arrays = np.full(64, -1, np.int32), x, packed(flags).view(np.uint32)
    ran = on_ub(lambda core, *tensors: core.gather_mask(*tensors, True, 70, GatherMaskParams(1, 2, 12, 1)), *arrays)
    expected = x[:, :70][flags[:, :70]].tolist()
    assert (ran.answer, ran.out.tolist()) == (len(expected), expected + [-1] * (64 - len(expected)))


def test_create_vec_index(on_ub):
    assert on_ub(lambda core, y: core.create_vec_index(y, -3, 150), np.zeros(150, np.int32)).out.tolist() == [
        *range(-3, 147)
    ]
    out = on_ub(lambda core, y: core.create_vec_index(y, 0.5, 2, 2, 1, 1), np.zeros(16, "f4")).out
    assert out[[0, 1, 2, 8, 9]].tolist() == [0.5, 1.5, 0, 64.5, 65.5]
