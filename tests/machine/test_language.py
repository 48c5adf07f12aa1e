"""Python kernels: their arguments, and the mistakes that only they can make."""

import numpy as np
import pytest

import ascendsim
from ascendsim import ALL, MTE2, VECIN, InputError, KernelError, V


def move(core, source, target, n):
    a = core.local_tensor(source.dtype, 0, n)
    core.data_copy(a, source, n)
    yield core.pipe_barrier(ALL)
    core.data_copy(target, a, n)


def only_finding(kernel, *arguments, **options):
    with pytest.raises(KernelError) as raised:
        ascendsim.run(kernel, *arguments, **options)
    (finding,) = raised.value.result.findings
    return finding, [at.line - kernel.__code__.co_firstlineno for at in finding.locations]


def test_views_of_one_array_share_their_memory():
    whole = np.arange(24, dtype=np.float32)
    ascendsim.run(move, whole[:16], whole[8:], 16)
    assert whole.tolist() == [*range(8), *range(16)]


def test_a_strided_array_is_packed_and_only_its_own_elements_come_back():
    target = np.full((8, 2), -1, np.int32)
    ascendsim.run(move, np.arange(8, dtype=np.int32), target[:, 0], 8)
    assert target.T.tolist() == [list(range(8)), [-1] * 8]


def test_a_store_into_the_padding_does_not_reach_the_array_behind():
    whole = np.zeros(8, np.int32)
    ascendsim.run(move, np.ones(8, np.int32), whole[:5], 8)
    assert whole.tolist() == [1] * 5 + [0] * 3


def test_a_read_only_array_may_be_read_but_not_written():
    fixed = np.ones(8, np.int32)
    fixed.flags.writeable = False
    assert ascendsim.run(move, fixed, np.zeros(8, np.int32), 8, expect={"target": 1}).verified
    with pytest.raises(InputError, match="writes to 'target', which is a read-only array"):
        ascendsim.run(move, np.zeros(8, np.int32), fixed, 8)


@pytest.mark.parametrize("cache", ["cold", "warm", "first-launch"])
def test_every_cache_mode_has_the_effect_of_one_launch(cache):
    def bump(core, x):
        core.set_value(x, 0, core.get_value(x, 0) + 1)

    x = np.zeros(1, np.int32)
    ascendsim.run(bump, x, cache=cache)
    assert x[0] == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"block_dim": 0}, "block_dim must be a whole number from 1 to 65,535"),
        ({"cache": "hot"}, "cache cannot be 'hot'"),
        ({"expect": {"targte": 0}}, "did you mean 'target'"),
        ({"expect": {"target": np.zeros(3)}}, "'target' has 8 elements, but 3 are expected"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(InputError, match=message):
        ascendsim.run(move, np.zeros(8, np.int32), np.zeros(8, np.int32), 8, **options)


def test_a_forgotten_yield_names_its_line():
    def in_the_middle(core):
        core.set_flag(MTE2, V, 0)
        yield core.wait_flag(MTE2, V, 0)

    def at_the_end(core):
        core.pipe_barrier(ALL)

    def on_a_queue(core):
        a = core.queue(VECIN, 1, 32).alloc_tensor(np.float32)
        core.duplicate(a, 0.0, 8)

    for kernel in (in_the_middle, at_the_end, on_a_queue):
        finding, lines = only_finding(kernel)
        assert "write 'yield' before it" in finding.message
        assert lines == [1]


def test_an_exception_is_a_crash_at_the_lines_that_led_to_it():
    def kernel(core):
        def helper():
            yield core.add(1, 2)

        yield from helper()

    finding, lines = only_finding(kernel)
    assert (finding.kind, lines) == ("crash", [2, 4])
    assert "core.add cannot take (int, int); it takes (dst, src0, src1, count" in finding.message


def test_fetch_event_id_avoids_the_ids_that_queues_hold():
    def kernel(core, seen):
        queue = core.queue(VECIN, 1, 32)
        yield queue.enque((yield queue.alloc_tensor(np.float32)))
        core.set_value(seen, 0, core.fetch_event_id(MTE2, V))
        yield queue.deque()
        core.set_value(seen, 1, core.fetch_event_id(MTE2, V))

    assert ascendsim.run(kernel, np.full(2, 9), expect={"seen": [1, 0]}).verified


def test_an_unknown_call_is_refused_by_name():
    with pytest.raises(
        ascendsim.NotModelledError, match=r"test_language.py:\d+: core.data_cpy .* did you mean 'data_copy'"
    ):
        ascendsim.run(lambda core: core.data_cpy())


def test_an_endless_loop_meets_a_limit():
    def idle(core):
        while True: pass  # fmt: skip  # noqa: E701

    def busy(core, x):
        a = core.local_tensor(np.float32, 0, 8)
        for at in range(10**12):
            core.data_copy(a, x[at % 2 * 8 :], 8)

    finding, lines = only_finding(idle, patience_s=0.3)
    assert (finding.kind, lines) == ("limit", [1])
    finding, _ = only_finding(busy, np.zeros(16, np.float32), max_instructions=1000)
    assert "over 1,000 instructions" in finding.message


def test_scalar_loops_cost_the_same_whole_or_one_by_one():
    def kernel(core, x, whole):
        a = core.local_tensor(np.float32, 0, 128)
        if whole:
            core.set_values(a, core.get_values(x, 64), stride=2)
        else:
            for at in range(64):
                core.set_value(a, 2 * at, core.get_value(x, at))

    x = np.ones(64, np.float32)
    assert ascendsim.run(kernel, x, True).task_us == ascendsim.run(kernel, x, False).task_us
