// A kernel's entry: its type, its tiling, and how it is launched.
#pragma once
#include "runtime.h"

enum KernelMetaType {
    KERNEL_TYPE_AIV_ONLY, KERNEL_TYPE_MIX_AIV_1_0, KERNEL_TYPE_AIC_ONLY, KERNEL_TYPE_MIX_AIC_1_0,
    KERNEL_TYPE_MIX_AIC_1_1, KERNEL_TYPE_MIX_AIC_1_2, KERNEL_TYPE_AICORE, KERNEL_TYPE_VECTORCORE,
};
#ifndef TILING_KEY_VAR
#define TILING_KEY_VAR ascendsim::tiling_key
#endif
#define TILING_KEY_IS(key) (TILING_KEY_VAR == (key))
#define KERNEL_TASK_TYPE_DEFAULT(type) ascendsim::record("TaskType", #type, false)
#define KERNEL_TASK_TYPE(key, type) if (TILING_KEY_IS(key)) ascendsim::record("TaskType", #type, true)

// The simulator reads the registration from the preprocessed source, and puts the struct's name in place.
#define REGISTER_TILING_DEFAULT(...) ASCENDSIM_REGISTERS(__VA_ARGS__)
#define REGISTER_TILING_FOR_TILINGKEY(condition, ...) static_assert(true)
#define GET_TILING_DATA(name, address) GET_TILING_DATA_WITH_STRUCT(ASCENDSIM_TILING_STRUCT, name, address)
#define GET_TILING_DATA_WITH_STRUCT(type, name, address) type name = ascendsim::read_tiling<type>(address)
#define GET_TILING_DATA_MEMBER(type, member, name, address) \
    auto name##_whole = ascendsim::read_tiling<type>(address); auto& name = name##_whole.member

namespace ascendsim {
inline uint64_t tiling_key;

template <typename T> T read_tiling(const void* address)
{
    T tiling;
    const Word available = ask("GetTilingData", Scalar<Word>{Word(address)}, sizeof(T))[0];
    __builtin_memset((void*)&tiling, 0, sizeof(T));
    __builtin_memcpy((void*)&tiling, address, available);
    return tiling;
}

template <typename Body> void launch(const char* name, Word blocks, Body body)
{
    launch(name, blocks, [](void* erased) { (*static_cast<Body*>(erased))(); }, &body);
}

// kernel<<<blocks, ...>>>(arguments) becomes chevrons("kernel", call, blocks, ...)(arguments).
template <typename Call, typename... Ignored> auto chevrons(const char* name, Call call, Word blocks, Ignored...)
{
    return [=](auto... arguments) { launch(name, blocks, [&] { call(arguments...); }); };
}

template <typename T> constexpr const char* parameter_kind()
{
    if constexpr (std::is_pointer_v<T>) return "pointer";
    else if constexpr (std::is_enum_v<T>) return dtype_name<std::underlying_type_t<T>>();
    else if constexpr (std::is_constructible_v<double, T>) return dtype_name<T>();
    else return "struct";
}

// The host program of a kernel that has none: the simulator sends the block count, then each argument's bytes.
template <typename... Parameters> void launch_entry(void (*entry)(Parameters...))
{
    open_list("Arguments");
    ((put_text(parameter_kind<std::decay_t<Parameters>>()), put_word(sizeof(Parameters))), ...);
    const Word* words = send_and_wait();
    const Word blocks = *words++;
    auto take = [&](Word nbytes) { return words += (nbytes + 7) / 8, words - (nbytes + 7) / 8; };
    struct Call {
        Call(decltype(entry) entry, Word blocks, std::decay_t<Parameters>... values) { launch("", blocks, [&] { entry(values...); }); }
    };
    Call{entry, blocks, *(const std::decay_t<Parameters>*)take(sizeof(Parameters))...};  // braces fix the order
}
}  // namespace ascendsim
