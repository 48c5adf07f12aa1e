"""Elementwise routines, against the standard library's own functions, one double at a time."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

INF, NAN = math.inf, math.nan
ANY = [-9.5, -2.5, -1.5, -0.75, -0.5, -0.01, 0, 0.01, 0.3, 0.5, 1, 1.5, 2.5, 3.25, 7]
POSITIVE = [x for x in ANY if x > 0]
UNIT = [x for x in ANY if abs(x) < 1]


def logistic(x):
    return (1 + math.tanh(x / 2)) / 2


def gelu(x):
    return x / 2 * (1 + math.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3)))


# Name: the reference, points at which to compare with it, and results at -inf, inf and NaN.
UNARY = {
    "floor": (math.floor, ANY, [-INF, INF, NAN]),
    "ceil": (math.ceil, ANY, [-INF, INF, NAN]),
    "round": (round, ANY, [-INF, INF, NAN]),
    "trunc": (math.trunc, ANY, [-INF, INF, NAN]),
    "frac": (lambda x: math.modf(x)[0], ANY, [NAN, NAN, NAN]),
    "sign": (lambda x: x and math.copysign(1, x), ANY, [-1, 1, 0]),
    "log": (math.log, POSITIVE, [NAN, INF, NAN]),
    "log2": (math.log2, POSITIVE, [NAN, INF, NAN]),
    "log10": (math.log10, POSITIVE, [NAN, INF, NAN]),
    "sin": (math.sin, ANY, [NAN, NAN, NAN]),
    "cos": (math.cos, ANY, [NAN, NAN, NAN]),
    "tan": (math.tan, ANY, [NAN, NAN, NAN]),
    "asin": (math.asin, UNIT, [NAN, NAN, NAN]),
    "acos": (math.acos, UNIT, [NAN, NAN, NAN]),
    "atan": (math.atan, ANY, [-math.pi / 2, math.pi / 2, NAN]),
    "sinh": (math.sinh, ANY, [-INF, INF, NAN]),
    "cosh": (math.cosh, ANY, [INF, INF, NAN]),
    "tanh": (math.tanh, ANY, [-1, 1, NAN]),
    "asinh": (math.asinh, ANY, [-INF, INF, NAN]),
    "acosh": (math.acosh, [1, 1.5, 7, 60000], [NAN, INF, NAN]),
    "atanh": (math.atanh, UNIT, [NAN, NAN, NAN]),
    "erf": (math.erf, ANY, [-1, 1, NAN]),
    "erfc": (math.erfc, ANY, [2, 0, NAN]),
    "lgamma": (math.lgamma, [-1.5, *POSITIVE], []),
    "digamma": (lambda x: (math.lgamma(x + 1e-6) - math.lgamma(x - 1e-6)) / 2e-6, POSITIVE, []),
    "sigmoid": (logistic, [-200, *ANY, 200], [0, 1, NAN]),
    "silu": (lambda x: x * logistic(x), ANY, [NAN, INF, NAN]),
    "gelu": (gelu, ANY, [NAN, INF, NAN]),
    "faster_gelu": (lambda x: x * logistic(1.702 * x), ANY, [NAN, INF, NAN]),
}


@pytest.mark.parametrize(("dtype", "rtol"), [(np.float32, 2e-6), (np.float16, 1e-3)])
@pytest.mark.parametrize("name", UNARY)
def test_unary(on_chip, name, dtype, rtol):
    reference, points, at_edges = UNARY[name]
    x = np.array(points + [-INF, INF, NAN][: len(at_edges)], dtype)
    y, _ = on_chip(lambda core, y, src: getattr(core, name)(y, src, x.size), np.full(x.size + 1, 77, dtype), x)
    assert_allclose(y, [*map(reference, x[: len(points)].tolist()), *at_edges, 77], rtol=rtol, atol=2e-7)


def test_the_polynomial_gelu_is_near_the_true_one(on_chip):
    x = np.array(ANY, np.float32)
    y, _ = on_chip(lambda core, y, src: core.faster_gelu_v2(y, src, x.size), x, x)
    assert_allclose(y, [one * (1 + math.erf(one / math.sqrt(2))) / 2 for one in ANY], atol=0.02)


@pytest.mark.parametrize(
    ("call", "reference"),
    [
        (lambda core, y, a, b: core.fmod(y, a, b), math.fmod),
        (lambda core, y, a, b: core.power(y, b, a), lambda a, b: b**a),
        (lambda core, y, a, b: core.power(y, b, 2.5), lambda a, b: b**2.5),
        (lambda core, y, a, b: core.power(y, 2.5, a), lambda a, b: 2.5**a),
        (lambda core, y, a, b: core.ge_glu(y, a, b), lambda a, b: a * gelu(b)),
        (lambda core, y, a, b: core.re_glu(y, b, a), lambda a, b: b * max(a, 0)),
        (lambda core, y, a, b: core.swi_glu(y, a, b, 2.0), lambda a, b: a * b * logistic(2 * b)),
        (lambda core, y, a, b: core.swish(y, a, 8, 0.5), lambda a, b: a * logistic(a / 2)),
        (lambda core, y, a, b: core.clamp_min(y, a, 0.5, 8), lambda a, b: max(a, 0.5)),
        (lambda core, y, a, b: core.clamp_max(y, a, 0.5, 8), lambda a, b: min(a, 0.5)),
        (lambda core, y, a, b: core.exp(y, a, 8, taylor_expand_level=10), lambda a, b: math.exp(a)),
        (lambda core, y, a, b: core.axpy(y, a, 3.0, core.buffer(np.uint8, 32), 8), lambda a, b: 1 + 3 * a),
    ],
)
def test_two_operands(on_chip, call, reference):
    a, b = [-5.5, -3, -0.25, 0, 0.75, 2, 3, 7.5], [2, 1.5, 0.5, 3, 0.5, 1, 4, 2]
    y, *_ = on_chip(call, np.ones(8, np.float32), np.float32(a), np.float32(b))
    assert_allclose(y, list(map(reference, a, b)), rtol=2e-6)


def test_power_at_its_edges(on_chip):
    base, exponent = np.float32([[-2, -2, 0, 0, 1, NAN, INF, -8], [3, 0.5, 0, -1, NAN, 0, -2, 2]])
    y, *_ = on_chip(lambda core, *tensors: core.power(*tensors), base, base, exponent)
    assert_array_equal(y, [-8, NAN, 1, INF, 1, 1, 0, 64])


def test_whole_powers_truncate_and_wrap(on_chip):
    base, exponent = np.int32([[3, -2, 2, 1, -1, -1, 0, 2], [4, 3, -1, -5, -3, -4, 0, 31]])
    y, *_ = on_chip(lambda core, *tensors: core.power(*tensors), base, base, exponent)
    assert y.tolist() == [81, -8, 0, 1, -1, 1, 1, -(2**31)]


def test_xor_and_its_saturating_sum(on_chip):
    def body(core, y, total, a, b):
        core.xor(y, a, b, 3)
        core.reduce_xor_sum(total, a, b, 4)

    y, total, *_ = on_chip(body, np.int16([0] * 3), np.int16([0]), np.int16([3, -1, 32767, 9]), np.int16([5, 1, 0, 0]))
    assert (y.tolist(), total.tolist()) == ([6, -2, 32767], [32767])
