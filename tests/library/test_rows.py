"""Routines that work along the rows of a matrix. Padding holds a huge value, which would show in any reduction."""

import numpy as np
import pytest
import scipy.special
import scipy.stats
from numpy.testing import assert_allclose, assert_array_equal

from ascendsim.models.errors import NotModelledError
from ascendsim.models.isa.library import normalization as norms
from ascendsim.models.isa.library import reductions, structs
from ascendsim.models.isa.library.softmax import SoftMaxParams, SoftMaxShapeInfo

TILING, SHAPE = structs.SoftMaxTiling(), SoftMaxShapeInfo(3, 16, 3, 13)
BLOCKS, THREE = np.zeros((3, 8), np.float32), np.zeros(3, np.float32)


def close(actual, expected, rtol=2e-5):
    assert_allclose(actual, expected, rtol=rtol, atol=rtol / 10)


@pytest.fixture
def x(normal):
    padded = normal(3, 16)
    padded[:, 13:] = 50
    return padded


@pytest.mark.parametrize("dtype", [np.float32, np.float16])
def test_softmax(on_chip, x, dtype):
    x[1, 2], x[2, :13] = -np.inf, x[2, :13] + 1000
    x = x.astype(dtype)
    y, sums, maxima, _ = on_chip(lambda core, *all: core.soft_max(*all, TILING, SHAPE), x, BLOCKS, BLOCKS, x)
    data = x[:, :13].astype(float)
    close(y[:, :13], scipy.special.softmax(data, axis=1), 1e-3)
    assert_array_equal(maxima, data.max(axis=1)[:, None] + BLOCKS)
    close(np.log(sums) + maxima, scipy.special.logsumexp(data, axis=1)[:, None] + BLOCKS)


def test_softmax_of_nan_or_of_nothing_is_nan_in_that_row_alone(on_chip, x):
    x[0, 5], x[1, :13] = np.nan, -np.inf
    (y,) = on_chip(lambda core, x: core.soft_max(x, x, TILING, SHAPE), x)
    assert np.isnan(y[:, :13]).sum(axis=1).tolist() == [13, 13, 0]


def test_log_softmax_is_to_base_ten_and_simple_softmax_reuses_its_statistics(on_chip, x):
    def body(core, logs, y, sums, maxima, x):
        core.log_soft_max(logs, sums, maxima, x, core.buffer(np.uint8, 2048), TILING, SHAPE)
        core.simple_soft_max(y, sums, maxima, x, TILING, SHAPE)

    logs, y, *_ = on_chip(body, x, x, BLOCKS, BLOCKS, x)
    close(logs[:, :13], scipy.special.log_softmax(x[:, :13], axis=1) / np.log(10))
    close(y[:, :13], scipy.special.softmax(x[:, :13], axis=1))


def test_two_tiles_of_flash_softmax_make_the_whole(on_chip, normal):
    whole, shape = 3 * normal(3, 32), SoftMaxShapeInfo(3, 16, 3, 16)

    def body(core, first, second, sums, maxima, decay):
        for tile in (first, second):
            core.softmax_flash_v2(
                tile, sums, maxima, tile, decay, sums, maxima, TILING, shape, is_update=tile is second
            )

    first, second, sums, _, decay = on_chip(body, whole[:, :16], whole[:, 16:], BLOCKS, BLOCKS, BLOCKS)
    close(np.hstack([first * decay[:, :1], second]) / sums[:, :1], scipy.special.softmax(whole, axis=1))


def test_flash_v3_shifts_each_eighth_by_its_mean(on_chip, normal):
    x, blocks = normal(8, 512), np.zeros((8, 8), np.float32)

    def body(core, x, means, sums, maxima, decay):
        params = SoftMaxParams(8, 512, 8, 512, alpha=0.5)
        core.softmax_flash_v3(x, means, sums, maxima, x, decay, means, sums, maxima, TILING, params)

    y, means, sums, *_ = on_chip(body, x, blocks, blocks, blocks, blocks)
    shifted = x + x.reshape(8, 8, 64).mean(axis=2).repeat(64, axis=1)
    close(y / sums[:, :1], scipy.special.softmax(shifted, axis=1))
    close(means[:, 0], x.mean(axis=1))


def test_softmax_gradient_is_the_jacobian_product(on_chip, x, normal):
    y = normal(3, 16)
    y[:, :13] = scipy.special.softmax(y[:, :13], axis=1)

    def body(core, out, front, grad, y):
        core.softmax_grad(out, grad, y, TILING, False, SHAPE)
        core.softmax_grad_front(front, grad, y, TILING, SHAPE)

    out, front, *_ = on_chip(body, x, BLOCKS, x, y)
    pairs = list(zip(y[:, :13], x[:, :13], strict=True))
    close(out[:, :13], [(np.diag(p) - np.outer(p, p)) @ grad for p, grad in pairs])
    close(front[:, 7], [p @ grad for p, grad in pairs])


@pytest.mark.parametrize(("bits", "rows"), [(0x3F800000, [1]), (0x40400000, [])])
def test_adjust_overwrites_rows_by_the_bits_of_their_maximum(on_chip, x, bits, rows):
    answers, maxima = [], BLOCKS + np.float32([[0], [1], [2]])
    y, _ = on_chip(lambda core, *all: answers.append(core.adjust_soft_max_res(*all, bits, -1.0, SHAPE)), x, maxima)
    x[rows] = -1
    assert answers == [bool(rows)] and (y == x).all()


def test_the_cube_layout_is_refused_by_name(on_chip, x):
    with pytest.raises(NotModelledError, match="SoftMax on data in the NZ format"):
        on_chip(lambda core, x, s: core.soft_max(x, s, s, x, TILING, SHAPE, is_nz=True), x, BLOCKS)


def test_rows_must_be_padded_to_blocks(on_chip, x):
    result = on_chip(lambda core, x: core.soft_max(x, x, TILING, SoftMaxShapeInfo(3, 13, 3, 13)), x, findings=True)
    assert "has rows of 13 elements, 13 apart" in result.findings[0].message


def test_rms_norm(on_chip, x, normal):
    gamma = normal(16)
    y, *_ = on_chip(lambda core, *all: core.rms_norm(*all, 0.0, structs.RmsNormTiling(1, 3, 16, 13)), x, x, gamma)
    close(y[:, :13], (x / np.linalg.norm(x[:, :13], axis=1)[:, None] * 13**0.5 * gamma)[:, :13])


@pytest.mark.parametrize("form", ["variance", "rstd", "deep", "given"])
def test_layer_norm_in_each_form(on_chip, x, normal, form):
    gamma, beta, tiling = normal(16), normal(16), structs.LayerNormTiling(3, 1, 16, 13)

    def body(core, y, mean, spread, x, gamma, beta):
        if form == "rstd":
            shape, separate = norms.LayerNormPara(3, 13, 16), structs.LayerNormSeparateTiling()
            core.layer_norm(y, mean, spread, x, gamma, beta, 0.0, shape, separate)
        elif form == "deep":
            core.muls(y, x, -2, 48)
            core.deep_norm(y, mean, spread, x, y, beta, gamma, 3.0, 0.0, tiling)
        else:
            core.layer_norm(y, mean, spread, x, gamma, beta, 0.0, tiling)
        if form == "given":
            core.duplicate(y, 0, 48)
            core.normalize(y, spread, mean, spread, x, gamma, beta, 0.0, norms.NormalizePara(3, 13, 16))

    y, mean, spread, *_ = on_chip(body, x, THREE, THREE, x, gamma, beta)
    close(y[:, :13], scipy.stats.zscore(x[:, :13], axis=1) * gamma[:13] + beta[:13])
    close(mean, x[:, :13].mean(axis=1))
    close(spread, x[:, :13].std(axis=1) ** (2 if form in ("variance", "deep") else -1))


def test_layer_norm_gradients_match_finite_differences(on_chip, normal):
    x, grad, gamma, tiling = normal(3, 8), normal(3, 8), normal(8), structs.LayerNormGradTiling(0, 1, 3, 8, 8)

    def body(core, x_grad, gamma_grad, beta_grad, unit, grad, *given):
        core.layer_norm_grad(x_grad, unit, grad, *given, 0.0, tiling)
        core.layer_norm_grad_beta(gamma_grad, beta_grad, unit, grad, tiling)

    def loss(x):
        return (scipy.stats.zscore(x, axis=1) * gamma * grad).sum()

    x_grad, gamma_grad, beta_grad, *_ = on_chip(body, x, gamma, gamma, x, grad, x, x.var(1), x.mean(1), gamma)
    nudges = 1e-6 * np.eye(24).reshape(24, 3, 8)
    close(x_grad.ravel(), [(loss(x + nudge) - loss(x - nudge)) / 2e-6 for nudge in nudges], 1e-4)
    close(gamma_grad, (scipy.stats.zscore(x, axis=1) * grad).sum(axis=0))
    close(beta_grad, grad.sum(axis=0))


@pytest.mark.parametrize("count", [24, 19])
def test_welford_finds_the_moments_of_a_row_taken_in_pieces(on_chip, normal, count):
    x, lanes, tail = normal(24) + 100, np.zeros(8, np.float32), count - 16

    def body(core, mean, variance, means, squares, x):
        for piece, length in enumerate((8, 8, tail)):
            params = norms.WelfordUpdateParam(1, 8, length, 1 / (piece + 1))
            core.welford_update(means, squares, means, squares, x[8 * piece :], params)
        params = norms.WelfordFinalizePara(3, 8, 3, tail, 2, 8 - tail, 1 / 8, 1 / count)
        core.welford_finalize(mean, variance, means, squares, params)

    mean, variance, *_ = on_chip(body, lanes[:1], lanes[:1], lanes, lanes, x)
    close([mean[0], variance[0]], [x[:count].mean(), x[:count].var()], 1e-4)


def test_sum_and_mean(on_chip):
    def body(core, sums, means, x):
        core.sum(sums, x, reductions.SumParams(2, 8, 3))
        core.mean(means, x, reductions.MeanParams(2, 8, 3))

    sums, means, _ = on_chip(body, THREE, THREE, np.arange(16, dtype=np.float32))
    assert (sums.tolist(), means.tolist()) == ([3, 27, 0], [1, 9, 0])


@pytest.mark.parametrize(
    ("name", "of_rows", "of_columns"),
    [
        ("sum", [2, np.nan], [1, np.nan, 2]),
        ("mean", [2 / 3, np.nan], [0.5, np.nan, 1]),
        ("prod", [0, np.nan], [0, np.nan, 1]),
        ("max", [1, np.nan], [1, np.nan, 1]),
        ("min", [0, np.nan], [0, np.nan, 1]),
    ],
)
def test_reductions_along_either_axis(on_chip, name, of_rows, of_columns):
    def body(core, by_row, by_column, x):
        getattr(core, f"reduce_{name}")(by_row, x, [2, 3], True, reductions.ReducePattern.AR)
        getattr(core, f"reduce_{name}")(by_column, x, [2, 3], True, reductions.ReducePattern.RA)

    x = np.pad(np.float32([[0, 1, 1], [1, np.nan, 1]]), ((0, 0), (0, 5)), constant_values=50)
    by_row, by_column, _ = on_chip(body, THREE[:2], THREE, x)
    close([*by_row, *by_column], of_rows + of_columns)


def test_any_and_all_and_a_source_that_is_given_up(on_chip):
    def body(core, some, every, x):
        core.reduce_any(some, x, [3, 8], True)
        core.reduce_all(every, x, [3, 8], True, is_reuse_source=True)

    some, every, x = on_chip(body, THREE, THREE, np.float32([[0] * 8, [0, 1] * 4, [1] * 8]))
    assert (some.tolist(), every.tolist()) == ([0, 1, 1], [0, 0, 1]) and np.isnan(x).all()


@pytest.mark.parametrize(("is_last_axis", "expected"), [(True, [range(1, 9)] * 2), (False, [[1] * 8, [2] * 8])])
def test_cum_sum(on_chip, is_last_axis, expected):
    info, config = reductions.CumSumInfo(2, 8), reductions.CumSumConfig(is_last_axis, output_last_row=True)
    ones = np.ones((2, 8), np.float32)
    y, last, _ = on_chip(lambda core, *all: core.cum_sum(*all, info, config=config), ones, ones[0], ones)
    assert_array_equal([*y, last], [*expected, expected[-1]])
