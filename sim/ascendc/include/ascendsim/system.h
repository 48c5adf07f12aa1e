// What a kernel can ask about its core, and its scalar helpers.
#pragma once
#include "floats.h"

enum event_t { EVENT_ID0, EVENT_ID1, EVENT_ID2, EVENT_ID3, EVENT_ID4, EVENT_ID5, EVENT_ID6, EVENT_ID7 };

#define ASCEND_IS_AIV constexpr(true)
#define ASCEND_IS_AIC constexpr(false)
#define ASCEND_IS_NOT_AIV constexpr(false)
#define ASCEND_IS_NOT_AIC constexpr(true)
// A device build compiles these to nothing.
#define ASSERT(...)
#define ASCENDC_ASSERT(...)

namespace AscendC {
constexpr int32_t MIX = 0, AIC = 1, AIV = 2;
constexpr uint64_t MASK_PLACEHOLDER = 0;

inline int64_t GetBlockIdx() { return block_idx; }
inline int64_t GetBlockNum() { return block_num; }
inline int64_t GetSubBlockIdx() { return 0; }
inline int64_t GetSubBlockNum() { return 1; }
inline int64_t GetTaskRatio() { return 1; }
inline uint8_t* GetUserWorkspace(uint8_t* workspace) { return workspace; }

template <typename T> auto printable(T value)
{
    if constexpr (std::is_class_v<T>) return double(value);
    else return value;
}
template <typename... Arguments> void printf(const char* format, Arguments... arguments)
{
    ascendsim::record("Print");
    __builtin_printf(format, printable(arguments)...);
}
template <typename... Arguments> void PRINTF(const char* format, Arguments... arguments) { printf(format, arguments...); }
}  // namespace AscendC

constexpr int32_t g_coreType = AscendC::AIV;
extern "C" int printf(const char*, ...);
