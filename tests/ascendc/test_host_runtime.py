"""The acl calls that a host main() makes around its launches."""

import pytest

import ascendsim
from ascendsim.sim.ascendc.program import run_program
from ascendsim.sim.launch import Options

PROGRAM = """#include "acl/acl.h"
__global__ __vector__ void nothing() {}
int main() {
    char host[512], *device;
    aclrtMalloc(&device, 100, ACL_MEM_MALLOC_HUGE_FIRST);
    printf("%d ", aclrtMemcpy(device, 512, host, 100, ACL_MEMCPY_HOST_TO_DEVICE));
    printf("%d ", aclrtMemcpy(host, 512, device, 128, ACL_MEMCPY_DEVICE_TO_HOST));
    printf("%d ", aclrtMemset(device + 64, 512, 0, 256));
    aclrtFree(device);
    printf("%d ", aclrtMemcpy(host, 512, device, 8, ACL_MEMCPY_DEVICE_TO_HOST));
    aclrtEvent start, end;
    float ms;
    aclrtCreateEvent(&start), aclrtCreateEvent(&end);
    nothing<<<1>>>(), aclrtRecordEvent(start, nullptr), nothing<<<8>>>(), aclrtRecordEvent(end, nullptr);
    aclrtEventElapsedTime(&ms, start, end), printf("%g\\n", ms);
    return *device;
}"""


def test_copies_are_checked_events_are_timed_and_a_crash_has_its_line(compiler, tmp_path, capfd):
    (tmp_path / "main.asc").write_text(PROGRAM)
    result = run_program(tmp_path / "main.asc", Options(ascendsim.load_chip()))
    *statuses, ms = capfd.readouterr().out.split()
    assert statuses == ["0", "0", "100000", "100000"]
    assert 1000 * float(ms) == pytest.approx(result.runs[1].task_us, abs=0.002)
    assert result.exit_status == 139
    assert [(one.locations[0].line, one.severity, one.message) for one in result.findings] == [
        (8, "error", "aclrtMemset writes bytes 64 to 320 of 'allocation 1', which has 100; check the sizes"),
        (10, "error", "aclrtMemcpy reads 'allocation 1', which was freed; free it after its last use"),
        (16, "error", "host code followed a bad pointer or overflowed its stack (SIGSEGV)"),
        (7, "warning", "aclrtMemcpy reads bytes 0 to 128 of 'allocation 1', which has 100; check the sizes"),
    ]
