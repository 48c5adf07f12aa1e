"""The tuned engine against a plain one that does one thing at a time, and the invariants of any schedule."""

from collections import defaultdict

import numpy as np
import pytest
from random_kernels import random_launch

import ascendsim
from ascendsim.kernels import add
from ascendsim.models import instruction as kinds
from ascendsim.models.pipes import PIPES
from ascendsim.models.timing.costs import cost
from ascendsim.models.timing.l2 import L2Cache
from ascendsim.models.timing.memory import Memory


class PlainBlock:
    def __init__(self, program, chip, core, start, barriers):
        self.program, self.chip, self.core, self.barriers = program, chip, core, barriers
        self.issue, self.start, self.end = {}, {}, {}
        self.order = [[at for at, one in enumerate(program.instructions) if one.pipe == pipe] for pipe in PIPES]
        self.clock, self.done = [start] * len(PIPES), [start] * len(PIPES)
        self.fired, self.restart, self.barriers_passed = defaultdict(list), 0, 0

    def advance(self):
        """Take any one step that needs no shared memory. False if there is none."""
        return self._issue() or any(self._execute(pipe) for pipe in PIPES[1:])

    def head(self, pipe):
        return next((at for at in self.order[pipe] if at in self.issue and at not in self.end), None)

    def ready_copies(self):
        heads = [(pipe, self.head(pipe)) for pipe in PIPES[1:]]
        return [
            (self.start[at], self.core, at)
            for _, at in heads
            if at is not None and self.program.instructions[at].kind == kinds.COPY
        ]

    def copy(self, memory, at):
        one = self.program.instructions[at]
        self.clock[one.pipe], self.end[at] = memory.copy(self.start[at], self.core, one, self.program.operands[at])
        self.done[one.pipe] = max(self.done[one.pipe], self.end[at])

    def _issue(self):
        at = len(self.issue)
        if at == len(self.program.instructions):
            return False
        one = self.program.instructions[at]
        after = self.clock[0] + cost(self.chip, one).issue_cycles
        if one.pipe:
            ahead = self.order[one.pipe].index(at) - self.chip.scalar.queue_depth
            if ahead >= 0 and self.order[one.pipe][ahead] not in self.start:
                return False
            self.clock[0] = self.issue[at] = max(after, self.start[self.order[one.pipe][ahead]] if ahead >= 0 else 0)
            return True
        if one.kind == kinds.BARRIER_ALL:
            if len(self.end) < at:
                return False
            after = max(after, *self.done, *self.clock)
        elif one.kind == kinds.CROSS_WAIT:
            if any(len(times) <= self.barriers_passed for times in self.barriers):
                return False
            after = max(
                after, max(times[self.barriers_passed] for times in self.barriers) + self.chip.scalar.cross_core_cycles
            )
            self.barriers_passed += 1
        elif one.kind == kinds.WAIT:
            if not self.fired[one.flag]:
                return False
            after = max(after, self.fired[one.flag].pop(0))
        elif one.kind == kinds.SET:
            self.fired[one.flag].append(after + self.chip.scalar.flag_hop_cycles)
        self.issue[at] = self.start[at] = self.clock[0]
        self.clock[0] = self.end[at] = after
        return True

    def _execute(self, pipe):
        at = self.head(pipe)
        if at is None:
            return False
        if at not in self.start:
            self.clock[pipe] = self.start[at] = max(self.clock[pipe], self.issue[at])
            return True
        one, drained = self.program.instructions[at], max(self.clock[pipe], self.done[pipe])
        price = cost(self.chip, one)
        if one.kind == kinds.COPY or (one.kind == kinds.WAIT and not self.fired[one.flag]):
            return False
        if one.kind == kinds.WAIT:
            self.clock[pipe] = self.end[at] = max(self.clock[pipe], self.fired[one.flag].pop(0))
            self.restart = price.busy_cycles if pipe == ascendsim.V else self.restart
        elif one.kind == kinds.WORK:
            self.clock[pipe] += price.busy_cycles + self.restart
            self.restart = 0
            self.done[pipe] = self.end[at] = max(self.done[pipe], self.clock[pipe] + price.latency_cycles)
        else:
            self.end[at] = drained
            if one.kind == kinds.SET:
                self.fired[one.flag].append(drained + self.chip.scalar.flag_hop_cycles)
            elif one.kind == kinds.BARRIER:
                self.clock[pipe] = drained
            else:
                self.barriers[self.core].append(drained)
        return True


def plain_times(run):
    chip, barriers = run.chip, [[] for _ in run.program]
    memory = Memory(chip, L2Cache(chip))
    starts = run.trace.block_start + run.startup_cycles
    blocks = [PlainBlock(program, chip, core, starts[core], barriers) for core, program in enumerate(run.program)]
    while True:
        if any(block.advance() for block in blocks):
            continue
        copies = [copy for block in blocks for copy in block.ready_copies()]
        if not copies:
            break
        _, core, at = min(copies)
        blocks[core].copy(memory, at)
    return [
        [times[at] for block in blocks for times in [getattr(block, name)] for at in sorted(times)]
        for name in ("issue", "start", "end")
    ]


def runs():
    """Slow GM, so that the order in which cores reach it matters; and odd costs, so that no two copies tie."""
    odd = {
        "gm.bandwidth_gbps": 30,
        "launch.per_core_us": 0.0137,
        "scalar.flag_hop_cycles": 2.713,
        "scalar.call_cycles.flag": 1.037,
    }
    for depth in (2, 3, 32):
        chip = ascendsim.load_chip("910b2", odd | {"scalar.queue_depth": depth})
        for seed in range(25):
            yield ascendsim.run(random_launch(seed, 16, 1 + seed % 3)[0], hw=chip, strict=False, auto_sync=False).run
        for buffers in (1, 2, 3):
            yield ascendsim.run(add.launch(n=3000, tile=128, buffers=buffers), block_dim=3, hw=chip).run


@pytest.fixture(scope="module")
def all_runs():
    return list(runs())


def test_running_ahead_changes_no_time(all_runs):
    for run in all_runs:
        np.testing.assert_allclose([run.trace.issue, run.trace.start, run.trace.end], plain_times(run), rtol=1e-12)


def test_a_pipe_starts_its_work_in_order_and_after_its_issue(all_runs):
    for trace in (run.trace for run in all_runs):
        assert (trace.issue <= trace.start).all() and (trace.start <= trace.end).all()
        for block, pipe in set(zip(trace.block, trace.pipe, strict=True)):
            assert (np.diff(trace.start[(trace.block == block) & (trace.pipe == pipe)]) >= 0).all()


@pytest.mark.parametrize("seed", range(12))
def test_bytes_are_conserved_and_never_outrun_the_bandwidth(seed):
    rng = np.random.default_rng(seed)
    n, tile, gbps = int(rng.integers(1, 300_000)), int(rng.integers(500, 8000)), int(rng.integers(5, 300))
    chip = ascendsim.load_chip("910b2", {"gm.bandwidth_gbps": gbps})
    options = {"hw": chip, "block_dim": int(rng.integers(1, 70)), "timing_only": True}
    result = ascendsim.run(add.launch(n=n, tile=tile), **options)
    trace = result.trace
    loads, stores = (
        trace[trace.op.isin(["DataCopy", "DataCopyPad"]) & (trace["pipe"] == pipe)] for pipe in ("mte2", "mte3")
    )
    assert (loads.bytes.sum(), stores.bytes.sum()) == (4 * n, 2 * n)
    # L2 starts empty, so by any time at all, every byte loaded has come from GM.
    arrived = loads.sort_values("end")
    assert (arrived.bytes.cumsum() <= (arrived.end - loads.start.min()) * chip.bytes_per_cycle(gbps)).all()
    assert trace.equals(ascendsim.run(add.launch(n=n, tile=tile), **options).trace)
