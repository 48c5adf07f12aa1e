"""What all routines share: temporary space, the mask that they leave, and their cost."""

import numpy as np
import pytest

import ascendsim
from ascendsim.models.chip import load_chip
from ascendsim.models.isa.types import UnaryRepeatParams
from ascendsim.models.pipes import ALL, MTE2, MTE3

X = np.zeros(1024, np.float32)


def messages(result):
    return [f"{finding.severity}: {finding.message.partition(' (core')[0]}" for finding in result.findings]


def routine_work(result, name):
    (instruction,) = (one for one in result.run.program[0].instructions if one.op == name)
    assert instruction.estimated
    return [(work.cost, work.repeats) for work in instruction.work]


def test_the_temporary_buffer_is_spoilt_as_far_as_it_is_needed(on_chip):
    *_, tmp = on_chip(lambda core, y, x, tmp: core.sigmoid(y, x, tmp, 128), X, X, np.ones(200, np.float32))
    assert np.isnan(tmp[:128]).all() and (tmp[128:] == 1).all()


def test_without_one_it_spoils_the_ub_above_the_last_buffer():
    def kernel(core, out):
        x, y = core.buffer(np.float32, 64), core.buffer(np.float32, 64)
        above = core.local_tensor(np.float32, 512, 128)
        core.duplicate(x, 0, 64)
        core.duplicate(above, 1, 128)
        core.sigmoid(y, x)
        yield core.pipe_barrier(ALL)
        core.data_copy(out, above, 128)

    out = np.zeros(128, np.float32)
    ascendsim.run(kernel, out)
    assert np.isnan(out[:64]).all() and (out[64:] == 1).all()


def test_a_store_that_still_reads_the_temporary_buffer_is_a_race():
    def kernel(core, out):
        x, y, tmp = (core.buffer(np.float32, 64) for _ in range(3))
        core.duplicate(x, 0, 64)
        core.duplicate(tmp, 1, 64)
        yield core.pipe_barrier(ALL)
        core.data_copy(out, tmp, 64)
        core.tanh(y, x, tmp)

    assert [finding.kind for finding in ascendsim.run(kernel, X.copy(), strict=False).findings] == ["race"]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (
            lambda core, y, x: core.sin(y, x, core.buffer(np.uint8, 512)),
            "warning: Sin needs 768 bytes of temporary space, but its temporary buffer has 512; enlarge it",
        ),
        (
            lambda core, y, x: (core.buffer(np.uint8, load_chip("910b2").ub_host_bytes - 2 * X.nbytes), core.sin(y, x)),
            "warning: Sin needs 768 bytes of temporary space, but the UB above the last InitBuffer has 0; enlarge it",
        ),
        (
            lambda core, y, x: core.sin(y, x, y),
            "warning: Sin works in its temporary buffer, which overlaps an operand; give it a buffer of its own",
        ),
        (
            lambda core, y, x: core.sin(y.reinterpret_cast(np.int32), x.reinterpret_cast(np.int32)),
            "error: Sin does not take int32_t on this chip; use half, float",
        ),
    ],
)
def test_misuse(on_chip, body, message):
    assert messages(on_chip(body, X, X, findings=True)) == [message]


def test_a_count_that_wrapped_round_is_out_of_bounds(on_chip):
    result = on_chip(lambda core, y, x: core.erf(y, x, 2**32 - 8), X, X, findings=True)
    assert {finding.kind for finding in result.findings} == {"out-of-bounds"}


def test_it_leaves_the_mask_full_and_in_normal_mode(on_chip):
    def body(core, y, x):
        core.set_mask_count()
        core.set_vector_mask(0, 3)
        core.tanh(y, x, 8)
        core.adds(x, x, 1, 0, 1, UnaryRepeatParams(), is_set_mask=False)

    assert on_chip(body, X, X)[1].sum() == 64


@pytest.mark.parametrize(("count", "lanes"), [(8, 64), (40, 8), (128, 64), (140, 16)])
def test_a_progression_leaves_the_mask_of_its_last_addition(on_chip, count, lanes):
    def body(core, y, x):
        core.arange(y, 0, 1, count)
        core.adds(x, x, 1, 0, 1, UnaryRepeatParams(), is_set_mask=False)

    assert on_chip(body, X, X)[1].sum() == lanes


def test_it_is_ordered_against_its_neighbours_without_auto_sync(on_chip):
    def body(core, y, x):
        core.adds(x, x, 1, 64)
        core.log(y, x, 64)
        core.adds(y, y, 2, 64)

    assert (on_chip(body, X, X, auto_sync=False)[0][:64] == 2).all()


def test_a_small_temporary_buffer_costs_more_rounds(on_chip):
    passes = ["simple"] * 3 + ["divide", "transcendental"]
    ample, tight = (
        on_chip(lambda core, *tensors: core.sigmoid(*tensors), X, X, np.zeros(nbytes, np.uint8), findings=True)
        for nbytes in (4096, 1024)
    )
    assert routine_work(ample, "Sigmoid") == [(cost, 16) for cost in passes]
    assert routine_work(tight, "Sigmoid") == [(cost, 4) for cost in passes] * 4


def test_half_data_is_widened_to_twice_the_repeats(on_chip):
    result = on_chip(lambda core, y, x: core.floor(y, x), X.astype(np.float16), X.astype(np.float16), findings=True)
    assert routine_work(result, "Floor") == [("simple", 16)] * 3


@pytest.mark.parametrize("name", ["fill", "init_global_memory", "init_output"])
def test_fill_writes_exactly_its_elements(name):
    def kernel(core, out):
        getattr(core, name)(out[1:], 40_001, 2.5)
        yield core.pipe_barrier(ALL)

    out = np.zeros(40_003, np.float16)
    assert not ascendsim.run(kernel, out).findings
    assert (out[1:-1] == 2.5).all() and out[0] == out[-1] == 0


@pytest.mark.parametrize("waits", [False, True])
def test_buffers_made_after_a_fill_must_wait_for_its_stores(waits):
    def kernel(core, out, x):
        core.fill(out, 64, 0)
        if waits:
            yield core.set_flag(MTE3, MTE2, 0)
            yield core.wait_flag(MTE3, MTE2, 0)
        core.data_copy(core.buffer(np.float32, 64), x, 64)

    kinds = {finding.kind for finding in ascendsim.run(kernel, X.copy(), X, strict=False).findings}
    assert kinds == (set() if waits else {"race"})
