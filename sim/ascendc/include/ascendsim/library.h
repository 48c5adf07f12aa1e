// What the library's generated calls need, and the few of its names that record nothing.
#pragma once
#include "tensors.h"

namespace ascendsim {
template <typename Config> inline constexpr Config standard{};

// A tensor's size if the kernel has narrowed it. Otherwise -1, since the simulator knows where the buffer ends.
template <typename T> Word stated_size(const AscendC::LocalTensor<T>& tensor)
{
    return !tensor.ticket_.number ? 0 : tensor.end_ < 0 ? -1 : Word(tensor.GetSize());
}

template <typename T> Word shaped_size(const AscendC::LocalTensor<T>& tensor)
{
    const auto& info = tensor.shapeInfo_;
    return info.shapeDim == 2 ? Word(info.shape[0]) * info.shape[1] : stated_size(tensor);
}

// A tensor that a routine may not need can be one that was never set up.
template <typename T> AscendC::LocalTensor<T> or_empty(const AscendC::LocalTensor<T>& tensor)
{
    return tensor.ticket_.number ? tensor : AscendC::LocalTensor<T>(Ticket{1}, AscendC::TPosition::VECCALC);
}
}  // namespace ascendsim

namespace AscendC {
namespace Pattern::Reduce {
struct AR { static constexpr int pattern = 0; };
struct RA { static constexpr int pattern = 1; };
}  // namespace Pattern::Reduce

// This chip sorts scores as they are, into records of 8 bytes.
template <typename T> void Concat(LocalTensor<T>& scores, const LocalTensor<T>& src, const LocalTensor<T>&, int32_t) { scores = src; }
template <typename T> constexpr uint32_t GetSortLen(uint32_t count) { return count * (8 / sizeof(T)); }
template <typename T> constexpr uint32_t GetSortOffset(uint32_t count) { return GetSortLen<T>(count); }

template <typename Source, typename Target> struct TransDataParams {
    Source srcLayout;
    Target dstLayout;
    ascendsim::Items<uint32_t> ncdhw() const { return {srcLayout.shape.rank == 5 ? srcLayout.shape.sizes : dstLayout.shape.sizes, 5}; }
};
}  // namespace AscendC
