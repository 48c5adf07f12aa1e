// What a kernel can ask about its core, and how it prints and stops.
#pragma once
#include "constants.h"
#include "floats.h"

enum event_t { EVENT_ID0, EVENT_ID1, EVENT_ID2, EVENT_ID3, EVENT_ID4, EVENT_ID5, EVENT_ID6, EVENT_ID7 };

#define ASCEND_IS_AIV constexpr(true)
#define ASCEND_IS_AIC constexpr(false)
#define ASCEND_IS_NOT_AIV constexpr(false)
#define ASCEND_IS_NOT_AIC constexpr(true)
// A device build compiles these to nothing.
#define ASSERT(...)
#define ASCENDC_ASSERT(...)
#define ASCENDC_DEBUG_ASSERT(...)
#define KERNEL_LOG(...)
#define ascendc_assert(condition, ...) TrapUnless(bool(condition), "assert(" #condition ")", ##__VA_ARGS__)
#undef assert
#define assert(...) ascendc_assert(__VA_ARGS__)
#define REGIST_MATMUL_OBJ(...) AscendC::RefuseMatmul()
#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)

namespace ascendsim {
// Stands for any argument or result of a call that is refused when it is reached.
struct Any {
    template <typename... Anything> constexpr Any(const Anything&...) {}
    template <typename T> operator T() const { return T(); }
};

template <typename T> auto printable(T value)
{
    if constexpr (std::is_class_v<T>) return double(value);
    else return value;
}

// The text goes as numbers, since it may hold any bytes.
inline void trap(const char* cause) { ask("Trap", Items<uint8_t>{(const uint8_t*)cause, int(__builtin_strlen(cause) < 200 ? __builtin_strlen(cause) : 200)}); }
}  // namespace ascendsim

inline void TrapUnless(bool holds, const char* cause) { if (!holds) ascendsim::trap(cause); }
template <typename... Arguments> void TrapUnless(bool holds, const char* cause, const char* format, Arguments... arguments)
{
    char text[200];
    const int used = holds ? 0 : __builtin_snprintf(text, 100, "%.96s: ", cause);
    if (!holds) __builtin_snprintf(text + used, sizeof text - used, format, ascendsim::printable(arguments)...), ascendsim::trap(text);
}
inline void trap() { TrapUnless(false, "trap()"); }
inline int64_t get_block_idx() { return block_idx; }
inline int64_t get_block_num() { return block_num; }
inline int64_t get_subblockid() { return 0; }
inline int64_t get_subblockdim() { return 1; }

// Kernels test this for null. The system's workspace itself is not modelled, so an access to it is out of bounds.
inline uint8_t* g_sysWorkspaceReserved = (uint8_t*)AscendC::RESERVED_WORKSPACE;
inline uint8_t* GetSysWorkSpacePtr() { return g_sysWorkspaceReserved; }
inline void SetSysWorkSpacePtr(uint8_t* workspace) { g_sysWorkspaceReserved = workspace; }

namespace AscendC {
using ::GetSysWorkSpacePtr, ::TrapUnless;

template <typename T> T ReadGmByPassDCache(T* address)
{
    ascendsim::ask("Poll");
    return *(T*)ascendsim::touch("ReadGmByPassDCache", {-1}, int64_t(address), sizeof(T));
}
template <typename T> void WriteGmByPassDCache(T* address, T value) { *(T*)ascendsim::touch("WriteGmByPassDCache", {-1}, int64_t(address), sizeof(T)) = value; }

inline void Barrier() {}  // it binds only the compiler
inline void Trap() { TrapUnless(false, "Trap()"); }
constexpr int16_t GetDataBlockSizeInBytes() { return ONE_BLK_SIZE; }
inline void GetArchVersion(uint32_t& version) { version = 0x220; }
template <typename T> void OOMCheckAddrRange(T*, uint64_t) {}  // only the vendor's memory checker reads it
inline void SetSysWorkspace(uint8_t* workspace) { SetSysWorkSpacePtr(workspace); }
inline void SetSysWorkspaceForce(uint8_t* workspace) { SetSysWorkSpacePtr(workspace); }
inline int64_t GetBlockIdx() { return block_idx; }
inline int64_t GetBlockNum() { return block_num; }
inline int64_t GetSubBlockIdx() { return 0; }
inline int64_t GetSubBlockNum() { return 1; }
inline int64_t GetTaskRatio() { return 1; }
inline uint8_t* GetUserWorkspace(uint8_t* workspace) { return workspace; }

template <typename... Arguments> void printf(const char* format, Arguments... arguments)
{
    ascendsim::record("Print");
    __builtin_printf(format, ascendsim::printable(arguments)...);
}
template <typename... Arguments> void PRINTF(const char* format, Arguments... arguments) { printf(format, arguments...); }
}  // namespace AscendC

constexpr int32_t g_coreType = AscendC::AIV;
extern "C" int printf(const char*, ...);
