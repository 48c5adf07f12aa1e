// y = x / sqrt(mean(x * x) + eps) * gamma over the last axis, a row at a time, computed in float.
#include "kernel_operator.h"
#include "rms_norm_tiling.h"

using namespace AscendC;

template <typename To, typename From>
__aicore__ inline void Convert(const LocalTensor<To>& to, const LocalTensor<From>& from, uint32_t n)
{
    if constexpr (sizeof(To) == sizeof(From)) {
        Adds(to, from, 0.0f, n);
    } else {
        Cast(to, from, sizeof(To) < sizeof(From) ? RoundMode::CAST_RINT : RoundMode::CAST_NONE, n);
    }
}

template <bool HAS_GAMMA>
__global__ __aicore__ void rms_norm(GM_ADDR x, GM_ADDR gamma, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)
{
    using T = DTYPE_X;
    REGISTER_TILING_DEFAULT(RmsNormTilingData);
    GET_TILING_DATA(t, tiling);
    const uint32_t n = t.columns;
    const DataCopyExtParams oneRow{1, static_cast<uint32_t>(n * sizeof(T)), 0, 0, 0};

    TPipe pipe;
    TQue<TPosition::VECIN, 1> loads;
    TQue<TPosition::VECOUT, 1> stores;
    TBuf<TPosition::VECCALC> rowBuffer, squareBuffer, gammaBuffer;
    pipe.InitBuffer(loads, t.buffers, n * sizeof(T));
    pipe.InitBuffer(stores, t.buffers, n * sizeof(T));
    pipe.InitBuffer(rowBuffer, n * sizeof(float));
    pipe.InitBuffer(squareBuffer, n * sizeof(float));
    pipe.InitBuffer(gammaBuffer, n * sizeof(float));
    LocalTensor<float> row = rowBuffer.Get<float>(), squares = squareBuffer.Get<float>(), scales = gammaBuffer.Get<float>();

    GlobalTensor<T> xGm, gammaGm, yGm;
    xGm.SetGlobalBuffer((__gm__ T*)x);
    yGm.SetGlobalBuffer((__gm__ T*)y);
    auto load = [&](const LocalTensor<float>& to, const GlobalTensor<T>& from) {
        LocalTensor<T> in = loads.AllocTensor<T>();
        DataCopyPad(in, from, oneRow, DataCopyPadExtParams<T>{false, 0, 0, 0});
        loads.EnQue(in);
        in = loads.DeQue<T>();
        Convert(to, in, n);
        loads.FreeTensor(in);
    };
    if constexpr (HAS_GAMMA) {
        gammaGm.SetGlobalBuffer((__gm__ T*)gamma);
        load(scales, gammaGm);
    }

    const uint64_t first = GetBlockIdx() * t.rowsPerCore;
    for (uint64_t at = first; at < first + t.rowsPerCore && at < t.rows; ++at) {
        load(row, xGm[at * n]);
        Mul(squares, row, row, n);
        ReduceSum(squares, squares, squares, n);
        Muls(row, row, 1.0f / sqrt(squares.GetValue(0) / static_cast<int32_t>(n) + t.eps), n);
        if constexpr (HAS_GAMMA) {
            Mul(row, row, scales, n);
        }
        LocalTensor<T> out = stores.AllocTensor<T>();
        Convert(out, row, n);
        stores.EnQue(out);
        out = stores.DeQue<T>();
        DataCopyPad(yGm[at * n], out, oneRow);
        stores.FreeTensor(out);
    }
}
