// y = factor * x. Tiles are dealt round-robin to the cores, and the last one may be short.
// The build defines DTYPE (half or float) and BUFFERS (1, or 2 to copy one tile while computing another).
#include "kernel_operator.h"

using namespace AscendC;

struct ScaleTiling {
    uint64_t length;  // in elements
    uint32_t tileLength;
};

extern "C" __global__ __aicore__ void scale(GM_ADDR x, GM_ADDR y, float factor, GM_ADDR tiling)
{
    REGISTER_TILING_DEFAULT(ScaleTiling);
    GET_TILING_DATA(plan, tiling);

    GlobalTensor<DTYPE> xGm, yGm;
    xGm.SetGlobalBuffer((__gm__ DTYPE*)x, plan.length);
    yGm.SetGlobalBuffer((__gm__ DTYPE*)y, plan.length);

    TPipe pipe;
    TQue<TPosition::VECIN, 1> loads;
    TQue<TPosition::VECOUT, 1> stores;
    pipe.InitBuffer(loads, BUFFERS, plan.tileLength * sizeof(DTYPE));
    pipe.InitBuffer(stores, BUFFERS, plan.tileLength * sizeof(DTYPE));

    for (uint64_t at = GetBlockIdx() * plan.tileLength; at < plan.length; at += GetBlockNum() * plan.tileLength) {
        uint32_t count = plan.length - at < plan.tileLength ? plan.length - at : plan.tileLength;
        DataCopyExtParams tile{1, static_cast<uint32_t>(count * sizeof(DTYPE)), 0, 0, 0};

        LocalTensor<DTYPE> in = loads.AllocTensor<DTYPE>();
        DataCopyPad(in, xGm[at], tile, DataCopyPadExtParams<DTYPE>{false, 0, 0, 0});
        loads.EnQue(in);

        in = loads.DeQue<DTYPE>();
        LocalTensor<DTYPE> out = stores.AllocTensor<DTYPE>();
        Muls(out, in, static_cast<DTYPE>(factor), count);
        stores.EnQue(out);
        loads.FreeTensor(in);

        out = stores.DeQue<DTYPE>();
        DataCopyPad(yGm[at], out, tile);
        stores.FreeTensor(out);
    }
}
