"""Take each sync out of each built-in kernel in turn. Every such deletion must be reported."""

import pytest

import ascendsim
from ascendsim.kernels import BUILT_IN
from ascendsim.models.instruction import BARRIER, SET, WAIT
from ascendsim.sim.core import Core

# Sizes at which one core reuses each of its buffers.
SIZES = {
    "add": {"n": 640, "tile": 128},
    "bitwise_and": {"n": 4 * 8176},
    "csrot": {"n": 4 * 6144},
    "launch_blocking": {},
    "pack_v2": {"n": 4 * 6136},
    "sswap": {"n": 3 * 24_544},
}
SYNCS = (SET, WAIT, BARRIER)


def identity(instruction, site):
    return site, instruction.kind, instruction.pipe, instruction.flag and instruction.flag[:2]


def run_without(monkeypatch, name, unwanted):
    """Queue calls are syncs too, so the syncs are dropped from the program itself, before anything applies it."""
    settle = Core.settle

    def drop_then_settle(core):
        program = core.program
        for at in reversed(range(len(program.sites))):
            if identity(program.instructions[at], program.sites[at]) in unwanted:
                del program.instructions[at], program.sites[at], program.operands[at]
        return settle(core)

    with monkeypatch.context() as patch:
        patch.setattr(Core, "settle", drop_then_settle)
        # With auto-sync off, V barriers are needed too; only the kernel with scalar accesses cannot do without it.
        return ascendsim.run(BUILT_IN[name](**SIZES[name]), block_dim=1, auto_sync=name == "pack_v2", strict=False)


@pytest.mark.parametrize("name", BUILT_IN)
def test_deleting_any_one_sync_is_caught(monkeypatch, name):
    intact = run_without(monkeypatch, name, ())
    assert [finding for finding in intact.findings if finding.severity != "note"] == []
    program = intact.run.program[0]
    steps = zip(program.instructions, program.sites, strict=True)
    syncs = {identity(instruction, site) for instruction, site in steps if instruction.kind in SYNCS}
    assert len(syncs) >= 6
    for sync in syncs:
        findings = run_without(monkeypatch, name, [sync]).findings
        assert {"race", "deadlock", "flag-misuse"} & {one.kind for one in findings if one.severity != "note"}, sync


@pytest.mark.parametrize("event", ["MTE2_V", "V_MTE2", "V_MTE3", "MTE3_V"])
def test_deleting_both_halves_of_an_event_is_a_race(monkeypatch, event):
    """No flag is left over to give the fault away."""
    program = run_without(monkeypatch, "add", ()).run.program[0]
    steps = zip(program.instructions, program.sites, strict=True)
    halves = {identity(one, site) for one, site in steps if one.flag and one.flag.event == event}
    findings = run_without(monkeypatch, "add", halves).findings
    assert {finding.kind for finding in findings} == {"race"}
    assert any(f"HardEvent::{event}>" in finding.message for finding in findings)
