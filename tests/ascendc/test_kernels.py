"""Ascend C through load and run."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

import ascendsim
from ascendsim import InputError, NotModelledError
from ascendsim.sim.ascendc.child import Child

ENTRY = 'extern "C" __global__ __aicore__ void k'
BIND = "template <class T> GlobalTensor<T> gm(GM_ADDR p) { GlobalTensor<T> t; t.SetGlobalBuffer((T*)p); return t; }"


def faults(result):
    return [(one.kind, one.locations[0].line) for one in result.findings if one.severity != "note"]


def test_arguments_of_every_kind(compile_kernel, each_compiler):
    kernel = compile_kernel(
        f"""struct Plan {{ int16_t a; float b; }};
        {ENTRY}(__gm__ float* out, GM_ADDR none, int8_t small, uint64_t big, float real, half brief,
            Plan plan, bool on)
        {{ float all[] = {{float(!none), float(small), float(big >> 60), real, brief,
                         float(plan.a), plan.b, float(on)}};
          for (int i = 0; i < 8; ++i) out[i] = all[i]; }}"""
    )
    out, plan = np.zeros(8, np.float32), np.array((-7, 2.5), np.dtype("i2,f4", align=True))[()]
    ascendsim.run(kernel, out, None, -3, 2**63, 0.25, 1.5, plan, True)
    assert out.tolist() == [1, -3, 8, 0.25, 1.5, -7, 2.5, 1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((np.zeros(1),), r"k\(x, n\) takes 2 arguments, but got 1"),
        ((1, 1), "argument 'x' .* takes a numpy array or None, not int"),
        ((None, np.zeros(1)), "argument 'n' .* takes a whole number, not an array"),
        ((None, 1.5), "takes a whole number, not float"),
        ((None, -1), r"argument 'n' \(uint32_t\) cannot hold -1"),
    ],
)
def test_wrong_arguments_are_named(compile_kernel, arguments, message):
    with pytest.raises(InputError, match=message):
        ascendsim.run(compile_kernel(f"{ENTRY}(GM_ADDR x, uint32_t n) {{}}"), *arguments)


@pytest.mark.parametrize(("name", "dtype"), [("half", np.float16), ("bfloat16_t", ml_dtypes.bfloat16)])
def test_short_floats_round_after_every_operation(compile_kernel, each_compiler, name, dtype):
    kernel = compile_kernel(
        f"""{ENTRY}(__gm__ {name}* a, __gm__ {name}* b, __gm__ {name}* out, __gm__ float* wide, __gm__ {name}* narrow)
        {{ for (int i = 0; i < 65536; ++i) out[i] = a[i] * b[i] + a[i], narrow[i] = wide[i]; }}"""
    )
    rng = np.random.default_rng(0)
    a = np.arange(65_536, dtype=np.uint16).view(dtype)
    b, wide = rng.permutation(a), rng.integers(2**32, size=a.size, dtype=np.uint32).view(np.float32)
    out, narrow = np.zeros_like(a), np.zeros_like(a)
    ascendsim.run(kernel, a, b, out, wide, narrow)
    with np.errstate(all="ignore"):
        np.testing.assert_array_equal(out.astype(np.float32), (a * b + a).astype(np.float32))
        np.testing.assert_array_equal(narrow.astype(np.float32), wide.astype(dtype).astype(np.float32))


def test_entries_in_macros_namespaces_and_templates(compile_kernel):
    text = """#define MAKE(name, value) template <int N> __global__ __aicore__ void name(int* out) { *out = N + value; }
        namespace outer::inner { MAKE(abs, 10) } MAKE(other, 20)"""
    out = np.zeros(1, np.int32)
    ascendsim.run(compile_kernel(text, entry="abs<3>"), out)
    assert out[0] == 13
    for entry, message in [(None, "several entries"), ("othre", "did you mean 'other'"), ("other", "is a template")]:
        with pytest.raises(InputError, match=message):
            compile_kernel(text, entry=entry)


@pytest.mark.parametrize(("entry", "value"), [("k<4>", 4), ("k", 1)])
def test_a_template_and_a_plain_entry_may_share_a_name(compile_kernel, entry, value):
    text = f"template <int N> __global__ __aicore__ void k(int* out) {{ *out = N; }} {ENTRY}(int* out) {{ *out = 1; }}"
    assert ascendsim.run(compile_kernel(text, entry=entry), np.zeros(1, np.int32), expect={"out": value}).verified


def test_the_registered_tiling_is_read_at_a_cost(compile_kernel):
    kernel = compile_kernel(
        f"""struct Plan {{ uint32_t a, b; }};
        {ENTRY}(__gm__ uint32_t* out, GM_ADDR tiling) {{ REGISTER_TILING_DEFAULT(Plan); GET_TILING_DATA(plan, tiling);
        *out = plan.a - plan.b; }}"""
    )
    out = np.zeros(1, np.uint32)
    result = ascendsim.run(kernel, out, np.array([9, 4], np.uint32))
    assert out[0] == 5
    assert result.busy_us["mte2"] > 0


def test_a_constant_table_is_in_gm(compile_kernel, each_compiler):
    kernel = compile_kernel(
        f"""{BIND} constexpr static __gm__ int32_t PRIMES[8] = {{2, 3, 5, 7, 11, 13, 17, 19}};
        {ENTRY}(GM_ADDR out) {{ LocalTensor<int32_t> a(TPosition::VECCALC, 0, 8);
        DataCopy(a, gm<int32_t>((GM_ADDR)PRIMES), 8); PipeBarrier<PIPE_ALL>(); DataCopy(gm<int32_t>(out), a, 8); }}"""
    )
    result = ascendsim.run(kernel, np.zeros(8, np.int32), expect={"out": [2, 3, 5, 7, 11, 13, 17, 19]})
    assert (result.verified, result.findings) == (True, [])


def test_printing(compile_kernel):
    kernel = compile_kernel(
        f"""{BIND} {ENTRY}(GM_ADDR x) {{ AscendC::printf("core %d has %.1f\\n", int(GetBlockIdx()), half(1.5));
        if (GetBlockIdx()) DumpTensor(gm<int32_t>(x), 7, 3); }}"""
    )
    printed = ascendsim.run(kernel, np.arange(8, dtype=np.int32), block_dim=2).run.printed
    assert printed == "core 0 has 1.5\ncore 1 has 1.5\nDumpTensor: desc=7, core=1, data_type=int32\n[0, 1, 2]\n"


SUM = f"""{BIND} {ENTRY}(GM_ADDR total, GM_ADDR seen) {{
    LocalTensor<int32_t> a(TPosition::VECCALC, 0, 8);
    for (int i = 0; i < 8; ++i) a.SetValue(i, GetBlockIdx() + 1);
    SetAtomicAdd<int32_t>(); DataCopy(gm<int32_t>(total), a, 8); SetAtomicNone();
    SYNC;
    DataCopy(a, gm<int32_t>(total), 8); PipeBarrier<PIPE_ALL>();
    DataCopy(gm<int32_t>(seen)[8 * GetBlockIdx()], a, 8); }}"""


def test_atomics_and_sync_all(compile_kernel):
    kernel, seen = compile_kernel(SUM, defines={"SYNC": "SyncAll()"}), np.zeros(32, np.int32)
    assert ascendsim.run(kernel, np.zeros(8, np.int32), seen, block_dim=4).findings == []
    assert (seen == 10).all()
    crowded = ascendsim.run(kernel, np.zeros(8, np.int32), np.zeros(800, np.int32), block_dim=49, strict=False)
    assert faults(crowded) == [("deadlock", 5)]
    assert "launch at most 48" in crowded.findings[0].message


def test_reading_a_sum_without_sync_all_is_a_race(compile_kernel):
    kernel = compile_kernel(SUM, defines={"SYNC": "PipeBarrier<PIPE_ALL>()"})
    result = ascendsim.run(kernel, np.zeros(8, np.int32), np.zeros(32, np.int32), block_dim=4, strict=False)
    assert [{at.line for at in one.locations} for one in result.findings] == [{4, 6}]


def test_a_core_that_polls_lets_the_writer_run(compile_kernel):
    kernel = compile_kernel(
        f"""{BIND} {ENTRY}(GM_ADDR flag, GM_ADDR data) {{
        LocalTensor<int32_t> a(TPosition::VECCALC, 0, 8);
        if (GetBlockIdx()) {{ Duplicate(a, 5, 8); PipeBarrier<PIPE_ALL>(); DataCopy(gm<int32_t>(data), a, 8);
            PipeBarrier<PIPE_MTE3>(); DataCopy(gm<int32_t>(flag), a, 8); return; }}
        do DataCopy(a, gm<int32_t>(flag), 8), PipeBarrier<PIPE_ALL>(); while (!a.GetValue(0));
        DataCopy(a, gm<int32_t>(data), 8); PipeBarrier<PIPE_ALL>(); DataCopy(gm<int32_t>(data)[8], a, 8); }}"""
    )
    data = np.zeros(16, np.int32)
    assert faults(ascendsim.run(kernel, np.zeros(8, np.int32), data, block_dim=2)) == []
    assert (data == 5).all()
    alone = ascendsim.run(kernel, np.zeros(8, np.int32), data, strict=False, patience_s=0.5)
    assert faults(alone) == [("limit", 5)]


def test_timing_only_starts_again_when_a_raw_pointer_reads_skipped_values(compile_kernel):
    kernel = compile_kernel(
        f"""{ENTRY}(__gm__ int* x) {{ LocalTensor<float> a(TPosition::VECCALC, 0, 64);
        for (int i = 0; i < x[50000]; ++i) Duplicate(a, 1.0f, 64); }}"""
    )
    x = np.full(100_000, 7, np.int32)
    quick = ascendsim.run(kernel, x, timing_only=True)
    assert (quick.trace.op == "Duplicate").sum() == 7
    assert quick.task_us == ascendsim.run(kernel, x).task_us


def test_locations_lead_out_through_wrappers(compile_kernel, each_compiler):
    kernel = compile_kernel(
        f"""__attribute__((always_inline)) inline void fill(LocalTensor<float> t) {{ Duplicate(t, 0.0f, 64); }}
        void twice(LocalTensor<float> t) {{ fill(t); }}
        {ENTRY}() {{ twice(LocalTensor<float>(TPosition::VECCALC, 0, 8)); }}"""
    )
    (finding,) = ascendsim.run(kernel, strict=False).findings
    assert [(Path(at.file).name, at.line) for at in finding.locations] == [("kernel.cpp", n) for n in (1, 2, 3)]


@pytest.mark.parametrize(
    ("statement", "kind"),
    [
        ("*(volatile int*)nullptr = 1;", "crash"),
        ("x[0] = 7 / x[1];", "crash"),
        ("x[1 << 24] = 1;", "crash"),
        ("while (!*(volatile int*)x) {}", "limit"),
        ("for (;;) PipeBarrier<PIPE_V>();", "limit"),
        ("TQue<TPosition::VECIN, 1> q; q.AllocTensor<float>();", "queue-misuse"),
        ("LocalTensor<float> unset; unset.SetValue(0, 1);", "queue-misuse"),
    ],
)
def test_a_kernel_that_dies_is_a_finding_at_its_line(compile_kernel, monkeypatch, statement, kind):
    children, start = [], Child.__init__
    monkeypatch.setattr(Child, "__init__", lambda child, *arguments: children.append(child) or start(child, *arguments))
    kernel = compile_kernel(f"{ENTRY}(__gm__ int* x) {{\n{statement}\n}}")
    result = ascendsim.run(kernel, np.zeros(2, np.int32), strict=False, patience_s=0.5 if kind == "limit" else 20)
    assert faults(result) == [(kind, 2)]
    assert [child.process.returncode is not None for child in children] == [True]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_no_child_outlives_an_interrupted_run(compiler, tmp_path, stop):
    source, fifo = tmp_path / "spin.cpp", tmp_path / "alive"
    os.mkfifo(fifo)
    source.write_text(f'#include <fcntl.h>\n{ENTRY}() {{ open("{fifo}", O_WRONLY); for (volatile int i;;) i = 0; }}')
    script = f"import ascendsim; ascendsim.run(ascendsim.load({str(source)!r}))"
    with subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.DEVNULL) as parent, fifo.open() as alive:
        parent.send_signal(stop)
        assert alive.read() == ""  # returns only once the kernel's process has gone
    assert parent.returncode == -stop


def test_a_compile_error_names_the_users_line(compile_kernel, each_compiler):
    with pytest.raises(InputError, match=r"^\S*kernel.cpp:2: .*\nIf Frobnicate is part of Ascend C"):
        compile_kernel(f"{ENTRY}() {{\nFrobnicate(1); }}")
    with pytest.raises(InputError, match=r"^\S*kernel.cpp:3: "):
        compile_kernel(f"{ENTRY}() {{\nLocalTensor<float> a;\na.SetValue(0, a); }}")


@pytest.mark.parametrize(
    ("text", "named"),
    [
        (f"{ENTRY}() {{ KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2); }}", "KERNEL_TYPE_MIX_AIC_1_2"),
        ("__global__ __cube__ void k() {}", "__cube__"),
        (
            f"{ENTRY}() {{ TPipe p; TQue<TPosition::A1, 1> q; p.InitBuffer(q, 1, 32); }}",
            "kernel.cpp:1: .*TPosition::A1",
        ),
    ],
)
def test_the_cube_core_is_refused_by_name(compile_kernel, text, named):
    with pytest.raises(NotModelledError, match=named):
        ascendsim.run(compile_kernel(text))


def test_editing_a_header_rebuilds_and_a_damaged_cache_mends(compile_kernel, tmp_path):
    def value():
        out = np.zeros(1, np.int32)
        kernel = compile_kernel(f'#include "常量 a.h"\n{ENTRY}(__gm__ int* out) {{ *out = VALUE; }}')
        ascendsim.run(kernel, out)
        return out[0], kernel._executable

    for number in (1, 2):
        (tmp_path / "常量 a.h").write_bytes(f"\ufeff// 注释\r\nconstexpr int VALUE = {number};\r\n".encode())
        assert value()[0] == number
    value()[1].write_bytes(b"damaged")
    assert value()[0] == 2


def test_a_missing_compiler_is_named(monkeypatch, tmp_path):
    (tmp_path / "k.cpp").touch()
    monkeypatch.setenv("CXX", "no-such-compiler")
    with pytest.raises(InputError, match=r"needs a C\+\+ compiler, and no-such-compiler was not found"):
        ascendsim.load(tmp_path / "k.cpp")
