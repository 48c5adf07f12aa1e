import math
from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from ascendsim import RoundMode, SaturationMode, UnaryRepeatParams, VdeqInfo
from ascendsim.models.dtypes import as_dtype
from ascendsim.models.isa.casts import CAST_MODES

# Bits of precision, the exponent of the smallest step, and the first power of two that is too large.
FORMATS = {"float16": (11, -24, 16), "bfloat16": (8, -133, 128), "float32": (24, -149, 128)}
HALF = Fraction(1, 2)
TO_WHOLE = {
    "NONE": round,
    "RINT": round,
    "FLOOR": math.floor,
    "CEIL": math.ceil,
    "TRUNC": math.trunc,
    "ROUND": lambda x: math.trunc(x + (HALF if x > 0 else -HALF)),
    "ODD": lambda x: int(x) if x == int(x) else math.floor(x) | 1,
}


def exact_cast(value, source, result, mode):
    """In fractions, so that it shares nothing with the table's way."""
    if "int" in result:
        limits = np.iinfo(result)
        whole = 0 if value != value else value if math.isinf(value) else TO_WHOLE[mode](Fraction(value))
        return min(max(whole, limits.min), limits.max)
    if not math.isfinite(value) or not value:
        return value
    if source == result:
        return TO_WHOLE[mode](Fraction(value))
    precision, smallest, overflow = FORMATS[result]
    exponent = abs(value).bit_length() if isinstance(value, int) else math.frexp(value)[1]
    step = Fraction(2) ** max(exponent - precision, smallest)
    rounded = TO_WHOLE[mode](Fraction(value) / step) * step
    if abs(rounded) < 2**overflow:
        return float(rounded)
    inwards = mode in ("TRUNC", "ODD", "FLOOR" if value > 0 else "CEIL")
    return math.copysign(2**overflow - 2 ** (overflow - precision) if inwards else math.inf, value)


def awkward(rng, name):
    dtype = as_dtype(name)
    values = rng.integers(0, 256, 64 * dtype.itemsize, np.uint8).view(dtype)
    if "int" in name:
        ties = [
            sign * (2**power + step)
            for power, step in [(12, 2), (12, 6), (25, 2), (25, 6), (60, 2**36 + 1)]
            for sign in (1, -1)
        ]
        return np.append(values, np.array([*ties, 0, 1, -1]).astype(dtype))
    ties = [
        0.5,
        1.5,
        2.5,
        127.5,
        255.5,
        0.49999997,
        1 + 2**-11,
        1 + 3 * 2**-11,
        1 + 2**-8,
        65519,
        65520,
        2**-25,
        2**31,
        2**63,
    ]
    special = np.array([*ties, np.inf, np.nan, 0, 3.4e38, *rng.uniform(0, 300, 12)])
    with np.errstate(all="ignore"):
        return np.concatenate([values, special.astype(dtype), (-special).astype(dtype)])


@pytest.mark.parametrize("pair", [pair for pair in CAST_MODES if "int4" not in pair and pair != "int32>float16"])
def test_every_pair_in_every_mode(on_ub, rng, pair):
    source, result = pair.split(">")
    values, modes = awkward(rng, source), CAST_MODES[pair]

    def body(core, y, x):
        for row, mode in enumerate(modes):
            core.cast(y[128 * row :], x, RoundMode[f"CAST_{mode}"], values.size)

    out = on_ub(body, np.zeros((len(modes), 128), as_dtype(result)), values).out
    with np.errstate(all="ignore"):
        numbers = values.tolist() if "int" in source else values.astype(np.float64).tolist()
        for row, mode in zip(out, modes, strict=True):
            expected = np.array(
                [exact_cast(one, source, result, mode) for one in numbers], result if "int" in result else "f8"
            )
            assert_array_equal(row[: values.size].astype(expected.dtype), expected, mode)


def test_four_bit_elements_are_packed_low_half_first(on_ub):
    def body(core, packed, back, x):
        core.cast(packed.reinterpret_cast("int4"), x, RoundMode.CAST_RINT, 6)
        core.cast(back, packed.reinterpret_cast("int4"), RoundMode.CAST_NONE, 6)

    ran = on_ub(body, np.zeros(3, np.uint8), np.zeros(6, "f2"), np.array([1, -2, 2.5, 100, -100, 0], "f2"))
    assert ran.out.tolist() == [0xE1, 0x72, 0x08]
    assert ran.arrays[1].tolist() == [1, -2, 2, 7, -8, 0]


def test_strides_count_blocks_of_each_side(on_ub):
    x = np.arange(256, dtype=np.float16)
    out = on_ub(
        lambda core, y, x: core.cast(y, x, RoundMode.CAST_NONE, 64, 2, UnaryRepeatParams(1, 1, 8, 8)),
        np.zeros(128, "f4"),
        x,
    ).out
    assert out.tolist() == [*range(64), *range(128, 192)]


def test_narrowing_in_place_is_safe_but_widening_is_not(on_ub):
    x = np.arange(256, dtype=np.float32)
    out = on_ub(lambda core, x: core.cast(x.reinterpret_cast("float16"), x, RoundMode.CAST_NONE, 256), x).out
    assert_array_equal(out.view(np.float16)[:256], x)
    on_ub(lambda core, x: core.cast(x, x.reinterpret_cast("float16"), RoundMode.CAST_NONE, 256), x, findings=["race"])


def test_integers_wrap_round_with_saturation_off(on_ub):
    def body(core, y, x):
        core.set_saturation_flag(False, SaturationMode.CAST)
        core.cast(y, x, RoundMode.CAST_NONE, 2)

    assert on_ub(body, np.zeros(2, np.int16), np.array([65537, -32769], np.int32)).out.tolist() == [1, 32767]


def test_casts_that_the_chip_lacks(on_ub):
    def message(result, mode):
        arrays = np.zeros(8, result), np.zeros(8, np.float32)
        return on_ub(lambda core, y, x: core.cast(y, x, mode, 8), *arrays, findings=["bad-operand"]).messages[0]

    assert message("int32", RoundMode.CAST_NONE) == (
        "Cast of float to int32_t does nothing with CAST_NONE on this chip; "
        "use CAST_RINT, CAST_FLOOR, CAST_CEIL, CAST_ROUND, CAST_TRUNC"
    )
    assert message("int8", RoundMode.CAST_RINT).startswith(
        "Cast does not convert float to int8_t on this chip; it converts"
    )


def test_the_scale_register(on_ub):
    def body(core, y, z, x):
        core.set_deq_scale(0.25)
        core.cast(y, x, RoundMode.CAST_NONE, 2)
        core.add_deq_relu(z, x, x, 2)

    ran = on_ub(body, np.zeros(2, "f2"), np.zeros(2, "f2"), np.array([100_000, -6], np.int32))
    assert [one.tolist() for one in ran.arrays[:2]] == [[24992, -1.5], [49984, 0]]


def test_quantising_fills_half_of_each_block(on_ub):
    def body(core, y, x, table):
        core.set_deq_scale(0.5, -3, True)
        core.cast_deq(y, x, 32, is_vec_deq=False, half_block=False)
        core.set_deq_scale(table, VdeqInfo(tuple(map(float, range(16))), (1,) * 16, (True,) * 16))
        core.cast_deq(y, x, 32)

    x = np.repeat(np.array([10, 1000], np.int16), 16)
    out = on_ub(body, np.zeros((2, 2, 16), np.int8), x, np.zeros(16, np.uint64)).out
    assert out[:, 0].tolist() == [[2] * 16, [127] * 16]
    assert out[0, 1].tolist() == [min(10 * scale + 1, 127) for scale in range(16)]
