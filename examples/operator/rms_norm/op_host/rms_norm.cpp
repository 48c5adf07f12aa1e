// The operator's definition, shape inference and tiling.
#include "../op_kernel/rms_norm_tiling.h"
#include "log/log.h"
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"
#include "util/math_util.h"

using Ops::Base::CeilAlign;
using Ops::Base::CeilDiv;

static ge::graphStatus Tile(gert::TilingContext* context)
{
    const gert::Shape& x = context->GetInputShape(0)->GetStorageShape();
    OP_CHECK_IF(x.IsScalar() || x.GetShapeSize() == 0, OP_LOGE(context, "x must have rows"), return ge::GRAPH_FAILED);
    const int64_t columns = x.GetDim(x.GetDimNum() - 1), rows = x.GetShapeSize() / columns;
    const gert::StorageShape* gamma = context->GetOptionalInputShape(1);
    OP_CHECK_IF(gamma && gamma->GetStorageShape().GetShapeSize() != columns,
                OP_LOGE(context, "gamma must have %ld elements", columns), return ge::GRAPH_FAILED);

    // UB holds three float rows, and a row in and a row out for each buffer.
    platform_ascendc::PlatformAscendC chip(context->GetPlatformInfo());
    uint64_t ubBytes = 0;
    chip.GetCoreMemSize(platform_ascendc::CoreMemType::UB, ubBytes);
    const int64_t rowBytes = CeilAlign<int64_t>(columns * ge::GetSizeByDataType(context->GetInputDesc(0)->GetDataType()), 32);
    const int64_t buffers = (static_cast<int64_t>(ubBytes) - 3 * CeilAlign<int64_t>(columns * 4, 32)) / (2 * rowBytes);
    OP_CHECK_IF(buffers < 1, OP_LOGE(context, "a row of %ld does not fit in UB", columns), return ge::GRAPH_FAILED);

    RmsNormTilingData* tiling = context->GetTilingData<RmsNormTilingData>();
    tiling->rows = rows;
    tiling->columns = columns;
    tiling->rowsPerCore = CeilDiv<int64_t>(rows, chip.GetCoreNumAiv());
    tiling->buffers = std::min<int64_t>(buffers, 2);
    tiling->eps = *context->GetAttrs()->GetFloat(0);
    context->SetBlockDim(CeilDiv(tiling->rows, tiling->rowsPerCore));
    context->SetTilingKey(GET_TPL_TILING_KEY(gamma != nullptr));
    context->GetWorkspaceSizes(1)[0] = 0;
    return ge::GRAPH_SUCCESS;
}

static ge::graphStatus InferShape(gert::InferShapeContext* context)
{
    *context->GetOutputShape(0) = *context->GetInputShape(0);
    return ge::GRAPH_SUCCESS;
}

namespace ops {
class RmsNorm : public OpDef {
public:
    explicit RmsNorm(const char* name) : OpDef(name)
    {
        this->Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT16, ge::DT_FLOAT}).FormatList({ge::FORMAT_ND});
        this->Input("gamma").ParamType(OPTIONAL).Follow("x", FollowType::DTYPE).FormatList({ge::FORMAT_ND});
        this->Output("y").ParamType(REQUIRED).Follow("x", FollowType::DTYPE).FormatList({ge::FORMAT_ND});
        this->Attr("eps").AttrType(OPTIONAL).Float(1e-6f);
        this->SetInferShape(InferShape);
        this->AICore().SetTiling(Tile).AddConfig("ascend910b").AddConfig("ascend910_93");
    }
};
OP_ADD(RmsNorm);
}  // namespace ops
