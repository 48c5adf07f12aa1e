"""Whole programs, with a host main()."""

from pathlib import Path

import pytest

import ascendsim
from ascendsim.sim.ascendc.program import run_program
from ascendsim.sim.launch import Options

EXAMPLE = Path(__file__).parents[2] / "examples/program/histogram.asc"


def run(path):
    return run_program(path, Options(ascendsim.load_chip()))


def test_the_example_checks_its_own_result(each_compiler, capfd):
    result = run(EXAMPLE)
    assert capfd.readouterr().out == "the counts are right\n"
    assert result.exit_status == 0
    assert [(one.name, one.block_dim, one.findings) for one in result.runs] == [("histogram", 8, [])]


def test_the_cpu_debug_style_with_two_launches_and_an_exit_status(compiler, tmp_path):
    path = tmp_path / "main.cpp"
    path.write_text(
        """#include "tikicpulib.h"
        extern "C" __global__ __aicore__ void bump(GM_ADDR x, int by) {
            AscendC::GlobalTensor<uint8_t> gm; gm.SetGlobalBuffer(x);
            gm.SetValue(0, gm.GetValue(0) + by * (TILING_KEY_IS(2) ? 10 : 1)); }
        int main() { auto x = (uint8_t*)AscendC::GmAlloc(32);
            ICPU_RUN_KF(bump, 1, x, 3); ICPU_SET_TILING_KEY(2); ICPU_RUN_KF(bump, 1, x, 4);
            int status = *x; AscendC::GmFree(x); return status; }"""
    )
    result = run(path)
    assert (len(result.runs), result.exit_status) == (2, 43)


def test_a_hang_ends_the_program_at_the_kernels_line(compiler, tmp_path):
    path = tmp_path / "main.asc"
    path.write_text(
        """__global__ __vector__ void stuck() {
            AscendC::WaitFlag<AscendC::HardEvent::MTE2_V>(0); }
        int main() { stuck<<<1,
            nullptr, nullptr>>>(); }"""
    )
    result = run(path)
    (finding,) = result.runs[0].findings
    assert (result.exit_status, finding.kind, finding.locations) == (1, "deadlock", [(str(path), 2)])


def test_a_file_with_no_main_says_what_to_do(compiler, tmp_path):
    path = tmp_path / "kernel.cpp"
    path.write_text("__global__ __aicore__ void k() {}")
    with pytest.raises(ascendsim.InputError, match=r"has no main.*ascendsim init"):
        run(path)
