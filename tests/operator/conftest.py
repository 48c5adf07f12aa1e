"""A small repository of operators, laid out as the vendor's are."""

import shutil
from pathlib import Path

import pytest

from ascendsim.models.chip import load_chip
from ascendsim.sim.operator.planner import open_operator
from ascendsim.sim.operator.specs import Reader

FILES = {
    "CMakeLists.txt": "",
    "scripts/kernel/binary_config/ascendc_config.json": """[
        {"name": "Gather", "compute_units": ["ascend910b"], "auto_sync": {"ascend910b": false},
         "compile_options": {"ascend910b": ["-DFROM_TABLE=3"]}}]""",
    "common/inc/op_host/limits.h": "int MostRows();",
    "common/src/op_host/limits.cpp": "int MostRows() { return 100; }",
    "norm/base/op_host/base_def.cpp": "",
    "norm/base/op_kernel/base_step.h": "constexpr int STEP = 1;",
    "index/zoo/CMakeLists.txt": """
        add_kernel_sources(KERNEL_SRC arch35/zoo.cpp COMPUTE_UNITS ascend950 AUTO_SYNC false)
        add_ops_compile_options(OP_NAME Count OPTIONS --cce-auto-sync=off -DFROM_CMAKE)
        # add_ops_compile_options(OP_NAME Bump OPTIONS --cce-auto-sync=off)""",
    "index/zoo/op_host/arch35/zoo_tiling.cpp": "#error for another chip",
    "index/zoo/op_host/zoo.cpp": """\ufeff// 定义
#include "register/op_def_registry.h"
#include "op_host/limits.h"
#include "log/log.h"
#include "op_host/infershape_broadcast_util.h"
#include "op_host/util/fp16.h"
#include "../op_kernel/bump.h"
namespace optiling {
BEGIN_TILING_DATA_DEF(Inner)
TILING_DATA_FIELD_DEF(uint8_t, flag);
END_TILING_DATA_DEF;
BEGIN_TILING_DATA_DEF(GatherTiling)
TILING_DATA_FIELD_DEF(uint16_t, tensors);
TILING_DATA_FIELD_DEF_ARR(int64_t, 3, picks);
TILING_DATA_FIELD_DEF(float, scale);
TILING_DATA_FIELD_DEF_STRUCT(Inner, inner);
TILING_DATA_FIELD_DEF(uint32_t, cores);
TILING_DATA_FIELD_DEF(uint32_t, ub);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Gather, GatherTiling)

struct Info { uint32_t cores; };
ge::graphStatus Parse(gert::TilingParseContext* c) {
    c->GetCompiledInfo<Info>()->cores = platform_ascendc::PlatformAscendC(c->GetPlatformInfo()).GetCoreNumAiv();
    return ge::GRAPH_SUCCESS;
}
ge::graphStatus TileGather(gert::TilingContext* c) {
    GatherTiling t;
    t.set_tensors(c->GetIrInputInstanceInfo(0)->GetInstanceNum());
    t.set_picks(c->GetRequiredInputTensor(2)->GetData<int64_t>());
    t.set_scale(*c->GetAttrs()->GetFloat(0) * c->GetAttrs()->GetListListInt(1)->Get(1)->GetSize());
    t.inner.set_flag(c->GetOptionalInputShape(1) != nullptr);
    t.set_cores(c->GetCompileInfo<Info>()->cores);
    uint64_t ub;
    platform_ascendc::PlatformAscendC(c->GetPlatformInfo()).GetCoreMemSize(platform_ascendc::CoreMemType::UB, ub);
    t.set_ub(ub);
    t.SaveToBuffer(c->GetRawTilingData()->GetData(), c->GetRawTilingData()->GetCapacity());
    c->GetRawTilingData()->SetDataSize(t.GetDataSize());
    c->GetWorkspaceSizes(1)[0] = (c->GetOptionalInputShape(1) ? 0 : 16 << 20) + 64;
    c->SetTilingKey(*c->GetAttrs()->GetInt(2));
    return c->SetBlockDim(1);
}
IMPL_OP_OPTILING(Gather).Tiling(TileGather).TilingParse<Info>(Parse).TilingInputsDataDependency({2});

ge::graphStatus TileBump(gert::TilingContext* c) {
    int64_t n = c->GetInputShape(0)->GetStorageShape().GetShapeSize();
    std::string mode = c->GetAttrs()->GetStr(0);
    OP_CHECK_IF(n > MostRows(), OP_LOGE(c, "%ld is \\"too\\" many", n), return ge::GRAPH_FAILED);
    if (mode == "bad") { OP_LOGE_FOR_INVALID_VALUE(c, "mode", mode, "good"); return ge::GRAPH_FAILED; }
    if (mode == "print") { printf("no luck\\n"); return ge::GRAPH_FAILED; }
    if (mode == "mute") return ge::GRAPH_FAILED;
    if (mode == "peek") c->GetInputTensor(0)->GetData<float>();
    auto* t = c->GetTilingData<bump::Tiling>();
    t->n = n;
    t->share = 100 / n;  // divides
    t->bits = Ops::Base::fp16_t(*c->GetAttrs()->GetFloat(2)).val;
    t->back = Ops::Base::fp16_t(*c->GetAttrs()->GetFloat(2));
    ASCENDC_TPL_SEL_PARAM(c, c->GetInputDesc(0)->GetDataType(), *c->GetAttrs()->GetInt(1));
    return c->SetBlockDim(1);
}
ge::graphStatus TileCount(gert::TilingContext* c) { return c->SetBlockDim(1); }
}

namespace ops {
struct Gather : OpDef {
    Gather(const char* name) : OpDef(name) {
        Input("xs").ParamType(DYNAMIC).DataType({ge::DT_FLOAT, ge::DT_INT32});
        Input("bias").ParamType(OPTIONAL).DataType({ge::DT_FLOAT16, ge::DT_INT8});
        Input("picks").ParamType(REQUIRED).DataTypeList({ge::DT_INT64});
        Output("y").ParamType(REQUIRED).DataType({ge::DT_FLOAT, ge::DT_INT64})
            .InitValue(ScalarVar(ScalarType::INT32, 7));
        Attr("scale").AttrType(OPTIONAL).Float(0.5);
        Attr("groups").AttrType(OPTIONAL).ListListInt({{1}, {2, 3}});
        Attr("key").AttrType(OPTIONAL).Int(10);
        OpAICoreConfig config;
        AICore().AddConfig("ascend910b", config.ExtendCfgInfo("opFile.value", "pick"));
        AICore().AddConfig("ascend950", config.ExtendCfgInfo("opFile.value", "pick_apt"));
    }
};
OP_ADD(Gather);
struct Bump : OpDef {
    Bump(const char* name) : OpDef(name) {
        Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT, ge::DT_INT32});
        Output("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT, ge::DT_INT32});
        Attr("mode").AttrType(OPTIONAL).String("good");
        Attr("by").AttrType(REQUIRED).Int();
        Attr("real").AttrType(OPTIONAL).Float(0);
        AICore().SetTiling(optiling::TileBump).AddConfig("ascend910b");
    }
};
OP_ADD(Bump);
struct Count : OpDef {
    Count(const char* name) : OpDef(name) {
        Input("a").DataType({ge::DT_INT32, ge::DT_INT32}).Format({ge::FORMAT_NCHW, ge::FORMAT_ND});
        Input("b").Follow("a");
        Output("y").Follow("a").OutputShapeDependOnCompute();
        SetInferShape(Ops::Base::InferShape4Broadcast).AICore().SetTiling(optiling::TileCount).AddConfig("ascend910b");
    }
};
OP_ADD(Count);
}
""",
    "index/zoo/op_kernel/bump.h": """
#include "ascendc/host_api/tiling/template_argument.h"
#define BIG 20U
namespace bump {
struct Base { int8_t n; };
struct Tiling : Base { enum class Kind : int16_t {} kind; double share; uint16_t bits; float back; };
}
ASCENDC_TPL_ARGS_DECL(Bump, ASCENDC_TPL_DATATYPE_DECL(T, C_DT_FLOAT, C_DT_INT32, ASCENDC_TPL_INPUT(0)),
                      ASCENDC_TPL_UINT_DECL(BY, ASCENDC_TPL_4_BW, ASCENDC_TPL_UI_MIX, 1, 3, 5, BIG, 9,),);
ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_DATATYPE_SEL(T, C_DT_FLOAT, C_DT_INT32),
                                     ASCENDC_TPL_UINT_SEL(BY, ASCENDC_TPL_UI_LIST, 3, 4, BIG)));
""",
    "index/zoo/op_kernel/bump.cpp": """
#include "kernel_operator.h"
#include "bump.h"
#include "../base/base_step.h"
template <typename T, int BY>
__global__ __aicore__ void bump_all(GM_ADDR x, GM_ADDR same, GM_ADDR workspace, GM_ADDR tiling) {
    GET_TILING_DATA_PTR_WITH_STRUCT(bump::Tiling, far, tiling);
    COPY_TILING_WITH_STRUCT(bump::Tiling, far, t);
    AscendC::GlobalTensor<T> from, to;
    from.SetGlobalBuffer((__gm__ T*)x), to.SetGlobalBuffer((__gm__ DTYPE_X_REF*)same);
    for (int i = 0; i < t->n; i += STEP) to.SetValue(i, from.GetValue(i) + BY);
}
""",
    "index/zoo/op_kernel/pick.cpp": """
#include "kernel_operator.h"
extern "C" __global__ __aicore__ void gather(GM_ADDR xs, GM_ADDR bias, GM_ADDR picks, GM_ADDR y,
                                             GM_ADDR work, GM_ADDR tiling) {
    GET_TILING_DATA(t, tiling);
    AscendC::ListTensorDesc list((__gm__ void*)xs);
    AscendC::GlobalTensor<DTYPE_Y> x, out;
    out.SetGlobalBuffer((__gm__ DTYPE_Y*)y);
    if (TILING_KEY_LIST(9, 10)) {
        for (int i = 0; i < t.tensors; ++i) {
            x.SetGlobalBuffer(list.GetDataPtr<DTYPE_XS>(i));
            out.SetValue(i, x.GetValue(t.picks[i]) * t.scale * FROM_TABLE + t.inner.flag + (bias == nullptr));
        }
    } else if (TILING_KEY_IS(11UL)) {
    }
}
""",
    "index/zoo/op_kernel/count.cpp": """
#include "kernel_operator.h"
__global__ __aicore__ void count(GM_ADDR a, GM_ADDR b, GM_ADDR y, GM_ADDR shapes, GM_ADDR work, GM_ADDR tiling) {
    int n = *(__gm__ int*)a;
    for (int i = 0; i < n; ++i) ((__gm__ int*)y)[i] = i;
    ((__gm__ uint64_t*)shapes)[0] = 1, ((__gm__ uint64_t*)shapes)[1] = n;
}
""",
}


@pytest.fixture(scope="session")
def zoo(tmp_path_factory):
    """One project with three operators, in a path with a space, saved with CRLF."""
    if not shutil.which("c++"):
        pytest.skip("needs a C++ compiler")
    root = tmp_path_factory.mktemp("my 算子 repo")
    for name, text in FILES.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8", newline="\r\n")
    return root / "index/zoo"


@pytest.fixture
def plan(zoo):
    """Runs the host side alone."""

    def make(op, inputs, outputs=None, hw="910b2", tiling=None, **attrs):
        reader = Reader({}, Path(), 0)
        given = {name: reader.tensors(name, spec, True) for name, spec in inputs.items()}
        wanted = {name: reader.tensors(name, spec, False) for name, spec in (outputs or {}).items()}
        return open_operator(zoo, "ascend910b", op).plan(load_chip(hw), given, wanted, attrs, tiling or {})

    return make
