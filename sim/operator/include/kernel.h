// What the vendor's operator build adds to a kernel. Python has already read the template declarations.
#pragma once
#define ASCENDC_TPL_ARGS_DECL(...)
#define ASCENDC_TPL_SEL(...)
#define REGISTER_NONE_TILING
#define TILING_KEY_LIST(...) ascendsim::is_among(TILING_KEY_VAR, __VA_ARGS__)

#undef __tiling_data_ptr__
#define __tiling_data_ptr__ const
#define GET_TILING_DATA_PTR_WITH_STRUCT(Struct, name, address) __tiling_data_ptr__ Struct* name = (Struct*)(address);
#define COPY_TILING_WITH_STRUCT(Struct, address, name) const Struct name##_copy = *(const Struct*)(address), *name = &name##_copy;
#define COPY_TILING_WITH_ARRAY(T, count, address, name) \
    T name##_copy[count]; __builtin_memcpy(name##_copy, address, sizeof name##_copy); const T(*name)[count] = &name##_copy;

namespace ascendsim {
template <class... Keys> constexpr bool is_among(uint64_t key, Keys... keys) { return ((key == keys) || ...); }
}
