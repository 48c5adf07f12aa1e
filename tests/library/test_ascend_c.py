"""The library from Ascend C: its overloads, and the host functions that go with it."""

import numpy as np
import pytest
import scipy.special
from numpy.testing import assert_allclose

import ascendsim
from ascendsim.models.chip import load_chip
from ascendsim.models.errors import InputError
from ascendsim.models.isa.library.host import FUNCTIONS
from ascendsim.models.isa.table import ROWS
from ascendsim.sim.ascendc import host_calls
from ascendsim.sim.ascendc.program import run_program
from ascendsim.sim.launch import Options

KERNEL = """
#include "lib/math/tanh.h"
#include "adv_api/activation/softmax.h"
constexpr SoftmaxConfig FIRST_FIVE{true, 2, 5};
extern "C" __global__ __aicore__ void library(GM_ADDR in, GM_ADDR out)
{
    TPipe pipe;
    TBuf<> buffers[3];
    for (auto& buffer : buffers) pipe.InitBuffer(buffer, 2048);
    GlobalTensor<float> x_gm, y_gm;
    x_gm.SetGlobalBuffer((float*)in), y_gm.SetGlobalBuffer((float*)out);
    LocalTensor<float> x = buffers[0].Get<float>(16), y = buffers[1].Get<float>(), scores;
    LocalTensor<uint8_t> tmp = buffers[2].Get<uint8_t>(), never_set_up;
    DataCopy(x, x_gm, 32);
    Duplicate(y, -1.0f, 512);
    PipeBarrier<PIPE_ALL>();

    Tanh(y, x);
    Floor(y[32], x, never_set_up, 3);
    Power(y[64], 2.0f, x, tmp);
    SoftMax<float, false, false, FIRST_FIVE>(y[96], x, SoftMaxTiling{}, {2, 8, 2, 8});
    const uint32_t shape[] = {2, 8}, column[] = {2, 1};
    ReduceMax<float, Pattern::Reduce::RA>(y[128], x, tmp, shape, true);
    BroadCast<float, 2, 1>(y[160], x, shape, column);

    auto places = x[64].ReinterpretCast<uint32_t>();
    ArithProgression<int32_t>(places.ReinterpretCast<int32_t>(), 0, 1, 32);
    Concat(scores, x, scores, 2);
    Sort<float, true>(y[256], scores, places, y[384], 1);
    uint16_t lengths[4] = {16, 16};
    uint32_t taken[4];
    MrgSort<float, true>(y[320], {y[256], y[256 + GetSortOffset<float>(16)], y, y}, lengths, taken, 3, 1);
    Extract(y[192], places, y[256], 1);
    y.SetValue(224, float(taken[0]));
    PipeBarrier<PIPE_ALL>();
    DataCopyPad(y_gm, y, {1, 1024, 0, 0});
}
"""

PROGRAM = """
#include "acl/acl.h"
#include "tiling/tiling_api.h"
namespace optiling {
BEGIN_TILING_DATA_DEF(Plan)
TILING_DATA_FIELD_DEF(uint64_t, room);
TILING_DATA_FIELD_DEF_STRUCT(SoftMaxTiling, softmax);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Op, Plan)
}
struct KernelPlan { uint64_t room; SoftMaxTiling softmax; };
int main()
{
    auto& platform = *platform_ascendc::PlatformAscendCManager::GetInstance();
    uint64_t ub;
    platform.GetCoreMemSize(platform_ascendc::CoreMemType::UB, ub);
    printf("%u %lu\\n", platform.GetCoreNumAiv(), ub);
    const ge::Shape shape({20, 128});
    uint32_t most, least;
    AscendC::GetTanhMaxMinTmpSize(shape, 2, false, most, least);
    printf("%u %u\\n", most, least);
    AscendC::GetReduceSumMaxMinTmpSize(shape, ge::DT_FLOAT, AscendC::ReducePattern::RA, true, false, most, least);
    printf("%u %u\\n", most, AscendC::GetSortTmpSize(platform, 64, 2));
    optiling::Plan plan;
    plan.set_room(9 * AscendC::GetSoftMaxMinTmpSize(shape, 4, false));
    AscendC::SoftMaxTilingFunc(shape, 4, plan.get_room(), plan.softmax);
    KernelPlan copy;
    plan.SaveToBuffer(&copy, sizeof copy);
    printf("%lu %u %u %u\\n", copy.room, copy.softmax.splitM, copy.softmax.rangeM, plan.softmax.get_tailM());
    RmsNormTiling norm;
    AscendC::GetRmsNormTilingInfo(ge::Shape({1, 2, 8}), ge::Shape({1, 2, 5}), 1024, 4, norm);
    printf("%g %d\\n", norm.reciprocalOfHLength, AscendC::IsBasicBlockInSoftMax(plan.softmax, 4));
}
"""


def test_overloads(each_compiler, compile_kernel, normal):
    x, y = normal(32), np.zeros((8, 32), np.float32)
    assert not ascendsim.run(compile_kernel(KERNEL), x, y).findings
    assert_allclose(y[0, :17], [*np.tanh(x[:16]), -1], rtol=1e-6)
    assert_allclose(y[1, :4], [*np.floor(x[:3]), -1])
    assert_allclose(y[2, :17], [*2 ** x[:16], -1], rtol=1e-6)
    assert_allclose(y[3, 8:13], scipy.special.softmax(x[8:13]), rtol=1e-6)
    assert_allclose(y[4, :9], [*np.maximum(x[:8], x[8:16]), -1])
    assert_allclose(y[5, :16], x[:2].repeat(8))
    assert_allclose(y[6], sorted(x, reverse=True))
    assert y[7, 0] == 16


def test_host_code_gets_the_chip_and_its_sizes(compiler, tmp_path):
    # Naming every routine and host function makes all of their declarations compile.
    routines = [name for name, row in ROWS.items() if any(".library." in form.builder.__module__ for form in row.forms)]
    names = " ".join(routines + [one.name for one in FUNCTIONS])
    (tmp_path / "main.asc").write_text(f'{PROGRAM}const char* names = "{names}";')
    with (tmp_path / "printed").open("w") as printed:
        assert run_program(tmp_path / "main.asc", Options(load_chip("910b3")), stdout=printed).exit_status == 0
    assert (tmp_path / "printed").read_text().splitlines() == [
        "40 196352",
        f"{4 * 20 * 128 * 2} {4 * 256}",
        f"{16 * 128 * 4} {64 * 8}",
        f"{9 * 4 * (8 + 128 + 64)} 8 2 4",
        "0.2 0",
    ]


def test_a_kernel_can_be_loaded_from_beside_its_host_code(compiler, tmp_path):
    kernel = (
        "__global__ __aicore__ void mark(GM_ADDR out) { AscendC::GlobalTensor<int> y; y.SetGlobalBuffer((int*)out); "
    )
    (tmp_path / "main.asc").write_text(f"{PROGRAM}{kernel}AscendC::Fill(y, 2, 5); }}")
    y = np.zeros(3, np.int32)
    ascendsim.run(ascendsim.load(tmp_path / "main.asc"), y)
    assert y.tolist() == [5, 5, 0]


@pytest.mark.parametrize("rank", [0, 3])
def test_every_host_function_answers_or_says_why_not(rank):
    words = {"Shape": [rank, *[16] * rank], "Platform": [], "SoftMaxTiling": [8] * 16, "SortConfig": [0] * 4}
    refusals = []
    for number, function in enumerate(FUNCTIONS):
        inputs = function.signature.inputs
        question = [word for one in inputs for word in words.get(one.type, [4 if "int" in one.type else 1])]
        try:
            assert host_calls.answer(number, *question)
        except InputError as error:
            refusals.append(str(error))
    assert (
        ("GetSoftMaxMinTmpSize cannot work with the shapes and sizes [(), 4, 1]" in refusals)
        if not rank
        else not refusals
    )


OPERATOR = """
#include "register/op_def_registry.h"
#include "tiling/tiling_api.h"
namespace optiling {
BEGIN_TILING_DATA_DEF(Plan)
TILING_DATA_FIELD_DEF(uint32_t, room);
TILING_DATA_FIELD_DEF_STRUCT(SoftMaxTiling, softmax);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Shares, Plan)
static ge::graphStatus Tile(gert::TilingContext* context)
{
    const auto& x = context->GetInputShape(0)->GetStorageShape();
    const ge::Shape shape({x.GetDim(0), x.GetDim(1)});
    Plan plan;
    plan.set_room(AscendC::GetSoftMaxMaxTmpSize(shape, 4, false));
    AscendC::SoftMaxTilingFunc(shape, 4, plan.get_room(), plan.softmax);
    plan.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
    context->GetRawTilingData()->SetDataSize(plan.GetDataSize());
    return context->SetBlockDim(1);
}
}
struct Shares : ops::OpDef {
    Shares(const char* name) : OpDef(name)
    {
        Input("x").DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        Output("y").DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        AICore().SetTiling(optiling::Tile).AddConfig("ascend910b");
    }
};
OP_ADD(Shares);
"""

OPERATOR_KERNEL = """
#include "kernel_operator.h"
#include "lib/activation/softmax.h"
using namespace AscendC;
extern "C" __global__ __aicore__ void shares(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)
{
    GET_TILING_DATA(plan, tiling);
    TPipe pipe;
    TBuf<> data, tmp;
    pipe.InitBuffer(data, 4 * plan.softmax.srcSize), pipe.InitBuffer(tmp, plan.room);
    GlobalTensor<float> x_gm, y_gm;
    x_gm.SetGlobalBuffer((float*)x), y_gm.SetGlobalBuffer((float*)y);
    DataCopy(data.Get<float>(), x_gm, plan.softmax.srcSize);
    PipeBarrier<PIPE_ALL>();
    SoftMax(data.Get<float>(), data.Get<float>(), tmp.Get<uint8_t>(), plan.softmax);
    PipeBarrier<PIPE_ALL>();
    DataCopy(y_gm, data.Get<float>(), plan.softmax.srcSize);
}
"""


def test_an_operator_hands_its_tiling_from_host_to_kernel(compiler, tmp_path, normal):
    for side, text in (("op_host", OPERATOR), ("op_kernel", OPERATOR_KERNEL)):
        (tmp_path / "shares" / side).mkdir(parents=True)
        (tmp_path / "shares" / side / "shares.cpp").write_text(text)
    x = normal(3, 24)
    result = ascendsim.run(ascendsim.operator_launch(tmp_path / "shares", {"x": x}, {"y": "float32[3,24]"}))
    assert not result.findings
    assert_allclose(result.outputs["y"], scipy.special.softmax(x, axis=1), rtol=1e-6)
