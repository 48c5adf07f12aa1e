// The base library's ready-made shape inference.
#pragma once
#include "base_library.h"

namespace Ops::Base {
inline bool BroadcastShape(const gert::Shape* a, const gert::Shape* b, gert::Shape* result) {
    gert::Shape longer = a->rank > b->rank ? *a : *b, shorter = a->rank > b->rank ? *b : *a;
    for (size_t axis = 0; axis < shorter.rank; ++axis) {
        int64_t& size = longer[longer.rank - shorter.rank + axis];
        if (size == 1) size = shorter[axis];
        OP_CHECK_IF(shorter[axis] != 1 && shorter[axis] != size,
                    OP_LOGE(, "shapes %s and %s do not broadcast", ToString(*a).c_str(), ToString(*b).c_str()), return false);
    }
    return *result = longer, true;
}
inline bool BroadcastShape(const std::vector<const gert::Shape*>& shapes, gert::Shape* result) {
    *result = {};
    return std::all_of(shapes.begin(), shapes.end(), [&](auto* shape) { return BroadcastShape(result, shape, result); });
}
inline ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context, size_t inputs) {
    std::vector<const gert::Shape*> shapes;
    while (shapes.size() < inputs) shapes.push_back(context->GetInputShape(shapes.size()));
    return BroadcastShape(shapes, context->GetOutputShape(0)) ? ge::GRAPH_SUCCESS : ge::GRAPH_FAILED;
}
inline ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context) { return InferShape4Broadcast(context, 2); }
inline ge::graphStatus InferShape4Elewise(gert::InferShapeContext* context) {
    for (size_t at = 0; at < context->GetComputeNodeOutputNum(); ++at) *context->GetOutputShape(at) = *context->GetInputShape(0);
    return ge::GRAPH_SUCCESS;
}

template <class T> ge::graphStatus ReduceDims(const gert::Shape* shape, const T* axes, int32_t n, gert::Shape* result, bool keep) {
    int64_t rank = shape->rank;
    for (int32_t at = 0; at < n; ++at)
        OP_CHECK_IF(rank && (axes[at] < -rank || axes[at] >= rank), OP_LOGE(, "axis %ld is out of range", long(axes[at])), return ge::GRAPH_FAILED);
    *result = {};
    for (int64_t axis = 0; axis < rank; ++axis) {
        bool reduced = !n || std::count(axes, axes + n, axis) || std::count(axes, axes + n, axis - rank);
        if (keep || !reduced) result->AppendDim(reduced ? 1 : (*shape)[axis]);
    }
    return ge::GRAPH_SUCCESS;
}
template <class T> ge::graphStatus ReduceDimsWithKeepDims(const gert::Shape* shape, const T* axes, int32_t n, gert::Shape* result) {
    return ReduceDims(shape, axes, n, result, true);
}
template <class T> ge::graphStatus ReduceDimsWithoutKeepDims(const gert::Shape* shape, const T* axes, int32_t n, gert::Shape* result) {
    return ReduceDims(shape, axes, n, result, false);
}
template <class T> ge::graphStatus ReduceDims(const gert::Shape* shape, const gert::Tensor* axes, int32_t n, bool keep, gert::Shape* result) {
    return ReduceDims(shape, axes->GetData<T>(), n, result, keep);
}
inline ge::graphStatus InferShape4Reduce(gert::InferShapeContext* context) {
    gert::Shape axes;
    if (!GetConstIntToShape(context, 1, axes)) return ge::GRAPH_FAILED;
    const bool* keep = context->GetAttrs()->GetBool(0);
    return ReduceDims(context->GetInputShape(0), axes.dims, axes.rank, context->GetOutputShape(0), keep && *keep);
}
}  // namespace Ops::Base
