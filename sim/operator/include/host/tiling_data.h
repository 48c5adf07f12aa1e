// A BEGIN_TILING_DATA_DEF class is laid out exactly as the kernel's struct, which Python generates from it.
#pragma once
#include "ge.h"

namespace ascendsim {
inline void Saved(const char* signature, size_t nbytes);
// SetDataPtr makes setters write through to another buffer.
inline struct { char *begin, *end; void* to; } mirror;
inline void Mirror(void* field) { if (field >= mirror.begin && field < mirror.end) memcpy(mirror.to, mirror.begin, mirror.end - mirror.begin); }

template <class Self> struct TilingDef {
    size_t GetDataSize() const { return sizeof(Self); }
    void SetDataPtr(void* to) { mirror = {(char*)this, (char*)this + sizeof(Self), to}; }
    void SaveToBuffer(void* to, size_t room) const { Saved(__PRETTY_FUNCTION__, sizeof(Self)), memcpy_s(to, room, this, sizeof(Self)); }
};
}  // namespace ascendsim

#define BEGIN_TILING_DATA_DEF(Name) \
    struct alignas(8) Name : ascendsim::TilingDef<Name> { Name() {} explicit Name(void* to) { SetDataPtr(to); }
#define TILING_DATA_FIELD_DEF(T, name) \
    T name##_ = {}; void set_##name(T value_) { name##_ = value_, ascendsim::Mirror(this); } T get_##name() const { return name##_; }
#define TILING_DATA_FIELD_DEF_ARR(T, n, name) \
    T name##_[n] = {}; void set_##name(const T* items_) { std::copy_n(items_, n, name##_), ascendsim::Mirror(this); } T* get_##name() { return name##_; }
#define TILING_DATA_FIELD_DEF_STRUCT(T, name) alignas(8) T name;
#define END_TILING_DATA_DEF };
