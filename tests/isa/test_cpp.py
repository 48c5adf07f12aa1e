"""The generated declarations and the hand-written headers."""

import re

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import ascendsim
from ascendsim.models.isa.table import ROWS
from ascendsim.models.isa.types import TYPES
from ascendsim.models.isa.unmodelled import UNMODELLED
from ascendsim.sim.ascendc.source import HEADERS

KERNEL = """extern "C" __global__ void kernel(__gm__ float* gm) {
    TPipe pipe; TBuf<> buffer; pipe.InitBuffer(buffer, 8192);
    GlobalTensor<float> y; y.SetGlobalBuffer(gm);
    LocalTensor<float> x = buffer.Get<float>(), a = x[512], b = x[1024];
    DataCopy(x, y, {1, 32, 0, 0}); PipeBarrier<PIPE_ALL>();
    %s
    PipeBarrier<PIPE_ALL>(); DataCopy(y, x, 256);
}"""


@pytest.fixture
def after(compile_kernel):
    """Runs statements on x, which holds 0 to 255, and gives x afterwards."""

    def run(statements):
        x = np.arange(256, dtype=np.float32)
        assert not ascendsim.run(compile_kernel(KERNEL % statements), x).findings
        return x

    return run


def test_every_declaration_compiles_beside_every_other(each_compiler, compile_kernel):
    extras = re.findall(r"// For: (\w+)", "".join(path.read_text() for path in HEADERS.glob("**/on_demand/*.h")))
    names = " ".join([*ROWS, *TYPES, *UNMODELLED, *extras])
    compile_kernel(f'__global__ void kernel() {{ const char* names = "{names}"; }}')


def test_forms_that_only_cpp_has(each_compiler, after):
    x = after("""
        uint64_t odd[2] = {0xAAAAAAAAAAAAAAAA, 0}, kept = 0;
        UnaryRepeatParams strides; strides.dstRepStride = 8; strides.repeatStrideMode = false;
        Muls(x, x, -1, odd, 1, strides);
        GatherMask(a, x, 2, false, 0, {1, 1, 8, 8}, kept);
        ReduceRepeat<ReduceType::MIN, float>(b, a, kept, 1, 1, 1, 8, ReduceOrder::ORDER_ONLY_VALUE);
        x.SetValue(64, b.GetValue(0) + kept + ScalarCast<float, int32_t, RoundMode::CAST_CEIL>(0.25f));
        LocalTensor<float> square = x[72]; square.SetSize(8); square = square * square;
        LocalTensor<float> first = x[0], second = x[128]; first.SetSize(64);
        LocalTensor<uint8_t> flags = b.ReinterpretCast<uint8_t>(); flags = first < second;
        volatile half all = flags.GetValue(7); half copy = all; all = copy + half(1); x.SetValue(65, float(all));
        uint64_t to[16], from[16];
        for (int row = 0; row < 16; ++row) to[row] = a[8 * row].GetPhyAddr(), from[row] = x[128 + 8 * row].GetPhyAddr();
        TransDataTo5HD<float>(to, from, {});
        DataCopy(x[128], a, 128);
        uint16_t lengths[4] = {1, 1}; uint32_t taken[4];
        MrgSort<float, true>(x[80], {x[88], x[90], x, x}, lengths, taken, 3, 1);
        x.SetValue(82, taken[1]);
    """)
    assert x[:4].tolist() == [0, -1, 2, -3]
    assert x[[64, 65, 79, 80, 81, 82]].tolist() == [-63 + 32 + 1, 256, 79**2, 90, 91, 1]
    assert_array_equal(x[128:], np.arange(128, 256).reshape(16, 8).T.ravel())


def test_intrinsics_take_raw_pointers_and_the_mask_as_it_stands(after):
    x = after("""
        auto* p = (__ubuf__ float*)x.GetPhyAddr(); auto* q = (__ubuf__ float*)2048;
        auto* bits = (__ubuf__ uint8_t*)4096;
        set_mask_count(); set_vector_mask(0, 70);
        vector_dup(q, 0.5f, 1, 1, 1, 8, 0); pipe_barrier(PIPE_V);
        vadd(p, p, q, 1, 1, 1, 1, 8, 8, 8); pipe_barrier(PIPE_V);
        set_mask_norm(); set_vector_mask(-1, -1);
        vconv_f322f32c(p, p, 1, 1, 1, 8, 8);
        vcmpvs_lt(bits, p + 128, 130.0f, 1, 1, 1, 8, 8); set_cmpmask(bits);
        vsel(p + 128, q, p + 128, 1, 1, 1, 1, 8, 8, 8);
        vcmax(p + 192, p, 1, 1, 1, 8, Order_t::ONLY_VALUE);
        pipe_barrier(PIPE_ALL); set_mov_pad_val(0x40E00000);
        copy_gm_to_ubuf_align_b32(p + 200, gm + 1, 0, 1, 8, 0, 1, 0, 0);
    """)
    assert x[[0, 63, 69, 70, 129, 130, 192]].tolist() == [1, 64, 69.5, 70, 0.5, 130, 64]
    assert x[200:203].tolist() == [1, 2, 7]


def test_scalar_helpers(each_compiler, after):
    expected = {
        "AlignUp(33, ONE_BLK_SIZE) + DivCeil(9, 4) + Ceil(9, 8)": 69,
        "sqrt(6.25f) + abs(-2) + min(1, 2L) + max(half(1), half(3))": 8.5,
        "ToFloat(ToBfloat16(1.01f))": 1.0078125,
        "GetScalarBitcodeValue<uint32_t, float>(0x40400000)": 3,
        "ScalarCountLeadingZero(1) + ScalarGetSFFValue<0>(7) + ScalarGetCountOfValue<1>(6)": 68,
        "IsSameType<half, float>::value + Std::is_same_v<int, int32_t> + SupportType<half, float, half>()": 2,
        "GetSysWorkSpacePtr() != nullptr": 1,
        "(WriteGmByPassDCache(gm + 255, 4.0f), ReadGmByPassDCache(gm + 255))": 4,
    }
    x = after("".join(f"x.SetValue({at}, float({text}));" for at, text in enumerate(expected)))
    assert x[: len(expected)].tolist() == list(expected.values())


def test_tensor_lists(compile_kernel):
    kernel = compile_kernel("""__global__ void kernel(GM_ADDR list, __gm__ int64_t* y) {
        ListTensorDesc tensors(list); TensorDesc<int32_t> last; uint64_t shape[2];
        last.SetShapeAddr(shape); tensors.GetDesc(last, 1);
        y[0] = tensors.GetSize(), y[1] = last.GetDim(), y[2] = last.GetShape(1), y[3] = last.GetDataObj().GetValue(5);
    }""")
    y = np.zeros(4, np.int64)
    ascendsim.run(kernel, [np.zeros((1, 2), np.int32), np.arange(10, 16, dtype=np.int32).reshape(2, 3)], y)
    assert y.tolist() == [2, 2, 3, 15]


def test_unmodelled_calls_compile_and_are_refused_only_when_reached(each_compiler, compile_kernel):
    kernel = compile_kernel("""using Half = MatmulType<TPosition::GM, CubeFormat::ND, half>;
    __global__ void kernel(int path) {
        LocalTensor<half> t; MmadParams params; params.m = 16; matmul::Matmul<Half, Half, Half> product;
        if (path == 1) Mmad(t, t, t, params), LoadData<half>(t, t, {0, 1, 1, 0, 0, false, 0});
        if (path == 2) product.SetTensorA(t), product.IterateAll<true>(t);
        if (path == 3) Neg(t, t, 8);
        assert(path != 4, "\\"path\\" is %d\\n", path);
    }""")
    assert ascendsim.run(kernel, 0).ok
    for path, text in enumerate(
        ["4: Mmad needs a cube core", "5: Matmul needs a cube core", "6: Neg is an instruction of other"], 1
    ):
        with pytest.raises(ascendsim.NotModelledError, match=f"kernel.cpp:{text}"):
            ascendsim.run(kernel, path)
    with pytest.raises(
        ascendsim.KernelError, match=r"kernel.cpp:7: error: crash: .*assert\(path != 4\): \"path\" is 4"
    ):
        ascendsim.run(kernel, 4)


def test_a_flag_that_bypasses_the_cache_orders_the_data_before_it(compile_kernel):
    kernel = compile_kernel("""__global__ void kernel(__gm__ int* words, int writer) {
        if (GetBlockIdx() == writer) return WriteGmByPassDCache(words + 1, 7), WriteGmByPassDCache(words, 1);
        while (!ReadGmByPassDCache(words)) {}
        WriteGmByPassDCache(words + 2, 2 * ReadGmByPassDCache(words + 1));
    }""")
    for writer in (0, 1):
        words = np.zeros(3, np.int32)
        assert {finding.severity for finding in ascendsim.run(kernel, words, writer, block_dim=2).findings} == {"note"}
        assert words.tolist() == [1, 7, 14]


def test_a_pool_of_the_users_own(compile_kernel):
    kernel = compile_kernel("""struct Sparse {
        template <typename Queue> void InitBuffer(Queue& queue, uint8_t count, uint32_t nbytes) {
            const uint32_t start = GetCurAddr() + 64;
            queue.InitStartBufHandle(GetBufHandle(0), count, nbytes);
            for (int at = 0; at < count; ++at) queue.InitBufHandle(this, at, nullptr, start + at * nbytes, nbytes);
        }
        EXTERN_IMPL_BUFPOOL(Sparse, TPosition::VECCALC, 4);
    };
    __global__ void kernel(__gm__ int* y) {
        TPipe pipe; TBuf<> first; Sparse pool; TQue<TPosition::VECIN, 1> queue;
        pipe.InitBuffer(first, 32); pipe.InitBufPool(pool, 1024); pool.InitBuffer(queue, 2, 128);
        for (int at = 0; at < 2; ++at) y[at] = queue.AllocTensor<int>().GetPhyAddr() - first.Get<int>().GetPhyAddr();
    }""")
    y = np.zeros(2, np.int32)
    ascendsim.run(kernel, y)
    assert y.tolist() == [96, 224]


def test_a_repeat_count_that_the_chip_would_cut_short(compile_kernel):
    with pytest.raises(ascendsim.KernelError, match="Abs has a repeat count of 256, but it must be from 0 to 255"):
        ascendsim.run(compile_kernel(KERNEL % "Abs(x, x, 64, 256, {1, 1, 0, 0});"), np.zeros(256, np.float32))
