// The host calls that a program with a main() needs. Launches are synchronous, so streams and contexts do nothing.
#pragma once
#include <cstdlib>
#include <cstring>

#include "../kernel_operator.h"

using aclError = int;
using aclrtStream = void*;
using aclrtContext = void*;
using aclFloat16 = uint16_t;
constexpr aclError ACL_SUCCESS = 0, ACL_ERROR_NONE = 0, ACL_ERROR_INVALID_PARAM = 100000;
enum aclDataType {
    ACL_DT_UNDEFINED = -1, ACL_FLOAT, ACL_FLOAT16, ACL_INT8, ACL_INT32, ACL_UINT8, ACL_INT16 = 6, ACL_UINT16, ACL_UINT32,
    ACL_INT64, ACL_UINT64, ACL_DOUBLE, ACL_BOOL, ACL_COMPLEX64 = 16, ACL_COMPLEX128, ACL_BF16 = 27,
};
enum aclrtMemMallocPolicy { ACL_MEM_MALLOC_HUGE_FIRST, ACL_MEM_MALLOC_HUGE_ONLY, ACL_MEM_MALLOC_NORMAL_ONLY };
enum aclrtMemcpyKind { ACL_MEMCPY_HOST_TO_HOST, ACL_MEMCPY_HOST_TO_DEVICE, ACL_MEMCPY_DEVICE_TO_HOST, ACL_MEMCPY_DEVICE_TO_DEVICE };

inline aclError aclInit(const char*) { return ACL_SUCCESS; }
inline aclError aclFinalize() { return ACL_SUCCESS; }
inline aclError aclrtSetDevice(int32_t) { return ACL_SUCCESS; }
inline aclError aclrtResetDevice(int32_t) { return ACL_SUCCESS; }
inline aclError aclrtSynchronizeDevice() { return ACL_SUCCESS; }
inline aclError aclrtCreateContext(aclrtContext* context, int32_t) { return *context = context, ACL_SUCCESS; }
inline aclError aclrtGetCurrentContext(aclrtContext* context) { return *context = context, ACL_SUCCESS; }
inline aclError aclrtDestroyContext(aclrtContext) { return ACL_SUCCESS; }
inline aclError aclrtCreateStream(aclrtStream* stream) { return *stream = stream, ACL_SUCCESS; }
inline aclError aclrtDestroyStream(aclrtStream) { return ACL_SUCCESS; }
inline aclError aclrtSynchronizeStream(aclrtStream) { return ACL_SUCCESS; }
inline const char* aclGetRecentErrMsg() { return nullptr; }

template <typename T> aclError aclrtMalloc(T** pointer, size_t nbytes, aclrtMemMallocPolicy)
{
    if (!nbytes) return ACL_ERROR_INVALID_PARAM;
    return *pointer = (T*)ascendsim::ask("Malloc", nbytes)[0], ACL_SUCCESS;
}
inline aclError aclrtFree(void* pointer) { return ascendsim::ask("Free", intptr_t(pointer))[0] ? ACL_SUCCESS : ACL_ERROR_INVALID_PARAM; }
template <typename T> aclError aclrtMallocHost(T** pointer, size_t nbytes) { return *pointer = (T*)calloc(1, nbytes), ACL_SUCCESS; }
inline aclError aclrtFreeHost(void* pointer) { return free(pointer), ACL_SUCCESS; }

namespace ascendsim {
inline bool host_may(const char* action, const void* address, size_t nbytes) { return ask("Access", action, Word(address), nbytes)[0]; }
}
inline aclError aclrtMemcpy(void* to, size_t room, const void* from, size_t nbytes, aclrtMemcpyKind)
{
    const bool fits = nbytes <= room && ascendsim::host_may("aclrtMemcpy writes", to, nbytes) && ascendsim::host_may("aclrtMemcpy reads", from, nbytes);
    return fits ? (memmove(to, from, nbytes), ACL_SUCCESS) : ACL_ERROR_INVALID_PARAM;
}
inline aclError aclrtMemcpyAsync(void* to, size_t room, const void* from, size_t nbytes, aclrtMemcpyKind kind, aclrtStream)
{
    return aclrtMemcpy(to, room, from, nbytes, kind);
}
inline aclError aclrtMemset(void* to, size_t room, int32_t value, size_t nbytes)
{
    const bool fits = nbytes <= room && ascendsim::host_may("aclrtMemset writes", to, nbytes);
    return fits ? (memset(to, value, nbytes), ACL_SUCCESS) : ACL_ERROR_INVALID_PARAM;
}
inline aclError aclrtMemsetAsync(void* to, size_t room, int32_t value, size_t nbytes, aclrtStream) { return aclrtMemset(to, room, value, nbytes); }

// An event holds the nanoseconds that all launches before it are predicted to take.
using aclrtEvent = void*;
inline aclError aclrtCreateEvent(aclrtEvent* event) { return *event = new int64_t(0), ACL_SUCCESS; }
inline aclError aclrtDestroyEvent(aclrtEvent event) { return delete (int64_t*)event, ACL_SUCCESS; }
inline aclError aclrtRecordEvent(aclrtEvent event, aclrtStream) { return *(int64_t*)event = ascendsim::ask("Clock")[0], ACL_SUCCESS; }
inline aclError aclrtResetEvent(aclrtEvent, aclrtStream) { return ACL_SUCCESS; }
inline aclError aclrtSynchronizeEvent(aclrtEvent) { return ACL_SUCCESS; }
inline aclError aclrtStreamWaitEvent(aclrtStream, aclrtEvent) { return ACL_SUCCESS; }
inline aclError aclrtEventElapsedTime(float* ms, aclrtEvent start, aclrtEvent end) { return *ms = (*(int64_t*)end - *(int64_t*)start) / 1e6, ACL_SUCCESS; }

inline float aclFloat16ToFloat(aclFloat16 value) { return __builtin_bit_cast(half, value); }
inline aclFloat16 aclFloatToFloat16(float value) { return half(value).val; }
