"""Transposes, sorting, and the copies that change a layout."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import ascendsim
from ascendsim import (
    ALL,
    DataCopyExtParams,
    DataCopyPadExtParams,
    MrgSort4Info,
    MrgSortSrcList,
    Nd2NzParams,
    Nz2NdParamsFull,
    SliceInfo,
    TransDataTo5HDParams,
    TransposeParamsExt,
    TransposeType,
)

RECORD = np.dtype([("score", "f4"), ("index", "u4")])


def test_transpose_in_place(on_ub):
    x = np.arange(256, dtype=np.int16).reshape(16, 16)
    assert_array_equal(on_ub(lambda core, x: core.transpose(x, x), x).out, x.T)


def test_transpose_of_an_image_and_back(on_ub, rng):
    def body(core, y, back, x, work):
        core.transpose(y, x, work, TransposeParamsExt(2, 3, 2, 8, TransposeType.TRANSPOSE_NCHW2NHWC))
        core.transpose(back, y, work, TransposeParamsExt(2, 3, 2, 8, TransposeType.TRANSPOSE_NHWC2NCHW))

    x = rng.random((2, 3, 2, 8), np.float32)
    ran = on_ub(body, np.zeros((2, 2, 8, 3), "f4"), 0 * x, x, np.zeros(7 * 512, np.uint8))
    assert_array_equal(ran.out, x.transpose(0, 2, 3, 1))
    assert_array_equal(ran.arrays[1], x)


@pytest.mark.parametrize("form", ["tensors", "addresses", "stored addresses"])
@pytest.mark.parametrize("dtype", ["int16", "float32"])
def test_trans_data_turns_sixteen_rows(on_ub, dtype, form):
    per_block = 32 // np.dtype(dtype).itemsize
    x, params = (
        np.arange(16 * 2 * per_block).astype(dtype).reshape(16, -1),
        TransDataTo5HDParams(False, False, 2, 16, 1),
    )

    def body(core, y, x, table):
        lists = [y[row * per_block :] for row in range(16)], [x[row * 2 * per_block :] for row in range(16)]
        addresses = [[tensor.address for tensor in one] for one in lists]
        if form == "stored addresses":
            core.set_values(table, np.ravel(addresses))
        arguments = {"tensors": lists, "addresses": addresses, "stored addresses": (table, table[16:])}[form]
        core.trans_data_to5hd(*arguments, params, *[dtype] * (form != "tensors"))

    assert_array_equal(on_ub(body, 0 * x.T, x, np.zeros(32, np.uint64)).out, x.T)


def test_trans_data_of_bytes_moves_half_blocks_and_one_repeat_starts_a_stride_on(on_ub, rng):
    def body(core, y, x):
        lists = ([tensor[32 * row :] for row in range(16)] for tensor in (y, x))
        core.trans_data_to5hd(*lists, TransDataTo5HDParams(False, True, 1, 0, 1))

    x = rng.integers(1, 99, (17, 32), np.int8)
    assert_array_equal(on_ub(body, 0 * x[1:], x).out, np.hstack([x[1:, 16:].T, np.zeros((16, 16))]))


def by_falling_score(records):
    return sorted(records, key=lambda record: -record[0])


@pytest.mark.parametrize("dtype", ["float16", "float32"])
def test_sort32_keeps_ties_in_order(on_ub, rng, dtype):
    scores, indices = rng.integers(-4, 4, 64).astype(dtype), np.arange(100, 164, dtype=np.uint32)
    out = on_ub(
        lambda core, *tensors: core.sort32(*tensors, 2), np.zeros(512, np.uint8).view(dtype), scores, indices
    ).out
    pairs = list(zip(scores.tolist(), indices.tolist(), strict=True))
    found = zip(out[:: 8 // out.itemsize].tolist(), out.view(np.uint32)[1::2].tolist(), strict=True)
    assert list(found) == by_falling_score(pairs[:32]) + by_falling_score(pairs[32:])


@pytest.mark.parametrize(
    ("stops", "indices", "taken"), [(False, [0, 2, 3, 5, 1, 4], (0, 0, 0, 0)), (True, [0, 2, 3, 5], (1, 2, 1, 0))]
)
def test_merge(on_ub, stops, indices, taken):
    def body(core, y, x):
        core.mrg_sort(y, MrgSortSrcList(x, x[4:], x[10:], x), MrgSort4Info((2, 3, 1, 99), stops, 0b111))
        return core.get_mrg_sort_result()

    lists = np.array([(score, at) for at, score in enumerate([9, 2, 9, 7, 1, 5])], RECORD)
    ran = on_ub(body, np.zeros(12, "f4"), lists.view("f4"))
    assert (ran.out.view(RECORD)["index"].tolist(), ran.answer) == (indices + [0] * (6 - len(indices)), taken)


def test_merge_repeats_over_equal_lists(on_ub, rng):
    def body(core, y, x):
        core.mrg_sort(y, MrgSortSrcList(x, x[8:], x[16:], x[24:]), MrgSort4Info((4,) * 4, False, 0b1111, 2))

    lists = np.zeros((2, 4, 4), RECORD)
    lists["score"] = -np.sort(rng.random((2, 4, 4)))
    out = on_ub(body, np.zeros((2, 32), "f4"), lists.view("f4")).out
    assert_array_equal(out[:, 0::2], -np.sort(-lists["score"].reshape(2, 16)))


def through_ub(x, y, load, store):
    def kernel(core, x, y):
        local = core.buffer(x.dtype, 1024)
        load(core, local, x)
        yield core.pipe_barrier(ALL)
        store(core, y, local)

    assert not ascendsim.run(kernel, x, y).findings
    return y


def test_slices():
    x = np.arange(3 * 87, dtype=np.float32).reshape(3, 87)
    wanted, dense = (
        [SliceInfo(16, 70, 7, 3, 87), SliceInfo(0, 2, 1, 1, 3)],
        [SliceInfo(0, 47, 0, 3, 48), SliceInfo(0, 1, 0, 1, 2)],
    )
    y = through_ub(
        x,
        0 * x,
        lambda core, ub, x: core.data_copy(ub, x, dense, wanted, 2),
        lambda core, y, ub: core.data_copy(y, ub, wanted, dense, 2),
    )
    x[1] = x[:, :16] = x[:, 40:47] = x[:, 71:] = 0
    assert_array_equal(y, x)


def test_nd_to_nz_and_back():
    def load(core, ub, x):
        core.data_copy(ub, x, Nd2NzParams(1, 4, 24, 0, 24, 4, 1, 0))

    x = np.arange(96, dtype=np.float16).reshape(4, 24)
    padded = np.pad(x, ((0, 0), (0, 8)))
    fractals = through_ub(x, np.ones((2, 4, 16), "f2"), load, lambda core, y, ub: core.data_copy(y, ub, 128))
    assert_array_equal(fractals, [padded[:, :16], padded[:, 16:]])
    back = through_ub(
        x,
        np.ones((4, 32), "f2"),
        load,
        lambda core, y, ub: core.data_copy(y, ub, Nz2NdParamsFull(1, 4, 32, 1, 4, 32, 1)),
    )
    assert_array_equal(back, padded)


@pytest.mark.parametrize(
    ("padding", "expected"),
    [
        (DataCopyPadExtParams(True, 0, 0, 9), [1, 2, 3, 1, 1, 1, 1, 1]),
        (DataCopyPadExtParams(True, 2, 1, 9), [9, 9, 1, 2, 3, 9, 9, 9]),
        (DataCopyPadExtParams(False, 1, 0, 9), [7, 1, 2, 3, 7, 7, 7, 7]),
    ],
)
def test_padding(padding, expected):
    def load(core, ub, x):
        core.set_pad_value(7, "int32")
        core.data_copy_pad(ub, x, DataCopyExtParams(1, 12), padding)

    y = through_ub(
        np.array([1, 2, 3], np.int32), np.zeros(8, np.int32), load, lambda core, y, ub: core.data_copy(y, ub, 8)
    )
    assert y.tolist() == expected
