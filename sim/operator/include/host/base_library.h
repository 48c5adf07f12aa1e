// The shape and platform helpers of the operator repositories' base library.
#pragma once
#include "../arithmetic.h"
#include "gert.h"

namespace Ops::Base {
template <class C> uint32_t GetAivCoreNum(C*) { return ascendsim::chip.vectorCores; }
template <class C> uint32_t GetAicCoreNum(C*) { return ascendsim::chip.cubeCores; }
template <class C> uint32_t GetUbSize(C*) { return ascendsim::chip.bytes[int(fe::LocalMemType::UB)] - ascendsim::chip.ubReserved; }
template <class C> uint32_t GetWorkspaceSize(C*) { return ascendsim::chip.systemWorkspace; }
template <class C> uint32_t GetCacheLineSize(C*) { return std::stoul(ascendsim::chip.texts["l2_line_bytes"]); }
template <class C> uint32_t GetSimtMaxThreadNum(C*) { return 0; }
template <class C> std::string GetOpInfo(const C&) { return gert::ExtendedKernelContext::type; }

inline std::string ToString(ge::DataType type) { return ge::TypeUtils::DataTypeToSerialString(type); }
inline std::string ToString(ge::Format format) { return ge::GetFormatName(format); }
inline std::string ToString(const gert::Shape& shape) { return ascendsim::Json(std::vector(shape.dims, shape.dims + shape.rank)); }

inline bool IsUnknownRank(const gert::Shape& shape) { return shape == gert::Shape{ge::UNKNOWN_DIM_NUM}; }
inline bool IsUnknownShape(const gert::Shape& shape) { return std::count(shape.dims, shape.dims + shape.rank, ge::UNKNOWN_DIM); }
inline ge::graphStatus SetUnknownRank(gert::Shape& shape) { return shape = {ge::UNKNOWN_DIM_NUM}, 0; }
inline ge::graphStatus SetUnknownShape(int64_t rank, gert::Shape& shape) { return std::fill_n(shape.dims, shape.rank = rank, -1), 0; }

template <class T> void GetValueToShape(const gert::Tensor* tensor, gert::Shape& shape) {
    shape = {};
    for (int64_t at = 0; at < tensor->GetShapeSize(); ++at) shape.AppendDim(tensor->GetData<T>()[at]);
}
template <class C> bool GetConstIntToShape(C* context, int64_t input, gert::Shape& shape) {
    const gert::Tensor* tensor = context->GetInputTensor(input);
    if (!tensor || !tensor->GetAddr()) return false;
    if (tensor->dtype == ge::DT_INT32 || tensor->dtype == ge::DT_UINT32) return GetValueToShape<int32_t>(tensor, shape), true;
    return (tensor->dtype == ge::DT_INT64 || tensor->dtype == ge::DT_UINT64) && (GetValueToShape<int64_t>(tensor, shape), true);
}
template <class C, class T> bool GetConstInt(C* context, int64_t input, T& value) {
    gert::Shape values;
    return GetConstIntToShape(context, input, values) && (value = values[0], true);
}
}  // namespace Ops::Base
