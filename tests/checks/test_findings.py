"""Each rule with a kernel that breaks it, and where it helps, the twin that does not."""

import numpy as np
import pytest

import ascendsim
from ascendsim import ALL, MTE2, MTE3, VECIN, VECOUT, CacheLine, DataCopyExtParams, DataCopyPadExtParams, S, V


def findings(kernel, *arguments, notes=False, **options):
    x = np.ones(256, np.float32)
    result = ascendsim.run(kernel, x, *arguments, strict=False, **options)
    return [one for one in result.findings if notes or one.severity != "note"]


def only(kernel, *arguments, **options):
    """The one finding's kind, its lines counted from the kernel's first, and its message."""
    (finding,) = findings(kernel, *arguments, **options)
    return finding.kind, [at.line - kernel.__code__.co_firstlineno for at in finding.locations], finding.message


def test_one_missing_flag_is_one_finding_with_a_count():
    def kernel(core, x):
        a = core.local_tensor(np.float32, 0, 256)
        for _ in range(100):
            core.data_copy(a, x, 64)
            core.muls(a[64:], a, 2.0, 64)
            core.adds(a[128:], a, 2.0, 64)
            yield core.pipe_barrier(ALL)

    first = kernel.__code__.co_firstlineno
    assert only(kernel, block_dim=2) == (
        "race",
        [4, 3, 5],
        f"Muls on V reads UB bytes 0 to 256, which DataCopy on MTE2 writes at line {first + 3}, and nothing "
        f"orders them; add SetFlag/WaitFlag<HardEvent::MTE2_V> between line {first + 3} and line {first + 4} "
        "(core 0, pass 1, 400 times on 2 cores in all)",
    )


def test_a_race_is_found_however_long_ago_the_first_access_was():
    def kernel(core, x):
        a = core.local_tensor(np.float32, 0, 40_000)
        core.duplicate(a, 0.0, 8)
        for at in range(3000):
            core.duplicate(a[8 + 8 * (at % 1500) :], 0.0, 8)
        core.data_copy(x, a, 8)

    assert only(kernel)[:2] == ("race", [5, 2])


def write_and_read(core, x, flush, invalidate):
    core.get_value(x, 0 if core.block_idx else 128)
    yield core.sync_all()
    if core.block_idx == 0:
        core.set_value(x, 0, 2.0)
        if flush:
            core.data_cache_clean_and_invalid(x, CacheLine.SINGLE_CACHE_LINE)
    yield core.sync_all()
    if invalidate:
        core.data_cache_clean_and_invalid(x, CacheLine.ENTIRE_DATA_CACHE)
    core.get_value(x, 0)


def test_the_scalar_cache_must_be_flushed_by_the_writer_and_invalidated_by_the_reader():
    assert findings(write_and_read, True, True, block_dim=2) == []
    assert "that write may still be in the scalar cache" in only(write_and_read, False, True, block_dim=2)[2]
    assert "the scalar cache may hold an older copy" in only(write_and_read, True, False, block_dim=2)[2]


@pytest.mark.parametrize(("stride", "kinds"), [(15, ["race"]), (16, [])])
def test_scalar_writes_of_two_cores_must_not_share_a_line(stride, kinds):
    def kernel(core, x):
        core.set_value(x, stride * core.block_idx, 0.0)

    assert [one.kind for one in findings(kernel, block_dim=2)] == kinds


@pytest.mark.parametrize(("step", "severity"), [(0, "warning"), (1, "error")])
def test_cores_that_store_the_same_values_are_only_warned(step, severity):
    def kernel(core, x):
        a = core.buffer(np.float32, 8)
        core.set_values(a, np.full(8, step * core.block_idx))
        core.data_copy(x, a, 8)

    assert [(one.kind, one.severity) for one in findings(kernel, block_dim=3)] == [("race", severity)]


def test_atomics_of_different_kinds_race():
    def kernel(core, x, mixed):
        a = core.local_tensor(np.float32, 0, 8)
        core.set_values(a, np.ones(8))
        (core.set_atomic_max if mixed and core.block_idx else core.set_atomic_add)(np.float32)
        core.data_copy(x, a, 8)

    assert findings(kernel, False, block_dim=3) == []
    assert only(kernel, True, block_dim=3)[:2] == ("race", [4])


@pytest.mark.parametrize("timing_only", [False, True])
def test_a_hang_names_the_set_that_may_have_been_meant(timing_only):
    def kernel(core, x):
        yield core.set_flag(MTE2, V, 1)
        yield core.wait_flag(MTE2, V, 0)

    kind, lines, message = only(kernel, timing_only=timing_only)
    assert (kind, lines) == ("deadlock", [2, 1])
    assert "for MTE2_V id 0, which is never set; the nearest set" in message
    assert "is MTE2_V id 1" in message


def test_a_hang_in_front_of_a_scalar_read():
    def kernel(core, x):
        yield core.wait_flag(V, S, 0)
        core.get_value(x, 0)

    assert only(kernel)[:2] == ("deadlock", [1])


def test_a_full_queue_can_keep_a_set_from_ever_being_issued():
    def kernel(core, x, behind):
        yield core.wait_flag(MTE2, V, 0)
        for _ in range(behind):
            yield core.pipe_barrier(V)
        yield core.set_flag(MTE2, V, 0)

    assert findings(kernel, 3) == []
    assert only(kernel, 1000)[:2] == ("deadlock", [1, 4])


def test_a_core_that_skips_sync_all_is_named():
    def kernel(core, x):
        if core.block_idx != 2:
            yield core.sync_all()

    assert "core 2 never gets there" in only(kernel, block_dim=4)[2]


def test_flags_misused():
    def left_set(core, x):
        yield core.set_flag(V, MTE3, 0)

    def set_twice(core, x):
        yield core.set_flag(V, MTE3, 0)
        yield core.set_flag(V, MTE3, 0)
        yield core.wait_flag(V, MTE3, 0)
        yield core.wait_flag(V, MTE3, 0)

    def one_pipe(core, x):
        yield core.set_flag(MTE2, MTE2, 0)

    def id_too_large(core, x):
        for call in (core.set_flag, core.wait_flag):
            yield call(V, MTE3, 8)

    for kernel, lines in ((left_set, [1]), (set_twice, [2, 1]), (one_pipe, [1]), (id_too_large, [2])):
        assert only(kernel)[:2] == ("flag-misuse", lines)


def test_queues_misused():
    def after_free(core, x):
        queue = core.queue(VECOUT, 1, 32)
        a = yield queue.alloc_tensor(np.float32)
        yield queue.free_tensor(a)
        core.duplicate(a, 0.0, 8)

    def freed_twice(core, x):
        queue = core.queue(VECOUT, 1, 32)
        a = yield queue.alloc_tensor(np.float32)
        yield queue.free_tensor(a)
        yield queue.free_tensor(a)

    def wrong_queue(core, x):
        loads = core.queue(VECIN, 1, 32)
        a = yield loads.alloc_tensor(np.float32)
        yield core.queue(VECOUT, 1, 32).free_tensor(a)

    def empty(core, x):
        queue = core.queue(VECIN, 1, 32)
        yield queue.deque()

    def too_deep(core, x):
        queue = core.queue(VECIN, 2, 32, depth=1)
        for _ in range(2):
            yield queue.enque((yield queue.alloc_tensor(np.float32)))
        yield queue.deque()
        yield queue.deque()

    cases = (after_free, [4, 3]), (freed_twice, [4, 3]), (wrong_queue, [3, 1]), (empty, [2, 1]), (too_deep, [3, 1])
    for kernel, lines in cases:
        assert only(kernel)[:2] == ("queue-misuse", lines)


@pytest.mark.parametrize(
    ("at", "severity"), [(248, None), (250, "note"), (256, "note"), (258, "error"), (-1, "error"), (2**40, "error")]
)
def test_gm_bounds_allow_the_allocators_padding(at, severity):
    def kernel(core, x):
        core.data_copy(core.local_tensor(np.float32, 0, 8), x[at:], 8)

    assert [(one.kind, one.severity) for one in findings(kernel, notes=True)] == [("out-of-bounds", severity)] * bool(
        severity
    )


def test_operands_that_the_chip_refuses():
    def wrong_dtype(core, x):
        a = core.local_tensor("bfloat16", 0, 128)
        core.add(a, a, a, 128)

    def too_many_repeats(core, x):
        core.duplicate(core.local_tensor(np.float32, 0, 64), 0.0, 64, 256, 1, 0)

    def too_much_padding(core, x):
        a = core.local_tensor(np.float32, 0, 64)
        core.data_copy_pad(a, x, DataCopyExtParams(1, 4), DataCopyPadExtParams(True, 0, 63, 0))

    for kernel, line in ((wrong_dtype, 2), (too_many_repeats, 1), (too_much_padding, 2)):
        assert only(kernel)[:2] == ("bad-operand", [line])


@pytest.mark.parametrize(("stored", "kinds"), [(5, []), (6, ["uninitialized"])])
def test_unwritten_lanes_matter_only_once_they_are_stored(stored, kinds):
    def kernel(core, x):
        a, b = core.buffer(np.float32, 64), core.buffer(np.float32, 64)
        core.duplicate(a, 1.0, 5)
        core.exp(b, a, 64)
        core.add(b, b, b, 64)
        yield core.pipe_barrier(ALL)
        core.data_copy_pad(x, b, DataCopyExtParams(1, 4 * stored))

    assert [one.kind for one in findings(kernel)] == kinds


def test_unwritten_data_survives_a_cast_to_integers():
    def kernel(core, x):
        a, b = core.buffer(np.float32, 64), core.buffer(np.int32, 64)
        core.duplicate(a, 1.0, 32)
        core.cast(b, a, ascendsim.RoundMode.CAST_RINT, 64)
        yield core.pipe_barrier(ALL)
        core.data_copy(x.reinterpret_cast(np.int32), b, 64)

    assert "stores to bytes 128 to 256 of 'x' values that were never written" in only(kernel)[2]


@pytest.mark.parametrize(("stored", "severities"), [(32, ["note"]), (64, ["error", "note"])])
def test_unwritten_data_is_followed_through_the_workspace(stored, severities):
    def kernel(core, x, work):
        a, b, work = core.buffer(np.float32, 64), core.buffer(np.float32, 64), work.reinterpret_cast(np.float32)
        core.duplicate(a, 1.0, 32)
        for target, source, count in ((work, a, 64), (b, work, 64), (x, b, stored)):
            yield core.pipe_barrier(ALL)
            core.data_copy(target, source, count)

    assert [one.severity for one in findings(kernel, ascendsim.Workspace(256), notes=True)] == severities


@pytest.mark.parametrize(("at", "kinds"), [(8, ["race"]), (16, [])])
def test_a_dirty_line_can_erase_the_same_cores_copy(at, kinds):
    def kernel(core, x):
        a = core.buffer(np.float32, 8)
        core.set_values(a, np.ones(8))
        core.set_value(x, 0, 2.0)
        core.data_copy(x[at:], a, 8)

    assert [one.kind for one in findings(kernel)] == kinds


def test_cross_core_flags_that_do_not_pair():
    def kernel(core, x, awaited):
        yield core.cross_core_set_flag(3, mode=0, pipe=MTE3)
        if awaited:
            yield core.cross_core_wait_flag(awaited)

    assert findings(kernel, 3, block_dim=2) == []
    assert only(kernel, None, block_dim=2)[:2] == ("flag-misuse", [1])
    assert "no core sets flag 4 often enough; the nearest set" in only(kernel, 4, block_dim=2)[2]


def test_unwritten_data_reaching_the_scalar_unit():
    def updated_in_place(core, x):
        a = core.buffer(np.float32, 8)
        for at in range(8):
            core.set_value(a, at, core.get_value(a, at) + 1)

    def read_after_an_earlier_pass_wrote(core, x):
        a = core.buffer(np.float32, 8)
        for at in range(8):
            previous = core.get_value(a, at - 1) if at else 0
            core.set_value(a, at, previous + 1)

    assert only(updated_in_place)[:2] == ("uninitialized", [3, 1])
    assert findings(read_after_an_earlier_pass_wrote) == []


def test_a_later_block_does_not_inherit_written_ub():
    def kernel(core, x):
        a = core.buffer(np.float32, 8)
        if core.block_idx < 48:
            core.duplicate(a, 1.0, 8)
        core.get_value(a, 0)

    assert "core 48" in only(kernel, block_dim=49)[2]


def test_tolerances():
    def nothing(core, x):
        return

    def verified(expected):
        return ascendsim.run(nothing, np.array([1, np.nan], np.float16), expect={"x": expected}, strict=False).verified

    assert verified(np.array([1.001, np.nan]))
    assert not verified(np.array([1.01, np.nan]))
    assert not verified(np.array([1.0, 0.0]))
    assert verified(ascendsim.Expected(np.array([1.01, np.nan]), rtol=0.02))
    assert verified(np.ma.array([1.0, 0.0], mask=[False, True]))
