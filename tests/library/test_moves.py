"""Routines that make, pick, sort, move or rescale elements."""

import ml_dtypes
import numpy as np
import pytest
from numpy.testing import assert_array_equal

from ascendsim.models.isa.library import filters, layouts, quantization, sorting, structs
from ascendsim.models.isa.types import TransposeType


@pytest.mark.parametrize(("count", "written"), [(5, 5), (9, 16), (200, 200)])
def test_a_progression_longer_than_a_block_fills_its_last_block(on_chip, count, written):
    (y,) = on_chip(lambda core, y: core.arith_progression(y, -4, 3, count), np.full(256, -9, np.int32))
    assert y.tolist() == [*range(-4, 3 * written - 4, 3), *[-9] * (256 - written)]


@pytest.mark.parametrize(("source", "target", "axis"), [((1, 32), (3, 32), 0), ((5, 1), (5, 7), 1), ((1,), (40,), 0)])
@pytest.mark.parametrize("dtype", [np.float32, np.int8])
def test_broadcast(on_chip, source, target, axis, dtype):
    x = np.arange(1, 1 + np.prod(source), dtype=dtype).reshape(source)
    y, _ = on_chip(
        lambda core, y, x: core.broadcast(y, x, target, source, dim=2, axis=axis), np.zeros(target, dtype), x
    )
    assert_array_equal(y, x.repeat(target[axis], axis))


def test_broadcast_along_the_wrong_axis(on_chip):
    x = np.zeros(64, np.float32)
    result = on_chip(lambda core, y, x: core.broad_cast(y, x, [8, 8], [8, 1], dim=2, axis=0), x, x, findings=True)
    assert "cannot stretch [8, 1] to [8, 8] along axis 0" in result.findings[0].message


def test_pad_and_unpad(on_chip):
    def body(core, padded, packed, x):
        core.pad(padded, x, layouts.PadParams(1, 1, -7), structs.PadTiling(2, 6, 6))
        core.un_pad(packed, padded, layouts.UnPadParams(0, 5), structs.UnPadTiling(2, 8))

    padded, packed, _ = on_chip(body, np.zeros((2, 8), np.int32), np.zeros(6, np.int32), np.arange(12, dtype=np.int32))
    assert padded.tolist() == [[-7, 0, 1, 2, 3, 4, 5, -7], [-7, 6, 7, 8, 9, 10, 11, -7]]
    assert packed.tolist() == [-7, 0, 1, -7, 6, 7]


def test_transposes(on_chip):
    def body(core, plain, by_token, x):
        core.transpose(plain, x, TransposeType.TRANSPOSE_ND2ND_ONLY, structs.ConfusionTransposeTiling(16, 16, 64))
        tiling = structs.ConfusionTransposeTiling(16, 1, 2, 32, 16)
        core.transpose(by_token, x, TransposeType.TRANSPOSE_NZ2ND_0213, tiling)

    x = np.arange(1024, dtype=np.int16)
    plain, by_token, _ = on_chip(body, x.reshape(64, 16), x.reshape(16, 2, 32), x)
    assert_array_equal(plain, np.fromfunction(lambda column, row: 64 * row + column, (64, 16)))
    in_fractals = np.fromfunction(
        lambda token, head, at: 512 * head + 256 * (at // 16) + 16 * token + at % 16, (16, 2, 32)
    )
    assert_array_equal(by_token, in_fractals)


@pytest.mark.parametrize(
    ("target", "shape", "at"), [(6, (2, 1, 2, 6, 16), (1, 0, 1, 4, 1)), (7, (1, 2, 6, 16, 16), (0, 1, 4, 1, 1))]
)
def test_trans_data_there_and_back(on_chip, target, shape, at):
    x = np.zeros((2, 18, 1, 16), np.int16)
    x[..., :6] = np.arange(1, 217).reshape(2, 18, 1, 6)

    def body(core, packed, back, x):
        core.trans_data(packed, x, (2, 18, 1, 2, 3), config=layouts.TransDataConfig(5, target))
        core.trans_data(back, packed, (2, 18, 1, 2, 3), config=layouts.TransDataConfig(target, 5))

    packed, back, _ = on_chip(body, np.ones(shape, np.int16), -x, x)
    assert packed[at] == x[1, 17, 0, 4] and np.count_nonzero(packed) == 216
    assert_array_equal(back, x)


def test_select_takes_the_first_source_where_the_mask_is_zero(on_chip):
    def body(core, first, second, x, mask, tmp):
        info = filters.SelectWithBytesMaskShapeInfo(2, 8, 32)
        core.select_with_bytes_mask(first, x, -1.0, mask, tmp, info)
        core.select(second, -1.0, x, mask, tmp, info)

    x, mask = np.arange(16, dtype=np.float32), np.zeros((2, 32), np.uint8)
    mask[0, 8:], mask[1, 2] = 1, 200
    first, second, *_ = on_chip(body, x, x, x, mask, np.zeros(1024, np.uint8))
    assert first.tolist() == [*range(10), -1, *range(11, 16)] and second.tolist() == [-1] * 10 + [10] + [-1] * 5


@pytest.mark.parametrize("mask", [[0b1010_1001], [1, 0, 0, 1, 0, 1, 0, 1]])
def test_drop_out_by_bits_or_bytes(on_chip, mask):
    x, info = np.arange(1, 9, dtype=np.float32), filters.DropOutShapeInfo(1, 8, len(mask))
    y, *_ = on_chip(lambda core, *all: core.drop_out(*all, 0.5, info), x, x, np.uint8(mask))
    assert y.tolist() == [2, 0, 0, 8, 0, 12, 0, 16]


@pytest.mark.parametrize("dtype", [np.float32, np.float16])
@pytest.mark.parametrize("run", [96, 32])
def test_sort_keeps_ties_in_order(on_chip, normal, dtype, run):
    scores, places = normal(96, dtype=dtype).round(), np.arange(96, dtype=np.uint32)
    scores[[3, 40]] = -np.inf, np.inf

    def body(core, scores, places):
        records, work = core.buffer(dtype, 384), core.buffer(dtype, 384)
        core.sort(records, scores, places, work, 3, is_full_sort=run == 96)
        core.extract(scores, places, records, 3)

    ordered, order = on_chip(body, scores, places)
    assert order.tolist() == sorted(range(96), key=lambda at: (at // run, -scores[at]))
    assert_array_equal(ordered, scores[order])


@pytest.mark.parametrize(("is_largest", "places"), [(True, [9, 4, 7]), (False, [9, 0, 1])])
def test_top_k_puts_nan_first_and_marks_finished_rows(on_chip, is_largest, places):
    x = np.zeros((2, 32), np.float32)
    x[:, [4, 7, 9]] = 5, 5, np.nan

    def body(core, values, indices, x, finished):
        info = sorting.TopKInfo(2, 32, 32)
        core.top_k(values, indices, x, indices, finished, 3, structs.TopkTiling(), info, is_largest, is_has_finish=True)

    values, indices, *_ = on_chip(body, x[:, :8], np.full((2, 8), -1, np.int32), x, np.array([False, True]))
    assert indices.tolist() == [places + [-1] * 5, [32] * 3 + [-1] * 5]
    assert_array_equal(values[:, :3], x[:, places])


def test_quantizing_rounds_ties_to_even_and_saturates(on_chip):
    x = np.float32([-0.25, 0.25, 0.75, 1000, -np.inf, np.nan, -1.25, 2])
    y, _ = on_chip(lambda core, y, x: core.ascend_quant(y, x, 2.0, 1.0, 8), np.ones(8, np.int8), x)
    assert y.tolist() == [0, 2, 2, 127, -128, 0, -2, 5]


def test_quantizing_by_channel(on_chip):
    x, scale = np.float16([[1] * 32, [2] * 32]), np.arange(32, dtype=np.float16)
    y, *_ = on_chip(lambda core, *all: core.ascend_quant(*all), np.zeros((2, 32), np.int8), x, scale, -scale)
    assert y.tolist() == [[0] * 32, list(range(32))]


def test_dequantizing_pads_its_rows(on_chip):
    x, scale, params = np.arange(16, dtype=np.int32), np.float32([0.5, 2, -1]), quantization.DequantParams(2, 8, 3)
    y, *_ = on_chip(
        lambda core, *all: core.ascend_dequant(*all, params), np.zeros((2, 16), ml_dtypes.bfloat16), x, scale
    )
    assert y.astype(float).tolist() == [[0, 2, -2, *[0] * 13], [4, 18, -10, *[0] * 13]]


@pytest.mark.parametrize("is_transpose", [False, True])
def test_anti_quantizing_by_group(on_chip, is_transpose):
    x, scale = np.full((4, 16), 3, np.int8), np.arange(32, dtype=np.float16).reshape(2, 16)
    laid = (lambda array: array.T.copy()) if is_transpose else np.array

    def body(core, y, x, offset, scale):
        core.ascend_anti_quant(y, x, offset, scale, 4, is_transpose=is_transpose)

    y, *_ = on_chip(body, *map(laid, (x.astype(np.float16), x, np.ones_like(scale), scale)))
    assert_array_equal(laid(y), 4 * scale[[0, 0, 1, 1]])
