import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from ascendsim import BinaryRepeatParams, CopyRepeatParams, MaskMode, SaturationMode, UnaryRepeatParams
from ascendsim.models.dtypes import as_dtype
from ascendsim.models.isa.table import ROWS

SPECIAL = [np.nan, np.inf, -np.inf, 0.0, -0.0, 60000, -60000, 1e-7]


def relu(x):
    return np.where(x < 0, 0, x)


# References work in 64 bits, from dst, the sources and the scalar 3.
BINARY = {
    "Add": lambda d, a, b: a + b,
    "Sub": lambda d, a, b: a - b,
    "Mul": lambda d, a, b: a * b,
    "Div": lambda d, a, b: a / b,
    "Max": lambda d, a, b: np.where((a > b) | (a != a), a, b),
    "Min": lambda d, a, b: np.where((a < b) | (a != a), a, b),
    "AddRelu": lambda d, a, b: relu(a + b),
    "SubRelu": lambda d, a, b: relu(a - b),
}
WITH_SCALAR = {
    "Adds": lambda d, a: a + 3,
    "Muls": lambda d, a: a * 3,
    "Maxs": lambda d, a: np.where(a < 3, 3, a),
    "Mins": lambda d, a: np.where(a > 3, 3, a),
    "LeakyRelu": lambda d, a: np.where(a > 0, a, a * 3),
    "ShiftRight": lambda d, a: a // 8,
}
UNARY = {
    "Abs": lambda d, a: np.where(a < 0, -a, a),
    "Relu": lambda d, a: relu(a),
    "Not": lambda d, a: -1 - a,
    "Exp": lambda d, a: np.e**a,
    "Ln": lambda d, a: np.log2(a) * np.log(2),
    "Sqrt": lambda d, a: np.sqrt(a),
    "Rsqrt": lambda d, a: 1 / np.sqrt(a),
    "Reciprocal": lambda d, a: 1 / a,
}
METHODS = {
    "AddRelu": "add_relu",
    "SubRelu": "sub_relu",
    "LeakyRelu": "leaky_relu",
    "ShiftRight": "shift_right",
    "Not": "not_",
}


def sample(rng, dtype, count):
    values = rng.integers(-100, 100, count) if dtype.kind in "iu" else rng.uniform(-8, 8, count)
    if dtype.kind == "f":
        values[rng.permutation(count)[: len(SPECIAL)]] = SPECIAL
    return values.astype(dtype)


@pytest.mark.parametrize("name", [*BINARY, *WITH_SCALAR, *UNARY])
def test_values_in_every_dtype(on_ub, rng, name):
    reference = (BINARY | WITH_SCALAR | UNARY)[name]
    for dtype in map(as_dtype, ROWS[name].dtypes.split()):
        arrays = [sample(rng, dtype, 200) for _ in range(3 if name in BINARY else 2)]
        scalars = [3] * (name in WITH_SCALAR)
        method = METHODS.get(name, name.lower())
        out = on_ub(lambda core, *tensors: getattr(core, method)(*tensors, *scalars, 150), *arrays).out  # noqa: B023
        with np.errstate(all="ignore"):
            wide = [one.astype(np.float64 if dtype.kind == "f" else np.int64) for one in arrays]
            expected = reference(*wide).astype(dtype)
        tolerance = np.finfo(dtype).eps * 4 if dtype.kind == "f" else 0
        assert_allclose(out[:150], expected[:150], rtol=tolerance)
        assert_array_equal(out[150:], arrays[0][150:])


@pytest.mark.parametrize(
    ("method", "result", "source", "expected"),
    [
        ("fused_mul_add", "float32", "float32", [23, -17, 1002]),
        ("mul_add_relu", "float16", "float16", [23, 0, 1002]),
        ("mul_add_dst", "float32", "float16", [16, 4, 210]),
        ("mul_cast", "int8", "float16", [6, -6, 127]),
        ("mul_cast", "uint8", "float16", [6, 0, 200]),
        ("add_relu_cast", "int8", "int16", [5, 1, 102]),
        ("sub_relu_cast", "float16", "float32", [0, 0, 98]),
        ("and_", "int16", "int16", [2, 2, 0]),
        ("or_", "int16", "int16", [3, -1, 102]),
    ],
)
def test_compound_instructions(on_ub, method, result, source, expected):
    arrays = np.full(3, 10, result), np.array([2, -2, 100], source), np.array([3, 3, 2], source)
    assert on_ub(lambda core, *tensors: getattr(core, method)(*tensors, 3), *arrays).out.tolist() == expected


def test_axpy_from_half_to_float_multiplies_in_float(on_ub):
    out = on_ub(lambda core, y, x: core.axpy(y, x, 1000.0, 2), np.ones(2, "f4"), np.array([1000, -3], "f2")).out
    assert out.tolist() == [1_000_001, -2999]


def test_and_of_32_bit_tensors_counts_16_bit_lanes(on_ub):
    ones = np.full(8, -1, np.int32)
    assert on_ub(lambda core, *tensors: core.and_(*tensors, 8), 0 * ones, ones, ones).out.tolist() == [-1] * 4 + [0] * 4


def test_shifts(on_ub):
    def shifted(dtype, body):
        values = np.array([0xAAAA, 17, 0x4000], np.uint16).view(dtype)
        return on_ub(body, values, values).out.view(np.uint16).tolist()

    assert shifted(np.uint16, lambda core, y, x: core.shift_left(y, x, 1, 3)) == [0x5554, 34, 0x8000]
    assert shifted(np.int16, lambda core, y, x: core.shift_left(y, x, 1, 3)) == [0xD554, 34, 0]
    assert shifted(np.int16, lambda core, y, x: core.shift_right(y, x, 16, 3)) == [0xFFFF, 0, 0]
    rounding = lambda core, y, x: core.shift_right(y, x, 5, 3, 1, UnaryRepeatParams(), round_en=True)  # noqa: E731
    assert shifted(np.int16, rounding) == [0xFD55, 1, 0x200]


def plain_walk(dtype, lanes, block_stride, repeat_stride):
    per_block = 32 // np.dtype(dtype).itemsize
    return [
        (repeat * repeat_stride + lane // per_block * block_stride) * per_block + lane % per_block
        for repeat, lane in lanes
    ]


@pytest.mark.parametrize("seed", range(24))
def test_masks_and_strides_against_a_plain_loop(on_ub, seed):
    rng = np.random.default_rng(seed)
    dtype, repeats = ("int16", "int32")[seed % 2], int(rng.integers(0, 4))
    width = 256 // np.dtype(dtype).itemsize
    params = BinaryRepeatParams(*rng.integers([1, 0, 0, 24, 0, 0], [4, 3, 3, 30, 12, 12]).tolist())
    if seed % 3 == 0:
        mask = int(rng.integers(0, width + 1))
        lanes = [(repeat, lane) for repeat in range(repeats) for lane in range(mask)]
    elif seed % 3 == 1:
        mask = tuple(rng.integers(0, 2**64, 2, np.uint64).tolist())
        lanes = [
            (repeat, lane) for repeat in range(repeats) for lane in range(width) if mask[lane // 64] >> lane % 64 & 1
        ]
    else:
        mask = int(rng.integers(1, 3 * width))
        lanes = [divmod(at, width) for at in range(mask)]

    def body(core, *tensors):
        if seed % 3 == 2:
            core.set_mask_count()
            core.set_vector_mask(mask, dtype, MaskMode.COUNTER)
        core.sub(*tensors, mask, repeats, params, is_set_mask=seed % 3 != 2)

    dst, a, b = rng.integers(-999, 999, (3, 1600)).astype(dtype)
    to, first, second = (plain_walk(dtype, lanes, *params[at::3]) for at in range(3))
    expected = dst.copy()
    expected[to] = a[first] - b[second]
    assert_array_equal(on_ub(body, dst, a, b).out, expected)


def test_a_mask_stays_set_until_a_call_with_a_count(on_ub):
    def body(core, y):
        core.set_vector_mask(0, 0b101, "int32")
        core.duplicate(y, 1, 0, 1, 1, 8, is_set_mask=False)
        core.duplicate(y[8:], 2, 1)
        core.duplicate(y[16:], 3, 0, 1, 1, 8, is_set_mask=False)

    assert on_ub(body, np.zeros(80, np.int32)).out.tolist() == [1, 0, 1, *[0] * 5, 2, *[0] * 7, *[3] * 64]


def test_copy_broadcasts_a_block(on_ub):
    x = np.arange(8, dtype=np.float32)
    out = on_ub(lambda core, y, x: core.copy(y, x, 64, 2, CopyRepeatParams(1, 0, 8, 0)), np.zeros(128, "f4"), x).out
    assert_array_equal(out, np.tile(x, 16))


def test_in_counter_mode_each_repeat_of_copy_has_the_whole_count(on_ub):
    def body(core, y, x):
        core.set_mask_count()
        core.copy(y, x, 72, 2, CopyRepeatParams(1, 2, 9, 1))

    x = np.arange(144, dtype=np.int32).reshape(9, 2, 8)
    assert_array_equal(on_ub(body, 0 * x.swapaxes(0, 1), x).out, x.swapaxes(0, 1))


def test_the_second_source_may_accumulate_across_repeats(on_ub, rng):
    rows = rng.integers(0, 99, (5, 64)).astype(np.float32)
    folded = on_ub(
        lambda core, y, x: core.add(y, x, y, 64, 5, BinaryRepeatParams(1, 1, 1, 0, 8, 0)), np.ones(64, "f4"), rows
    )
    assert_array_equal(folded.out, 1 + rows.sum(axis=0))


def test_any_other_chain_of_repeats_is_a_race(on_ub):
    ran = on_ub(lambda core, x: core.adds(x[64:], x, 1, 128), np.zeros(192, np.float32), findings=["race"])
    assert ran.messages == [
        "Adds reads UB address 256 in repeat 1, after writing it in repeat 0, and the chip may give the old value or "
        "the new; make the source and the destination coincide exactly, or keep them apart"
    ]


def test_overlaps_that_never_read_a_result_are_fine(on_ub):
    x = np.arange(256, dtype=np.float32)
    assert_array_equal(on_ub(lambda core, x: core.add(x, x, x[128:], 128), x).out[:128], x[:128] + x[128:])
    assert_array_equal(
        on_ub(lambda core, x: core.muls(x, x, 2, 8, 4, UnaryRepeatParams(1, 1, 2, 2)), x).out[16:24], 2 * x[16:24]
    )


def test_saturation_mode_keeps_half_results_finite(on_ub):
    def body(core, y, x):
        core.set_saturation_flag(True, SaturationMode.FLOAT)
        core.muls(y, x, 2, 3)
        return core.get_saturation_flag(SaturationMode.FLOAT)

    x = np.array([60000, -np.inf, np.nan], np.float16)
    ran = on_ub(body, x, x)
    assert (ran.out.tolist(), ran.answer) == ([65504, -65504, 0], True)


def test_refused_operands(on_ub):
    x = np.zeros(512, as_dtype("bfloat16"))
    ran = on_ub(lambda core, x: core.add(x, x, x, 8), x, findings=["bad-operand"])
    assert ran.messages == ["Add does not take bfloat16_t on this chip; use half, float, int16_t, int32_t"]
    ran = on_ub(lambda core, x: core.duplicate(x, 1, 128, 257, 1, 8), x, findings=["bad-operand"])
    assert ran.messages == ["Duplicate has a repeat count of 257, but it must be from 0 to 255"]
    on_ub(lambda core, x: core.duplicate(x, 1, 128, 1, 0, 8), x, findings=["bad-operand"])
    ran = on_ub(lambda core, x: core.abs(x, x, 1, 2, UnaryRepeatParams(1, 1, 256, 8)), x, findings=["bad-operand"])
    assert ran.messages == ["Abs has a dstRepStride of 256, but it must be from 0 to 255"]
    on_ub(lambda core, x: core.duplicate(x[4:], 1, 8), x, findings=["misaligned"])
