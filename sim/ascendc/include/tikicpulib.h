// The vendor's CPU-debug style of host program.
#pragma once
#include "acl/acl.h"

enum class KernelMode { MIX_MODE, AIC_MODE, AIV_MODE, MIX_AIC_1_1 };

#define ICPU_RUN_KF(kernel, blocks, ...) kernel<<<blocks>>>(__VA_ARGS__)
#define ICPU_SET_TILING_KEY(key) (ascendsim::tiling_key = (key))

namespace AscendC {
inline void* GmAlloc(size_t nbytes) { return (void*)ascendsim::ask("Malloc", nbytes)[0]; }
inline void GmFree(void* pointer) { aclrtFree(pointer); }
inline void SetKernelMode(KernelMode) {}
}  // namespace AscendC
