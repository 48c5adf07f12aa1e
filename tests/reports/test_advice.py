import csv
import json
from dataclasses import replace
from importlib.resources import files

import numpy as np
import pytest
from random_kernels import random_launch

import ascendsim
from ascendsim import ALL, MTE2, MTE3, VECIN, VECOUT, V
from ascendsim.cli import main
from ascendsim.kernels.silicon import add_ladder
from ascendsim.reports.advice import dataflow, ideas
from ascendsim.reports.advice.barriers import recheck
from ascendsim.reports.advice.loop import find_loop

N, TILE = 1 << 15, 1024


def advice_on(result, kind):
    return [one for one in result.explain().advice if one.kind == kind]


def run(kernel, *arguments, **options):
    x = np.ones(N, np.float32)
    return ascendsim.run(kernel, x, np.zeros_like(x), *arguments, **options)


@pytest.mark.parametrize(
    ("kind", "before"),
    [
        ("cores", {"tiles": 96, "adds": 4}),
        ("tiles", {"tiles": 64, "tile": 2048, "buffers": 1, "cores": 4}),
        ("buffers", {"tiles": 32, "buffers": 1, "adds": 6, "cores": 3}),
        ("buffers", {"tiles": 16, "buffers": 1, "adds": 4, "tile": 32768}),  # UB is full, so the tiles are halved
        ("buffers", {"tiles": 64, "tile": 2048}),
        ("buffers", {"tiles": 16, "adds": 4, "tile": 16384}),
    ],
)
def test_a_replay_predicts_the_kernel_really_changed(run_add, kind, before):
    result = run_add(timing_only=True, **before)
    (advice,) = advice_on(result, kind)
    after = {"tile": 4096, "buffers": 2, "cores": 1} | before
    after["n"] = after["tile"] * after["cores"] * after.pop("tiles")
    for name, value in advice.settings.items():
        after |= {"cores": value} if name == "block_dim" else {name: int(after[name] * value)}
    real_gain = 1 - run_add(timing_only=True, **after).task_us / result.task_us
    assert advice.gain(result.task_us) == pytest.approx(real_gain, abs=0.02)


# A gain that does not depend on L2 filling up is the same on fewer rows.
@pytest.mark.parametrize(
    ("step", "idea", "parameters"),
    [
        (
            0,
            ideas.vector_for_scalar,
            {"cores": 1, "tile": 4096, "buffers": 1, "sync": "split", "scalar": True, "rows": 48},
        ),
        (1, ideas.more_cores, {"cores": 1, "tile": 4096, "buffers": 1, "sync": "split", "rows": 480}),
        (2, ideas.larger_tiles, {"tile": 4096, "buffers": 1}),
        (3, ideas.more_buffers, {"buffers": 1}),
        (4, ideas.bypass_l2, {}),
        (5, ideas.no_bank_conflicts, {"bypass": True}),
    ],
)
def test_advice_on_the_vendors_ladder_matches_silicon(step, idea, parameters):
    with (files("ascendsim.kernels.silicon") / "measurements.csv").open(encoding="utf-8") as file:
        measured = {row["id"]: float(row["task_us"]) for row in csv.DictReader(file)}
    result = ascendsim.run(add_ladder.launch(**parameters), hw="910b1", cache="first-launch", timing_only=True)
    (advice,) = idea(ideas.Trial(result.run))
    real_gain = 1 - measured[f"add_flat_48c.c{step + 1}"] / measured[f"add_flat_48c.c{step}"]
    assert idea in ideas.IDEAS and advice.gain(result.task_us) == pytest.approx(real_gain, abs=0.10)


def cautious(core, x, y, barriers):
    """The first barrier is spare. The second and third do the same job, so only one of them may go."""
    a, b = core.buffer(np.float32, TILE), core.buffer(np.float32, TILE)
    for at in range(0, N, 2 * TILE):
        core.data_copy(a, x[at:], TILE)
        if 1 in barriers:
            yield core.pipe_barrier(ALL)  # first
        core.data_copy(b, x[at + TILE :], TILE)
        if 2 in barriers:
            yield core.pipe_barrier(ALL)  # second
        yield core.pipe_barrier(ALL)  # third
        core.add(a, a, b, TILE)
        yield core.set_flag(V, MTE3, 0)
        yield core.wait_flag(V, MTE3, 0)
        core.data_copy(y[at:], a, TILE)
        yield core.set_flag(MTE3, MTE2, 0)
        yield core.wait_flag(MTE3, MTE2, 0)


def test_only_barriers_that_can_all_go_together_are_removed():
    result = run(cautious, (1, 2))
    removal, refusal = advice_on(result, "barriers")

    def names(advice):
        return [result.sources[at.file][at.line - 1].split("# ")[1] for at in advice.locations]

    assert (names(removal), names(refusal), refusal.task_us) == (["first", "second"], ["third"], None)
    assert removal.task_us == run(cautious, ()).task_us < 0.8 * result.task_us


@pytest.mark.parametrize("auto_sync", [True, False])
def test_a_barrier_that_the_compiler_would_put_back_gains_nothing(auto_sync):
    def chained(core, x, y):
        a = core.buffer(np.float32, TILE)
        core.duplicate(a, 1.0, TILE)
        yield core.pipe_barrier(V)
        core.exp(a, a, TILE)

    result = run(chained, auto_sync=auto_sync)
    assert advice_on(result, "barriers")[0].task_us == (result.task_us if auto_sync else None)


def test_a_barrier_that_orders_gm_is_kept():
    def through_gm(core, x, y):
        a, b = core.buffer(np.float32, TILE), core.buffer(np.float32, TILE)
        core.data_copy(a, x, TILE)
        yield core.set_flag(MTE2, MTE3, 0)
        yield core.wait_flag(MTE2, MTE3, 0)
        core.data_copy(y, a, TILE)
        yield core.pipe_barrier(ALL)
        core.data_copy(b, y, TILE)

    result = run(through_gm)
    assert [one.task_us for one in advice_on(result, "barriers")] == [None]
    assert not dataflow.ordered_by_ub_alone(result.run.program)


def test_tiles_that_depend_on_each_other_are_not_shared_out_but_may_be_double_buffered():
    def total(core, x, y):
        a, sums = core.buffer(np.float32, TILE), core.buffer(np.float32, TILE)
        core.duplicate(sums, 0.0, TILE)
        for at in range(0, N, TILE):
            core.data_copy(a, x[at:], TILE)
            yield core.pipe_barrier(ALL)
            core.add(sums, sums, a, TILE)
            yield core.pipe_barrier(ALL)
        core.data_copy(y, sums, TILE)

    result = run(total)
    gains = {one.kind: one.gain(result.task_us) for one in result.explain().advice}
    assert gains["cores"] is gains["tiles"] is None and gains["buffers"] > 0.3


def test_a_loop_that_reads_what_earlier_tiles_stored_is_left_alone():
    def smear(core, x, y, shift):
        a = core.buffer(np.float32, TILE)
        for at in range(0, N - TILE, TILE):
            core.data_copy(a, x[at:], TILE)
            yield core.pipe_barrier(ALL)
            core.data_copy(x[at + shift :], a, TILE)
            yield core.pipe_barrier(ALL)

    assert find_loop(run(smear, 0).run.program).count == N // TILE - 1
    assert find_loop(run(smear, TILE).run.program) is find_loop(run(smear, 8).run.program) is None


def test_dealing_the_tiles_out_again_moves_the_same_bytes(run_add):
    result = run_add(cores=3, n=100_003)
    loop = find_loop(result.run.program)

    def copies(program):
        issued = (pair for block in program for pair in zip(block.instructions, block.operands, strict=True))
        return sorted((address, one.nbytes) for one, address in issued if one.gm)

    assert copies(loop.dealt(loop.all_tiles(), 7)) == copies(result.run.program)
    assert ideas.Trial(result.run).timed(loop.dealt(loop.all_tiles(), 3)) == pytest.approx(result.task_us, rel=0.01)


@pytest.mark.parametrize("seed", range(12))
def test_syncs_made_from_the_data_leave_the_checker_nothing_to_find(seed):
    run = ascendsim.run(random_launch(seed, 60, 1)[0], strict=False, auto_sync=False).run
    steps = dataflow.work_of(run.program[0], range(len(run.program[0].sites)))

    def ub_races(block):
        return [race for race in recheck(replace(run, program=[block]), [])[1] if "UB bytes" in race.message]

    unsynchronised = dataflow.synchronised([one._replace(reads=0, writes=0) for one in steps], "flag")
    assert ub_races(unsynchronised) and not ub_races(dataflow.synchronised(steps, "flag"))


def normalise(core, x, y, buffers, ahead):
    loads, stores = core.queue(VECIN, buffers, 4 * TILE), core.queue(VECOUT, buffers, 4 * TILE)

    def load(at):
        a = yield loads.alloc_tensor(np.float32)
        core.data_copy(a, x[at:], TILE)
        yield loads.enque(a)

    for at in range(-ahead * TILE, N, TILE):
        if at + ahead * TILE < N:
            yield from load(at + ahead * TILE)
        if at >= 0:
            a = yield loads.deque()
            b = yield stores.alloc_tensor(np.float32)
            core.exp(b, a, TILE)
            yield loads.free_tensor(a)
            core.muls(b, b, 1 / core.get_value(b, 0), TILE)
            yield stores.enque(b)
            b = yield stores.deque()
            core.data_copy(y[at:], b, TILE)
            yield stores.free_tensor(b)


@pytest.mark.parametrize(("buffers", "kind"), [(1, "buffers"), (2, "prefetch")])
def test_loading_ahead_gains_what_it_does_in_a_rewritten_kernel(buffers, kind):
    result = run(normalise, buffers, 0)
    (advice,) = advice_on(result, kind)
    real_gain = 1 - run(normalise, 2, 1).task_us / result.task_us
    assert real_gain > 0.2 and advice.gain(result.task_us) == pytest.approx(real_gain, abs=0.04)


def test_new_syncs_still_wait_for_the_tiling_data():
    def kernel(core, x, y):
        core.get_tiling_data(y)
        core.data_copy(core.buffer(np.float32, TILE), x, TILE)

    trial = ideas.Trial(ascendsim.run(kernel, np.ones(TILE, np.float32), np.ones(8, np.uint32)).run)
    block = dataflow.synchronised(dataflow.work_of(trial.program[0], range(len(trial.program[0].sites))), "flag")
    assert trial.timed([block]) == pytest.approx(trial.run.task_us, abs=0.01)


def test_no_sync_is_questioned_beside_a_raw_pointer(compile_kernel):
    kernel = compile_kernel("""extern "C" __global__ __aicore__ void sum(GM_ADDR x, GM_ADDR y) {
        TPipe pipe; TBuf<> buffer; GlobalTensor<float> in;
        pipe.InitBuffer(buffer, 256);
        in.SetGlobalBuffer((__gm__ float*)x);
        LocalTensor<float> a = buffer.Get<float>();
        DataCopy(a, in, 64);
        PipeBarrier<PIPE_ALL>();
        *(__gm__ float*)y = *(__ubuf__ float*)a.GetPhyAddr();
    }""")
    assert not advice_on(run(kernel), "barriers")


def test_a_scatter_is_not_called_a_vector_instruction():
    def count(core, x, y):
        bins = core.buffer(np.float32, 64)
        for at in range(200):
            core.set_value(bins, at * at % 64, 1.0)

    assert not advice_on(run(count), "vectorise")


def test_more_blocks_than_cores(run_add):
    result = run_add(cores=480, tiles=1, tile=1024, timing_only=True)
    (advice,) = advice_on(result, "blocks")
    assert advice.settings == {"block_dim": 48} and advice.gain(result.task_us) > 0.25


def test_no_advice_for_a_kernel_with_errors():
    result = run(cautious, (), expect={"y": np.full(N, 7, np.float32)}, strict=False)
    assert not result.explain().advice and "has errors" in result.explain().summary()


def explain_json(capsys, *arguments):
    assert main(["explain", *map(str, arguments), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_the_command_confirms_advice_by_running_it(capsys, run_add):
    told = explain_json(capsys, "add", "-p", "n=65536", "-p", "buffers=1", "-p", "adds=6", "--block-dim", 1)
    (advice,) = (one for one in told["advice"] if one["kind"] == "buffers")
    assert advice["method"] == "rerun" and "-p buffers=2" in advice["how"]
    assert advice["task_us"] == run_add(tiles=16, adds=6).task_us
    assert sum(told["critical_path_us"].values()) == pytest.approx(told["task_us"])


def test_a_kernel_that_ignores_the_block_count_gets_a_replay_instead(capsys, tmp_path):
    source = """
import numpy as np, ascendsim
def copy(core, x, y):
    a = core.buffer(np.float32, 512)
    for at in range(0, 8192, 512):
        core.data_copy(a, x[at:], 512)
        yield core.pipe_barrier(ascendsim.ALL)
        core.data_copy(y[at:], a, 512)
        yield core.pipe_barrier(ascendsim.ALL)
def launch():
    return ascendsim.Launch(copy, np.ones(8192, np.float32), np.zeros(8192, np.float32))
"""
    (tmp_path / "copy.py").write_text(source)
    (advice,) = (one for one in explain_json(capsys, tmp_path / "copy.py")["advice"] if one["kind"] == "cores")
    assert advice["method"] == "replay" and advice["gain"] > 0.5


def test_the_command_says_what_cannot_help(capsys):
    assert main(["explain", "add", "-p", "n=8388608", "-p", "tile=16384", "-p", "buffers=1", "--timing-only"]) == 0
    useless = capsys.readouterr().out.partition("What would not help (bound by GM bandwidth)\n")[2]
    assert "Use double buffering: would " in useless
