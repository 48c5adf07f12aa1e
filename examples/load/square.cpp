// y = x * x, double-buffered, for any length. Define DTYPE_X as half or float.
#include "kernel_operator.h"
using namespace AscendC;

constexpr uint32_t TILE = 4096;

extern "C" __global__ __aicore__ void square(GM_ADDR x, GM_ADDR y, uint32_t n)
{
    GlobalTensor<DTYPE_X> xGm, yGm;
    xGm.SetGlobalBuffer((__gm__ DTYPE_X*)x);
    yGm.SetGlobalBuffer((__gm__ DTYPE_X*)y);
    TPipe pipe;
    TQue<TPosition::VECIN, 1> loads;
    TQue<TPosition::VECOUT, 1> stores;
    pipe.InitBuffer(loads, 2, TILE * sizeof(DTYPE_X));
    pipe.InitBuffer(stores, 2, TILE * sizeof(DTYPE_X));

    for (uint32_t at = GetBlockIdx() * TILE; at < n; at += GetBlockNum() * TILE) {
        const uint32_t count = n - at < TILE ? n - at : TILE;
        const DataCopyExtParams exact{1, uint32_t(count * sizeof(DTYPE_X)), 0, 0, 0};

        LocalTensor<DTYPE_X> a = loads.AllocTensor<DTYPE_X>();
        DataCopyPad(a, xGm[at], exact, {false, 0, 0, 0});
        loads.EnQue(a);

        a = loads.DeQue<DTYPE_X>();
        LocalTensor<DTYPE_X> b = stores.AllocTensor<DTYPE_X>();
        Mul(b, a, a, count);
        stores.EnQue(b);
        loads.FreeTensor(a);

        b = stores.DeQue<DTYPE_X>();
        DataCopyPad(yGm[at], b, exact);
        stores.FreeTensor(b);
    }
}
