// For: MmadParams LoadData2DParams LoadData2dParams LoadData2dTransposeParams LoadData3DParamsV2 InitConstValueParams
// For: DataCopyEnhancedParams FixpipeParams FixpipeParamsV220 MatmulConfig
// For: FixpipeConfig QuantMode_t Matmul MatmulImpl MatmulType TCubeTiling CubeFormat RefuseMatmul matmul
// The cube core is not modelled. Its types exist so that a source compiles, and runs until it reaches a cube call.
enum QuantMode_t { NoQuant, F322F16, F322BF16, DEQF16, VDEQF16, QF322B8_PRE, VQF322B8_PRE, REQ8, VREQ8 };
enum class CubeFormat { ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR };

struct TCubeTiling {
    int32_t usedCoreNum, M, N, Ka, Kb, singleCoreM, singleCoreN, singleCoreK, baseM, baseN, baseK, depthA1, depthB1, stepM,
        stepN, isBias, transLength, iterateOrder, shareMode, shareL1Size, shareL0CSize, shareUbSize, batchM, batchN,
        singleBatchM, singleBatchN, stepKa, stepKb, depthAL1CacheUB, depthBL1CacheUB, dbL0A, dbL0B, dbL0C, ALayoutInfoB,
        ALayoutInfoS, ALayoutInfoN, ALayoutInfoG, ALayoutInfoD, BLayoutInfoB, BLayoutInfoS, BLayoutInfoN, BLayoutInfoG,
        BLayoutInfoD, CLayoutInfoB, CLayoutInfoS1, CLayoutInfoN, CLayoutInfoG, CLayoutInfoS2, BatchNum, mxTypePara;
};
enum pad_t { PAD_NONE };

enum class MatmulConfigMode { CONFIG_NORM, CONFIG_MDL, CONFIG_SPECIALMDL, CONFIG_IBSHARE };
enum class IterateOrder { ORDER_M, ORDER_N, UNDEF };
enum class ScheduleType { INNER_PRODUCT, OUTER_PRODUCT };
struct MatmulConfig { template <typename... Anything> constexpr MatmulConfig(const Anything&...) {} };
using MatmulShapeParams = MatmulConfig;
using MatmulFuncParams = MatmulConfig;
using MatmulBiasParams = MatmulConfig;
using MatmulApiStaticTiling = MatmulConfig;
constexpr MatmulConfig CFG_NORM, CFG_MDL;
template <typename... Anything> constexpr MatmulConfig GetNormalConfig(const Anything&...) { return {}; }
template <typename... Anything> constexpr MatmulConfig GetMDLConfig(const Anything&...) { return {}; }
template <MatmulConfigMode, typename... Anything> constexpr MatmulConfig GetMMConfig(const Anything&...) { return {}; }
template <typename...> constexpr MatmulConfig GetMatmulApiTiling(const MatmulConfig&, int32_t = 0) { return {}; }

namespace AscendC {
namespace tiling { using ::TCubeTiling; }
using ::CubeFormat;

struct CubeParams {
    template <typename... Anything> CubeParams(const Anything&...) {}
    int64_t m, n, k, isBias, unitFlag, cmatrixSource, cmatrixInitVal, kDirectionAlign, startIndex, repeatTimes, srcStride, sid,
        dstGap, dstFracGap, ifTranspose, addrMode, nSize, mSize, dstStride, quantPre, deqScalar, ndNum, srcNdStride,
        dstNdStride, reluEn, isChannelSplit, blockNum, l1H, l1W, channelSize, kExtension, mExtension, kStartPt, mStartPt,
        strideW, strideH, filterW, filterH, dilationFilterW, dilationFilterH, enTranspose, enSmallK, filterSizeW,
        filterSizeH, fMatrixCtrl, padValue, initValue, padList[4];
    ascendsim::Any nz2ndParams, quantParams, blockMode, deqScale, deqValue, isRelu;
};
using DataCopyEnhancedParams = CubeParams;
template <typename> using FixpipeParams = CubeParams;
using MmadParams = CubeParams;
using LoadData2DParams = CubeParams;
using LoadData2dParams = CubeParams;
using LoadData2dTransposeParams = CubeParams;
using FixpipeParamsV220 = CubeParams;
template <typename> using LoadData3DParamsV2 = CubeParams;
template <typename> using InitConstValueParams = CubeParams;
enum FixpipeConfig { CFG_NZ, CFG_ROW_MAJOR };
enum class BlockMode { BLOCK_MODE_NORMAL, BLOCK_MODE_MATRIX, BLOCK_MODE_VECTOR };
enum class DeqScale { DEQ_NONE, DEQ, VDEQ, DEQ8, VDEQ8, DEQ16, VDEQ16 };

template <typename T, typename U> void DataCopy(const T&, const U&, const DataCopyParams&, const CubeParams&)
{
    ascendsim::ask("Refuse", "DataCopy with DataCopyEnhancedParams is not modelled");
}

template <TPosition, CubeFormat, typename Element, auto...> struct MatmulType { using T = Element; };

inline ascendsim::Any RefuseMatmul() { return ascendsim::ask("Refuse", "Matmul needs a cube core, which is not modelled"), ascendsim::Any(); }

template <typename A, typename B, typename C, typename Bias = C, const auto& = CFG_NORM, typename...> struct Matmul {
    static constexpr auto refused = [](const auto&...) { return RefuseMatmul(); };
    static constexpr auto Init = refused, SetTensorA = refused, SetTensorB = refused, SetBias = refused, SetTail = refused,
        SetOrgShape = refused, SetSingleShape = refused, SetWorkspace = refused, SetLocalWorkspace = refused, End = refused,
        SetSubBlockIdx = refused, SetHF32 = refused, SetQuantScalar = refused, SetQuantVector = refused, DisableBias = refused,
        ClearBias = refused, WaitIterateAll = refused, WaitGetTensorC = refused;
    template <auto..., typename... Arguments> bool Iterate(const Arguments&...) { return refused(), false; }
    template <auto..., typename... Arguments> void IterateAll(const Arguments&...) { refused(); }
    template <auto..., typename... Arguments> void IterateBatch(const Arguments&...) { refused(); }
    template <auto..., typename... Arguments> GlobalTensor<typename C::T> GetTensorC(const Arguments&...) { return refused(), GlobalTensor<typename C::T>(); }
};
template <typename A, typename B, typename C, typename Bias = C, const auto& config = CFG_NORM, typename...>
using MatmulImpl = Matmul<A, B, C, Bias, config>;
}  // namespace AscendC
namespace matmul { using AscendC::Matmul, AscendC::MatmulImpl, AscendC::MatmulType; }
