// The base library's skeleton for tiling written as a class.
#pragma once
#include "base_library.h"

namespace Ops::Base {
template <class... Context> bool IsRegbaseSocVersion(Context...) { return false; }
inline const gert::Shape& EnsureNotScalar(const gert::Shape& shape) {
    static const gert::Shape one{1};
    return shape.IsScalar() ? one : shape;
}

struct AiCoreParams { uint64_t ubSize, numBlocks, blockDim, aicNum, l1Size, l0aSize, l0bSize, l0cSize; };
struct CompileInfoCommon {
    uint32_t aivNum, aicNum;
    uint64_t ubSize, l1Size, l0aSize, l0bSize, l0cSize, l2CacheSize;
    int64_t coreNum;
    int32_t socVersion;
};

// Tiling for later chips shares headers with ours, so its types have to exist.
struct ElewiseCompileInfo { uint64_t coreNum, ubSize; };
struct BroadcastCompileInfo : ElewiseCompileInfo {};
struct ReduceOpCompileInfo { uint64_t vectorCoreNum, ubSize, cacheLineSize, ubBlockSize, vRegSize; };
struct EleBaseTilingData {};
struct EleBaseTilingDataV2 {};
struct ReduceOpTilingData {};
struct ReduceTilingKey {};

class TilingBaseClass {
public:
    explicit TilingBaseClass(gert::TilingContext* context) : context_(context) {}
    virtual ~TilingBaseClass() = default;
    virtual void Reset(gert::TilingContext* context) { context_ = context; }
    ge::graphStatus DoTiling() {
        ge::graphStatus status;
        if ((status = GetShapeAttrsInfo()) || (status = GetPlatformInfo())) return status;
        if (!IsCapable()) return ge::GRAPH_PARAM_INVALID;
        if ((status = DoOpTiling()) || (status = DoLibApiTiling()) || (status = GetWorkspaceSize()) || (status = PostTiling())) return status;
        return context_->SetTilingKey(GetTilingKey());
    }

protected:
    virtual bool IsCapable() = 0;
    virtual ge::graphStatus GetPlatformInfo() = 0, GetShapeAttrsInfo() = 0, DoOpTiling() = 0, DoLibApiTiling() = 0;
    virtual ge::graphStatus GetWorkspaceSize() = 0, PostTiling() = 0;
    virtual uint64_t GetTilingKey() const = 0;
    virtual void DumpTilingInfo() {}
    gert::TilingContext* context_;
    std::unique_ptr<platform_ascendc::PlatformAscendC> ascendcPlatform_;
    uint32_t blockDim_ = 0, numBlocks_ = 0;
    uint64_t workspaceSize_ = 0, tilingKey_ = 0;
    AiCoreParams aicoreParams_ = {};
};
}  // namespace Ops::Base
