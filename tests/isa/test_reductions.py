import numpy as np
import pytest
from numpy.testing import assert_array_equal

from ascendsim import ReduceOrder, ReduceType


@pytest.fixture
def rows(rng):
    """Small whole numbers, so that sums are exact in any order and extremes tie."""
    return rng.integers(-9, 9, (3, 64)).astype(np.float32)


@pytest.mark.parametrize("kind", ["sum", "max", "min"])
def test_blocks_and_repeats_under_both_names(on_ub, rows, kind):
    def body(core, blocks, repeats, again, x):
        getattr(core, f"block_reduce_{kind}")(blocks, x, 3, 20, 1, 1, 8)
        getattr(core, f"whole_reduce_{kind}")(
            repeats, x, 20, 3, 2, 1, 8, *[ReduceOrder.ORDER_ONLY_VALUE] * (kind != "sum")
        )
        core.reduce_repeat(again, x, 20, 3, 2, 1, 8, ReduceOrder.ORDER_ONLY_VALUE, ReduceType[kind.upper()])

    blocks, repeats, again, _ = on_ub(body, np.full((3, 8), 99, "f4"), *np.full((2, 3, 2), 99, "f4"), rows).arrays
    reduce = getattr(np, kind)
    assert blocks.tolist() == [[reduce(row[:8]), reduce(row[8:16]), reduce(row[16:20]), *[99] * 5] for row in rows]
    assert repeats.tolist() == again.tolist() == [[reduce(row[:20]), 99] for row in rows]


def test_pairs(on_ub, rows):
    out = on_ub(lambda core, y, x: core.pair_reduce_sum(y, x, 3, 63, 1, 1, 8), np.zeros((3, 32), "f4"), rows).out
    rows[:, 63] = 0
    assert_array_equal(out, rows[:, 0::2] + rows[:, 1::2])


@pytest.mark.parametrize(
    ("order", "expected"),
    [("VALUE_INDEX", [0x4500, 3, 0xFC00, 1]), ("INDEX_VALUE", [3, 0x4500, 1, 0xFC00]), ("ONLY_INDEX", [3, 0, 1, 0])],
)
def test_the_first_extreme_among_active_lanes(on_ub, order, expected):
    x = np.full((2, 128), -np.inf, np.float16)
    x[0, [0, 3, 70]] = 9, 5, 5

    def body(core, y, x):
        core.whole_reduce_max(y, x, (2**64 - 2, 2**64 - 1), 2, 1, 1, 8, ReduceOrder[f"ORDER_{order}"])
        return core.get_reduce_max_min_count("float16")

    ran = on_ub(body, np.zeros(4, "f2"), x)
    assert ran.out.view(np.uint16).tolist() == expected
    assert (ran.answer[0], ran.answer[1].view(np.uint16)) == (5, 3)


def test_an_empty_mask_writes_nothing(on_ub, rows):
    def body(core, y, x):
        core.whole_reduce_sum(y, x, 0, 3, 1, 1, 8)
        core.reduce_max(y, x, x, 0)

    assert on_ub(body, np.ones(8, "f4"), rows).out.tolist() == [1] * 8


def test_sums_are_a_tree_within_a_repeat_and_in_turn_between_them(on_ub):
    def body(core, y, x):
        core.reduce_sum(y, x, x, 4)
        core.reduce_sum(y[1:], x, x, 4 * 128)
        return core.get_acc_val("float16")

    x = np.zeros(512, np.float16)
    x[[0, 2, 3, 128, 256, 384]] = 2048, 1, 1, 2, 1, 1  # 2048 + 1 rounds back to 2048
    ran = on_ub(body, np.zeros(2, "f2"), x)
    assert (ran.out.tolist(), ran.answer) == ([2050, 2052], 2052)


def test_sum_with_a_mask_and_many_repeats(on_ub):
    arrays = np.zeros(1, "f4"), np.arange(2400, dtype="f4"), np.zeros(300, "f4")
    out = on_ub(lambda core, *tensors: core.reduce_sum(*tensors, 2, 300, 1), *arrays).out
    assert out[0] == arrays[1].reshape(300, 8)[:, :2].sum()


@pytest.mark.parametrize("count", [5, 64, 200, 5000])
def test_extremes_of_a_whole_tensor(on_ub, rng, count):
    def body(core, y, x, work):
        core.reduce_max(y, x, work, count, True)
        core.reduce_min(y[2:], x, work, count)

    x = rng.integers(-50, 50, 5000).astype(np.float32)
    out = on_ub(body, np.zeros(4, "f4"), x, np.zeros(256, "f4")).out
    assert (out[0], out.view(np.uint32)[1], out[2], out[3]) == (x[:count].max(), x[:count].argmax(), x[:count].min(), 0)


def test_nan_wins(on_ub, rows):
    rows[1, 7] = np.nan
    out = on_ub(lambda core, y, x: core.reduce_min(y, x, x, 192, True), np.zeros(2, "f4"), rows).out
    assert np.isnan(out[0])
    assert out.view(np.uint32)[1] == 71


def test_too_small_a_work_tensor(on_ub):
    arrays = np.zeros(8, "f4"), np.zeros(640, "f4"), np.zeros(8, "f4")
    on_ub(lambda core, *tensors: core.reduce_max(*tensors, 640), *arrays, findings=["out-of-bounds"])


def test_the_scalar_unit_waits_for_a_whole_reduction(on_ub, rows):
    def body(core, y, x):
        core.reduce_sum(y, x, x, 192)
        return core.get_value(y, 0)

    assert on_ub(body, np.zeros(1, "f4"), rows, auto_sync=False).answer == rows.sum()
