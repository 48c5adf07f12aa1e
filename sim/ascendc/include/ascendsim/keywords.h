// The vendor compiler's keywords and predefined macros, which a source may use before it includes anything.
// __global__, __cube__ and __mix__ are left for the simulator, which finds entries by them.
#pragma once
#define __aicore__
#define __host__
#define __host_aicore__
#define __vector__
#define __schedmode__(mode)
#define __gm__
#define __ubuf__
#define __cbuf__
#define __ca__
#define __cb__
#define __cc__
#define __fbuf__
#define __tiling_data_ptr__
#define __BLOCK_LOCAL__
#define __NPU_ARCH__ 2201
#define __CCE_AICORE__ 220
#define __DAV_C220_VEC__ 1
#define GM_ADDR uint8_t*
